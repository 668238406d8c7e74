package dev.weft.ckbridge.outside;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.plan.outside.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The files that an address names, and how ClickHouse accesses them.
 *
 * @param credentials S3's arguments between the address and the format, which are secret
 * @param format as it was given, or {@link #AUTO}; so is the compression
 */
public record FileSet(
    Place place, String address, List<String> credentials, String format, String compression) {
  public static final String AUTO = "auto";

  public enum Place {
    S3,
    URL,
    /** The node's own disk. */
    FILE
  }

  /** A table expression, with the temporary tables that it names. */
  record Access(String table, List<EngineCall.TemporaryTable> tables) {}

  /** ClickHouse's limit. */
  private static final int MOST_URLS = 1_000;

  /** Every one of ClickHouse's input formats starts with one of these. */
  private static final String FORMATS =
      "(?:arrow|avro|bson|buffers|csv|customseparated|dwarf|form|geojson|json|lineasstring|msgpack|mysqldump|native|ndjson|npy|orc|parquet|protobuf|raw|regexp|rowbinary|tabseparated|template|tskv|tsv|values)[a-z]*";

  private static final Pattern FORMAT = Pattern.compile("(?i)auto|one|" + FORMATS);
  private static final Pattern EXTENSION =
      Pattern.compile(
          "(?i)\\.(" + FORMATS + ")(?:\\.(?:gz|gzip|zstd?|lz4|xz|lzma|bz2|br|deflate|snappy))?$");
  private static final Pattern BRACES = Pattern.compile("\\{([^{}]*)}");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,15})\\.\\.(\\d{1,15})");

  /** The files of a source of the kind S3 or URL. */
  public static FileSet of(Source source) {
    List<String> arguments = source.arguments();
    boolean url = source.kind() == Source.Kind.URL;
    int format =
        IntStream.range(1, arguments.size())
            .filter(index -> url || FORMAT.matcher(arguments.get(index)).matches())
            .findFirst()
            .orElse(arguments.size());
    return new FileSet(
        url ? Place.URL : Place.S3,
        arguments.getFirst(),
        arguments.subList(1, format),
        format < arguments.size() ? arguments.get(format) : AUTO,
        format + 1 < arguments.size() ? arguments.get(format + 1) : AUTO);
  }

  /** The format that was given, or that the address ends in; or else {@link #AUTO}. */
  public String namedFormat() {
    Matcher extension =
        EXTENSION.matcher(place == Place.URL ? address.replaceFirst("(?s)\\?.*", "") : address);
    return format.equalsIgnoreCase(AUTO) && extension.find() ? extension.group(1) : format;
  }

  boolean isPattern() {
    return address.matches(place == Place.URL ? "(?s).*\\{.*" : "(?s).*[*?{].*");
  }

  /**
   * One set for each URL of a pattern, since ClickHouse tells files apart by their paths, and URLs
   * may differ in their host or query alone.
   */
  List<FileSet> parts() {
    List<String> addresses = List.of(address);
    while (place == Place.URL && addresses.stream().anyMatch(BRACES.asPredicate())) {
      addresses = addresses.stream().flatMap(FileSet::expanded).limit(MOST_URLS + 1).toList();
      if (addresses.size() > MOST_URLS) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED, "A pattern may name up to " + MOST_URLS + " URLs");
      }
    }
    return addresses.stream()
        .distinct()
        .map(each -> new FileSet(place, each, credentials, format, compression))
        .toList();
  }

  private static Stream<String> expanded(String url) {
    Matcher braces = BRACES.matcher(url);
    if (!braces.find()) {
      return Stream.of(url);
    }
    Matcher range = RANGE.matcher(braces.group(1));
    Stream<String> choices = Splitter.on(',').splitToStream(braces.group(1));
    if (range.matches()) {
      long first = Long.parseLong(range.group(1));
      long last = Long.parseLong(range.group(2));
      if (first > last) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS, "The range " + braces.group() + " matches no file");
      }
      // As in ClickHouse, ends of equal length ask for leading zeros.
      int width = range.group(1).length() == range.group(2).length() ? range.group(1).length() : 1;
      choices =
          LongStream.rangeClosed(first, Math.min(last, first + MOST_URLS))
              .mapToObj(number -> Strings.padStart(Long.toString(number), width, '0'));
    }
    return choices.map(
        choice -> url.substring(0, braces.start()) + choice + url.substring(braces.end()));
  }

  /**
   * The files as a table. Credentials stand only in a temporary table, so they reach no disk and no
   * other user's statement.
   *
   * @param columns none to have ClickHouse find them
   * @param settings of formats, which a table takes only from its own definition
   */
  Access access(String readAs, List<Field> columns, Map<String, String> settings) {
    List<String> arguments = new ArrayList<>(List.of(address));
    arguments.addAll(credentials);
    arguments.add(readAs);
    if (place == Place.FILE) {
      arguments.add(columns.isEmpty() ? AUTO : EngineSql.structure(columns));
    }
    arguments.add(compression);
    String list =
        arguments.stream().map(SqlText::string).collect(Collectors.joining(", ", "(", ")"));
    if (place == Place.FILE) {
      return new Access("file" + list, List.of());
    }
    String clause =
        settings.entrySet().stream()
            .filter(
                setting -> setting.getKey().matches("\\w*(input_format|max_block)\\w*|format_\\w+"))
            .map(setting -> setting.getKey() + " = " + SqlText.string(setting.getValue()))
            .collect(Collectors.joining(", "));
    return new Access(
        "outside",
        List.of(
            new EngineCall.TemporaryTable(
                "outside",
                columns,
                List.of(),
                place.name() + list + (clause.isEmpty() ? "" : " SETTINGS " + clause))));
  }

  /** Describes the files without their address or credentials, which may be secret. */
  @Override
  public String toString() {
    return place + " files";
  }
}
