-- Removes ended jobs with their attempts, checkpoints and the keys that they still have.
create or replace function dibs.delete_jobs(p_ids bigint[]) returns void
language plpgsql as $$
declare
  v_lanes text[];
begin
  perform dibs.remember_superseding(p_ids);
  with endings as (delete from dibs.ended e where e.job_id = any (p_ids) returning e.job_id, e.state, e.lane)
  select array_agg(job_id), array_agg(lane) filter (where state = 'failed') into p_ids, v_lanes from endings;
  perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  with attempts as (delete from dibs.attempt a where a.job_id = any (p_ids)),
  runs as (delete from dibs.released_run r where r.job_id = any (p_ids)),
  effects as (delete from dibs.checkpoint_effects k where k.job_id = any (p_ids))
  delete from dibs.checkpoint k where k.job_id = any (p_ids);
  with jobs as (delete from dibs.job j where j.id = any (p_ids) returning j.queue, j.key, j.scheduled_for, j.period_end)
  delete from dibs.job_key k where k.job_id = any (p_ids) and k.ctid = any (array(
    select (
      select h.ctid from dibs.job_key h
      where h.queue = j.queue and h.key = j.key and h.period_end = coalesce(j.period_end, 'infinity')
        and h.period_start = case when j.period_end is null then '-infinity' else j.scheduled_for end)
    from jobs j where j.key is not null));
  -- After the keys, so that it sees a job whose key an enqueue took while the statement above waited.
  delete from dibs.former_holder f where f.job_id = any (p_ids);
end $$;

-- The same in slices of bounded size, until it is time to commit. The caller has locked the jobs.
-- Returns how many of them, from the start, are gone: at least one.
create or replace function dibs.delete_some_jobs(p_ids bigint[]) returns integer
language plpgsql as $$
declare
  c_slice_jobs constant integer := 500;
  c_slice_bytes constant integer := 4194304;
  v_done integer := 0;
  v_count integer;
begin
  while v_done < cardinality(p_ids) and (v_done = 0 or clock_timestamp() < dibs.duty_deadline()) loop
    select greatest(count(*), 1) into v_count from (
      select sum(
          coalesce((select j.size_bytes from dibs.job j where j.id = next.id), 0)
          + coalesce((select coalesce(octet_length(e.result), 0) + 4096::bigint * e.attempts_used from dibs.ended e where e.job_id = next.id), 0)
        ) over (rows unbounded preceding) as bytes
      from unnest(p_ids[v_done + 1 : v_done + c_slice_jobs]) next (id)) sized
    where bytes <= c_slice_bytes;
    perform dibs.delete_jobs(p_ids[v_done + 1 : v_done + v_count]);
    v_done := v_done + v_count;
  end loop;
  return v_done;
end $$;

-- Removes up to p_limit of a queue's jobs in one state that are older than p_retention. Jobs with an
-- owner are the owner's to remove, unless they failed and it has ended. With p_spare_grouped those
-- with a group stay too.
create or replace function dibs.prune_state(
  p_queue text, p_state text, p_retention interval, p_spare_grouped boolean, p_now timestamptz, p_limit integer,
  out pruned integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  v_cutoff constant timestamptz := p_now - p_retention;
  v_floor constant timestamptz := coalesce(
    (select m.passed from dibs.prune_mark m where m.queue = p_queue and m.state = p_state and m.expires_at > p_now), '-infinity');
  v_first constant timestamptz := (
    select e.ended_at from dibs.ended e
    where e.queue = p_queue and e.state = p_state and e.ended_at between v_floor and v_cutoff order by e.ended_at limit 1);
  v_oldest timestamptz;
  v_ids bigint[];
begin
  pruned := 0;
  more := false;
  if v_first is not null then
    select e.ended_at into v_oldest from dibs.ended e
    where e.queue = p_queue and e.state = p_state and e.ended_at between v_first and v_cutoff
      and (e.owner is null or p_state = 'failed' and dibs.owner_has_ended(e.owner)) and not (p_spare_grouped and e.lane is not null)
    order by e.ended_at limit 1;
    -- Passing a few that stay is cheaper than remembering them.
    if v_oldest is distinct from v_first and exists (
      select from dibs.ended e where e.queue = p_queue and e.state = p_state
        and e.ended_at between v_first and coalesce(v_oldest, v_cutoff) order by e.ended_at offset 500)
    then
      insert into dibs.prune_mark as m (queue, state, passed, expires_at)
      values (p_queue, p_state, coalesce(v_oldest, v_cutoff), p_now + interval '1 min')
      on conflict (queue, state) do update set
        passed = excluded.passed, expires_at = case when m.expires_at > p_now then m.expires_at else excluded.expires_at end;
    end if;
  end if;

  if v_oldest is not null then
    v_ids := array(
      select e.job_id from dibs.ended e
      where e.queue = p_queue and e.state = p_state and e.ended_at between v_oldest and v_cutoff
        and (e.owner is null or p_state = 'failed' and dibs.owner_has_ended(e.owner)) and not (p_spare_grouped and e.lane is not null)
        and coalesce((select j.period_end from dibs.job j where j.id = e.job_id) <= p_now, true)
      order by e.ended_at limit p_limit for update skip locked);
    if cardinality(v_ids) > 0 then
      -- The queue stays listed after its last job is gone.
      insert into dibs.queue (name) values (p_queue) on conflict do nothing;
      pruned := dibs.delete_some_jobs(v_ids);
      more := pruned = p_limit or pruned < cardinality(v_ids);
    end if;
    if more then
      return;
    end if;
    next_due_at := (
      select min((select j.period_end from dibs.job j where j.id = e.job_id and j.period_end > p_now))
      from dibs.ended e where e.queue = p_queue and e.state = p_state and e.ended_at between v_oldest and v_cutoff);
  end if;

  -- Behind many jobs that stay, an early answer does in place of the exact one.
  next_due_at := least(next_due_at, (
    select ended_at + p_retention from (
      select e.ended_at, e.owner, e.lane, row_number() over (order by e.ended_at rows unbounded preceding) as nth
      from dibs.ended e where e.queue = p_queue and e.state = p_state and e.ended_at > v_cutoff order by e.ended_at) young
    where nth = 500 or (owner is null or p_state = 'failed') and not (p_spare_grouped and lane is not null) limit 1));
end $$;

-- Removes a bounded number of jobs that are past their queue's retention, and the notes on claims
-- that nothing needs any more.
create or replace function dibs.prune(out pruned integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  c_limit constant integer := 5000;
  v_now constant timestamptz := clock_timestamp();
  v_kind record;
  v_round record;
  v_old_rates integer;
begin
  pruned := 0;
  more := false;
  for v_kind in
    with recursive step (queue) as (
      select '' collate "C"
      union all
      select (select e.queue from dibs.ended e where e.queue > step.queue order by e.queue limit 1)
      from step where step.queue is not null)
    select step.queue, kind.state, dibs.millis(kind.retention_ms) as retention, oldest.ended_at, oldest.is_plain,
      kind.state = 'failed' and p.fifo and p.fifo_on_failure = 'hold' as spare_grouped
    from step, dibs.policy(step.queue) p,
      lateral (values ('completed', p.retention_ms), ('cancelled', p.retention_ms),
        ('failed', (select q.failed_retention_ms from dibs.queue q where q.name = step.queue))) kind (state, retention_ms),
      lateral (
        select e.ended_at, e.owner is null and e.lane is null as is_plain from dibs.ended e
        where kind.retention_ms is not null and e.queue = step.queue and e.state = kind.state
        order by e.ended_at limit 1) oldest
  loop
    if v_kind.is_plain and v_kind.ended_at + v_kind.retention > v_now then
      next_due_at := least(next_due_at, v_kind.ended_at + v_kind.retention);
      continue;
    end if;
    v_round := dibs.prune_state(v_kind.queue, v_kind.state, v_kind.retention, v_kind.spare_grouped, v_now, c_limit - pruned);
    pruned := pruned + v_round.pruned;
    next_due_at := least(next_due_at, v_round.next_due_at);
    more := v_round.more or pruned > 0 and clock_timestamp() > dibs.duty_deadline();
    exit when more;
  end loop;

  delete from dibs.rate_log where ctid = any (array(
    select old.ctid from dibs.queue q, lateral (
      select r.ctid from dibs.rate_log r
      where r.queue = q.name and r.claimed_at < v_now - dibs.millis(coalesce(q.rate_per_ms, 0)) - interval '1 min'
      for update skip locked) old
    limit c_limit));
  get diagnostics v_old_rates = row_count;
  more := more or v_old_rates = c_limit;

  more := dibs.prune_claim_notes(v_now, c_limit) or more;
end $$;

call dibs.pin_plans('delete_jobs', 'delete_some_jobs', 'prune');
