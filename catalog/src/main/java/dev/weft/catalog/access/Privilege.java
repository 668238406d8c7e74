package dev.weft.catalog.access;

/** Something that a user may be allowed. docs/security.md says which statement needs which. */
public enum Privilege {
  SELECT,
  INSERT,
  UPDATE,
  DELETE,
  CREATE,
  DROP,
  ALTER,
  FILE,
  URL,
  REMOTE,
  PROCESS,
  CREATE_USER;

  /** Whether it can be held on one database or table, and not only on the whole cluster. */
  public boolean concernsTables() {
    return compareTo(ALTER) <= 0;
  }

  public String sql() {
    return name().replace('_', ' ');
  }
}
