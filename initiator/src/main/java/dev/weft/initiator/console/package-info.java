/** What the HTTP port serves besides SQL: the console's files and data, metrics and health. */
@NullMarked
package dev.weft.initiator.console;

import org.jspecify.annotations.NullMarked;
