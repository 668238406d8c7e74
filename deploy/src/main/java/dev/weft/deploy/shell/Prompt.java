package dev.weft.deploy.shell;

import dev.weft.block.error.WeftException;
import dev.weft.deploy.output.Console;
import dev.weft.sql.Dialect;
import dev.weft.sql.Secrets;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser.ParseContext;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** Reads statements from a terminal, with editing and a history. */
public final class Prompt {
  private static final Pattern LEAVING = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");
  private static final Pattern END_OF_DATA = Pattern.compile("(?<=\n); *$");
  private static final DefaultParser WORDS = new DefaultParser();

  private Prompt() {}

  public static void run(NodeSession session, Path history) throws IOException {
    if (!Files.exists(history)) {
      Files.createFile(
          history,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
    try (Terminal terminal =
        TerminalBuilder.builder().system(true).provider("ffm").graphemeCluster(false).build()) {
      LineReader reader =
          LineReaderBuilder.builder()
              .terminal(terminal)
              .parser(Prompt::parse)
              .history(new HistoryWithoutSecrets())
              .variable(LineReader.HISTORY_FILE, history)
              .variable(LineReader.SECONDARY_PROMPT_PATTERN, "   -> ")
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .option(LineReader.Option.INSERT_TAB, true)
              .build();
      terminal.handle(Terminal.Signal.INT, _ -> session.cancel());
      System.out.println(
          "End a statement with a semicolon, which after CSV or TSV takes a line of its own. Ctrl-C cancels it, and Ctrl-D leaves.");
      for (String text = read(reader); !LEAVING.matcher(text).matches(); text = read(reader)) {
        try {
          session.run(withoutEndOfData(text), System.out::println);
        } catch (WeftException | IOException failure) {
          Console.error(failure);
        }
      }
    }
  }

  private static String read(LineReader reader) {
    try {
      return reader.readLine("weft> ");
    } catch (UserInterruptException _) {
      return "";
    } catch (EndOfFileException _) {
      return "exit";
    }
  }

  private static ParsedLine parse(String text, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE && !isWhole(text)) {
      throw new EOFError(-1, -1, "The statement goes on");
    }
    return WORDS.parse(text, cursor, ParseContext.COMPLETE);
  }

  private static boolean isWhole(String text) {
    try {
      String format = formatOfData(text);
      if (!format.isEmpty()) {
        // No line of JSON or of Values ends in a semicolon, but one of CSV may.
        return END_OF_DATA.matcher(text).find()
            || (format.matches("(?i)(nd)?json.*|values") && text.strip().endsWith(";"));
      }
      return Scripts.isTerminated(text, Dialect.CLICKHOUSE) || LEAVING.matcher(text).matches();
    } catch (WeftException _) {
      // A quote or a comment is still open.
      return false;
    }
  }

  /** The format of the data that ends the text, or empty if there is none. */
  private static String formatOfData(String text) {
    String last = Scripts.split(text, Dialect.CLICKHOUSE).getLast();
    return Parser.statement(last, Dialect.CLICKHOUSE) instanceof Statement.Insert insert
            && insert.head().source() instanceof InsertHead.Source.Format(String name)
        ? name
        : "";
  }

  private static String withoutEndOfData(String text) {
    return END_OF_DATA.matcher(text).replaceFirst("");
  }

  private static final class HistoryWithoutSecrets extends DefaultHistory {
    @Override
    public void add(Instant time, String line) {
      if (!Secrets.mayBeIn(line)) {
        super.add(time, line);
      }
    }
  }
}
