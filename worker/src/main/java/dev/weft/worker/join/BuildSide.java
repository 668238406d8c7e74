package dev.weft.worker.join;

import java.util.List;

/**
 * A build side in memory.
 *
 * @param matched a flag for each row, if the kind of join needs it. Probes only ever write 1, and
 *     it is read for certain only after they have all ended
 */
record BuildSide(List<BuildColumn> columns, JoinTable table, byte[] matched) {}
