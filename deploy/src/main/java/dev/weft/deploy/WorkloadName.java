package dev.weft.deploy;

import dev.weft.bench.workload.Workload;

/** The workloads, as the command line names them. */
enum WorkloadName {
  TPCH,
  TPCDS;

  Workload at(double scale) {
    return switch (this) {
      case TPCH -> Workload.tpch(scale);
      case TPCDS -> Workload.tpcds(scale);
    };
  }
}
