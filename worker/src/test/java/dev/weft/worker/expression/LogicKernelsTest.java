package dev.weft.worker.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Connectives and conditionals. */
class LogicKernelsTest extends KernelTestBase {
  @Test
  void logicHasThreeValues() {
    Value no = flag(false);
    Value yes = flag(true);
    Value unknown = Value.NULL;
    Block pairs =
        new Block(
            List.of(
                Columns.of(FLAG, List.of(no, no, no, unknown, unknown, unknown, yes, yes, yes)),
                Columns.of(FLAG, List.of(no, unknown, yes, no, unknown, yes, no, unknown, yes))),
            9);
    Expression a = new Expression.ColumnReference(0, FLAG);
    Expression b = new Expression.ColumnReference(1, FLAG);
    assertThat(evaluate(call(Kernel.AND, FLAG, a, b), pairs))
        .containsExactly(no, no, no, no, unknown, unknown, no, unknown, yes);
    assertThat(evaluate(call(Kernel.OR, FLAG, a, b), pairs))
        .containsExactly(no, unknown, yes, unknown, unknown, yes, yes, yes, yes);
    assertThat(evaluate(call(Kernel.NOT_DISTINCT, FLAG, a, b), pairs))
        .containsExactly(yes, no, no, no, yes, no, no, no, yes);
    assertThat(evaluate(call(Kernel.COALESCE, FLAG, a, b), pairs))
        .containsExactly(no, no, no, no, unknown, yes, yes, yes, yes);
    assertThat(
            evaluate(
                call(
                    Kernel.CASE,
                    FLAG,
                    a,
                    b,
                    call(Kernel.IS_NULL, FLAG, a),
                    call(Kernel.NOT, FLAG, b),
                    a),
                pairs))
        .containsExactly(no, no, no, yes, unknown, no, no, unknown, yes);
  }

  @Test
  void onlyRowsThatReachAnArgumentCanFailInIt() {
    Block block = new Block(List.of(new LongColumn(new long[] {1, Long.MAX_VALUE}, null)), 2);
    Expression x = new Expression.ColumnReference(0, Types.INT64);
    Expression small = call(Kernel.LESS, FLAG, x, literal(9));
    Expression next = call(Kernel.ADD, Types.INT64, x, literal(1));
    Expression tooMany =
        call(
            Kernel.TOO_MANY_ROWS,
            Types.INT64,
            new Expression.Literal(Value.of("two rows"), Types.STRING));
    assertThat(
            evaluate(
                call(Kernel.AND, FLAG, small, call(Kernel.EQUAL, FLAG, next, literal(2))), block))
        .containsExactly(flag(true), flag(false));
    assertThat(evaluate(call(Kernel.CASE, Types.INT64, small, next, literal(0)), block))
        .containsExactly(Value.of(2), Value.of(0));
    assertThat(evaluate(call(Kernel.COALESCE, Types.INT64, literal(5), tooMany), block))
        .containsExactly(Value.of(5), Value.of(5));
    assertThatThrownBy(() -> evaluate(call(Kernel.CASE, Types.INT64, small, x, tooMany), block))
        .hasMessage("two rows");
  }
}
