package dev.weft.deploy;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.workload.Workload;
import java.net.URI;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "load", description = "Generate the database tpch or tpcds, and load it.")
final class LoadCommand implements Runnable {
  @Parameters(paramLabel = "tpch|tpcds", description = "The workload.")
  private WorkloadName workload = WorkloadName.TPCH;

  @Option(
      names = "--scale",
      paramLabel = "S",
      description = "About the gigabytes of raw data. By default 1.")
  private double scale = 1;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "A node's HTTP port. By default ${DEFAULT-VALUE}.")
  private URI url = URI.create("http://127.0.0.1:8123");

  @Override
  public void run() {
    Workload data = workload.at(scale);
    WeftLoader.load(data, url, System.out);
    System.out.println("Loaded database " + data.name());
  }
}
