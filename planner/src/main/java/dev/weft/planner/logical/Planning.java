package dev.weft.planner.logical;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.View;
import dev.weft.plan.settings.SessionState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the front ends share while they bind one statement, whose views may be of any dialect. */
public final class Planning {
  /** Binds a view in the dialect that it was made in. */
  @FunctionalInterface
  public interface ViewBinder {
    LogicalPlan bind(View view, Planning planning);
  }

  private static final int MOST_VIEW_NESTING = 100;

  private final SessionState session;
  private final Catalog catalog;
  private final @Nullable UserServer server;
  private final ViewBinder views;
  private final Variables variables = new Variables();
  private int viewDepth;
  private boolean cacheable = true;

  public Planning(
      SessionState session, Catalog catalog, @Nullable UserServer server, ViewBinder views) {
    this.server = server;
    this.session = session;
    this.catalog = catalog;
    this.views = views;
  }

  public SessionState session() {
    return session;
  }

  public Catalog catalog() {
    return catalog;
  }

  public boolean hasServer() {
    return server != null;
  }

  /**
   * Asks the attached server. Its answer may change at any time, so the plan then serves only once.
   */
  public List<List<Value>> askServer(String sql, Map<String, String> settings) {
    serveOnce();
    return requireNonNull(server).rows(sql, settings);
  }

  public Variables variables() {
    return variables;
  }

  public LogicalPlan bind(View view) {
    if (++viewDepth > MOST_VIEW_NESTING) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "The view "
              + view.name()
              + " uses itself, or views nested more than "
              + MOST_VIEW_NESTING
              + " deep");
    }
    LogicalPlan plan = views.bind(view, this);
    viewDepth--;
    if (plan.columns().size() != view.columns().size()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The view "
              + view.name()
              + " no longer has the columns that it was made with; create it again");
    }
    return plan;
  }

  /**
   * Notes that the plan rests on something that may differ next time, such as the time, or an
   * outside source's columns.
   */
  public void serveOnce() {
    cacheable = false;
  }

  public boolean isCacheable() {
    return cacheable;
  }
}
