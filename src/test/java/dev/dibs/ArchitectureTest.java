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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.dibs");

  private static final Pattern MAY_USE = Pattern.compile("<p>May use: ([a-z, ]+)\\.");

  @Test
  void eachPackageUsesOnlyWhatItsPackageInfoAllows() throws IOException {
    Set<String> trespasses = new TreeSet<>();
    for (JavaClass origin : PRODUCT) {
      if (partOf(origin).isEmpty()) {
        continue;
      }
      List<String> allowed = mayUse(origin.getPackageName());
      for (var dependency : origin.getDirectDependenciesFromSelf()) {
        JavaClass target = dependency.getTargetClass().getBaseComponentType();
        boolean ownFamily =
            (target.getPackageName() + ".").startsWith(origin.getPackageName() + ".");
        if (!partOf(target).isEmpty() && !ownFamily && !allowed.contains(partOf(target))) {
          trespasses.add(origin.getName() + " uses " + target.getName());
        }
      }
    }
    assertThat(PRODUCT).map(ArchitectureTest::partOf).contains("job", "ledger");
    assertThat(trespasses).isEmpty();
  }

  @Test
  void noFolderOfSourceIsCrowded() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      Map<Path, Long> counts =
          files
              .filter(file -> file.toString().matches(".*\\.(java|sql|js|ts|py)"))
              .filter(
                  file -> !file.toString().matches(".*(package-info|node_modules|target|dist).*"))
              .collect(Collectors.groupingBy(Path::getParent, Collectors.counting()));
      assertThat(counts)
          .isNotEmpty()
          .allSatisfy(
              (folder, count) ->
                  assertThat(count).as("files in %s", folder).isLessThanOrEqualTo(16));
    }
  }

  private static List<String> mayUse(String packageName) throws IOException {
    boolean inClient = packageName.startsWith("dev.dibs.client");
    String root = inClient ? "src/clients/java/src/main/java" : "src/main/java";
    Path info = Path.of(root, packageName.replace('.', '/'), "package-info.java");
    Matcher line = MAY_USE.matcher(Files.readString(info));
    assertThat(line.find()).as("%s says what it may use", info).isTrue();
    return List.of(line.group(1).split(", "));
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.dibs.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheDbPackageReachesConnections() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.dibs.db..", "dev.dibs.client")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.vertx\\..*\\.(Pool|SqlConnection|PgConnection)|java\\.sql\\.Connection")
        .because("it applies the timeouts to every statement")
        .check(PRODUCT);
  }

  /** What an upgrade of a framework may break, each with why there is no public way. */
  @Test
  void onlyAFewClassesUseTheInternalsOfFrameworks() {
    Map<String, String> reasons =
        Map.of(
            "VertxInternals", "an event loop of one's own, and a socket to close at once",
            "Catalogue", "Funqy has no public list of its functions",
            "Dialer", "the driver has no public way to open connections for its pool",
            "Handshake", "the driver's own login has no deadline and no channel binding",
            "Sockets", "closing a pooled connection only hands it to the next call",
            "Reads", "Hibernate prepares each statement, so several cannot share a round trip",
            "Migrator", "only Quarkus knows the scripts inside a native image",
            "OneTransaction", "Flyway commits and closes whatever connection it is given",
            "InMemoryExchange", "Quarkus has no public way into its router but a socket");
    Pattern internal =
        Pattern.compile(
            "(io\\.(vertx|smallrye|netty)|org\\.(hibernate|flywaydb))\\b.*\\.(impl|internal)\\..*"
                + "|io\\.quarkus\\.[\\w.]+\\.(runtime|impl)\\..*"
                + "|org\\.postgresql\\.(core|jdbc|util)\\..*");

    Set<String> users = new TreeSet<>();
    for (JavaClass origin : PRODUCT) {
      if (origin.getDirectDependenciesFromSelf().stream()
          .anyMatch(use -> internal.matcher(use.getTargetClass().getName()).matches())) {
        users.add(origin.getName().replaceAll(".*\\.|\\$.*", ""));
      }
    }

    // The Lambda classes are compiled only with -Dlambda.
    assertThat(users).contains("Dialer").isSubsetOf(reasons.keySet());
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
