package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.sql.Dialect;
import dev.weft.sql.text.Scripts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RequestTextTest {
  private static RequestText read(String url, byte[] body) throws IOException {
    return RequestText.read(
        url.getBytes(UTF_8), new ByteArrayInputStream(body), Dialect.CLICKHOUSE, false);
  }

  @Test
  void keepsBinaryDataWholeWhereverTheHeadEnds() throws IOException {
    byte[] data = new byte[20_000];
    new Random(1).nextBytes(data);
    data[0] = '\n';
    for (int padding = 4040; padding < 4110; padding++) {
      String head = "/*" + " ".repeat(padding) + "*/ INSERT INTO `é` FORMAT RowBinary \r\n";
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      body.writeBytes(head.getBytes(UTF_8));
      body.writeBytes(data);
      RequestText text = read("", body.toByteArray());
      assertThat(text.sql()).isEqualTo(head);
      assertThat(text.data().readAllBytes()).isEqualTo(data);
    }
    assertThat(read("INSERT INTO t FORMAT Native", data).data().readAllBytes()).isEqualTo(data);
  }

  @Test
  void joinsTheUrlsQueryAndTheBodyWithALineBreak() throws IOException {
    assertThat(read("SELECT", "1".getBytes(UTF_8))).isEqualTo(new RequestText("SELECT\n1", null));
  }

  @Test
  void limitsSqlButNotData() throws IOException {
    byte[] blanks = " ".repeat(Scripts.LONGEST_SQL + 1).getBytes(UTF_8);
    assertThatThrownBy(() -> read("SELECT 1", blanks)).hasMessageContaining("16 MiB");
    assertThatThrownBy(() -> read("INSERT t FORMAT CSV", blanks))
        .hasMessageContaining("expected INTO");
    assertThat(read("INSERT INTO t FORMAT CSV", blanks).data().readAllBytes())
        .hasSameSizeAs(blanks);
  }
}
