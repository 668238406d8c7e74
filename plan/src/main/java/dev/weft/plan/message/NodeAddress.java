package dev.weft.plan.message;

/**
 * Where a master or a node takes requests from the others. The name is stable across restarts, and
 * shown in errors.
 */
public record NodeAddress(String name, String host, int port) {}
