/** MySQL's client protocol, with text results. */
@NullMarked
package dev.weft.protocols.mysql;

import org.jspecify.annotations.NullMarked;
