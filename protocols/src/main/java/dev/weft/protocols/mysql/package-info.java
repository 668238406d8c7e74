/** MySQL's client protocol. */
@NullMarked
package dev.weft.protocols.mysql;

import org.jspecify.annotations.NullMarked;
