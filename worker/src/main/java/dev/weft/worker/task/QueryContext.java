package dev.weft.worker.task;

import dev.weft.plan.message.QueryRequest;
import dev.weft.worker.expression.Compiler;
import dev.weft.worker.filter.RuntimeFilters;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.scan.ScanPeers;
import dev.weft.worker.scan.Statements;
import dev.weft.worker.slots.Slots;
import dev.weft.worker.spill.QueryDisk;
import dev.weft.worker.spill.Spool;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** What a query's tasks on one node share. */
record QueryContext(
    QueryRequest.Run run,
    NodeResources node,
    Slots.Share slots,
    ScanPeers scans,
    QueryMemory memory,
    QueryDisk disk,
    Compiler compiler,
    Statements statements,
    RuntimeFilters filters,
    IntFunction<Spool> spools,
    Consumer<Throwable> onFailure) {}
