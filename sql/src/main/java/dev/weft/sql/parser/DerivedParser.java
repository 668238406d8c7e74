package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TypeName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Parses the definitions of what is derived from other tables: materialized views and dictionaries.
 */
final class DerivedParser {
  private static final Map<String, Long> SECONDS =
      Map.of("SECOND", 1L, "MINUTE", 60L, "HOUR", 3_600L, "DAY", 86_400L, "WEEK", 604_800L);
  private static final Map<String, Long> MONTHS = Map.of("MONTH", 1L, "QUARTER", 3L, "YEAR", 12L);

  private record Period(long months, long seconds) {}

  private final Grammar grammar;
  private final TokenCursor cursor;

  DerivedParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /** Takes what follows the name. */
  Ddl materializedView(Token verb, Ddl.OnConflict onConflict, Expression.Name name) {
    EmbeddedDdl.Refresh refresh = cursor.accept("REFRESH") ? refresh(cursor.previous()) : null;
    Expression.Name target = cursor.accept("TO") ? grammar.qualifiedName() : null;
    TableDefinition definition = new TableParser(grammar).definition();
    boolean populate = cursor.accept("POPULATE");
    boolean empty = cursor.accept("EMPTY");
    String definer = null;
    if (cursor.accept("DEFINER")) {
      cursor.accept("=");
      definer = cursor.accept("CURRENT_USER") ? null : cursor.next().text();
    }
    if (cursor.accept("SQL", "SECURITY")) {
      cursor.expect("DEFINER");
    }
    cursor.expect("AS");
    Statement.Select query = new ReadingParser(grammar).select();
    if (query.query() instanceof Query.Opaque opaque) {
      throw opaque.refusal();
    }
    return new EmbeddedDdl.CreateMaterializedView(
        cursor.from(verb),
        onConflict,
        verb.is("ATTACH"),
        name,
        refresh,
        target,
        definition,
        populate,
        empty,
        definer,
        query);
  }

  private EmbeddedDdl.Refresh refresh(Token first) {
    if (!cursor.acceptAny("EVERY", "AFTER")) {
      throw cursor.unexpected("EVERY or AFTER");
    }
    boolean aligned = cursor.previous().is("EVERY");
    Period period = period();
    Period offset = aligned && cursor.accept("OFFSET") ? period() : new Period(0, 0);
    if ((period.months() == 0) == (period.seconds() == 0)
        || offset.months() != 0
        || offset.seconds()
            >= period.seconds() + period.months() * Duration.ofDays(28).toSeconds()) {
      throw cursor.error(
          first,
          ErrorCode.BAD_ARGUMENTS,
          "REFRESH takes a period above zero, of either months or shorter units, and an OFFSET of shorter units within it");
    }
    if (cursor.at("RANDOMIZE")) {
      throw grammar.unsupported("RANDOMIZE FOR");
    }
    List<Expression.Name> dependencies =
        cursor.accept("DEPENDS", "ON") ? cursor.commaSeparated(grammar::qualifiedName) : List.of();
    if (cursor.at("SETTINGS")) {
      throw grammar.unsupported("SETTINGS after REFRESH");
    }
    boolean append = cursor.accept("APPEND");
    return new EmbeddedDdl.Refresh(
        cursor.from(first),
        aligned,
        period.months(),
        period.seconds(),
        offset.seconds(),
        dependencies,
        append);
  }

  private Period period() {
    long months = 0;
    long seconds = 0;
    do {
      long count = wholeNumber();
      String unit = cursor.peek().keyword().replaceFirst("S$", "");
      if (!SECONDS.containsKey(unit) && !MONTHS.containsKey(unit)) {
        throw cursor.unexpected("a unit from SECOND to YEAR");
      }
      cursor.next();
      months += count * MONTHS.getOrDefault(unit, 0L);
      seconds += count * SECONDS.getOrDefault(unit, 0L);
    } while (cursor.peek().kind() == Token.Kind.NUMBER);
    return new Period(months, seconds);
  }

  private long wholeNumber() {
    if (cursor.peek().kind() != Token.Kind.NUMBER || !cursor.peek().text().matches("\\d{1,8}")) {
      throw cursor.unexpected("a whole number of up to 8 digits");
    }
    return Long.parseLong(cursor.next().text());
  }

  /** Takes what follows the name. The clauses may come in any order. */
  Ddl dictionary(Token verb, Ddl.OnConflict onConflict, Expression.Name name) {
    cursor.expect("(");
    List<EmbeddedDdl.DictionaryAttribute> attributes =
        grammar.nested(() -> grammar.listUpTo(")", this::attribute));
    cursor.expect("PRIMARY", "KEY");
    List<String> keys =
        cursor.at("(")
            ? grammar.parenthesizedList(cursor::name)
            : cursor.commaSeparated(cursor::name);
    EmbeddedDdl.DictionaryClause source = null;
    EmbeddedDdl.DictionaryClause layout = null;
    List<String> range = List.of();
    long lifetime = 0;
    String comment = "";
    while (cursor.acceptAny("SOURCE", "LAYOUT", "LIFETIME", "RANGE", "COMMENT")) {
      switch (cursor.previous().keyword()) {
        case "SOURCE" -> source = grammar.parenthesized(this::clause);
        case "LAYOUT" -> layout = grammar.parenthesized(this::clause);
        case "LIFETIME" ->
            lifetime =
                grammar.parenthesized(
                    () ->
                        cursor.at("MIN")
                            ? Collections.max(bounds(this::wholeNumber))
                            : wholeNumber());
        case "RANGE" -> range = grammar.parenthesized(() -> bounds(cursor::name));
        default -> comment = cursor.string("a string");
      }
    }
    if (cursor.at("SETTINGS")) {
      throw grammar.unsupported("SETTINGS of a dictionary");
    }
    if (source == null || layout == null) {
      throw cursor.unexpected(source == null ? "SOURCE" : "LAYOUT");
    }
    return new EmbeddedDdl.CreateDictionary(
        cursor.from(verb),
        onConflict,
        verb.is("ATTACH"),
        name,
        attributes,
        keys,
        source,
        layout,
        range,
        lifetime,
        comment);
  }

  private <T> List<T> bounds(Supplier<T> bound) {
    cursor.expect("MIN");
    T least = bound.get();
    cursor.expect("MAX");
    return List.of(least, bound.get());
  }

  private EmbeddedDdl.DictionaryAttribute attribute() {
    Token first = cursor.peek();
    String name = cursor.name();
    TypeName type = grammar.types.type();
    Expression missing = null;
    Expression expression = null;
    List<String> flags = new ArrayList<>();
    while (cursor.acceptAny(
        "DEFAULT", "EXPRESSION", "HIERARCHICAL", "BIDIRECTIONAL", "INJECTIVE")) {
      switch (cursor.previous().keyword()) {
        case "DEFAULT" -> missing = grammar.expressions.arithmetic();
        case "EXPRESSION" -> expression = grammar.expression();
        default -> flags.add(cursor.previous().keyword());
      }
    }
    return new EmbeddedDdl.DictionaryAttribute(
        cursor.from(first), name, type, missing, expression, flags);
  }

  private EmbeddedDdl.DictionaryClause clause() {
    Token kind = cursor.peek();
    cursor.name();
    Map<String, String> parameters = new LinkedHashMap<>();
    if (cursor.accept("(")) {
      while (!cursor.accept(")")) {
        String name = cursor.name().toUpperCase(Locale.ROOT);
        if (cursor.accept("CURRENTDATABASE", "(", ")")) {
          continue;
        }
        if (cursor.peek().kind() == Token.Kind.SYMBOL
            || cursor.peek().endsStatement()
            || cursor.peek(1).is("(")) {
          throw cursor.unexpected("a string or a number");
        }
        parameters.put(name, cursor.next().text());
      }
    }
    return new EmbeddedDdl.DictionaryClause(
        cursor.from(kind), kind.text().toUpperCase(Locale.ROOT), parameters);
  }
}
