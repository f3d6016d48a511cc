package dev.dibs.ledger.read;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.ledger.Balance;
import dev.dibs.ledger.Position;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads positions. */
@Singleton
class PositionStore implements PanacheRepositoryBase<PositionRow, String> {
  /** The rows found for a position. If there are none, a misspelt token is refused instead. */
  <T> Uni<List<T>> unlessMisspelt(Position position, List<T> found) {
    if (!found.isEmpty()) {
      return Uni.createFrom().item(found);
    }
    return getSession()
        .chain(
            session ->
                session
                    .createNativeQuery("select dibs.spelling_fault(?1, ?2)", String.class)
                    .setParameter(1, position.account())
                    .setParameter(2, position.token())
                    .getSingleResultOrNull())
        .map(
            fault -> {
              if (fault != null) {
                throw new Problem(ErrorCode.INVALID_REQUEST, fault);
              }
              return found;
            });
  }

  /** A position's balance before its first transaction, whether or not it has had one since. */
  Uni<Balance> emptyBalance(Position position, @Nullable LocalDate date) {
    return list("account = ?1 and token = ?2", position.account(), position.token())
        .map(found -> (found.isEmpty() ? new PositionRow() : found.get(0)).empty(position, date));
  }

  Uni<List<BalanceFunctions.Account>> accounts(
      String prefix, String teamPrefix, String after, int limit) {
    String hql =
        "select p.account, count(*) from PositionRow p where p.account > ?1"
            + " and p.account between ?2 and ?3 and p.account between ?4 and ?5 group by p.account order by p.account";
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(hql, Object[].class)
                    .setParameter(1, after)
                    .setParameter(2, prefix)
                    .setParameter(3, Position.lastNameWith(prefix))
                    .setParameter(4, teamPrefix)
                    .setParameter(5, Position.lastNameWith(teamPrefix))
                    .setMaxResults(limit)
                    .getResultList())
        .map(
            rows ->
                rows.stream()
                    .map(row -> new BalanceFunctions.Account((String) row[0], (Long) row[1]))
                    .toList());
  }
}
