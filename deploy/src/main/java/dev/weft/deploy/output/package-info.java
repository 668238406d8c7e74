/** What the commands print. */
@NullMarked
package dev.weft.deploy.output;

import org.jspecify.annotations.NullMarked;
