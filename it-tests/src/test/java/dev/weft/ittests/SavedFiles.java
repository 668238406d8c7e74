package dev.weft.ittests;

import java.util.List;
import java.util.stream.Stream;

/** One small table of {@code id Int32, name String}, as various programs and people save it. */
public final class SavedFiles {
  public static final List<String> ROWS = List.of("1\tnail", "2\twood screw");

  private static final String CLEAN = "id,name\n1,nail\n2,wood screw\n";

  public record File(String format, String text) {}

  private SavedFiles() {}

  public static Stream<File> all() {
    Stream<String> texts =
        Stream.of(
            CLEAN,
            CLEAN.replace("\n", "\r"),
            "\uFEFF" + CLEAN.replace("\n", "\r\n").strip(),
            "\n" + CLEAN.replace("\n", "\n\n \n"),
            CLEAN.replace("\n", "\n,\n,,,\n"),
            CLEAN.replace("\n", ",\n"),
            CLEAN.replace("\n", ",\r\n"),
            CLEAN.replace("1,", "1.0,").replace("id,name", "ID,Name "),
            CLEAN.replace(",", ";"),
            "sep=|\r\n" + CLEAN.replace(",", "|"),
            CLEAN.replaceAll("[^,\n]+", "\"$0\""),
            "Stock report\n\n" + CLEAN,
            "Stock report,\n,\n" + CLEAN);
    return texts.flatMap(
        text ->
            Stream.of(
                new File("CSV", text),
                new File("CSVWithNames", text),
                new File("CSVWithNames", text.replace(',', '\t')),
                new File("TSVWithNames", text.replace(',', '\t'))));
  }
}
