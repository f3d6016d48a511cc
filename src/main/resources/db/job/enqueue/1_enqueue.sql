-- Enqueues jobs given as parallel arrays, and answers in the same order. An array may be null, or
-- end early, where its items have no value. Callers have checked the values.
create or replace function dibs.enqueue_jobs(
  p_queues text[], p_payloads text[] default null, p_priorities integer[] default null,
  p_delays_ms bigint[] default null, p_run_ats timestamptz[] default null,
  p_max_attempts integer[] default null, p_groups text[] default null, p_keys text[] default null,
  p_once_per_ms bigint[] default null, p_scheduled_fors timestamptz[] default null,
  p_owners bigint[] default null, p_context_sizes integer[] default null,
  out ids bigint[], out created boolean[], out states text[])
language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_count constant integer := cardinality(p_queues);
  v_new_ids bigint[];
  v_period_starts timestamptz[];
  v_period_ends timestamptz[];
begin
  for i in 1..v_count loop
    v_new_ids[i] := nextval('dibs.job_id');
  end loop;
  ids := coalesce(v_new_ids, '{}');
  created := array_fill(true, array[v_count]);
  states := array_fill('waiting'::text, array[v_count]);

  if cardinality(array_remove(p_keys, null)) > 0 then
    select array_agg(period.start), array_agg(period.start + dibs.millis(ms))
    into v_period_starts, v_period_ends
    from unnest(p_once_per_ms) ms, lateral (select date_bin(dibs.millis(ms), v_now, timestamptz 'epoch') as start) period;
    select * into ids, created, states from dibs.take_keys(v_new_ids, p_queues, p_keys, v_period_starts, v_period_ends);
  end if;

  with stored as (
    insert into dibs.job (
      id, created_at, run_at, priority, size_bytes, queue, payload, max_attempts, group_name, key,
      scheduled_for, period_end, owner)
    select j.id, v_now, coalesce(j.run_at, v_now + dibs.millis(j.delay_ms), v_now), coalesce(j.priority, 0),
      coalesce(octet_length(j.payload), 4) + coalesce(j.context_size, 0)
        + 2 * (coalesce(octet_length(j.key), 0) + coalesce(octet_length(j.group_name), 0)),
      j.queue, coalesce(j.payload, 'null'), j.max_attempts, j.group_name, j.key,
      coalesce(j.period_start, j.scheduled_for), j.period_end, j.owner
    -- In a select list the arrays are walked in step; in FROM each would be copied first.
    from (
      select unnest(ids) as id, unnest(created) as is_new, unnest(p_queues) as queue,
        unnest(p_payloads) as payload, unnest(p_priorities) as priority, unnest(p_delays_ms) as delay_ms,
        unnest(p_run_ats) as run_at, unnest(p_max_attempts) as max_attempts, unnest(p_groups) as group_name,
        unnest(p_keys) as key, unnest(v_period_starts) as period_start, unnest(v_period_ends) as period_end,
        unnest(p_scheduled_fors) as scheduled_for, unnest(p_owners) as owner,
        unnest(p_context_sizes) as context_size) j
    where j.is_new
    returning id, run_at, priority, size_bytes, queue, group_name, max_attempts, owner)
  insert into dibs.ready (
    job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
  select id, run_at, priority, size_bytes, 0, 0, queue, dibs.lane_of(queue, group_name), max_attempts, owner
  from stored;

  if cardinality(array_remove(p_groups, null)) > 0 then
    perform dibs.touch_lanes(array(
      select dibs.lane_of(j.queue, j.group_name)
      from unnest(p_queues, p_groups, created) j (queue, group_name, is_new) where j.is_new));
  end if;
end $$;

-- The same for a JSON array of jobs, which lets a caller hand them on without knowing their fields.
create or replace function dibs.enqueue_rows(p_jobs jsonb) returns bigint[]
language plpgsql as $$
begin
  return (
    select (dibs.enqueue_jobs(
      array_agg(j.queue), array_agg(j.payload), array_agg(j.priority), array_agg(j.delay_ms), array_agg(j.run_at),
      array_agg(j.max_attempts), array_agg(j.group_name), array_agg(j.key), array_agg(j.once_per_ms))).ids
    from jsonb_to_recordset(p_jobs) j (
      queue text, payload text, priority integer, delay_ms bigint, run_at timestamptz, max_attempts integer,
      group_name text, key text, once_per_ms bigint)
    having count(*) > 0);
end $$;

-- Gives each key to its new id unless a job has it already, and says who has it.
create or replace function dibs.take_keys(
  p_ids bigint[], p_queues text[], p_keys text[], p_period_starts timestamptz[], p_period_ends timestamptz[],
  out ids bigint[], out created boolean[], out states text[])
language plpgsql as $$
begin
  loop
    -- Sorted, so that batches with the same keys in other orders do not deadlock.
    insert into dibs.job_key (queue, key, period_start, period_end, job_id)
    select k.queue, k.key, coalesce(k.period_start, '-infinity'), coalesce(k.period_end, 'infinity'), k.id
    from unnest(p_ids, p_queues, p_keys, p_period_starts, p_period_ends) k (id, queue, key, period_start, period_end)
    where k.key is not null
    order by k.queue collate "C", k.key collate "C", k.period_start, k.period_end, k.id
    on conflict do nothing;

    -- A new statement, to see the winners that the insert waited for.
    select array_agg(holder.id), array_agg(holder.id = k.id),
      array_agg(case when holder.id = k.id then 'waiting' else dibs.state_of(holder.id) end)
    into ids, created, states
    from unnest(p_ids, p_queues, p_keys, p_period_starts, p_period_ends) k (id, queue, key, period_start, period_end),
    lateral (
      select case when k.key is null then k.id else (
        select h.job_id from dibs.job_key h
        where h.queue = k.queue and h.key = k.key and h.period_start = coalesce(k.period_start, '-infinity')
          and h.period_end = coalesce(k.period_end, 'infinity')) end as id
      offset 0) holder;
    -- Otherwise a holder was pruned between the two statements.
    exit when array_position(ids, null) is null;
  end loop;
end $$;

-- The state of a job that exists. Stable, so that it reads its caller's snapshot.
create or replace function dibs.state_of(p_job_id bigint) returns text
language plpgsql stable as $$
begin
  return coalesce(
    (select e.state from dibs.ended e where e.job_id = p_job_id),
    (select 'running' from dibs.claim c where c.job_id = p_job_id),
    'waiting');
end $$;

-- For SQL callers: enqueues in their own transaction, and returns the job's id. The payload may be
-- json, jsonb or text that holds JSON.
create or replace function dibs.enqueue(
  queue text, payload anycompatible default null::text, key text default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_name text default null, once_per interval default null)
returns text language plpgsql as $$
declare
  c_longest constant interval := interval '36500 days';
  v_problem constant text := case
    when queue is null then 'queue is required'
    when delay is not null and run_at is not null then 'delay cannot be given with run_at'
    when delay not between interval '0' and c_longest then 'delay must be from 0 to 36500 days'
    when run_at not between timestamptz '0001-01-01 00:00Z' and timestamptz '9999-12-31 23:59:59.999999Z'
      then 'run_at must be in the years 1 to 9999'
    when max_attempts not between 1 and 10000 then 'max_attempts must be from 1 to 10000'
    when once_per not between interval '1 ms' and c_longest then 'once_per must be from 1 ms to 36500 days'
    when once_per is not null and key is null then 'once_per needs a key'
  end;
begin
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_name('queue', queue), dibs.check_name('key', key), dibs.check_name('group_name', group_name),
    dibs.check_json('payload', payload::text);
  return (dibs.enqueue_jobs(
    array[queue], array[payload::text], array[priority], array[(extract(epoch from delay) * 1000)::bigint],
    array[run_at], array[max_attempts], array[group_name], array[key],
    array[(extract(epoch from once_per) * 1000)::bigint])).ids[1];
end $$;

call dibs.pin_plans('take_keys');
