package dev.dibs.workflow.read;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;

/** A row of the view dibs.workflow_step_result. A read takes one workflow's steps that have one. */
@Entity
@Immutable
@Table(name = "workflow_step_result")
public class StepResultRow {
  @Id int stepNo;
  long workflowId;
  String result;
}
