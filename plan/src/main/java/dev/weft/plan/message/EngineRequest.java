package dev.weft.plan.message;

import dev.weft.block.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an initiator asks of the ClickHouse inside each node. It has checked its user's grants. */
public sealed interface EngineRequest<R extends Reply> extends Request<R> {
  /** Runs SYSTEM statements that Weft wrote. */
  record Run(List<String> statements) implements EngineRequest<Reply.Done> {}

  /**
   * Returns once the node's dictionaries are those of this catalog version, or of a later one. It
   * fails if the one of this id cannot be loaded.
   */
  record LoadDictionaries(long catalogVersion, long id) implements EngineRequest<Reply.Done> {}

  /** Asks for the rows of {@code system.parts} of the node's buckets. */
  record ListParts() implements EngineRequest<EngineReply.Rows> {}

  /**
   * Runs the SELECT of an export, in place of {@code run} on a node of stage 0. The node writes
   * that stage's rows into a file of its own.
   *
   * @param address in which a star stands for the file's own name
   * @param credentials S3's; null for a file of the node's
   * @param columns the file's
   */
  record Export(
      String address,
      @Nullable List<String> credentials,
      String format,
      String compression,
      List<Field> columns,
      QueryRequest.Run run)
      implements EngineRequest<EngineReply.Exported> {}
}
