package dev.weft.ittests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/**
 * No code outside a kind's own packages asks which kind a table is. It could only do so by naming
 * one of the kind's classes, or an accessor that gives them away, so those names are forbidden.
 */
class KindRulesTest {
  @Test
  void attachedTablesStayBehindTheSeams() {
    confine(
        "attached",
        "AttachedStorage|AttachedCluster|ServerQueries|SqlTemplate.ServerTable|Distribution.Sharded"
            + "|Catalog#attached",
        // The kind itself, and where it is held and stored.
        "AttachedStorage",
        "AttachedCluster",
        "Catalog",
        "CatalogDraft",
        "CatalogEntry",
        "StoredJson",
        "StoredTable");
  }

  @Test
  void outsideTablesStayBehindTheSeams() {
    confine(
        "outside",
        "OutsideTable|SqlTemplate.Outside|Distribution.Outside",
        "OutsideTable",
        "StoredJson",
        "StoredTable");
    // A backup guards and seals a source's secrets, and the bucket port serves its files.
    confine(
        "outside",
        "Table#source|TableKind#findSource",
        "Table",
        "BackupManifest",
        "Backups",
        "ServedFiles");
  }

  @Test
  void theObjectStoreStaysBehindTheSeams() {
    confine("objectstore", "ObjectStorage|RebalanceState#shared", "RebalanceState");
  }

  /** A test for one of these would be a test for the other kinds in disguise. */
  @Test
  void soDoTheKindsOfAPlainCluster() {
    confine("disk", "DiskStorage", "RebalanceState");
    confine("buckets", "BucketTable", "Table", "TableShape", "StoredTable");
    confine("listing", "SystemTable");
    confine("engine", "EmbeddedQueries|EmbeddedCluster", "Catalog");
  }

  /**
   * The wiring in {@code deploy} chooses among the kinds, and so may name them all.
   *
   * @param home the last part of the names of the kind's packages, in any module
   * @param names matches {@code Class}, {@code Outer$Nested} or {@code Class#member}
   * @param exceptions the top-level classes elsewhere that may use those names
   */
  private static void confine(String home, String names, String... exceptions) {
    classes()
        .that()
        .resideOutsideOfPackages("dev.weft.*.." + home, "dev.weft.deploy..")
        .should(
            new ArchCondition<JavaClass>("not name " + names) {
              @Override
              public void check(JavaClass type, ConditionEvents events) {
                String file = Product.fileOf(type);
                for (String name : namesIn(type)) {
                  boolean own = name.split("[$#]", 2)[0].equals(file);
                  if (name.matches(names) && !own && !Set.of(exceptions).contains(file)) {
                    events.add(SimpleConditionEvent.violated(type, file + " names " + name));
                  }
                }
              }
            })
        .check(Product.CLASSES);
  }

  /** Reads the constant pool, which unlike ArchUnit's dependencies has the types of a switch. */
  private static Set<String> namesIn(JavaClass type) {
    Set<String> names = new TreeSet<>();
    try (InputStream file = type.getSource().orElseThrow().getUri().toURL().openStream()) {
      for (PoolEntry entry : ClassFile.of().parse(file.readAllBytes()).constantPool()) {
        if (entry instanceof ClassEntry named) {
          names.add(shortName(named));
        } else if (entry instanceof MemberRefEntry member) {
          names.add(shortName(member.owner()) + "#" + member.name());
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return names;
  }

  private static String shortName(ClassEntry type) {
    return type.asInternalName().replaceFirst("^dev/weft/.*/", "");
  }
}
