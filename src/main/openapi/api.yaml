# What all functions share. CONTRIBUTING.md has the format of these files.
errors:
  invalid_request: Malformed JSON, or a missing, unknown or out-of-range field.
  unauthenticated: No valid API key.
  forbidden: The key does not allow this, or a server with no keys refuses where the request came from.
  not_found: No such function or thing.
  method_not_allowed: Not a POST.
  claim_lost: The receipt no longer holds its job.
  wrong_state: The thing's state does not allow this.
  backdated: The date is before the position's latest.
  insufficient_balance: The position would hold less than nothing.
  currency_mismatch: The position is kept in another currency.
  key_reused: The key belongs to a transaction with other values.
  too_large: Over a size limit.
  internal: A fault in Dibs. The log has the cause.
  timeout: A statement or a wait for a lock took too long. Nothing was written; try again after `Retry-After`.
  overloaded: Too busy. Nothing was written; try again after `Retry-After`.
  unavailable: The outcome is unknown. Repeat the call with the same key or receipt.

schemas:
  Problem:
    status: ["The HTTP status.", 400]
    title: ["The status's title.", Bad Request]
    code: ["The kind of error, for programs.", invalid_request]
    detail: ["Names the field or the cause, for people.", "dealy is not a known field; did you mean delay?"]
  PageRequest:
    limit: ["The most items in the page, up to 1,000. By default 100.", 50]
    cursor: ["The `cursor` of the page before. Leave it out for the first page.", null]
  PageReply:
    cursor: ["Opaque. Send it to get the next page. Null at the end.", null]
