package dev.weft.ittests;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

/** Weft's classes without the tests, imported once for all rules of architecture. */
final class Product {
  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.weft");

  private Product() {}

  /** The simple name of the top-level class that is or encloses a class. */
  static String fileOf(JavaClass type) {
    return type.getEnclosingClass().map(Product::fileOf).orElse(type.getSimpleName());
  }
}
