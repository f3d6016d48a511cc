-- Removes ended jobs with their attempts and keys.
create or replace function dibs.delete_jobs(p_ids bigint[]) returns void
language plpgsql as $$
declare
  v_lanes text[];
begin
  with endings as (delete from dibs.ended e where e.job_id = any (p_ids) returning e.job_id, e.state, e.lane)
  select array_agg(job_id), array_agg(lane) filter (where state = 'failed') into p_ids, v_lanes from endings;
  perform dibs.touch_lanes(v_lanes);
  delete from dibs.attempt a where a.job_id = any (p_ids);
  with jobs as (delete from dibs.job j where j.id = any (p_ids) returning j.queue, j.key, j.scheduled_for, j.period_end)
  delete from dibs.job_key k where k.ctid = any (array(
    select (
      select h.ctid from dibs.job_key h
      where h.queue = j.queue and h.key = j.key and h.period_end = coalesce(j.period_end, 'infinity')
        and h.period_start = case when j.period_end is null then '-infinity' else j.scheduled_for end)
    from jobs j where j.key is not null));
end $$;

-- Removes a bounded number of jobs that are past their queue's retention, and the rate log's rows
-- that have left their window. Jobs with an owner are the owner's to remove.
create or replace function dibs.prune(out pruned integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  c_limit constant integer := 5000;
  v_now constant timestamptz := clock_timestamp();
  v_kind record;
  v_ids bigint[];
  v_old_rates integer;
begin
  pruned := 0;
  for v_kind in
    with recursive step (queue) as (
      select '' collate "C"
      union all
      select (select e.queue from dibs.ended e where e.queue > step.queue order by e.queue limit 1)
      from step where step.queue is not null)
    select step.queue, state, dibs.millis(p.retention_ms) as retention, oldest.ended_at
    from step, dibs.policy(step.queue) p, unnest(array['completed', 'cancelled']) state,
    lateral (
      select e.ended_at from dibs.ended e where e.queue = step.queue and e.state = state.state and e.owner is null
      order by e.ended_at limit 1) oldest
  loop
    if v_kind.ended_at + v_kind.retention > v_now then
      next_due_at := least(next_due_at, v_kind.ended_at + v_kind.retention);
      continue;
    end if;
    v_ids := array(
      select e.job_id from dibs.ended e
      where e.queue = v_kind.queue and e.state = v_kind.state and e.owner is null
        and e.ended_at between v_kind.ended_at and v_now - v_kind.retention
        and coalesce((select j.period_end from dibs.job j where j.id = e.job_id) <= v_now, true)
      order by e.ended_at limit c_limit - pruned for update skip locked);
    if cardinality(v_ids) > 0 then
      -- The queue stays listed after its last job is gone.
      insert into dibs.queue (name) values (v_kind.queue) on conflict do nothing;
      perform dibs.delete_jobs(v_ids);
      pruned := pruned + cardinality(v_ids);
      exit when pruned = c_limit;
    end if;
    next_due_at := least(next_due_at,
      (select e.ended_at + v_kind.retention from dibs.ended e
       where e.queue = v_kind.queue and e.state = v_kind.state and e.owner is null
         and e.ended_at > v_now - v_kind.retention
       order by e.ended_at limit 1),
      (select min((select j.period_end from dibs.job j where j.id = e.job_id and j.period_end > v_now))
       from dibs.ended e
       where e.queue = v_kind.queue and e.state = v_kind.state
         and e.ended_at between v_kind.ended_at and v_now - v_kind.retention));
  end loop;

  delete from dibs.rate_log where ctid = any (array(
    select old.ctid from dibs.queue q, lateral (
      select r.ctid from dibs.rate_log r
      where r.queue = q.name and r.claimed_at < v_now - dibs.millis(coalesce(q.rate_per_ms, 0)) - interval '1 min'
      for update skip locked) old
    limit c_limit));
  get diagnostics v_old_rates = row_count;
  more := pruned = c_limit or v_old_rates = c_limit;
end $$;

call dibs.pin_plans('delete_jobs', 'prune');
