package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.attached.Servers;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The parts of one table on one server whose rows are all known to be on the right shard. A part
 * that is new is read, unless it can be told to have been merged from checked ones alone.
 */
final class CheckedParts {
  enum Verdict {
    HOLDS,
    BROKEN,
    /** The new parts have more rows than were to be read. */
    UNKNOWN
  }

  /** Parts may be merged away between being listed and being read. */
  private static final int MOST_LISTINGS = 8;

  private static final int MOST_NAMED = 1_000;

  /** A lightweight UPDATE keeps its values in such a part, for rows of any other. */
  private static final String PATCH = "patch-";

  /**
   * @param version the block number of the last mutation that it has had, or else its own first
   */
  record Part(
      String name, long hash, String partition, long first, long last, long version, long rows) {
    /**
     * Whether this part has exactly the rows of some of the others, or fewer, and no mutation that
     * they had not.
     */
    boolean isMergedFrom(List<Part> others, boolean keepsAllRows) {
      List<Part> sources =
          others.stream().filter(other -> other.first >= first && other.last <= last).toList();
      boolean allBlocks =
          sources.stream().mapToLong(source -> source.last - source.first + 1).sum()
              == last - first + 1;
      // A gap may be a block that was committed late, and merged before it was seen.
      boolean allRows = keepsAllRows && sources.stream().mapToLong(Part::rows).sum() == rows;
      return (allBlocks || allRows)
          && sources.stream()
              .noneMatch(
                  source ->
                      source.name.equals(name) || (version != first && source.version < version));
    }
  }

  /**
   * What a merge of the table may do.
   *
   * @param identity differs once the table was altered or made anew
   * @param keepsValues whether it changes no value, as it would by summing or by a column's TTL
   */
  private record Merges(String identity, boolean keepsValues, boolean keepsAllRows) {}

  private final Servers servers;
  private final Server server;
  private final AttachedStorage table;
  private List<Part> checked = List.of();
  private String digest;
  private String identity = "";

  /**
   * @param trusted the digest of parts that were checked earlier; or empty
   */
  CheckedParts(Servers servers, Server server, AttachedStorage table, String trusted) {
    this.servers = servers;
    this.server = server;
    this.table = table;
    digest = trusted;
  }

  /** That of the parts when they last held. */
  synchronized String digest() {
    return digest;
  }

  /** Brings the check up to the parts that the server has now, reading at most so many rows. */
  synchronized Verdict verify(long mostRows) {
    if (!identity.isEmpty()
        && digest.equals(
            ask("SELECT toString((count(), groupBitXor(" + hash() + ")))")
                .getFirst()
                .getFirst()
                .toString())) {
      return Verdict.HOLDS;
    }
    for (int listing = 0; listing < MOST_LISTINGS; listing++) {
      Merges merges = merges();
      List<Part> parts =
          ask(
                  "SELECT name, reinterpretAsInt64(reinterpretAsString("
                      + hash()
                      + ")), partition_id, min_block_number, max_block_number, data_version, rows")
              .stream()
              .map(
                  row ->
                      new Part(
                          row.get(0).toString(),
                          Value.whole(row.get(1)),
                          row.get(2).toString(),
                          Value.whole(row.get(3)),
                          Value.whole(row.get(4)),
                          Value.whole(row.get(5)),
                          Value.whole(row.get(6))))
              .toList();
      List<Part> unchecked = digest.equals(digestOf(parts)) ? List.of() : unchecked(parts, merges);
      if (unchecked.stream().mapToLong(Part::rows).sum() > mostRows) {
        return Verdict.UNKNOWN;
      }
      Set<Part> good = new HashSet<>(parts);
      unchecked.forEach(good::remove);
      for (List<Part> some : Lists.partition(unchecked, MOST_NAMED)) {
        if (!read(some, good)) {
          return Verdict.BROKEN;
        }
      }
      checked = List.copyOf(good);
      identity = merges.identity();
      digest = digestOf(checked);
      if (good.size() == parts.size()) {
        return Verdict.HOLDS;
      }
    }
    return Verdict.BROKEN;
  }

  private List<Part> unchecked(List<Part> parts, Merges merges) {
    Set<Part> same = Set.copyOf(checked);
    if (parts.stream()
        .anyMatch(part -> part.partition().startsWith(PATCH) && !same.contains(part))) {
      return parts.stream().filter(part -> !part.partition().startsWith(PATCH)).toList();
    }
    ListMultimap<String, Part> sources =
        merges.keepsValues() && merges.identity().equals(identity)
            ? Multimaps.index(checked, Part::partition)
            : ImmutableListMultimap.of();
    return parts.stream()
        .filter(
            part ->
                part.rows() > 0
                    && !same.contains(part)
                    && !part.isMergedFrom(sources.get(part.partition()), merges.keepsAllRows()))
        .toList();
  }

  /**
   * Reads the key of every row, and tells whether all are in place. It runs under Weft's own
   * account, since a user's row policy could hide a misplaced row.
   *
   * @param good is given the parts that were still there, and showed all their rows
   */
  private boolean read(List<Part> parts, Set<Part> good) {
    Map<String, Part> byName = Maps.uniqueIndex(parts, Part::name);
    String query =
        "WITH %s AS %s SELECT _part, countIf(%s), count() FROM %s WHERE _part IN (%s) GROUP BY _part"
            .formatted(
                server.shard(),
                AttachedStorage.SHARD,
                table.misplaced(),
                SqlText.qualified(table.database(), table.table()),
                byName.keySet().stream().map(SqlText::string).collect(Collectors.joining(", ")));
    for (List<Value> row :
        servers.ask(server, query, Map.of("final", "0", "apply_deleted_mask", "0"))) {
      Part part = requireNonNull(byName.get(row.getFirst().toString()));
      // A row policy may hide rows from this account too.
      if (Value.whole(row.get(1)) > 0 || Value.whole(row.get(2)) != part.rows()) {
        return false;
      }
      good.add(part);
    }
    return true;
  }

  private Merges merges() {
    List<List<Value>> rows =
        servers.ask(
            server,
            """
      SELECT toString((metadata_modification_time, %s)),
        match(engine, '^(Replicated|Shared)?(Replacing|Collapsing|VersionedCollapsing)?MergeTree$')
          AND NOT match(create_table_query, ' TTL .* (ENGINE = |GROUP BY )'),
        match(engine, '^(Replicated|Shared)?MergeTree$') AND NOT match(engine_full, ' TTL ')
      FROM system.tables WHERE database = %s AND name = %s"""
                .formatted(
                    servers.capabilities(server).columnOr("tables", "uuid", "''"),
                    SqlText.string(table.database()),
                    SqlText.string(table.table())));
    return rows.isEmpty()
        ? new Merges("none", false, false)
        : new Merges(
            rows.getFirst().get(0).toString(),
            Value.whole(rows.getFirst().get(1)) != 0,
            Value.whole(rows.getFirst().get(2)) != 0);
  }

  /** SQL for a hash of a part, which another part of that name does not have. */
  private String hash() {
    return "sipHash64(name, "
        + servers
            .capabilities(server)
            .columnOr("parts", "hash_of_all_files", "bytes_on_disk, toUInt32(modification_time)")
        + ")";
  }

  private static String digestOf(List<Part> parts) {
    return "(%d,%s)"
        .formatted(
            parts.size(),
            Long.toUnsignedString(
                parts.stream().mapToLong(Part::hash).reduce(0, (left, right) -> left ^ right)));
  }

  private List<List<Value>> ask(String select) {
    return servers.ask(
        server,
        "%s FROM system.parts WHERE active AND database = %s AND table = %s"
            .formatted(select, SqlText.string(table.database()), SqlText.string(table.table())));
  }
}
