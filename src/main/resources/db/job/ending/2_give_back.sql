-- The endings that do not complete a job.

-- The delay after the nth failure: doubling, up to a quarter longer at random, and up to a tenth
-- shorter than the maximum, so that jobs that failed together drift apart even there.
create or replace function dibs.backoff(p_failures integer, p_initial_ms bigint, p_max_ms bigint) returns interval
language sql as $$
  select dibs.millis(least(
    p_initial_ms * power(2::double precision, least(p_failures - 1, 60)) * (1 + random() / 4),
    p_max_ms * (1 - random() / 10)))
$$;

-- Enqueues a job in the onFailed queue of each of these, which have just failed for good.
create or replace function dibs.report_failures(p_ids bigint[], p_error text) returns void
language plpgsql as $$
begin
  perform dibs.add_jobs(array_agg(hook), array_agg(payload), p_traceparents => array_agg(traceparent), p_from_hook => true)
  from (
    select (select q.on_failed from dibs.queue q where q.name = j.queue) as hook, j.traceparent,
      format('{"id":"%s","queue":%s,"key":%s,"attempt":%s,"error":%s}', j.id, to_json(j.queue), coalesce(to_json(j.key), 'null'),
        (select e.attempts_used from dibs.ended e where e.job_id = j.id), coalesce(to_json(p_error), 'null')) as payload
    from dibs.job j where j.id = any (p_ids) and j.from_hook is null) failed
  where hook is not null
  having count(*) > 0;
end $$;

-- Ends claims that did not complete. The caller has locked them and their owners. The outcome is
-- 'failed', 'timed_out' or, using no attempt, 'released'. A null delay means the queue's backoff.
-- A release ends a job that was asked to stop, so that run is kept as an attempt, with no effect.
create or replace function dibs.give_back(
  p_ids bigint[], p_outcome text, p_error text, p_retry boolean, p_delay_ms bigint, p_no_effect boolean)
returns void language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_released constant boolean := p_outcome = 'released';
  v_lanes text[];
  v_owned bigint[];
  v_failed bigint[];
begin
  with held as (delete from dibs.claim c where c.job_id = any (p_ids) returning c.*),
  decided as materialized (
    select held.*, held.attempt - (v_released and not held.cancel_requested)::integer as attempts_used,
      case
        when held.cancel_requested then 'cancelled'
        when v_released or p_retry and held.attempt < held.last_attempt then 'waiting'
        else 'failed'
      end as state,
      v_now + coalesce(dibs.millis(p_delay_ms), (
        select dibs.backoff(held.attempt - held.attempts_forgiven, p.backoff_initial_ms, p.backoff_max_ms)
        from dibs.policy(held.queue) p)) as run_at
    from held),
  recorded as (
    insert into dibs.attempt (
      job_id, started_at, ended_at, attempt, token, no_effect, outcome, queue, executor, error, next_state, next_run_at, progress)
    select job_id, started_at, v_now, attempt, token, p_no_effect or v_released,
      case when v_released then 'failed' else p_outcome end, queue, executor,
      case when v_released then 'released after it was cancelled' else p_error end, state,
      case when state = 'waiting' then run_at end, progress
    from decided where not v_released or cancel_requested),
  waiting as (
    insert into dibs.ready (
      job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
    select d.job_id, d.run_at, j.priority, j.size_bytes, d.attempts_used, d.attempts_forgiven, d.queue, d.lane,
      j.max_attempts, d.owner
    from decided d, lateral (select * from dibs.job j where j.id = d.job_id offset 0) j
    where d.state = 'waiting'),
  finished as (
    insert into dibs.ended (job_id, ended_at, attempts_used, attempts_forgiven, state, queue, lane, owner)
    select job_id, v_now, attempts_used, attempts_forgiven, state, queue, lane, owner from decided where state <> 'waiting')
  select array_agg(lane) filter (where lane is not null),
    array_agg(job_id) filter (where owner is not null and state <> 'waiting'),
    array_agg(job_id) filter (where state = 'failed')
  into v_lanes, v_owned, v_failed from decided;

  if v_released then
    update dibs.job j set was_claimed = true where j.id = any (p_ids) and j.key is not null and j.was_claimed is null;
  end if;
  if v_failed is not null then
    perform dibs.report_failures(v_failed, p_error);
  end if;

  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  end if;
  if v_owned is not null then
    perform dibs.owner_jobs_ended(v_owned);
  end if;
end $$;

-- Before cancelled jobs are retried: a release uses no attempt, so the next claim gets the number of
-- the run that was kept for one.
create or replace function dibs.forget_released_runs(p_ids bigint[]) returns void
language plpgsql as $$
begin
  with forgotten as (
    delete from dibs.attempt a
    where a.job_id = any (p_ids) and a.next_state = 'cancelled' and a.no_effect and a.error = 'released after it was cancelled'
    returning a.job_id)
  update dibs.ended e set attempts_used = e.attempts_used - 1 where e.job_id = any (array(select job_id from forgotten));
end $$;

-- Locks the claim that a receipt holds, after its owner, and says whether there is one.
create or replace function dibs.lock_claim(p_id bigint, p_token uuid) returns boolean
language plpgsql as $$
declare
  v_owner constant bigint := (select c.owner from dibs.claim c where c.job_id = p_id and c.token = p_token);
begin
  if v_owner is not null then
    perform dibs.owner_lock(array[v_owner], false);
  end if;
  perform from dibs.claim c where c.job_id = p_id and c.token = p_token for update;
  return found;
end $$;

create or replace function dibs.end_attempt(
  p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean,
  out state text, out run_at timestamptz, out replayed boolean, out queue text)
language plpgsql as $$
begin
  replayed := not dibs.lock_claim(p_id, p_token);
  if not replayed then
    perform dibs.give_back(array[p_id], p_outcome, p_error, p_retry, p_retry_in_ms, p_no_effect);
  end if;
  select a.next_state, a.next_run_at, a.queue into state, run_at, queue
  from dibs.attempt a where a.job_id = p_id and a.token = p_token and a.outcome = p_outcome
  order by a.attempt desc limit 1;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
end $$;

create or replace function dibs.release_job(p_id bigint, p_token uuid, p_delay_ms bigint) returns text
language plpgsql as $$
begin
  if not dibs.lock_claim(p_id, p_token) then
    perform dibs.refuse_lost_claim();
  end if;
  perform dibs.give_back(array[p_id], 'released', null, true, coalesce(p_delay_ms, 0), false);
  return dibs.state_of(p_id);
end $$;

-- Gives back the jobs of a claim whose reply was never sent, unless a repeat of the call has been
-- answered with them. Says whether none is left running for it.
create or replace function dibs.undo_claim(p_executor text, p_ids bigint[], p_tokens uuid[]) returns boolean
language plpgsql as $$
declare
  v_owners constant bigint[] :=
    array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  v_held bigint[];
begin
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
  end if;
  v_held := array(
    select c.job_id from dibs.claim c
    where c.job_id = any (p_ids) and c.token = p_tokens[array_position(p_ids, c.job_id)] for update);
  perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  if exists (select from dibs.repeated_claim r where r.token = any (p_tokens)) then
    return false;
  end if;
  perform dibs.give_back(v_held, 'released', null, true, 0, false);
  return true;
end $$;

call dibs.pin_plans('end_attempt', 'release_job', 'undo_claim');
