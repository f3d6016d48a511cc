package dev.dibs;


import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.dibs.api.auth.Requires;
import io.quarkus.funqy.Funq;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.dibs");

  /** Each package, and those that it may use. */
  private static final Map<String, Set<String>> MAY_USE =
      Map.ofEntries(
          Map.entry("api", Set.of()),
          Map.entry("db", Set.of("api")),
          Map.entry("job", Set.of("api", "db")),
          Map.entry("ledger", Set.of("api", "db")),
          Map.entry("guard", Set.of("api", "db")),
          Map.entry("schedule", Set.of("api", "db", "job")),
          Map.entry("workflow", Set.of("api", "db", "job")),
          Map.entry("push", Set.of("api", "db", "job")),
          Map.entry("settle", Set.of("api", "db", "job", "ledger")),
          Map.entry("tick", Set.of("api")),
          Map.entry("trigger", Set.of("api", "push")),
          Map.entry("console", Set.of("api", "trigger")),
          Map.entry("cli", Set.of("api")));

  @Test
  void eachPackageUsesOnlyThoseBelowIt() {
    Set<String> trespasses = new TreeSet<>();
    for (JavaClass origin : PRODUCT) {
      String from = partOf(origin);
      for (var dependency : origin.getDirectDependenciesFromSelf()) {
        String to = partOf(dependency.getTargetClass());
        if (!from.isEmpty()
            && !to.isEmpty()
            && !to.equals(from)
            && !MAY_USE.getOrDefault(from, Set.of()).contains(to)) {
          trespasses.add(origin.getName() + " uses " + dependency.getTargetClass().getName());
        }
      }
    }
    assertThat(PRODUCT).map(ArchitectureTest::partOf).contains("job", "ledger");
    assertThat(trespasses).isEmpty();
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.dibs.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheDbPackageReachesConnections() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.dibs.db")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.vertx\\..*\\.(Pool|SqlConnection|PgConnection)|java\\.sql\\.Connection")
        .because("it applies the timeouts to every statement")
        .check(PRODUCT);
  }

  @Test
  void everyFunctionNamesItsScope() {
    methods()
        .that()
        .areAnnotatedWith(Funq.class)
        .should()
        .beAnnotatedWith(Requires.class)
        .check(PRODUCT);
  }

  /** The package right under dev.dibs; empty for Main and for libraries. */
  private static String partOf(JavaClass type) {
    String[] names = type.getPackageName().split("\\.", -1);
    return type.getPackageName().startsWith("dev.dibs.") ? names[2] : "";
  }
}
