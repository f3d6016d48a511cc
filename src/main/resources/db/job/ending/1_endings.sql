-- How a claim ends. Deleting its row under the matching token is the fence: of all the calls that
-- race to end one claim, exactly one finds the row.

create or replace function dibs.refuse_lost_claim() returns void
language sql as $$ select dibs.refuse('claim_lost', 'receipt no longer holds its job') $$;

-- Completes the matching claims that have an owner, or those that have none, and returns their
-- places in the arrays.
create or replace function dibs.end_as_completed(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean)
returns integer[] language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_places integer[];
  v_lanes text[];
  v_held record;
begin
  -- For one job, starting the statement below would cost more than the work.
  if cardinality(p_ids) = 1 then
    delete from dibs.claim c where c.job_id = p_ids[1] and c.token = p_tokens[1] and (c.owner is not null) = p_owned
    returning c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.executor, c.started_at into v_held;
    if not found then
      return '{}';
    end if;
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result)
    values (p_ids[1], v_now, v_held.attempt, v_held.attempts_forgiven, 'completed', v_held.queue, v_held.owner,
      p_tokens[1], v_held.executor, v_held.started_at, p_results[1]);
    if v_held.lane is not null then
      perform dibs.touch_lanes(array[v_held.lane]);
    end if;
    return '{1}';
  end if;

  with held as (
    delete from dibs.claim c using (
      select * from unnest(p_ids, p_tokens, p_results) with ordinality given (id, token, result, place)
      order by id, place offset 0) given
    where c.job_id between given.id and given.id and c.token = given.token and (c.owner is not null) = p_owned
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.token, c.executor, c.started_at,
      given.result, given.place),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result)
    select job_id, v_now, attempt, attempts_forgiven, 'completed', queue, owner, token, executor, started_at, result
    from held)
  select coalesce(array_agg(place), '{}'), array_agg(lane) filter (where lane is not null) into v_places, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  return v_places;
end $$;

-- For each receipt, in order: 'completed' by this call, 'replayed', or 'lost'.
create or replace function dibs.complete_jobs(p_ids bigint[], p_tokens uuid[], p_results text[] default null)
returns text[] language plpgsql as $$
declare
  v_done integer[] := dibs.end_as_completed(p_ids, p_tokens, p_results, false);
  v_owned integer[];
  v_owners bigint[];
begin
  if cardinality(v_done) = cardinality(p_ids) then
    return array_fill('completed'::text, array[cardinality(p_ids)]);
  end if;

  v_owners := array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
    v_owned := dibs.end_as_completed(p_ids, p_tokens, p_results, true);
    if cardinality(v_owned) > 0 then
      perform dibs.owner_jobs_ended(array(select p_ids[place] from unnest(v_owned) place));
    end if;
    v_done := v_done || v_owned;
  end if;

  return array(
    select case
      when given.place = any (v_done) then 'completed'
      when given.token = (select e.token from dibs.ended e where e.job_id = given.id) then 'replayed'
      else 'lost'
    end
    from unnest(p_ids, p_tokens) with ordinality given (id, token, place));
end $$;

-- The delay after the nth failure: doubling, up to a quarter longer at random, and up to a tenth
-- shorter than the maximum, so that jobs that failed together drift apart even there.
create or replace function dibs.backoff(p_failures integer, p_initial_ms bigint, p_max_ms bigint) returns interval
language sql as $$
  select dibs.millis(least(
    p_initial_ms * power(2::double precision, least(p_failures - 1, 60)) * (1 + random() / 4),
    p_max_ms * (1 - random() / 10)))
$$;

-- Ends claims that did not complete. The caller has locked them and their owners. The outcome is
-- 'failed', 'timed_out' or, using no attempt, 'released'. A null delay means the queue's backoff.
create or replace function dibs.give_back(
  p_ids bigint[], p_outcome text, p_error text, p_retry boolean, p_delay_ms bigint, p_no_effect boolean)
returns void language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_released constant boolean := p_outcome = 'released';
  v_lanes text[];
  v_owned bigint[];
begin
  with held as (delete from dibs.claim c where c.job_id = any (p_ids) returning c.*),
  decided as materialized (
    select held.*, held.attempt - v_released::integer as attempts_used,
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
      job_id, started_at, ended_at, attempt, token, no_effect, outcome, queue, executor, error, next_state, next_run_at)
    select job_id, started_at, v_now, attempt, token, p_no_effect, p_outcome, queue, executor, p_error, state,
      case when state = 'waiting' then run_at end
    from decided where not v_released),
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
    array_agg(job_id) filter (where owner is not null and state <> 'waiting')
  into v_lanes, v_owned from decided;

  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  if v_owned is not null then
    perform dibs.owner_jobs_ended(v_owned);
  end if;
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

create or replace function dibs.fail_job(
  p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean,
  out state text, out run_at timestamptz, out replayed boolean)
language plpgsql as $$
begin
  replayed := not dibs.lock_claim(p_id, p_token);
  if not replayed then
    perform dibs.give_back(array[p_id], p_outcome, p_error, p_retry, p_retry_in_ms, p_no_effect);
  end if;
  select a.next_state, a.next_run_at into state, run_at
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

-- Extends leases. A claim that another transaction has locked is not awaited, so that one slow
-- ending cannot cost a worker its other jobs: it is reported as it stands, with `busy`.
create or replace function dibs.heartbeat(p_ids bigint[], p_tokens uuid[], p_lease_ms integer)
returns table (held boolean, busy boolean, lease_until timestamptz, cancel_requested boolean)
language plpgsql as $$
declare
  v_extended constant bigint[] := array(
    select locked.job_id from unnest(p_ids, p_tokens) given (id, token), lateral (
      select c.job_id from dibs.claim c where c.job_id = given.id and c.token = given.token
      for no key update skip locked) locked);
  v_now constant timestamptz := clock_timestamp();
begin
  update dibs.claim c set lease_until = v_now + dibs.millis(coalesce(p_lease_ms, c.lease_ms))
  where c.job_id = any (v_extended);
  return query
    select c.job_id is not null, c.job_id is not null and c.job_id <> all (v_extended), c.lease_until, c.cancel_requested
    from unnest(p_ids, p_tokens) given (id, token)
    left join lateral (select * from dibs.claim c where c.job_id = given.id and c.token = given.token offset 0) c on true;
end $$;

-- Times out expired claims: all of them, or those of one queue and one executor. It skips what is
-- locked, since that claim is ending or being extended anyway.
create or replace function dibs.reap(
  p_queue text default null, p_executor text default null,
  out reaped integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  c_limit constant integer := 1000;
  v_now constant timestamptz := clock_timestamp();
  v_expired bigint[];
  v_owners bigint[];
begin
  if p_queue is null then
    -- The condition on job_id reads through the index, which passes dead rows faster than the heap.
    v_expired := array(select c.job_id from dibs.claim c where c.job_id > 0 and c.lease_until < v_now);
  else
    v_expired := array(
      select c.job_id from dibs.claim c where c.queue = p_queue and c.lease_until < v_now
      union all
      select c.job_id from dibs.claim c where c.executor = p_executor and c.lease_until < v_now);
  end if;
  reaped := 0;
  more := false;

  if cardinality(v_expired) > 0 then
    v_owners := array(
      select distinct owner from (
        select c.owner from dibs.claim c where c.job_id = any (v_expired) and c.owner is not null limit c_limit + 1) owned);
    if cardinality(v_owners) > 0 then
      v_owners := dibs.owner_lock(v_owners, true);
    end if;
    v_expired := array(
      select c.job_id from dibs.claim c
      where c.job_id = any (v_expired) and c.lease_until < v_now and (c.owner is null or c.owner = any (v_owners))
      limit c_limit + 1 for update skip locked);
    more := cardinality(v_expired) > c_limit;
    reaped := least(cardinality(v_expired), c_limit);
    perform dibs.give_back(v_expired[1:c_limit], 'timed_out', 'the lease expired', true, 0, false);
  end if;
  if p_queue is null then
    select min(c.lease_until) into next_due_at from dibs.claim c where c.job_id > 0;
  end if;
end $$;

-- For SQL callers: raises unless this very call completes the job, so that the caller's own writes
-- commit exactly once. Returns the job's id.
create or replace function dibs.complete(receipt text, result anycompatible default null::text) returns text
language plpgsql as $$
declare
  v_id constant text := split_part(receipt, '.', 1);
begin
  perform dibs.check_json('result', result::text);
  if receipt is null or receipt !~ '^[1-9][0-9]{0,17}\.[0-9a-f]{32}$' then
    perform dibs.refuse_lost_claim();
  end if;
  if (dibs.complete_jobs(array[v_id::bigint], array[split_part(receipt, '.', 2)::uuid], array[result::text]))[1] <> 'completed' then
    perform dibs.refuse_lost_claim();
  end if;
  return v_id;
end $$;

call dibs.pin_plans('complete_jobs', 'fail_job', 'release_job', 'heartbeat', 'reap');
