package dev.weft.ittests.servers;

import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * MinIO on loopback behind a {@link FrontProxy}, with one bucket that is reached by its name in the
 * host.
 */
public final class MinioServer implements AutoCloseable {
  private static final String ROOT = "weft-root";
  private static final String SECRET = "secret-of-the-root";
  private static final String DOMAIN = "s3.test";
  private static final String BUCKET = "tables";

  private final int port = Daemon.freePort();
  private final FrontProxy front = new FrontProxy();
  private final Path hosts;
  private final Daemon daemon;

  public MinioServer(Path folder) throws Exception {
    Files.createDirectories(folder.resolve("data").resolve(BUCKET));
    hosts =
        Files.writeString(
            folder.resolve("hosts"),
            "127.0.0.1 localhost %s.%s %s\n"
                .formatted(BUCKET, DOMAIN, InetAddress.getLocalHost().getHostName()));
    front.passTo(port);
    Path program =
        Installed.fromCondaForge("minio-2025.01", List.of("minio-server=2025.01.20.14.49.07"))
            .resolve("bin/minio");
    daemon =
        new Daemon(
            folder.resolve("log"),
            List.of(
                "env",
                "MINIO_ROOT_USER=" + ROOT,
                "MINIO_ROOT_PASSWORD=" + SECRET,
                "MINIO_DOMAIN=" + DOMAIN,
                "MINIO_BROWSER=off",
                "MINIO_UPDATE=off",
                "HOME=" + folder,
                program.toString(),
                "server",
                "--address",
                "127.0.0.1:" + port,
                "data"),
            () -> assumeRole().contains("<SessionToken>"));
  }

  private String assumeRole() throws IOException, InterruptedException {
    return Clients.run(
            new byte[0],
            List.of(
                "curl",
                "-qs",
                "--noproxy",
                "*",
                "--aws-sigv4",
                "aws:amz:us-east-1:sts",
                "--user",
                ROOT + ":" + SECRET,
                "--data",
                "Action=AssumeRole&Version=2011-06-15",
                "http://127.0.0.1:" + port + "/"))
        .output();
  }

  /** New temporary keys: the access key, the secret one and the session token. */
  public List<String> temporaryKeys() throws IOException, InterruptedException {
    String answer = assumeRole();
    return Stream.of("AccessKeyId", "SecretAccessKey", "SessionToken")
        .map(name -> answer.replaceFirst("(?s).*<" + name + ">(.*)</" + name + ">.*", "$1"))
        .toList();
  }

  /** As a console shows it. */
  public String url(String path) {
    return "http://%s.%s:%d/%s".formatted(BUCKET, DOMAIN, front.port(), path);
  }

  /** The JVM's option by which that URL's host is this machine. */
  public String resolver() {
    return "-Djdk.net.hosts.file=" + hosts;
  }

  public FrontProxy front() {
    return front;
  }

  @Override
  public void close() throws IOException {
    front.close();
    daemon.close();
  }
}
