package dev.weft.planner.desugar;

import dev.weft.planner.resolved.SourceLocation;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;

/** A table or a CTE in FROM. */
public final class TableName extends SqlIdentifier {
  private final boolean merged;
  private final String sample;

  TableName(List<String> parts, boolean merged, String sample, SourceLocation place) {
    super(parts, place.forCalcite());
    this.merged = merged;
    this.sample = sample;
  }

  /** Whether FINAL follows it. */
  public boolean merged() {
    return merged;
  }

  /** Its SAMPLE clause; or empty. */
  public String sample() {
    return sample;
  }
}
