/** The hash function that partitions rows into buckets. */
@NullMarked
package dev.weft.plan.distribution;

import org.jspecify.annotations.NullMarked;
