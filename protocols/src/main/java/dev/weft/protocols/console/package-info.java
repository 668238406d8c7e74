/** What the HTTP port serves besides SQL: the console's files and data, metrics and health. */
@NullMarked
package dev.weft.protocols.console;

import org.jspecify.annotations.NullMarked;
