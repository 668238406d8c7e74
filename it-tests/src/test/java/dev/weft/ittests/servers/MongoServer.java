package dev.weft.ittests.servers;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.bson.Document;

/** MongoDB on loopback, with the user {@code reader} in the database {@code shop}. */
public final class MongoServer implements AutoCloseable {
  public static final String PASSWORD = "mongo-secret";

  private final int port = Daemon.freePort();
  private final Daemon daemon;
  private final MongoClient client;

  public MongoServer(Path folder) throws Exception {
    Path program =
        Installed.fromCondaForge("mongodb-8.3", List.of("mongodb=8.3")).resolve("bin/mongod");
    daemon =
        new Daemon(
            Files.createDirectories(folder).resolve("log"),
            List.of(
                program.toString(),
                "--dbpath",
                folder.toString(),
                "--bind_ip",
                "127.0.0.1",
                "--port",
                "" + port,
                "--nounixsocket"),
            () -> {
              try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return socket.isConnected();
              }
            });
    client = MongoClients.create("mongodb://" + address());
    client
        .getDatabase("shop")
        .runCommand(
            new Document("createUser", "reader")
                .append("pwd", PASSWORD)
                .append("roles", List.of("read")));
  }

  public void insert(String collection, List<Map<String, Object>> documents) {
    client
        .getDatabase("shop")
        .getCollection(collection)
        .insertMany(documents.stream().map(Document::new).toList());
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void close() {
    client.close();
    daemon.close();
  }
}
