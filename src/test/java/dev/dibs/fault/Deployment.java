package dev.dibs.fault;

import dev.dibs.testing.database.Sql;
import java.util.List;

/** What a run needs of the instances and the database that it works on. */
public interface Deployment {
  List<Node> nodes();

  /** A superuser's connection to the server that accepts writes. */
  Sql connect();
}
