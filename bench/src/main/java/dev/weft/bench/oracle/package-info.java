/** Right answers, from DuckDB, and the comparison of any system's answer with them. */
@NullMarked
package dev.weft.bench.oracle;

import org.jspecify.annotations.NullMarked;
