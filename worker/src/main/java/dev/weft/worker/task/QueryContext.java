package dev.weft.worker.task;

import dev.weft.plan.message.QueryRequest;
import dev.weft.worker.expression.Compiler;
import dev.weft.worker.filter.RuntimeFilters;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.scan.ScanPeers;
import dev.weft.worker.scan.ScanStatements;
import dev.weft.worker.scheduling.QueryThreads;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Spool;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** What a query's tasks on one node share. */
record QueryContext(
    QueryRequest.Run run,
    NodeResources node,
    QueryThreads.Share queryThreads,
    ScanPeers scans,
    QueryMemory memory,
    QueryDisk disk,
    Compiler compiler,
    ScanStatements statements,
    RuntimeFilters filters,
    IntFunction<Spool> spools,
    Consumer<Throwable> onFailure) {}
