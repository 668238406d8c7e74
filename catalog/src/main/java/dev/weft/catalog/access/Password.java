package dev.weft.catalog.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The stored hashes of a password, in hexadecimal.
 *
 * @param hash by PBKDF2 with HMAC-SHA-512
 * @param nativeHash SHA-1 applied twice, without a salt, as {@code mysql_native_password} needs it;
 *     null unless the user was given that plugin
 */
public record Password(String salt, int rounds, String hash, @Nullable String nativeHash) {
  /** The iteration count that OWASP recommends for PBKDF2-HMAC-SHA-512. */
  private static final int ROUNDS = 210_000;

  private static final int SALT_BYTES = 16;
  private static final int HASH_BITS = 256;
  private static final HexFormat HEX = HexFormat.of();

  /**
   * A dummy that matches no password and takes as long to check as a real one, so timing reveals
   * nothing.
   */
  public static final Password UNMATCHED = new Password("00", ROUNDS, "", null);

  @SuppressWarnings("deprecation") // MySQL's protocol prescribes SHA-1.
  public static Password of(String text, boolean withNativeHash) {
    byte[] bytes = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(bytes);
    String salt = HEX.formatHex(bytes);
    return new Password(
        salt,
        ROUNDS,
        HEX.formatHex(derive(text, salt, ROUNDS)),
        withNativeHash
            ? Hashing.sha1().hashBytes(Hashing.sha1().hashString(text, UTF_8).asBytes()).toString()
            : null);
  }

  /** It takes about a tenth of a second. */
  public boolean matches(String text) {
    return MessageDigest.isEqual(derive(text, salt, rounds), HEX.parseHex(hash));
  }

  private static byte[] derive(String text, String salt, int rounds) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
          .generateSecret(new PBEKeySpec(text.toCharArray(), HEX.parseHex(salt), rounds, HASH_BITS))
          .getEncoded();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }

  /** Keeps the hashes out of logs. */
  @Override
  public String toString() {
    return "[HIDDEN]";
  }
}
