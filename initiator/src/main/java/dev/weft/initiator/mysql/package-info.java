/** MySQL's client protocol, with text results. */
@NullMarked
package dev.weft.initiator.mysql;

import org.jspecify.annotations.NullMarked;
