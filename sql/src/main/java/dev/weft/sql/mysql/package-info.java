/**
 * What MySQL's DDL declares beyond ClickHouse's: types, keys and checks. The catalog stores these
 * records.
 */
@NullMarked
package dev.weft.sql.mysql;

import org.jspecify.annotations.NullMarked;
