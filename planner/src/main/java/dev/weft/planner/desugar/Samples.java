package dev.weft.planner.desugar;

import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.TableExpression;
import java.math.BigDecimal;
import java.util.List;

/** Checks a SAMPLE clause, and writes it for a scan. */
final class Samples {
  private record Share(BigDecimal part, BigDecimal whole) {
    String sql() {
      return part.toPlainString() + " / " + whole.toPlainString();
    }
  }

  private Samples() {}

  static String clause(TableExpression.Sample sample) {
    return "SAMPLE "
        + share(sample.size()).sql()
        + (sample.offset() == null ? "" : " OFFSET " + share(sample.offset()).sql());
  }

  /** A number of rows is refused, since each scan would read that many. */
  private static Share share(Expression written) {
    Share share =
        written instanceof Expression.Operation(_, Operator operator, _, List<Expression> sides)
                && operator == Operator.DIVIDE
            ? new Share(number(sides.getFirst()), number(sides.getLast()))
            : new Share(number(written), BigDecimal.ONE);
    if (share.whole().signum() == 0 || share.part().compareTo(share.whole()) > 0) {
      throw Desugarer.unsupported(written.span(), "SAMPLE of more than a share from 0 to 1");
    }
    return share;
  }

  private static BigDecimal number(Expression written) {
    if (!(written instanceof Expression.Literal(_, Expression.Literal.Kind kind, String text))
        || kind != Expression.Literal.Kind.NUMBER
        || !text.matches("(?i)\\d{0,18}\\.?\\d{0,18}(e-?\\d)?")) {
      throw Desugarer.expected(written, "a share such as 0.1 or 1 / 10");
    }
    return new BigDecimal(text);
  }
}
