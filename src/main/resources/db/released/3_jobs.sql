-- Claims and endings, with the result columns of revision 1.

create or replace function dibs.job_bodies(
  p_ids bigint[], out payloads text[], out keys text[], out groups text[], out scheduled_fors timestamptz[],
  out contexts text[])
language sql stable as $$ select payloads, keys, groups, scheduled_fors, contexts from dibs.read_bodies(p_ids) $$;

create or replace function dibs.claim_jobs(
  p_queue text, p_executor text, p_limit integer, p_max_held integer default null,
  p_lease_ms integer default null, p_request text default null, p_patient boolean default false,
  p_hint_priority integer default null, p_hint_due timestamptz default null, p_hint_id bigint default null,
  out ids bigint[], out tokens uuid[], out attempts integer[], out last_attempts integer[],
  out lease_untils timestamptz[], out payloads text[], out keys text[], out groups text[],
  out scheduled_fors timestamptz[], out contexts text[], out again boolean, out reap_first boolean,
  out hint_priority integer, out hint_due timestamptz)
language sql as $$
  select ids, tokens, attempts, last_attempts, lease_untils, payloads, keys, groups, scheduled_fors, contexts, again,
    reap_first, hint_priority, hint_due
  from dibs.claim_next(
    p_queue, p_executor, p_limit, p_max_held, p_lease_ms, p_request, p_patient, p_hint_priority, p_hint_due, p_hint_id)
$$;

create or replace function dibs.complete_shared(p_ids bigint[], p_tokens uuid[], p_results text[]) returns integer[]
language sql as $$ select places from dibs.complete_together(p_ids, p_tokens, p_results) $$;

create or replace function dibs.claim_shared(
  p_ids bigint[], p_tokens uuid[], p_results text[], p_queue text, p_lease_ms integer,
  p_executors text[], p_max_helds integer[], p_requests text[],
  p_hint_priority integer, p_hint_due timestamptz, p_hint_id bigint)
returns table (
  place integer, ids bigint[], tokens uuid[], attempts integer[], last_attempts integer[],
  lease_untils timestamptz[], payloads text[], keys text[], groups text[], scheduled_fors timestamptz[],
  contexts text[], again boolean, reap_first boolean, hint_priority integer, hint_due timestamptz)
language sql as $$
  select place, ids, tokens, attempts, last_attempts, lease_untils, payloads, keys, groups, scheduled_fors, contexts, again,
    reap_first, hint_priority, hint_due
  from dibs.claim_together(
    p_ids, p_tokens, p_results, p_queue, p_lease_ms, p_executors, p_max_helds, p_requests, p_hint_priority, p_hint_due, p_hint_id)
$$;

create or replace function dibs.fail_job(
  p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean,
  out state text, out run_at timestamptz, out replayed boolean)
language sql as $$
  select state, run_at, replayed from dibs.end_attempt(p_id, p_token, p_outcome, p_error, p_retry, p_retry_in_ms, p_no_effect)
$$;

create or replace function dibs.reap(
  p_queue text default null, p_executor text default null, out reaped integer, out more boolean, out next_due_at timestamptz)
language sql as $$
  select cardinality(queues), more, next_due_at from dibs.reap_claims(p_queue, case when p_queue is not null then p_executor end)
$$;

create or replace function dibs.push_targets(p_executor text)
returns table (
  queue text, url text, secret text, timeout_ms bigint, ack text, due boolean,
  next_due_at timestamptz, read_at timestamptz)
language sql as $$ select * from dibs.push_targets_among(p_executor, null) $$;
