package dev.dibs.commit;

import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.ledger.Side;
import dev.dibs.ledger.post.Post;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction to post, with the jobs that exist only if it is created. */
public record PostRequest(
    @Nullable String account,
    String token,
    Side side,
    BigDecimal quantity,
    BigDecimal unitPrice,
    @Nullable BigDecimal localUnitPrice,
    @Nullable BigDecimal fee,
    @Nullable BigDecimal localFee,
    @Nullable LocalDate date,
    @Nullable String key,
    @Nullable List<EnqueueRequest> enqueue) {
  public PostRequest {
    // Checked while the request is being read, so that a refusal gets the item's path.
    var unused =
        new Post(
            account, token, side, quantity, unitPrice, localUnitPrice, fee, localFee, date, key);
  }

  Post toPost() {
    return new Post(
        account, token, side, quantity, unitPrice, localUnitPrice, fee, localFee, date, key);
  }

  List<EnqueueRequest> jobs() {
    return enqueue == null ? List.of() : enqueue;
  }

  /** The posts and their jobs, which count together toward a batch's limit. */
  static int countItems(List<PostRequest> posts) {
    return posts.stream().mapToInt(post -> 1 + post.jobs().size()).sum();
  }
}
