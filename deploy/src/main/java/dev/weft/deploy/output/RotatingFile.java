package dev.weft.deploy.output;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Appends to a log. A full one becomes NAME.1, that one NAME.2 and so on, and the oldest is
 * deleted.
 */
public final class RotatingFile extends OutputStream {
  public static final long MOST_BYTES = 32 << 20;
  public static final int OLDER_FILES = 4;

  private final Path path;

  /** A channel would be closed by the interrupt of a thread that logs. */
  private FileOutputStream file;

  public RotatingFile(Path path) throws IOException {
    this.path = path;
    file = new FileOutputStream(path.toFile(), true);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int from, int length) throws IOException {
    if (path.toFile().length() + length > MOST_BYTES) {
      rotate();
    }
    file.write(bytes, from, length);
  }

  private void rotate() throws IOException {
    for (int age = OLDER_FILES - 1; age >= 0; age--) {
      if (Files.exists(aged(age))) {
        Files.move(aged(age), aged(age + 1), StandardCopyOption.REPLACE_EXISTING);
      }
    }
    FileOutputStream full = file;
    file = new FileOutputStream(path.toFile(), true);
    full.close();
  }

  private Path aged(int age) {
    return age == 0 ? path : path.resolveSibling(path.getFileName() + "." + age);
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }
}
