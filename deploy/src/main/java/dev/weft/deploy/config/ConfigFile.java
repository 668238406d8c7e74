package dev.weft.deploy.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.google.common.primitives.Ints;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Names;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A YAML file of keys with single values. Every error names the file and the key. */
public final class ConfigFile {
  public static final String LOOPBACK = "127.0.0.1";
  public static final int HIGHEST_PORT = 65_535;

  private final Path file;
  private final Map<String, String> values = new HashMap<>();

  /** Reads a file that may have only these keys. */
  public ConfigFile(Path file, List<String> keys) throws IOException {
    this.file = file;
    if (Files.isDirectory(file)) {
      throw invalid("it is a folder");
    }
    YAMLFactory yaml =
        YAMLFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
    try (JsonParser parser = yaml.createParser(Files.readAllBytes(file))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw invalid("it must consist of lines such as 'key: value'");
      }
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        if (!keys.contains(key)) {
          throw invalid("unknown key '" + key + "'" + Names.suggestion(key, keys));
        }
        JsonToken value = parser.nextToken();
        if (!value.isScalarValue() || value == JsonToken.VALUE_NULL || parser.getText().isEmpty()) {
          throw invalid(key + " takes one value");
        }
        values.put(key, parser.getText());
      }
    } catch (JsonProcessingException malformed) {
      JsonLocation place = malformed.getLocation();
      String problem = malformed.getOriginalMessage().lines().findFirst().orElse("");
      throw invalid(
          "not valid YAML%s: %s"
              .formatted(place == null ? "" : " near line " + place.getLineNr(), problem));
    }
  }

  public Optional<String> text(String key) {
    return Optional.ofNullable(values.get(key));
  }

  public String required(String key) {
    return text(key).orElseThrow(() -> invalid("the key '" + key + "' is missing"));
  }

  /** A relative path starts at the file's own folder. */
  public Path path(String key) {
    return file.toAbsolutePath().resolveSibling(required(key)).normalize();
  }

  Path path(String key, Path otherwise) {
    return text(key).isPresent() ? path(key) : otherwise;
  }

  /** Reads the keys, common to masters and nodes, by which processes authenticate each other. */
  Trust trust() throws IOException {
    return Trust.read(
        path("secret_file", file.resolveSibling(Trust.FILE)),
        text("tls_authority").isPresent()
            ? new Trust.Tls(path("tls_certificate"), path("tls_key"), path("tls_authority"))
            : null);
  }

  public int number(String key, int least, int most, int otherwise) {
    String text = values.get(key);
    if (text == null) {
      return otherwise;
    }
    Integer number = Ints.tryParse(text);
    if (number == null || number < least || number > most) {
      throw invalid("%s takes a number from %d to %d, not '%s'".formatted(key, least, most, text));
    }
    return number;
  }

  /** False unless it is given. */
  boolean flag(String key) {
    String text = text(key).orElse("false");
    if (!text.matches("true|false")) {
      throw invalid("%s takes true or false, not '%s'".formatted(key, text));
    }
    return text.equals("true");
  }

  public int port(String key, int otherwise) {
    return number(key, 0, HIGHEST_PORT, otherwise);
  }

  public long size(String key, long otherwise) {
    return text(key).map(text -> Sizes.parse(file + ": " + key, text)).orElse(otherwise);
  }

  /** Reads the host that other processes call, which cannot be a wildcard address. */
  public String reachableHost(String key) {
    String host = text(key).orElse(LOOPBACK);
    if (host.equals("0.0.0.0") || host.equals("::")) {
      throw invalid(key + " must be an address at which the other processes reach this one");
    }
    return host;
  }

  public WeftException invalid(String problem) {
    return new WeftException(ErrorCode.BAD_ARGUMENTS, file + ": " + problem);
  }
}
