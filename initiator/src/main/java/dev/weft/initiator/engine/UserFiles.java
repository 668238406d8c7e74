package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.nio.file.Path;
import java.util.Optional;

/** The folder under which {@code file()} reads and writes. Without one, it reaches no file. */
public record UserFiles(Optional<Path> folder) {
  public Path resolve(String name) {
    Path root =
        folder.orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.ACCESS_DENIED,
                    "This node has no files_dir, so file() reads nothing"));
    // ClickHouse expands braces, from which two dots could come.
    if (name.startsWith("/") || name.matches("(?s)(.*/)?\\.\\.(/.*)?|.*[{}\\\\\\x00\\p{Cs}].*")) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "file() takes a path under the node's files_dir, without a leading slash, .. or braces");
    }
    return root.resolve(name);
  }
}
