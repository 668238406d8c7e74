/** JMH benchmarks of the workers' loops over rows. */
@NullMarked
package dev.weft.bench.kernels;

import org.jspecify.annotations.NullMarked;
