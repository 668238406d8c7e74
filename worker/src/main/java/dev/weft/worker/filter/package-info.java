/** Runtime filters: what a join's build keys tell the scans below its probe side. */
@NullMarked
package dev.weft.worker.filter;

import org.jspecify.annotations.NullMarked;
