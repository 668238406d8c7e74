package dev.weft.ckbridge.embedded;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;

/**
 * Bindings to the C library functions that the JDK lacks. The constants are Linux's, on x86-64 and
 * Arm alike. The branches for macOS have not been run.
 */
final class Libc {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
  private static final int O_CLOEXEC = 0x80000;
  private static final int F_SETPIPE_SZ = 1031;
  private static final int PIPE_BYTES = 1 << 20;

  private static final SymbolLookup LIBRARY = Linker.nativeLinker().defaultLookup();
  private static final NativeFunction SETENV =
      new NativeFunction(LIBRARY, "setenv", JAVA_INT, ADDRESS, ADDRESS, JAVA_INT);
  private static final NativeFunction PIPE =
      LINUX
          ? new NativeFunction(LIBRARY, "pipe2", JAVA_INT, ADDRESS, JAVA_INT)
          : new NativeFunction(LIBRARY, "pipe", JAVA_INT, ADDRESS);
  private static final NativeFunction FCNTL =
      new NativeFunction(
          LIBRARY,
          "fcntl",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
          Linker.Option.firstVariadicArg(2));
  private static final NativeFunction OPEN =
      new NativeFunction(
          LIBRARY,
          "open",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT),
          Linker.Option.firstVariadicArg(2));
  private static final NativeFunction SYNCFS =
      new NativeFunction(LIBRARY, "syncfs", JAVA_INT, JAVA_INT);
  private static final NativeFunction CLOSE =
      new NativeFunction(LIBRARY, "close", JAVA_INT, JAVA_INT);
  private static final NativeFunction NICE =
      new NativeFunction(LIBRARY, "nice", JAVA_INT, JAVA_INT);
  private static final NativeFunction EXIT = new NativeFunction(LIBRARY, "_exit", null, JAVA_INT);

  /** Two file descriptors. */
  record Pipe(int reading, int writing) {}

  private Libc() {}

  static void setEnvironment(String name, String value) {
    try (Arena arena = Arena.ofConfined()) {
      SETENV.call(arena.allocateFrom(name), arena.allocateFrom(value), 1);
    }
  }

  static Pipe pipe() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ends = arena.allocate(JAVA_INT, 2);
      if ((int) (LINUX ? PIPE.call(ends, O_CLOEXEC) : PIPE.call(ends)) != 0) {
        throw new WeftException(ErrorCode.LIMIT_EXCEEDED, "The process has too many open files");
      }
      Pipe pipe = new Pipe(ends.getAtIndex(JAVA_INT, 0), ends.getAtIndex(JAVA_INT, 1));
      if (LINUX) {
        // Only for speed: the kernel may refuse.
        FCNTL.call(pipe.writing(), F_SETPIPE_SZ, PIPE_BYTES);
      }
      return pipe;
    }
  }

  /** The name under which a descriptor can be opened again. */
  static Path path(int descriptor) {
    return Path.of((LINUX ? "/proc/self/fd/" : "/dev/fd/") + descriptor);
  }

  /** Writes all changes of the file system that has a path to its disk. False if that fails. */
  static boolean syncFileSystem(Path path) {
    try (Arena arena = Arena.ofConfined()) {
      int descriptor = (int) OPEN.call(arena.allocateFrom(path.toString()), O_CLOEXEC);
      if (descriptor < 0) {
        return false;
      }
      boolean synced = (int) SYNCFS.call(descriptor) == 0;
      close(descriptor);
      return synced;
    }
  }

  static void close(int descriptor) {
    CLOSE.call(descriptor);
  }

  /** Raises the calling thread's niceness. Only Linux has one for each thread. */
  static void nice(int increment) {
    if (LINUX) {
      NICE.call(increment);
    }
  }

  static void exit(int status) {
    EXIT.call(status);
  }
}
