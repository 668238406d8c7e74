package dev.weft.plan.message;

import dev.weft.plan.settings.SessionState;
import java.util.List;

/**
 * How the rows that an INSERT gives one table become those of a materialized view.
 *
 * @param sql in ClickHouse's dialect, over a temporary table called {@link #ROWS} with the source's
 *     stored columns
 * @param columns the names of the query's columns when the view was made
 * @param unwanted the source's columns that are no part of a star
 * @param session that of the view's owner
 */
public record ViewFeed(
    String name,
    long sourceId,
    long targetId,
    String sql,
    List<String> columns,
    List<String> unwanted,
    SessionState session) {
  public static final String ROWS = "weft_rows";
}
