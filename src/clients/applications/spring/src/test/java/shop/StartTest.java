package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.Dibs;
import dev.dibs.client.Job;
import dev.dibs.client.Worker;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import dev.dibs.junit.DibsExtension;
import dev.dibs.spring.DibsAutoConfiguration;
import dev.dibs.spring.DibsHandler;
import dev.dibs.spring.DibsSchedule;
import dev.dibs.spring.DibsWorker;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.info.BuildProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(DibsExtension.class)
class StartTest {
  private final Site site = new Site();
  private final ApplicationContextRunner application =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(DibsAutoConfiguration.class))
          .withPropertyValues(
              "spring.application.name=" + site.name,
              "dibs.url=" + site.server.url(),
              "dibs.api-key=" + site.server.apiKey());

  static class TwoParameters {
    @DibsHandler(queue = "q")
    void run(String one, String two) {}
  }

  static class Later {
    @DibsHandler(queue = "q")
    CompletableFuture<String> run() {
      return new CompletableFuture<>();
    }
  }

  static class Twice {
    @DibsHandler(queue = "q")
    void one() {}

    @DibsHandler(queue = "q")
    void two() {}
  }

  static class NoManager {
    @DibsHandler(queue = "q", transactional = true)
    void run() {}
  }

  static class ReadOnly {
    @DibsHandler(queue = "q", transactional = true)
    @Transactional(readOnly = true)
    void run() {}
  }

  static class NoTime {
    @DibsSchedule(name = "s")
    void run() {}
  }

  static class WantsPayload {
    @DibsSchedule(name = "s", every = "1h")
    void run(String payload) {}
  }

  static class Never {
    @DibsSchedule(name = "s", cron = "0 0 30 2 *")
    void run() {}
  }

  static class Yearly {
    @DibsSchedule(name = "${schedule}", cron = "@yearly")
    void run() {}
  }

  static class Traced {
    @DibsHandler(queue = "traced")
    String run() {
      return Span.current().getSpanContext().getTraceId() + " " + Span.current().isRecording();
    }
  }

  record EndsInAStop(Site site, AtomicReference<DibsWorker> worker) {
    @DibsHandler(queue = "stopping")
    void run(Job<?> job) {
      job.progress("begun");
      site.until(() -> worker.get().state(), Worker.State.STOPPING::equals);
    }
  }

  @Test
  void aWrongHandlerStopsTheStartAndSaysWhy() {
    Map.of(
            TwoParameters.class,
                "TwoParameters.run cannot be a Dibs handler: it must take a payload",
            Later.class, "it is asynchronous",
            Twice.class, "already handles the queue q",
            NoManager.class, "needs one transaction manager",
            ReadOnly.class, "read-only",
            NoTime.class, "either cron or every",
            WantsPayload.class, "a schedule's job has none",
            Never.class, "never fires",
            Yearly.class, "${schedule}")
        .forEach(
            (bean, why) ->
                application
                    .withBean(bean)
                    .run(context -> assertThat(context).getFailure().hasStackTraceContaining(why)));
  }

  @Test
  void beansBackOff(Dibs own) {
    application
        .withBean(Dibs.class, () -> own)
        .withPropertyValues("dibs.worker.enabled=false")
        .run(
            context -> {
              assertThat(context).doesNotHaveBean(DibsWorker.class);
              assertThat(context).getBean(Dibs.class).isSameAs(own);
            });
  }

  @Test
  void theBuildsTimeOrdersReleasesAndTheLastScheduleGoesToo(Dibs dibs) {
    ApplicationContextRunner yearly = application.withBean(Yearly.class);
    builtAt("2027-02-01T00:00:00Z", yearly.withPropertyValues("schedule=new")).run(context -> {});
    builtAt("2027-01-01T00:00:00Z", yearly.withPropertyValues("schedule=old")).run(context -> {});
    var mine = Map.of("prefix", site.name);
    assertThat(dibs.call("list-schedules", mine).findValuesAsText("name"))
        .containsExactly(site.name + "/new");
    builtAt("2027-03-01T00:00:00Z", application)
        .run(
            context ->
                site.until(
                    () -> dibs.call("list-schedules", mine).get("schedules").size(), n -> n == 0));
  }

  @Test
  void withNoPrefixNoScheduleIsDeleted(Dibs dibs) {
    for (String release : new String[] {"-1", "-2"}) {
      application
          .withBean(Yearly.class)
          .withPropertyValues("dibs.schedules.prefix=", "schedule=" + site.name + release)
          .run(context -> assertThat(context).hasNotFailed());
    }
    assertThat(dibs.getSchedule(site.name + "-1").job().queue()).isEqualTo(site.name + "-1");
  }

  @Test
  void anOutageDoesNotStopTheStart() {
    application
        .withBean(Yearly.class)
        .withPropertyValues("schedule=s")
        .withBean(Dibs.class, StartTest::clientOfNoServer)
        .run(
            context ->
                site.until(context.getBean(DibsWorker.class)::state, Worker.State.AWAY::equals));
  }

  @Test
  void aStopWaitsForARunningHandler(Dibs dibs) {
    AtomicReference<DibsWorker> worker = new AtomicReference<>();
    AtomicReference<String> id = new AtomicReference<>();
    application
        .withBean(EndsInAStop.class, site, worker)
        .run(
            context -> {
              worker.set(context.getBean(DibsWorker.class));
              id.set(dibs.enqueue(new Enqueue("stopping")).id());
              site.until(
                  () -> String.valueOf(dibs.getJob(id.get()).progress()), "\"begun\""::equals);
            });
    assertThat(dibs.getJob(id.get()).state()).isEqualTo(Jobs.State.COMPLETED);
  }

  @Test
  void aHandlerContinuesTheTraceWithTheApplicationsSdk() {
    var spans = SimpleSpanProcessor.create(SpanExporter.composite());
    var tracers = SdkTracerProvider.builder().addSpanProcessor(spans).build();
    OpenTelemetry sdk = OpenTelemetrySdk.builder().setTracerProvider(tracers).build();
    application
        .withBean(OpenTelemetry.class, () -> sdk)
        .withBean(Traced.class)
        .run(
            context -> {
              Span span = sdk.getTracer("shop").spanBuilder("request").startSpan();
              try (var current = span.makeCurrent()) {
                String id = context.getBean(Dibs.class).enqueue(new Enqueue("traced")).id();
                assertThat(site.ended(id).result().asText())
                    .isEqualTo(span.getSpanContext().getTraceId() + " true");
              }
            });
  }

  @Test
  void anotherDatabaseCannotBeJoinedUnlessTheApplicationSaysNotTo() {
    site.database.execute("create database other");
    var other = new DriverManagerDataSource(site.server.jdbcUrl().replace("/postgres?", "/other?"));
    var manager = new DataSourceTransactionManager(other);
    var transaction = new TransactionTemplate(manager);
    var apart = application.withBean(DataSourceTransactionManager.class, () -> manager);
    Enqueue job = new Enqueue(site.name);

    apart.run(
        context ->
            assertThatThrownBy(
                    () -> transaction.execute(open -> context.getBean(Dibs.class).enqueue(job)))
                .hasMessageContainingAll(
                    "\"dibs\" does not exist", "dibs.join-transactions=false"));
    assertThat(site.jobs(site.name)).isEmpty();

    apart
        .withPropertyValues("dibs.join-transactions=false")
        .run(context -> transaction.execute(open -> context.getBean(Dibs.class).enqueue(job)));
    assertThat(site.jobs(site.name)).hasSize(1);
  }

  @Test
  void editorsLearnTheProperties() throws IOException {
    var starter = DibsWorker.class.getProtectionDomain().getCodeSource().getLocation();
    var metadata = URI.create("jar:" + starter + "!/META-INF/spring-configuration-metadata.json");
    try (var text = metadata.toURL().openStream()) {
      assertThat(new String(text.readAllBytes()))
          .contains("dibs.worker.concurrency", "Handlers that run at once");
    }
  }

  private static ApplicationContextRunner builtAt(String time, ApplicationContextRunner release) {
    Properties build = new Properties();
    build.setProperty("time", time);
    return release.withBean(BuildProperties.class, () -> new BuildProperties(build));
  }

  private static Dibs clientOfNoServer() {
    try (var closed = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return Dibs.builder()
          .url("http://127.0.0.1:" + closed.getLocalPort())
          .retryFor(Duration.ZERO)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
