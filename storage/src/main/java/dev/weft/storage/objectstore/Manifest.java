package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import dev.weft.block.concurrent.Backoff;
import dev.weft.catalog.commit.BucketLog;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.Part;
import dev.weft.storage.parts.RowWriter;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some parts of a bucket, as the small local files by which ClickHouse names their objects. Any
 * engine that is given these files has the parts. It is a stored format.
 *
 * @param time no insert in it has a later one
 * @param replaced for a mutation, the partitions whose earlier rows go
 * @param rows those of a small insert, which has no parts
 */
record Manifest(
    long time, List<StoredPart> parts, List<String> replaced, IngestRequest.@Nullable Rows rows) {
  /** Format 1 has only parts. */
  Manifest {
    replaced = Objects.requireNonNullElse(replaced, List.of());
  }

  Manifest replacing(List<String> partitions) {
    return new Manifest(time, parts, partitions, rows);
  }

  /** Gives an empty table the rows of some manifests, in their order. */
  static void replay(List<Manifest> manifests, EngineTable table, RowWriter writer) {
    for (int from = 0, to = 1; from < manifests.size(); from = to++) {
      Manifest first = manifests.get(from);
      while (to < manifests.size()
          && manifests.get(to).replaced.isEmpty()
          && (manifests.get(to).rows == null) == (first.rows == null)) {
        to++;
      }
      List<Manifest> run = manifests.subList(from, to);
      table.dropPartitions(first.replaced);
      Part.attach(
          table.engine(),
          table.toString(),
          run.stream().flatMap(each -> each.parts.stream()).toList());
      writer.write(table, run.stream().flatMap(each -> Stream.ofNullable(each.rows)).toList());
    }
  }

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
            }),
        List.of(),
        null);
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
