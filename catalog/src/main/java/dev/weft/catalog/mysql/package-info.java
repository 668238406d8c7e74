/** Tables as MySQL's tools, and backups of tables that MySQL's DDL made, are told them. */
@NullMarked
package dev.weft.catalog.mysql;

import org.jspecify.annotations.NullMarked;
