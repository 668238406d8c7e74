package dev.weft.protocols.tcp;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.engine.ServedFiles;
import dev.weft.initiator.engine.WholeTables;
import dev.weft.initiator.session.Execution;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Statement;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Serves this node's share of a table, or outside files, to the ClickHouse of the node that runs a
 * query under {@code use_mpp_engine = 0}.
 */
public final class BucketConversation implements Conversation {
  /** Opens a statement on the node's buckets. */
  @FunctionalInterface
  public interface Shares {
    /**
     * The tables are not dropped until the result is closed. It blocks.
     *
     * @param pinned the query whose pinned time counts; or empty for the present
     * @param epochs those of the layouts by which the statement chose its nodes
     * @param opener is given what turns a table's id into a table expression
     */
    LocalEngine.EncodedBlocks open(
        String pinned,
        Set<Long> tableIds,
        Set<Long> epochs,
        Function<LongFunction<String>, LocalEngine.EncodedBlocks> opener);
  }

  private static final Pattern SHARE = Pattern.compile("t(\\d{1,18})_(\\d{1,18})");

  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(300);

  private record Mention(long tableId, long epoch) {}

  private final LocalEngine engine;
  private final Shares shares;
  private final ServedFiles files;
  private final Peer peer;

  BucketConversation(LocalEngine engine, Shares shares, ServedFiles files, Peer peer) {
    this.files = files;
    this.engine = engine;
    this.shares = shares;
    this.peer = peer;
  }

  @Override
  public void answer(QueryPacket query, List<Peer.Data> tables, Execution execution) {
    query.requireComplete();
    String id = UUID.randomUUID().toString();
    execution.whileCancelled(() -> engine.cancel(id));
    peer.watchForCancel(execution);
    try {
      Map<String, String> settings = query.changes(_ -> true);
      // These are about the user's result, and not about this part of a table.
      settings
          .keySet()
          .removeAll(
              Set.of(
                  "max_result_rows",
                  "max_result_bytes",
                  "limit",
                  "offset",
                  "extremes",
                  "additional_result_filter"));
      String pinned = Objects.requireNonNullElse(settings.remove(WholeTables.PIN_SETTING), "");
      EngineCall call = new EngineCall(id, Login.DEFAULT, settings, Conversation.tables(tables));
      Statement.Reading sql = Parser.reading(query.sql(), Dialect.CLICKHOUSE);
      try (LocalEngine.EncodedBlocks blocks =
          files.open(sql, call).orElseGet(() -> openShares(sql, call, pinned))) {
        send(blocks, id, execution);
      }
    } catch (WeftException failure) {
      if (!peer.wasCancelled()) {
        throw BucketTables.hideNames(failure, "the table");
      }
    }
    peer.end();
  }

  private LocalEngine.EncodedBlocks openShares(
      Statement.Reading query, EngineCall call, String pinned) {
    Map<Span, Mention> mentions = mentions(query);
    return shares.open(
        pinned,
        mentions.values().stream().map(Mention::tableId).collect(Collectors.toSet()),
        mentions.values().stream().map(Mention::epoch).collect(Collectors.toSet()),
        source -> {
          TextEdits edits = new TextEdits();
          mentions.forEach((span, table) -> edits.replace(span, source.apply(table.tableId())));
          return engine.blocks(call, edits.applyTo(query.span().sql()));
        });
  }

  /** The asking ClickHouse counts what it is told was read. */
  private void send(LocalEngine.EncodedBlocks blocks, String id, Execution execution) {
    Progress progress = new Progress(peer, execution);
    execution.trace().sampleEngineBy(() -> engine.readSoFar(id));
    execution.reportProgress(PROGRESS_INTERVAL, () -> progress.report(0));
    while (true) {
      byte[] block = blocks.nextEncoded();
      execution.trace().engineRead(blocks.read());
      progress.report(0);
      if (block == null) {
        return;
      }
      peer.sendEncoded(ByteBuffer.wrap(block));
    }
  }

  /** By where each table's name stands. */
  private static Map<Span, Mention> mentions(Node query) {
    Map<Span, Mention> mentions = new HashMap<>();
    WholeTables.servedIn(query)
        .forEach(
            table -> {
              Matcher name = SHARE.matcher(table.last());
              if (name.matches()) {
                mentions.put(
                    table.span(),
                    new Mention(Long.parseLong(name.group(1)), Long.parseLong(name.group(2))));
              }
            });
    return mentions;
  }
}
