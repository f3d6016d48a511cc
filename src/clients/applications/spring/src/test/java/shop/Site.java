package shop;

import static org.awaitility.Awaitility.await;

import dev.dibs.client.Dibs;
import dev.dibs.client.api.Jobs;
import dev.dibs.junit.DibsServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The replicas of an application with a name of its own, and a view of what they have written. */
final class Site implements AutoCloseable {
  final String name = "shop-" + UUID.randomUUID();
  final DibsServer server = DibsServer.shared();
  final Dibs dibs = server.client();
  final JdbcTemplate database = new JdbcTemplate(new DriverManagerDataSource(server.jdbcUrl()));
  private final List<Process> launched = new ArrayList<>();
  private final List<Runnable> stops = new ArrayList<>();

  Site() {
    database.execute("create table if not exists note (id uuid primary key, text text)");
  }

  <T> T until(Callable<T> value, Predicate<T> isThere) {
    return await()
        .atMost(Duration.ofMinutes(4))
        .failFast(
            "a replica did not start: see target/replicas.log",
            () -> launched.stream().anyMatch(one -> !one.isAlive() && one.exitValue() == 1))
        .pollInSameThread()
        .until(value, isThere);
  }

  /** A replica in this JVM. */
  ConfigurableApplicationContext start(String... settings) {
    var context = SpringApplication.run(Shop.class, arguments(settings).toArray(String[]::new));
    stops.add(context::close);
    return context;
  }

  /** A replica in a JVM of its own, with those of the tests' libraries whose path matches. */
  Process launch(Class<?> main, String libraries, String... settings) throws IOException {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.matches(libraries) && !entry.endsWith("test-classes"))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Stream<String> jvm =
        Stream.of(
            java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath, main.getName());
    Process process =
        new ProcessBuilder(Stream.concat(jvm, arguments(settings)).toList())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(new File("target/replicas.log")))
            .start();
    stops.add(process::destroyForcibly);
    launched.add(process);
    return process;
  }

  List<String> notes(String start) {
    return database.queryForList(
        "select text from note where starts_with(text, ?)", String.class, start);
  }

  List<Jobs.StoredJob> jobs(String queue) {
    List<Jobs.StoredJob> jobs = new ArrayList<>();
    dibs.listJobs(new Jobs.ListJobs().queue(queue)).forEach(jobs::add);
    return jobs;
  }

  Jobs.StoredJob ended(String id) {
    return until(() -> dibs.getJob(id), job -> job.endedAt() != null);
  }

  @Override
  public void close() {
    stops.forEach(Runnable::run);
  }

  private Stream<String> arguments(String... settings) {
    Stream<String> common =
        Stream.of(
            "spring.application.name=" + name,
            "spring.datasource.url=" + server.jdbcUrl(),
            "dibs.url=" + server.url(),
            "dibs.api-key=" + server.apiKey());
    return Stream.concat(common, Stream.of(settings)).map(setting -> "--" + setting);
  }
}
