-- A rate limit for each group. Its log is written under the queue's lock, so what the holder of that
-- lock reads here is exact.

-- How many more of the group's jobs may be claimed now. It is strict, so a queue with no such limit
-- gets null without a call.
create or replace function dibs.group_rate_room(p_lane text, p_count integer, p_per_ms bigint, p_now timestamptz) returns integer
language plpgsql stable strict as $$
begin
  return greatest(0, p_count - coalesce((
    select (select l.total_before + l.jobs from dibs.group_rate_log l where l.lane = p_lane order by l.claimed_at desc limit 1)
      - g.total_before
    from dibs.group_rate_log g where g.lane = p_lane and g.claimed_at >= p_now - dibs.millis(p_per_ms)
    order by g.claimed_at limit 1), 0));
end $$;

-- When the oldest claim leaves the group's window. Null if the group has no job to wait for that.
create or replace function dibs.group_rate_wake_at(p_lane text, p_per_ms bigint, p_now timestamptz) returns timestamptz
language plpgsql stable as $$
begin
  return (
    select g.claimed_at + dibs.millis(p_per_ms) + interval '1 microsecond' from dibs.group_rate_log g
    where g.lane = p_lane and g.claimed_at >= p_now - dibs.millis(p_per_ms)
      and (select true from dibs.ready r where r.lane = p_lane order by r.due_at limit 1)
    order by g.claimed_at limit 1);
end $$;

-- Counts jobs that have just been claimed. A group's times rise with its totals, even if the clock is set back.
create or replace function dibs.log_group_rates(p_queue text, p_ids bigint[], p_now timestamptz) returns void
language plpgsql as $$
begin
  insert into dibs.group_rate_log (queue, lane, claimed_at, total_before, jobs)
  select p_queue, served.lane, greatest(p_now, last.claimed_at + interval '1 microsecond'),
    coalesce(last.total_before + last.jobs, 0), served.jobs
  from (
    select (select c.lane from dibs.claim c where c.job_id = id) as lane, count(*) as jobs from unnest(p_ids) id group by 1) served
  left join lateral (
    select * from dibs.group_rate_log g where g.lane = served.lane order by g.claimed_at desc limit 1) last on true
  where served.lane is not null;
end $$;

-- As dibs.refund_rate. p_lanes has an item for each job.
create or replace function dibs.refund_group_rates(p_queue text, p_claimed_at timestamptz, p_lanes text[]) returns void
language plpgsql as $$
declare
  v_group record;
begin
  if p_claimed_at >= clock_timestamp() - (select dibs.millis(p.group_rate_per_ms) from dibs.policy(p_queue) p) then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
    for v_group in select lane, count(*) as jobs from unnest(p_lanes) lane where lane is not null group by lane loop
      update dibs.group_rate_log g set jobs = g.jobs - v_group.jobs
      where g.lane = v_group.lane and g.claimed_at = p_claimed_at and g.jobs >= v_group.jobs;
      if found then
        update dibs.group_rate_log g set total_before = g.total_before - v_group.jobs
        where g.lane = v_group.lane and g.claimed_at > p_claimed_at;
      end if;
    end loop;
  end if;
end $$;

-- Removes the claims that have left their window. Says whether there may be more.
create or replace function dibs.prune_group_rate_log(p_now timestamptz, p_limit integer) returns boolean
language plpgsql as $$
declare
  v_count integer;
begin
  delete from dibs.group_rate_log where ctid = any (array(
    with recursive step (queue) as (
      select '' collate "C"
      union all
      select (select g.queue from dibs.group_rate_log g where g.queue > step.queue order by g.queue limit 1)
      from step where step.queue is not null)
    select old.ctid from step, dibs.policy(step.queue) p, lateral (
      select g.ctid from dibs.group_rate_log g
      where g.queue = step.queue and g.claimed_at < p_now - dibs.millis(coalesce(p.group_rate_per_ms, 0)) - interval '1 min'
      order by g.claimed_at for update skip locked) old
    limit p_limit));
  get diagnostics v_count = row_count;
  return v_count = p_limit;
end $$;
