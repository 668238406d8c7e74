package dev.weft.plan.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Bytes;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts the arguments of outside sources for the catalog and for backups: AES-256-GCM, under a
 * key derived from the cluster's secret. The stored text is Base64 of {@code [nonce: 12][ciphertext
 * of a JSON list][tag: 16]}. The address is encrypted along with the password, so editing a backup
 * cannot send the password elsewhere.
 */
public final class SourceCipher {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SecretKey key;

  public SourceCipher(Trust trust) {
    key = new SecretKeySpec(trust.derive("outside sources").asBytes(), "AES");
  }

  /** Encrypts a source for storage. One that has no secret is returned as it is. */
  public Source seal(Source source) {
    if (source.secrets().isEmpty() || source.lacksSecrets()) {
      return source;
    }
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] encrypted =
          cipher(Cipher.ENCRYPT_MODE, nonce, source)
              .doFinal(JSON.writeValueAsBytes(source.arguments()));
      return new Source(
          source.kind(),
          source.shownArguments(),
          source.database(),
          Base64.getEncoder().encodeToString(Bytes.concat(nonce, encrypted)));
    } catch (GeneralSecurityException | IOException missing) {
      throw new IllegalStateException(missing);
    }
  }

  /**
   * Decrypts a source. One that was encrypted under another cluster secret is returned still
   * encrypted, so it is usable again if that secret comes back.
   */
  public Source open(Source source) {
    if (source.sealed() == null) {
      return source;
    }
    try {
      byte[] sealed = Base64.getDecoder().decode(source.sealed());
      byte[] json =
          cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(sealed, NONCE_BYTES), source)
              .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      return new Source(
          source.kind(), List.of(JSON.readValue(json, String[].class)), source.database(), null);
    } catch (GeneralSecurityException | IOException | IllegalArgumentException _) {
      return source;
    }
  }

  private Cipher cipher(int mode, byte[] nonce, Source source) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
    // Authenticate the kind too: under another kind, the password could be at a position that is
    // shown.
    cipher.updateAAD((source.kind().name() + "/" + source.database()).getBytes(UTF_8));
    return cipher;
  }
}
