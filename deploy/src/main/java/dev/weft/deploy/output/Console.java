package dev.weft.deploy.output;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** The status lines that a command prints, for its user or for the command that started it. */
public final class Console {
  public static final String READY = "ready";
  public static final String ERROR_PREFIX = "weft: ";

  private Console() {}

  public static void ready(String details) {
    System.out.println(READY + ": " + details);
    System.out.flush();
  }

  public static void error(String message) {
    System.err.println(ERROR_PREFIX + message.strip().replaceAll("\\s*\\R\\s*", " "));
  }

  public static void error(Throwable failure) {
    error(describe(failure));
  }

  private static String describe(Throwable failure) {
    return switch (failure) {
      case UncheckedIOException wrapper -> describe(requireNonNull(wrapper.getCause()));
      case NoSuchFileException missing -> missing.getFile() + " does not exist";
      case AccessDeniedException denied -> denied.getFile() + ": permission denied";
      case FileAlreadyExistsException file ->
          file.getFile() + " is in the way, and is not a folder";
      case IOException other -> Objects.requireNonNullElse(other.getMessage(), "I/O failed");
      default -> WeftException.from(failure).getMessage();
    };
  }
}
