package dev.weft.worker.join;

/**
 * The build rows of one radix partition, with their packed keys.
 *
 * @param offset how many rows the partitions before it have
 */
record KeyPartition(int number, int offset, long[] words, int[] rows) {}
