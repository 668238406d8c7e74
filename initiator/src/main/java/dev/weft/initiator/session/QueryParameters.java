package dev.weft.initiator.session;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.QueryParameter;
import dev.weft.sql.text.TextEdits;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Puts literals in place of {@code {name:Type}}, for Weft's own engine. ClickHouse reads each
 * value, so it means what it would there. In the dialect {@code clickhouse} only names are put in,
 * since ClickHouse analyzes the query itself.
 */
record QueryParameters(Engine engine) {
  String bind(String sql, Settings settings) {
    Dialect dialect = settings.get(Settings.SQL_DIALECT);
    TextEdits edits = new TextEdits();
    for (QueryParameter parameter : QueryParameter.in(sql, dialect)) {
      if (dialect == Dialect.CLICKHOUSE && !parameter.isName()) {
        continue;
      }
      String text = parameter.valueIn(name -> settings.changed().get(Settings.PARAMETER + name));
      edits.replace(
          parameter.span(),
          " "
              + (parameter.isName()
                  ? SqlPrinter.name(text, dialect)
                  : literal(
                      parameter.name(),
                      TypeParser.parse(parameter.type()),
                      text,
                      parameter.afterIn(),
                      dialect))
              + " ");
    }
    return edits.applyTo(sql);
  }

  private String literal(String name, Type type, String text, boolean afterIn, Dialect dialect) {
    if (type.bare() instanceof Type.Opaque) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Under use_mpp_engine = 1 the query parameter "
              + name
              + " cannot have the type "
              + type.sql());
    }
    Value value =
        engine
            .rows(
                new EngineCall(
                    "parameter", Login.DEFAULT, Map.of(Settings.PARAMETER + name, text), List.of()),
                "SELECT {" + name + ":" + type.sql() + "}")
            .getFirst()
            .getFirst();
    String literal =
        afterIn
                && type instanceof Type.Array(Type element)
                && value instanceof Value.Items(List<Value> items)
            ? items.isEmpty()
                ? "(SELECT NULL WHERE false)"
                : items.stream()
                    .map(item -> literal(element, item))
                    .collect(Collectors.joining(", ", "(", ")"))
            : literal(type, value);
    return SqlPrinter.requoted(literal, dialect);
  }

  /** A value in ClickHouse's dialect, which both engines read with its type. */
  static String literal(Type type, Value value) {
    Type bare = type.bare();
    return switch (value) {
      case Value.Null _ -> "NULL";
      case Value.Bytes _ -> SqlText.literal(bare, value);
      case Value.Whole(BigInteger stored)
          when bare instanceof Type.Int && stored.signum() >= 0 && stored.bitLength() < Long.SIZE ->
          stored.toString();
      case Value.Items(List<Value> items) when bare instanceof Type.Array(Type element) ->
          SqlText.cast(
              items.stream()
                  .map(item -> literal(element, item))
                  .collect(Collectors.joining(", ", "[", "]")),
              bare);
      case Value.Whole _, Value.Real _, Value.Items _ ->
          SqlText.cast(SqlText.string(ValueFormatter.text(bare, value)), bare);
    };
  }
}
