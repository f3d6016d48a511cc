package dev.dibs.job.claim;

import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.Arrays;

/**
 * The jobs that one call gets of those that a statement claimed.
 *
 * @param row the columns of dibs.claimed, and those of dibs.read_bodies if they were read
 * @param from the index of its first job in the row's arrays
 * @param to the index after its last
 */
record Share(Row row, int from, int to) {
  static Share all(Row row) {
    Long[] ids = row.getArrayOfLongs("ids");
    return new Share(row, 0, ids == null ? 0 : ids.length);
  }

  boolean isEmpty() {
    return from == to;
  }

  Tuple ids() {
    return Tuple.tuple().addValue(Arrays.copyOfRange(row.getArrayOfLongs("ids"), from, to));
  }

  Tuple idsAndTokens() {
    return ids().addValue(Arrays.copyOfRange(row.getArrayOfUUIDs("tokens"), from, to));
  }

  long bytes() {
    return Arrays.stream(row.getArrayOfIntegers("sizes"), from, to).mapToLong(size -> size).sum();
  }
}
