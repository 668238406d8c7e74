package dev.weft.plan.trust;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcEdECContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * A certificate authority whose Ed25519 key is derived from the cluster's secret. Every process
 * computes the same one and issues its own certificate, so a certificate that it has signed proves
 * that its holder knows the secret.
 */
final class SecretAuthority {
  private static final X500Name NAME = new X500Name("CN=Weft cluster");

  /** Certificates hold at any time, since the machines' clocks need not agree. */
  private static final Instant FROM = Instant.EPOCH;

  private static final Instant UNTIL = Instant.parse("9999-12-31T23:59:59Z");

  private final Ed25519PrivateKeyParameters key;

  SecretAuthority(Trust trust) {
    key = new Ed25519PrivateKeyParameters(trust.derive("authority").asBytes());
  }

  /** The authority's self-signed certificate, as PEM. */
  String certificate() throws IOException {
    return signed(
        draft(
                BigInteger.ONE,
                NAME,
                SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(key.generatePublicKey()))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
  }

  /**
   * A fresh key, and a certificate for it. The key is P-256, since ZooKeeper reads no Ed25519 key.
   */
  Trust.Identity issue(String host) throws IOException {
    KeyPair pair;
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      pair = generator.generateKeyPair();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
    List<GeneralName> names = new ArrayList<>();
    names.add(
        new GeneralName(
            IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host));
    if (IPAddress.isValidIPv6(host)) {
      // ClickHouse keeps the brackets of such an address, and so compares it as a name.
      names.add(new GeneralName(GeneralName.dNSName, "[" + host + "]"));
    }
    return new Trust.Identity(
        signed(
            draft(
                    new BigInteger(128, new SecureRandom()),
                    new X500Name("CN=Weft process"),
                    SubjectPublicKeyInfo.getInstance(pair.getPublic().getEncoded()))
                .addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(names.toArray(GeneralName[]::new)))),
        pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
  }

  @SuppressWarnings("JavaUtilDate") // The library takes no other.
  private static X509v3CertificateBuilder draft(
      BigInteger serial, X500Name subject, SubjectPublicKeyInfo publicKey) {
    return new X509v3CertificateBuilder(
        NAME, serial, Date.from(FROM), Date.from(UNTIL), Locale.ROOT, subject, publicKey);
  }

  private String signed(X509v3CertificateBuilder draft) throws IOException {
    try {
      ContentSigner signer =
          new BcEdECContentSignerBuilder(new AlgorithmIdentifier(EdECObjectIdentifiers.id_Ed25519))
              .build(key);
      return pem("CERTIFICATE", draft.build(signer).getEncoded());
    } catch (OperatorCreationException missing) {
      throw new IllegalStateException(missing);
    }
  }

  private static String pem(String label, byte[] bytes) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(label, bytes));
    }
    return text.toString();
  }
}
