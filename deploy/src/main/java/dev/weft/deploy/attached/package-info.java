/** The check of an existing cluster that {@code weft attach} prints. */
@NullMarked
package dev.weft.deploy.attached;

import org.jspecify.annotations.NullMarked;
