/** The files of a bucket's parts: finding them, and giving them to another table. */
@NullMarked
package dev.weft.storage.parts;

import org.jspecify.annotations.NullMarked;
