package dev.weft.ittests.sql;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The files of {@link SqlFilesTest} under all switches, on real processes. */
@Tag("full")
@Tag("sql")
class SqlFilesOnProcessesTest {
  @TestFactory
  Stream<DynamicTest> files() throws IOException {
    return SqlFilesTest.each(Switches::embedded, Switches.values());
  }
}
