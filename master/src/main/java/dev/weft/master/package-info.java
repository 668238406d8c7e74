/** The master's service, and the planner that it runs, with its cache. Each phase is a package. */
@NullMarked
package dev.weft.master;

import org.jspecify.annotations.NullMarked;
