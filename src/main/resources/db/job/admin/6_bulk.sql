-- Cancelling and retrying the jobs that a filter matches. A job's row may be in any of three tables,
-- so no order of waiting would suit claims, completions and enqueues alike. These wait for no job:
-- they take what is free, and their cursor comes back to the rest.

-- Locks those of the jobs that are free, after their owners, and returns them.
create or replace function dibs.try_lock_jobs(p_ids bigint[]) returns bigint[]
language plpgsql as $$
declare
  v_owners bigint[] := array(select distinct j.owner from dibs.job j where j.id = any (p_ids) and j.owner is not null);
begin
  if cardinality(v_owners) > 0 then
    v_owners := dibs.owner_lock(v_owners, true);
  end if;
  return array(
      select r.job_id from dibs.ready r where r.job_id = any (p_ids) and (r.owner is null or r.owner = any (v_owners))
      for update skip locked)
    || array(
      select c.job_id from dibs.claim c where c.job_id = any (p_ids) and (c.owner is null or c.owner = any (v_owners))
      for no key update skip locked)
    || array(
      select e.job_id from dibs.ended e where e.job_id = any (p_ids) and (e.owner is null or e.owner = any (v_owners))
      for update skip locked);
end $$;

-- The same, with a few more tries for jobs that are on the move. If it gets none, it fails as a wait
-- for a lock would, so that a caller is not sent round for ever.
create or replace function dibs.lock_free_jobs(p_ids bigint[], out locked bigint[], out busy bigint[])
language plpgsql as $$
begin
  locked := dibs.try_lock_jobs(p_ids);
  busy := '{}';
  if cardinality(locked) = cardinality(p_ids) then
    return;
  end if;
  busy := p_ids;
  for try in 1..20 loop
    busy := array(select j.id from dibs.job j where j.id = any (busy) and j.id <> all (locked));
    if cardinality(busy) = 0 or cardinality(locked) > 0 and try > 3 then
      return;
    end if;
    perform pg_sleep(0.003);
    locked := locked || dibs.try_lock_jobs(busy);
  end loop;
  if cardinality(locked) = 0 then
    raise lock_not_available using message = 'another transaction holds the jobs';
  end if;
  busy := array(select id from unnest(busy) id where id <> all (locked));
end $$;

-- Does the filter's `action` to one page of jobs, and answers like dibs.find_jobs.
create or replace function dibs.change_jobs(
  p_filter jsonb, p_from bigint, p_dry_run boolean, out changed integer, out resume_at bigint, out ended_by timestamptz)
language plpgsql as $$
declare
  c_limit constant integer := 1000;
  -- Retried jobs go back oldest first. Cancelling goes newest first, so that it neither chases new
  -- jobs nor lets the rest of a fifo group start.
  v_action constant text := p_filter ->> 'action';
  v_retry constant boolean := v_action <> 'cancel';
  v_fresh constant boolean := coalesce((p_filter ->> 'fresh')::boolean, false);
  v_found record;
  v_locks record;
  v_ids bigint[];
begin
  -- A job that is retried and fails again is not taken twice by one walk.
  ended_by := coalesce((p_filter ->> 'ended_by')::timestamptz, clock_timestamp());
  p_filter := p_filter || jsonb_build_object('ended_by', ended_by);
  v_found := dibs.find_jobs(p_filter, p_from, v_retry, c_limit);
  resume_at := v_found.resume_at;
  if p_dry_run or cardinality(v_found.ids) = 0 then
    changed := case when v_action = 'retry' or v_fresh then dibs.count_retries(v_found.ids, v_fresh) else cardinality(v_found.ids) end;
    return;
  end if;

  v_locks := dibs.lock_free_jobs(v_found.ids);
  if cardinality(v_locks.busy) > 0 then
    resume_at := (select case when v_retry then min(id) - 1 else max(id) + 1 end from unnest(v_locks.busy) id);
  end if;
  -- A job may have been claimed, ended or changed before it was locked.
  v_ids := (dibs.matching_jobs(v_locks.locked, p_filter, null)).ids;
  if v_action = 'hasten' then
    changed := dibs.hasten_jobs(v_ids, v_fresh);
  elsif v_retry then
    changed := (dibs.retry_jobs(v_ids, v_fresh)).retried;
  else
    perform dibs.cancel_jobs(v_ids, p_filter ->> 'reason');
    changed := cardinality(v_ids);
  end if;
end $$;

call dibs.pin_plans('change_jobs');
