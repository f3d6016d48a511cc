package dev.dibs.workflow.read;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;

/** A row of the view dibs.workflow_keyed_name. */
@Entity
@Immutable
@Table(name = "workflow_keyed_name")
public class KeyedNameRow {
  @Id String name;
}
