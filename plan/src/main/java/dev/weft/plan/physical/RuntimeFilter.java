package dev.weft.plan.physical;

/**
 * A runtime filter: a summary of one of a join's build keys, which scans below the probe side wait
 * for and test. NULL never passes it.
 *
 * @param id unique in the plan
 * @param key the index among the join's keys
 * @param complete whether each task's build has all the keys that can match in the scans of its own
 *     task, and no other stage tests the filter. Otherwise every task's part goes to every node
 *     that tests it, and they are merged there
 * @param mostKeys the most keys for which the set is tested; with more it would remove too little,
 *     and only the range is tested
 */
public record RuntimeFilter(int id, int key, boolean complete, long mostKeys) {}
