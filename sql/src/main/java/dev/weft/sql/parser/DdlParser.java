package dev.weft.sql.parser;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Ddl.ObjectKind;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Name;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses the statements that define or change something. A part that only an attached server can
 * obey is passed over, and leaves a refusal for embedded nodes.
 */
final class DdlParser {

  private static final Set<String> KINDS = Set.of("DATABASE", "TABLE", "VIEW", "DICTIONARY");
  private static final Set<String> ABOUT_A_TABLE = Set.of("DELETE", "UPDATE", "TRUNCATE");

  private static final Set<String> WAITING =
      Set.of(
          "mutations_sync",
          "alter_sync",
          "lightweight_deletes_sync",
          "replication_alter_partitions_sync");

  private Ddl.@Nullable OnCluster onCluster;
  private @Nullable WeftException refusal;

  private final Grammar grammar;
  private final TokenCursor cursor;

  DdlParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement.Definition definition() {
    Token first = cursor.peek();
    Ddl ddl;
    try {
      ddl = known(cursor.next());
      if (ddl == null) {
        refusal = unsupported(first);
        ddl = opaque(false);
      }
    } catch (WeftException malformed) {
      refusal = malformed;
      ddl = opaque(true);
    }
    acceptOnCluster();
    if ((ddl instanceof Ddl.Alter || ddl instanceof Ddl.Mutation || ddl instanceof Ddl.Optimize)
        && Keywords.atSettings(cursor, 0)) {
      waitingSettings();
    }
    if (!cursor.peek().endsStatement()) {
      passOver(
          cursor.at("PARALLEL", "WITH")
              ? grammar.unsupported("PARALLEL WITH")
              : cursor.unexpected("the end of the statement"));
    }
    while (!cursor.peek().endsStatement()) {
      if (!acceptOnCluster()) {
        cursor.next();
      }
    }
    Span whole = cursor.from(first);
    cursor.expectEnd();
    return new Statement.Definition(whole, ddl, onCluster, refusal);
  }

  /** A change always returns when it is done, which is all that these settings can ask for. */
  private void waitingSettings() {
    try {
      for (Expression.Setting setting : grammar.settings().settings()) {
        // A statement in MySQL's dialect is printed anew for an attached server, without them.
        if (!WAITING.contains(setting.name()) || cursor.inMySql()) {
          passOver(
              setting
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "A change of a table does not take the setting "
                          + setting.name()
                          + "; it always returns when it is done"));
        }
      }
    } catch (WeftException malformed) {
      passOver(malformed);
    }
  }

  private void passOver(WeftException reason) {
    refusal = refusal == null ? reason : refusal;
  }

  private boolean acceptOnCluster() {
    Token first = cursor.peek();
    if (!cursor.at("ON", "CLUSTER") || !(cursor.peek(2).isName() || cursor.peek(2).isString())) {
      return false;
    }
    cursor.expect("ON", "CLUSTER");
    String name = cursor.next().text();
    onCluster = new Ddl.OnCluster(cursor.from(first), name);
    return true;
  }

  /** Takes a table's name, and any ON CLUSTER after it. */
  private Name table() {
    Name name = grammar.qualifiedName();
    acceptOnCluster();
    return name;
  }

  /** Null for a statement that only an attached server has. */
  private @Nullable Ddl known(Token verb) {
    if (cursor.at("RESOURCE", "GROUP")
        && (verb.is("CREATE") || verb.is("ALTER") || verb.is("DROP"))) {
      return resourceGroup(verb);
    }
    Ddl account = new AccountParser(grammar).statement(verb);
    return account != null
        ? account
        : switch (verb.keyword()) {
          case "CREATE" -> create(verb);
          case "DROP" -> drop(verb);
          case "UNDROP" -> cursor.accept("TABLE") ? undrop(verb) : null;
          case "TRUNCATE" -> truncate(verb);
          case "RENAME" -> cursor.acceptAny("TABLE", "DICTIONARY") ? rename(verb) : null;
          case "ALTER" ->
              cursor.accept("TABLE") ? new AlterParser(grammar).alter(verb, table()) : null;
          case "DELETE" -> {
            MutationParser parser = new MutationParser(grammar);
            parser.skipModifiers();
            yield cursor.accept("FROM") && parser.atLoneTable()
                ? parser.ofTable(verb, table(), false)
                : parser.delete(verb);
          }
          case "UPDATE" -> {
            MutationParser parser = new MutationParser(grammar);
            parser.skipModifiers();
            if (!parser.atLoneTable()) {
              yield parser.update(verb);
            }
            Name table = table();
            cursor.expect("SET");
            yield parser.ofTable(verb, table, true);
          }
          case "OPTIMIZE" -> cursor.accept("TABLE") ? optimize(verb) : null;
          case "EXCHANGE" ->
              cursor.acceptAny("TABLES", "DICTIONARIES") ? forEmbedded(() -> exchange(verb)) : null;
          case "ATTACH" -> derived(verb, false);
          case "ANALYZE" -> cursor.accept("TABLE") ? analyze(verb) : null;
          case "SYSTEM" -> system(verb);
          case "BACKUP", "RESTORE" -> backup(verb);
          default -> null;
        };
  }

  /** Names the kind of object that comes next. */
  private WeftException unsupported(Token verb) {
    if (cursor.peek().kind() != Token.Kind.WORD) {
      return cursor.unexpected("TABLE, VIEW or DATABASE");
    }
    String words =
        verb.keyword()
            + (cursor.previous().equals(verb) ? " " : " OR REPLACE ")
            + cursor.peek().keyword();
    return grammar.unsupported(
        cursor.peek(1).is("VIEW") || cursor.peek(1).is("TABLE")
            ? words + " " + cursor.peek(1).keyword()
            : words);
  }

  Ddl.Opaque opaque(boolean malformed) {
    cursor.reset(0);
    Token verb = cursor.next();
    boolean orReplace = cursor.accept("OR", "REPLACE") || verb.is("REPLACE");
    cursor.accept("MATERIALIZED");
    ObjectKind kind =
        cursor.peek().isAmong(KINDS)
            ? ObjectKind.valueOf(cursor.next().keyword())
            : malformed && verb.isAmong(ABOUT_A_TABLE) ? ObjectKind.TABLE : ObjectKind.OTHER;
    var _ = cursor.accept("IF", "NOT", "EXISTS") || cursor.accept("IF", "EXISTS");
    List<Name> names =
        kind != ObjectKind.OTHER && !malformed && cursor.peek().isName()
            ? cursor.commaSeparated(grammar::qualifiedName)
            : List.of();
    boolean populates = false;
    for (int depth = 0; !cursor.peek().endsStatement(); ) {
      populates |=
          depth == 0
              && (cursor.at("POPULATE")
                  || (kind == ObjectKind.TABLE && cursor.at("AS") && grammar.queries.atQuery(1)));
      depth += depth == 0 && acceptOnCluster() ? 0 : cursor.next().nesting();
    }
    return new Ddl.Opaque(
        cursor.from(verb), verb.keyword(), orReplace, kind, names, populates, malformed);
  }

  private @Nullable Ddl create(Token verb) {
    boolean orReplace = cursor.accept("OR", "REPLACE");
    if (cursor.inMySql()) {
      new MySqlObjects(grammar).takeHead();
    }
    if (cursor.at("TEMPORARY", "TABLE")) {
      return temporary(
          verb,
          () -> {
            cursor.next();
            return createTable(verb, onConflict(orReplace));
          });
    }
    if (cursor.accept("FUNCTION")) {
      return forEmbedded(() -> createFunction(verb, onConflict(orReplace)));
    }
    Ddl key = cursor.inMySql() && !orReplace ? new MySqlObjects(grammar).createIndex(verb) : null;
    if (key != null) {
      return key;
    }
    if (!orReplace && (cursor.at("INDEX") || cursor.at("UNIQUE", "INDEX"))) {
      return forEmbedded(() -> createIndex(verb));
    }
    if (cursor.accept("TABLE")) {
      return createTable(verb, onConflict(orReplace));
    }
    if (cursor.accept("VIEW")) {
      return createView(verb, onConflict(orReplace));
    }
    return !orReplace && cursor.acceptAny("DATABASE", "SCHEMA")
        ? createDatabase(verb)
        : derived(verb, orReplace);
  }

  private Ddl.OnConflict onConflict(boolean orReplace) {
    if (orReplace && cursor.at("IF", "NOT", "EXISTS")) {
      throw cursor.unexpected("a name after OR REPLACE");
    }
    return orReplace
        ? Ddl.OnConflict.REPLACE
        : cursor.accept("IF", "NOT", "EXISTS") ? Ddl.OnConflict.KEEP : Ddl.OnConflict.FAIL;
  }

  private Ddl createDatabase(Token verb) {
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    String name = cursor.name();
    acceptOnCluster();
    MySqlOptions options = new MySqlOptions(grammar);
    options.take();
    TableClause.Engine engine =
        cursor.accept("ENGINE") ? new TableParser(grammar).engine(cursor.previous()) : null;
    return new Ddl.CreateDatabase(cursor.from(verb), ifAbsent, name, engine, options.collation());
  }

  private Ddl createTable(Token verb, Ddl.OnConflict onConflict) {
    Name name = table();
    if (cursor.at("UUID") && cursor.peek(1).isString()) {
      passOver(grammar.unsupported("A table's UUID"));
      cursor.next();
      cursor.next();
      acceptOnCluster();
    }
    boolean copies =
        cursor.peek(1).isName()
            && !cursor.peek(2).is("(")
            && !grammar.queries.atQuery(1)
            && cursor.acceptAny("AS", "LIKE");
    Name model = copies ? grammar.qualifiedName() : null;
    TableDefinition definition = new TableParser(grammar).definition();
    Statement.Select query = null;
    if ((cursor.inMySql() && cursor.at("SELECT"))
        || (cursor.at("AS") && grammar.queries.atQuery(1) && cursor.accept("AS"))) {
      query = new ReadingParser(grammar).select();
    } else if (cursor.at("AS")) {
      passOver(
          cursor.error(
              cursor.peek(),
              ErrorCode.NOT_IMPLEMENTED,
              "CREATE TABLE takes only a query after AS, or another table's name before any ENGINE"));
    }
    return new Ddl.CreateTable(cursor.from(verb), onConflict, name, model, definition, query);
  }

  private Ddl createView(Token verb, Ddl.OnConflict onConflict) {
    Name name = table();
    boolean typed =
        cursor.at("(") && cursor.peek(2).isName() && name.span().dialect() == Dialect.CLICKHOUSE;
    List<TableElement.Column> declared =
        typed ? grammar.parenthesizedList(new ColumnParser(grammar)::column) : List.of();
    List<String> columns =
        cursor.at("(") && !typed ? grammar.parenthesizedList(cursor::name) : List.of();
    cursor.expect("AS");
    if (Stream.of("SELECT", "WITH", "VALUES", "(").noneMatch(cursor::at)) {
      throw cursor.unexpected("a query");
    }
    Query query = grammar.queries.query();
    // No view takes rows, so there are none to check.
    if (cursor.inMySql() && cursor.accept("WITH")) {
      cursor.acceptAny("CASCADED", "LOCAL");
      cursor.expect("CHECK", "OPTION");
    }
    return new Ddl.CreateView(cursor.from(verb), onConflict, name, columns, declared, query);
  }

  private @Nullable Ddl drop(Token verb) {
    if (cursor.at("TEMPORARY", "TABLE")) {
      return temporary(verb, () -> requireNonNull(drop(verb)));
    }
    if (cursor.acceptAny("FUNCTION", "INDEX")) {
      boolean index = cursor.previous().is("INDEX");
      return forEmbedded(() -> dropFunctionOrIndex(verb, index));
    }
    if (!cursor.acceptAny("DATABASE", "SCHEMA", "TABLE", "VIEW", "DICTIONARY")) {
      return null;
    }
    ObjectKind kind =
        cursor.previous().is("SCHEMA")
            ? ObjectKind.DATABASE
            : ObjectKind.valueOf(cursor.previous().keyword());
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    List<Name> names =
        kind == ObjectKind.DATABASE
            ? List.of(grammar.simpleName())
            : cursor.commaSeparated(grammar::qualifiedName);
    acceptOnCluster();
    boolean sync = cursor.accept("SYNC") || cursor.accept("NO", "DELAY");
    return new Ddl.Drop(cursor.from(verb), kind, ifPresent, names, sync);
  }

  private Ddl undrop(Token verb) {
    Name dropped = table();
    Name wanted = cursor.accept("AS") ? table() : dropped;
    return new Ddl.Undrop(cursor.from(verb), dropped, wanted);
  }

  private @Nullable Ddl truncate(Token verb) {
    if (cursor.at("TEMPORARY", "TABLE")) {
      return temporary(verb, () -> requireNonNull(truncate(verb)));
    }
    if ((cursor.at("DATABASE") || cursor.at("TABLES") || cursor.at("ALL") || cursor.at("TEMPORARY"))
        && cursor.peek(1).isName()) {
      return null;
    }
    cursor.accept("TABLE");
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    Name table = table();
    boolean sync = cursor.accept("SYNC");
    return new Ddl.Truncate(cursor.from(verb), ifPresent, table, sync);
  }

  private Ddl rename(Token verb) {
    List<Ddl.Renaming> renamings =
        cursor.commaSeparated(
            () -> {
              Name from = grammar.qualifiedName();
              cursor.expect("TO");
              Name to = grammar.qualifiedName();
              return new Ddl.Renaming(cursor.from(from.span()), from, to);
            });
    return new Ddl.Rename(cursor.from(verb), renamings);
  }

  private Ddl optimize(Token verb) {
    Name table = table();
    AlterCommand.Partition partition =
        cursor.accept("PARTITION") ? new AlterParser(grammar).partition() : null;
    boolean whole = cursor.accept("FINAL");
    boolean removesRows = false;
    for (int ahead = 0; !cursor.peek(ahead).endsStatement(); ahead++) {
      removesRows |= cursor.peek(ahead).is("DEDUPLICATE") || cursor.peek(ahead).is("CLEANUP");
    }
    List<Expression> deduplication =
        !cursor.accept("DEDUPLICATE")
            ? null
            : cursor.accept("BY") ? cursor.commaSeparated(grammar::expression) : List.of();
    return new Ddl.Optimize(cursor.from(verb), table, partition, whole, removesRows, deduplication);
  }

  private Ddl analyze(Token verb) {
    List<Name> tables = cursor.commaSeparated(grammar::qualifiedName);
    return new Ddl.Analyze(cursor.from(verb), tables);
  }

  private Ddl resourceGroup(Token verb) {
    cursor.expect("RESOURCE", "GROUP");
    boolean lenient =
        verb.is("CREATE") ? cursor.accept("IF", "NOT", "EXISTS") : cursor.accept("IF", "EXISTS");
    String name = cursor.name();
    Map<String, String> settings = new HashMap<>();
    if (!verb.is("DROP") && cursor.at("SETTINGS")) {
      grammar
          .settings()
          .settings()
          .forEach(setting -> settings.put(setting.name(), setting.requireConstant()));
    }
    return new Ddl.ChangeResourceGroup(
        cursor.from(verb),
        Ddl.ChangeResourceGroup.Action.valueOf(verb.keyword()),
        lenient,
        name,
        settings);
  }

  private Ddl system(Token verb) {
    if (cursor.accept("EMPTY", "TRASH")) {
      return new Ddl.EmptyTrash(cursor.from(verb));
    }
    if (cursor.at("EMPTY") || !cursor.peek(1).is("NODE")) {
      throw cursor.unexpected("DRAIN NODE, UNDRAIN NODE, REMOVE NODE or EMPTY TRASH");
    }
    Ddl.ChangeNode.Step action = Ddl.ChangeNode.Step.valueOf(cursor.next().keyword());
    cursor.next();
    String node = cursor.string("a node's name in quotes");
    boolean forced = action == Ddl.ChangeNode.Step.REMOVE && cursor.accept("FORCE");
    return new Ddl.ChangeNode(cursor.from(verb), action, node, forced);
  }

  private Ddl backup(Token verb) {
    boolean restoring = verb.is("RESTORE");
    boolean whole = !(restoring && cursor.accept("TABLE"));
    if (whole) {
      cursor.expect("DATABASE");
    }
    Supplier<Name> subject = whole ? grammar::simpleName : grammar::qualifiedName;
    Name from = subject.get();
    Name to = restoring && cursor.accept("AS") ? subject.get() : from;
    cursor.expect(restoring ? "FROM" : "TO");
    if (!cursor.at("FILE", "(") && !cursor.at("S3", "(")) {
      throw cursor.unexpected("File('name') or S3('url', 'key', 'secret')");
    }
    Token kind = cursor.next();
    List<Expression> arguments = grammar.parenthesizedList(grammar::string);
    Expression.Call location = new Expression.Call(cursor.from(kind), kind.text(), arguments);
    return restoring
        ? new Ddl.Restore(cursor.from(verb), whole, from, to, location)
        : new Ddl.Backup(cursor.from(verb), from.last(), location);
  }

  /**
   * Parses an {@link EmbeddedDdl}. An attached server may know more of its syntax, so one that
   * fails still has its outline.
   */
  private Ddl forEmbedded(Supplier<Ddl> parser) {
    try {
      return parser.get();
    } catch (WeftException unknown) {
      refusal = unknown;
      return opaque(false);
    }
  }

  private @Nullable Ddl derived(Token verb, boolean orReplace) {
    if (cursor.accept("MATERIALIZED", "VIEW")) {
      return forEmbedded(
          () -> new DerivedParser(grammar).materializedView(verb, onConflict(orReplace), table()));
    }
    return cursor.accept("DICTIONARY")
        ? forEmbedded(
            () -> new DerivedParser(grammar).dictionary(verb, onConflict(orReplace), table()))
        : null;
  }

  private Ddl temporary(Token verb, Supplier<Ddl> parser) {
    Span keyword = cursor.span(cursor.next());
    return forEmbedded(
        () -> {
          Ddl statement = parser.get();
          return new EmbeddedDdl.Temporary(cursor.from(verb), keyword, statement);
        });
  }

  private Ddl exchange(Token verb) {
    List<Ddl.Renaming> pairs =
        cursor.commaSeparated(
            () -> {
              Name first = grammar.qualifiedName();
              cursor.expect("AND");
              Name second = grammar.qualifiedName();
              return new Ddl.Renaming(cursor.from(first.span()), first, second);
            });
    return new EmbeddedDdl.Exchange(cursor.from(verb), pairs);
  }

  private Ddl createFunction(Token verb, Ddl.OnConflict onConflict) {
    String name = cursor.name();
    acceptOnCluster();
    cursor.expect("AS");
    List<String> parameters =
        cursor.accept("(") ? grammar.listUpTo(")", cursor::name) : List.of(cursor.name());
    cursor.expect("->");
    Expression body = grammar.expression();
    return new EmbeddedDdl.CreateFunction(cursor.from(verb), onConflict, name, parameters, body);
  }

  private Ddl createIndex(Token verb) {
    boolean unique = cursor.accept("UNIQUE");
    cursor.expect("INDEX");
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    Name index = grammar.simpleName();
    cursor.expect("ON");
    Name table = table();
    List<Expression> keys =
        cursor.at("(")
            ? grammar.parenthesizedList(
                () -> grammar.expressions.orderItem(grammar.expression()).key())
            : List.of(grammar.expression());
    Span type = null;
    if (cursor.at("TYPE")) {
      Token first = cursor.peek();
      cursor.skipRest();
      type = cursor.from(first);
    }
    return new EmbeddedDdl.CreateIndex(
        cursor.from(verb), unique, ifAbsent, index, table, keys, type);
  }

  private Ddl dropFunctionOrIndex(Token verb, boolean index) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    Name name = grammar.simpleName();
    if (!index) {
      return new EmbeddedDdl.DropFunction(cursor.from(verb), ifPresent, name.last());
    }
    cursor.expect("ON");
    Name table = table();
    return new EmbeddedDdl.DropIndex(cursor.from(verb), ifPresent, name, table);
  }
}
