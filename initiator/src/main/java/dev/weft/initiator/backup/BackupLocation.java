package dev.weft.initiator.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.access.Privilege;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.tree.Expression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a backup lies: {@code File('name')} or {@code S3('url', 'key', 'secret')}. */
sealed interface BackupLocation {
  /** The file that makes a backup whole. It is written last. */
  String CONTENTS = "weft.json";

  static BackupLocation of(Expression.Call kind, Path backups) {
    List<String> arguments =
        kind.arguments().stream().flatMap(argument -> argument.string().stream()).toList();
    String first = CharMatcher.is('/').trimTrailingFrom(arguments.getFirst());
    if (kind.is("File") && arguments.size() == 1 && first.matches("\\w[-.\\w]*(/\\w[-.\\w]*)*")) {
      return new Folder(first, backups);
    }
    if (kind.is("S3") && arguments.size() == 3 && first.matches("https?://[^/@]+/[^*?{}#]+")) {
      return new Store(first, arguments.get(1), arguments.get(2));
    }
    throw kind.span()
        .error(
            ErrorCode.BAD_ARGUMENTS,
            kind.is("File")
                ? "File takes a path of letters, digits, dots and dashes, within backup_dir"
                : "S3 takes an HTTP or HTTPS URL of a folder, a key and its secret");
  }

  Privilege privilege();

  /** ClickHouse's words for a folder inside it. */
  String inside(String name);

  Optional<byte[]> contents(Engine engine);

  void finish(Engine engine, byte[] contents);

  /** Each node looks for it in its own {@code backup_dir}. */
  record Folder(String path, Path backups) implements BackupLocation {
    @Override
    public Privilege privilege() {
      return Privilege.FILE;
    }

    @Override
    public String inside(String name) {
      return "File(" + SqlText.string(path + "/" + name) + ")";
    }

    @Override
    public Optional<byte[]> contents(Engine engine) {
      try {
        return Optional.of(Files.readAllBytes(backups.resolve(path).resolve(CONTENTS)));
      } catch (NoSuchFileException _) {
        return Optional.empty();
      } catch (IOException failure) {
        throw failed(failure);
      }
    }

    @Override
    public void finish(Engine engine, byte[] contents) {
      try {
        Files.write(
            Files.createDirectories(backups.resolve(path)).resolve(CONTENTS),
            contents,
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.SYNC);
      } catch (IOException failure) {
        throw failed(failure);
      }
    }

    private WeftException failed(IOException failure) {
      return new WeftException(
          ErrorCode.BAD_ARGUMENTS, "Cannot use the backup " + this + ": " + failure);
    }

    @Override
    public String toString() {
      return path;
    }
  }

  record Store(String url, String key, String secret) implements BackupLocation {
    private static final EngineCall CALL =
        new EngineCall(
            "backup",
            Login.DEFAULT,
            Map.of("s3_ignore_file_doesnt_exist", "1", "max_query_size", Integer.toString(1 << 28)),
            List.of());

    @Override
    public Privilege privilege() {
      return Privilege.URL;
    }

    @Override
    public String inside(String name) {
      return "S3(" + arguments(name) + ")";
    }

    @Override
    public Optional<byte[]> contents(Engine engine) {
      return engine.rows(CALL, "SELECT text FROM " + file()).stream()
          .findFirst()
          .map(row -> row.getFirst().toString().getBytes(UTF_8));
    }

    @Override
    public void finish(Engine engine, byte[] contents) {
      engine.execute(
          CALL, "INSERT INTO FUNCTION " + file() + " SELECT " + SqlText.string(contents));
    }

    private String file() {
      return "s3(" + arguments(CONTENTS) + ", 'RawBLOB', 'text String')";
    }

    private String arguments(String name) {
      return Stream.of(url + "/" + name, key, secret)
          .map(SqlText::string)
          .collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
      return url;
    }
  }
}
