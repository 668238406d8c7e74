package dev.weft.ittests.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The three ways to send one statement as some user. */
enum Port {
  MYSQL {
    @Override
    Answer send(TestCluster cluster, Login login, Mode mode, String sql) {
      try (Connection connection = connect(cluster, login, "");
          Statement statement = connection.createStatement()) {
        statement.execute("SET " + mode.assignments());
        StringBuilder text = new StringBuilder();
        if (statement.execute(sql)) {
          TestCluster.rows(statement.getResultSet()).forEach(row -> text.append(row).append('\n'));
        }
        return new Answer(false, false, text.toString());
      } catch (SQLException error) {
        return new Answer(
            true, List.of(1044, 1045, 1142).contains(error.getErrorCode()), error.getMessage());
      }
    }
  },
  HTTP {
    @Override
    Answer send(TestCluster cluster, Login login, Mode mode, String sql) {
      HttpResponse<String> response =
          cluster.http(1, mode.parameters("user", login.user(), "password", login.password()), sql);
      return new Answer(
          response.statusCode() != 200, response.statusCode() == 403, response.body());
    }
  },
  /**
   * Debian's client refuses newer SQL before sending it, so this speaks for itself. It reads no
   * rows.
   */
  TCP {
    @Override
    Answer send(TestCluster cluster, Login login, Mode mode, String sql) throws IOException {
      try (Socket socket =
          new Socket(InetAddress.getLoopbackAddress(), cluster.processes().tcpPort(2))) {
        socket.setSoTimeout(60_000);
        DataInputStream input =
            new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        socket
            .getOutputStream()
            .write(packet(0, "test", 18, 16, REVISION, "", login.user(), login.password()));
        if (input.read() == EXCEPTION) {
          return exception(input);
        }
        // The server's name, version, revision, time zone, display name and patch.
        for (char field : "snnnssn".toCharArray()) {
          int number = number(input);
          input.skipNBytes(field == 's' ? number : 0);
        }
        Answer answer = null;
        for (String text : List.of("SET " + mode.assignments(), sql)) {
          socket.getOutputStream().write(packet(1, "", 0, "", 2, 0, text, 2, "", 0, 0, 0));
          int kind = input.read();
          while (kind == PROGRESS) {
            number(input);
            number(input);
            number(input);
            kind = input.read();
          }
          answer = kind == EXCEPTION ? exception(input) : new Answer(false, false, "");
        }
        return answer;
      }
    }
  };

  private static final int REVISION = 54412;
  private static final int EXCEPTION = 2;
  private static final int PROGRESS = 3;

  /** The text is the rows, or the error's message. */
  record Answer(boolean failed, boolean denied, String text) {}

  abstract Answer send(TestCluster cluster, Login login, Mode mode, String sql) throws IOException;

  static Connection connect(TestCluster cluster, Login login, String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://%s:%d/?allowPublicKeyRetrieval=true&%s"
            .formatted(LocalCluster.HOST, cluster.processes().mysqlPort(0), options),
        login.user(),
        login.password());
  }

  private static Answer exception(DataInputStream input) throws IOException {
    int code = Integer.reverseBytes(input.readInt());
    input.skipNBytes(number(input));
    return new Answer(
        true,
        List.of(291, 497, 516).contains(code),
        new String(input.readNBytes(number(input)), UTF_8));
  }

  private static int number(DataInputStream input) throws IOException {
    int low = input.readUnsignedByte();
    return low < 0x80 ? low : (low & 0x7F) | number(input) << 7;
  }

  /** Of numbers and strings. */
  private static byte[] packet(Object... fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (Object field : fields) {
      byte[] text = field instanceof String string ? string.getBytes(UTF_8) : new byte[0];
      int number = field instanceof Integer whole ? whole : text.length;
      for (; number >= 0x80; number >>>= 7) {
        bytes.write(number | 0x80);
      }
      bytes.write(number);
      bytes.writeBytes(text);
    }
    return bytes.toByteArray();
  }
}
