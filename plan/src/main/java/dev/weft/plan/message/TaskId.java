package dev.weft.plan.message;

/** One attempt at one task of a stage. The query's id is unique in the cluster. */
public record TaskId(String query, int stage, int task, int attempt) {}
