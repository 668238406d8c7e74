package dev.weft.protocols.http;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.TypeParser;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.plan.trust.Login;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.TableElement;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.multipart.DefaultHttpDataFactory;
import io.netty.handler.codec.http.multipart.FileUpload;
import io.netty.handler.codec.http.multipart.HttpData;
import io.netty.handler.codec.http.multipart.HttpPostMultipartRequestDecoder;
import io.netty.handler.codec.http.multipart.InterfaceHttpData;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A multipart body. Its fields count as the URL's parameters, and each file is a table for the
 * query to read.
 */
final class Form {
  private Form() {}

  static boolean isIn(RequestOptions options) {
    return options
        .headers()
        .get(HttpHeaderNames.CONTENT_TYPE, "")
        .startsWith("multipart/form-data");
  }

  /** Adds the fields to the options, and gives the files. */
  static List<EngineCall.TemporaryTable> read(
      RequestOptions options, InputStream body, Engine engine) throws IOException {
    byte[] bytes = body.readNBytes(Scripts.LONGEST_SQL + 1);
    if (bytes.length > Scripts.LONGEST_SQL) {
      throw new WeftException(ErrorCode.LIMIT_EXCEEDED, "A multipart body may take up to 16 MiB");
    }
    HttpRequest request =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.POST, "/", Unpooled.wrappedBuffer(bytes));
    request
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, options.headers().get(HttpHeaderNames.CONTENT_TYPE));
    Map<String, byte[]> files = new LinkedHashMap<>();
    try {
      HttpPostMultipartRequestDecoder decoder =
          new HttpPostMultipartRequestDecoder(new DefaultHttpDataFactory(false), request);
      try {
        for (InterfaceHttpData part : decoder.getBodyHttpDatas()) {
          if (part instanceof FileUpload file) {
            files.put(file.getName(), file.get());
          } else {
            options.add(part.getName(), ((HttpData) part).get());
          }
        }
      } finally {
        decoder.destroy();
      }
    } catch (DecoderException _) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The multipart body is malformed");
    }
    return files.entrySet().stream()
        .map(file -> table(file.getKey(), file.getValue(), options, engine))
        .toList();
  }

  private static EngineCall.TemporaryTable table(
      String name, byte[] data, RequestOptions options, Engine engine) {
    String structure =
        options
            .take(name + "_structure")
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The file " + name + " needs the parameter " + name + "_structure"));
    // Read here, a structure can have no DEFAULT for the node's engine to compute.
    List<Field> fields = Parser.columns(structure).stream().map(Form::field).toList();
    String source =
        "format(%s, %s, %s)"
            .formatted(
                SqlText.string(options.take(name + "_format").orElse("TabSeparated")),
                SqlText.string(EngineSql.structure(fields)),
                SqlText.string(data));
    EngineCall call =
        new EngineCall("form", Login.DEFAULT, Map.of("max_query_size", "0"), List.of());
    List<Block> blocks = new ArrayList<>();
    try (BlockStream rows = engine.stream(call, "SELECT * FROM " + source)) {
      for (Block block = rows.next(); block != null; block = rows.next()) {
        blocks.add(block);
      }
    }
    return new EngineCall.TemporaryTable(name, fields, blocks);
  }

  private static Field field(TableElement.Column column) {
    if (column.type() == null || !column.attributes().isEmpty()) {
      throw column
          .span()
          .error(ErrorCode.BAD_ARGUMENTS, "The structure of a file has only names and types");
    }
    return new Field(column.name().dotted(), TypeParser.parse(column.type().span().text()));
  }
}
