package dev.dibs.job.admin;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.hibernate.annotations.Immutable;

/** A row of dibs.job_key. */
@Entity
@Immutable
@Table(name = "job_key")
public class JobKeyRow {
  @Id long jobId;
  String queue;
  String key;
  Instant periodStart;
}
