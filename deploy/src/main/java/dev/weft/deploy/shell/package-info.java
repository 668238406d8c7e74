/** {@code weft sql}: a client of the HTTP port, for a terminal or a script. */
@NullMarked
package dev.weft.deploy.shell;

import org.jspecify.annotations.NullMarked;
