package dev.weft.catalog;

import java.util.Map;

/** A database, and its tables by name. */
public record Database(String name, Map<String, Table> tables) {}
