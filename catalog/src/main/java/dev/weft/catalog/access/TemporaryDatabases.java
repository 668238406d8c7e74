package dev.weft.catalog.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names the databases that hold one session's temporary tables, or one refresh's rows.
 *
 * <pre>_temporary_[user]_[node]_[random], each part 16 hexadecimal digits</pre>
 */
public final class TemporaryDatabases {
  private static final String PREFIX = "_temporary_";
  private static final Pattern NAME =
      Pattern.compile(PREFIX + "(\\p{XDigit}{16})_(\\p{XDigit}{16})_\\p{XDigit}{16}");

  private TemporaryDatabases() {}

  public static String newName(String user, String node) {
    return PREFIX + digest(user) + "_" + digest(node) + "_" + digest(UUID.randomUUID().toString());
  }

  public static boolean is(String database) {
    return database.startsWith(PREFIX) && NAME.matcher(database).matches();
  }

  static boolean isOfUser(String database, String user) {
    return has(database, 1, user);
  }

  public static boolean isOfNode(String database, String node) {
    return has(database, 2, node);
  }

  private static boolean has(String database, int part, String text) {
    Matcher name = NAME.matcher(database);
    return name.matches() && name.group(part).equals(digest(text));
  }

  private static String digest(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 16);
  }
}
