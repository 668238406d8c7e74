/** What a command prints, and a server's log. */
@NullMarked
package dev.weft.deploy.output;

import org.jspecify.annotations.NullMarked;
