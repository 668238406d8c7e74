package dev.weft.plan.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The credentials by which a cluster's processes authenticate each other.
 *
 * @param secret the same in every process. Only values derived from it ever leave a process
 * @param tls the operator's certificates, for every connection. Without them, those beyond loopback
 *     use certificates that are derived from the secret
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

  /** A process's certificate and private key, as PEM text. */
  public record Identity(String certificate, String key) {
    /** Keeps the key out of logs. */
    @Override
    public String toString() {
      return "Identity";
    }
  }

  public static String newSecret() {
    byte[] bytes = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Reads the secret from a file. A missing file is created, readable only by its owner. */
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

  /** Whether a process at this host speaks TLS. It may look the name up. */
  public boolean encrypts(String host) {
    try {
      return tls != null || !InetAddress.getByName(host).isLoopbackAddress();
    } catch (UnknownHostException _) {
      return true;
    }
  }

  /** The certificate and key for a process that listens at this host. */
  public Identity identity(String host) throws IOException {
    return tls == null
        ? new SecretAuthority(this).issue(host)
        : new Identity(
            Files.readString(tls.certificate(), ISO_8859_1),
            Files.readString(tls.key(), ISO_8859_1));
  }

  /** The certificate by which callers check an identity, as PEM text. */
  public String authority() throws IOException {
    return tls == null
        ? new SecretAuthority(this).certificate()
        : Files.readString(tls.authority(), ISO_8859_1);
  }

  /**
   * The authority's certificate as a file, for libraries that need one. A derived one is written to
   * the folder.
   */
  public Path authorityFile(Path folder) throws IOException {
    return tls == null
        ? Files.writeString(folder.resolve("authority.pem"), authority()).toAbsolutePath()
        : tls.authority();
  }

  /**
   * Whether a certificate must name the host that is called. An operator's authority may sign for
   * others too; the derived one signs only for holders of the secret, under whatever name.
   */
  public boolean checksHosts() {
    return tls != null;
  }

  /** Derives a key or a proof from the secret by HMAC, which does not reveal it. */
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
