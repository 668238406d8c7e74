package dev.weft.plan.outside;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an outside table lies: one of ClickHouse's table engines, or Elasticsearch, with its
 * arguments. Some of those are secret, so only {@link #sql} has them all.
 *
 * @param database whether it names a whole database, and not one table
 * @param sealed all its arguments as a {@link SourceCipher} encrypts them, in which case {@code
 *     arguments} has the secret ones hidden
 */
public record Source(Kind kind, List<String> arguments, boolean database, @Nullable String sealed) {
  /** Why a source that {@link #lacksSecrets} is not read, and the way on. */
  public static final String LACKS_SECRETS =
      "its password or key is unknown, since it was encrypted under another cluster secret, or declared as hidden."
          + " Declare it again with the real one; SHOW CREATE gives the rest of its definition";

  private static final String HIDDEN = "[HIDDEN]";

  /** A password before a URL's host, and its query, which may be a signature. */
  private static final Pattern SECRETS_IN_URL =
      Pattern.compile("(?s)^[\\w+]+://(?:[^/:@]*:([^/]+)@)?[^?]*(?:\\?(.+))?");

  public enum Kind {
    MYSQL("MySQL", "'host:port', 'database', 'table', 'user', 'password'", 5, 5),
    POSTGRESQL(
        "PostgreSQL", "'host:port', 'database', 'table', 'user', 'password'[, 'schema']", 5, 6),
    MONGODB(
        "MongoDB",
        "'host:port', 'database', 'collection', 'user', 'password'[, 'options']) or ('uri', 'collection'",
        2,
        6),
    ELASTICSEARCH("Elasticsearch", "'url', 'index'[, 'user', 'password']", 2, 4),
    S3("S3", "'url'[, 'key', 'secret'][, format][, 'compression']", 1, 6),
    URL("URL", "'url'[, format][, 'compression']", 1, 3),
    ICEBERG("IcebergS3", "'url'[, 'key', 'secret']", 1, 5);

    private final String engine;
    private final String usage;
    private final int least;
    private final int most;

    Kind(String engine, String usage, int least, int most) {
      this.engine = engine;
      this.usage = usage;
      this.least = least;
      this.most = most;
    }

    /** By the name of its engine or its table function. */
    public static Optional<Kind> named(String name) {
      return Stream.of(values())
          .filter(kind -> kind.engine.equalsIgnoreCase(name) || kind.name().equalsIgnoreCase(name))
          .findAny();
    }

    public String engine() {
      return engine;
    }

    /** Whether ClickHouse reads files there, and no server runs a query. */
    public boolean hasFiles() {
      return compareTo(S3) >= 0;
    }
  }

  public Source(Kind kind, List<String> arguments) {
    this(kind, arguments, false, null);
  }

  /** Checks the arguments of a table engine. */
  public static Source of(Kind kind, List<String> arguments) {
    boolean byUrl = kind.hasFiles() || kind == Kind.ELASTICSEARCH;
    if (arguments.size() < kind.least
        || arguments.size() > kind.most
        || (kind == Kind.ELASTICSEARCH
            && (arguments.size() == 3 || !arguments.get(1).matches("[^\\s/?#%\\\\\"<>|]+")))
        || (byUrl && !arguments.getFirst().matches("(?is)https?://.+"))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "%s takes (%s)%s"
              .formatted(kind.engine, kind.usage, byUrl ? ", with a URL of HTTP or HTTPS" : ""));
    }
    return new Source(kind, List.copyOf(arguments));
  }

  /** Checks the arguments of a database engine, which are a table's without its name. */
  public static Source ofDatabase(Kind kind, List<String> arguments) {
    if ((kind != Kind.MYSQL && kind != Kind.POSTGRESQL)
        || arguments.size() + 1 < kind.least
        || arguments.size() + 1 > kind.most) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "An outside database is MySQL('host:port', 'database', 'user', 'password'), or the same for PostgreSQL with any 'schema' after it");
    }
    return new Source(kind, List.copyOf(arguments), true, null);
  }

  /**
   * The texts of an engine's or a table function's arguments, each a string or a bare word. An
   * error quotes none of them.
   */
  public static List<String> arguments(List<Expression> written) {
    return written.stream()
        .map(
            argument ->
                argument
                    .string()
                    .or(argument::simpleName)
                    .orElseThrow(
                        () ->
                            argument
                                .span()
                                .error(
                                    ErrorCode.SYNTAX_ERROR,
                                    "Syntax error: each argument of an outside source is one string in quotes")))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * Whether each node can read a share of it. An Iceberg table is read by one, which sees one
   * snapshot.
   */
  public boolean divides() {
    return kind == Kind.ELASTICSEARCH
        || (isFileSet() && arguments.getFirst().matches("(?s).*[*{].*"));
  }

  /** Whether its address names its files, one or many. */
  public boolean isFileSet() {
    return kind == Kind.S3 || kind == Kind.URL;
  }

  /** As it follows {@code ENGINE =}. */
  public String sql() {
    return call(arguments.stream());
  }

  /** The same, without its secrets. */
  @Override
  public String toString() {
    return call(shownArguments().stream());
  }

  /** Its arguments, with the secret ones hidden. */
  public List<String> shownArguments() {
    return IntStream.range(0, arguments.size())
        .mapToObj(index -> isSecret(index) ? HIDDEN : index == 0 ? address() : arguments.get(index))
        .toList();
  }

  /** Whether its secrets are unknown here, as after a restore on a cluster with another secret. */
  public boolean lacksSecrets() {
    return secrets().contains(HIDDEN);
  }

  /** Call it before the source is contacted, which might lock its account after wrong passwords. */
  public void requireSecrets() {
    if (lacksSecrets()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, LACKS_SECRETS);
    }
  }

  private String call(Stream<String> texts) {
    return texts.map(SqlText::string).collect(Collectors.joining(", ", kind.engine + "(", ")"));
  }

  private String address() {
    String url = arguments.getFirst();
    Matcher secrets = SECRETS_IN_URL.matcher(url);
    for (int group = secrets.matches() ? 2 : 0; group > 0; group--) {
      url =
          secrets.group(group) == null
              ? url
              : url.substring(0, secrets.start(group)) + HIDDEN + url.substring(secrets.end(group));
    }
    return url;
  }

  /** Of S3's arguments, only the names of formats and compressions are known to be no secret. */
  private boolean isSecret(int index) {
    return switch (kind) {
      case MYSQL, POSTGRESQL -> index == (database ? 3 : 4);
      case MONGODB -> index >= 4;
      case ELASTICSEARCH -> index == 3;
      case S3, ICEBERG ->
          index >= 2
              && !arguments
                  .get(index)
                  .matches(
                      "(?i)(Parquet|ORC|Arrow|Avro|Native|CSV|TSV|TabSeparated|JSON)(WithNames(AndTypes)?|EachRow|Lines)?|auto|none|gzip|zstd|lz4");
      case URL -> false;
    };
  }

  /** ClickHouse hides a password that is an argument by itself, but not all of these. */
  public boolean hasSecretInUrl() {
    return !address().equals(arguments.getFirst());
  }

  public List<String> secrets() {
    Matcher inUrl = SECRETS_IN_URL.matcher(arguments.getFirst());
    return Stream.concat(
            IntStream.range(0, arguments.size()).filter(this::isSecret).mapToObj(arguments::get),
            inUrl.matches() ? Stream.of(inUrl.group(1), inUrl.group(2)) : Stream.empty())
        .filter(secret -> secret != null && !secret.isEmpty())
        .toList();
  }

  /** A failure in reading it, which names it and holds no secret. */
  public WeftException explain(WeftException failure, String table) {
    if (failure.code() == ErrorCode.QUERY_WAS_CANCELLED) {
      return failure;
    }
    String message = failure.getMessage();
    for (String secret : secrets()) {
      message = message.replace(secret, HIDDEN);
    }
    message = "Cannot read %s from %s at %s: %s".formatted(table, kind.engine, address(), message);
    // Weft would take this code for the loss of one of its own nodes.
    return failure.code() == ErrorCode.NETWORK_ERROR
        ? new WeftException(ErrorCode.ENGINE_ERROR, message)
        : new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), message);
  }
}
