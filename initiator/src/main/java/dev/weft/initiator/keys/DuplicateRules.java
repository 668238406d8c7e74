package dev.weft.initiator.keys;

import dev.weft.block.Block;
import dev.weft.sql.tree.OnDuplicate;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a row that repeats a key.
 *
 * @param update gives some stored rows as they are after ON DUPLICATE KEY UPDATE, given those and
 *     the new rows that repeat them
 */
public record DuplicateRules(
    OnDuplicate.Mode mode, @Nullable BinaryOperator<Block> update, Cascades cascades) {
  boolean overwrites() {
    return update != null || mode == OnDuplicate.Mode.REPLACE;
  }
}
