package dev.weft.catalog;

/** The kind of cluster whose nodes hold the tables, each in its embedded engine. */
record EmbeddedCluster() implements ClusterKind {
  @Override
  public String name() {
    return "";
  }

  @Override
  public boolean keepsAccounts() {
    return true;
  }

  @Override
  public boolean hasEmbeddedRelease() {
    return true;
  }

  @Override
  public boolean keepsMySqlDeclarations() {
    return true;
  }
}
