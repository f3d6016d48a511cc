-- Lanes let a claim find the groups that have room without passing the jobs of those that do not.
-- They only say where to look: dibs.lane_offer decides from the jobs themselves, so a stale lane
-- cannot break a cap or an order.

-- Names hold no control characters, so the separator is unambiguous, and a queue's lanes sort
-- together. Null for a job with no group.
create or replace function dibs.lane_of(p_queue text, p_group text) returns text
language sql immutable as $$ select p_queue || chr(31) || p_group $$;

-- Sorts after every lane of the queue, and before those of any other.
create or replace function dibs.lanes_end(p_queue text) returns text
language sql immutable as $$ select p_queue || chr(32) $$;

-- Called by whatever moves grouped jobs, whatever the policy: a caller's open transaction cannot
-- know which policy will hold when it commits. p_only_freed says that no waiting job changed.
create or replace function dibs.touch_lanes(p_lanes text[], p_only_freed boolean) returns void
language plpgsql as $$
begin
  insert into dibs.lane_change (queue, lane_count, lanes, only_freed)
  select split_part(lane, chr(31), 1), count(*), array_agg(lane), p_only_freed
  from (select distinct unnest(p_lanes) collate "C" as lane) touched where lane is not null group by 1;
end $$;

-- Keys by which ascending order is the queue's order.
create or replace function dibs.sort_due(p_due_at timestamptz, p_newest boolean) returns bigint
language sql stable as $$
  select (extract(epoch from p_due_at) * 1000000)::bigint * case when p_newest then -1 else 1 end
$$;

create or replace function dibs.sort_id(p_job_id bigint, p_newest boolean) returns bigint
language sql immutable as $$ select case when p_newest then -p_job_id else p_job_id end $$;

-- The jobs that one group may start now, best first. It is inlined into its callers, and only one
-- branch runs. p_skip are jobs that were found locked. A rate limit is applied through p_limit.
create or replace function dibs.lane_offer(
  p_lane text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamptz, p_limit integer,
  p_skip bigint[])
returns table (job_id bigint, priority integer, due_at timestamptz)
language sql stable as $$
  select head.job_id, head.priority, head.due_at
  from (
    -- With `=` the primary key would give this order too, and a plan could walk it past other groups.
    select r.job_id, r.priority, r.due_at from dibs.ready r
    where r.lane between p_lane and p_lane and coalesce(r.expires_at > p_now, true)
    order by r.lane, r.job_id limit 1
  ) head
  where p_fifo and p_limit > 0 and head.due_at <= p_now and head.job_id <> all (p_skip)
    and (select true from dibs.claim c where c.lane = p_lane limit 1) is null
    and not (p_hold and coalesce((
      select e.job_id from dibs.ended e where e.lane between p_lane and p_lane and e.state = 'failed'
      order by e.lane, e.job_id limit 1
    ) < head.job_id, false))
  union all
  (select r.job_id, r.priority, r.due_at from dibs.ready r
   where not p_fifo and not p_newest and r.lane = p_lane and r.due_at <= p_now and r.job_id <> all (p_skip)
     and coalesce(r.expires_at > p_now, true)
   order by r.priority desc, r.due_at, r.job_id
   limit greatest(0, least(p_limit, p_cap - (select count(*) from dibs.claim c where p_cap is not null and c.lane = p_lane))))
  union all
  -- Newest first runs against the index within a priority, so it goes one priority at a time.
  (with recursive level (priority) as (
     select 2147483648
     union all
     select (
       select r.priority::bigint from dibs.ready r
       where r.lane = p_lane and r.priority < level.priority and r.due_at <= p_now
       order by r.priority desc, r.due_at limit 1)
     from level where level.priority is not null)
   select due.* from level, lateral (
     select r.job_id, r.priority, r.due_at from dibs.ready r
     where r.lane = p_lane and r.priority = level.priority and r.due_at <= p_now and r.job_id <> all (p_skip)
       and coalesce(r.expires_at > p_now, true)
     order by r.due_at desc, r.job_id desc limit p_limit) due
   where not p_fifo and p_newest
   limit greatest(0, least(p_limit, p_cap - (select count(*) from dibs.claim c where p_cap is not null and c.lane = p_lane))))
$$;

-- The next groups after p_after that have waiting jobs or a lane.
create or replace function dibs.lanes_after(p_queue text, p_after text, p_limit integer) returns text[]
language plpgsql as $$
begin
  return array(
    with recursive step (lane) as (
      select p_after collate "C"
      union all
      select least(
        (select r.lane from dibs.ready r where r.lane > step.lane and r.lane < dibs.lanes_end(p_queue)
         order by r.lane, r.job_id limit 1),
        (select l.lane from dibs.lane l where l.lane > step.lane and l.lane < dibs.lanes_end(p_queue)
         order by l.lane limit 1))
      from step where step.lane is not null)
    select lane from step where lane > p_after limit p_limit);
end $$;

-- Brings a bounded number of lanes up to date, and says whether none is left. The caller holds the
-- queue's lock.
create or replace function dibs.refresh_lanes(p_queue text, p_now timestamptz) returns boolean
language plpgsql as $$
declare
  c_step constant integer := 2000;
  v_policy record;
  v_rebuilt_to text := (select q.lanes_rebuilt_to from dibs.queue q where q.name = p_queue);
  v_rebuilt text[];
  v_changed text[];
  v_woken text[];
  v_more boolean;
  v_turn bigint;
begin
  select * into v_policy from dibs.policy(p_queue);
  -- Many changes name the same lanes, so far more are read than lanes are refreshed.
  with consumed as (
    delete from dibs.lane_change where ctid = any (array(
      select row_id from (
        select c.ctid as row_id, sum(c.lane_count) over (rows unbounded preceding) - c.lane_count as lanes_before
        from dibs.lane_change c where c.queue = p_queue limit 5 * c_step) counted
      where lanes_before < 20 * c_step))
    returning lane_count, lanes, only_freed)
  -- A freed slot matters only where slots are limited. A limit that is set later rebuilds the lanes.
  select array(
      select distinct unnest(lanes) from consumed
      where not only_freed or v_policy.fifo or v_policy.group_concurrency is not null),
    (select count(*) = 5 * c_step or coalesce(sum(lane_count), 0) >= 20 * c_step from consumed),
    array(select l.lane from dibs.lane l where l.queue = p_queue and l.wake_at <= p_now order by l.wake_at limit c_step)
  into v_changed, v_more, v_woken;
  if cardinality(v_changed) > c_step then
    insert into dibs.lane_change (queue, lane_count, lanes)
    values (p_queue, cardinality(v_changed) - c_step, v_changed[c_step + 1:]);
    v_changed := v_changed[:c_step];
    v_more := true;
  end if;

  if v_rebuilt_to is not null then
    v_rebuilt := dibs.lanes_after(p_queue, v_rebuilt_to, c_step);
    v_rebuilt_to := v_rebuilt[c_step];
    update dibs.queue set lanes_rebuilt_to = v_rebuilt_to where name = p_queue;
  end if;

  if cardinality(v_changed || v_woken || v_rebuilt) > 0 then
    v_turn := case when v_policy.job_order = 'fair' then nextval('dibs.lane_turn') end;
    with fresh as materialized (
      select stale.lane, head.priority, head.due_at, head.job_id,
        case when rate.room = 0 then dibs.group_rate_wake_at(stale.lane, v_policy.group_rate_per_ms, p_now)
          else (select r.due_at from dibs.ready r where r.lane = stale.lane and r.due_at > p_now order by r.due_at limit 1)
        end as wake_at
      from (select distinct unnest(v_changed || v_woken || v_rebuilt) collate "C" as lane) stale
      cross join lateral (
        select dibs.group_rate_room(stale.lane, v_policy.group_rate_count, v_policy.group_rate_per_ms, p_now) as room offset 0) rate
      left join lateral dibs.lane_offer(
        stale.lane, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency,
        v_policy.job_order = 'newest', p_now, least(1, rate.room), '{}') head on true),
    closed as (
      delete from dibs.lane
      where lane = any (array(select f.lane from fresh f where f.job_id is null and f.wake_at is null)))
    insert into dibs.lane (lane, queue, priority, sort_due, sort_id, wake_at)
    select f.lane, p_queue, f.priority, sort.sort_due, sort.sort_id, f.wake_at
    from fresh f
    left join lateral (select * from dibs.lane l where l.lane = f.lane offset 0) known on true,
    -- In a fair queue an open lane keeps its turn, and any other joins the back. A sort key that is
    -- left from another order is no turn: it is negative, or far ahead of the sequence.
    lateral (select known.priority is not null and known.sort_due between 1 and v_turn as kept) turn,
    lateral (
      select case when turn.kept then known.sort_due
          else coalesce(v_turn, dibs.sort_due(f.due_at, v_policy.job_order = 'newest')) end as sort_due,
        case when turn.kept then known.sort_id else dibs.sort_id(f.job_id, v_policy.job_order = 'newest') end as sort_id) sort
    where (f.job_id is not null or f.wake_at is not null)
      and (f.priority, sort.sort_due, sort.sort_id, f.wake_at) is distinct from (known.priority, known.sort_due, known.sort_id, known.wake_at)
    on conflict (lane) do update
      set priority = excluded.priority, sort_due = excluded.sort_due, sort_id = excluded.sort_id,
        wake_at = excluded.wake_at;
  end if;
  return v_rebuilt_to is null and not v_more and cardinality(v_woken) < c_step;
end $$;

-- The tick's share: keeps backlogs off the claims, and clears what queues with no group policy
-- leave behind. Says whether there is more to do.
create or replace function dibs.tend_lanes() returns boolean
language plpgsql as $$
declare
  c_step constant integer := 10000;
  v_until constant timestamptz := clock_timestamp() + interval '100 ms';
  c_share constant integer := 250;
  v_start constant text := dibs.share_start('lanes');
  v_queue text;
  v_seen integer := 0;
  v_cleared integer;
begin
  for v_queue in
    with recursive step (queue) as (
      select v_start collate "C"
      union all
      select least(
        (select q.name from dibs.queue q where q.name > step.queue and q.lanes_rebuilt_to is not null order by q.name limit 1),
        (select c.queue from dibs.lane_change c where c.queue > step.queue order by c.queue limit 1),
        (select split_part(l.lane, chr(31), 1) from dibs.lane l where l.lane >= dibs.lanes_end(step.queue)
         order by l.lane limit 1))
      from step where step.queue is not null)
    select queue from step where queue > v_start limit c_share
  loop
    v_seen := v_seen + 1;
    -- A queue that is locked has a claim at work, which does this itself.
    continue when not pg_try_advisory_xact_lock_shared(dibs.lock_key('policy', v_queue));
    continue when not pg_try_advisory_xact_lock(dibs.lock_key('queue', v_queue));
    if (select p.has_lanes from dibs.policy(v_queue) p) then
      if not dibs.refresh_lanes(v_queue, clock_timestamp()) then
        return true;
      end if;
    else
      with changes as (
        delete from dibs.lane_change
        where ctid = any (array(select c.ctid from dibs.lane_change c where c.queue = v_queue limit c_step))
        returning 1),
      lanes as (
        delete from dibs.lane where lane = any (array(
          select l.lane from dibs.lane l
          where l.lane > dibs.lane_of(v_queue, '') and l.lane < dibs.lanes_end(v_queue) limit c_step))
        returning 1)
      select greatest((select count(*) from changes), (select count(*) from lanes)) into v_cleared;
      if v_cleared = c_step then
        return true;
      end if;
    end if;
    -- Claims wait for the locks taken so far.
    if clock_timestamp() > v_until then
      perform dibs.end_share('lanes', v_queue);
      return false;
    end if;
  end loop;
  perform dibs.end_share('lanes', case when v_seen = c_share then v_queue end);
  return false;
end $$;

call dibs.pin_plans('tend_lanes');
