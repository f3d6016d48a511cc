package dev.dibs.job.queue;

import dev.dibs.api.json.Page;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;

/** Reads queues. */
@Singleton
class QueueStore implements PanacheRepositoryBase<QueueRow, String> {
  /** One more than the page holds, to tell whether another follows. */
  Uni<List<QueueRow>> page(Page page, String prefix, String callersPrefix) {
    return find(
            "name > ?1 and left(name, length(?2)) = ?2 and left(name, length(?3)) = ?3 order by name",
            page.afterName(),
            prefix,
            callersPrefix)
        .range(0, page.limit())
        .list();
  }
}
