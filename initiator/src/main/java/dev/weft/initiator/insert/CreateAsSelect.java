package dev.weft.initiator.insert;

import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.input.OpaqueValues;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code CREATE TABLE ... AS SELECT}. The table is made and filled under another name, and gets its
 * own only once it has all its rows.
 *
 * @param onCluster the clause ON CLUSTER; or empty
 * @param clauses what stands between that and AS
 */
public record CreateAsSelect(
    boolean orReplace,
    boolean ifAbsent,
    @Nullable String database,
    String table,
    Phrase onCluster,
    Phrase clauses,
    String select) {

  /** Empty if the statement is any other DDL. */
  public static Optional<CreateAsSelect> parse(String sql, Dialect dialect) {
    TokenCursor cursor = new TokenCursor(sql, dialect);
    boolean orReplace = cursor.accept("CREATE", "OR", "REPLACE", "TABLE");
    if (!orReplace && !cursor.accept("CREATE", "TABLE")) {
      return Optional.empty();
    }
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    String first = cursor.name();
    String second = cursor.accept(".") ? cursor.name() : null;
    List<Token> tokens = new ArrayList<>();
    int depth = 0;
    while (depth > 0
        || !(cursor.at("AS", "SELECT") || cursor.at("AS", "WITH") || cursor.at("AS", "("))) {
      Token token = cursor.next();
      if (token.kind() == Token.Kind.END) {
        return Optional.empty();
      }
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      tokens.add(token);
    }
    int start = cursor.next().end();
    String select = sql.substring(start);
    Phrase between = new Phrase(sql, tokens);
    int clauses = between.has(0, "ON", "CLUSTER") ? Math.min(3, between.size()) : 0;
    return Optional.of(
        new CreateAsSelect(
            orReplace,
            ifAbsent,
            second == null ? null : first,
            second == null ? first : second,
            between.slice(0, clauses),
            between.from(clauses),
            select));
  }

  /**
   * Carries out the statement, and gives the number of rows.
   *
   * @param attached null on embedded nodes
   * @param fields plans the query, and gives its columns
   * @param insert runs an INSERT, given its text
   */
  public long run(
      MasterClient master,
      @Nullable AttachedCluster attached,
      Database home,
      SessionState session,
      Supplier<List<Field>> fields,
      ToLongFunction<String> insert) {

    if (!orReplace && (home.tables().containsKey(table) || home.views().containsKey(table))) {
      if (ifAbsent) {
        return 0;
      }
      throw new WeftException(
          ErrorCode.TABLE_ALREADY_EXISTS, "Table " + home.name() + "." + table + " already exists");
    }
    Table old = home.tables().get(table);
    if (attached != null
        && old != null
        && !AttachedStorage.isClusterWide(old)
        && onCluster.size() == 0) {
      throw AttachedStorage.needsOnCluster(old.shownName());
    }
    String on = onCluster.size() == 0 ? "" : " " + onCluster.sql();
    // The tables that are dropped are on every server.
    String everywhere =
        attached == null
            ? ""
            : on.isEmpty() ? " ON CLUSTER " + SqlText.string(attached.name()) : on;
    String suffix = UUID.randomUUID().toString().replace("-", "");
    String name = qualified(home, table, Dialect.CLICKHOUSE);
    String draft = qualified(home, "filling_" + suffix, Dialect.CLICKHOUSE);
    String replaced = qualified(home, "replaced_" + suffix, Dialect.CLICKHOUSE);
    SessionState ddl = session.with(Settings.SQL_DIALECT, "clickhouse");
    Consumer<String> define = sql -> master.change(new MasterRequest.Define(sql, ddl));
    define.accept(
        "CREATE TABLE "
            + draft
            + on
            + (clauses.has(0, "(") ? " " : columns(fields.get()))
            + clauses.sql());
    try {
      Dialect dialect = session.settings().get(Settings.SQL_DIALECT);
      long rows =
          insert.applyAsLong(
              "INSERT INTO " + qualified(home, "filling_" + suffix, dialect) + " " + select);
      define.accept(
          "RENAME TABLE "
              + (home.tables().containsKey(table) ? name + " TO " + replaced + ", " : "")
              + draft
              + " TO "
              + name
              + everywhere);
      return rows;
    } finally {
      define.accept("DROP TABLE IF EXISTS " + draft + ", " + replaced + everywhere);
    }
  }

  private static String qualified(Database database, String table, Dialect dialect) {
    return Phrase.quoted(database.name(), dialect) + "." + Phrase.quoted(table, dialect);
  }

  private static String columns(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                SqlText.identifier(field.name())
                    + " "
                    + (OpaqueValues.is(field.type())
                            ? field.type().bare()
                            : ClickHouseForm.type(field.type()))
                        .sql())
        .collect(Collectors.joining(", ", " (", ") "));
  }
}
