package dev.dibs.spring;

import dev.dibs.client.Dibs;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Schedules;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the schedules in Dibs those of the code. An outage delays that, and not the application.
 */
final class DeclaredSchedules {
  private static final Log log = LogFactory.getLog(DeclaredSchedules.class);
  private static final Duration PAUSE = Duration.ofSeconds(5);

  private final Dibs dibs;
  private final String prefix;
  private final @Nullable Long version;
  private final List<Schedules.SetSchedule> schedules;
  private final Thread retries = new Thread(this::keepTrying, "dibs-schedules");
  private volatile @Nullable RuntimeException failure;

  DeclaredSchedules(
      Dibs dibs, String prefix, @Nullable Long version, List<Schedules.SetSchedule> schedules) {
    this.dibs = dibs;
    this.prefix = prefix;
    this.version = version;
    this.schedules = schedules;
    retries.setDaemon(true);
  }

  /** Throws IllegalStateException if Dibs refuses them. */
  void start() {
    // An application that only deletes does not wait for that.
    if (schedules.isEmpty() || !trySet()) {
      retries.start();
    }
  }

  void stop() {
    retries.interrupt();
  }

  /** Why they have not been set. */
  @Nullable RuntimeException failure() {
    return failure;
  }

  private void keepTrying() {
    try {
      while (!trySet()) {
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    } catch (IllegalStateException refused) {
      failure = refused;
      log.error(refused.getMessage());
    }
  }

  /** Returns false if it is worth another try. */
  private boolean trySet() {
    try {
      set();
      failure = null;
      return true;
    } catch (DibsException e) {
      if (e.status() == 403 && schedules.isEmpty()) {
        // An application with no schedules needs no key that may manage them.
        log.info("The key may not delete the schedules under " + prefix + ", if there are any");
        return true;
      } else if (List.of(400, 401, 403, 413).contains(e.status())) {
        throw new IllegalStateException("Dibs refused the schedules: " + e.getMessage(), e);
      } else if (failure == null && !schedules.isEmpty()) {
        log.warn("The schedules will be set once Dibs answers: " + e.getMessage());
        failure = e;
      }
      return false;
    }
  }

  private void set() {
    if (prefix.isEmpty()) {
      schedules.forEach(dibs::setSchedule);
      return;
    }
    Schedules.SetSchedules request = new Schedules.SetSchedules(prefix, schedules);
    var reply = dibs.setSchedules(version == null ? request : request.version(version));
    if (!reply.deleted().isEmpty()) {
      log.info("Deleted the schedules that left the code: " + reply.deleted());
    }
    if (reply.set().size() < schedules.size()) {
      log.warn("The schedules under " + prefix + " stay those of a version after " + version);
    }
  }
}
