package dev.weft.deploy.server;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps other processes out of a folder until it is closed, or this process ends in any way. */
public final class FolderLock implements AutoCloseable {
  private final FileChannel file;

  /** Creates the folder if need be. */
  public FolderLock(Path folder) throws IOException {
    file =
        FileChannel.open(
            Files.createDirectories(folder).resolve("weft.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    if (file.tryLock() == null) {
      file.close();
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, folder + " is in use by another weft process");
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
