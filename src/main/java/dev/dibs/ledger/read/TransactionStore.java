package dev.dibs.ledger.read;

import dev.dibs.ledger.Position;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Collectors;

/** Reads the journal. */
@Singleton
class TransactionStore implements PanacheRepositoryBase<TransactionRow, Long> {
  private static final String OF_POSITION =
      "from TransactionRow t where t.account = ?1 and t.token = ?2 and t.place > ?3 order by t.place";
  private static final String OF_ACCOUNT =
      "from TransactionRow t where t.account = ?1 and (t.date, t.id) > (?2, ?3) order by t.date, t.id";
  private static final String VERSIONS =
      "from VersionRow v where v.transactionId in ?1 order by v.number";

  Uni<List<TransactionRow>> ofPosition(Position position, long afterPlace, int limit) {
    return find(OF_POSITION, position.account(), position.token(), afterPlace)
        .range(0, limit - 1)
        .list();
  }

  Uni<List<TransactionRow>> ofAccount(
      String account, LocalDate afterDate, long afterId, int limit) {
    return find(OF_ACCOUNT, account, afterDate, afterId).range(0, limit - 1).list();
  }

  Uni<List<Transaction>> withCorrections(List<TransactionRow> rows) {
    return versions(rows.stream().filter(row -> row.corrections > 0).map(row -> row.id).toList())
        .map(
            versions ->
                versions.stream().collect(Collectors.groupingBy(version -> version.transactionId)))
        .map(
            byId ->
                rows.stream()
                    .map(row -> row.toTransaction(byId.getOrDefault(row.id, List.of())))
                    .toList());
  }

  private Uni<List<VersionRow>> versions(List<Long> ids) {
    if (ids.isEmpty()) {
      return Uni.createFrom().item(List.of());
    }
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(VERSIONS, VersionRow.class)
                    .setParameter(1, ids)
                    .getResultList());
  }
}
