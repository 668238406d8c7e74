/** Puts the modules together as a master or a node, and runs it as a process. */
@NullMarked
package dev.weft.deploy.server;

import org.jspecify.annotations.NullMarked;
