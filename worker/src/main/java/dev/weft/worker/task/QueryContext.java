package dev.weft.worker.task;

import dev.weft.plan.message.QueryRequest;
import dev.weft.worker.expression.Compiler;
import dev.weft.worker.filter.RuntimeFilters;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.scan.Statements;
import java.util.function.Consumer;

/** What a query's tasks on one node share. */
record QueryContext(
    QueryRequest.Run run,
    NodeResources node,
    QueryMemory memory,
    Compiler compiler,
    Statements statements,
    RuntimeFilters filters,
    Consumer<Throwable> onFailure) {}
