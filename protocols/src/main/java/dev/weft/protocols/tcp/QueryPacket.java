package dev.weft.protocols.tcp;

import com.google.common.collect.Maps;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Scripts;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A client's statement, and what comes with it.
 *
 * @param clientInfo who sends it, as it came, for a server to read
 */
record QueryPacket(
    String id,
    byte[] clientInfo,
    List<Entry> settings,
    int stage,
    boolean compressed,
    String sql,
    List<Entry> parameters) {
  /** The stage of a final result. ClickHouse asks its shards for earlier ones. */
  static final int COMPLETE = 2;

  private static final int MOST_ENTRIES = 4096;
  private static final int BY_TCP = 1;
  private static final int BY_HTTP = 2;
  private static final int TRACE_ID_BYTES = 24;

  /** A setting or a parameter. */
  record Entry(String name, int flags, String text) {
    /** A server that does not know it must refuse the query. */
    static final int IMPORTANT = 1;

    /** The client does not know it, and has written it as a literal. */
    static final int CUSTOM = 2;

    /** A custom value is written as {@code UInt64_1} or {@code 'text'}. */
    String value() {
      if ((flags & CUSTOM) == 0) {
        return text;
      }
      return text.startsWith("'")
          ? Parser.expression(text).string().orElse(text)
          : text.replaceFirst("^(U?Int64|Float64|Bool)_", "");
    }
  }

  /**
   * Reads from after the packet's type.
   *
   * @param isNumber tells, for an old client, whether it sends a setting as a number
   */
  static QueryPacket read(NativeInput input, int revision, Predicate<String> isNumber) {
    String id = input.name();
    byte[] clientInfo = new InfoCopy(input, new Packet(), revision).all();
    List<Entry> settings =
        entries(
            input,
            name ->
                revision >= Revision.SETTINGS_AS_TEXT
                    ? new Entry(name, input.varint(), input.name())
                    : new Entry(
                        name,
                        0,
                        isNumber.test(name)
                            ? Long.toUnsignedString(input.longVarint())
                            : input.name()));
    if (revision >= Revision.SECRET) {
      input.name();
    }
    int stage = input.varint();
    boolean compressed = input.varint() != 0;
    int length = input.varint();
    if (length > Scripts.LONGEST_SQL) {
      throw Scripts.tooLong();
    }
    String sql = Scripts.decode(ByteBuffer.wrap(input.bytes(length)));
    List<Entry> parameters =
        revision < Revision.PARAMETERS
            ? List.of()
            : entries(input, name -> new Entry(name, input.varint(), input.name()));
    return new QueryPacket(
        id.isEmpty() ? UUID.randomUUID().toString() : id,
        clientInfo,
        settings,
        stage,
        compressed,
        sql,
        parameters);
  }

  private static List<Entry> entries(NativeInput input, Function<String, Entry> rest) {
    List<Entry> entries = new ArrayList<>();
    for (String name = input.name(); !name.isEmpty(); name = input.name()) {
      if (entries.size() == MOST_ENTRIES) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED,
            "A query takes up to " + MOST_ENTRIES + " settings, and as many parameters");
      }
      entries.add(rest.apply(name));
    }
    return entries;
  }

  /**
   * As {@link Settings} names them. One that is neither known nor important is left out, as a
   * server leaves it.
   */
  Map<String, String> changes(Predicate<String> isKnown) {
    Map<String, String> changes = new HashMap<>();
    settings.stream()
        .filter(entry -> entry.flags() != 0 || isKnown.test(entry.name()))
        .forEach(entry -> changes.put(entry.name(), entry.value()));
    parameters.forEach(entry -> changes.put(Settings.PARAMETER + entry.name(), entry.value()));
    return changes;
  }

  void requireComplete() {
    if (stage != COMPLETE) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft gives final results, so it cannot be one shard among others; name a single node");
    }
  }

  /**
   * For a server whose revision has settings as text, with the session's settings under the
   * client's own.
   */
  Packet packet(int revision, String text, Map<String, String> session) {
    Map<String, Entry> all = new HashMap<>();
    session.forEach(
        (name, value) ->
            all.put(
                name,
                name.startsWith(Settings.PARAMETER)
                    ? new Entry(
                        name.substring(Settings.PARAMETER.length()),
                        Entry.CUSTOM,
                        SqlText.string(value))
                    : new Entry(name, Entry.IMPORTANT, value)));
    settings.stream()
        .filter(entry -> !Settings.unknownToClickHouse(entry.name()))
        .forEach(entry -> all.put(entry.name(), entry));
    parameters.forEach(entry -> all.put(Settings.PARAMETER + entry.name(), entry));
    Packet packet = new Packet().number(Packet.QUERY).text(id).raw(clientInfo);
    write(packet, Maps.filterKeys(all, name -> !name.startsWith(Settings.PARAMETER)).values());
    if (revision >= Revision.SECRET) {
      packet.text("");
    }
    packet.number(stage).number(compressed ? 1 : 0).text(text);
    if (revision >= Revision.PARAMETERS) {
      write(packet, Maps.filterKeys(all, name -> name.startsWith(Settings.PARAMETER)).values());
    }
    return packet;
  }

  private static void write(Packet packet, Collection<Entry> entries) {
    entries.forEach(entry -> packet.text(entry.name()).number(entry.flags()).text(entry.text()));
    packet.text("");
  }

  /** Weft has no use for the fields, but must know them to find their end. */
  private record InfoCopy(NativeInput input, Packet copy, int revision) {
    byte[] all() {
      if (number() == 0) {
        return copy.toBytes();
      }
      texts(3);
      copy.raw(input.bytes(revision >= Revision.START_TIME ? Long.BYTES : 0));
      long way = number();
      if (way == BY_TCP) {
        texts(3);
        numbers(3);
      } else if (way == BY_HTTP) {
        numbers(1);
        texts(1 + since(Revision.FORWARDED_FOR) + since(Revision.REFERER));
      }
      texts(1);
      numbers(since(Revision.DEPTH) + (way == BY_TCP ? 1 : 0));
      if (revision >= Revision.TRACING && number() != 0) {
        copy.raw(input.bytes(TRACE_ID_BYTES));
        texts(1);
        copy.raw(input.bytes(1));
      }
      numbers(3 * since(Revision.PARALLEL_REPLICAS));
      return copy.toBytes();
    }

    private int since(int added) {
      return revision >= added ? 1 : 0;
    }

    private long number() {
      long value = input.longVarint();
      copy.number(value);
      return value;
    }

    private void numbers(int count) {
      for (int index = 0; index < count; index++) {
        number();
      }
    }

    private void texts(int count) {
      for (int index = 0; index < count; index++) {
        copy.text(input.name());
      }
    }
  }
}
