/** The configuration files of masters and nodes. */
@NullMarked
package dev.weft.deploy.config;

import org.jspecify.annotations.NullMarked;
