package dev.weft.protocols.tcp;

import dev.weft.block.codec.NativeBlock;
import dev.weft.ckbridge.EngineCall;
import dev.weft.initiator.session.Execution;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Handles the statements of one connection. */
interface Conversation extends AutoCloseable {
  /**
   * Answers a statement, up to and with its last packet; or throws what the client is to be told.
   *
   * @param tables the blocks that came with it, the last being empty
   */
  void answer(QueryPacket query, List<Peer.Data> tables, Execution execution);

  /** Whether the client may still be sending an INSERT's rows, so that nothing more can be read. */
  default boolean isInsideData() {
    return false;
  }

  /**
   * Takes a block that comes while Weft itself runs nothing. Some clients send an INSERT's last one
   * even if it was refused.
   */
  default void stray(Peer.Data data) {}

  /** Takes a cancellation that comes while Weft itself runs nothing. */
  default void cancel() {}

  @Override
  default void close() {}

  /** The tables that a query can read. */
  static List<EngineCall.TemporaryTable> tables(List<Peer.Data> blocks) {
    return blocks.stream()
        .filter(data -> data.type() == Packet.DATA && !data.isLast())
        .collect(
            Collectors.groupingBy(
                Peer.Data::table,
                LinkedHashMap::new,
                Collectors.mapping(Peer.Data::block, Collectors.toList())))
        .entrySet()
        .stream()
        .map(
            table ->
                new EngineCall.TemporaryTable(
                    table.getKey().isEmpty() ? "_data" : table.getKey(),
                    table.getValue().getFirst().fields(),
                    table.getValue().stream()
                        .map(NativeBlock::block)
                        .filter(block -> block.rows() > 0)
                        .toList()))
        .toList();
  }
}
