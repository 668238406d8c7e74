package dev.weft.plan.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What a process shows the others, and asks of them.
 *
 * @param secret the same in every process. Only what is derived from it leaves one
 * @param tls null if they talk in the clear
 */
public record Trust(String secret, @Nullable Tls tls) {
  /** Admits only what runs in this process. */
  public static final Trust OF_THIS_PROCESS = new Trust(newSecret(), null);

  /** The name of the secret's file, beside a process's configuration. */
  public static final String FILE = "secret";

  private static final int SECRET_BYTES = 32;
  private static final int SHORTEST_SECRET = 16;

  /**
   * PEM files.
   *
   * @param authority what has signed the certificates of all processes
   */
  public record Tls(Path certificate, Path key, Path authority) {}

  public static String newSecret() {
    byte[] bytes = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Takes the secret from a file. A missing one is made, for its owner alone to read. */
  public static Trust read(Path file, @Nullable Tls tls) throws IOException {
    if (!Files.exists(file)) {
      // Of two processes that start together, one wins, and the other never sees half a file.
      Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), FILE, ".new");
      try {
        Files.createLink(file, Files.writeString(draft, newSecret() + "\n"));
      } catch (FileAlreadyExistsException _) {
        // The other's is read below.
      } finally {
        Files.delete(draft);
      }
    }
    String secret = Files.readString(file, ISO_8859_1).strip();
    if (secret.length() < SHORTEST_SECRET) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          file + ": the cluster's secret must have at least " + SHORTEST_SECRET + " characters");
    }
    return new Trust(secret, tls);
  }

  /** A value that only a holder of the secret can compute, and that does not give it away. */
  public HashCode derive(String purpose, byte[]... parts) {
    Hasher hasher =
        Hashing.hmacSha256(secret.getBytes(ISO_8859_1)).newHasher().putString(purpose, UTF_8);
    for (byte[] part : parts) {
      hasher.putBytes(part);
    }
    return hasher.hash();
  }

  /** Keeps the secret out of logs. */
  @Override
  public String toString() {
    return "Trust[tls=" + tls + "]";
  }
}
