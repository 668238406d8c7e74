package dev.weft.ittests;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** In a server, only {@code block.concurrent} makes threads, repeats jobs and sleeps. */
class ThreadRulesTest {
  /** The tools that run as processes of their own, and may do as they like. */
  private static final String[] TOOLS = {
    "dev.weft.bench..", "dev.weft.deploy", "dev.weft.deploy.local..", "dev.weft.deploy.shell.."
  };

  @Test
  void noServiceHasAnExecutorOfItsOwn() {
    forbid(
        "makes an executor",
        target ->
            isIn(target, "java.util.concurrent.Executors", "java.util.Timer")
                || (target.getName().equals("<init>")
                    && target.getOwner().getPackageName().equals("java.util.concurrent")
                    && target.getOwner().isAssignableTo(Executor.class)));
  }

  @Test
  void onlyPlanningAndOperatorsHavePoolsOfAFixedSize() {
    forbid(
        "makes a pool",
        target -> isIn(target, "dev.weft.block.concurrent.Pools"),
        "MasterService",
        "QueryThreads");
  }

  /** The exceptions are the main classes, for their shutdown hooks, and Netty's event loops. */
  @Test
  void noServiceStartsAThread() {
    forbid(
        "makes a thread",
        target ->
            target.getOwner().isAssignableTo(Thread.class)
                && target.getName().matches("<init>|ofPlatform|ofVirtual|startVirtualThread"),
        "ServerProcess",
        "ListeningServerMain",
        "Network");
  }

  /** Its few threads serve the whole JVM, so one task that blocks there delays all others. */
  @Test
  void noTaskRunsInTheCommonPool() {
    forbid(
        "uses the common pool",
        target ->
            target.getOwner().isEquivalentTo(ForkJoinPool.class)
                || (target.getOwner().getPackageName().startsWith("java.util")
                    && target.getName().matches("parallel\\w*"))
                || (target.getOwner().isAssignableTo(CompletableFuture.class)
                    && target.getName().matches("\\w+Async|delayedExecutor")
                    && target.getRawParameterTypes().stream()
                        .noneMatch(type -> type.isEquivalentTo(Executor.class))));
  }

  /** The JDK ends such a job at its first exception. {@code TaskGroup.repeat} logs and goes on. */
  @Test
  void noPeriodicJobCanEndSilently() {
    forbid(
        "repeats a job",
        target -> target.getName().matches("scheduleAtFixedRate|scheduleWithFixedDelay"));
  }

  @Test
  void noServiceSleeps() {
    forbid(
        "sleeps",
        target -> target.getName().matches("sleep|sleepUninterruptibly|parkNanos|parkUntil"));
  }

  @Test
  void onlyStateThatSendsNoEventIsPolled() {
    forbid(
        "polls",
        target -> isIn(target, "dev.weft.block.concurrent.Backoff"),
        "Authenticator", // the penalty for a failed login
        "Damage", // another node's repair of a table
        "Drain", // the bytes left in sockets
        "EmbeddedZooKeeper", // ZooKeeper's last applied transaction
        "ListeningServer", // another process's port
        "Manifest", // a file that ClickHouse is rewriting
        "ObjectStore", // a store that asked for a slower pace
        "PartLimits", // merges that have fallen behind
        "Replay", // a query's row in the servers' log
        "ServerCall"); // a query that ClickHouse has yet to register
  }

  private static void forbid(
      String description, Predicate<CodeUnitAccessTarget> forbidden, String... exceptions) {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.weft.block.concurrent")
        .and()
        .resideOutsideOfPackages(TOOLS)
        .and(
            describe(
                "are no exception",
                (JavaClass type) -> !Set.of(exceptions).contains(Product.fileOf(type))))
        .should()
        .accessTargetWhere(
            describe(
                "the target " + description,
                access ->
                    access.getTarget() instanceof CodeUnitAccessTarget target
                        && forbidden.test(target)))
        .check(Product.CLASSES);
  }

  private static boolean isIn(CodeUnitAccessTarget target, String... owners) {
    return Set.of(owners).contains(target.getOwner().getName());
  }
}
