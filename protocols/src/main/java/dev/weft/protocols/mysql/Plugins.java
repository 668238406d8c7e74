package dev.weft.protocols.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Password;
import dev.weft.initiator.login.Authenticator.Evidence;
import dev.weft.initiator.login.Passwords;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;

/** MySQL's authentication plugins, for one connection. */
final class Plugins {
  static final String NATIVE = "mysql_native_password";
  private static final String CACHING_SHA2 = "caching_sha2_password";
  private static final String CLEAR = "mysql_clear_password";

  private static final int MORE_DATA = 0x01;
  private static final int SWITCH = 0xFE;
  private static final int ASKS_FOR_KEY = 2;
  private static final int PROOF_ACCEPTED = 3;
  private static final int PASSWORD_NEEDED = 4;

  /** The RSA key for passwords that come without TLS. It lasts as long as the process. */
  private static final Supplier<KeyPair> KEYS = Suppliers.memoize(Plugins::newKeys);

  private final LoginPackets packets;
  private final String scramble;
  private final boolean secure;
  private final boolean takesPassword;

  Plugins(LoginPackets packets, String scramble, boolean secure, boolean takesPassword) {
    this.takesPassword = takesPassword;
    this.packets = packets;
    this.scramble = scramble;
    this.secure = secure;
  }

  /**
   * Runs the rest of the authentication exchange, after the client's first response.
   *
   * @param passwords null if ClickHouse checks logins, for which a proof is of no use
   */
  Evidence evidence(String name, String plugin, byte[] first, @Nullable Passwords passwords) {
    // A client whose plugin is not the greeting's may send no proof until it is asked again.
    if (plugin.equals(NATIVE) && first.length == 0) {
      return new Evidence.Typed("");
    }
    if (passwords == null || !takesPassword) {
      boolean empty =
          !plugin.equals(NATIVE)
              && isEmpty(switchTo(plugin.equals(CACHING_SHA2) ? plugin : NATIVE));
      return empty || takesPassword
          ? new Evidence.Typed(empty ? "" : clearPassword())
          : new Evidence.Disproven();
    }
    Optional<Account> user = passwords.user(name);
    Optional<String> nativeHash = user.map(Account::password).map(Password::nativeHash);
    if (nativeHash.isPresent() && !plugin.equals(CACHING_SHA2)) {
      return isNativeProof(plugin.equals(NATIVE) ? first : switchTo(NATIVE), nativeHash.get())
          ? new Evidence.Proven(user.orElseThrow())
          : new Evidence.Disproven();
    }
    byte[] proof = switchTo(CACHING_SHA2);
    if (isEmpty(proof)) {
      return new Evidence.Typed("");
    }
    if (user.flatMap(passwords::remembered).filter(hash -> isSha2Proof(proof, hash)).isPresent()) {
      packets.writer().begin().int1(MORE_DATA).int1(PROOF_ACCEPTED).end();
      return new Evidence.Proven(user.orElseThrow());
    }
    packets.writer().begin().int1(MORE_DATA).int1(PASSWORD_NEEDED).end();
    return secure ? new Evidence.Typed(LoginPackets.terminated(packets.exchange())) : decrypted();
  }

  /** For an empty password, caching_sha2_password may send one zero byte. */
  private static boolean isEmpty(byte[] proof) {
    return proof.length <= 1;
  }

  private byte[] switchTo(String plugin) {
    packets.writer().begin().int1(SWITCH).terminated(plugin).terminated(scramble).end();
    return ByteBufUtil.getBytes(packets.exchange());
  }

  /** The proof is SHA1(password) XOR SHA1(scramble, stored hash). */
  @SuppressWarnings("deprecation") // The protocol prescribes SHA-1.
  private boolean isNativeProof(byte[] proof, String stored) {
    HashCode hash = HashCode.fromString(stored);
    HashCode mask =
        Hashing.sha1().newHasher().putString(scramble, UTF_8).putBytes(hash.asBytes()).hash();
    return Hashing.sha1().hashBytes(xor(proof, mask.asBytes())).equals(hash);
  }

  /** The proof is SHA256(password) XOR SHA256(remembered hash, scramble). */
  private boolean isSha2Proof(byte[] proof, HashCode hash) {
    HashCode mask =
        Hashing.sha256().newHasher().putBytes(hash.asBytes()).putString(scramble, UTF_8).hash();
    return Hashing.sha256().hashBytes(xor(proof, mask.asBytes())).equals(hash);
  }

  /** The client encrypts the password XOR the scramble, under the key that it is sent. */
  private Evidence decrypted() {
    byte[] answer = ByteBufUtil.getBytes(packets.exchange());
    if (Arrays.equals(answer, new byte[] {ASKS_FOR_KEY})) {
      String key =
          Base64.getMimeEncoder(64, new byte[] {'\n'})
              .encodeToString(KEYS.get().getPublic().getEncoded());
      packets
          .writer()
          .begin()
          .int1(MORE_DATA)
          .text("-----BEGIN PUBLIC KEY-----\n" + key + "\n-----END PUBLIC KEY-----\n")
          .end();
      answer = ByteBufUtil.getBytes(packets.exchange());
    }
    try {
      Cipher cipher = Cipher.getInstance("RSA/ECB/OAEPWithSHA-1AndMGF1Padding");
      cipher.init(Cipher.DECRYPT_MODE, KEYS.get().getPrivate());
      return new Evidence.Typed(
          LoginPackets.terminated(
              Unpooled.wrappedBuffer(xor(cipher.doFinal(answer), scramble.getBytes(UTF_8)))));
    } catch (GeneralSecurityException _) {
      return new Evidence.Disproven();
    }
  }

  private String clearPassword() {
    if (!secure && !packets.channel().isOnLoopback()) {
      throw new WeftException(
          ErrorCode.AUTHENTICATION_FAILED,
          "Access denied: ClickHouse needs the password itself, which Weft takes only over TLS or loopback");
    }
    packets.writer().begin().int1(SWITCH).terminated(CLEAR).end();
    return LoginPackets.terminated(packets.exchange());
  }

  private static byte[] xor(byte[] bytes, byte[] mask) {
    byte[] result = new byte[bytes.length];
    for (int index = 0; index < bytes.length; index++) {
      result[index] = (byte) (bytes[index] ^ mask[index % mask.length]);
    }
    return result;
  }

  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }
}
