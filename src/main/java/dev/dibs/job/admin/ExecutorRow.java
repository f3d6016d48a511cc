package dev.dibs.job.admin;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.hibernate.annotations.Immutable;

/** A row of the view dibs.executor_status. */
@Entity
@Immutable
@Table(name = "executor_status")
public class ExecutorRow {
  @Id String name;
  int running;
  int queueCount;
  Instant oldestStartedAt;
  Instant firstLeaseUntil;
}
