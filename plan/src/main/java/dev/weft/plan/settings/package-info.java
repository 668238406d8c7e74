/** Weft's settings, each declared once. */
@NullMarked
package dev.weft.plan.settings;

import org.jspecify.annotations.NullMarked;
