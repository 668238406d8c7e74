package dev.weft.catalog;

import java.util.List;

/**
 * A function of CREATE FUNCTION. It is a macro, so its body means what it would in the statement
 * that calls it.
 *
 * @param body an expression, in ClickHouse's quotes
 */
public record SqlFunction(String name, List<String> parameters, String body) {}
