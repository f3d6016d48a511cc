package dev.dibs.guard;

import dev.dibs.api.json.Wire;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Logs what the guard finds and does, and repeats itself at most once a minute. */
@Singleton
class GuardLog {
  private static final Logger LOG = Logger.getLogger(GuardLog.class);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Map<String, Long> lastSaidNanos = new HashMap<>();

  void finding(Finding finding) {
    String label = Wire.nameOf(finding.kind()) + " " + Wire.nameOf(finding.severity());
    // A lasting finding differs from round to round only in its figures.
    String subject = finding.pid() + " " + finding.table() + " " + finding.slot();
    String topic = label + subject + finding.detail().replaceAll("[0-9.]+", "");
    seldom(topic, label + ": " + finding.detail() + " " + finding.advice());
  }

  synchronized void seldom(String topic, String message) {
    long now = System.nanoTime();
    lastSaidNanos.values().removeIf(said -> now - said > QUIET_NANOS);
    if (lastSaidNanos.putIfAbsent(topic, now) == null) {
      say(message);
    }
  }

  /** The names of roles and tables may hold line breaks, which must not start a line of the log. */
  void say(String message) {
    LOG.warn("Guard: " + message.replaceAll("\\p{Cc}", "?"));
  }
}
