/** Loops over columns that several operators share: selecting, ordering and exact numbers. */
@NullMarked
package dev.weft.worker.vector;

import org.jspecify.annotations.NullMarked;
