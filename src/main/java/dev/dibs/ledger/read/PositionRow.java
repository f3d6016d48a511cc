package dev.dibs.ledger.read;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;

/** A row of dibs.position. */
@Entity
@Immutable
@Table(name = "position")
public class PositionRow {
  @Id String foldedName;
  String account;
  String token;
  boolean hasLocalPrices;
}
