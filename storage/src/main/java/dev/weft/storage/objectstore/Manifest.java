package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import dev.weft.block.concurrent.Backoff;
import dev.weft.catalog.commit.BucketLog;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.storage.parts.Part;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Some parts of a bucket, as the small local files by which ClickHouse names their objects. Any
 * engine that is given these files has the parts. It is a stored format.
 *
 * @param time no insert in it has a later one
 */
record Manifest(long time, List<StoredPart> parts) {
  /** The folder of the engine's objects. */
  static final String FILES = "data/";

  /** A version, the count and size of the objects, each one's size and name, and two flags. */
  private static final Pattern WHOLE =
      Pattern.compile("(?s)\\d+\\n\\d+\\t\\d+\\n(?:\\d+\\t\\S+\\n)*+\\d+\\n[01]\\n.*");

  private static final Pattern OBJECT = Pattern.compile("\\t(" + FILES + "\\S+)");
  private static final Duration REWRITE_TIMEOUT = Duration.ofMillis(250);

  /**
   * @param files their texts, by their paths within the part
   */
  record StoredPart(String name, Map<String, String> files) implements Part.Writer {
    @Override
    public void writeTo(Path folder) throws IOException {
      for (Map.Entry<String, String> file : files.entrySet()) {
        MoreFiles.createParentDirectories(folder.resolve(file.getKey()));
        Files.writeString(folder.resolve(file.getKey()), file.getValue(), ISO_8859_1);
      }
    }
  }

  /** No insert may be published into the table meanwhile. */
  static Manifest of(Engine engine, String table, long time) {
    return new Manifest(
        time,
        Part.readAll(
            engine,
            table,
            part -> {
              Map<String, String> files = new TreeMap<>();
              for (String file : part.files()) {
                files.put(file, read(part.folder().resolve(file)));
              }
              return new StoredPart(part.name(), files);
            }));
  }

  /** ClickHouse writes such a file anew, in place, whenever it gains or loses a hard link. */
  static String read(Path file) throws IOException {
    AtomicReference<String> text = new AtomicReference<>("");
    try {
      if (!Backoff.await(
          REWRITE_TIMEOUT,
          () -> {
            text.set(readOnce(file));
            return WHOLE.matcher(text.get()).matches();
          })) {
        throw new EOFException(file + " does not name its objects");
      }
    } catch (UncheckedIOException failure) {
      throw requireNonNull(failure.getCause());
    }
    return requireNonNull(text.get());
  }

  private static String readOnce(Path file) {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Stream<String> objects(String file) {
    return OBJECT.matcher(file).results().map(found -> found.group(1));
  }

  Stream<String> objects() {
    return parts.stream()
        .flatMap(part -> part.files().values().stream())
        .flatMap(Manifest::objects);
  }

  static Manifest decode(byte[] json) {
    return MessageCodec.decode(json, Manifest.class);
  }

  byte[] encode() {
    return MessageCodec.encode(this);
  }

  /** The name of the one that holds what an insert has staged for a bucket. */
  static String staged(String insert, StoredBucket slot) {
    return stagedBy(insert) + slot.name();
  }

  static String stagedBy(String insert) {
    return "inserts/" + insert + "/";
  }

  /** The names of those that make up a bucket, in the order of their rows. */
  static List<String> names(StoredBucket slot, BucketLog.State state) {
    return Stream.concat(
            Stream.of(state.checkpoint()).filter(name -> !name.isEmpty()),
            state.entries().stream().map(entry -> staged(entry.insert(), slot)))
        .toList();
  }
}
