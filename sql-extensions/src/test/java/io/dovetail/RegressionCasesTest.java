package io.dovetail;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RegressionCasesTest {
  @TestFactory
  Stream<DynamicTest> returnsTheExpectedResults() {
    return Stream.of("cases/regressions.sql", "cases/row-assignments.sql")
        .flatMap(file -> CaseFile.tests(file, TestSpark::session));
  }
}
