package dev.dibs.job.admin;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** A row of the view dibs.job_state. */
@Entity
@Immutable
@Table(name = "job_state")
public class JobStateRow {
  @Id long id;
  String queue;
  String state;
  boolean hasEnded;
  @Nullable String executor;
}
