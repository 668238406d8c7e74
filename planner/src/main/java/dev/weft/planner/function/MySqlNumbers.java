package dev.weft.planner.function;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.settings.UserVariables;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.print.Formulas;
import dev.weft.sql.text.Unrounded;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;

/** MySQL's numeric functions, which give NULL or fail where ClickHouse's give NaN or infinity. */
final class MySqlNumbers {
  private MySqlNumbers() {}

  static void define(MySqlFunctions table) {
    Map.of(
            "ln", "if($1 > 0, log($1), NULL)",
            "log2", "if($1 > 0, log2($1), NULL)",
            "log10", "if($1 > 0, log10($1), NULL)",
            "sqrt", "if($1 < 0, NULL, sqrt($1))",
            "asin", "if(abs($1) > 1, NULL, asin($1))",
            "acos", "if(abs($1) > 1, NULL, acos($1))",
            "exp", finite("exp($1)"),
            "cot", finite("1 / tan($1)"))
        .forEach((name, sql) -> table.define(name, 1, 1, call -> call.formula(sql, call.real(0))));
    table.define(
        "sin, cos, tan, degrees, radians",
        1,
        1,
        call -> call.engine().call(call.name(), call.real(0)));
    table.define(
        "atan, atan2",
        1,
        2,
        call ->
            call.size() == 1
                ? call.engine().call("atan", call.real(0))
                : call.engine().call("atan2", call.real(0), call.real(1)));
    table.define(
        "log",
        1,
        2,
        call ->
            call.size() == 1
                ? call.apply("ln", call.get(0))
                : call.formula(
                    "if($1 > 0 AND $1 != 1 AND $2 > 0, log($2) / log($1), NULL)",
                    call.real(0),
                    call.real(1)));
    table.define(
        "pow, power",
        2,
        2,
        call -> call.formula(finite("pow($1, $2)"), call.real(0), call.real(1)));
    table.defineOverNulls(Unrounded.FUNCTION, 1, 1, call -> call.get(0));
    table.defineOverNulls(
        "cast as signed",
        1,
        1,
        call -> call.coercions().toWord(call.get(0), new Type.Int(Long.SIZE, true)));
    table.defineOverNulls(
        "cast as unsigned",
        1,
        1,
        call -> call.coercions().toWord(call.get(0), new Type.Int(Long.SIZE, false)));
    table.define("bit literal", 1, 1, MySqlNumbers::bitLiteral);
    table.define("row_count", 0, 0, call -> call.functions().variable(UserVariables.ROW_COUNT));
    table.define("found_rows", 0, 0, call -> call.functions().variable(UserVariables.FOUND_ROWS));
    table.define("sign", 1, 1, call -> call.engine().call("sign", call.number(0)));
    table.define("truncate", 2, 2, MySqlNumbers::truncate);
    Map.of(
            "|", "bitOr($1, $2)",
            "&", "bitAnd($1, $2)",
            "^", "bitXor($1, $2)",
            "<<", "bitShiftLeft($1, $2 % 64) * ($2 < 64)",
            ">>", "bitShiftRight($1, $2 % 64) * ($2 < 64)")
        .forEach(
            (name, sql) ->
                table.define(name, 2, 2, call -> call.formula(sql, bits(call, 0), bits(call, 1))));
    table.define("~", 1, 1, call -> call.formula("bitNot($1)", bits(call, 0)));
    table.define("bit_count", 1, 1, call -> call.formula("bitCount($1)", bits(call, 0)));
  }

  /** An argument as 64 bits without a sign. */
  static Scalar bits(MySqlCall call, int index) {
    return call.engine()
        .call(
            "toUInt64",
            Numbers.isInteger(call.get(index).type()) ? call.get(index) : call.integer(index));
  }

  private static String finite(String sql) {
    return sql + " + " + Formulas.overflowing("NOT isFinite(" + sql + ")", Types.FLOAT64);
  }

  private static Scalar truncate(MySqlCall call) {
    Scalar number = call.number(0);
    int digits = call.constantInteger(1, -38, 38, 0);
    Scalar cut = call.formula("trunc($1, " + digits + ")", number);
    return cut.type() instanceof Type.Decimal(_, int scale) && digits < scale
        ? call.formula("toDecimal128($1, " + Math.max(0, digits) + ")", cut)
        : call.functions().arithmetic().padded(cut, digits);
  }

  /** Bytes, which stand for their last 64 bits where a number is wanted. */
  private static Scalar bitLiteral(MySqlCall call) {
    byte[] bytes = ((Value.Bytes) ((Scalar.Constant) call.get(0)).value()).bytes();
    BigInteger number =
        new BigInteger(
            1, Arrays.copyOfRange(bytes, Math.max(0, bytes.length - Long.BYTES), bytes.length));
    return call.coercions()
        .standard()
        .hidden()
        .hide(
            new Scalar.Constant(
                new Value.Whole(number),
                number.bitLength() < Long.SIZE ? Types.INT64 : Types.UINT64),
            call.functions()
                .collations()
                .declaring(call.get(0), Declared.text(Collation.BINARY, Declared.OF_LITERAL)));
  }
}
