package dev.weft.protocols.mysql;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.TableColumn;
import dev.weft.initiator.session.ClientConnection;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.Session;
import dev.weft.initiator.session.StatementExecutor;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.CommandText;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.LoadedFile;
import dev.weft.sql.tree.Statement;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts one connection's statements, prepared or not. */
final class StatementRunner {
  private final StatementExecutor executor;
  private final ClientConnection connection;
  private final Session session;
  private final Function<String, @Nullable LocalFile> files;
  private long begun;

  /**
   * @param files gives the client's file of a name; or null if the client sends none
   */
  StatementRunner(
      StatementExecutor executor,
      ClientConnection connection,
      Session session,
      Function<String, @Nullable LocalFile> files) {
    this.files = files;
    this.executor = executor;
    this.connection = connection;
    this.session = session;
  }

  Execution begin() {
    return connection.begin(connection.id() + "-" + ++begun);
  }

  String text(ByteBuffer command) {
    return isLatin("character_set_client")
        ? Charset.forName("windows-1252").decode(command).toString()
        : CommandText.sql(command, dialect());
  }

  Result start(String sql, String database, Execution execution) {
    SubmittedStatement submitted = submit(sql, database, execution);
    boolean keepsNoRow =
        submitted.statement() instanceof Statement.Assign
            || (submitted.statement() instanceof Statement.Definition definition
                && definition.ddl() instanceof Ddl.CreateView);
    if (!keepsNoRow && (isLatin("character_set_client") || isLatin("character_set_results"))) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Under a character set other than UTF-8, only SET and CREATE VIEW are supported; SET NAMES utf8mb4");
    }
    LocalFile file =
        submitted.statement() instanceof Statement.Insert(_, InsertHead head)
                && head.source() instanceof LoadedFile loaded
                && !submitted.forClickHouse()
            ? files.apply(loaded.path())
            : null;
    Result result;
    try {
      result =
          executor.execute(file == null ? submitted : submitted.withData(file), session, execution);
    } finally {
      if (file != null) {
        file.finish();
      }
    }
    if (result instanceof Result.Rows rows && rows.fields().isEmpty()) {
      rows.close();
      return new Result.Done(0);
    }
    return result;
  }

  /** It changes nothing, and reads no table's rows. */
  Signature.Shape describe(String sql, Execution execution) {
    try {
      return shape(sql, execution);
    } finally {
      execution.trace().withdraw();
    }
  }

  private Signature.Shape shape(String sql, Execution execution) {
    SubmittedStatement submitted = submit(sql, database(), execution);
    return switch (submitted.statement()) {
      // The plan's columns are not those that EXPLAIN ANALYZE gives.
      case Statement.Select query when query.isExplain() -> Signature.Shape.UNKNOWN;
      case Statement.Select query -> gives(executor.fields(query, submitted.state(), execution));
      case Statement.Reading _ -> {
        try (Result.Rows rows = (Result.Rows) executor.execute(submitted, session, execution)) {
          yield gives(rows.fields());
        }
      }
      case Statement.Insert _ when !submitted.forClickHouse() ->
          new Signature.Shape(
              List.of(), executor.columns(submitted).stream().map(TableColumn::type).toList());
      case Statement.Opaque(WeftException refusal) when !submitted.forClickHouse() -> throw refusal;
      default -> Signature.Shape.UNKNOWN;
    };
  }

  String database() {
    return session.state().database();
  }

  Dialect dialect() {
    return session.state().settings().get(Settings.SQL_DIALECT);
  }

  /** The flags that end each answer. */
  int status() {
    return (session.autocommit() ? ResultWriter.AUTOCOMMIT : 0)
        | (session.inTransaction() ? ResultWriter.IN_TRANSACTION : 0);
  }

  private boolean isLatin(String variable) {
    String set = MySqlVariables.value(variable, session.state().settings());
    return set.equals("latin1") || set.equals("ascii");
  }

  private SubmittedStatement submit(String sql, String database, Execution execution) {
    if (sql.length() > Scripts.LONGEST_SQL && !hasRows(Parser.statement(sql, dialect()))) {
      throw Scripts.tooLong();
    }
    SubmittedStatement submitted =
        executor.submit(
            sql, session.state().in(database), null, List.of(), ResultForm.ROWS, execution);
    if (submitted.statement() instanceof Statement.Reading reading
        && reading.clauses().format() != null) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The MySQL port has one format; use the HTTP port for a FORMAT clause");
    }
    return submitted;
  }

  /** An INSERT's rows reach no parser, so they do not count as SQL. */
  private static boolean hasRows(Statement statement) {
    return statement instanceof Statement.Insert(_, InsertHead head)
        && head.hasData()
        && head.dataStart() <= Scripts.LONGEST_SQL;
  }

  private static Signature.Shape gives(List<Field> fields) {
    return new Signature.Shape(fields, List.of());
  }
}
