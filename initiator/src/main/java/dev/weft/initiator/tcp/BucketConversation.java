package dev.weft.initiator.tcp;

import dev.weft.block.WeftException;
import dev.weft.block.codec.NativeInput;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.engine.WholeTables;
import dev.weft.initiator.session.Execution;
import dev.weft.plan.lexer.Edit;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.message.Login;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Serves this node's share of a table to the ClickHouse of the node that runs a query under {@code
 * use_mpp_engine = 0}.
 */
public final class BucketConversation implements Conversation {
  /**
   * Some buckets, which are not dropped until they are released.
   *
   * @param source a table expression
   */
  public record Share(String source, Runnable release) {}

  /** Finds the node's buckets of a table. It blocks. */
  @FunctionalInterface
  public interface Shares {
    Share hold(long tableId);
  }

  private final LocalEngine engine;
  private final Shares shares;
  private final Peer peer;

  BucketConversation(LocalEngine engine, Shares shares, Peer peer) {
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
    List<Share> held = new ArrayList<>();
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
      EngineCall call = new EngineCall(id, Login.DEFAULT, settings, Conversation.tables(tables));
      engine.blocks(
          call, withBuckets(Phrase.of(query.sql()), held), block -> send(block, execution));
    } catch (WeftException failure) {
      if (!peer.wasCancelled()) {
        throw BucketTables.hideNames(failure, "the table");
      }
    } finally {
      held.forEach(share -> share.release().run());
    }
    peer.end();
  }

  /** The asking ClickHouse counts what it is told was read. */
  private void send(byte[] block, Execution execution) {
    NativeInput head = new NativeInput(new ByteArrayInputStream(block));
    head.varint();
    peer.sendProgress(execution, head.varint(), 0, 0);
    peer.sendEncoded(ByteBuffer.wrap(block));
  }

  private String withBuckets(Phrase query, List<Share> held) {
    Map<Integer, Edit> edits = new TreeMap<>();
    for (int index = 0; index < query.size(); index++) {
      Token name = query.at(index + 2);
      if (query.at(index).isName()
          && query.at(index).text().equals(WholeTables.DATABASE)
          && query.has(index + 1, ".")
          && name.text().matches("t\\d{1,18}")) {
        held.add(shares.hold(Long.parseLong(name.text().substring(1))));
        edits.put(index, new Edit(3, held.getLast().source()));
      }
    }
    return Edit.apply(query, edits);
  }
}
