-- A job's checkpoints as a JSON object. Null if it has none, or has completed.
create or replace function dibs.checkpoints_of(p_job_id bigint) returns text
language plpgsql stable as $$
begin
  return (
    select '{' || string_agg(to_json(k.name)::text || ':' || k.value, ',' order by k.place) || '}'
    from dibs.checkpoint k
    where k.job_id = p_job_id and (select e.state from dibs.ended e where e.job_id = p_job_id) is distinct from 'completed');
end $$;

create or replace function dibs.context_of(p_job_id bigint) returns text
language plpgsql stable as $$
begin
  return dibs.owner_context(p_job_id);
end $$;

-- The text of the given jobs, in their order. A job that is gone has a null payload.
create or replace function dibs.read_bodies(
  p_ids bigint[],
  out payloads text[], out keys text[], out groups text[], out scheduled_fors timestamptz[], out contexts text[], out created_ats timestamptz[], out parent_ids bigint[], out traceparents text[], out checkpoints text[])
language plpgsql stable as $$
begin
  select array_agg(j.payload), array_agg(j.key), array_agg(j.group_name), array_agg(j.scheduled_for),
    array_agg(case when j.owner is not null then dibs.context_of(j.id) end), array_agg(j.created_at),
    array_agg(j.parent_id), array_agg(j.traceparent),
    array_agg(case when j.checkpoint_count is not null then dibs.checkpoints_of(j.id) end)
  into payloads, keys, groups, scheduled_fors, contexts, created_ats, parent_ids, traceparents, checkpoints
  from (select unnest(p_ids) as id) wanted
  left join lateral (select * from dibs.job j where j.id = wanted.id offset 0) j on true;
end $$;

-- How much of its jobs' text a claim sends before its commit. It fits the socket's buffer: a backend
-- that is sending to a frozen client would keep its locks.
create or replace function dibs.inline_bytes() returns integer language sql immutable as $$ select 65536 $$;

-- How a claim's row names the call that made it.
create or replace function dibs.request_of(p_request text, p_queue text) returns text
language sql immutable as $$ select p_request || chr(31) || p_queue $$;

-- Whether the queue, or one of the executors, has a claim to reap.
create or replace function dibs.has_expired(p_queue text, p_executors text[]) returns boolean
language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
begin
  return exists (select from dibs.claim c where c.queue = p_queue and c.lease_until < v_now)
    or exists (select from (select distinct unnest(p_executors) as name) e, dibs.held_by(e.name) c where c.lease_until < v_now);
end $$;

-- About once in 200 jobs, without a counter to keep.
create or replace function dibs.is_time_to_mark(p_jobs integer) returns boolean
language sql as $$ select random() * 200 < p_jobs $$;

-- A worker that dies takes all the jobs that it holds along, and nobody knows which one was the
-- cause. Two rules keep the others from failing for good. First, a job that cannot afford to lose
-- an attempt, or has lost one this way, is claimed tentatively, so it risks nothing until it begins.
create or replace function dibs.is_tentative(p_crashes integer, p_attempt integer, p_last_attempt integer) returns boolean
language sql immutable as $$ select p_crashes > 0 or p_attempt >= p_last_attempt $$;

-- Second, a job runs with no other beside it after two crashes, and on its last attempt after one.
create or replace function dibs.must_run_alone(p_crashes integer, p_attempt integer, p_last_attempt integer) returns boolean
language sql immutable as $$ select p_crashes > 1 or p_crashes > 0 and p_attempt >= p_last_attempt $$;

-- Whether this try of a named claim may go on. A claim that does not wait ends the waiting ones of
-- its name. The caller holds the executor's lock, so those cannot take a job after that commit.
create or replace function dibs.settle_waits(p_executor text, p_request text, p_wait_id uuid) returns boolean
language plpgsql as $$
begin
  if p_wait_id is null then
    update dibs.waiting_claim w set ended = true where w.executor = p_executor and w.request = p_request;
    return true;
  end if;
  return (select w.ended from dibs.waiting_claim w
    where w.executor = p_executor and w.request = p_request and w.wait_id = p_wait_id) is not true;
end $$;

-- Claims up to p_limit jobs, and answers in parallel arrays, which are null if there is none.
--   p_request    names the call, so that a repeat gets the same jobs
--   p_others   the call's other queues. A repeat is answered from whichever served it, named in `queue`
--   p_patient    rather answer `again` than choose from lanes that are behind
--   p_ahead      how many of p_limit the worker only fetches ahead. Null for one that does not know
--                of tentative claims
--   p_wait_id    tells this call apart from its repeats, if it is named and may wait
--   again        nothing was claimed because lanes are behind; each call brings them nearer
--   reap_first   nothing was claimed, and the queue or the executor has an expired claim
--   payloads…    null for a large reply, which the caller reads with dibs.read_bodies after the commit
create or replace function dibs.claim_next(
  p_queue text, p_executor text, p_limit integer, p_max_held integer default null,
  p_lease_ms integer default null, p_request text default null, p_patient boolean default false,
  p_hint_priority integer default null, p_hint_due timestamptz default null, p_hint_id bigint default null,
  p_others text[] default null, p_budget_bytes integer default 4980736,
  p_ahead integer default null, p_wait_id uuid default null,
  out queue text, out ids bigint[], out tokens uuid[], out attempts integer[], out last_attempts integer[],
  out lease_untils timestamptz[], out tentative_ids bigint[], out alone_ids bigint[],
  out payloads text[], out keys text[], out groups text[], out scheduled_fors timestamptz[], out contexts text[], out created_ats timestamptz[], out parent_ids bigint[], out traceparents text[],
  out checkpoints text[], out progresses text[], out again boolean, out reap_first boolean, out hint_priority integer, out hint_due timestamptz)
language plpgsql as $$
declare
  v_request constant text := dibs.request_of(p_request, p_queue);
  v_policy record;
  v_queue_capped boolean;
  v_executor_capped boolean;
  v_counted_slowly boolean := false;
  v_now timestamptz;
  v_room integer := p_limit;
  v_picked bigint[] := '{}';
  v_lanes text[];
  v_bytes bigint;
  v_last_id bigint;
  v_bodies record;
  v_repeated bigint[];
  v_serial bigint;
begin
  queue := p_queue;
  again := false;
  reap_first := false;
  perform pg_advisory_xact_lock_shared(dibs.lock_key('policy', p_queue));
  select * into v_policy from dibs.policy(p_queue);
  v_executor_capped := p_max_held is not null or v_policy.executor_concurrency is not null;
  v_queue_capped := v_policy.concurrency is not null or v_policy.rate_count is not null;

  -- Lock now and count in later statements, whose snapshots see what the last holder committed.
  if v_executor_capped or p_request is not null then
    perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  else
    perform pg_advisory_xact_lock_shared(dibs.lock_key('executor', p_executor));
  end if;
  if p_request is not null then
    if not dibs.settle_waits(p_executor, p_request, p_wait_id) then
      return;
    end if;
    v_repeated := array(
      select c.job_id from dibs.held_by(p_executor) c
      where c.request = v_request or c.queue = any (p_others) and c.request = dibs.request_of(p_request, c.queue));
    if cardinality(v_repeated) > 0 then
      select coalesce(min(c.queue), p_queue), array_agg(c.job_id), array_agg(c.token), array_agg(c.attempt), array_agg(c.last_attempt),
        array_agg(c.lease_until), array_agg(c.progress), array_agg(c.job_id) filter (where c.tentative),
        array_agg(c.job_id) filter (where dibs.must_run_alone(c.crashes, c.attempt, c.last_attempt))
      into queue, ids, tokens, attempts, last_attempts, lease_untils, progresses, tentative_ids, alone_ids
      from (
        -- One name may have been used for each of the queues alone; the first claim answers then.
        select c.*, rank() over (order by c.serial, c.queue) as nth from dibs.claim c
        where c.job_id = any (v_repeated) and c.request = dibs.request_of(p_request, c.queue)
        order by c.place) c
      where c.nth = 1;
      if ids is not null then
        insert into dibs.repeated_claim (token, repeated_at) select unnest(tokens), clock_timestamp() on conflict do nothing;
        return;
      end if;
    end if;
  end if;
  if v_queue_capped or v_policy.has_lanes then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
  end if;
  v_now := clock_timestamp();

  if v_executor_capped then
    v_room := least(v_room, dibs.executor_room(p_queue, p_executor, p_max_held, v_policy.executor_concurrency));
    v_counted_slowly := clock_timestamp() > v_now + interval '1 ms';
  end if;
  if v_queue_capped then
    v_room := least(v_room, dibs.queue_room(p_queue, v_policy.concurrency, v_policy.rate_count, v_policy.rate_per_ms, v_now));
  end if;

  -- A rate limit counts claims, so it holds for handlers only if each begins as it is claimed.
  if v_policy.rate_count is not null then
    v_room := least(v_room, p_limit - p_ahead);
  end if;

  if v_policy.paused or v_room <= 0 then
    null;
  elsif v_policy.has_lanes then
    if v_policy.job_order = 'oldest' then
      v_picked := dibs.pick_from_front(
        p_queue, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency, v_now, v_room);
    end if;
    if cardinality(v_picked) < v_room then
      again := not dibs.refresh_lanes(p_queue, v_now);
      v_picked := case when again and p_patient then '{}' else dibs.pick_from_lanes(
        p_queue, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency,
        v_policy.job_order, v_now, v_room) end;
    end if;
  else
    v_picked := dibs.pick_in_order(
      p_queue, true, v_policy.job_order = 'newest', v_now, v_room, p_hint_priority, p_hint_due, p_hint_id);
  end if;

  if cardinality(v_picked) = 0 then
    reap_first := dibs.has_expired(p_queue, array[p_executor]);
    if p_wait_id is not null then
      insert into dibs.waiting_claim (wait_id, began_at, executor, request)
      values (p_wait_id, v_now, p_executor, p_request) on conflict do nothing;
    end if;
    return;
  elsif cardinality(v_picked) > 1 then
    v_picked := dibs.fit_reply(p_queue, v_picked, p_budget_bytes);
  end if;
  again := false;
  p_lease_ms := coalesce(p_lease_ms, v_policy.lease_ms);
  v_serial := nextval('dibs.claim_serial');
  v_last_id := v_picked[cardinality(v_picked)];
  lease_untils := array[v_now + dibs.millis(p_lease_ms)];

  with taken as (
    delete from dibs.ready r using unnest(v_picked) with ordinality picked (id, place)
    where r.job_id between picked.id and picked.id
    returning r.*, picked.place, gen_random_uuid() as token, r.attempts_used + 1 as attempt,
      greatest(r.attempts_forgiven + coalesce(r.max_attempts, v_policy.max_attempts), r.attempts_used + 1) as last_attempt),
  claimed as (
    insert into dibs.claim (
      job_id, started_at, lease_until, lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
      queue, executor, lane, request, owner, serial, due_at, crashes, tentative)
    select job_id, v_now, lease_untils[1], p_lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
      p_queue, p_executor, lane, v_request, owner, v_serial, due_at, crashes,
      p_ahead is not null and dibs.is_tentative(crashes, attempt, last_attempt)
    from taken)
  select array_agg(job_id), array_agg(token), array_agg(attempt), array_agg(last_attempt),
    array_agg(job_id) filter (where p_ahead is not null and dibs.is_tentative(crashes, attempt, last_attempt)),
    array_agg(job_id) filter (where dibs.must_run_alone(crashes, attempt, last_attempt)),
    array_agg(lane) filter (where lane is not null), sum(size_bytes), min(priority), min(due_at) filter (where job_id = v_last_id)
  into ids, tokens, attempts, last_attempts, tentative_ids, alone_ids, v_lanes, v_bytes, hint_priority, hint_due
  from taken;

  if p_wait_id is not null then
    delete from dibs.waiting_claim w where w.executor = p_executor and w.request = p_request and w.wait_id = p_wait_id;
  end if;
  -- With no group policy there are no lanes to keep, and the shared lock holds off a new policy.
  if v_policy.has_lanes and v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  end if;
  if v_policy.job_order = 'fair' then
    perform dibs.end_turns(p_queue, ids);
  end if;
  if v_counted_slowly or (v_executor_capped or p_request is not null) and dibs.is_time_to_mark(cardinality(ids)) then
    perform dibs.mark_executor(p_executor);
  end if;
  if v_policy.rate_count is not null then
    perform dibs.log_rate(p_queue, cardinality(ids), v_now);
  end if;
  if v_bytes <= dibs.inline_bytes() then
    v_bodies := dibs.read_bodies(ids);
    payloads := v_bodies.payloads;
    keys := v_bodies.keys;
    groups := v_bodies.groups;
    scheduled_fors := v_bodies.scheduled_fors;
    contexts := v_bodies.contexts;
    created_ats := v_bodies.created_ats;
    parent_ids := v_bodies.parent_ids;
    traceparents := v_bodies.traceparents;
    checkpoints := v_bodies.checkpoints;
  end if;
end $$;

call dibs.pin_plans('claim_next', 'read_bodies', 'checkpoints_of');
