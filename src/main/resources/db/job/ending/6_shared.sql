-- Small calls of many workers in one transaction, given as parallel arrays. Nothing here waits for,
-- or fails on, what belongs to one call: such a call is left untouched, and runs alone afterwards.
-- Starting statements is most of the cost, so these start few, and leave all that is rare to
-- dibs.complete_claims and dibs.claim_next.

-- Completes the jobs that have no owner or stored effects, and that nobody has locked, and returns
-- their places and queues.
create or replace function dibs.complete_together(
  p_ids bigint[], p_tokens uuid[], p_results text[], out places integer[], out queues text[])
language plpgsql as $$
declare
  -- Locked first, so that the statement below sees every checkpoint of theirs.
  v_locked constant tid[] := array(
    select c.ctid from dibs.claim c
    where c.job_id = any (p_ids) and c.token = p_tokens[array_position(p_ids, c.job_id)] and c.owner is null
    for update skip locked);
  v_lanes text[];
begin
  with held as (
    delete from dibs.claim c
    where c.ctid = any (v_locked) and (select true from dibs.checkpoint_effects k where k.job_id = c.job_id limit 1) is null
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.token, c.executor, c.started_at, c.progress,
      array_position(p_ids, c.job_id) as place),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, token, executor, started_at, result, progress)
    select job_id, clock_timestamp(), attempt, attempts_forgiven, 'completed', queue, token, executor, started_at,
      p_results[place], progress
    from held)
  select coalesce(array_agg(place), '{}'), array_agg(queue), array_agg(lane) filter (where lane is not null)
  into places, queues, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => true);
  end if;
end $$;

-- Takes the executors' locks that the calls need. Returns the places of those whose lock is taken
-- by someone else, or that may repeat an earlier claim.
create or replace function dibs.unfit_to_share(
  p_queue text, p_cap integer, p_executors text[], p_max_helds integer[], p_requests text[])
returns integer[] language plpgsql as $$
declare
  v_unfit integer[] := '{}';
  v_named text[] := '{}';
  v_name text;
begin
  for i in 1..cardinality(p_executors) loop
    if p_cap is null and p_max_helds[i] is null and p_requests[i] is null then
      if not pg_try_advisory_xact_lock_shared(dibs.lock_key('executor', p_executors[i])) then
        v_unfit := v_unfit || i;
      end if;
      continue;
    end if;
    v_name := p_executors[i] || chr(31) || p_requests[i];
    if not pg_try_advisory_xact_lock(dibs.lock_key('executor', p_executors[i])) or v_name = any (v_named) then
      v_unfit := v_unfit || i;
    elsif v_name is not null then
      v_named := v_named || v_name;
      -- A later statement than the lock, so it sees what the last holder committed.
      if exists (
        select from dibs.held_by(p_executors[i]) c where c.request = dibs.request_of(p_requests[i], p_queue)
        union all
        select from dibs.waiting_claim w where w.executor = p_executors[i] and w.request = p_requests[i])
      then
        v_unfit := v_unfit || i;
      end if;
    end if;
    if dibs.is_time_to_mark(1) and i <> all (v_unfit) then
      perform dibs.mark_executor(p_executors[i]);
    end if;
  end loop;
  return v_unfit;
end $$;

-- For calls that each want one job of a queue, all or none of them after completing one. Each call
-- that it serves gets a row, in the form of dibs.claim_next's answer; `payloads` is empty for a small
-- job that did not fit beside the others. If the queue's policy needs its lock, it serves none.
create or replace function dibs.claim_together(
  p_ids bigint[], p_tokens uuid[], p_results text[], p_queue text, p_lease_ms integer,
  p_executors text[], p_max_helds integer[], p_requests text[],
  p_hint_priority integer, p_hint_due timestamptz, p_hint_id bigint)
returns table (
  place integer, ids bigint[], tokens uuid[], attempts integer[], last_attempts integer[], lease_untils timestamptz[],
  payloads text[], keys text[], groups text[], scheduled_fors timestamptz[], contexts text[],
  again boolean, reap_first boolean, hint_priority integer, hint_due timestamptz, created_ats timestamptz[],
  parent_ids bigint[], traceparents text[], checkpoints text[], completed_queue text, progresses text[],
  tentative_ids bigint[], alone_ids bigint[])
language plpgsql as $$
declare
  v_policy record;
  v_unfit integer[] := '{}';
  v_done integer[];
  v_done_queues text[];
  v_completed record;
  v_serial bigint;
  v_served integer[] := '{}';
  v_takers integer[] := '{}';
  v_taking text[] := '{}';
  v_picked bigint[] := '{}';
  v_now timestamptz;
  v_any_expired boolean;
begin
  perform pg_advisory_xact_lock_shared(dibs.lock_key('policy', p_queue));
  select * into v_policy from dibs.policy(p_queue);
  if v_policy.has_lanes or v_policy.concurrency is not null or v_policy.rate_count is not null then
    return;
  end if;
  v_unfit := dibs.unfit_to_share(p_queue, v_policy.executor_concurrency, p_executors, p_max_helds, p_requests);
  if p_ids is not null then
    for i in 1..cardinality(v_unfit) loop
      p_ids[v_unfit[i]] := null;
    end loop;
    v_completed := dibs.complete_together(p_ids, p_tokens, p_results);
    v_done := v_completed.places;
    v_done_queues := v_completed.queues;
  end if;

  for i in 1..cardinality(p_executors) loop
    continue when i = any (v_unfit) or p_ids is not null and i <> all (v_done);
    v_served := v_served || i;
    if v_policy.executor_concurrency is not null or p_max_helds[i] is not null then
      continue when dibs.executor_room(p_queue, p_executors[i], p_max_helds[i], v_policy.executor_concurrency)
        <= cardinality(array_positions(v_taking, p_executors[i]));
    end if;
    v_takers := v_takers || i;
    v_taking := v_taking || p_executors[i];
  end loop;

  v_now := clock_timestamp();
  if cardinality(v_takers) > 0 and not v_policy.paused then
    v_picked := dibs.pick_in_order(
      p_queue, true, v_policy.job_order = 'newest', v_now, cardinality(v_takers), p_hint_priority, p_hint_due, p_hint_id);
  end if;
  if cardinality(v_picked) > 0 then
    p_lease_ms := coalesce(p_lease_ms, v_policy.lease_ms);
    v_serial := nextval('dibs.claim_serial');
    return query
      with taken as (
        delete from dibs.ready r where r.job_id = any (v_picked)
        returning r.*, v_takers[array_position(v_picked, r.job_id)] as taker, gen_random_uuid() as token,
          greatest(r.attempts_forgiven + coalesce(r.max_attempts, v_policy.max_attempts), r.attempts_used + 1) as allowed,
          v_now + dibs.millis(p_lease_ms) as lease_until),
      claimed as (
        insert into dibs.claim (
          job_id, started_at, lease_until, lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
          queue, executor, lane, request, owner, serial, due_at, crashes)
        select job_id, v_now, lease_until, p_lease_ms, attempts_used + 1, attempts_forgiven, allowed, 1, token,
          p_queue, p_executors[taker], lane, dibs.request_of(p_requests[taker], p_queue), owner, v_serial, due_at, crashes
        from taken)
      select t.taker, array[t.job_id], array[t.token], array[t.attempts_used + 1], array[t.allowed], array[t.lease_until],
        case when t.fits then array[j.payload] when t.size_bytes <= dibs.inline_bytes() then '{}' end,
        array[j.key], array[j.group_name], array[j.scheduled_for],
        array[case when t.fits and t.owner is not null then dibs.context_of(j.id) end],
        false, false, t.priority, t.due_at, array[j.created_at], array[j.parent_id], array[j.traceparent],
        array[case when t.fits and j.checkpoint_count is not null then dibs.checkpoints_of(j.id) end],
        v_done_queues[array_position(v_done, t.taker)], null::text[], null::bigint[], null::bigint[]
      from (select *, sum(size_bytes) over (rows unbounded preceding) <= dibs.inline_bytes() as fits from taken) t,
        lateral (select * from dibs.job j where j.id = t.job_id offset 0) j;
  end if;

  if cardinality(v_picked) < cardinality(v_served) then
    again := false;
    v_any_expired := dibs.has_expired(p_queue, p_executors);
    foreach place in array v_served loop
      if place <> all (v_takers[1:cardinality(v_picked)]) then
        completed_queue := v_done_queues[array_position(v_done, place)];
        reap_first := v_any_expired and dibs.has_expired(p_queue, array[p_executors[place]]);
        return next;
      end if;
    end loop;
  end if;
end $$;

call dibs.pin_plans('complete_together', 'claim_together');
