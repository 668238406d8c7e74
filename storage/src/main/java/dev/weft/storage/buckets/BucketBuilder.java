package dev.weft.storage.buckets;

import com.google.common.base.Enums;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.TableElement;
import dev.weft.storage.parts.BucketStamp;
import dev.weft.storage.parts.EngineTable;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a bucket under a name that ends in {@link BucketTables#UNFINISHED}, where no query sees it.
 * One RENAME then makes it the bucket. Safe for many threads.
 *
 * @param call under whose id the slow steps can be cancelled
 */
public record BucketBuilder(Engine engine, EngineCall call) {
  private static final Logger LOG = LoggerFactory.getLogger(BucketBuilder.class);

  /** ClickHouse's UNFINISHED, which quotes the error of a mutation. */
  private static final int MUTATION_FAILED = 341;

  private static final Pattern REASON =
      Pattern.compile("(?s) reason: '(.*?)(?:: while executing|\\. \\([A-Z_]+\\))");
  private static final Pattern REASON_NAME = Pattern.compile("\\. \\(([A-Z_]+)\\)");

  /**
   * @param tag tells it from other drafts of the bucket
   */
  public EngineTable draft(long tableId, int bucket, String tag) {
    return new EngineTable(
        engine,
        BucketTables.DATABASE,
        BucketTables.name(tableId, bucket) + tag + BucketTables.UNFINISHED);
  }

  /** The copy is made of hard links, so only what a step changes is written. */
  public void copy(EngineTable draft, EngineTable original) {
    draft.createLike(original);
    draft.attachAll(original);
  }

  /**
   * @param revision how many amendments of the table under this id the definition has
   */
  void create(EngineTable draft, String definition, long tableId, int revision) {
    engine.execute(call, "CREATE TABLE " + draft + " " + definition);
    dropConstraints(draft, definition);
    if (revision > 0) {
      draft.alter(new BucketStamp(tableId, revision, List.of()).command());
    }
  }

  /** Initiators test them. A bucket that did so again could refuse rows that have committed. */
  void dropConstraints(EngineTable bucket, String definition) {
    if (definition.contains("CONSTRAINT")) {
      Parser.definition(definition)
          .find(TableElement.Constraint.class)
          .filter(TableElement.Constraint::checked)
          .forEach(
              constraint ->
                  bucket.alter(
                      "DROP CONSTRAINT IF EXISTS " + SqlText.identifier(constraint.name())));
    }
  }

  /**
   * Each copy of a broadcast table merges in its own time, and a change that meets other rows on
   * each would part them for good. So they are merged whole first.
   */
  public static boolean mustMergeFirst(Table table) {
    return table.distribution() instanceof Distribution.Broadcast
        && (!table.engine().equals("MergeTree")
            || Scripts.hasAnyWord(table.definition(), Set.of("TTL")));
  }

  public void merge(EngineTable draft) {
    engine.execute(call, "OPTIMIZE TABLE " + draft + " FINAL");
  }

  public void alter(EngineTable draft, Table table, String commands) {
    if (mustMergeFirst(table)) {
      merge(draft);
    }
    Alteration.steps(commands)
        .forEach(step -> mutating(() -> IntegerCodecs.alter(engine, call, draft.name(), step)));
  }

  /** Runs a step that waits for a mutation, and gives its failure in the user's terms. */
  public static void mutating(Runnable step) {
    try {
      step.run();
    } catch (WeftException failure) {
      throw failure.clickHouseNumber() == MUTATION_FAILED ? reason(failure) : failure;
    }
  }

  /** Leaves the parts for which a change fails as they were. */
  void alterWherePossible(EngineTable draft, Table table, String commands) {
    try {
      alter(draft, table, commands);
    } catch (WeftException failure) {
      LOG.warn(
          "Some rows of {} do not take {}: {}", table.shownName(), commands, failure.getMessage());
      engine.execute(call, "KILL MUTATION WHERE " + draft.naming("table") + " SYNC");
    }
  }

  /** Gives a bucket the amendments that it lacks. */
  void amend(EngineTable bucket, Table table) {
    if (BucketStamp.amend(bucket, table.id(), table.amendments())) {
      IntegerCodecs.add(engine, call, bucket.name(), table);
    }
  }

  void finish(EngineTable draft, Table table, int bucket) {
    IntegerCodecs.add(engine, call, draft.name(), table);
    var _ = draft.renamed(BucketTables.name(table.id(), bucket));
  }

  private static WeftException reason(WeftException failure) {
    Matcher reason = REASON.matcher(failure.getMessage());
    Matcher name = REASON_NAME.matcher(failure.getMessage());
    if (!reason.find() || !name.find()) {
      return failure;
    }
    String message =
        "The change fails for a row, in the statement's own expressions or in a column, an index or a TTL that depends on them: "
            + reason.group(1);
    return Enums.getIfPresent(ErrorCode.class, name.group(1))
        .transform(code -> new WeftException(code, message))
        .or(new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), message));
  }
}
