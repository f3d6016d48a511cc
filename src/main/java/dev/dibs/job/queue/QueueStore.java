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
  Uni<List<QueueRow>> page(Page page) {
    return find("name > ?1 order by name", page.afterName()).range(0, page.limit()).list();
  }
}
