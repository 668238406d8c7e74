package dev.weft.planner.desugar;

import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParserPos;

/** ARRAY JOIN. To Calcite it is a join with a lateral subquery that selects the arrays. */
public final class ArrayJoin extends SqlJoin {
  private final SqlSelect arrays;

  ArrayJoin(
      SqlNode left, SqlSelect arrays, SqlNode lateral, boolean keepsEmpty, SqlParserPos position) {
    super(
        position,
        left,
        SqlLiteral.createBoolean(false, position),
        (keepsEmpty ? JoinType.LEFT : JoinType.INNER).symbol(position),
        lateral,
        JoinConditionType.NONE.symbol(position),
        null);
    this.arrays = arrays;
  }

  /** The subquery that selects the arrays. */
  public SqlSelect arrays() {
    return arrays;
  }
}
