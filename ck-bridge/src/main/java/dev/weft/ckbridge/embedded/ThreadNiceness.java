package dev.weft.ckbridge.embedded;

/**
 * Lowers a thread's scheduling priority through niceness, since Java's thread priorities have no
 * effect on Linux.
 */
public final class ThreadNiceness {
  public static final int MOST = 19;

  private ThreadNiceness() {}

  /**
   * Gives the calling thread, and all that it starts, the lowest scheduling priority. It cannot be
   * undone.
   */
  public static void yieldForGood() {
    Libc.nice(MOST);
  }
}
