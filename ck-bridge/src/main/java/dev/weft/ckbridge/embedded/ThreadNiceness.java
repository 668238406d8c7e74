package dev.weft.ckbridge.embedded;

/** Java's own priorities of threads have no effect on Linux. */
public final class ThreadNiceness {
  public static final int MOST = 19;

  private ThreadNiceness() {}

  /**
   * Leaves the calling thread, and all that it starts, the processor time that others do not want.
   * It cannot be undone.
   */
  public static void yieldForGood() {
    Libc.nice(MOST);
  }
}
