create or replace function dibs.context_of(p_job_id bigint) returns text
language plpgsql stable as $$
begin
  return dibs.owner_context(p_job_id);
end $$;

-- The text of the given jobs, in their order. A job that is gone has a null payload.
create or replace function dibs.job_bodies(
  p_ids bigint[],
  out payloads text[], out keys text[], out groups text[], out scheduled_fors timestamptz[], out contexts text[])
language plpgsql stable as $$
begin
  select array_agg(j.payload), array_agg(j.key), array_agg(j.group_name), array_agg(j.scheduled_for),
    array_agg(case when j.owner is not null then dibs.context_of(j.id) end)
  into payloads, keys, groups, scheduled_fors, contexts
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
    or exists (select from dibs.claim c where c.executor = any (p_executors) and c.lease_until < v_now);
end $$;

-- Claims up to p_limit jobs, and answers in parallel arrays, which are null if there is none.
--   p_request    names the call, so that a repeat gets the same jobs
--   p_patient    rather answer `again` than choose from lanes that are behind
--   again        nothing was claimed because lanes are behind; each call brings them nearer
--   reap_first   nothing was claimed, and the queue or the executor has an expired claim
--   payloads…    null for a large reply, which the caller reads with dibs.job_bodies after the commit
create or replace function dibs.claim_jobs(
  p_queue text, p_executor text, p_limit integer, p_max_held integer default null,
  p_lease_ms integer default null, p_request text default null, p_patient boolean default false,
  p_hint_priority integer default null, p_hint_due timestamptz default null, p_hint_id bigint default null,
  out ids bigint[], out tokens uuid[], out attempts integer[], out last_attempts integer[],
  out lease_untils timestamptz[],
  out payloads text[], out keys text[], out groups text[], out scheduled_fors timestamptz[], out contexts text[],
  out again boolean, out reap_first boolean, out hint_priority integer, out hint_due timestamptz)
language plpgsql as $$
declare
  v_request constant text := dibs.request_of(p_request, p_queue);
  v_policy record;
  v_one dibs.ready;
  v_queue_capped boolean;
  v_executor_capped boolean;
  v_now timestamptz;
  v_room integer := p_limit;
  v_picked bigint[] := '{}';
  v_lanes text[];
  v_bytes bigint;
  v_last_id bigint;
  v_bodies record;
begin
  again := false;
  reap_first := false;
  perform pg_advisory_xact_lock_shared(dibs.lock_key('policy', p_queue));
  select * into v_policy from dibs.policy(p_queue);
  v_executor_capped := p_max_held is not null or v_policy.executor_concurrency is not null;
  v_queue_capped := v_policy.concurrency is not null or v_policy.rate_count is not null;

  -- Lock now and count in later statements, whose snapshots see what the last holder committed.
  if v_executor_capped or p_request is not null then
    perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  end if;
  if p_request is not null then
    select array_agg(c.job_id), array_agg(c.token), array_agg(c.attempt), array_agg(c.last_attempt),
      array_agg(c.lease_until)
    into ids, tokens, attempts, last_attempts, lease_untils
    from (
      select * from dibs.claim c where c.executor = p_executor and c.request = v_request
      order by c.place) c;
    if ids is not null then
      return;
    end if;
  end if;
  if v_queue_capped or v_policy.has_lanes then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
  end if;
  v_now := clock_timestamp();

  if v_executor_capped then
    v_room := least(v_room, dibs.executor_room(p_queue, p_executor, p_max_held, v_policy.executor_concurrency));
  end if;
  if v_queue_capped then
    v_room := least(v_room, dibs.queue_room(p_queue, v_policy.concurrency, v_policy.rate_count, v_policy.rate_per_ms, v_now));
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
        v_policy.job_order = 'newest', v_now, v_room) end;
    end if;
  else
    v_picked := dibs.pick_in_order(
      p_queue, true, v_policy.job_order = 'newest', v_now, v_room, p_hint_priority, p_hint_due, p_hint_id);
  end if;

  if cardinality(v_picked) = 0 then
    reap_first := dibs.has_expired(p_queue, array[p_executor]);
    return;
  elsif cardinality(v_picked) > 1 then
    v_picked := dibs.fit_reply(p_queue, v_picked);
  end if;
  again := false;
  p_lease_ms := coalesce(p_lease_ms, v_policy.lease_ms);
  v_last_id := v_picked[cardinality(v_picked)];
  lease_untils := array[v_now + dibs.millis(p_lease_ms)];

  -- For one job, starting the statements for many would cost more than the work.
  if cardinality(v_picked) = 1 then
    delete from dibs.ready r where r.job_id = v_last_id returning * into v_one;
    ids := v_picked;
    tokens := array[gen_random_uuid()];
    attempts := array[v_one.attempts_used + 1];
    last_attempts := array[greatest(v_one.attempts_forgiven + coalesce(v_one.max_attempts, v_policy.max_attempts), attempts[1])];
    insert into dibs.claim (
      job_id, started_at, lease_until, lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
      queue, executor, lane, request, owner)
    values (v_last_id, v_now, lease_untils[1], p_lease_ms, attempts[1], v_one.attempts_forgiven, last_attempts[1], 1,
      tokens[1], p_queue, p_executor, v_one.lane, v_request, v_one.owner);
    v_lanes := case when v_one.lane is not null then array[v_one.lane] end;
    v_bytes := v_one.size_bytes;
    hint_priority := v_one.priority;
    hint_due := v_one.due_at;
  else
    with taken as (
      delete from dibs.ready r using unnest(v_picked) with ordinality picked (id, place)
      where r.job_id between picked.id and picked.id
      returning r.*, picked.place, gen_random_uuid() as token,
        r.attempts_forgiven + coalesce(r.max_attempts, v_policy.max_attempts) as allowed),
    claimed as (
      insert into dibs.claim (
        job_id, started_at, lease_until, lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
        queue, executor, lane, request, owner)
      select job_id, v_now, lease_untils[1], p_lease_ms, attempts_used + 1, attempts_forgiven,
        greatest(allowed, attempts_used + 1), place, token, p_queue, p_executor, lane, v_request, owner
      from taken)
    select array_agg(job_id), array_agg(token), array_agg(attempts_used + 1),
      array_agg(greatest(allowed, attempts_used + 1)), array_agg(lane) filter (where lane is not null),
      sum(size_bytes), min(priority), min(due_at) filter (where job_id = v_last_id)
    into ids, tokens, attempts, last_attempts, v_lanes, v_bytes, hint_priority, hint_due
    from taken;
  end if;

  -- With no group policy there are no lanes to keep, and the shared lock holds off a new policy.
  if v_policy.has_lanes and v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  if v_policy.rate_count is not null then
    perform dibs.log_rate(p_queue, cardinality(ids), v_now);
  end if;
  if v_bytes <= dibs.inline_bytes() and v_one.job_id is not null and v_one.owner is null then
    select array[j.payload], array[j.key], array[j.group_name], array[j.scheduled_for], '{null}'::text[]
    into payloads, keys, groups, scheduled_fors, contexts from dibs.job j where j.id = v_last_id;
  elsif v_bytes <= dibs.inline_bytes() then
    v_bodies := dibs.job_bodies(ids);
    payloads := v_bodies.payloads;
    keys := v_bodies.keys;
    groups := v_bodies.groups;
    scheduled_fors := v_bodies.scheduled_fors;
    contexts := v_bodies.contexts;
  end if;
end $$;

call dibs.pin_plans('claim_jobs', 'job_bodies');
