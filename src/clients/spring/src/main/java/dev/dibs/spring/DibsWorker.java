package dev.dibs.spring;

import dev.dibs.client.Dibs;
import dev.dibs.client.Worker;
import dev.dibs.client.api.Schedules;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.info.BuildProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/** Runs the application's handlers, from its start to its graceful stop. */
public final class DibsWorker implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
  /** Just after the web server's graceful stop, so that requests and handlers end side by side. */
  private static final int PHASE = DEFAULT_PHASE - 1025;

  private final Dibs dibs;
  private final DibsProperties properties;
  private final ConfigurableApplicationContext context;
  private volatile @Nullable Run run;
  private volatile boolean running;

  private record Run(Worker worker, DeclaredSchedules schedules) {}

  DibsWorker(Dibs dibs, DibsProperties properties, ConfigurableApplicationContext context) {
    this.dibs = dibs;
    this.properties = properties;
    this.context = context;
  }

  /** The worker's state. With no handlers it stays {@code NEW}. */
  public Worker.State state() {
    Run current = run;
    return current == null ? Worker.State.NEW : current.worker().state();
  }

  /** Why the worker has failed or is away, or else why the schedules have not been set. */
  public Optional<RuntimeException> failure() {
    return Optional.ofNullable(run)
        .flatMap(
            current ->
                current
                    .worker()
                    .failure()
                    .or(() -> Optional.ofNullable(current.schedules().failure())));
  }

  /** A worker stops for good, so each start makes another. */
  @Override
  public void start() {
    Worker worker = newWorker(properties.worker());
    String prefix = prefix();
    List<Schedules.SetSchedule> declared =
        new Declarations(
                dibs, worker, context.getBeanFactory(), properties.joinTransactions(), prefix)
            .addAll();
    context
        .getBeanProvider(DibsWorkerCustomizer.class)
        .orderedStream()
        .forEach(customizer -> customizer.customize(worker));
    DeclaredSchedules schedules = new DeclaredSchedules(dibs, prefix, version(), declared);
    schedules.start();
    if (!worker.queues().isEmpty()) {
      worker.start();
    }
    run = new Run(worker, schedules);
    running = true;
  }

  /** Ends the claiming at once, while the web server still serves its last requests. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    Run current = run;
    if (current != null && event.getApplicationContext() == context) {
      current.worker().stop();
    }
  }

  /** Waits for the handlers, since Spring closes the beans that they use next. */
  @Override
  public void stop() {
    Run current = run;
    if (current != null) {
      current.schedules().stop();
      current.worker().close();
    }
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  private Worker newWorker(DibsProperties.Worker settings) {
    Worker worker =
        dibs.worker()
            .concurrency(settings.concurrency())
            .prefetch(settings.prefetch())
            .lease(settings.lease())
            .grace(settings.grace());
    Optional.ofNullable(settings.timeout()).ifPresent(worker::timeout);
    Optional.ofNullable(settings.executor()).ifPresent(worker::executor);
    Optional.ofNullable(settings.maxHeld()).ifPresent(worker::maxHeld);
    return worker;
  }

  private String prefix() {
    String name = context.getEnvironment().getProperty("spring.application.name", "");
    return Optional.ofNullable(properties.schedules().prefix())
        .orElse(name.isEmpty() ? "" : name + "/");
  }

  private @Nullable Long version() {
    Optional<Long> built =
        Optional.ofNullable(context.getBeanProvider(BuildProperties.class).getIfUnique())
            .map(BuildProperties::getTime)
            .map(Instant::getEpochSecond);
    return Optional.ofNullable(properties.schedules().version()).or(() -> built).orElse(null);
  }
}
