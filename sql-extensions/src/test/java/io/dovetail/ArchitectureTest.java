package io.dovetail;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may use only those before it. */
  private static final List<String> LAYERS =
      Stream.of(
              "compat",
              "shim",
              "runtime",
              "shuffle",
              "table",
              "storage",
              "parquet",
              "index",
              "merge",
              "log",
              "read",
              "write",
              "plan",
              "parser",
              "analysis",
              "execution.operator",
              "execution.scan",
              "execution.join",
              "execution.write",
              "execution.fallback",
              "execution.command")
          .map(layer -> "io.dovetail." + layer)
          .toList();

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("/test-classes") && !location.contains("-tests.jar"))
          .importPackages(LAYERS);

  @Test
  void usesOnlyLowerLayers() {
    var rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String layer : LAYERS) {
      rule = rule.layer(layer).definedBy(layer + "..");
    }
    for (int i = 0; i < LAYERS.size(); i++) {
      rule =
          rule.whereLayer(LAYERS.get(i))
              .mayOnlyBeAccessedByLayers(LAYERS.subList(i, LAYERS.size()).toArray(String[]::new));
    }
    rule.check(CLASSES);
  }

  @Test
  void hasNoPackageCycles() {
    slices().matching("io.dovetail.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void keepsTheStandalonePackagesFreeOfSessions() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.dovetail.shuffle", "io.dovetail.parquet", "io.dovetail.index", "io.dovetail.merge")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(SparkSession|DeltaLog|ColumnTable)")
        .check(CLASSES);
  }
}
