/** The TPC-H and TPC-DS tables, data and queries. */
@NullMarked
package dev.weft.bench.workload;

import org.jspecify.annotations.NullMarked;
