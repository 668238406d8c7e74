package dev.weft.sql;

import java.util.regex.Pattern;

/** Keeps passwords out of the places where statements are listed or stored. */
public final class Secrets {
  private static final String SOURCE =
      "(?:remote|remoteSecure|url|urlCluster|s3|s3Cluster|mysql|postgresql|mongodb|elasticsearch|iceberg\\w*)";

  /** A comment may stand between a source's name and its arguments. */
  private static final Pattern BEFORE_SECRET =
      Pattern.compile(
          "(?is)(\\b(?:IDENTIFIED|PASSWORD)\\b|\\b"
              + SOURCE
              + "\\W*(?:\\(|(?:/\\*|--|#)(?=.*\\())).*");

  private Secrets() {}

  public static boolean mayBeIn(String sql) {
    return BEFORE_SECRET.matcher(sql).find();
  }

  /** The text up to where a password may follow. */
  public static String hide(String sql) {
    return BEFORE_SECRET.matcher(sql).replaceFirst("$1 [HIDDEN]");
  }
}
