package dev.dibs.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import dev.dibs.bench.Load;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** db-scheduler's side of the {@link Peer} protocol. */
public final class DbSchedulerPeer {
  private final HikariDataSource pool = new HikariDataSource();
  private final AtomicLong ids = new AtomicLong();
  private final BlockingQueue<Long> startedAt = new LinkedBlockingQueue<>();
  private final OneTimeTask<String> task =
      Tasks.oneTime("bench", String.class)
          .execute((instance, context) -> startedAt.add(System.nanoTime()));

  private DbSchedulerPeer(URI url) {
    String[] login = url.getUserInfo().split(":", 2);
    pool.setJdbcUrl("jdbc:postgresql://" + url.getHost() + ":" + port(url) + url.getPath());
    pool.setUsername(login[0]);
    pool.setPassword(login.length > 1 ? login[1] : "");
    pool.addDataSourceProperty("reWriteBatchedInserts", "true");
    pool.setMaximumPoolSize(10);
  }

  public static void main(String[] arguments) throws Exception {
    var peer = new DbSchedulerPeer(URI.create(System.getenv("DATABASE_URL")));
    if (arguments.length > 0) {
      peer.scheduler(1, () -> {}).start();
      peer.startedAt.take();
    }
    System.out.println("ready");
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      System.out.println(
          peer.obey(line.split(" ")).stream()
              .map(String::valueOf)
              .collect(Collectors.joining(" ")));
    }
    System.exit(0);
  }

  private List<Double> obey(String[] words) throws Exception {
    int[] numbers = Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray();
    startedAt.clear();
    return switch (words[0]) {
      case "enqueue" -> enqueue(numbers[0], numbers[1], numbers[2]);
      case "drain" -> drain(numbers[0], numbers[2]);
      default -> wake(numbers[0]);
    };
  }

  private List<Double> enqueue(int jobs, int batch, int producers) throws Exception {
    SchedulerClient client = SchedulerClient.Builder.create(pool, task).build();
    var left = new AtomicInteger(jobs);
    long began = System.nanoTime();
    Load.inParallel(
        producers,
        producer -> {
          for (int count = Load.take(left, batch); count > 0; count = Load.take(left, batch)) {
            List<TaskInstance<?>> instances = new ArrayList<>();
            while (instances.size() < count) {
              instances.add(newInstance());
            }
            if (batch == 1) {
              client.scheduleIfNotExists(instances.get(0), Instant.now());
            } else {
              client.scheduleBatch(instances, Instant.now());
            }
          }
        });
    return List.of(Load.secondsSince(began));
  }

  private List<Double> drain(int jobs, int workers) throws InterruptedException {
    var completed = new Semaphore(0);
    Scheduler scheduler = scheduler(workers, completed::release);
    var watch = new Tenths.Watch(jobs);
    scheduler.start();
    for (int tenth = 0; tenth < 10; tenth++) {
      completed.acquire(jobs / 10);
      watch.add(jobs / 10);
    }
    scheduler.stop();
    Load.expect("jobs started", jobs, startedAt.size());
    return watch.finish().doneAt();
  }

  private List<Double> wake(int samples) throws InterruptedException {
    Scheduler scheduler = scheduler(8, () -> {});
    scheduler.start();
    var random = new Random(samples);
    List<Double> millis = new ArrayList<>();
    while (millis.size() < samples) {
      Thread.sleep(5L + random.nextInt(5));
      long sent = System.nanoTime();
      scheduler.scheduleIfNotExists(newInstance(), Instant.now());
      millis.add((startedAt.take() - sent) / 1e6);
    }
    scheduler.stop();
    return millis;
  }

  private Scheduler scheduler(int threads, Runnable onCompletion) {
    return Scheduler.create(pool, task)
        .schedulerName(new SchedulerName.Fixed("bench"))
        .threads(threads)
        .pollUsingLockAndFetch(4.0, 20.0)
        .pollingInterval(Duration.ofMillis(100))
        .enableImmediateExecution()
        .addSchedulerListener(
            new AbstractSchedulerListener() {
              @Override
              public void onExecutionComplete(ExecutionComplete execution) {
                onCompletion.run();
              }
            })
        .build();
  }

  private TaskInstance<String> newInstance() {
    return task.instance(Long.toString(ids.incrementAndGet()), Contender.PAYLOAD);
  }

  private static int port(URI url) {
    return url.getPort() < 0 ? 5432 : url.getPort();
  }
}
