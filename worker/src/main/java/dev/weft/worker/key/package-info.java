/** Hash tables that number the distinct keys of groups, joins and sets. */
@NullMarked
package dev.weft.worker.key;

import org.jspecify.annotations.NullMarked;
