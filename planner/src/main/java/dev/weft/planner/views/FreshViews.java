package dev.weft.planner.views;

import dev.weft.catalog.Catalog;
import java.util.List;
import java.util.Map;

/**
 * The views that one query may be answered from.
 *
 * @param catalog the whole one, since their queries may name plain views that the user may not read
 */
public record FreshViews(List<FreshView> views, Catalog catalog) {
  public static final FreshViews NONE =
      new FreshViews(List.of(), new Catalog(0, Map.of(), Map.of()));
}
