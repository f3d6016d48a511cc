-- Choosing and locking the waiting jobs that a claim gets. Locked jobs are skipped, never awaited.

-- The highest priority below p_below that has a due job, and that job's due time. It hops from one
-- priority to the next, so that jobs due later are not read; past 32 hops a filtered scan is cheaper.
create or replace function dibs.next_level(
  p_queue text, p_grouped_too boolean, p_below bigint, p_above bigint, p_now timestamptz,
  out priority integer, out due_at timestamptz)
language plpgsql stable as $$
declare
  v_horizon timestamptz := 'infinity';
begin
  for hop in 1..33 loop
    if hop = 33 then
      v_horizon := p_now;
    end if;
    select head.priority, head.due_at into priority, due_at
    from (
      (select r.priority, r.due_at from dibs.ready r
       where r.queue = p_queue and r.lane is null
         and r.priority < p_below and r.priority > p_above and r.due_at <= v_horizon
       order by r.priority desc, r.due_at limit 1)
      union all
      (select r.priority, r.due_at from dibs.ready r
       where p_grouped_too and r.queue = p_queue and r.lane is not null
         and r.priority < p_below and r.priority > p_above and r.due_at <= v_horizon
       order by r.priority desc, r.due_at limit 1)) head
    order by head.priority desc, head.due_at limit 1;
    exit when priority is null or due_at <= p_now;
    p_below := priority;
  end loop;
end $$;

-- Locks due jobs of one priority, from just after (p_after_due, p_after_id) on. Grouped and
-- ungrouped jobs are in two indexes; they are merged first and locked after, so that no job is
-- locked without being taken.
create or replace function dibs.pick_at_level(
  p_queue text, p_grouped_too boolean, p_newest boolean, p_priority integer,
  p_after_due timestamptz, p_after_id bigint, p_now timestamptz, p_limit integer)
returns bigint[] language plpgsql as $$
begin
  if p_newest then
    return array(
      select taken.job_id from (
        select * from (
          (select r.ctid as place, r.due_at, r.job_id from dibs.ready r
           where r.queue = p_queue and r.lane is null and r.priority = p_priority
             and r.due_at between p_after_due and p_now
           order by r.due_at desc, r.job_id desc)
          union all
          (select r.ctid, r.due_at, r.job_id from dibs.ready r
           where p_grouped_too and r.queue = p_queue and r.lane is not null and r.priority = p_priority
             and r.due_at between p_after_due and p_now
           order by r.due_at desc, r.job_id desc)) both_kinds
        order by due_at desc, job_id desc offset 0) due,
      lateral (select r.job_id from dibs.ready r where r.ctid = due.place for update skip locked) taken
      limit p_limit);
  end if;
  return array(
    select taken.job_id from (
      select * from (
        (select r.ctid as place, r.due_at, r.job_id from dibs.ready r
         where r.queue = p_queue and r.lane is null and r.priority = p_priority
           and (r.due_at, r.job_id) > (p_after_due, p_after_id) and r.due_at <= p_now
         order by r.due_at, r.job_id)
        union all
        (select r.ctid, r.due_at, r.job_id from dibs.ready r
         where p_grouped_too and r.queue = p_queue and r.lane is not null and r.priority = p_priority
           and (r.due_at, r.job_id) > (p_after_due, p_after_id) and r.due_at <= p_now
         order by r.due_at, r.job_id)) both_kinds
      order by due_at, job_id offset 0) due,
    lateral (select r.job_id from dibs.ready r where r.ctid = due.place for update skip locked) taken
    limit p_limit);
end $$;

-- Locks up to p_limit due jobs in the queue's order. The hint is where an earlier claim stopped: it
-- saves passing the dead index entries before it, and is dropped unless it fills the claim and no
-- higher priority is due.
create or replace function dibs.pick_in_order(
  p_queue text, p_grouped_too boolean, p_newest boolean, p_now timestamptz, p_limit integer,
  p_hint_priority integer default null, p_hint_due timestamptz default null, p_hint_id bigint default null)
returns bigint[] language plpgsql as $$
declare
  c_unbounded constant bigint := 4294967296;
  v_below bigint := c_unbounded;
  v_level record;
  v_ids bigint[];
begin
  if p_hint_id is not null and not p_newest then
    -- The busiest case in one plain scan: nothing has a higher priority, and no grouped job is ahead.
    v_ids := array(
      select r.job_id from dibs.ready r
      where r.queue = p_queue and r.lane is null and r.priority = p_hint_priority
        and (r.due_at, r.job_id) > (p_hint_due, p_hint_id) and r.due_at <= p_now
        and not exists (select from dibs.ready o where o.queue = p_queue and o.lane is null and o.priority > p_hint_priority)
        and (
          select true from dibs.ready o where o.queue = p_queue and o.lane is not null and o.priority > p_hint_priority
          order by o.priority desc limit 1) is null
        and (
          select true from dibs.ready o
          where o.queue = p_queue and o.lane is not null and o.priority = p_hint_priority and o.due_at between p_hint_due and p_now
          order by o.due_at limit 1) is null
      order by r.due_at, r.job_id limit p_limit for update skip locked);
    if cardinality(v_ids) = p_limit then
      return v_ids;
    end if;

    v_level := dibs.next_level(p_queue, p_grouped_too, c_unbounded, p_hint_priority, p_now);
    if v_level.priority is null then
      v_ids := dibs.pick_at_level(p_queue, p_grouped_too, false, p_hint_priority, p_hint_due, p_hint_id, p_now, p_limit);
      if cardinality(v_ids) = p_limit then
        return v_ids;
      end if;
    end if;
  end if;

  v_ids := '{}';
  while cardinality(v_ids) < p_limit loop
    v_level := dibs.next_level(p_queue, p_grouped_too, v_below, -c_unbounded, p_now);
    exit when v_level.priority is null;
    v_ids := v_ids || dibs.pick_at_level(
      p_queue, p_grouped_too, p_newest, v_level.priority, v_level.due_at, 0, p_now, p_limit - cardinality(v_ids));
    v_below := v_level.priority;
  end loop;
  return v_ids;
end $$;

-- Under a group policy the jobs near the front of the queue are usually enough, and then no lane
-- need be refreshed. This looks only there, oldest first, so its answer is right only if it is full.
-- The caller holds the queue's lock.
create or replace function dibs.pick_from_front(
  p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_now timestamptz, p_limit integer)
returns bigint[] language plpgsql as $$
begin
  return array(
    select taken.job_id from (
      select job_id from (
        select *, row_number() over (partition by lane order by priority desc, due_at, job_id) as nth from (
          select front.*, slots.room from (
            select * from (
              (select r.job_id, r.priority, r.due_at, r.lane from dibs.ready r
               where r.queue = p_queue and r.lane is null order by r.priority desc, r.due_at, r.job_id)
              union all
              (select r.job_id, r.priority, r.due_at, r.lane from dibs.ready r
               where r.queue = p_queue and r.lane is not null order by r.priority desc, r.due_at, r.job_id)) both_kinds
            order by priority desc, due_at, job_id limit 4 * p_limit + 4) front,
          lateral (
            select case
              when front.lane is null then p_limit
              when p_fifo then (
                select count(*) from dibs.lane_offer(front.lane, true, p_hold, null, false, p_now, 1) offer
                where offer.job_id = front.job_id)
              else p_cap - (select count(*) from dibs.claim c where c.lane = front.lane)
            end as room offset 0) slots
          where front.due_at <= p_now and slots.room > 0
          limit p_limit + p_limit / 4) with_room) numbered
      where nth <= room order by priority desc, due_at, job_id offset 0) due,
    lateral (select r.job_id from dibs.ready r where r.job_id = due.job_id for update skip locked) taken
    limit p_limit);
end $$;

-- The full answer under a group policy: the best n jobs are all in the best n lanes or have no
-- group. The caller holds the queue's lock and has refreshed the lanes.
create or replace function dibs.pick_from_lanes(
  p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamptz, p_limit integer)
returns bigint[] language plpgsql as $$
declare
  -- Stand-ins for lanes whose job is being cancelled just now.
  c_spare_lanes constant integer := 2;
  v_ungrouped constant bigint[] := dibs.pick_in_order(p_queue, false, p_newest, p_now, p_limit);
begin
  return array(
    select taken.job_id from (
      select * from (
        select r.job_id, r.priority, r.due_at from dibs.ready r where r.job_id = any (v_ungrouped)
        union all
        select offer.* from (
          select l.lane from dibs.lane l where l.queue = p_queue and l.priority is not null
          order by l.priority desc, l.sort_due, l.sort_id limit p_limit + c_spare_lanes) best,
        lateral dibs.lane_offer(best.lane, p_fifo, p_hold, p_cap, p_newest, p_now, p_limit) offer) offered
      order by priority desc, case when p_newest then due_at end desc, due_at, dibs.sort_id(job_id, p_newest)
      offset 0) due,
    lateral (select r.job_id from dibs.ready r where r.job_id = due.job_id for update skip locked) taken
    limit p_limit);
end $$;

-- The longest start of p_ids, and at least one job, that fits a reply.
create or replace function dibs.fit_reply(p_queue text, p_ids bigint[]) returns bigint[]
language plpgsql as $$
declare
  -- 5 MiB, less room for the rest of a complete-batch reply.
  c_budget_bytes constant integer := 4980736;
  v_overhead_bytes constant integer := 280 + 2 * octet_length(p_queue);
begin
  if (select sum(r.size_bytes + v_overhead_bytes) from dibs.ready r where r.job_id = any (p_ids)) <= c_budget_bytes then
    return p_ids;
  end if;
  return array(
    select id from (
      select picked.id, picked.place, sum(v_overhead_bytes + (
        select r.size_bytes from dibs.ready r where r.job_id = picked.id)) over (order by picked.place) as bytes
      from unnest(p_ids) with ordinality picked (id, place)) sized
    where bytes <= c_budget_bytes or place = 1);
end $$;
