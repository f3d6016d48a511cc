package dev.dibs.workflow.read;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;

/** The input of a row of dibs.workflow. */
@Entity
@Immutable
@Table(name = "workflow")
public class WorkflowInputRow {
  @Id long id;
  String input;
}
