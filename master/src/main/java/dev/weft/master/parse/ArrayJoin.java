package dev.weft.master.parse;

import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** ARRAY JOIN. To Calcite it is a join with a lateral subquery that selects the arrays. */
public final class ArrayJoin extends SqlJoin {
  ArrayJoin(SqlNode left, SqlNode arrays, boolean keepsEmpty, SqlParserPos position) {
    super(
        position,
        left,
        SqlLiteral.createBoolean(false, position),
        (keepsEmpty ? JoinType.LEFT : JoinType.INNER).symbol(position),
        arrays,
        JoinConditionType.NONE.symbol(position),
        null);
  }
}
