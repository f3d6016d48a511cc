-- Firing takes two calls, because only Java reads cron: due_schedules reads without a lock, and fire_schedules moves
-- each schedule that is still as it was read. The move and its jobs share one commit.

-- The schedules to look at, longest waiting first. With none there is one row that has only the two times.
create or replace function dibs.due_schedules(p_limit int)
returns table (
  read_at timestamptz, next_due_at timestamptz, name text, version bigint, cron text, every_ms bigint,
  time_zone text, missed text, fired_through timestamptz, payload_bytes int)
language plpgsql as $$
declare
  v_now timestamptz := clock_timestamp();
begin
  return query
    select v_now, null::timestamptz, s.name, s.version, s.cron, s.every_ms, s.time_zone, s.missed, s.fired_through,
      coalesce(octet_length(s.payload), 0)
    from dibs.schedule s
    where s.due_at <= v_now
    order by s.due_at
    limit p_limit;
  if not found then
    read_at := v_now;
    next_due_at := (select min(s.due_at) from dibs.schedule s);
    return next;
  end if;
end $$;

-- Enqueues the runs of the locked schedules p_names, and moves each one past its runs. Returns the number of jobs.
-- Under `skip` at most the first run that has not expired makes a job, since the others would find that one waiting.
create or replace function dibs.advance_schedules(
  p_names text[], p_next_runs timestamptz[], p_run_names text[], p_run_ats timestamptz[])
returns int
language plpgsql as $$
declare
  v_runs record;
  v_ids bigint[];
  v_moved record;
begin
  -- A job that has expired will never run, so it overlaps with none.
  perform dibs.expire_jobs(array(select s.last_job_id from dibs.schedule s where s.name = any (p_names) and s.overlap = 'skip'));
  select array_agg(s.name) as names, array_agg(r.at) as ats, array_agg(s.queue) as queues,
    array_agg(s.payload) as payloads, array_agg(s.priority) as priorities,
    array_agg(s.max_attempts) as max_attempts, array_agg(s.group_name) as groups,
    array_agg(r.expires_at) as expires_ats
  into v_runs
  from (
    select u.*, e.expires_at, row_number() over (partition by u.name order by e.expires_at <= statement_timestamp(), u.at) as nth
    from unnest(p_run_names, p_run_ats) u (name, at),
      lateral (select u.at + dibs.millis(s.expires_in_ms) from dibs.schedule s where s.name = u.name collate "C" offset 0) e (expires_at)
    where u.name = any (p_names) order by u.at, u.name) r
  -- OFFSET 0 keeps this a probe for each run, and so keeps the runs in order.
  cross join lateral (select * from dibs.schedule s where s.name = r.name collate "C" offset 0) s
  where s.overlap = 'allow' or r.nth = 1 and cardinality(dibs.open_jobs(array[s.last_job_id])) = 0;

  if v_runs.names is not null then
    select e.ids into v_ids from dibs.add_jobs(
      p_queues => v_runs.queues, p_payloads => v_runs.payloads, p_priorities => v_runs.priorities,
      p_max_attempts => v_runs.max_attempts, p_groups => v_runs.groups, p_scheduled_fors => v_runs.ats,
      p_expires_ats => v_runs.expires_ats) e;
  end if;

  for v_moved in
    select distinct on (m.name) m.name, m.next_run, r.at, r.id,
      count(r.id) over (partition by m.name) as jobs, array_positions(p_run_names, m.name) as run_subscripts
    from unnest(p_names, p_next_runs) m (name, next_run)
    left join unnest(v_runs.names, v_runs.ats, v_ids) r (name, at, id) on r.name = m.name
    order by m.name, r.at desc
  loop
    update dibs.schedule set
      version = default, error = null,
      fired_through = coalesce((select max(p_run_ats[nth]) from unnest(v_moved.run_subscripts) nth), fired_through),
      skipped = skipped + coalesce(cardinality(v_moved.run_subscripts), 0) - v_moved.jobs,
      last_run_at = coalesce(v_moved.at, last_run_at),
      last_job_id = coalesce(v_moved.id, last_job_id),
      -- One that is still behind goes to the back of the line.
      due_at = greatest(v_moved.next_run, clock_timestamp())
    where name = v_moved.name collate "C";
  end loop;

  return coalesce(cardinality(v_ids), 0);
end $$;

-- Keeps a locked schedule's position, and takes it out of the others' way for a while.
create or replace function dibs.defer_schedule(p_name text, p_error text, p_wait interval) returns void
language plpgsql as $$
begin
  update dibs.schedule set version = default, error = p_error, due_at = clock_timestamp() + p_wait
  where name = p_name collate "C";
end $$;

-- The first four arrays have an item for each schedule: the version that was read, and either the first run after
-- those given or why there is no telling. The last two have an item for each run.
create or replace function dibs.fire_schedules(
  p_names text[], p_versions bigint[], p_next_runs timestamptz[], p_errors text[],
  p_run_names text[], p_run_ats timestamptz[],
  out fired int, out handled int, out cut_short boolean, out failed text[], out queues text[],
  out next_due_at timestamptz)
language plpgsql as $$
declare
  v_names text[] := '{}';
  v_next_runs timestamptz[] := '{}';
  v_schedule record;
  v_give_up_at timestamptz;
begin
  fired := 0;
  handled := 0;
  cut_short := false;
  failed := '{}';
  queues := '{}';

  -- A locked row is being fired or changed by someone else, and stays due if they do not commit.
  for v_schedule in
    select s.name, s.queue, plan.next_run, plan.error
    from unnest(p_names, p_versions, p_next_runs, p_errors) plan (name, version, next_run, error)
    cross join lateral (
      select s.name, s.queue from dibs.schedule s
      where s.name = plan.name collate "C" and s.version = plan.version
      for update skip locked) s
  loop
    handled := handled + 1;
    if v_schedule.error is null then
      v_names := v_names || v_schedule.name;
      v_next_runs := v_next_runs || v_schedule.next_run;
      if v_schedule.name = any (p_run_names) and v_schedule.queue <> all (queues) then
        queues := queues || v_schedule.queue;
      end if;
    else
      perform dibs.defer_schedule(v_schedule.name, v_schedule.error, interval '1 minute');
      failed := failed || v_schedule.name;
    end if;
  end loop;

  begin
    fired := dibs.advance_schedules(v_names, v_next_runs, p_run_names, p_run_ats);
  exception when others then
    -- Find the culprit by going one at a time. Those that there is no time for stay at the front of the line.
    v_give_up_at := clock_timestamp() + interval '500 milliseconds';
    perform set_config('lock_timeout', '10ms', true);
    for i in 1 .. cardinality(v_names) loop
      begin
        fired := fired + dibs.advance_schedules(v_names[i:i], v_next_runs[i:i], p_run_names, p_run_ats);
      exception
        when lock_not_available or deadlock_detected then
          perform dibs.defer_schedule(
            v_names[i], 'another transaction holds a lock that its job needs', interval '1 second');
          failed := failed || v_names[i];
        when others then
          raise log 'dibs: schedule % could not enqueue its job: %', v_names[i], sqlerrm;
          perform dibs.defer_schedule(
            v_names[i], format('the database refused its job (SQLSTATE %s)', sqlstate), interval '1 minute');
          failed := failed || v_names[i];
      end;
      cut_short := i < cardinality(v_names) and clock_timestamp() > v_give_up_at;
      exit when cut_short;
    end loop;
  end;

  next_due_at := (select min(s.due_at) from dibs.schedule s);
end $$;

-- Makes a schedule's job now, and leaves its position alone. The id is null if there is none of that name. Under the
-- row's lock, so that an occurrence under `skip` sees this job. A repeat of p_key returns the first job.
create or replace function dibs.run_schedule(p_name text, p_key text, p_traceparent text, out id bigint, out queue text)
language plpgsql as $$
declare
  v_schedule dibs.schedule;
  v_now timestamptz;
  v_made record;
begin
  select * into v_schedule from dibs.schedule s where s.name = p_name for update;
  if not found then
    return;
  end if;
  v_now := clock_timestamp();
  queue := v_schedule.queue;
  select * into v_made from dibs.add_jobs(
    p_queues => array[queue], p_payloads => array[v_schedule.payload], p_priorities => array[v_schedule.priority],
    p_max_attempts => array[v_schedule.max_attempts], p_groups => array[v_schedule.group_name],
    p_keys => array[p_key], p_scheduled_fors => array[v_now], p_traceparents => array[p_traceparent],
    p_expires_ats => array[v_now + dibs.millis(v_schedule.expires_in_ms)]);
  id := v_made.ids[1];
  update dibs.schedule s set last_run_at = v_now, last_job_id = id where s.name = p_name and v_made.created[1];
end $$;

call dibs.pin_plans('due_schedules', 'fire_schedules');
