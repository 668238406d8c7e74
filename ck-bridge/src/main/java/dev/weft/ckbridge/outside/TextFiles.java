package dev.weft.ckbridge.outside;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.InputFormat;
import dev.weft.ckbridge.input.InputText;
import dev.weft.ckbridge.input.SchemaInference;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Divides files of text among nodes and threads, and feeds their rows to a statement. */
record TextFiles(FileSet files, InputFormat format, EngineCall call) {
  /** The files that a node reads at once. Each takes three threads. */
  private static final int MOST_LANES = 4;

  /** A folder such as {@code year=2024}, which gives its files a column, as in Hive. */
  private static final Pattern PARTITION = Pattern.compile("(?<=^|/)([^/=]+)=([^/]*)(?=/)");

  /** Starts a statement on one of {@code shares} splits of the files. */
  BlockStream open(
      LocalEngine engine,
      List<Field> declared,
      List<String> wanted,
      int share,
      int shares,
      Function<String, BlockStream> opener) {
    List<FileSet> parts = files.parts();
    boolean divided = files.isPattern();
    int lanes = divided ? Math.min(MOST_LANES, Runtime.getRuntime().availableProcessors()) : 1;
    FedRows rows = new FedRows(engine, call, declared, wanted);
    List<FedStream.Writer> writers = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      // Nodes may have different numbers of lanes, so a file's share comes first.
      int step = shares * lanes;
      int first = share + lane * shares;
      writers.add(
          cancellation -> {
            if (divided && files.place() != FileSet.Place.URL) {
              read(
                  engine,
                  files,
                  "cityHash64(_path) %% %d = %d".formatted(step, first),
                  rows,
                  cancellation);
              return;
            }
            for (int part = first; part < parts.size(); part += step) {
              read(engine, parts.get(part), "1", rows, cancellation);
            }
          });
    }
    return FedStream.open(rows.feed(), writers, opener);
  }

  private void read(
      Engine engine, FileSet part, String condition, FedRows rows, Cancellation cancellation)
      throws IOException {
    try (FileBytes bytes = new FileBytes(engine, part, condition, call)) {
      cancellation.onCancel(_ -> bytes.cancel());
      for (String path = bytes.nextFile(); path != null; path = bytes.nextFile()) {
        Map<String, String> constants = partitions(path);
        constants.put("_path", path);
        constants.put("_file", path.substring(path.lastIndexOf('/') + 1));
        try {
          rows.read(bytes, format, constants, cancellation);
        } catch (WeftException failure) {
          throw new WeftException(
              failure.clickHouseNumber(),
              failure.clickHouseName(),
              "In " + path + ", " + failure.getMessage());
        }
      }
    }
  }

  /** The columns of the first file that is not empty. The format is CSV or TSV. */
  List<Field> infer(Engine engine) {
    for (FileSet part : files.parts()) {
      try (FileBytes bytes = new FileBytes(engine, part, "1", call)) {
        String path = bytes.nextFile();
        if (path != null) {
          List<Field> fields =
              new ArrayList<>(
                  SchemaInference.columns(
                      engine, FedRows.reading(call, List.of(), new Cancellation()), format, bytes));
          Map<String, String> partitions = partitions(path);
          fields.forEach(field -> partitions.remove(field.name()));
          partitions.forEach((name, value) -> fields.add(new Field(name, typeOf(value))));
          return fields;
        }
      } catch (IOException failure) {
        throw InputText.broken(failure);
      }
    }
    throw new WeftException(
        ErrorCode.INCORRECT_DATA, "The data is empty, so its columns must be listed");
  }

  private static Type typeOf(String partition) {
    return TypeParser.parse(
        partition.matches("-?\\d{1,18}")
            ? "Int64"
            : partition.matches("\\d{4}-\\d\\d-\\d\\d") ? "Date" : "LowCardinality(String)");
  }

  private Map<String, String> partitions(String path) {
    Map<String, String> values = new TreeMap<>();
    if (!call.settings().getOrDefault("use_hive_partitioning", "1").matches("(?i)0|false")) {
      PARTITION.matcher(path).results().forEach(pair -> values.put(pair.group(1), pair.group(2)));
    }
    return values;
  }
}
