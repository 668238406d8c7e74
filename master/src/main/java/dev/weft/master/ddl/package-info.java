/**
 * The statements that define and change databases, tables and views. ClickHouse parses them, on an
 * empty scratch engine.
 */
@NullMarked
package dev.weft.master.ddl;

import org.jspecify.annotations.NullMarked;
