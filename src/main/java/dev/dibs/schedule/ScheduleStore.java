package dev.dibs.schedule;

import dev.dibs.api.json.Page;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;

/** Reads schedules. Its methods belong inside {@code Reads.run}. */
@Singleton
class ScheduleStore implements PanacheRepositoryBase<ScheduleRow, String> {
  /** The most that a schedule adds to a reply besides its payload. */
  private static final int OTHER_FIELDS_BYTES = 4500;

  private static final String WANTED =
      "name > ?1 and name >= ?2 and left(name, length(?2)) = ?2"
          + " and name >= ?3 and left(name, length(?3)) = ?3 order by name";
  private static final String PAYLOAD_SIZES =
      "select coalesce(octet_length(payload), 0) from ScheduleRow where " + WANTED;

  record Rows(List<ScheduleRow> rows, boolean more) {}

  /** Asks for the sizes first, so that no more payloads are loaded than one reply can carry. */
  Uni<Rows> page(Page page, String teamPrefix, String prefix) {
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(PAYLOAD_SIZES, Integer.class)
                    .setParameter(1, page.afterName())
                    .setParameter(2, teamPrefix)
                    .setParameter(3, prefix)
                    .setMaxResults(page.limit() + 1)
                    .getResultList())
        .chain(
            sizes ->
                find(WANTED, page.afterName(), teamPrefix, prefix)
                    .range(0, Math.max(1, fitting(page.items(sizes))) - 1)
                    .list()
                    .map(rows -> new Rows(rows, sizes.size() > rows.size())));
  }

  private static int fitting(List<Integer> payloadSizes) {
    int count = 0;
    long bytes = 0;
    for (int size : payloadSizes) {
      bytes += size + OTHER_FIELDS_BYTES;
      count += bytes <= Page.REPLY_BUDGET_BYTES ? 1 : 0;
    }
    return count;
  }
}
