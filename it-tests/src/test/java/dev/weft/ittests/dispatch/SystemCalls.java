package dev.weft.ittests.dispatch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Harms a process that the test has started, in ways for which Java has no call. */
final class SystemCalls {
  // The numbers of system calls on x86-64.
  private static final long CLOSE = 3;
  private static final long SHUTDOWN = 48;
  private static final long KILL = 62;
  private static final long PIDFD_OPEN = 434;
  private static final long PIDFD_GETFD = 438;

  private static final long BOTH_WAYS = 2;
  private static final long CONTINUE = 18;
  private static final long STOP = 19;

  private static final MethodHandle SYSCALL =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
              FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.firstVariadicArg(1));

  private SystemCalls() {}

  static void freeze(long pid, boolean frozen) {
    assertThat(call(KILL, pid, frozen ? STOP : CONTINUE)).isZero();
  }

  /** It borrows the socket's descriptor. */
  static boolean shutDown(long pid, int descriptor) {
    long process = call(PIDFD_OPEN, pid, 0);
    long socket = call(PIDFD_GETFD, process, descriptor);
    boolean done = call(SHUTDOWN, socket, BOTH_WAYS) == 0;
    call(CLOSE, socket, 0);
    call(CLOSE, process, 0);
    return done;
  }

  private static long call(long number, long first, long second) {
    try {
      return (long) SYSCALL.invokeExact(number, first, second, 0L);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Lets a process run for one twentieth of the time, while a flag is set. */
  static void brake(long pid, AtomicBoolean slow) {
    while (slow.get()) {
      freeze(pid, true);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(95));
      freeze(pid, false);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
    }
  }
}
