-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE FUNCTION dibs.activity(p_queue text, p_minutes integer) RETURNS TABLE(minute timestamp with time zone, completed bigint, failed bigint)
    LANGUAGE sql STABLE
    AS $$ select * from dibs.activity_within('', p_queue, p_minutes) $$;

CREATE FUNCTION dibs.activity_within(p_prefix text, p_queue text, p_minutes integer) RETURNS TABLE(minute timestamp with time zone, completed bigint, failed bigint)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_last constant timestamptz := date_bin('1 min', statement_timestamp(), timestamptz 'epoch');
  v_first constant timestamptz := v_last - (p_minutes - 1) * interval '1 min';
  v_active constant text[] := array(
    select name from dibs.queue_names() name
    where name = coalesce(p_queue, name) and starts_with(name, p_prefix) and coalesce(
      (select true from dibs.ended e where e.queue = name and e.state = 'completed' and e.ended_at >= v_first limit 1),
      (select true from dibs.attempt a where a.queue = name and a.ended_at >= v_first limit 1)));
begin
  return query
    select m.start,
      (select count(*) from dibs.ended e
       where e.queue = any (v_active) and e.state = 'completed'
         and e.ended_at >= m.start and e.ended_at < m.start + interval '1 min'),
      (select count(*) from dibs.attempt a
       where a.queue = any (v_active) and a.ended_at >= m.start and a.ended_at < m.start + interval '1 min')
    from generate_series(v_first, v_last, interval '1 min') m (start);
end $$;

CREATE FUNCTION dibs.add_jobs(p_queues text[], p_payloads text[] DEFAULT NULL::text[], p_priorities integer[] DEFAULT NULL::integer[], p_delays_ms bigint[] DEFAULT NULL::bigint[], p_run_ats timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_max_attempts integer[] DEFAULT NULL::integer[], p_groups text[] DEFAULT NULL::text[], p_keys text[] DEFAULT NULL::text[], p_once_per_ms bigint[] DEFAULT NULL::bigint[], p_scheduled_fors timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_owners bigint[] DEFAULT NULL::bigint[], p_context_sizes integer[] DEFAULT NULL::integer[], p_traceparents text[] DEFAULT NULL::text[], p_parent_id bigint DEFAULT NULL::bigint, p_key_untils text[] DEFAULT NULL::text[], p_replaces boolean[] DEFAULT NULL::boolean[], p_max_delays_ms bigint[] DEFAULT NULL::bigint[], p_from_hook boolean DEFAULT NULL::boolean, p_announce boolean DEFAULT true, OUT ids bigint[], OUT created boolean[], OUT states text[], OUT replaced boolean[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_count constant integer := cardinality(p_queues);
  v_new_ids bigint[];
  v_period_starts timestamptz[];
  v_period_ends timestamptz[];
  v_item record;
  v_announced boolean;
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
    if false = any (created) then
      select * into ids, created, states
      from dibs.contest_keys(v_new_ids, p_queues, p_keys, v_period_starts, v_period_ends, p_replaces, ids, created, states);
    end if;
  end if;

  with stored as (
    insert into dibs.job (
      id, created_at, run_at, priority, size_bytes, queue, payload, max_attempts, group_name, key,
      scheduled_for, period_end, owner, traceparent, parent_id, key_until, from_hook)
    select j.id, v_now,
      least(coalesce(j.run_at, v_now + dibs.millis(j.delay_ms), v_now), v_now + dibs.millis(j.max_delay_ms)), coalesce(j.priority, 0),
      coalesce(octet_length(j.payload), 4) + coalesce(j.context_size, 0)
        + 2 * (coalesce(octet_length(j.key), 0) + coalesce(octet_length(j.group_name), 0)),
      j.queue, coalesce(j.payload, 'null'), j.max_attempts, j.group_name, j.key,
      coalesce(j.period_start, j.scheduled_for), j.period_end, j.owner, j.traceparent, p_parent_id, j.key_until,
      p_from_hook
    -- In a select list the arrays are walked in step; in FROM each would be copied first.
    from (
      select unnest(ids) as id, unnest(created) as is_new, unnest(p_queues) as queue,
        unnest(p_payloads) as payload, unnest(p_priorities) as priority, unnest(p_delays_ms) as delay_ms,
        unnest(p_run_ats) as run_at, unnest(p_max_attempts) as max_attempts, unnest(p_groups) as group_name,
        unnest(p_keys) as key, unnest(v_period_starts) as period_start, unnest(v_period_ends) as period_end,
        unnest(p_scheduled_fors) as scheduled_for, unnest(p_owners) as owner,
        unnest(p_context_sizes) as context_size, unnest(p_traceparents) as traceparent,
        unnest(p_key_untils) as key_until, unnest(p_max_delays_ms) as max_delay_ms) j
    where j.is_new
    returning id, run_at, priority, size_bytes, queue, group_name, max_attempts, owner)
  insert into dibs.ready (
    job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
  select id, run_at, priority, size_bytes, 0, 0, queue, dibs.lane_of(queue, group_name), max_attempts, owner
  from stored;

  if cardinality(array_remove(p_groups, null)) > 0 then
    perform dibs.touch_lanes(array(
      select dibs.lane_of(j.queue, j.group_name)
      from unnest(p_queues, p_groups, created) j (queue, group_name, is_new) where j.is_new), p_only_freed => false);
  end if;

  -- An assignment, which unlike PERFORM starts no statement.
  v_announced := p_announce and dibs.announce(p_queues);

  -- In the order given, so that the last one wins.
  if true = any (p_replaces) then
    replaced := array_fill(false, array[v_count]);
    for v_item in
      select * from unnest(ids, created, p_replaces, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_delays_ms)
        with ordinality j (id, is_new, to_replace, payload, priority, delay_ms, run_at, max_delay_ms, place)
      where j.to_replace and not j.is_new
    loop
      replaced[v_item.place] := dibs.replace_job(
        v_item.id, coalesce(v_item.payload, 'null'), coalesce(v_item.priority, 0),
        coalesce(v_item.run_at, clock_timestamp() + dibs.millis(coalesce(v_item.delay_ms, 0))), v_item.max_delay_ms);
    end loop;
  end if;
end $$;

CREATE FUNCTION dibs.advance(p_workflow_ids bigint[], p_places integer[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_workflow_ids bigint[] := p_workflow_ids;
  v_places integer[] := p_places;
begin
  -- It goes round again only for steps whose signals came early.
  while v_places is not null loop
    with met as (
      select done.workflow_id, next.place, count(*) as needs, sum(done.bytes) as bytes
      from unnest(v_workflow_ids, v_places) given (workflow_id, place),
      lateral (select from dibs.workflow w where w.id = given.workflow_id and w.state in ('running', 'held') offset 0) w,
      lateral (
        select r.workflow_id, r.needed_by, dibs.name_bytes(r.name) + coalesce(octet_length(r.result), 4) as bytes
        from dibs.workflow_step_result r where r.workflow_id = given.workflow_id and r.place = given.place offset 0) done,
      unnest(done.needed_by) next (place)
      group by done.workflow_id, next.place),
    counted as (
      update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = s.needs_bytes + met.bytes
      from met
      where s.workflow_id between met.workflow_id and met.workflow_id and s.place between met.place and met.place
      returning s.workflow_id, s.place, s.needs_left)
    select array_agg(workflow_id order by workflow_id, place), array_agg(place order by workflow_id, place)
    into v_workflow_ids, v_places from counted where needs_left = 0;

    exit when v_places is null;
    select * into v_workflow_ids, v_places from dibs.begin_steps(v_workflow_ids, v_places);
  end loop;

  -- With no cycle and no held step, a step that has not started always has an open one before it.
  update dibs.workflow w set state = 'completed', ended_at = clock_timestamp()
  where w.id = any (p_workflow_ids) and w.state = 'running' and w.steps_open = 0;
end $$;

CREATE FUNCTION dibs.advance_schedules(p_names text[], p_next_runs timestamp with time zone[], p_run_names text[], p_run_ats timestamp with time zone[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  v_runs record;
  v_ids bigint[];
  v_moved record;
begin
  select array_agg(s.name) as names, array_agg(r.at) as ats, array_agg(s.queue) as queues,
    array_agg(s.payload) as payloads, array_agg(s.priority) as priorities,
    array_agg(s.max_attempts) as max_attempts, array_agg(s.group_name) as groups
  into v_runs
  from (
    select u.*, row_number() over (partition by u.name order by u.at) as nth
    from unnest(p_run_names, p_run_ats) u (name, at) where u.name = any (p_names) order by u.at, u.name) r
  -- OFFSET 0 keeps this a probe for each run, and so keeps the runs in order.
  cross join lateral (select * from dibs.schedule s where s.name = r.name collate "C" offset 0) s
  where s.overlap = 'allow' or r.nth = 1 and cardinality(dibs.open_jobs(array[s.last_job_id])) = 0;

  if v_runs.names is not null then
    select e.ids into v_ids from dibs.enqueue_jobs(
      p_queues => v_runs.queues, p_payloads => v_runs.payloads, p_priorities => v_runs.priorities,
      p_max_attempts => v_runs.max_attempts, p_groups => v_runs.groups, p_scheduled_fors => v_runs.ats) e;
  end if;

  for v_moved in
    select distinct on (m.name) m.name, m.next_run, r.at, r.id,
      count(r.id) over (partition by m.name) as jobs, array_positions(p_run_names, m.name) as run_places
    from unnest(p_names, p_next_runs) m (name, next_run)
    left join unnest(v_runs.names, v_runs.ats, v_ids) r (name, at, id) on r.name = m.name
    order by m.name, r.at desc
  loop
    update dibs.schedule set
      version = default, error = null,
      fired_through = coalesce((select max(p_run_ats[place]) from unnest(v_moved.run_places) place), fired_through),
      skipped = skipped + coalesce(cardinality(v_moved.run_places), 0) - v_moved.jobs,
      last_run_at = coalesce(v_moved.at, last_run_at),
      last_job_id = coalesce(v_moved.id, last_job_id),
      -- One that is still behind goes to the back of the line.
      due_at = greatest(v_moved.next_run, clock_timestamp())
    where name = v_moved.name collate "C";
  end loop;

  return coalesce(cardinality(v_ids), 0);
end $$;

CREATE FUNCTION dibs.after_correction() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  perform dibs.recompute_from(t.account, t.token, t.date, t.place) from dibs.transaction t where t.id = new.transaction_id;
  return null;
end $$;

CREATE FUNCTION dibs.after_transaction() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  b dibs.balance;
begin
  -- Every write to a position rewrites this row. So above READ COMMITTED the lock raises a
  -- serialization error if the caller's snapshot has missed one.
  select * into b from dibs.balance
  where account = new.account and token = new.token order by date desc limit 1
  for no key update;

  -- The usual post: one more on the latest day, and the last row of its INSERT.
  if b.last_place = new.place - 1 and b.date = new.date and not dibs.is_checkpoint(new.place)
      and new.id = currval('dibs.transaction_id_seq') then
    b := dibs.next_balance(
      b, new.side, new.quantity, coalesce(new.total, new.quantity * new.unit_price),
      coalesce(new.local_total, new.quantity * new.local_unit_price), new.fee, new.local_fee);
    update dibs.balance
    set amount = b.amount, mean_price = b.mean_price, cost = b.cost, realized_gain = b.realized_gain,
      local_mean_price = b.local_mean_price, local_cost = b.local_cost,
      local_realized_gain = b.local_realized_gain, last_place = new.place
    where account = b.account and token = b.token and date = b.date;
  elsif coalesce(b.last_place, 0) < new.place then
    -- All rows of an INSERT are in by now, so the call for its first row applies them all and writes
    -- each day once. An update per row would take quadratic time, since no version of the snapshot
    -- can be pruned before the commit.
    perform dibs.update_balances(new.account, new.token, b, new.place);
  end if;
  return null;
end $$;

CREATE FUNCTION dibs.announce(p_queues text[]) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  v_queue text;
  v_watched boolean := false;
begin
  if p_queues[1] = all (p_queues) then
    p_queues := p_queues[1:1];
  else
    p_queues := array(select distinct unnest(p_queues));
  end if;
  foreach v_queue in array p_queues loop
    -- Once a stalled listener had filled PostgreSQL's queue, NOTIFY would fail the enqueue.
    if not pg_try_advisory_xact_lock_shared(dibs.watch_key(v_queue)) and pg_notification_queue_usage() < 0.01 then
      perform pg_notify('dibs_work', v_queue);
      v_watched := true;
    end if;
  end loop;
  return v_watched;
end $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE dibs.balance (
    account text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    date date NOT NULL,
    amount numeric NOT NULL,
    mean_price numeric NOT NULL,
    cost numeric NOT NULL,
    realized_gain numeric NOT NULL,
    local_mean_price numeric,
    local_cost numeric,
    local_realized_gain numeric,
    last_place bigint NOT NULL
)
WITH (fillfactor='70');

CREATE FUNCTION dibs.apply_effects(p_field text, p_effects jsonb, OUT ids bigint[], OUT created boolean[], OUT voided boolean[], OUT balances dibs.balance[], OUT job_ids bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_places bigint[];
  v_ids bigint[];
begin
  select array_agg(p.id), array_agg(p.created), array_agg(p.voided), array_agg(p.balance)
  into ids, created, voided, balances
  from dibs.post_many(p_field, p_effects -> 'posts') p;
  if p_effects -> 'jobs' = '[]' then
    return;
  end if;

  select array_agg(j.place), dibs.enqueue_rows(jsonb_agg(j.job)) into v_places, v_ids
  from rows from (jsonb_array_elements(p_effects -> 'jobs'), jsonb_array_elements_text(p_effects -> 'job_posts'))
    with ordinality j (job, post, place)
  where j.post = '0' or created[j.post::integer];

  job_ids := array_fill(null::bigint, array[jsonb_array_length(p_effects -> 'jobs')]);
  for i in 1 .. coalesce(cardinality(v_places), 0) loop
    job_ids[v_places[i]] := v_ids[i];
  end loop;
end $$;

CREATE FUNCTION dibs.audit_journal(p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint, p_after_place bigint, p_after_date date, p_limit integer, p_after_day date, p_last_account text) RETURNS TABLE(kind text, account text, token text, revision bigint, date date, place bigint, side text, decimals text[], checkpoint text[])
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  p record;
  v_resumed boolean;
  v_left integer := p_limit;
  v_rows integer;
begin
  for p in
    select * from dibs.position q
    where (q.account, q.token) >= (p_at_account, p_at_token)
      and q.account <= p_last_account
      and (q.account = p_account or p_account is null) and (q.token = p_token or p_token is null)
    order by q.account, q.token limit p_limit
  loop
    return query select 'position', p.account::text collate "default", p.token::text collate "default",
      p.revision, null::date, null::bigint, null, null::text[], null::text[];
    v_resumed := (p.account, p.token, p.revision) = (p_at_account, p_at_token, p_revision);
    v_left := v_left - 1;
    if not v_resumed or p_after_place = 0 then
      return query
      select 'stray', null, null, null::bigint, k.date, k.last_place, null, null::text[], null::text[]
      from dibs.balance_checkpoint k
      where k.account = p.account and k.token = p.token and k.date is distinct from (
        select t.date from dibs.transaction t
        where t.account = k.account and t.token = k.token and t.place between k.last_place and k.last_place order by t.place limit 1)
      limit 100;
    end if;

    return query
    select r.kind, null, null, null::bigint, r.date, r.place, r.side, r.decimals, r.checkpoint
    from (
      (select 'transaction' as kind, t.date, t.place,
              case when c.voided then 'void' else coalesce(c.side, t.side) end as side,
              case when c.number is null
                then array[t.quantity, t.unit_price, t.fee, t.local_unit_price, t.local_fee, t.total, t.local_total]
                else array[c.quantity, c.unit_price, c.fee, c.local_unit_price, c.local_fee, c.total, c.local_total]
              end::text[] as decimals,
              (select dibs.audited_values(row(k.*)::dibs.balance) from dibs.balance_checkpoint k
               where k.account = t.account and k.token = t.token and k.last_place = t.place and k.date = t.date) as checkpoint
       from dibs.transaction t
       left join lateral (
         select * from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 1
       ) c on true
       where t.account = p.account and t.token = p.token
         and (t.date, t.place) > (
           coalesce(case when v_resumed then p_after_day end, '-infinity'), case when v_resumed then p_after_place else 0 end)
       order by t.date, t.place limit v_left)
      union all
      (select 'snapshot', b.date, null, null,
              dibs.audited_values(b), null
       from dibs.balance b
       where b.account = p.account and b.token = p.token
         and b.date > coalesce(case when v_resumed then p_after_date end, '-infinity')
       order by b.date limit v_left)
    ) r
    order by r.date, r.place nulls last limit v_left;

    get diagnostics v_rows = row_count;
    v_left := v_left - v_rows;
    exit when v_left = 0;
  end loop;
end $$;

CREATE FUNCTION dibs.audit_rows(p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint, p_after_place bigint, p_after_date date, p_limit integer) RETURNS TABLE(kind text, account text, token text, revision bigint, date date, place bigint, side text, decimals text[])
    LANGUAGE sql STABLE
    AS $$
  select r.kind, r.account, r.token, r.revision, r.date, r.place, r.side, r.decimals
  from dibs.audit_journal(
    p_account, p_token, p_at_account, p_at_token, p_revision, p_after_place, p_after_date, p_limit,
    (select t.date from dibs.transaction t where t.account = p_at_account and t.token = p_at_token and t.place = p_after_place),
    repeat(chr(1114111), 200)) r
  where r.kind <> 'stray'
$$;

CREATE FUNCTION dibs.audited_values(b dibs.balance) RETURNS text[]
    LANGUAGE sql STABLE
    AS $$
  select array[
    trim_scale(b.amount), trim_scale(b.mean_price), trim_scale(b.cost), trim_scale(b.realized_gain),
    trim_scale(b.local_mean_price), trim_scale(b.local_cost), trim_scale(b.local_realized_gain)]::text[]
$$;

CREATE FUNCTION dibs.await_signals(p_workflow_ids bigint[], p_places integer[], OUT workflow_ids bigint[], OUT places integer[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
begin
  with waiting as (
    update dibs.workflow_signal g set state = 'waiting', timeout_at = clock_timestamp() + dibs.millis(g.timeout_ms)
    from unnest(p_workflow_ids, p_places) due (workflow_id, place)
    where g.workflow_id between due.workflow_id and due.workflow_id and g.place between due.place and due.place
    returning g.workflow_id, g.place, g.answered),
  opened as (
    update dibs.workflow w set steps_open = w.steps_open + started.steps
    from (select workflow_id as id, count(*) as steps from waiting group by workflow_id) started
    where w.id between started.id and started.id)
  select array_agg(workflow_id), array_agg(place) into workflow_ids, places from waiting where answered;

  if places is not null then
    select * into workflow_ids, places from dibs.end_signals(workflow_ids, places);
  end if;
end $$;

CREATE FUNCTION dibs.backoff(p_failures integer, p_initial_ms bigint, p_max_ms bigint) RETURNS interval
    LANGUAGE sql
    AS $$
  select dibs.millis(least(
    p_initial_ms * power(2::double precision, least(p_failures - 1, 60)) * (1 + random() / 4),
    p_max_ms * (1 - random() / 10)))
$$;

CREATE FUNCTION dibs.balance_after(b dibs.balance, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric) RETURNS dibs.balance
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE VIEW dibs.snapshot AS
 SELECT ((((b.account || '
'::text) || b.token) || '
'::text) || (b.date - '2000-01-01'::date)) AS id,
    b.account,
    b.token,
    b.date,
    b.amount,
    b.mean_price,
    b.cost,
    b.realized_gain,
    b.local_mean_price,
    b.local_cost,
    b.local_realized_gain
   FROM dibs.balance b;

CREATE FUNCTION dibs.balances_on(p_account text, p_date date, p_after_token text, p_limit integer) RETURNS SETOF dibs.snapshot
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return query
  select b.* from dibs.position p
  cross join lateral (
    select * from dibs.snapshot
    where account = p.account and token = p.token and date <= p_date
    order by date desc limit 1
  ) b
  where p.account = p_account and p.token > p_after_token
  order by p.token limit p_limit;
end $$;

CREATE FUNCTION dibs.before_correction() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  t record;
  v_has_values boolean := num_nonnulls(
    new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total) > 0;
  v_priced dibs.transaction;
  
  v_fault text;
begin
  if new.reason is null or char_length(new.reason) not between 1 and 1000 then
    perform dibs.refuse('invalid_request', 'reason must be 1 to 1000 characters');
  end if;
  if new.voided and v_has_values then
    perform dibs.refuse('invalid_request', 'void cannot be combined with new values');
  end if;

  select account, token into t from dibs.transaction where id = new.transaction_id;
  if not found then
    perform dibs.refuse('not_found', format('there is no transaction %s', new.transaction_id));
  end if;
  -- This takes the position's lock, so the next statement sees every earlier correction.
  update dibs.position set revision = revision + 1 where account = t.account and token = t.token;
  select * into t from dibs.corrected_transaction where id = new.transaction_id;

  if t.voided and new.voided is null then
    perform dibs.refuse('wrong_state', format(
      'transaction %s is voided; a correction with void set to false restores it', t.id));
  end if;
  new.voided := coalesce(new.voided, false);
  if not (new.voided or t.voided or v_has_values) then
    perform dibs.refuse('invalid_request', 'void must be true unless there are new values');
  end if;
  if t.local_unit_price is null and (coalesce(new.local_unit_price, new.local_total) is not null or new.local_fee <> 0) then
    perform dibs.refuse('invalid_request', format(
      '%s is not allowed, since %s in account %s has no local prices',
      case when new.local_total is not null then 'localTotal' when new.local_unit_price is null then 'localFee' else 'localUnitPrice' end,
      t.token, t.account));
  end if;

  if dibs.is_out_of_reach(t.account, t.token, t.date, t.place) then
    perform dibs.refuse('invalid_request', format('id %s is further back than the 100000 transactions that a correction reaches', t.id));
  end if;

  new.number := t.corrections + 1;
  new.corrected_at := clock_timestamp();
  new.side := coalesce(lower(new.side collate "C"), t.side);
  new.quantity := coalesce(new.quantity, t.quantity);
  if new.side in ('buy', 'sell') and t.side in ('buy', 'sell') then
    -- Of a unit price and a total, the last one given counts.
    if new.unit_price is null and new.total is null then
      new.total := t.total;
      new.unit_price := case when t.total is null then t.unit_price end;
    end if;
    if new.local_unit_price is null and new.local_total is null then
      new.local_total := t.local_total;
      new.local_unit_price := case when t.local_total is null then t.local_unit_price end;
    end if;
    new.fee := coalesce(new.fee, t.fee);
    new.local_fee := coalesce(new.local_fee, t.local_fee);
  end if;
  new.fee := coalesce(new.fee, 0);
  new.local_fee := coalesce(new.local_fee, 0);
  v_fault := case
    when (new.side = 'split') <> (t.side = 'split') then 'side cannot be changed to or from split: void it, and post another'
    when new.side in ('buy', 'sell') and coalesce(new.unit_price, new.total) is null
      then 'unitPrice or total is required, since a withdrawal has neither'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total)
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;

  select new.side, new.quantity, new.unit_price, new.local_unit_price, new.total, new.local_total
  into v_priced.side, v_priced.quantity, v_priced.unit_price, v_priced.local_unit_price, v_priced.total, v_priced.local_total;
  select p.unit_price, p.local_unit_price, p.total, p.local_total
  into new.unit_price, new.local_unit_price, new.total, new.local_total
  from dibs.with_prices(v_priced, t.local_unit_price is not null) p;
  if t.local_unit_price is not null and new.local_unit_price is null then
    perform dibs.refuse_local_price(t.account, t.token, true);
  end if;
  return new;
end $$;

CREATE FUNCTION dibs.before_transaction() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  v_fault text;
  v_last record;
  v_position record;
  v_today date;
begin
  new.account := coalesce(new.account, 'default');
  new.side := lower(new.side collate "C");
  new.fee := coalesce(new.fee, 0);
  new.local_fee := coalesce(new.local_fee, 0);
  v_fault := case
    when num_nonnulls(new.id, new.place, new.posted_at) > 0
      then 'id, place and posted_at are set by the ledger, so leave them out'
    when new.reason is not null then 'reason is for a backdated post, which an INSERT cannot make'
    when current_setting('dibs.posting', true) = 'on' then 'dibs.posting is the ledger''s own setting, so leave it off'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total)
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;
  if new.key is not null then
    perform dibs.check_name('key', new.key);
  end if;

  select has_local_prices, revision into v_position from dibs.position
  where account = new.account and token = new.token for no key update;
  if not found then
    perform dibs.lock_position(new.account, new.token);
    select has_local_prices, revision into v_position from dibs.position where account = new.account and token = new.token;
  end if;
  if new.side not in ('buy', 'sell') or new.total is not null or new.local_total is not null then
    new := dibs.with_prices(new, v_position.has_local_prices);
  end if;

  -- A statement of its own, to see what the lock's last holder committed. It reads the journal
  -- because the balances do not yet count the earlier rows of a multi-row INSERT.
  select place, date into v_last from dibs.transaction
  where account = new.account and token = new.token order by place desc limit 1;
  if not found then
    update dibs.position set has_local_prices = new.local_unit_price is not null
    where account = new.account and token = new.token;
  elsif new.date is null and v_position.revision > 0 then
    -- The last one posted may have been backdated.
    select t.date into v_last.date from dibs.transaction t
    where account = new.account and token = new.token order by t.date desc, t.place desc limit 1;
  end if;

  new.id := nextval('dibs.transaction_id_seq');
  new.place := coalesce(v_last.place, 0) + 1;
  new.posted_at := clock_timestamp();
  v_today := new.posted_at at time zone 'UTC';
  if new.date is null then
    new.date := greatest(v_today, v_last.date);
  elsif new.date not between date '0001-01-01' and v_today + 1 then
    perform dibs.refuse_date(new.date, v_today);
  end if;
  return new;
end $$;

CREATE FUNCTION dibs.begin_steps(p_workflow_ids bigint[], p_places integer[], OUT workflow_ids bigint[], OUT places integer[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_jobs record;
begin
  select array_agg(s.workflow_id) as workflow_ids, array_agg(s.place) as places,
    (dibs.add_jobs(
      p_queues => array_agg(s.queue), p_payloads => array_agg(s.payload), p_priorities => array_agg(s.priority),
      p_delays_ms => array_agg(s.delay_ms), p_max_attempts => array_agg(s.max_attempts),
      p_groups => array_agg(s.group_name), p_owners => array_agg(s.workflow_id), p_traceparents => array_agg(w.traceparent),
      p_context_sizes => array_agg(dibs.context_bytes(w.name, s.name, octet_length(w.input) + s.needs_bytes)))).ids
  into v_jobs
  from unnest(p_workflow_ids, p_places) due (workflow_id, place),
  lateral (select * from dibs.workflow_step s where s.workflow_id = due.workflow_id and s.place = due.place offset 0) s,
  lateral (select w.name, w.input, w.traceparent from dibs.workflow w where w.id = due.workflow_id offset 0) w
  where s.queue is not null having count(*) > 0;

  with started as (
    update dibs.workflow_step s set job_id = due.job_id, payload = null
    from unnest(v_jobs.workflow_ids, v_jobs.places, v_jobs.ids) due (workflow_id, place, job_id)
    where s.workflow_id between due.workflow_id and due.workflow_id and s.place between due.place and due.place
    returning s.workflow_id, s.queue)
  update dibs.workflow w set
    steps_open = w.steps_open + opened.steps,
    retention_queue = coalesce(nullif(w.retention_queue, ''), opened.queue)
  from (select workflow_id as id, count(*) as steps, min(queue) as queue from started group by workflow_id) opened
  where w.id between opened.id and opened.id;

  if cardinality(v_jobs.ids) is distinct from cardinality(p_places) then
    select * into workflow_ids, places from dibs.await_signals(p_workflow_ids, p_places);
  end if;
end $$;

CREATE FUNCTION dibs.begin_undoing(p_workflow_ids bigint[], p_failed_steps text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_ids bigint[];
begin
  with begun as (
    update dibs.workflow w set state = 'undoing', failed_step = cause.step
    from (
      select id, (array_agg(step))[1] as step from unnest(p_workflow_ids, p_failed_steps) given (id, step) group by id) cause
    where w.id between cause.id and cause.id and w.state in ('running', 'held') returning w.id)
  select array_agg(id) into v_ids from begun;

  with stopped as (
    update dibs.workflow_signal g set state = 'cancelled', timeout_at = null, ended_at = clock_timestamp()
    where g.workflow_id = any (v_ids) and g.state = 'waiting' returning g.workflow_id)
  update dibs.workflow w set steps_open = w.steps_open - ended.steps
  from (select workflow_id as id, count(*) as steps from stopped group by workflow_id) ended
  where w.id between ended.id and ended.id;

  -- The waiting ones come back through dibs.owner_jobs_ended.
  perform dibs.cancel_jobs(array_remove(array(
    select s.job_id from dibs.workflow_step s where s.workflow_id = any (v_ids) and s.ending is null), null));
  perform dibs.undo_next(id) from unnest(v_ids) id;
end $$;

CREATE FUNCTION dibs.cancel_job(p_id bigint) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_state text;
begin
  perform dibs.cancel_jobs(array[p_id]);
  v_state := dibs.state_of(p_id);
  perform dibs.require_job(p_id);
  if v_state = 'completed' then
    perform dibs.refuse('wrong_state', 'the job is completed, so it cannot be cancelled');
  end if;
  return v_state;
end $$;

CREATE FUNCTION dibs.cancel_jobs(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_pending bigint[] := p_ids;
  v_lanes text[] := '{}';
  v_owned bigint[] := '{}';
begin
  perform dibs.lock_owners_of(p_ids);
  -- A job can move to another table between two of these statements, so go round until none has.
  while cardinality(v_pending) > 0 loop
    with waiting as (delete from dibs.ready r where r.job_id = any (v_pending) returning r.*),
    cancelled as (
      insert into dibs.ended (job_id, ended_at, attempts_used, attempts_forgiven, state, queue, lane, owner)
      select job_id, clock_timestamp(), attempts_used, attempts_forgiven, 'cancelled', queue, lane, owner from waiting)
    select v_lanes || array_agg(lane), v_owned || array_agg(job_id) filter (where owner is not null)
    into v_lanes, v_owned from waiting;

    update dibs.claim c set cancel_requested = true where c.job_id = any (v_pending) and not c.cancel_requested;

    with failed as (
      update dibs.ended e set state = 'cancelled', ended_at = clock_timestamp()
      where e.job_id = any (v_pending) and e.state not in ('completed', 'cancelled') returning e.job_id, e.lane, e.owner)
    select v_lanes || array_agg(lane), v_owned || array_agg(job_id) filter (where owner is not null)
    into v_lanes, v_owned from failed;

    v_pending := array(
      select r.job_id from dibs.ready r where r.job_id = any (v_pending)
      union all
      select c.job_id from dibs.claim c where c.job_id = any (v_pending) and not c.cancel_requested
      union all
      select e.job_id from dibs.ended e where e.job_id = any (v_pending) and e.state not in ('completed', 'cancelled'));
  end loop;

  perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  if cardinality(v_owned) > 0 then
    perform dibs.owner_jobs_ended(v_owned);
  end if;
end $$;

CREATE FUNCTION dibs.cancel_workflow(p_id bigint) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_state constant text := (select w.state from dibs.workflow w where w.id = p_id for no key update);
begin
  if v_state is null then
    perform dibs.refuse('not_found', 'no workflow has this id');
  elsif v_state = 'completed' then
    perform dibs.refuse('wrong_state', 'the workflow is completed, so it cannot be cancelled');
  end if;
  perform dibs.begin_undoing(array[p_id], null);
  return (select w.state from dibs.workflow w where w.id = p_id);
end $$;

CREATE FUNCTION dibs.candidate_jobs(p_filter jsonb, p_from bigint, p_upwards boolean, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  v_queue constant text := p_filter ->> 'queue';
  v_state constant text := p_filter ->> 'state';
  v_retrying constant boolean := p_filter ->> 'retrying';
  v_few bigint[];
  v_source text;
begin
  if v_queue is not null and v_state is not null and v_retrying is not true and not p_filter ? 'parent_id' then
    v_few := dibs.few_in_state(v_queue, v_state, p_limit);
  elsif v_queue is null and v_retrying then
    -- Their index is not in the order of ids, but a few are quicker to sort than to find among all that wait.
    v_few := array(
      select r.job_id from dibs.ready r where r.attempts_used > 0 and r.job_id > 0 order by r.queue, r.job_id limit p_limit);
    v_few := case when cardinality(v_few) < p_limit then v_few end;
  end if;
  -- `lead` is the index's first column. With `between`, only that index gives the order.
  v_source := case
    when v_few is not null then 'select true as lead, unnest($3) as id'
    when p_filter ? 'parent_id' then 'select parent_id as lead, id from dibs.job where parent_id between $4 and $4'
    when v_state = 'running' then 'select true as lead, job_id as id from dibs.claim'
    when v_retrying and v_queue is not null
      then 'select queue as lead, job_id as id from dibs.ready where queue between $5 and $5 and attempts_used > 0 and job_id > 0'
    when p_filter ? 'group' then 'select group_name as lead, id from dibs.job where group_name between $6 and $6'
    when v_state in ('failed', 'cancelled')
      then 'select state as lead, job_id as id from dibs.ended where state between $7 and $7 and state <> ''completed'' and job_id > 0'
    when v_queue is not null then 'select queue as lead, id from dibs.job where queue between $5 and $5 and id > 0'
    when v_retrying or v_state = 'waiting' then 'select true as lead, job_id as id from dibs.ready'
    else 'select true as lead, id from dibs.job'
  end;
  execute format(
    'select array(select id from (%1$s) source where id %2$s $1 order by lead %3$s, id %3$s limit $2)',
    v_source, case when p_upwards then '>' else '<' end, case when p_upwards then 'asc' else 'desc' end)
  into v_few
  using p_from, p_limit, v_few, (p_filter ->> 'parent_id')::bigint, v_queue, p_filter ->> 'group', v_state;
  return v_few;
end $_$;

CREATE FUNCTION dibs.change_jobs(p_filter jsonb, p_from bigint, p_dry_run boolean, OUT changed integer, OUT resume_at bigint, OUT ended_by timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_limit constant integer := 1000;
  -- Retried jobs go back oldest first. Cancelling goes newest first, so that it neither chases new
  -- jobs nor lets the rest of a fifo group start.
  v_retry constant boolean := p_filter ->> 'action' = 'retry';
  v_found record;
  v_locks record;
  v_ids bigint[];
begin
  -- A job that is retried and fails again is not taken twice by one walk.
  ended_by := coalesce((p_filter ->> 'ended_by')::timestamptz, clock_timestamp());
  p_filter := p_filter || jsonb_build_object('ended_by', ended_by);
  v_found := dibs.find_jobs(p_filter, p_from, v_retry, c_limit);
  changed := cardinality(v_found.ids);
  resume_at := v_found.resume_at;
  if p_dry_run or changed = 0 then
    return;
  end if;

  v_locks := dibs.lock_free_jobs(v_found.ids);
  if cardinality(v_locks.busy) > 0 then
    resume_at := (select case when v_retry then min(id) - 1 else max(id) + 1 end from unnest(v_locks.busy) id);
  end if;
  -- A job may have been claimed, ended or changed before it was locked.
  v_ids := (dibs.matching_jobs(v_locks.locked, p_filter, null)).ids;
  if v_retry then
    changed := dibs.retry_jobs(v_ids);
  else
    perform dibs.cancel_jobs(v_ids);
    changed := cardinality(v_ids);
  end if;
end $$;

CREATE FUNCTION dibs.check_job(p_queue text, p_delay interval, p_run_at timestamp with time zone, p_max_attempts integer, p_traceparent text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
declare
  v_problem constant text := case
    when p_queue is null then 'queue is required'
    when p_delay is not null and p_run_at is not null then 'delay cannot be given with run_at'
    when p_delay not between interval '0' and interval '36500 days' then 'delay must be from 0 to 36500 days'
    when p_run_at not between timestamptz '0001-01-01 00:00Z' and timestamptz '9999-12-31 23:59:59.999999Z'
      then 'run_at must be in the years 1 to 9999'
    when p_max_attempts not between 1 and 10000 then 'max_attempts must be from 1 to 10000'
    when p_traceparent !~ '^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$'
      then 'traceparent must be a W3C traceparent, such as 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01'
  end;
begin
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_name('queue', p_queue);
end $_$;

CREATE FUNCTION dibs.check_json(p_field text, p_json text) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_brackets text;
  v_depth integer := 0;
  v_bracket text;
begin
  if octet_length(p_json) > 1048576 then
    perform dibs.refuse('too_large', p_field || ' is over 1 MiB');
  end if;
  if octet_length(p_json) > 200 then
    v_brackets := regexp_replace(regexp_replace(regexp_replace(p_json, '\\.', '', 'g'), '"[^"]*"', '', 'g'), '[^][{}]+', '', 'g');
    foreach v_bracket in array string_to_array(v_brackets, null) loop
      v_depth := v_depth + case when v_bracket in ('[', '{') then 1 else -1 end;
      if v_depth > 100 then
        perform dibs.refuse('invalid_request', p_field || ' is nested more than 100 levels deep');
      end if;
    end loop;
  end if;
  if not dibs.is_json(p_json) then
    perform dibs.refuse('invalid_request', p_field || ' is not valid JSON');
  end if;
end $$;

CREATE FUNCTION dibs.check_many(p_payloads text[], p_keys text[], p_groups text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.check_json(format('payloads[%s]', place), payload)
  from unnest(p_payloads) with ordinality given (payload, place)
  where octet_length(payload) > 200
    and (octet_length(payload) > 1048576 or octet_length(payload) - octet_length(replace(replace(payload, '[', ''), '{', '')) > 100);
  begin
    perform p_payloads::json[];
  exception when invalid_text_representation then
    perform dibs.check_json(format('payloads[%s]', place), payload) from unnest(p_payloads) with ordinality given (payload, place);
  end;
  perform dibs.check_name(format('keys[%s]', place), name) from unnest(p_keys) with ordinality given (name, place)
  where char_length(name) not between 1 and 200 or name ~ '[\u0001-\u001f\u007f-\u009f]';
  perform dibs.check_name('group_names', name) from (select distinct unnest(p_groups) as name) given;
end $$;

CREATE FUNCTION dibs.check_name(p_field text, p_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if char_length(p_name) not between 1 and 200 or p_name ~ '[\u0001-\u001f\u007f-\u009f]' then
    perform dibs.refuse('invalid_request', p_field || ' must be 1 to 200 characters, with no control characters');
  end if;
end $$;

CREATE FUNCTION dibs.check_spawn(p_workflow_id bigint, p_joins integer[], p_spawn jsonb) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
declare
  v_place_of constant jsonb := (
    select jsonb_object_agg(s.name, s.place) from dibs.workflow_step s where s.workflow_id = p_workflow_id);
  v_later integer[];
  v_places integer[] := '{}';
  v_need record;
begin
  perform dibs.refuse('invalid_request', format(
    'spawn[%s].name repeats "%s", the name of a step in the workflow', given.nth - 1, given.step ->> 'name'))
  from jsonb_array_elements(p_spawn -> 'steps') with ordinality given (step, nth)
  where v_place_of ? (given.step ->> 'name');
  if p_spawn -> 'outside' = '[]' then
    return v_places;
  end if;

  v_later := array(
    with recursive later (place) as (
      select unnest(p_joins)
      union
      select unnest((select s.needed_by from dibs.workflow_step s where s.workflow_id = p_workflow_id and s.place = later.place))
      from later)
    select place from later);
  for v_need in
    select need.name, need.step, p_spawn #>> array['steps', need.step::text, 'name'] as step_name,
      (v_place_of ->> need.name)::integer as place
    from jsonb_to_recordset(p_spawn -> 'outside') need (name text, step integer)
  loop
    if v_need.place is null then
      perform dibs.refuse('invalid_request', format(
        'spawn[%s].needs of the step "%s" names "%s", which is not a step', v_need.step, v_need.step_name, v_need.name));
    elsif v_need.place = any (v_later) then
      perform dibs.refuse('invalid_request', format(
        'spawn[%s].needs makes a cycle: "%s" needs "%s", which comes after the completed step and so after all that it spawns',
        v_need.step, v_need.step_name, v_need.name));
    end if;
    v_places := v_places || v_need.place;
  end loop;
  return v_places;
end $$;

CREATE FUNCTION dibs.checkpoint(receipt text, name text, value anycompatible DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  return dibs.checkpoint_text(receipt, name, value::text);
end $$;

CREATE FUNCTION dibs.checkpoint_size(p_name text, p_value_bytes integer) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select 2 * octet_length(p_name) + p_value_bytes + 20 $$;

CREATE FUNCTION dibs.checkpoint_text(receipt text, name text, value text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  v_held constant record := dibs.read_receipt(receipt);
begin
  if name is null then
    perform dibs.refuse('invalid_request', 'name is required');
  end if;
  perform dibs.check_name('name', name), dibs.check_json('value', value);
  return dibs.save_checkpoint(v_held.id, v_held.token, name, coalesce(value, 'null')) is null;
end $$;

CREATE FUNCTION dibs.checkpoints_of(p_job_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return (
    select '{' || string_agg(to_json(k.name)::text || ':' || k.value, ',' order by k.place) || '}'
    from dibs.checkpoint k
    where k.job_id = p_job_id and (select e.state from dibs.ended e where e.job_id = p_job_id) is distinct from 'completed');
end $$;

CREATE FUNCTION dibs.claim_jobs(p_queue text, p_executor text, p_limit integer, p_max_held integer DEFAULT NULL::integer, p_lease_ms integer DEFAULT NULL::integer, p_request text DEFAULT NULL::text, p_patient boolean DEFAULT false, p_hint_priority integer DEFAULT NULL::integer, p_hint_due timestamp with time zone DEFAULT NULL::timestamp with time zone, p_hint_id bigint DEFAULT NULL::bigint, OUT ids bigint[], OUT tokens uuid[], OUT attempts integer[], OUT last_attempts integer[], OUT lease_untils timestamp with time zone[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[], OUT again boolean, OUT reap_first boolean, OUT hint_priority integer, OUT hint_due timestamp with time zone) RETURNS record
    LANGUAGE sql
    AS $$
  select ids, tokens, attempts, last_attempts, lease_untils, payloads, keys, groups, scheduled_fors, contexts, again,
    reap_first, hint_priority, hint_due
  from dibs.claim_next(
    p_queue, p_executor, p_limit, p_max_held, p_lease_ms, p_request, p_patient, p_hint_priority, p_hint_due, p_hint_id)
$$;

CREATE FUNCTION dibs.claim_next(p_queue text, p_executor text, p_limit integer, p_max_held integer DEFAULT NULL::integer, p_lease_ms integer DEFAULT NULL::integer, p_request text DEFAULT NULL::text, p_patient boolean DEFAULT false, p_hint_priority integer DEFAULT NULL::integer, p_hint_due timestamp with time zone DEFAULT NULL::timestamp with time zone, p_hint_id bigint DEFAULT NULL::bigint, p_others text[] DEFAULT NULL::text[], p_budget_bytes integer DEFAULT 4980736, OUT queue text, OUT ids bigint[], OUT tokens uuid[], OUT attempts integer[], OUT last_attempts integer[], OUT lease_untils timestamp with time zone[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[], OUT created_ats timestamp with time zone[], OUT parent_ids bigint[], OUT traceparents text[], OUT checkpoints text[], OUT progresses text[], OUT again boolean, OUT reap_first boolean, OUT hint_priority integer, OUT hint_due timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_request constant text := dibs.request_of(p_request, p_queue);
  v_policy record;
  v_one dibs.ready;
  v_queue_capped boolean;
  v_executor_capped boolean;
  v_counted_slowly boolean := false;
  v_now timestamptz;
  v_room integer := p_limit;
  v_picked bigint[] := '{}';
  v_lanes text[];
  v_bytes bigint;
  v_last_id bigint;
  v_bodies record;
  v_repeated bigint[];
  v_serial bigint;
begin
  queue := p_queue;
  again := false;
  reap_first := false;
  perform pg_advisory_xact_lock_shared(dibs.lock_key('policy', p_queue));
  select * into v_policy from dibs.policy(p_queue);
  v_executor_capped := p_max_held is not null or v_policy.executor_concurrency is not null;
  v_queue_capped := v_policy.concurrency is not null or v_policy.rate_count is not null;

  -- Lock now and count in later statements, whose snapshots see what the last holder committed.
  if v_executor_capped or p_request is not null then
    perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  else
    perform pg_advisory_xact_lock_shared(dibs.lock_key('executor', p_executor));
  end if;
  if p_request is not null then
    v_repeated := array(
      select c.job_id from dibs.held_by(p_executor) c
      where c.request = v_request or c.queue = any (p_others) and c.request = dibs.request_of(p_request, c.queue));
    if cardinality(v_repeated) > 0 then
      select coalesce(min(c.queue), p_queue), array_agg(c.job_id), array_agg(c.token), array_agg(c.attempt), array_agg(c.last_attempt),
        array_agg(c.lease_until), array_agg(c.progress)
      into queue, ids, tokens, attempts, last_attempts, lease_untils, progresses
      from (
        -- One name may have been used for each of the queues alone; the first claim answers then.
        select c.*, rank() over (order by c.serial, c.queue) as nth from dibs.claim c
        where c.job_id = any (v_repeated) and c.request = dibs.request_of(p_request, c.queue)
        order by c.place) c
      where c.nth = 1;
      if ids is not null then
        insert into dibs.repeated_claim (token, repeated_at) select unnest(tokens), clock_timestamp() on conflict do nothing;
        return;
      end if;
    end if;
  end if;
  if v_queue_capped or v_policy.has_lanes then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
  end if;
  v_now := clock_timestamp();

  if v_executor_capped then
    v_room := least(v_room, dibs.executor_room(p_queue, p_executor, p_max_held, v_policy.executor_concurrency));
    v_counted_slowly := clock_timestamp() > v_now + interval '1 ms';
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
        v_policy.job_order, v_now, v_room) end;
    end if;
  else
    v_picked := dibs.pick_in_order(
      p_queue, true, v_policy.job_order = 'newest', v_now, v_room, p_hint_priority, p_hint_due, p_hint_id);
  end if;

  if cardinality(v_picked) = 0 then
    reap_first := dibs.has_expired(p_queue, array[p_executor]);
    return;
  elsif cardinality(v_picked) > 1 then
    v_picked := dibs.fit_reply(p_queue, v_picked, p_budget_bytes);
  end if;
  again := false;
  p_lease_ms := coalesce(p_lease_ms, v_policy.lease_ms);
  v_serial := nextval('dibs.claim_serial');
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
      queue, executor, lane, request, owner, serial)
    values (v_last_id, v_now, lease_untils[1], p_lease_ms, attempts[1], v_one.attempts_forgiven, last_attempts[1], 1,
      tokens[1], p_queue, p_executor, v_one.lane, v_request, v_one.owner, v_serial);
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
        queue, executor, lane, request, owner, serial)
      select job_id, v_now, lease_untils[1], p_lease_ms, attempts_used + 1, attempts_forgiven,
        greatest(allowed, attempts_used + 1), place, token, p_queue, p_executor, lane, v_request, owner, v_serial
      from taken)
    select array_agg(job_id), array_agg(token), array_agg(attempts_used + 1),
      array_agg(greatest(allowed, attempts_used + 1)), array_agg(lane) filter (where lane is not null),
      sum(size_bytes), min(priority), min(due_at) filter (where job_id = v_last_id)
    into ids, tokens, attempts, last_attempts, v_lanes, v_bytes, hint_priority, hint_due
    from taken;
  end if;

  -- With no group policy there are no lanes to keep, and the shared lock holds off a new policy.
  if v_policy.has_lanes and v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  end if;
  if v_policy.job_order = 'fair' then
    perform dibs.end_turns(p_queue, ids);
  end if;
  if v_counted_slowly or (v_executor_capped or p_request is not null) and dibs.is_time_to_mark(cardinality(ids)) then
    perform dibs.mark_executor(p_executor);
  end if;
  if v_policy.rate_count is not null then
    perform dibs.log_rate(p_queue, cardinality(ids), v_now);
  end if;
  if v_bytes <= dibs.inline_bytes() and v_one.job_id is not null and v_one.owner is null then
    select array[j.payload], array[j.key], array[j.group_name], array[j.scheduled_for], '{null}'::text[],
      array[j.created_at], array[j.parent_id], array[j.traceparent],
      array[case when j.checkpoint_count is not null then dibs.checkpoints_of(j.id) end]
    into payloads, keys, groups, scheduled_fors, contexts, created_ats, parent_ids, traceparents, checkpoints from dibs.job j where j.id = v_last_id;
  elsif v_bytes <= dibs.inline_bytes() then
    v_bodies := dibs.read_bodies(ids);
    payloads := v_bodies.payloads;
    keys := v_bodies.keys;
    groups := v_bodies.groups;
    scheduled_fors := v_bodies.scheduled_fors;
    contexts := v_bodies.contexts;
    created_ats := v_bodies.created_ats;
    parent_ids := v_bodies.parent_ids;
    traceparents := v_bodies.traceparents;
    checkpoints := v_bodies.checkpoints;
  end if;
end $$;

CREATE FUNCTION dibs.claim_shared(p_ids bigint[], p_tokens uuid[], p_results text[], p_queue text, p_lease_ms integer, p_executors text[], p_max_helds integer[], p_requests text[], p_hint_priority integer, p_hint_due timestamp with time zone, p_hint_id bigint) RETURNS TABLE(place integer, ids bigint[], tokens uuid[], attempts integer[], last_attempts integer[], lease_untils timestamp with time zone[], payloads text[], keys text[], groups text[], scheduled_fors timestamp with time zone[], contexts text[], again boolean, reap_first boolean, hint_priority integer, hint_due timestamp with time zone)
    LANGUAGE sql
    AS $$
  select place, ids, tokens, attempts, last_attempts, lease_untils, payloads, keys, groups, scheduled_fors, contexts, again,
    reap_first, hint_priority, hint_due
  from dibs.claim_together(
    p_ids, p_tokens, p_results, p_queue, p_lease_ms, p_executors, p_max_helds, p_requests, p_hint_priority, p_hint_due, p_hint_id)
$$;

CREATE FUNCTION dibs.claim_together(p_ids bigint[], p_tokens uuid[], p_results text[], p_queue text, p_lease_ms integer, p_executors text[], p_max_helds integer[], p_requests text[], p_hint_priority integer, p_hint_due timestamp with time zone, p_hint_id bigint) RETURNS TABLE(place integer, ids bigint[], tokens uuid[], attempts integer[], last_attempts integer[], lease_untils timestamp with time zone[], payloads text[], keys text[], groups text[], scheduled_fors timestamp with time zone[], contexts text[], again boolean, reap_first boolean, hint_priority integer, hint_due timestamp with time zone, created_ats timestamp with time zone[], parent_ids bigint[], traceparents text[], checkpoints text[], completed_queue text, progresses text[])
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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
          queue, executor, lane, request, owner, serial)
        select job_id, v_now, lease_until, p_lease_ms, attempts_used + 1, attempts_forgiven, allowed, 1, token,
          p_queue, p_executors[taker], lane, dibs.request_of(p_requests[taker], p_queue), owner, v_serial
        from taken)
      select t.taker, array[t.job_id], array[t.token], array[t.attempts_used + 1], array[t.allowed], array[t.lease_until],
        case when t.fits then array[j.payload] when t.size_bytes <= dibs.inline_bytes() then '{}' end,
        array[j.key], array[j.group_name], array[j.scheduled_for],
        array[case when t.fits and t.owner is not null then dibs.context_of(j.id) end],
        false, false, t.priority, t.due_at, array[j.created_at], array[j.parent_id], array[j.traceparent],
        array[case when t.fits and j.checkpoint_count is not null then dibs.checkpoints_of(j.id) end],
        v_done_queues[array_position(v_done, t.taker)], null::text[]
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

CREATE FUNCTION dibs.claims_to_try(p_queues text[], p_executors text[], p_max_helds integer[]) RETURNS TABLE(places integer[], jobs integer)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_names text[];
  v_jobs integer[];
  v_caps integer[];
begin
  select array_agg(q.name), array_agg(q.jobs), array_agg(q.executor_concurrency) into v_names, v_jobs, v_caps
  from dibs.queues_with_work(p_queues, cardinality(p_queues)) q;
  if v_names is null then
    return;
  end if;
  return query
    select array_agg(w.place::integer order by w.place), v_jobs[busy.nth]
    from unnest(p_queues, p_executors, p_max_helds) with ordinality w (queue, executor, max_held, place),
      lateral (select array_position(v_names, w.queue) as nth offset 0) busy
    where case
      when busy.nth is null then false
      when v_jobs[busy.nth] = 0 or w.max_held is null and v_caps[busy.nth] is null then true
      when dibs.executor_room(w.queue, w.executor, w.max_held, v_caps[busy.nth]) > 0 then true
      else (select true from dibs.held_by(w.executor) c where c.lease_until < v_now limit 1) end
    group by busy.nth;
end $$;

CREATE FUNCTION dibs.claims_worth_trying(p_queues text[], p_executors text[], p_max_helds integer[]) RETURNS integer[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return array(select unnest(tried.places) from dibs.claims_to_try(p_queues, p_executors, p_max_helds) tried order by 1);
end $$;

CREATE FUNCTION dibs.clear_steps(p_workflow_id bigint, p_step_count integer) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  c_slice constant integer := 8;
  v_left integer := p_step_count;
  v_job_ids bigint[];
  v_pruned integer := 0;
begin
  loop
    with signals as (
      delete from dibs.workflow_signal g where g.workflow_id = p_workflow_id and g.place between v_left - c_slice + 1 and v_left),
    steps as (
      delete from dibs.workflow_step s where s.workflow_id = p_workflow_id and s.place between v_left - c_slice + 1 and v_left
      returning s.job_id, s.undo_job_id)
    select array_remove(array_agg(job_id) || array_agg(undo_job_id), null) into v_job_ids from steps;
    if cardinality(v_job_ids) > 0 then
      perform dibs.delete_jobs(v_job_ids);
      v_pruned := v_pruned + cardinality(v_job_ids);
    end if;
    v_left := v_left - c_slice;
    exit when v_left <= 0 or clock_timestamp() > dibs.duty_deadline();
  end loop;
  if v_left > 0 then
    insert into dibs.workflow_remains (workflow_id, step_count) values (p_workflow_id, v_left);
  end if;
  return v_pruned;
end $$;

CREATE FUNCTION dibs.close_steps(p_job_ids bigint[], OUT workflow_ids bigint[], OUT places integer[], OUT undoing_ids bigint[], OUT has_rest boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$
begin
  with steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'),
      outcome = case
        when (select e.state from dibs.ended e where e.job_id = s.job_id) = 'completed' then 'completed'
        when (select true from dibs.attempt a where a.job_id = s.job_id and not a.no_effect limit 1) then 'unknown'
        -- A run that was given back leaves no attempt, but its checkpoints tell of work that was done.
        when (select true from dibs.checkpoint k where k.job_id = s.job_id limit 1) then 'unknown'
        else s.outcome
      end
    where s.job_id = any (p_job_ids) and s.ending is null
    returning s.workflow_id, s.place, s.outcome),
  workflows as (
    update dibs.workflow w set steps_open = w.steps_open - ended.steps
    from (
      select workflow_id as id, count(*) as steps, array_agg(place) filter (where outcome = 'completed') as completed
      from steps group by workflow_id) ended
    where w.id between ended.id and ended.id
    returning w.id, w.state = 'undoing' as is_undoing, ended.steps, ended.completed)
  select array_agg(id), array_agg(place), (select array_agg(id) from workflows where is_undoing),
    count(*) + (select coalesce(sum(steps), 0) from workflows where is_undoing) < cardinality(p_job_ids)
  into workflow_ids, places, undoing_ids, has_rest
  from workflows, unnest(completed) place where not is_undoing;
end $$;

CREATE FUNCTION dibs.complete(receipt text, result anycompatible DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    AS $$
begin
  return dibs.complete_text(receipt, result::text);
end $$;

CREATE FUNCTION dibs.complete_claims(p_ids bigint[], p_tokens uuid[], p_results text[], OUT outcomes text[], OUT queues text[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_ended record := dibs.complete_held(p_ids, p_tokens, p_results, false);
  v_done integer[] := v_ended.places;
  v_owned integer[];
  v_owners bigint[];
begin
  queues := v_ended.queues;
  if cardinality(v_done) = cardinality(p_ids) then
    outcomes := array_fill('completed'::text, array[cardinality(p_ids)]);
    return;
  end if;

  v_owners := array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
    v_ended := dibs.complete_held(p_ids, p_tokens, p_results, true);
    v_owned := v_ended.places;
    queues := queues || v_ended.queues;
    if cardinality(v_owned) > 0 then
      perform dibs.owner_jobs_ended(array(select p_ids[place] from unnest(v_owned) place));
    end if;
    v_done := v_done || v_owned;
  end if;

  outcomes := array(
    select case
      when given.place = any (v_done) then 'completed'
      when given.token = (select e.token from dibs.ended e where e.job_id = given.id) then 'replayed'
      else 'lost'
    end
    from unnest(p_ids, p_tokens) with ordinality given (id, token, place));
end $$;

CREATE FUNCTION dibs.complete_held(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean, OUT places integer[], OUT queues text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_lanes text[];
  v_held record;
begin
  -- For one job, starting the statement below would cost more than the work.
  if cardinality(p_ids) = 1 then
    delete from dibs.claim c where c.job_id = p_ids[1] and c.token = p_tokens[1] and (c.owner is not null) = p_owned
    returning c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.executor, c.started_at, c.progress into v_held;
    if not found then
      places := '{}';
      return;
    end if;
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result, progress)
    values (p_ids[1], v_now, v_held.attempt, v_held.attempts_forgiven, 'completed', v_held.queue, v_held.owner,
      p_tokens[1], v_held.executor, v_held.started_at, p_results[1], v_held.progress);
    if v_held.lane is not null then
      perform dibs.touch_lanes(array[v_held.lane], p_only_freed => true);
    end if;
    places := '{1}';
    queues := array[v_held.queue];
    return;
  end if;

  with held as (
    delete from dibs.claim c using (
      select * from unnest(p_ids, p_tokens, p_results) with ordinality given (id, token, result, place)
      order by id, place offset 0) given
    where c.job_id between given.id and given.id and c.token = given.token and (c.owner is not null) = p_owned
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.token, c.executor, c.started_at,
      c.progress, given.result, given.place),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result, progress)
    select job_id, v_now, attempt, attempts_forgiven, 'completed', queue, owner, token, executor, started_at, result, progress
    from held)
  select coalesce(array_agg(place), '{}'), array_agg(queue), array_agg(lane) filter (where lane is not null)
  into places, queues, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => true);
  end if;
end $$;

CREATE FUNCTION dibs.complete_jobs(p_ids bigint[], p_tokens uuid[], p_results text[] DEFAULT NULL::text[]) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
begin
  return (dibs.complete_claims(p_ids, p_tokens, p_results)).outcomes;
end $$;

CREATE FUNCTION dibs.complete_shared(p_ids bigint[], p_tokens uuid[], p_results text[]) RETURNS integer[]
    LANGUAGE sql
    AS $$ select places from dibs.complete_together(p_ids, p_tokens, p_results) $$;

CREATE FUNCTION dibs.complete_text(receipt text, result text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  v_held record;
begin
  perform dibs.check_json('result', result);
  v_held := dibs.read_receipt(receipt);
  if (dibs.complete_jobs(array[v_held.id], array[v_held.token], array[result]))[1] <> 'completed' then
    perform dibs.refuse_lost_claim();
  end if;
  return v_held.id;
end $$;

CREATE FUNCTION dibs.complete_together(p_ids bigint[], p_tokens uuid[], p_results text[], OUT places integer[], OUT queues text[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_lanes text[];
begin
  with held as (
    delete from dibs.claim c where c.ctid = any (array(
      select c.ctid from dibs.claim c
      where c.job_id = any (p_ids) and c.token = p_tokens[array_position(p_ids, c.job_id)] and c.owner is null
      for update skip locked))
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

CREATE FUNCTION dibs.complete_with_effects(p_ids bigint[], p_tokens uuid[], p_results text[], p_may_lose boolean, p_effects jsonb, OUT outcomes text[], OUT enqueued text[], OUT posted text[], OUT completed_queues text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_done record;
begin
  -- First, so that the step's ending finds them in its workflow.
  if p_effects ? 'spawn' then
    perform dibs.spawn_steps(p_ids[1], p_tokens[1], p_effects -> 'spawn');
  end if;
  v_done := dibs.complete_claims(p_ids, p_tokens, p_results);
  outcomes := v_done.outcomes;
  completed_queues := v_done.queues;
  if not p_may_lose and 'lost' = any (outcomes) then
    perform dibs.refuse_lost_claim();
  end if;
  if p_effects is not null and outcomes[1] = 'completed' then
    if p_effects #> '{jobs,0}' is not null then
      p_effects := jsonb_set(p_effects, '{jobs}', (
        select jsonb_agg(job || jsonb_build_object('parent_id', p_ids[1])) from jsonb_array_elements(p_effects -> 'jobs') job));
    end if;
    perform dibs.record_effects(p_ids[1], array_remove(made.job_ids, null), made.ids)
    from dibs.apply_effects('post', p_effects) made;
  end if;
  if p_effects is not null or 'replayed' = any (outcomes) then
    select array_agg(coalesce(array_to_string(made.enqueued, ','), '')), array_agg(coalesce(array_to_string(made.posted, ','), ''))
    into enqueued, posted
    from unnest(p_ids) id, dibs.effects_of(id) made;
  end if;
end $$;

CREATE FUNCTION dibs.contest_key(p_id bigint, p_queue text, p_key text, p_period_start timestamp with time zone, p_period_end timestamp with time zone, p_to_replace boolean, p_from_older boolean DEFAULT false) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
declare
  v_holder bigint;
  v_until text;
  v_unclaimed boolean;
begin
  p_period_start := coalesce(p_period_start, '-infinity');
  p_period_end := coalesce(p_period_end, 'infinity');
  loop
    select k.job_id, (select j.key_until from dibs.job j where j.id = k.job_id) into v_holder, v_until
    from dibs.job_key k
    where k.queue = p_queue and k.key = p_key and k.period_start = p_period_start and k.period_end = p_period_end;
    if not found then
      insert into dibs.job_key (queue, key, period_start, period_end, job_id)
      values (p_queue, p_key, p_period_start, p_period_end, p_id) on conflict do nothing;
    else
      -- No change is missed: the holder's first claim comes after this commit, or the key moves on.
      v_unclaimed := case when p_to_replace or v_until = 'started' then dibs.lock_unclaimed(v_holder, p_to_replace) end;
      if v_holder = p_id or not (p_from_older and v_holder < p_id) and (case v_until
        when 'started' then v_unclaimed
        when 'ended' then dibs.state_of(v_holder) in ('waiting', 'running')
        else true end)
      then
        return v_holder;
      end if;
      update dibs.job_key k set job_id = p_id
      where k.queue = p_queue and k.key = p_key and k.period_start = p_period_start and k.period_end = p_period_end
        and k.job_id = v_holder;
    end if;
    if found then
      return p_id;
    end if;
  end loop;
end $$;

CREATE FUNCTION dibs.contest_keys(p_new_ids bigint[], p_queues text[], p_keys text[], p_period_starts timestamp with time zone[], p_period_ends timestamp with time zone[], p_replaces boolean[], INOUT ids bigint[], INOUT created boolean[], INOUT states text[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_key record;
  v_holder bigint;
  v_place bigint;
begin
  for v_key in
    select k.queue collate "C" as queue, k.key collate "C" as key, k.period_start, k.period_end, min(k.new_id) as new_id,
      array_agg(k.place) as places, coalesce(bool_or(k.to_replace), false) as to_replace
    from unnest(p_new_ids, ids, created, p_queues, p_keys, p_period_starts, p_period_ends, p_replaces)
      with ordinality k (new_id, holder, is_new, queue, key, period_start, period_end, to_replace, place)
    where not k.is_new and (k.to_replace or (select j.key_until from dibs.job j where j.id = k.holder) is not null)
    group by 1, 2, 3, 4 order by 1, 2, 3, 4
  loop
    v_holder := dibs.contest_key(
      v_key.new_id, v_key.queue, v_key.key, v_key.period_start, v_key.period_end, v_key.to_replace);
    foreach v_place in array v_key.places loop
      ids[v_place] := v_holder;
      created[v_place] := p_new_ids[v_place] = v_holder;
      states[v_place] := dibs.state_of(v_holder);
    end loop;
  end loop;
end $$;

CREATE FUNCTION dibs.context_bytes(p_workflow_name text, p_step_name text, p_json_bytes bigint) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$
  select least(
    dibs.context_limit_bytes(),
    160 + dibs.name_bytes(p_workflow_name) + dibs.name_bytes(p_step_name) + p_json_bytes)::integer
$$;

CREATE FUNCTION dibs.context_limit_bytes() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select 2621440 $$;

CREATE FUNCTION dibs.context_of(p_job_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return dibs.owner_context(p_job_id);
end $$;

CREATE FUNCTION dibs.correct_transaction(p_id bigint, p_reason text, p_void boolean DEFAULT NULL::boolean, p_side text DEFAULT NULL::text, p_quantity numeric DEFAULT NULL::numeric, p_unit_price numeric DEFAULT NULL::numeric, p_local_unit_price numeric DEFAULT NULL::numeric, p_fee numeric DEFAULT NULL::numeric, p_local_fee numeric DEFAULT NULL::numeric) RETURNS dibs.balance
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
begin
  return dibs.correct_values(p_id, p_reason, p_void, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee);
end $$;

CREATE FUNCTION dibs.correct_values(p_id bigint, p_reason text, p_void boolean DEFAULT NULL::boolean, p_side text DEFAULT NULL::text, p_quantity numeric DEFAULT NULL::numeric, p_unit_price numeric DEFAULT NULL::numeric, p_local_unit_price numeric DEFAULT NULL::numeric, p_fee numeric DEFAULT NULL::numeric, p_local_fee numeric DEFAULT NULL::numeric, p_total numeric DEFAULT NULL::numeric, p_local_total numeric DEFAULT NULL::numeric) RETURNS dibs.balance
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  t record;
  v_latest dibs.balance;
begin
  insert into dibs.correction (
    transaction_id, reason, voided, side, quantity, unit_price, local_unit_price, fee, local_fee, total, local_total)
  values (
    p_id, p_reason, p_void, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee, p_total, p_local_total);

  select account, token into t from dibs.transaction where id = p_id;
  select * into v_latest from dibs.balance
  where account = t.account and token = t.token order by date desc limit 1;
  return v_latest;
end $$;

CREATE FUNCTION dibs.count_held_groups(p_queue text) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return (select count(*) from (
    select distinct e.lane from dibs.ended e
    where e.state = 'failed' and e.lane > dibs.lane_of(p_queue, '') and e.lane < dibs.lanes_end(p_queue)
    order by e.lane limit 100000) counted);
end $$;

CREATE FUNCTION dibs.count_jobs(p_queue text, p_state text) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  if p_state = 'waiting' then
    return (select count(*) from (
      select from dibs.ready r where r.queue = p_queue and r.lane is null
      union all
      (select from dibs.ready r where r.queue = p_queue and r.lane is not null order by r.priority desc)
      limit 100000) counted);
  elsif p_state = 'running' then
    return (select count(*) from (select from dibs.claim c where c.queue = p_queue limit 100000) counted);
  end if;
  return (select count(*) from (
    select from dibs.ended e where e.queue = p_queue and e.state = p_state order by e.ended_at limit 100000) counted);
end $$;

CREATE FUNCTION dibs.count_retrying(p_queue text) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return (select count(*) from (
    select from dibs.ready r where r.queue between p_queue and p_queue and r.attempts_used > 0 and r.job_id > 0
    order by r.queue, r.job_id limit 100000) counted);
end $$;

CREATE FUNCTION dibs.create_workflow(p_name text, p_key text, p_input text, p_holds boolean, p_traceparent text, p_steps jsonb, p_needs text[], p_needed_by text[], OUT id bigint, OUT created boolean, OUT state text) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
#variable_conflict use_column
declare
  v_roots constant integer[] := array_positions(p_needs, '{}');
  v_id bigint;
begin
  loop
    insert into dibs.workflow as w (created_at, step_count, state, name, key, retention_queue, input, holds, traceparent)
    values (
      clock_timestamp(), cardinality(p_needs), 'running', p_name, p_key, '', coalesce(p_input, 'null'), p_holds, p_traceparent)
    on conflict (name, key) where key is not null do nothing
    returning w.id, w.state into v_id, state;
    created := found;
    exit when created;
    -- A new statement, to see the winner that the insert waited for.
    select w.id, w.state into id, state from dibs.workflow w where w.name = p_name and w.key = p_key;
    -- Otherwise it was pruned between the two statements.
    if found then
      return;
    end if;
  end loop;

  perform dibs.insert_steps(v_id, 0, p_steps, p_needs, p_needed_by);
  perform dibs.begin_steps(array_fill(v_id, array[cardinality(v_roots)]), v_roots);
  id := v_id;
end $$;

CREATE FUNCTION dibs.defer_schedule(p_name text, p_error text, p_wait interval) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  update dibs.schedule set version = default, error = p_error, due_at = clock_timestamp() + p_wait
  where name = p_name collate "C";
end $$;

CREATE FUNCTION dibs.define_schedule(p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean, p_queue text, p_payload text, p_priority integer, p_max_attempts integer, p_group text, p_overlap text) RETURNS TABLE(paused boolean, fired_through timestamp with time zone, last_run_at timestamp with time zone, last_job_id bigint, error text, skipped bigint)
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_column
declare
  v_old dibs.schedule;
  v_paused boolean;
begin
  loop
    select * into v_old from dibs.schedule where name = p_name for update;
    exit when found;

    v_paused := coalesce(p_paused, false);
    return query
      insert into dibs.schedule (
        name, cron, every_ms, time_zone, missed, paused, queue, payload, priority, max_attempts, group_name,
        overlap, fired_through, due_at)
      values (
        p_name, p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts,
        p_group, coalesce(p_overlap, 'allow'), clock_timestamp(), case when not v_paused then clock_timestamp() end)
      on conflict (name) do nothing
      returning paused, fired_through, last_run_at, last_job_id, error, skipped;
    if found then
      return;
    end if;
  end loop;

  v_paused := coalesce(p_paused, v_old.paused);
  p_overlap := coalesce(p_overlap, v_old.overlap);
  update dibs.schedule set
    version = default, cron = p_cron, every_ms = p_every_ms, time_zone = p_time_zone, missed = p_missed,
    paused = v_paused, queue = p_queue, payload = p_payload, priority = p_priority, max_attempts = p_max_attempts,
    group_name = p_group, overlap = p_overlap, error = null,
    due_at = case when not v_paused then clock_timestamp() end,
    fired_through = case
      when (paused and not v_paused)
        or lower(cron collate "C") is distinct from lower(p_cron collate "C")
        or every_ms is distinct from p_every_ms
        or (p_cron is not null and time_zone <> p_time_zone)
      -- Never backwards, even if the clock went back: that could fire an instant twice.
      then greatest(fired_through, clock_timestamp())
      else fired_through
    end
  where name = p_name
    and (cron, every_ms, time_zone, missed, paused, queue, payload, priority, max_attempts, group_name, overlap)
      is distinct from
      (p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts, p_group,
       p_overlap);

  return query
    select paused, fired_through, last_run_at, last_job_id, error, skipped from dibs.schedule where name = p_name;
end $$;

CREATE FUNCTION dibs.delete_jobs(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_lanes text[];
begin
  with endings as (delete from dibs.ended e where e.job_id = any (p_ids) returning e.job_id, e.state, e.lane)
  select array_agg(job_id), array_agg(lane) filter (where state = 'failed') into p_ids, v_lanes from endings;
  perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  delete from dibs.attempt a where a.job_id = any (p_ids);
  delete from dibs.checkpoint k where k.job_id = any (p_ids);
  with jobs as (delete from dibs.job j where j.id = any (p_ids) returning j.queue, j.key, j.scheduled_for, j.period_end)
  delete from dibs.job_key k where k.job_id = any (p_ids) and k.ctid = any (array(
    select (
      select h.ctid from dibs.job_key h
      where h.queue = j.queue and h.key = j.key and h.period_end = coalesce(j.period_end, 'infinity')
        and h.period_start = case when j.period_end is null then '-infinity' else j.scheduled_for end)
    from jobs j where j.key is not null));
end $$;

CREATE FUNCTION dibs.delete_queue(p_queue text, p_prefix text, OUT deleted integer, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_limit constant integer := 1000;
  v_ids bigint[] := dibs.candidate_jobs(jsonb_build_object('queue', p_queue), 0, true, c_limit);
begin
  if cardinality(v_ids) = 0 and not exists (select from dibs.queue q where q.name = p_queue) then
    perform dibs.refuse('not_found', 'no queue has this name');
  end if;
  perform dibs.require_unused_queue(p_queue, p_prefix);

  v_ids := (dibs.lock_free_jobs(v_ids)).locked;
  perform dibs.cancel_jobs(v_ids);
  deleted := dibs.delete_some_jobs(v_ids);
  delete from dibs.prune_mark m where m.queue = p_queue;
  delete from dibs.rate_log where ctid = any (array(
    select r.ctid from dibs.rate_log r where r.queue = p_queue limit 10 * c_limit for update skip locked));

  -- Last, like any claim's lock. Had the queue been resumed meanwhile, all of this is rolled back.
  perform pg_advisory_xact_lock(dibs.lock_key('policy', p_queue));
  perform dibs.require_unused_queue(p_queue, p_prefix);
  more := cardinality(dibs.candidate_jobs(jsonb_build_object('queue', p_queue), 0, true, 1)) > 0
    or exists (select from dibs.rate_log r where r.queue = p_queue);
  if not more then
    delete from dibs.queue q where q.name = p_queue;
  end if;
end $$;

CREATE FUNCTION dibs.delete_schedule(p_name text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  delete from dibs.schedule where name = p_name;
  return found;
end $$;

CREATE FUNCTION dibs.delete_some_jobs(p_ids bigint[]) RETURNS integer
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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

CREATE FUNCTION dibs.due_schedules(p_limit integer) RETURNS TABLE(read_at timestamp with time zone, next_due_at timestamp with time zone, name text, version bigint, cron text, every_ms bigint, time_zone text, missed text, fired_through timestamp with time zone, payload_bytes integer)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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

CREATE FUNCTION dibs.duty_deadline() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
  select statement_timestamp() + coalesce(nullif(current_setting('statement_timeout')::interval, '0'), '5 s') / 4
$$;

CREATE FUNCTION dibs.effects_of(p_id bigint, OUT enqueued bigint[], OUT posted bigint[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  select e.enqueued, e.posted into enqueued, posted from dibs.ended e where e.job_id = p_id;
end $$;

CREATE FUNCTION dibs.empty_balance(p_account text, p_token text, p_has_local_prices boolean) RETURNS dibs.balance
    LANGUAGE sql IMMUTABLE
    AS $$
  select row(p_account, p_token, null, 0, 0, 0, 0, zero, zero, zero, 0)::dibs.balance
  from (select case when p_has_local_prices then 0 end as zero) local
$$;

CREATE FUNCTION dibs.end_as_completed(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.end_attempt(p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean, OUT state text, OUT run_at timestamp with time zone, OUT replayed boolean, OUT queue text) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  replayed := not dibs.lock_claim(p_id, p_token);
  if not replayed then
    perform dibs.give_back(array[p_id], p_outcome, p_error, p_retry, p_retry_in_ms, p_no_effect);
  end if;
  select a.next_state, a.next_run_at, a.queue into state, run_at, queue
  from dibs.attempt a where a.job_id = p_id and a.token = p_token and a.outcome = p_outcome
  order by a.attempt desc limit 1;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
end $$;

CREATE FUNCTION dibs.end_signals(p_workflow_ids bigint[], p_places integer[], OUT workflow_ids bigint[], OUT places integer[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_failed_ids bigint[];
  v_failed_steps text[];
begin
  with signals as (
    update dibs.workflow_signal g set
      state = case when g.error is null then 'completed' else 'failed' end, timeout_at = null, ended_at = clock_timestamp()
    from unnest(p_workflow_ids, p_places) due (workflow_id, place)
    where g.workflow_id between due.workflow_id and due.workflow_id and g.place between due.place and due.place
    returning g.workflow_id, g.place, g.error is null as completed),
  steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'), outcome = case when g.completed then 'completed' end
    from signals g
    where s.workflow_id between g.workflow_id and g.workflow_id and s.place between g.place and g.place
    returning s.workflow_id, s.place, s.name, g.completed),
  closed as (
    update dibs.workflow w set steps_open = w.steps_open - ended.steps
    from (select workflow_id as id, count(*) as steps from signals group by workflow_id) ended
    where w.id between ended.id and ended.id)
  select array_agg(workflow_id) filter (where completed), array_agg(place) filter (where completed),
    array_agg(workflow_id) filter (where not completed), array_agg(name) filter (where not completed)
  into workflow_ids, places, v_failed_ids, v_failed_steps from steps;

  if v_failed_ids is not null then
    perform dibs.begin_undoing(v_failed_ids, v_failed_steps);
  end if;
end $$;

CREATE FUNCTION dibs.end_steps(p_job_ids bigint[], OUT advancing_job_ids bigint[], OUT running_ids bigint[], OUT failing_ids bigint[], OUT undoing_ids bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.end_turns(p_queue text, p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_turn constant bigint := nextval('dibs.lane_turn');
begin
  update dibs.lane l set sort_due = v_turn, sort_id = served.place
  from (
    select coalesce((select c.lane from dibs.claim c where c.job_id = taken.id), dibs.lane_of(p_queue, '')) as lane,
      max(taken.place) as place
    from unnest(p_ids) with ordinality taken (id, place) group by 1) served
  where l.lane between served.lane and served.lane;
end $$;

CREATE FUNCTION dibs.end_undos(p_job_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  v_undoing_ids bigint[];
begin
  with workflows as (
    update dibs.workflow w set
      undo_job_id = case when undo.completed then null else w.undo_job_id end,
      state = case when undo.completed then 'undoing' else 'stuck' end
    from (
      select s.workflow_id, (select e.state = 'completed' from dibs.ended e where e.job_id = s.undo_job_id) as completed
      from dibs.workflow_step s where s.undo_job_id = any (p_job_ids) offset 0) undo
    where w.id between undo.workflow_id and undo.workflow_id
    returning w.id, undo.completed)
  select array_agg(id) into v_undoing_ids from workflows where completed;
  return v_undoing_ids;
end $$;

CREATE FUNCTION dibs.enqueue(queue text, payload anycompatible DEFAULT NULL::text, key text DEFAULT NULL::text, delay interval DEFAULT NULL::interval, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT 0, max_attempts integer DEFAULT NULL::integer, group_name text DEFAULT NULL::text, once_per interval DEFAULT NULL::interval) RETURNS text
    LANGUAGE plpgsql
    AS $$
begin
  return dibs.enqueue_text(queue, payload::text, key, delay, run_at, priority, max_attempts, group_name, once_per);
end $$;

CREATE FUNCTION dibs.enqueue_jobs(p_queues text[], p_payloads text[] DEFAULT NULL::text[], p_priorities integer[] DEFAULT NULL::integer[], p_delays_ms bigint[] DEFAULT NULL::bigint[], p_run_ats timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_max_attempts integer[] DEFAULT NULL::integer[], p_groups text[] DEFAULT NULL::text[], p_keys text[] DEFAULT NULL::text[], p_once_per_ms bigint[] DEFAULT NULL::bigint[], p_scheduled_fors timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_owners bigint[] DEFAULT NULL::bigint[], p_context_sizes integer[] DEFAULT NULL::integer[], OUT ids bigint[], OUT created boolean[], OUT states text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_added constant record := dibs.add_jobs(
    p_queues, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_attempts, p_groups, p_keys, p_once_per_ms,
    p_scheduled_fors, p_owners, p_context_sizes);
begin
  ids := v_added.ids;
  created := v_added.created;
  states := v_added.states;
end $$;

CREATE FUNCTION dibs.enqueue_keyed(queue text, payload anycompatible DEFAULT NULL::text, key text DEFAULT NULL::text, delay interval DEFAULT NULL::interval, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT 0, max_attempts integer DEFAULT NULL::integer, group_name text DEFAULT NULL::text, once_per interval DEFAULT NULL::interval, key_until text DEFAULT 'pruned'::text, replace boolean DEFAULT false, max_delay interval DEFAULT NULL::interval, traceparent text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    AS $$
begin
  return dibs.enqueue_text(
    queue, payload::text, key, delay, run_at, priority, max_attempts, group_name, once_per, key_until, replace, max_delay,
    traceparent);
end $$;

CREATE FUNCTION dibs.enqueue_many(queue text, payloads anycompatiblearray, keys text[] DEFAULT NULL::text[], delay interval DEFAULT NULL::interval, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT 0, max_attempts integer DEFAULT NULL::integer, group_names text[] DEFAULT NULL::text[], traceparent text DEFAULT NULL::text) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
begin
  return dibs.enqueue_texts(queue, payloads::text[], keys, delay, run_at, priority, max_attempts, group_names, traceparent);
end $$;

CREATE FUNCTION dibs.enqueue_rows(p_jobs jsonb) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  v_parent_id constant bigint := p_jobs -> 0 ->> 'parent_id';
  v_inherited constant text := case when v_parent_id is not null then dibs.traceparent_of(v_parent_id) end;
begin
  return (
    select (dibs.add_jobs(
      array_agg(j.queue), array_agg(j.payload), array_agg(j.priority), array_agg(j.delay_ms), array_agg(j.run_at),
      array_agg(j.max_attempts), array_agg(j.group_name), array_agg(j.key), array_agg(j.once_per_ms),
      p_traceparents => array_agg(coalesce(j.traceparent, v_inherited, j.call_traceparent)), p_parent_id => v_parent_id,
      p_key_untils => array_agg(j.key_until), p_replaces => array_agg(j.replace),
      p_max_delays_ms => array_agg(j.max_delay_ms))).ids
    from jsonb_to_recordset(p_jobs) j (
      queue text, payload text, priority integer, delay_ms bigint, run_at timestamptz, max_attempts integer,
      group_name text, key text, once_per_ms bigint, traceparent text, call_traceparent text, key_until text,
      replace boolean, max_delay_ms bigint)
    having count(*) > 0);
end $$;

CREATE FUNCTION dibs.enqueue_text(queue text, payload text DEFAULT NULL::text, key text DEFAULT NULL::text, delay interval DEFAULT NULL::interval, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT 0, max_attempts integer DEFAULT NULL::integer, group_name text DEFAULT NULL::text, once_per interval DEFAULT NULL::interval, key_until text DEFAULT 'pruned'::text, replace boolean DEFAULT false, max_delay interval DEFAULT NULL::interval, traceparent text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  c_longest constant interval := interval '36500 days';
  v_until constant text := nullif(lower(key_until), 'pruned');
  v_problem constant text := case
    when once_per not between interval '1 ms' and c_longest then 'once_per must be from 1 ms to 36500 days'
    when once_per is not null and key is null then 'once_per needs a key'
    when v_until not in ('started', 'ended') then 'key_until must be one of pruned, started, ended'
    when v_until is not null and key is null then 'key_until needs a key'
    when v_until is not null and once_per is not null then 'key_until cannot be given with once_per'
    when replace and key is null then 'replace needs a key'
    when max_delay is not null and replace is not true then 'max_delay needs replace'
    when max_delay not between interval '0' and c_longest then 'max_delay must be from 0 to 36500 days'
  end;
begin
  perform dibs.check_job(queue, delay, run_at, max_attempts, traceparent);
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_name('key', key), dibs.check_name('group_name', group_name), dibs.check_json('payload', payload);
  return (dibs.add_jobs(
    array[queue], array[payload], array[priority], array[dibs.in_millis(delay)], array[run_at],
    array[max_attempts], array[group_name], array[key], array[dibs.in_millis(once_per)],
    p_traceparents => array[traceparent], p_key_untils => array[v_until], p_replaces => array[replace],
    p_max_delays_ms => array[dibs.in_millis(max_delay)])).ids[1];
end $$;

CREATE FUNCTION dibs.enqueue_texts(queue text, payloads text[], keys text[] DEFAULT NULL::text[], delay interval DEFAULT NULL::interval, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT 0, max_attempts integer DEFAULT NULL::integer, group_names text[] DEFAULT NULL::text[], traceparent text DEFAULT NULL::text) RETURNS text[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  -- An aggregate over no rows is null.
  v_count constant integer := coalesce(cardinality(payloads), 0);
  v_problem constant text := case
    when v_count > 1000000 then 'payloads must have at most 1000000 items'
    when greatest(array_ndims(payloads), array_ndims(keys), array_ndims(group_names)) > 1
      then 'payloads, keys and group_names must have one dimension'
    when cardinality(keys) <> v_count then 'keys must have one item for each payload'
    when cardinality(group_names) <> v_count then 'group_names must have one item for each payload'
  end;
begin
  perform dibs.check_job(queue, delay, run_at, max_attempts, traceparent);
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_many(payloads, keys, group_names);
  return (dibs.add_jobs(
    array_fill(queue, array[v_count]), payloads, array_fill(priority, array[v_count]),
    array_fill(dibs.in_millis(delay), array[v_count]), array_fill(run_at, array[v_count]),
    array_fill(max_attempts, array[v_count]), group_names, keys,
    p_traceparents => array_fill(traceparent, array[v_count]))).ids::text[];
end $$;

CREATE FUNCTION dibs.entry_points() RETURNS TABLE(entry regprocedure, is_trigger boolean, sufficed text[])
    LANGUAGE sql STABLE
    AS $$
  select listed.name::regproc::regprocedure, listed.is_trigger, listed.sufficed::text[]
  from (values
    ('dibs.enqueue_text', false, '{job insert, job select, ready insert}'),
    ('dibs.enqueue_texts', false, null),
    ('dibs.complete_text', false, '{claim delete, claim select, ended insert}'),
    ('dibs.fail', false, null),
    ('dibs.checkpoint_text', false, null),
    ('dibs.post_transaction', false, '{transaction insert, position update, balance select}'),
    ('dibs.correct_transaction', false, '{correction insert, position update, transaction select, balance insert, balance delete}'),
    -- A trigger fires for whoever may insert. Nobody may call one, or attach it to another table.
    ('dibs.before_transaction', true, null),
    ('dibs.after_transaction', true, null)) listed (name, is_trigger, sufficed)
$$;

CREATE FUNCTION dibs.executor_room(p_queue text, p_executor text, p_max_held integer, p_executor_concurrency integer) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  return (
    select least(p_max_held - count(*), p_executor_concurrency - count(*) filter (where c.queue = p_queue))
    from dibs.held_by(p_executor) c);
end $$;

CREATE FUNCTION dibs.fail(receipt text, error text DEFAULT NULL::text, retry boolean DEFAULT true, retry_in interval DEFAULT NULL::interval, no_effect boolean DEFAULT false) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
  v_held constant record := dibs.read_receipt(receipt);
begin
  if retry_in not between interval '0' and interval '36500 days' then
    perform dibs.refuse('invalid_request', 'retry_in must be from 0 to 36500 days');
  end if;
  -- Cut at 64 KiB, between two characters. None is longer than four bytes.
  error := left(error, 65536);
  while octet_length(error) > 65536 loop
    error := left(error, -((octet_length(error) - 65536 + 3) / 4));
  end loop;
  if (dibs.end_attempt(
    v_held.id, v_held.token, 'failed', error, coalesce(retry, true), dibs.in_millis(retry_in), coalesce(no_effect, false))).replayed
  then
    perform dibs.refuse_lost_claim();
  end if;
  return v_held.id;
end $$;

CREATE FUNCTION dibs.fail_job(p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean, OUT state text, OUT run_at timestamp with time zone, OUT replayed boolean) RETURNS record
    LANGUAGE sql
    AS $$
  select state, run_at, replayed from dibs.end_attempt(p_id, p_token, p_outcome, p_error, p_retry, p_retry_in_ms, p_no_effect)
$$;

CREATE FUNCTION dibs.fail_steps(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_held_ids bigint[];
  v_failed_ids bigint[];
  v_failed_steps text[];
begin
  select array_agg(w.id) filter (where w.is_held),
    array_agg(w.id) filter (where not w.is_held), array_agg(s.name) filter (where not w.is_held)
  into v_held_ids, v_failed_ids, v_failed_steps
  from (
    select s.workflow_id, s.job_id, s.name from dibs.workflow_step s
    where s.job_id = any (p_job_ids) and s.outcome is distinct from 'completed' offset 0) s,
  lateral (
    select w.id, w.holds and (select e.state from dibs.ended e where e.job_id = s.job_id) = 'failed' as is_held
    from dibs.workflow w where w.id = s.workflow_id and w.state in ('running', 'held') offset 0) w;

  if v_held_ids is not null then
    update dibs.workflow w set state = 'held' where w.id = any (v_held_ids);
  end if;
  if v_failed_ids is not null then
    perform dibs.begin_undoing(v_failed_ids, v_failed_steps);
  end if;
end $$;

CREATE FUNCTION dibs.few_in_state(p_queue text, p_state text, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    AS $$
declare
  v_ids bigint[];
begin
  if p_state = 'waiting' then
    v_ids := array(
      select r.job_id from dibs.ready r where r.queue = p_queue and r.lane is null
      union all
      (select r.job_id from dibs.ready r where r.queue = p_queue and r.lane is not null order by r.priority desc)
      limit p_limit + 1);
  elsif p_state = 'running' then
    v_ids := array(select c.job_id from dibs.claim c where c.queue = p_queue limit p_limit + 1);
  else
    v_ids := array(
      select e.job_id from dibs.ended e where e.queue = p_queue and e.state = p_state order by e.ended_at limit p_limit + 1);
  end if;
  return case when cardinality(v_ids) <= p_limit then v_ids end;
end $$;

CREATE FUNCTION dibs.find_jobs(p_filter jsonb, p_from bigint, p_upwards boolean, p_limit integer, OUT ids bigint[], OUT resume_at bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_window constant integer := 10000;
  v_candidates constant bigint[] := dibs.candidate_jobs(p_filter, p_from, p_upwards, c_window + 1);
  v_matched constant record := dibs.matching_jobs(v_candidates[:c_window], p_filter, p_limit);
begin
  ids := v_matched.ids;
  resume_at := nullif(coalesce(v_matched.stopped_at, v_candidates[c_window]), v_candidates[cardinality(v_candidates)]);
end $$;

CREATE FUNCTION dibs.fire_schedules(p_names text[], p_versions bigint[], p_next_runs timestamp with time zone[], p_errors text[], p_run_names text[], p_run_ats timestamp with time zone[], OUT fired integer, OUT handled integer, OUT cut_short boolean, OUT failed text[], OUT queues text[], OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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

CREATE FUNCTION dibs.first_between(p_queue text, p_grouped_too boolean, p_below bigint, p_above bigint, p_horizon timestamp with time zone) RETURNS TABLE(priority integer, due_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
  select head.priority, head.due_at from (
    (select r.priority, r.due_at from dibs.ready r
     where r.queue = p_queue and r.lane is null
       and r.priority < p_below and r.priority > p_above and r.due_at <= p_horizon
     order by r.priority desc, r.due_at limit 1)
    union all
    (select r.priority, r.due_at from dibs.ready r
     where p_grouped_too and r.queue = p_queue and r.lane is not null
       and r.priority < p_below and r.priority > p_above and r.due_at <= p_horizon
     order by r.priority desc, r.due_at limit 1)) head
  order by head.priority desc, head.due_at limit 1
$$;

CREATE FUNCTION dibs.fit_reply(p_queue text, p_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.fit_reply(p_queue text, p_ids bigint[], p_budget_bytes integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  v_overhead_bytes constant integer := 450 + 2 * octet_length(p_queue);
begin
  if (select sum(r.size_bytes + v_overhead_bytes) from dibs.ready r where r.job_id = any (p_ids)) <= p_budget_bytes then
    return p_ids;
  end if;
  return array(
    select id from (
      select picked.id, picked.place, sum(v_overhead_bytes + (
        select r.size_bytes from dibs.ready r where r.job_id = picked.id)) over (order by picked.place) as bytes
      from unnest(p_ids) with ordinality picked (id, place)) sized
    where bytes <= p_budget_bytes or place = 1);
end $$;

CREATE FUNCTION dibs.forget_checkpoints(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  with forgotten as (
    delete from dibs.checkpoint k where k.job_id = any (p_ids)
    returning k.job_id, dibs.checkpoint_size(k.name, octet_length(k.value)) as bytes)
  update dibs.job j set checkpoint_count = null, checkpoint_bytes = null, size_bytes = j.size_bytes - freed.bytes
  from (select job_id, sum(bytes) as bytes from forgotten group by job_id) freed
  where j.id between freed.job_id and freed.job_id;
end $$;

CREATE FUNCTION dibs.forget_released_runs(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  with forgotten as (
    delete from dibs.attempt a
    where a.job_id = any (p_ids) and a.next_state = 'cancelled' and a.no_effect and a.error = 'released after it was cancelled'
    returning a.job_id)
  update dibs.ended e set attempts_used = e.attempts_used - 1 where e.job_id = any (array(select job_id from forgotten));
end $$;

CREATE FUNCTION dibs.gains(p_account text, p_from date, p_to date, p_after_token text, p_limit integer) RETURNS TABLE(token text, quantity numeric, proceeds numeric, gain numeric, local_proceeds numeric, local_gain numeric)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return query
  select p.token::text collate "default", sold.quantity, sold.proceeds, closing.realized_gain - coalesce(opening.realized_gain, 0),
    sold.local_proceeds, closing.local_realized_gain - coalesce(opening.local_realized_gain, 0)
  from dibs.position p
  cross join lateral (
    select sum(t.quantity) as quantity, sum(coalesce(t.total, t.quantity * t.unit_price) - t.fee) as proceeds,
      sum(coalesce(t.local_total, t.quantity * t.local_unit_price) - t.local_fee) as local_proceeds
    from (
      select * from dibs.corrected_transaction t
      where t.account = p.account and t.token = p.token and t.date between p_from and p_to order by t.date, t.place) t
    where t.side = 'sell' and not t.voided) sold
  cross join lateral (
    select * from dibs.balance b where b.account = p.account and b.token = p.token and b.date <= p_to
    order by b.date desc limit 1) closing
  left join lateral (
    select * from dibs.balance b where b.account = p.account and b.token = p.token and b.date < p_from
    order by b.date desc limit 1) opening on true
  where p.account = p_account and p.token > p_after_token and sold.quantity is not null
  order by p.token limit p_limit;
end $$;

CREATE FUNCTION dibs.give_back(p_ids bigint[], p_outcome text, p_error text, p_retry boolean, p_delay_ms bigint, p_no_effect boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_released constant boolean := p_outcome = 'released';
  v_lanes text[];
  v_owned bigint[];
  v_failed bigint[];
begin
  with held as (delete from dibs.claim c where c.job_id = any (p_ids) returning c.*),
  decided as materialized (
    select held.*, held.attempt - (v_released and not held.cancel_requested)::integer as attempts_used,
      case
        when held.cancel_requested then 'cancelled'
        when v_released or p_retry and held.attempt < held.last_attempt then 'waiting'
        else 'failed'
      end as state,
      v_now + coalesce(dibs.millis(p_delay_ms), (
        select dibs.backoff(held.attempt - held.attempts_forgiven, p.backoff_initial_ms, p.backoff_max_ms)
        from dibs.policy(held.queue) p)) as run_at
    from held),
  recorded as (
    insert into dibs.attempt (
      job_id, started_at, ended_at, attempt, token, no_effect, outcome, queue, executor, error, next_state, next_run_at, progress)
    select job_id, started_at, v_now, attempt, token, p_no_effect or v_released,
      case when v_released then 'failed' else p_outcome end, queue, executor,
      case when v_released then 'released after it was cancelled' else p_error end, state,
      case when state = 'waiting' then run_at end, progress
    from decided where not v_released or cancel_requested),
  waiting as (
    insert into dibs.ready (
      job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
    select d.job_id, d.run_at, j.priority, j.size_bytes, d.attempts_used, d.attempts_forgiven, d.queue, d.lane,
      j.max_attempts, d.owner
    from decided d, lateral (select * from dibs.job j where j.id = d.job_id offset 0) j
    where d.state = 'waiting'),
  finished as (
    insert into dibs.ended (job_id, ended_at, attempts_used, attempts_forgiven, state, queue, lane, owner)
    select job_id, v_now, attempts_used, attempts_forgiven, state, queue, lane, owner from decided where state <> 'waiting')
  select array_agg(lane) filter (where lane is not null),
    array_agg(job_id) filter (where owner is not null and state <> 'waiting'),
    array_agg(job_id) filter (where state = 'failed')
  into v_lanes, v_owned, v_failed from decided;

  if v_released then
    update dibs.job j set was_claimed = true where j.id = any (p_ids) and j.key is not null and j.was_claimed is null;
  end if;
  if v_failed is not null then
    perform dibs.report_failures(v_failed, p_error);
  end if;

  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  end if;
  if v_owned is not null then
    perform dibs.owner_jobs_ended(v_owned);
  end if;
end $$;

CREATE FUNCTION dibs.grant_access(role text) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_entry regprocedure;
begin
  if not exists (select from pg_roles r where r.rolname = role) then
    perform dibs.refuse('invalid_request', format('role %s does not exist', quote_nullable(role)));
  end if;
  -- Otherwise the grants below could do nothing, and only warn.
  if not (
    select pg_has_role(n.nspowner, 'usage') and pg_has_role(c.relowner, 'usage')
    from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = 'dibs.job'::regclass)
  then
    raise insufficient_privilege using message = 'only the owner of the schema dibs and its tables can grant access';
  end if;

  execute format('grant usage on schema dibs to %I', role);
  for v_entry in select e.entry from dibs.entry_points() e where not e.is_trigger loop
    execute format('grant execute on function %s to %I', v_entry, role);
  end loop;
  execute format('grant select on dibs.transaction, dibs.corrected_transaction, dibs.balance to %I', role);
  execute format('grant insert on dibs.transaction to %I', role);
end $$;

CREATE FUNCTION dibs.guard_connections() RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return (
    with client as materialized (
      select a.datname, a.usename from pg_stat_activity a
      -- Other roles' backend_type may be hidden. Of those, only clients have both a database and a role.
      where coalesce(a.backend_type = 'client backend', a.datname is not null and a.usename is not null))
    select to_jsonb(t) from (
      select 'the server' as limit_of, (select count(*) from client) as used,
        current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
          - coalesce(current_setting('reserved_connections', true)::int, 0) as allowed
      union all
      select 'this database', (select count(*) from client c where c.datname = d.datname), d.datconnlimit
      from pg_database d where d.datname = current_database() and d.datconnlimit > 0
      union all
      select 'this role', (select count(*) from client c where c.usename = r.rolname), r.rolconnlimit
      from pg_roles r where r.rolname = session_user and r.rolconnlimit > 0) t
    order by t.used::numeric / t.allowed desc
    limit 1);
end $$;

CREATE FUNCTION dibs.guard_durability() RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return jsonb_build_object(
    'synchronous_commit', current_setting('synchronous_commit'),
    'names_standby', current_setting('synchronous_standby_names') <> '',
    -- A logical reader is connected to a database, and a standby is not.
    'standbys', (
      select count(*) from pg_stat_replication r join pg_stat_activity a using (pid)
      where a.datid is null and r.state is distinct from 'backup'));
end $$;

CREATE FUNCTION dibs.guard_leave_mark() RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_snapshot pg_snapshot := pg_current_snapshot();
  v_now timestamptz := clock_timestamp();
begin
  if not pg_try_advisory_xact_lock('dibs.guard_mark'::regclass::oid::int, 0) then
    return;
  end if;
  perform from dibs.guard_mark where marked_at between v_now - interval '1 second' and v_now;
  if found then
    return;
  end if;

  -- The newest of the old marks stays, for an instance that wakes less than once an hour.
  delete from dibs.guard_mark
  where marked_at < (select max(marked_at) from dibs.guard_mark where marked_at < v_now - interval '1 hour');
  insert into dibs.guard_mark
  values (v_now, dibs.guard_wal_position(), pg_snapshot_xmin(v_snapshot), pg_snapshot_xmax(v_snapshot))
  on conflict do nothing;
end $$;

CREATE FUNCTION dibs.guard_lock_waits(p_limit integer) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return (
    with lock as materialized (select * from pg_locks l where not l.granted or l.locktype = 'tuple'),
    longest as materialized (
      select l.pid, l.waitstart,
        -- A wait for a row is a wait for a transaction, and only the waiter's tuple lock names the table.
        coalesce(l.relation, (select min(r.relation) from lock r where r.pid = l.pid)) as relation
      from lock l join pg_stat_activity a on a.pid = l.pid
      where not l.granted and l.waitstart is not null and a.datname = current_database()
      order by l.waitstart
      limit p_limit)
    select coalesce(jsonb_agg(t order by t.wait_seconds desc), '[]') from (
      select w.pid, extract(epoch from clock_timestamp() - w.waitstart) as wait_seconds,
        array(select distinct b from unnest(pg_blocking_pids(w.pid)) b order by b) as blocked_by,
        (select format('%I.%I', n.nspname, c.relname)
          from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = w.relation) as table_name
      from longest w) t);
end $$;

CREATE FUNCTION dibs.guard_observe(p_min_dead bigint, p_min_dead_percent integer) RETURNS jsonb
    LANGUAGE plpgsql
    SET jit TO 'off'
    AS $$
declare
  c_limit constant int := 50;
  v_observation jsonb;
begin
  perform pg_stat_clear_snapshot();
  v_observation := jsonb_build_object(
    'observed_at', extract(epoch from clock_timestamp()),
    'role', current_user,
    'sees_all', pg_has_role('pg_read_all_stats', 'usage'),
    'transactions', dibs.guard_transactions(c_limit),
    'prepared', dibs.guard_prepared(c_limit),
    'lock_waits', dibs.guard_lock_waits(c_limit),
    'tables', dibs.guard_tables(p_min_dead, p_min_dead_percent, c_limit),
    'connections', dibs.guard_connections(),
    'replicas', dibs.guard_replicas(c_limit),
    'durability', dibs.guard_durability());
  perform dibs.guard_leave_mark();
  return v_observation;
end $$;

CREATE FUNCTION dibs.guard_prepared(p_limit integer) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return (
    select coalesce(jsonb_agg(t order by t.open_seconds desc), '[]') from (
      select p.transaction::text as xid, p.owner as role,
        extract(epoch from clock_timestamp() - p.prepared) as open_seconds
      from pg_prepared_xacts p
      where p.database = current_database()
      order by p.prepared
      limit p_limit) t);
end $$;

CREATE FUNCTION dibs.guard_replicas(p_limit integer) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  v_now_lsn constant pg_lsn := dibs.guard_wal_position();
begin
  return (
    with standby as materialized (select * from pg_stat_replication r where r.state <> 'backup'),
    replica as (
      select r.pid, r.application_name as standby, s.slot_name as slot, coalesce(s.active, true) as active,
        coalesce(s.wal_status = 'lost', false) as lost,
        coalesce(r.replay_lsn, r.flush_lsn, s.confirmed_flush_lsn, s.restart_lsn) as lsn,
        coalesce(r.backend_xmin, s.xmin) as oldest_xid,
        -- replay_lag keeps its last value for a while after the standby has caught up.
        case when r.replay_lsn < v_now_lsn then r.replay_lag end as reported_lag
      from standby r full join pg_replication_slots s on s.active_pid = r.pid)
    select coalesce(jsonb_agg(t order by t.behind_seconds desc), '[]') from (
      select r.pid, r.standby, r.slot, r.active, r.lost,
        greatest(v_now_lsn - r.lsn, 0) as behind_bytes,
        greatest(extract(epoch from greatest(
          r.reported_lag,
          clock_timestamp() - (select min(m.marked_at) from dibs.guard_mark m where m.wal_lsn > r.lsn))), 0)
          as behind_seconds,
        r.oldest_xid is not null as has_snapshot,
        greatest(extract(epoch from clock_timestamp() - (
          select min(m.marked_at) from dibs.guard_mark m where age(r.oldest_xid) > age(m.oldest_xid::xid))), 0)
          as snapshot_seconds
      from replica r
      order by behind_seconds desc
      limit p_limit) t);
end $$;

CREATE FUNCTION dibs.guard_spared_as(p_pid integer, p_backend_type text, p_application text, p_query text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
declare
  v_command text := lower(substring(p_query from '^(?:\s|--[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*([A-Za-z]+)'));
begin
  return case
    when p_backend_type <> 'client backend' or p_application ~* 'debezium'
      or exists (select from pg_replication_slots s where s.active_pid = p_pid) then 'replication'
    when p_application ~* '^pg_(dump|restore|basebackup)' then 'a backup or restore'
    when v_command in ('vacuum', 'analyze', 'analyse', 'cluster', 'reindex')
      or p_application ~* '^(vacuumdb|reindexdb|pg_repack)' then 'a vacuum'
    when v_command in ('create', 'alter', 'drop')
      or p_application ~* 'migrat|flyway|liquibase|alembic' then 'a migration'
  end;
end $$;

CREATE FUNCTION dibs.guard_tables(p_min_dead bigint, p_min_percent integer, p_limit integer) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return (
    select coalesce(jsonb_agg(t order by t.dead desc), '[]') from (
      -- Not pg_stat_user_tables, which also sums up every index of the database.
      select format('%I.%I', n.nspname, c.relname) as table_name, count.dead, count.live,
        n.nspname = 'dibs' and pg_has_role(c.relowner, 'usage') as own,
        exists (
          select from pg_stat_progress_vacuum v join pg_locks l on l.pid = v.pid
          where v.datname = current_database() and l.relation = c.oid) as vacuuming,
        extract(epoch from clock_timestamp()
          - greatest(pg_stat_get_last_vacuum_time(c.oid), pg_stat_get_last_autovacuum_time(c.oid)))
          as vacuumed_seconds_ago
      from pg_class c
      join pg_namespace n on n.oid = c.relnamespace
      cross join lateral (select pg_stat_get_dead_tuples(c.oid) as dead, pg_stat_get_live_tuples(c.oid) as live) count
      where c.relkind in ('r', 'm') and c.relpersistence <> 't'
        and count.dead > p_min_dead and count.dead * 100 > (count.dead + count.live) * p_min_percent
      order by count.dead desc
      limit p_limit) t);
end $$;

CREATE FUNCTION dibs.guard_take_turn(p_interval_ms bigint, p_min_dead bigint, p_min_dead_percent integer, OUT taken boolean, OUT observation jsonb, OUT wait_ms bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_age_ms bigint;
begin
  -- The lock comes first, so that the read below sees the round of whoever held it last.
  taken := pg_try_advisory_xact_lock('dibs.guard_round'::regclass::oid::int, 0);
  select r.observation, floor(extract(epoch from clock_timestamp() - r.started_at) * 1000)
  into observation, v_age_ms
  from dibs.guard_round r;

  -- A negative age means that the clock went back, which must not silence the guard.
  if v_age_ms >= 0 and v_age_ms < p_interval_ms then
    taken := false;
    wait_ms := p_interval_ms - v_age_ms;
  elsif not taken then
    wait_ms := 0;
  else
    observation := dibs.guard_observe(p_min_dead, p_min_dead_percent);
    wait_ms := p_interval_ms;
    insert into dibs.guard_round (started_at, observation) values (clock_timestamp(), observation)
    on conflict (only_row) do update set started_at = excluded.started_at, observation = excluded.observation;
  end if;
end $$;

CREATE FUNCTION dibs.guard_terminate(p_pid integer, p_backend_start timestamp with time zone, p_xact_start timestamp with time zone, p_reach text) RETURNS text
    LANGUAGE plpgsql
    AS $$
begin
  perform pg_stat_clear_snapshot();
  perform from pg_stat_activity a
  where a.pid = p_pid and a.backend_start = p_backend_start and a.xact_start = p_xact_start
    and a.datname = current_database() and a.pid <> pg_backend_pid()
    and (p_reach = 'database' or (p_reach = 'own' and a.application_name = 'dibs'))
    and dibs.guard_spared_as(a.pid, a.backend_type, a.application_name, a.query) is null;
  if not found then
    return 'left';
  end if;
  return case when pg_terminate_backend(p_pid) then 'ended' else 'left' end;
exception when insufficient_privilege then
  return 'denied';
end $$;

CREATE FUNCTION dibs.guard_transactions(p_limit integer) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
begin
  return (
    select coalesce(jsonb_agg(t order by t.open_seconds desc), '[]') from (
      select a.pid, a.usename as role, a.application_name as application, a.backend_start, a.xact_start,
        a.wait_event, open.seconds as open_seconds,
        a.backend_xid is not null or a.backend_xmin is not null as holds_vacuum,
        dibs.guard_spared_as(a.pid, a.backend_type, a.application_name, a.query) as spared_as
      from pg_stat_activity a
      cross join lateral (
        select extract(epoch from clock_timestamp() - case
          when a.state is not null then a.xact_start
          -- Of another role's session an ordinary role sees the transaction ids, but no times.
          else (
            select min(m.marked_at) from dibs.guard_mark m
            where age(a.backend_xid) > age(m.next_xid::xid) or age(a.backend_xmin) > age(m.oldest_xid::xid))
        end) as seconds offset 0) open
      where a.datname = current_database() and a.pid <> pg_backend_pid() and open.seconds is not null
        and a.usename is not null and coalesce(a.backend_type, '') not in ('autovacuum worker', 'parallel worker')
        -- A plain vacuum holds back no other vacuum and blocks no reads or writes, however long it takes.
        and not exists (select from pg_stat_progress_vacuum v where v.pid = a.pid)
      order by open.seconds desc
      limit p_limit) t);
end $$;

CREATE FUNCTION dibs.guard_wal_position() RETURNS pg_lsn
    LANGUAGE plpgsql
    AS $$
begin
  return pg_current_wal_flush_lsn();
exception when others then
  return null;
end $$;

CREATE FUNCTION dibs.has_claimable(p_queue text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_now constant timestamptz := statement_timestamp();
  v_policy record;
begin
  select * into v_policy from dibs.policy(p_queue);
  return (dibs.next_level(p_queue, not v_policy.has_lanes, 4294967296, -4294967296, v_now)).priority is not null
    or v_policy.has_lanes and exists (
      select from unnest(dibs.lanes_after(p_queue, dibs.lane_of(p_queue, ''), 10000)) lane,
        dibs.lane_offer(lane, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency, false, v_now, 1, '{}'));
end $$;

CREATE FUNCTION dibs.has_expired(p_queue text, p_executors text[]) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
begin
  return exists (select from dibs.claim c where c.queue = p_queue and c.lease_until < v_now)
    or exists (select from (select distinct unnest(p_executors) as name) e, dibs.held_by(e.name) c where c.lease_until < v_now);
end $$;

CREATE FUNCTION dibs.heartbeat(p_ids bigint[], p_tokens uuid[], p_lease_ms integer) RETURNS TABLE(held boolean, busy boolean, lease_until timestamp with time zone, cancel_requested boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_extended constant bigint[] := array(
    select locked.job_id from unnest(p_ids, p_tokens) given (id, token), lateral (
      select c.job_id from dibs.claim c where c.job_id = given.id and c.token = given.token
      for no key update skip locked) locked);
  v_now constant timestamptz := clock_timestamp();
begin
  update dibs.claim c set lease_until = v_now + dibs.millis(coalesce(p_lease_ms, c.lease_ms))
  where c.job_id = any (v_extended);
  return query
    select c.job_id is not null, c.job_id is not null and c.job_id <> all (v_extended), c.lease_until, c.cancel_requested
    from unnest(p_ids, p_tokens) given (id, token)
    left join lateral (select * from dibs.claim c where c.job_id = given.id and c.token = given.token offset 0) c on true;
end $$;

CREATE FUNCTION dibs.held_by(p_executor text) RETURNS TABLE(job_id bigint, queue text, request text, lease_until timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
  select held.*
  from (select) always
  left join lateral (
    select m.serial, m.held from dibs.executor_mark m where m.executor = p_executor order by m.serial desc limit 1) mark on true,
  lateral (
    select c.job_id, c.queue, c.request, c.lease_until from dibs.claim c
    where c.executor = p_executor and c.serial > coalesce(mark.serial, -1)
    union all
    -- A job that was claimed again since has a higher serial. The sum keeps the plan on the primary key.
    select c.job_id, c.queue, c.request, c.lease_until from dibs.claim c
    where c.job_id = any (mark.held) and c.serial + 0 <= mark.serial) held
$$;

CREATE FUNCTION dibs.in_millis(p_duration interval) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$ select (extract(epoch from p_duration) * 1000)::bigint $$;

CREATE FUNCTION dibs.inline_bytes() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select 65536 $$;

CREATE FUNCTION dibs.insert_steps(p_workflow_id bigint, p_after integer, p_steps jsonb, p_needs text[], p_needed_by text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  with given as (
    select * from rows from (
      jsonb_to_recordset(p_steps) as (
        name text, queue text, payload text, priority integer, group_name text, max_attempts integer, delay_ms bigint,
        timeout_ms bigint, undo_queue text, undo_payload text, undo_max_attempts integer),
      unnest(p_needs), unnest(p_needed_by)) with ordinality s (
        name, queue, payload, priority, group_name, max_attempts, delay_ms,
        timeout_ms, undo_queue, undo_payload, undo_max_attempts, needs, needed_by, nth)),
  signals as (
    insert into dibs.workflow_signal (workflow_id, place, timeout_ms)
    select p_workflow_id, p_after + nth, timeout_ms from given where queue is null)
  insert into dibs.workflow_step (
    workflow_id, place, name, needs, needs_left, needed_by, queue, payload, priority, group_name, max_attempts,
    delay_ms, undo_queue, undo_payload, undo_max_attempts)
  select p_workflow_id, p_after + nth, name, needs::integer[], cardinality(needs::integer[]), needed_by::integer[], queue,
    payload, priority, group_name, max_attempts, delay_ms, undo_queue, undo_payload, undo_max_attempts
  from given;
end $$;

CREATE FUNCTION dibs.is_checkpoint(p_place bigint) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$ select p_place % 1000 = 0 $$;

CREATE FUNCTION dibs.is_json(p_json text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  perform p_json::json;
  return true;
exception when invalid_text_representation then
  return false;
end $$;

CREATE FUNCTION dibs.is_ledger_decimal(p_value numeric) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select p_value >= 0 and p_value < 1e24 and min_scale(p_value) <= 24
$$;

CREATE FUNCTION dibs.is_out_of_reach(p_account text, p_token text, p_date date, p_place bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return (
    select true from dibs.transaction
    where account = p_account and token = p_token and (date, place) > (p_date, p_place)
    order by date, place offset 100000 limit 1) is not null;
end $$;

CREATE FUNCTION dibs.is_posting() RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return coalesce(pg_catalog.current_setting('dibs.posting', true) operator(pg_catalog.=) 'on', false)
    and pg_catalog.has_table_privilege('dibs.balance'::pg_catalog.regclass, 'update');
end $$;

CREATE FUNCTION dibs.is_time_to_mark(p_jobs integer) RETURNS boolean
    LANGUAGE sql
    AS $$ select random() * 200 < p_jobs $$;

CREATE FUNCTION dibs.job_bodies(p_ids bigint[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[]) RETURNS record
    LANGUAGE sql STABLE
    AS $$ select payloads, keys, groups, scheduled_fors, contexts from dibs.read_bodies(p_ids) $$;

CREATE FUNCTION dibs.keep_ungrouped_turn(p_queue text, p_first_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if p_first_id is null then
    delete from dibs.lane l where l.lane = dibs.lane_of(p_queue, '');
  else
    insert into dibs.lane (lane, queue, sort_due, sort_id)
    values (dibs.lane_of(p_queue, ''), p_queue, nextval('dibs.lane_turn'), p_first_id) on conflict do nothing;
  end if;
end $$;

CREATE FUNCTION dibs.lane_of(p_queue text, p_group text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$ select p_queue || chr(31) || p_group $$;

CREATE FUNCTION dibs.lane_offer(p_lane text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer) RETURNS TABLE(job_id bigint, priority integer, due_at timestamp with time zone)
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.lane_offer(p_lane text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer, p_skip bigint[]) RETURNS TABLE(job_id bigint, priority integer, due_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
  select head.job_id, head.priority, head.due_at
  from (
    -- With `=` the primary key would give this order too, and a plan could walk it past other groups.
    select r.job_id, r.priority, r.due_at from dibs.ready r where r.lane between p_lane and p_lane
    order by r.lane, r.job_id limit 1
  ) head
  where p_fifo and head.due_at <= p_now and head.job_id <> all (p_skip)
    and (select true from dibs.claim c where c.lane = p_lane limit 1) is null
    and not (p_hold and coalesce((
      select e.job_id from dibs.ended e where e.lane between p_lane and p_lane and e.state = 'failed'
      order by e.lane, e.job_id limit 1
    ) < head.job_id, false))
  union all
  (select r.job_id, r.priority, r.due_at from dibs.ready r
   where not p_fifo and not p_newest and r.lane = p_lane and r.due_at <= p_now and r.job_id <> all (p_skip)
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
     order by r.due_at desc, r.job_id desc limit p_limit) due
   where not p_fifo and p_newest
   limit greatest(0, least(p_limit, p_cap - (select count(*) from dibs.claim c where p_cap is not null and c.lane = p_lane))))
$$;

CREATE FUNCTION dibs.lanes_after(p_queue text, p_after text, p_limit integer) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.lanes_end(p_queue text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$ select p_queue || chr(32) $$;

CREATE FUNCTION dibs.ledger_quotient(p_dividend numeric, p_divisor numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select round(div(p_dividend * 1e49, p_divisor) * 1e-49, 48)
$$;

CREATE FUNCTION dibs.link_spawned(p_workflow_id bigint, p_after integer, p_parent integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  with needed as materialized (
    select wanted.place, wanted.by_places, (
      select dibs.name_bytes(r.name) + coalesce(octet_length(r.result), 4) from dibs.workflow_step_result r
      where r.workflow_id = p_workflow_id and r.place = wanted.place and r.outcome = 'completed') as met_bytes
    from (
      select need as place, array_agg(s.place) as by_places from dibs.workflow_step s, unnest(s.needs) need
      where s.workflow_id = p_workflow_id and s.place > p_after and need <= p_after group by need) wanted),
  awaited as (
    update dibs.workflow_step s set needed_by = s.needed_by || needed.by_places from needed
    where needed.met_bytes is null and s.workflow_id = p_workflow_id and s.place between needed.place and needed.place)
  update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = met.bytes
  from (
    select spawned as place, count(*) as needs, sum(needed.met_bytes) as bytes
    from needed, unnest(needed.by_places) spawned where needed.met_bytes is not null group by spawned) met
  where s.workflow_id = p_workflow_id and s.place between met.place and met.place;

  -- A step with nothing to wait for counts on the parent, without needing its result.
  with free as (
    update dibs.workflow_step s set needs_left = 1
    where s.workflow_id = p_workflow_id and s.place > p_after and s.needs_left = 0 returning s.place)
  update dibs.workflow_step s set needed_by = s.needed_by || array(select place from free)
  where s.workflow_id = p_workflow_id and s.place = p_parent and exists (select from free);
end $$;

CREATE FUNCTION dibs.lock_claim(p_id bigint, p_token uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  v_owner constant bigint := (select c.owner from dibs.claim c where c.job_id = p_id and c.token = p_token);
begin
  if v_owner is not null then
    perform dibs.owner_lock(array[v_owner], false);
  end if;
  perform from dibs.claim c where c.job_id = p_id and c.token = p_token for update;
  return found;
end $$;

CREATE FUNCTION dibs.lock_free_jobs(p_ids bigint[], OUT locked bigint[], OUT busy bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.lock_key(p_kind text, p_name text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$ select hashtextextended(('dibs ' || p_kind || ' ' || p_name) collate "C", 0) $$;

CREATE FUNCTION dibs.lock_owners_of(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_owners constant bigint[] := array(select distinct j.owner from dibs.job j where j.id = any (p_ids) and j.owner is not null);
begin
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
  end if;
end $$;

CREATE FUNCTION dibs.lock_position(p_account text, p_token text) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_fault text;
begin
  loop
    perform from dibs.position where account = p_account and token = p_token for no key update;
    exit when found;

    perform dibs.check_name('account', coalesce(p_account, '')), dibs.check_name('token', coalesce(p_token, ''));
    -- Waits for whoever is creating the same position, in any spelling. A row of our own is
    -- as good as a lock.
    insert into dibs.position (account, token, folded_name)
    values (p_account, p_token, dibs.position_name(p_account, p_token))
    on conflict do nothing;
    exit when found;
    v_fault := dibs.spelling_fault(p_account, p_token);
    if v_fault is not null then
      perform dibs.refuse('invalid_request', v_fault);
    end if;
  end loop;
end $$;

CREATE FUNCTION dibs.lock_unclaimed(p_id bigint, p_to_replace boolean) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  -- A job that is changed gets a new row, which a wait for the old one does not find.
  while exists (
    select from dibs.ready r
    where r.job_id = p_id and r.attempts_used = 0 and (select j.was_claimed from dibs.job j where j.id = p_id) is null)
  loop
    if p_to_replace then
      perform from dibs.ready r where r.job_id = p_id and r.attempts_used = 0 for update;
    else
      perform from dibs.ready r where r.job_id = p_id and r.attempts_used = 0 for key share;
    end if;
    if found then
      return (select j.was_claimed from dibs.job j where j.id = p_id) is null;
    end if;
  end loop;
  return false;
end $$;

CREATE FUNCTION dibs.log_rate(p_queue text, p_jobs integer, p_now timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  -- The log's times must rise with its totals, even if the server's clock is set back.
  insert into dibs.rate_log (queue, claimed_at, total_before, jobs)
  select p_queue, greatest(p_now, max(r.claimed_at)), dibs.rate_total(p_queue), p_jobs
  from dibs.rate_log r where r.queue = p_queue;
end $$;

CREATE FUNCTION dibs.mark_executor(p_executor text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  with earlier as (
    delete from dibs.executor_mark m where m.ctid = any (array(
      select m.ctid from dibs.executor_mark m
      where m.executor = p_executor and m.serial = (select max(serial) from dibs.executor_mark where executor = p_executor)
      for update skip locked)))
  insert into dibs.executor_mark (serial, marked_at, executor, held)
  select nextval('dibs.claim_serial'), clock_timestamp(), p_executor, array(select c.job_id from dibs.held_by(p_executor) c);
end $$;

CREATE FUNCTION dibs.matching_jobs(p_ids bigint[], p_filter jsonb, p_limit integer, OUT ids bigint[], OUT stopped_at bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
declare
  c_text_bytes constant integer := 16777216;
  -- Cancelling a workflow's step sets off its undoing, so it counts as this many jobs.
  c_step_weight constant integer := 20;
  v_deadline constant timestamptz := dibs.duty_deadline();
  v_queue constant text := p_filter ->> 'queue';
  v_prefix constant text := p_filter ->> 'prefix';
  v_state constant text := p_filter ->> 'state';
  v_group constant text := p_filter ->> 'group';
  v_executor constant text := p_filter ->> 'executor';
  v_parent_id constant bigint := p_filter ->> 'parent_id';
  v_pattern constant text collate "C" := p_filter ->> 'pattern';
  v_retrying constant boolean := p_filter ->> 'retrying';
  v_created_after constant timestamptz := p_filter ->> 'created_after';
  v_created_before constant timestamptz := p_filter ->> 'created_before';
  v_ended_by constant timestamptz := p_filter ->> 'ended_by';
  v_action constant text := p_filter ->> 'action';
  v_job record;
  v_taken integer := 0;
  v_bytes bigint := 0;
begin
  ids := '{}';
  -- The text is searched in the loop's body: the query runs some rows ahead, and passes on only pointers to large values.
  for v_job in
    select j.id, j.owner, j.payload collate "C" as payload, j.key,
      case when v_pattern is not null then (
        select a.error collate "C" from dibs.attempt a
        where a.job_id = j.id and (select e.state from dibs.ended e where e.job_id = a.job_id) is distinct from 'completed'
        order by a.attempt desc limit 1) end as error
    from (select unnest(p_ids) as id) given, lateral (select * from dibs.job j where j.id = given.id offset 0) j
    where (v_queue is null or j.queue = v_queue)
      and (v_prefix is null or starts_with(j.queue, v_prefix))
      and (v_group is null or j.group_name = v_group)
      and (v_parent_id is null or j.parent_id = v_parent_id)
      and (v_created_after is null or j.created_at > v_created_after)
      and (v_created_before is null or j.created_at < v_created_before)
      and (v_retrying is null or v_retrying = coalesce((select r.attempts_used > 0 from dibs.ready r where r.job_id = j.id), false))
      and (v_state is null and v_action is null or coalesce(
        (select coalesce(e.state = v_state, true) and case v_action
           when 'cancel' then e.state = 'failed'
           when 'retry' then e.state <> 'completed' and e.ended_at <= v_ended_by
             and (e.owner is null or dibs.may_retry(e.job_id, e.owner))
           else true end
         from dibs.ended e where e.job_id = j.id),
        v_action is distinct from 'retry' and coalesce(
          (select coalesce(v_state = 'running', true) and coalesce(c.executor = v_executor, true)
             and (v_action is null or not c.cancel_requested)
           from dibs.claim c where c.job_id = j.id),
          v_state = 'waiting', true)))
  loop
    if v_pattern is null or v_job.error ~ v_pattern or v_job.key ~ v_pattern or v_job.payload ~ v_pattern then
      ids := array_append(ids, v_job.id);
      v_taken := v_taken + case when v_action = 'cancel' and v_job.owner is not null then c_step_weight else 1 end;
    end if;
    if v_pattern is not null then
      v_bytes := v_bytes + octet_length(v_job.payload) + coalesce(octet_length(v_job.error), 0);
    end if;
    if p_limit is not null and (v_taken >= p_limit or v_bytes > c_text_bytes or clock_timestamp() > v_deadline) then
      stopped_at := v_job.id;
      return;
    end if;
  end loop;
end $$;

CREATE FUNCTION dibs.may_retry(p_id bigint, p_owner bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  if p_owner is null then
    return true;
  end if;
  return dibs.owner_allows_retry(p_id);
end $$;

CREATE FUNCTION dibs.millis(p_ms double precision) RETURNS interval
    LANGUAGE sql IMMUTABLE
    AS $$ select p_ms * interval '1 millisecond' $$;

CREATE FUNCTION dibs.name_behind(p_kind text, p_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  case p_kind
    when 'job' then return (select queue from dibs.job where id = p_id);
    when 'workflow' then return (select name from dibs.workflow where id = p_id);
    when 'transaction' then return (select account from dibs.transaction where id = p_id);
  end case;
end $$;

CREATE FUNCTION dibs.name_bytes(p_name text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select octet_length(p_name) + char_length(p_name) + 4 $$;

CREATE FUNCTION dibs.next_balance(b dibs.balance, p_side text, p_quantity numeric, p_worth numeric, p_local_worth numeric, p_fee numeric, p_local_fee numeric) RETURNS dibs.balance
    LANGUAGE plpgsql
    AS $$
declare
  v_released numeric;
begin
  if (p_local_worth is null) <> (b.local_cost is null) then
    perform dibs.refuse_local_price(b.account, b.token, b.local_cost is not null);
  end if;

  if p_side = 'split' and (b.amount = 0 or b.amount + p_quantity <= 0) then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the split on %s needs an amount above 0 before and after, and account %s then holds %s %s',
      trim_scale(p_quantity), to_char(b.date, 'YYYY-MM-DD'), b.account, b.amount, b.token));
  end if;
  -- A split is a buy that costs nothing.
  if p_side in ('buy', 'split') then
    b.amount := trim_scale(b.amount + p_quantity);
    b.cost := trim_scale(b.cost + p_worth + p_fee);
    b.mean_price := trim_scale(dibs.ledger_quotient(b.cost, b.amount));
    if p_local_worth is not null then
      b.local_cost := trim_scale(b.local_cost + p_local_worth + p_local_fee);
      b.local_mean_price := trim_scale(dibs.ledger_quotient(b.local_cost, b.amount));
    end if;
    return b;
  end if;

  if p_quantity > b.amount then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the %s on %s is more than the %s %s that account %s then holds', trim_scale(p_quantity),
      case when p_side = 'sell' then 'sale' else p_side end, to_char(b.date, 'YYYY-MM-DD'), b.amount, b.token, b.account));
  end if;
  -- Multiplying first makes a sale of everything release exactly the cost.
  v_released := dibs.ledger_quotient(b.cost * p_quantity, b.amount);
  b.cost := trim_scale(b.cost - v_released);
  if p_side = 'sell' then
    b.realized_gain := trim_scale(b.realized_gain + p_worth - p_fee - v_released);
  end if;
  if p_local_worth is not null then
    v_released := dibs.ledger_quotient(b.local_cost * p_quantity, b.amount);
    b.local_cost := trim_scale(b.local_cost - v_released);
    if p_side = 'sell' then
      b.local_realized_gain := trim_scale(b.local_realized_gain + p_local_worth - p_local_fee - v_released);
    end if;
  end if;
  b.amount := trim_scale(b.amount - p_quantity);
  return b;
end $$;

CREATE FUNCTION dibs.next_level(p_queue text, p_grouped_too boolean, p_below bigint, p_above bigint, p_now timestamp with time zone, OUT priority integer, OUT due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
begin
  select head.priority, head.due_at into priority, due_at
  from dibs.first_between(p_queue, p_grouped_too, p_below, p_above, 'infinity') head;
  if due_at > p_now then
    p_below := priority;
    with recursive hop (count, level, level_due_at) as (
      select 1, p_below, timestamptz 'infinity'
      union all
      select hop.count + 1, head.priority, head.due_at
      from hop, dibs.first_between(
        p_queue, p_grouped_too, hop.level, p_above, case when hop.count < 1000 then 'infinity' else p_now end) head
      where hop.level_due_at > p_now)
    select hop.level, hop.level_due_at into priority, due_at from hop where hop.level_due_at <= p_now;
  end if;
end $$;

CREATE FUNCTION dibs.offers_in_order(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer, p_ungrouped bigint[], p_skip bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
begin
  return array(
    select job_id from (
      select r.job_id, r.priority, r.due_at from dibs.ready r where r.job_id = any (p_ungrouped)
      union all
      select offer.* from (
        select l.lane from dibs.lane l where l.queue = p_queue and l.priority is not null
        order by l.priority desc, l.sort_due, l.sort_id limit p_limit + 2 + cardinality(p_skip)) best,
        lateral dibs.lane_offer(best.lane, p_fifo, p_hold, p_cap, p_newest, p_now, p_limit, p_skip) offer) offered
    order by priority desc, case when p_newest then due_at end desc, due_at, dibs.sort_id(job_id, p_newest)
    limit p_limit);
end $$;

CREATE FUNCTION dibs.offers_in_turn(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_now timestamp with time zone, p_limit integer, p_ungrouped bigint[], p_skip bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  v_depth integer := 1;
  v_ids bigint[];
  v_deep_enough boolean;
begin
  loop
    with offered as (
      select offer.job_id, offer.priority, best.sort_due, best.sort_id, offer.round, offer.depth = v_depth as deepest
      from (
        select l.lane, l.sort_due, l.sort_id from dibs.lane l where l.queue = p_queue and l.priority is not null
        order by l.priority desc, l.sort_due, l.sort_id limit p_limit + 2 + cardinality(p_skip)) best,
      lateral (
        select o.job_id, o.priority, row_number() over w as depth, row_number() over w - rank() over w + 1 as round
        from dibs.lane_offer(best.lane, p_fifo, p_hold, p_cap, false, p_now, v_depth, p_skip) o
        window w as (order by o.priority desc)) offer
      union all
      select r.job_id, r.priority, l.sort_due, l.sort_id,
        row_number() over (partition by r.priority order by r.due_at, r.job_id), false
      from dibs.ready r, dibs.lane l where r.job_id = any (p_ungrouped) and l.lane = dibs.lane_of(p_queue, '')),
    chosen as (select * from offered order by priority desc, round, sort_due, sort_id, job_id limit p_limit),
    last as (select priority, round from chosen order by priority, round desc limit 1)
    -- What lies below a lane's deepest offer could at best come in the next round.
    select array(select job_id from chosen), not exists (
      select from offered, last
      where offered.deepest and (
        (select count(*) from chosen) < p_limit or offered.priority > last.priority
        or offered.priority = last.priority and offered.round < last.round))
    into v_ids, v_deep_enough;
    if v_deep_enough or p_fifo or v_depth >= p_limit then
      return v_ids;
    end if;
    v_depth := least(p_limit, greatest(4 * v_depth, v_depth * p_limit / greatest(cardinality(v_ids), 1) + 1));
  end loop;
end $$;

CREATE FUNCTION dibs.oldest_due(p_queue text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_level record;
  v_below bigint := 4294967296;
  v_oldest timestamptz;
begin
  for hop in 1..100 loop
    v_level := dibs.next_level(p_queue, true, v_below, -4294967296, statement_timestamp());
    if v_level.priority is null then
      return v_oldest;
    end if;
    v_oldest := least(v_oldest, v_level.due_at);
    v_below := v_level.priority;
  end loop;
  return least(v_oldest, (
    select min(due_at) from (
      select r.due_at from dibs.ready r where r.queue = p_queue and r.lane is null and r.priority < v_below
      union all
      (select r.due_at from dibs.ready r where r.queue = p_queue and r.lane is not null and r.priority < v_below
       order by r.priority desc)) rest));
end $$;

CREATE FUNCTION dibs.open_jobs(p_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return array(
    select r.job_id from dibs.ready r where r.job_id = any (p_ids)
    union all
    select c.job_id from dibs.claim c where c.job_id = any (p_ids));
end $$;

CREATE FUNCTION dibs.open_workflows(p_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return array(select w.id from dibs.workflow w where w.id = any (p_ids) and w.ended_at is null);
end $$;

CREATE FUNCTION dibs.owner_allows_retry(p_job_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  return exists (select from dibs.workflow_step s where s.undo_job_id = p_job_id)
    or (select w.state from dibs.workflow w where w.id = (select s.workflow_id from dibs.workflow_step s where s.job_id = p_job_id))
      is not distinct from 'held';
end $$;

CREATE FUNCTION dibs.owner_context(p_job_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_step record;
  v_start text;
begin
  select s.workflow_id, s.name, s.needs, s.job_id, s.outcome into v_step
  from (
    select * from dibs.workflow_step s where s.job_id = p_job_id
    union all
    select * from dibs.workflow_step s where s.undo_job_id = p_job_id
    limit 1) s;
  select format('{"id":"%s","name":%s,"step":%s,"input":%s,', w.id, to_json(w.name), to_json(v_step.name), w.input)
  into v_start from dibs.workflow w where w.id = v_step.workflow_id;

  if v_step.job_id = p_job_id then
    return v_start || dibs.results_of_steps(
      v_step.workflow_id, v_step.needs, dibs.context_limit_bytes() - octet_length(v_start) - 32) || '}';
  end if;
  return v_start || format('"undo":true,"outcome":"%s","result":%s}', v_step.outcome,
    coalesce((select e.result from dibs.ended e where e.job_id = v_step.job_id), 'null'));
end $$;

CREATE FUNCTION dibs.owner_has_ended(p_owner bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return not exists (select from dibs.workflow w where w.id = p_owner and w.ended_at is null);
end $$;

CREATE FUNCTION dibs.owner_jobs_ended(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_ended constant record := dibs.close_steps(p_job_ids);
  v_undoing_ids bigint[] := v_ended.undoing_ids;
begin
  if v_ended.has_rest then
    perform dibs.fail_steps(p_job_ids);
    v_undoing_ids := v_undoing_ids || dibs.end_undos(p_job_ids);
  end if;
  if v_ended.places is not null then
    perform dibs.advance(v_ended.workflow_ids, v_ended.places);
  end if;
  if v_undoing_ids is not null then
    perform dibs.undo_next(id) from unnest(v_undoing_ids) id;
  end if;
end $$;

CREATE FUNCTION dibs.owner_jobs_retried(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.resume_steps(p_job_ids);
  update dibs.workflow w set state = 'undoing'
  where w.id = any (array(select s.workflow_id from dibs.workflow_step s where s.undo_job_id = any (p_job_ids)));
end $$;

CREATE FUNCTION dibs.owner_lock(p_owners bigint[], p_skip_locked boolean) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
begin
  if p_skip_locked then
    return array(select w.id from dibs.workflow w where w.id = any (p_owners) for no key update skip locked);
  end if;
  return array(
    select locked.id from (select id from unnest(p_owners) id order by id offset 0) wanted,
    lateral (select w.id from dibs.workflow w where w.id = wanted.id for no key update) locked);
end $$;

CREATE FUNCTION dibs.owner_names_queue(p_queue text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return exists (
    select from unnest(array['running', 'held', 'undoing', 'stuck']) unfinished (state),
    lateral (select w.id from dibs.workflow w where w.state = unfinished.state and w.id > 0 offset 0) w,
    lateral (select from dibs.workflow_step s where s.workflow_id = w.id and p_queue in (s.queue, s.undo_queue) limit 1) s);
end $$;

CREATE FUNCTION dibs.pause_schedule(p_name text, p_paused boolean) RETURNS TABLE(cron text, every_ms bigint, time_zone text, fired_through timestamp with time zone)
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_column
begin
  perform from dibs.schedule where name = p_name for update;

  update dibs.schedule set
    version = default, paused = p_paused, error = null,
    due_at = case when not p_paused then clock_timestamp() end,
    fired_through = greatest(fired_through, clock_timestamp())
  where name = p_name and paused <> p_paused;

  return query select cron, every_ms, time_zone, fired_through from dibs.schedule where name = p_name;
end $$;

CREATE FUNCTION dibs.pick_at_level(p_queue text, p_grouped_too boolean, p_newest boolean, p_priority integer, p_after_due timestamp with time zone, p_after_id bigint, p_now timestamp with time zone, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.pick_from_front(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_now timestamp with time zone, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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
                select count(*) from dibs.lane_offer(front.lane, true, p_hold, null, false, p_now, 1, '{}') offer
                where offer.job_id = front.job_id)
              else p_cap - (select count(*) from dibs.claim c where c.lane = front.lane)
            end as room offset 0) slots
          where front.due_at <= p_now and slots.room > 0
          limit p_limit + p_limit / 4) with_room) numbered
      where nth <= room order by priority desc, due_at, job_id offset 0) due,
    lateral (select r.job_id from dibs.ready r where r.job_id = due.job_id for update skip locked) taken
    limit p_limit);
end $$;

CREATE FUNCTION dibs.pick_from_lanes(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.pick_from_lanes(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_order text, p_now timestamp with time zone, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  v_ungrouped constant bigint[] := dibs.pick_in_order(p_queue, false, p_order = 'newest', p_now, p_limit);
  v_skip bigint[] := '{}';
  v_offered bigint[];
  v_taken bigint[];
begin
  if p_order = 'fair' then
    perform dibs.keep_ungrouped_turn(p_queue, v_ungrouped[1]);
  end if;
  for pass in 1..100 loop
    v_offered := case when p_order = 'fair'
      then dibs.offers_in_turn(p_queue, p_fifo, p_hold, p_cap, p_now, p_limit, v_ungrouped, v_skip)
      else dibs.offers_in_order(p_queue, p_fifo, p_hold, p_cap, p_order = 'newest', p_now, p_limit, v_ungrouped, v_skip) end;
    -- Due is checked again, since the job may have been put off in between.
    v_taken := array(
      select taken.job_id from unnest(v_offered) id,
      lateral (select r.job_id from dibs.ready r where r.job_id = id and r.due_at <= p_now for update skip locked) taken);
    exit when cardinality(v_taken) = cardinality(v_offered);
    v_skip := v_skip || array(select unnest(v_offered) except select unnest(v_taken));
  end loop;
  return v_taken;
end $$;

CREATE FUNCTION dibs.pick_in_order(p_queue text, p_grouped_too boolean, p_newest boolean, p_now timestamp with time zone, p_limit integer, p_hint_priority integer DEFAULT NULL::integer, p_hint_due timestamp with time zone DEFAULT NULL::timestamp with time zone, p_hint_id bigint DEFAULT NULL::bigint) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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

CREATE PROCEDURE dibs.pin_plans(VARIADIC p_functions text[])
    LANGUAGE plpgsql
    AS $$
declare
  v_name text;
  v_function regprocedure;
begin
  for v_name, v_function in
    select name, p.oid from unnest(p_functions) name
    left join pg_proc p on p.proname = name and p.pronamespace = 'dibs'::regnamespace
  loop
    if v_function is null then
      raise exception 'there is no function dibs.% to pin', v_name;
    end if;
    execute format(
      'alter function %s set plan_cache_mode = force_generic_plan set jit = off
         set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off
         set enable_incremental_sort = off set enable_hashjoin = off set enable_mergejoin = off',
      v_function);
  end loop;
end $$;

CREATE FUNCTION dibs.policy(p_queue text) RETURNS TABLE(lease_ms bigint, max_attempts integer, backoff_initial_ms bigint, backoff_max_ms bigint, job_order text, paused boolean, concurrency integer, executor_concurrency integer, group_concurrency integer, fifo boolean, fifo_on_failure text, rate_count integer, rate_per_ms bigint, retention_ms bigint, has_lanes boolean)
    LANGUAGE sql STABLE
    AS $$
  select coalesce(q.lease_ms, 600000), coalesce(q.max_attempts, 5),
    coalesce(q.backoff_initial_ms, least(1000, q.backoff_max_ms)),
    coalesce(q.backoff_max_ms, greatest(3600000, q.backoff_initial_ms)),
    coalesce(q.job_order, 'oldest'), coalesce(q.paused, false), q.concurrency, q.executor_concurrency,
    q.group_concurrency, coalesce(q.fifo, false), coalesce(q.fifo_on_failure, 'hold'), q.rate_count,
    q.rate_per_ms, coalesce(q.retention_ms, 604800000),
    coalesce(q.fifo, false) or q.group_concurrency is not null or coalesce(q.job_order = 'fair', false)
  from (select) always left join dibs.queue q on q.name = p_queue
$$;

CREATE FUNCTION dibs.position_name(p_account text, p_token text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  v_folded text := lower(p_token collate "C");
  v_collation text;
begin
  if v_folded ~ '[^\x01-\x7f]' then
    select name into v_collation
    from unnest(array['und-x-icu', 'pg_c_utf8', 'C.utf8', 'en_US.utf8', 'en_US.UTF-8', 'default'])
      with ordinality as preferred (name, rank)
    where to_regcollation(format('pg_catalog.%I', name)) is not null
    order by rank limit 1;
    execute format('select lower(upper($1 collate pg_catalog.%I))', v_collation)
      into v_folded using v_folded;
  end if;
  return p_account || E'\n' || v_folded;
end $_$;

CREATE FUNCTION dibs.post_and_enqueue(p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[], p_unit_prices numeric[], p_local_unit_prices numeric[], p_fees numeric[], p_local_fees numeric[], p_dates date[], p_post_keys text[], p_job_posts integer[], p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[], p_run_ats timestamp with time zone[], p_max_attempts integer[], p_groups text[], p_job_keys text[], p_once_per_ms bigint[], OUT ids bigint[], OUT created boolean[], OUT voided boolean[], OUT balances dibs.balance[], OUT job_ids bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_places bigint[];
  v_ids bigint[];
begin
  select array_agg(p.id), array_agg(p.created), array_agg(p.voided), array_agg(p.balance)
  into ids, created, voided, balances
  from dibs.post_transactions(
    p_field, p_accounts, p_tokens, p_sides, p_quantities, p_unit_prices, p_local_unit_prices, p_fees,
    p_local_fees, p_dates, p_post_keys) p;
  if p_queues is null then
    return;
  end if;

  select array_agg(j.place), (dibs.enqueue_jobs(
    array_agg(j.queue), array_agg(j.payload), array_agg(j.priority), array_agg(j.delay_ms), array_agg(j.run_at),
    array_agg(j.max_attempts), array_agg(j.group_name), array_agg(j.key), array_agg(j.once_per_ms))).ids
  into v_places, v_ids
  from unnest(
    p_job_posts, p_queues, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_attempts, p_groups,
    p_job_keys, p_once_per_ms)
    with ordinality j (post, queue, payload, priority, delay_ms, run_at, max_attempts, group_name, key, once_per_ms, place)
  where j.post = 0 or created[j.post]
  having count(*) > 0;

  job_ids := array_fill(null::bigint, array[cardinality(p_queues)]);
  for i in 1 .. coalesce(cardinality(v_places), 0) loop
    job_ids[v_places[i]] := v_ids[i];
  end loop;
end $$;

CREATE FUNCTION dibs.post_many(p_field text, p_posts jsonb) RETURNS TABLE(id bigint, created boolean, voided boolean, balance dibs.balance)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_given record;
  v_position record;
  v_posted record;
  v_repeat record;
  v_item bigint;
  v_count integer;
  v_ids bigint[];
  v_created boolean[];
  v_voided boolean[];
  v_items bigint[] := '{}';
  v_balances dibs.balance[] := '{}';
begin
  select * into v_given from jsonb_to_record(p_posts) given (
    accounts text[], tokens text[], sides text[], quantities numeric[], unit_prices numeric[], local_unit_prices numeric[],
    fees numeric[], local_fees numeric[], dates date[], keys text[], totals numeric[], local_totals numeric[], reasons text[]);
  v_count := coalesce(cardinality(v_given.tokens), 0);
  if v_count = 0 then
    return;
  end if;

  -- Every position first, in one order for all callers, so that batches cannot deadlock. The order
  -- ignores letter case because new spellings of one token wait for each other.
  for v_position in
    select min(item) as item, account, token
    from (select item, coalesce(account, 'default') collate "C" as account, token collate "C" as token
          from unnest(v_given.accounts, v_given.tokens) with ordinality as p (account, token, item)) named
    group by account, token
    order by dibs.position_name(account, token) collate "C", min(item)
  loop
    v_item := v_position.item;
    perform dibs.lock_position(v_position.account, v_position.token);
  end loop;
  v_item := null;

  v_ids := array(select nextval('dibs.transaction_id_seq') from generate_series(1, v_count));
  v_created := array_fill(true, array[v_count]);
  v_voided := array_fill(false, array[v_count]);
  perform set_config('dibs.posting', 'on', true);
  for v_position in
    select array_agg(p.item order by p.item) as items, bool_or(p.is_repeat) as has_repeats,
      array_agg(row(
        case when not p.is_repeat then p.id end, null, null, p.date, p.account, p.token, p.side, p.quantity, p.unit_price,
        p.local_unit_price, coalesce(p.fee, 0), coalesce(p.local_fee, 0), p.key, p.total, p.local_total, p.reason
      )::dibs.transaction order by p.item) as posts
    from (
      select named.*, named.key is not null and (
        row_number() over (partition by named.account, named.token, named.key order by named.item) > 1
        -- As in dibs.repeated_transaction, the range leaves the key's index as the only plan.
        or (select true from dibs.transaction t
            where t.account = named.account and t.token = named.token and t.key between named.key and named.key
            order by t.key limit 1) is not null) as is_repeat
      from (
        select g.id, coalesce(g.account, 'default') collate "C" as account, g.token collate "C" as token, g.side, g.quantity,
          g.unit_price, g.local_unit_price, g.fee, g.local_fee, g.date, g.key collate "C" as key, g.total, g.local_total,
          g.reason, g.item
        from unnest(
          v_ids, v_given.accounts, v_given.tokens, v_given.sides, v_given.quantities, v_given.unit_prices,
          v_given.local_unit_prices, v_given.fees, v_given.local_fees, v_given.dates, v_given.keys, v_given.totals,
          v_given.local_totals, v_given.reasons)
          with ordinality g (
            id, account, token, side, quantity, unit_price, local_unit_price, fee, local_fee, date, key, total, local_total,
            reason, item)) named) p
    group by p.account, p.token order by min(p.item)
  loop
    v_balances := v_balances || dibs.post_to_position(v_position.posts, p_field, v_position.items);
    v_items := v_items || v_position.items;

    continue when not v_position.has_repeats;
    for v_repeat in
      select * from rows from (unnest(v_position.items), unnest(v_position.posts)) t (item) where t.id is null
    loop
      v_item := v_repeat.item;
      v_posted := dibs.repeated_transaction(
        v_repeat.account, v_repeat.token, v_repeat.side, v_repeat.quantity, v_repeat.unit_price, v_repeat.local_unit_price,
        v_repeat.fee, v_repeat.local_fee, v_repeat.date, v_repeat.key, v_repeat.total, v_repeat.local_total);
      v_ids[v_item] := v_posted.id;
      v_created[v_item] := false;
      v_voided[v_item] := v_posted.voided;
    end loop;
    v_item := null;
  end loop;
  perform set_config('dibs.posting', '', true);

  return query
    select v_ids[done.item], v_created[done.item], v_voided[done.item], done.balance
    from (select unnest(v_items) as item, unnest(v_balances) as balance) done order by done.item;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if v_item is null then
    raise;
  end if;
  perform dibs.refuse_item(p_field, v_item, sqlerrm);
end $$;

CREATE TABLE dibs.transaction (
    id bigint NOT NULL,
    place bigint NOT NULL,
    posted_at timestamp with time zone NOT NULL,
    date date NOT NULL,
    account text DEFAULT 'default'::text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    side text NOT NULL,
    quantity numeric NOT NULL,
    unit_price numeric NOT NULL,
    local_unit_price numeric,
    fee numeric DEFAULT 0 NOT NULL,
    local_fee numeric DEFAULT 0 NOT NULL,
    key text COLLATE pg_catalog."C",
    total numeric,
    local_total numeric,
    reason text
);

CREATE FUNCTION dibs.post_to_position(p_items dibs.transaction[], p_field text, p_places bigint[], OUT balances dibs.balance[]) RETURNS dibs.balance[]
    LANGUAGE plpgsql
    AS $$
declare
  v_item integer := 0;
  t dibs.transaction := p_items[1];
  v_now constant timestamptz := clock_timestamp();
  v_today constant date := v_now at time zone 'UTC';
  v_has_local_prices boolean;
  v_place bigint;
  b dibs.balance;
  v_first_day date;
  v_latest date;
  v_rows dibs.transaction[];
  v_days dibs.balance[];
  v_checkpoints dibs.balance[];
  v_earliest dibs.transaction;
  v_earliest_item integer;
  v_first_backdated integer;
  v_count integer := 0;
begin
  select * into b from dibs.balance
  where account = t.account and token = t.token order by date desc limit 1 for no key update;
  select place into v_place from dibs.transaction where account = t.account and token = t.token order by place desc limit 1;
  if v_place is null then
    update dibs.position set has_local_prices = coalesce(t.local_unit_price, t.local_total) is not null
    where account = t.account and token = t.token;
  end if;
  select has_local_prices into v_has_local_prices from dibs.position where account = t.account and token = t.token;
  if b.date is null then
    b := dibs.empty_balance(t.account, t.token, v_has_local_prices);
  end if;
  v_first_day := b.date;
  v_latest := b.date;

  foreach t in array p_items loop
    v_item := v_item + 1;
    if t.id is not null then
      if t.unit_price is null or t.local_total is not null or t.side not in ('buy', 'sell') then
        t := dibs.with_prices(t, v_has_local_prices);
      end if;
      v_place := coalesce(v_place, 0) + 1;
      t.place := v_place;
      t.posted_at := v_now;
      if t.date is null then
        t.date := greatest(v_today, v_latest);
      elsif t.date > v_today + 1 then
        perform dibs.refuse_date(t.date, v_today);
      end if;

      if t.date < v_latest then
        if t.reason is null then
          perform dibs.refuse_backdated(t.account, t.token, t.date, v_latest);
        elsif v_earliest.date is null or t.date < v_earliest.date then
          v_earliest := t;
          v_earliest_item := v_item;
        end if;
        v_first_backdated := coalesce(v_first_backdated, v_item);
      else
        v_latest := t.date;
      end if;

      if v_first_backdated is null then
        if t.date > b.date then
          v_days := array_append(v_days, b);
        end if;
        b.date := t.date;
        b.last_place := v_place;
        b := dibs.next_balance(
          b, t.side, t.quantity, coalesce(t.total, t.quantity * t.unit_price),
          coalesce(t.local_total, t.quantity * t.local_unit_price), t.fee, t.local_fee);
        if dibs.is_checkpoint(v_place) then
          v_checkpoints := array_append(v_checkpoints, b);
        end if;
      elsif (t.local_unit_price is not null) <> v_has_local_prices then
        perform dibs.refuse_local_price(t.account, t.token, v_has_local_prices);
      end if;
      v_count := v_count + 1;
      v_rows[v_count] := t;
    end if;
    balances[v_item] := b;
  end loop;
  if v_count = 0 then
    return;
  end if;

  v_item := v_earliest_item;
  if v_item is not null and dibs.is_out_of_reach(t.account, t.token, v_earliest.date, v_earliest.place) then
    perform dibs.refuse('invalid_request', format(
      'date %s is further back than the 100000 transactions that backdating reaches', to_char(v_earliest.date, 'YYYY-MM-DD')));
  end if;
  insert into dibs.transaction select * from unnest(v_rows);
  -- The latest day is rewritten in any case, as by dibs.update_balances.
  delete from dibs.balance where account = t.account and token = t.token and date >= v_first_day;
  insert into dibs.balance select * from unnest(array_append(v_days, b));
  if v_checkpoints is not null then
    insert into dibs.balance_checkpoint select * from unnest(v_checkpoints) on conflict do nothing;
  end if;

  if v_first_backdated is not null then
    update dibs.position set revision = revision + 1 where account = t.account and token = t.token;
    perform dibs.recompute_from(t.account, t.token, v_earliest.date, v_earliest.place);
    select * into b from dibs.balance where account = t.account and token = t.token order by date desc limit 1;
    for i in v_first_backdated .. cardinality(p_items) loop
      balances[i] := b;
    end loop;
  end if;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if v_item is null then
    raise;
  end if;
  perform dibs.refuse_item(p_field, p_places[v_item], sqlerrm);
end $$;

CREATE FUNCTION dibs.post_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric DEFAULT NULL::numeric, p_fee numeric DEFAULT NULL::numeric, p_local_fee numeric DEFAULT NULL::numeric, p_date date DEFAULT NULL::date, p_key text DEFAULT NULL::text, OUT id bigint, OUT created boolean, OUT voided boolean, OUT balance dibs.balance) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET enable_sort TO 'off'
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
begin
  p_account := coalesce(p_account, 'default');
  insert into dibs.transaction as t (
    account, token, side, quantity, unit_price, local_unit_price, fee, local_fee, date, key)
  values (
    p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
    p_date, p_key)
  on conflict (account, token, key) do nothing
  returning t.id, false into id, voided;

  created := found;
  if not created then
    select r.id, r.voided into id, voided from dibs.repeated_transaction(
      p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
      p_date, p_key, null, null) r;
  end if;

  select * into balance from dibs.balance b
  where b.account = p_account and b.token = p_token order by b.date desc limit 1;
end $$;

CREATE FUNCTION dibs.post_transactions(p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[], p_unit_prices numeric[], p_local_unit_prices numeric[] DEFAULT NULL::numeric[], p_fees numeric[] DEFAULT NULL::numeric[], p_local_fees numeric[] DEFAULT NULL::numeric[], p_dates date[] DEFAULT NULL::date[], p_keys text[] DEFAULT NULL::text[]) RETURNS TABLE(id bigint, created boolean, voided boolean, balance dibs.balance)
    LANGUAGE sql
    AS $$
  select * from dibs.post_many(p_field, jsonb_build_object(
    'accounts', p_accounts, 'tokens', p_tokens, 'sides', p_sides, 'quantities', p_quantities, 'unit_prices', p_unit_prices,
    'local_unit_prices', p_local_unit_prices, 'fees', p_fees, 'local_fees', p_local_fees, 'dates', p_dates, 'keys', p_keys))
$$;

CREATE FUNCTION dibs.prune(OUT pruned integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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

  with marks as (
    delete from dibs.executor_mark where ctid = any (array(
      select m.ctid from dibs.executor_mark m where m.marked_at < v_now - interval '1 day' limit c_limit for update skip locked)))
  delete from dibs.repeated_claim where ctid = any (array(
    select r.ctid from dibs.repeated_claim r where r.repeated_at < v_now - interval '1 hour' limit c_limit for update skip locked));
end $$;

CREATE FUNCTION dibs.prune_state(p_queue text, p_state text, p_retention interval, p_spare_grouped boolean, p_now timestamp with time zone, p_limit integer, OUT pruned integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.prune_workflow(p_id bigint, p_ended_at timestamp with time zone, p_now timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.prune_workflows(OUT pruned integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_workflow_limit constant integer := 250;
  c_step_limit constant integer := 2500;
  v_now constant timestamptz := clock_timestamp();
  v_queue record;
  v_workflow record;
  v_workflows integer := 0;
  v_steps integer := 0;
begin
  pruned := 0;
  delete from dibs.workflow_remains r where r.workflow_id = (
    select next.workflow_id from dibs.workflow_remains next order by next.workflow_id limit 1 for update skip locked)
  returning r.workflow_id as id, r.step_count into v_workflow;
  more := found;
  if more then
    pruned := dibs.clear_steps(v_workflow.id, v_workflow.step_count);
    next_due_at := v_now;
    return;
  end if;

  <<queues>>
  for v_queue in select * from dibs.workflow_retentions() r loop
    next_due_at := least(next_due_at, v_queue.due_at);
    continue when v_queue.due_at > v_now;
    for v_workflow in
      select w.id, w.ended_at, w.step_count from dibs.workflow w
      where w.retention_queue = v_queue.queue and w.ended_at <= v_now - v_queue.retention
      order by w.ended_at for update skip locked
    loop
      if dibs.workflow_has_expired(v_workflow.id, v_workflow.ended_at, v_now) then
        delete from dibs.workflow w where w.id = v_workflow.id;
        pruned := pruned + dibs.clear_steps(v_workflow.id, v_workflow.step_count);
      end if;
      v_workflows := v_workflows + 1;
      v_steps := v_steps + v_workflow.step_count;
      more := v_workflows >= c_workflow_limit or v_steps >= c_step_limit or clock_timestamp() > dibs.duty_deadline();
      exit queues when more;
    end loop;
  end loop;
  if v_workflows > 0 then
    select min(r.due_at) into next_due_at from dibs.workflow_retentions() r;
  end if;
end $$;

CREATE FUNCTION dibs.push_gone(p_queue text, p_url text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  perform pg_advisory_xact_lock(dibs.lock_key('policy', p_queue));
  update dibs.queue set paused = true where name = p_queue and push_url = p_url and paused is not true;
  return found;
end $$;

CREATE FUNCTION dibs.push_next_due(p_queue text, p_rate_per_ms bigint, p_now timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
declare
  v_next timestamptz := (select min(c.lease_until) from dibs.claim c where c.queue = p_queue);
  v_priority bigint := 4294967296;
begin
  -- The indexes order due times within one priority, so this goes one priority at a time.
  for hop in 1..64 loop
    v_priority := (dibs.next_level(p_queue, true, v_priority, -4294967296, 'infinity')).priority;
    if v_priority is null then
      return v_next;
    end if;
    v_next := least(v_next,
      (select r.due_at from dibs.ready r
       where r.queue = p_queue and r.lane is null and r.priority = v_priority and r.due_at > p_now
       order by r.due_at limit 1),
      (select r.due_at from dibs.ready r
       where r.queue = p_queue and r.lane is not null and r.priority = v_priority and r.due_at > p_now
       order by r.due_at limit 1));
    if hop = 1 and p_rate_per_ms is not null then
      v_next := least(v_next, (
        select r.claimed_at + dibs.millis(p_rate_per_ms) from dibs.rate_log r
        where r.queue = p_queue and r.claimed_at >= p_now - dibs.millis(p_rate_per_ms)
        order by r.claimed_at, r.total_before limit 1));
    end if;
  end loop;
  return least(v_next, p_now + interval '1 second');
end $$;

CREATE FUNCTION dibs.push_targets(p_executor text) RETURNS TABLE(queue text, url text, secret text, timeout_ms bigint, ack text, due boolean, next_due_at timestamp with time zone, read_at timestamp with time zone)
    LANGUAGE sql
    AS $$ select * from dibs.push_targets_among(p_executor, null) $$;

CREATE FUNCTION dibs.push_targets_among(p_executor text, p_queues text[]) RETURNS TABLE(queue text, url text, secret text, timeout_ms bigint, ack text, due boolean, next_due_at timestamp with time zone, read_at timestamp with time zone)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_names constant text[] := coalesce(p_queues, array(select q.name from dibs.queue q where q.push_url is not null));
  v_in_use constant text[] := array(select dibs.queues_in_use(v_names));
  v_due constant integer[] := dibs.claims_worth_trying(v_in_use, array_fill(p_executor, array[cardinality(v_in_use)]), null);
begin
  return query
    select q.name, q.push_url, coalesce(q.push_secret, ''), coalesce(q.push_timeout_ms, 30000),
      coalesce(q.push_ack, 'reply'), coalesce(array_position(v_in_use, q.name collate "default") = any (v_due), false),
      case when p_queues is null and q.name = any (v_in_use) then dibs.push_next_due(q.name, q.rate_per_ms, v_now) end, v_now
    from dibs.queue q
    where q.name = any (v_names) and q.push_url is not null and q.paused is not true;
end $$;

CREATE FUNCTION dibs.queue_names() RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return query
    with recursive step (queue) as (
      select '' collate "C"
      union all
      select (select j.queue from dibs.job j where j.queue > step.queue and j.id > 0 order by j.queue limit 1)
      from step where step.queue is not null)
    select queue from step where queue > ''
    union
    select q.name from dibs.queue q;
end $$;

CREATE FUNCTION dibs.queue_room(p_queue text, p_concurrency integer, p_rate_count integer, p_rate_per_ms bigint, p_now timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  v_running integer;
  v_in_window bigint;
begin
  if p_concurrency is not null then
    select count(*) into v_running from dibs.claim c where c.queue = p_queue;
  end if;
  if p_rate_count is not null then
    select dibs.rate_total(p_queue) - r.total_before into v_in_window
    from dibs.rate_log r
    where r.queue = p_queue and r.claimed_at >= p_now - dibs.millis(p_rate_per_ms)
    order by r.claimed_at, r.total_before limit 1;
  end if;
  return least(p_concurrency - v_running, p_rate_count - coalesce(v_in_window, 0));
end $$;

CREATE FUNCTION dibs.queues_in_use(p_queues text[]) RETURNS SETOF text
    LANGUAGE plpgsql
    AS $$
declare
  v_queues constant text[] := array(select distinct name collate "C" from unnest(p_queues) name order by 1);
  v_last constant text := v_queues[cardinality(v_queues)];
  v_queue text collate "C";
  v_next text collate "C" := '';
begin
  -- A probe may pass the dead rows of queues that nobody asked about, which a few do not repay.
  if cardinality(v_queues) <= 16 then
    return query select unnest(v_queues) collate "default";
    return;
  end if;
  foreach v_queue in array v_queues loop
    if v_queue > v_next then
      v_next := least(
        (select r.queue from dibs.ready r where r.queue between v_queue and v_last and r.lane is null order by r.queue limit 1),
        (select r.queue from dibs.ready r where r.queue between v_queue and v_last and r.lane is not null order by r.queue limit 1),
        (select c.queue from dibs.claim c where c.queue between v_queue and v_last order by c.queue limit 1));
      exit when v_next is null;
    end if;
    if v_queue = v_next then
      return next v_queue;
    end if;
  end loop;
end $$;

CREATE FUNCTION dibs.queues_with_work(p_queues text[], p_most integer) RETURNS TABLE(name text, jobs integer, executor_concurrency integer)
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_queue record;
  v_priority integer;
  v_room integer;
begin
  for v_queue in
    select used.name, p.* from dibs.queues_in_use(p_queues) used (name), dibs.policy(used.name) p where not p.paused
  loop
    name := v_queue.name;
    executor_concurrency := v_queue.executor_concurrency;
    if exists (select from dibs.claim c where c.queue = v_queue.name and c.lease_until < v_now) then
      jobs := 0;
      return next;
      continue;
    end if;
    v_priority := (dibs.next_level(name, not v_queue.has_lanes, 4294967296, -4294967296, v_now)).priority;
    continue when v_priority is null and not v_queue.has_lanes;
    continue when v_priority is null
      and not exists (select from dibs.lane l where l.queue = v_queue.name and l.priority is not null)
      and not exists (select from dibs.lane l where l.queue = v_queue.name and l.wake_at <= v_now)
      and not exists (select from dibs.lane_change c where c.queue = v_queue.name)
      and not exists (select from dibs.queue q where q.name = v_queue.name and q.lanes_rebuilt_to is not null);
    v_room := least(p_most, dibs.queue_room(name, v_queue.concurrency, v_queue.rate_count, v_queue.rate_per_ms, v_now));
    continue when v_room <= 0;
    jobs := case when not v_queue.has_lanes then greatest(1, (
      select count(*) from (
        select from dibs.ready r
        where r.queue = v_queue.name and r.lane is null and r.priority = v_priority and r.due_at <= v_now
        union all
        (select from dibs.ready r
         where r.queue = v_queue.name and r.lane is not null and r.priority = v_priority and r.due_at <= v_now
         order by r.due_at)
        limit v_room) due)) end;
    return next;
  end loop;
end $$;

CREATE FUNCTION dibs.rate_total(p_queue text) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
begin
  return coalesce((
    select r.total_before + r.jobs from dibs.rate_log r where r.queue = p_queue
    order by r.claimed_at desc, r.total_before desc limit 1), 0);
end $$;

CREATE FUNCTION dibs.read_bodies(p_ids bigint[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[], OUT created_ats timestamp with time zone[], OUT parent_ids bigint[], OUT traceparents text[], OUT checkpoints text[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  select array_agg(j.payload), array_agg(j.key), array_agg(j.group_name), array_agg(j.scheduled_for),
    array_agg(case when j.owner is not null then dibs.context_of(j.id) end), array_agg(j.created_at),
    array_agg(j.parent_id), array_agg(j.traceparent),
    array_agg(case when j.checkpoint_count is not null then dibs.checkpoints_of(j.id) end)
  into payloads, keys, groups, scheduled_fors, contexts, created_ats, parent_ids, traceparents, checkpoints
  from (select unnest(p_ids) as id) wanted
  left join lateral (select * from dibs.job j where j.id = wanted.id offset 0) j on true;
end $$;

CREATE FUNCTION dibs.read_receipt(p_receipt text, OUT id bigint, OUT token uuid) RETURNS record
    LANGUAGE plpgsql
    AS $_$
begin
  if p_receipt is null or p_receipt !~ '^[1-9][0-9]{0,17}\.[0-9a-f]{32}$' then
    perform dibs.refuse_lost_claim();
  end if;
  id := split_part(p_receipt, '.', 1);
  token := split_part(p_receipt, '.', 2);
end $_$;

CREATE FUNCTION dibs.reap(p_queue text DEFAULT NULL::text, p_executor text DEFAULT NULL::text, OUT reaped integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE sql
    AS $$
  select cardinality(queues), more, next_due_at from dibs.reap_claims(p_queue, case when p_queue is not null then p_executor end)
$$;

CREATE FUNCTION dibs.reap_claims(p_queue text, p_executor text, OUT queues text[], OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_limit constant integer := 1000;
  c_slice constant integer := 100;
  v_now constant timestamptz := clock_timestamp();
  v_forced constant boolean := p_queue is null and p_executor is not null;
  v_ids bigint[];
  v_slice record;
begin
  if v_forced then
    v_ids := array(select c.job_id from dibs.held_by(p_executor) c);
  elsif p_queue is null then
    -- The condition on job_id reads through the index, which passes dead rows faster than the heap.
    v_ids := array(select c.job_id from dibs.claim c where c.job_id > 0 and c.lease_until < v_now);
  else
    v_ids := array(
      select c.job_id from dibs.claim c where c.queue = p_queue and c.lease_until < v_now
      union all
      select c.job_id from dibs.held_by(p_executor) c where c.lease_until < v_now);
  end if;

  queues := '{}';
  more := false;
  if cardinality(v_ids) > 0 then
    for v_slice in
      select owner, array_agg(job_id) as ids from (
        select c.job_id, c.owner, (row_number() over (partition by c.owner order by c.job_id) - 1) / c_slice as slice
        from dibs.claim c where c.job_id = any (v_ids)) sliced
      group by owner, slice order by min(job_id)
    loop
      more := cardinality(queues) = c_limit or cardinality(queues) > 0 and clock_timestamp() > dibs.duty_deadline();
      exit when more;
      more := cardinality(queues) + cardinality(v_slice.ids) > c_limit;
      queues := queues || dibs.time_out(
        v_slice.ids[:c_limit - cardinality(queues)], v_slice.owner, p_executor,
        case when v_forced then 'its executor was reaped' end);
      exit when more;
    end loop;
  end if;

  if v_forced then
    more := exists (select from dibs.held_by(p_executor) c where c.job_id = any (v_ids));
  elsif p_queue is null then
    select min(c.lease_until) into next_due_at from dibs.claim c where c.job_id > 0;
  end if;
end $$;

CREATE FUNCTION dibs.recompute_from(p_account text, p_token text, p_date date, p_place bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_from dibs.balance;
begin
  select * into v_from from dibs.balance_checkpoint
  where account = p_account and token = p_token and (date, last_place) < (p_date, p_place)
  order by date desc, last_place desc limit 1;
  delete from dibs.balance_checkpoint
  where account = p_account and token = p_token and (date, last_place) >= (p_date, p_place);
  perform dibs.update_balances(p_account, p_token, v_from, null);
end $$;

CREATE FUNCTION dibs.record_effects(p_id bigint, p_enqueued bigint[], p_posted bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  update dibs.ended e set enqueued = p_enqueued, posted = p_posted where e.job_id = p_id;
end $$;

CREATE FUNCTION dibs.refresh_lanes(p_queue text, p_now timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
      select place from (
        select c.ctid as place, sum(c.lane_count) over (rows unbounded preceding) - c.lane_count as lanes_before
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
        (select r.due_at from dibs.ready r where r.lane = stale.lane and r.due_at > p_now
         order by r.due_at limit 1) as wake_at
      from (select distinct unnest(v_changed || v_woken || v_rebuilt) collate "C" as lane) stale
      left join lateral dibs.lane_offer(
        stale.lane, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency,
        v_policy.job_order = 'newest', p_now, 1, '{}') head on true),
    closed as (
      delete from dibs.lane
      where lane = any (array(select f.lane from fresh f where f.job_id is null and f.wake_at is null)))
    insert into dibs.lane (lane, queue, priority, sort_due, sort_id, wake_at)
    select f.lane, p_queue, f.priority, place.sort_due, place.sort_id, f.wake_at
    from fresh f
    left join lateral (select * from dibs.lane l where l.lane = f.lane offset 0) known on true,
    -- In a fair queue an open lane keeps its turn, and any other joins the back. A sort key that is
    -- left from another order is no turn: it is negative, or far ahead of the sequence.
    lateral (select known.priority is not null and known.sort_due between 1 and v_turn as kept) turn,
    lateral (
      select case when turn.kept then known.sort_due
          else coalesce(v_turn, dibs.sort_due(f.due_at, v_policy.job_order = 'newest')) end as sort_due,
        case when turn.kept then known.sort_id else dibs.sort_id(f.job_id, v_policy.job_order = 'newest') end as sort_id) place
    where (f.job_id is not null or f.wake_at is not null)
      and (f.priority, place.sort_due, place.sort_id, f.wake_at) is distinct from (known.priority, known.sort_due, known.sort_id, known.wake_at)
    on conflict (lane) do update
      set priority = excluded.priority, sort_due = excluded.sort_due, sort_id = excluded.sort_id,
        wake_at = excluded.wake_at;
  end if;
  return v_rebuilt_to is null and not v_more and cardinality(v_woken) < c_step;
end $$;

CREATE FUNCTION dibs.refuse(p_code text, p_detail text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  raise exception using
    message = p_code || ': ' || p_detail,
    errcode = case p_code
      when 'invalid_request' then 'DB400'
      when 'not_found' then 'DB404'
      when 'too_large' then 'DB413'
      else 'DB409'
    end;
end $$;

CREATE FUNCTION dibs.refuse_backdated(p_account text, p_token text, p_date date, p_latest date) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.refuse('backdated', format(
    'date %s is before %s, the latest date of %s in account %s',
    to_char(p_date, 'YYYY-MM-DD'), to_char(p_latest, 'YYYY-MM-DD'), p_token, p_account));
end $$;

CREATE FUNCTION dibs.refuse_date(p_date date, p_today date) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.refuse('invalid_request', case when p_date > p_today
    then format('date must be at most one day ahead, and today is %s in UTC', to_char(p_today, 'YYYY-MM-DD'))
    else 'date must be in the year 1 or later' end);
end $$;

CREATE FUNCTION dibs.refuse_item(p_field text, p_item bigint, p_message text) RETURNS void
    LANGUAGE sql
    AS $$
  select dibs.refuse(split_part(p_message, ': ', 1),
    coalesce(p_field || '[' || p_item - 1 || '].', '') || substr(p_message, strpos(p_message, ': ') + 2))
$$;

CREATE FUNCTION dibs.refuse_ledger_write() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.refuse('wrong_state',
    format('%s on dibs.%s is refused: %s', tg_op, tg_table_name, tg_argv[0]));
  return null;
end $$;

CREATE FUNCTION dibs.refuse_local_price(p_account text, p_token text, p_position_has_them boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.refuse('invalid_request', format(
    case when p_position_has_them
      then 'localUnitPrice is required, since the first transaction of %s in account %s has one'
      else 'localUnitPrice is not allowed, since the first transaction of %s in account %s has none'
    end, p_token, p_account));
end $$;

CREATE FUNCTION dibs.refuse_lost_claim() RETURNS void
    LANGUAGE sql
    AS $$ select dibs.refuse('claim_lost', 'receipt no longer holds its job') $$;

CREATE FUNCTION dibs.release_job(p_id bigint, p_token uuid, p_delay_ms bigint) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  if not dibs.lock_claim(p_id, p_token) then
    perform dibs.refuse_lost_claim();
  end if;
  perform dibs.give_back(array[p_id], 'released', null, true, coalesce(p_delay_ms, 0), false);
  return dibs.state_of(p_id);
end $$;

CREATE FUNCTION dibs.repeated_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text, OUT id bigint, OUT voided boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.repeated_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text, p_total numeric, p_local_total numeric, OUT id bigint, OUT voided boolean) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  t record;
  v_field text;
begin
  -- With sorts off, a range and an order leave the key's index as the only plan. Equality alone
  -- would let a plan made on an empty table walk the position's whole journal.
  select * into strict t from dibs.corrected_transaction
  where account = p_account and token = p_token and key between p_key and p_key
  order by key limit 1;

  v_field := case
    when t.side <> lower(p_side collate "C") then 'side'
    when t.quantity <> p_quantity then 'quantity'
    when t.side in ('withdrawal', 'split') then case when t.date <> p_date then 'date' end
    when coalesce(t.total, t.quantity * t.unit_price) <> coalesce(p_total, p_quantity * p_unit_price)
      then case when p_total is null then 'unitPrice' else 'total' end
    when coalesce(t.local_total, t.quantity * t.local_unit_price) is distinct from coalesce(p_local_total, p_quantity * p_local_unit_price)
      then case when p_local_total is null then 'localUnitPrice' else 'localTotal' end
    when t.fee <> coalesce(p_fee, 0) then 'fee'
    when t.local_fee <> coalesce(p_local_fee, 0) then 'localFee'
    when t.date <> p_date then 'date'
  end;
  if v_field is not null then
    perform dibs.refuse('key_reused', format(
      'key "%s" belongs to transaction %s, which has another %s', p_key, t.id, v_field));
  end if;
  id := t.id;
  voided := t.voided;
end $$;

CREATE FUNCTION dibs.replace_job(p_id bigint, p_payload text, p_priority integer, p_due_at timestamp with time zone, p_max_delay_ms bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_ready dibs.ready;
begin
  if not dibs.lock_unclaimed(p_id, true) then
    return false;
  end if;
  delete from dibs.ready r where r.job_id = p_id returning * into v_ready;
  update dibs.job j set
    payload = p_payload, priority = p_priority, run_at = least(p_due_at, j.created_at + dibs.millis(p_max_delay_ms)),
    size_bytes = j.size_bytes - octet_length(j.payload) + octet_length(p_payload)
  where j.id = p_id
  returning j.run_at, j.priority, j.size_bytes into v_ready.due_at, v_ready.priority, v_ready.size_bytes;
  insert into dibs.ready select v_ready.*;
  if v_ready.lane is not null then
    perform dibs.touch_lanes(array[v_ready.lane], p_only_freed => false);
  end if;
  return true;
end $$;

CREATE FUNCTION dibs.replay_journal(p_account text, p_token text, p_from dibs.balance) RETURNS SETOF dibs.balance
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.replay_journal(p_account text, p_token text, p_from dibs.balance, p_first_new bigint) RETURNS SETOF dibs.balance
    LANGUAGE plpgsql
    AS $$
declare
  b dibs.balance := p_from;
  t record;
begin
  if b.date is null then
    b := dibs.empty_balance(p_account, p_token, (
      select p.has_local_prices from dibs.position p where p.account = p_account and p.token = p_token));
  end if;
  for t in
    select place, date, side, quantity, coalesce(total, quantity * unit_price) as worth,
      coalesce(local_total, quantity * local_unit_price) as local_worth, fee, local_fee, voided
    from (
      (select * from dibs.corrected_transaction
       where p_first_new is not null and account = p_account and token = p_token and place >= p_first_new order by place)
      union all
      (select * from dibs.corrected_transaction
       where p_first_new is null and account = p_account and token = p_token
         and (date, place) > (coalesce(p_from.date, '-infinity'), coalesce(p_from.last_place, 0))
       order by date, place)) journal
  loop
    if t.date > b.date then
      return next b;
    elsif t.date < b.date then
      perform dibs.refuse_backdated(p_account, p_token, t.date, b.date);
    end if;
    b.date := t.date;

    if not t.voided then
      b := dibs.next_balance(b, t.side, t.quantity, t.worth, t.local_worth, t.fee, t.local_fee);
    end if;
    b.last_place := t.place;
    if dibs.is_checkpoint(t.place) then
      insert into dibs.balance_checkpoint select b.* on conflict do nothing;
    end if;
  end loop;
  return next b;
end $$;

CREATE FUNCTION dibs.report_failures(p_ids bigint[], p_error text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform dibs.add_jobs(array_agg(hook), array_agg(payload), p_traceparents => array_agg(traceparent), p_from_hook => true)
  from (
    select (select q.on_failed from dibs.queue q where q.name = j.queue) as hook, j.traceparent,
      format('{"id":"%s","queue":%s,"key":%s,"attempt":%s,"error":%s}', j.id, to_json(j.queue), coalesce(to_json(j.key), 'null'),
        (select e.attempts_used from dibs.ended e where e.job_id = j.id), coalesce(to_json(p_error), 'null')) as payload
    from dibs.job j where j.id = any (p_ids) and j.from_hook is null) failed
  where hook is not null
  having count(*) > 0;
end $$;

CREATE FUNCTION dibs.request_of(p_request text, p_queue text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$ select p_request || chr(31) || p_queue $$;

CREATE FUNCTION dibs.require_job(p_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if not exists (select from dibs.job j where j.id = p_id) then
    perform dibs.refuse('not_found', 'no job has this id');
  end if;
end $$;

CREATE FUNCTION dibs.require_unused_queue(p_queue text, p_prefix text) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_schedule constant text := (select min(s.name) from dibs.schedule s where s.queue = p_queue);
  v_reporter constant text := (select min(q.name) from dibs.queue q where q.on_failed = p_queue);
  v_cause constant text := case
    when not (select p.paused from dibs.policy(p_queue) p) then 'it is not paused'
    when exists (select from dibs.claim c where c.queue = p_queue) then 'it has a running job'
    when v_schedule is not null
      then case when starts_with(v_schedule, p_prefix) then 'the schedule ' || v_schedule else 'a schedule' end || ' names it'
    when v_reporter is not null
      then 'the onFailed of ' || case when starts_with(v_reporter, p_prefix) then 'the queue ' || v_reporter else 'a queue' end
        || ' names it'
    when dibs.owner_names_queue(p_queue) then 'an unfinished workflow names it'
    when (
      select true from dibs.job j where j.queue between p_queue and p_queue and j.owner is not null and j.id > 0
      order by j.queue, j.owner limit 1) then 'it has a workflow''s job, which stays until that workflow is pruned'
  end;
begin
  if v_cause is not null then
    perform dibs.refuse('wrong_state', 'the queue cannot be deleted: ' || v_cause);
  end if;
end $$;

CREATE FUNCTION dibs.results_of_steps(p_workflow_id bigint, p_places integer[], p_room_bytes integer) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return (
    select '"results":{'
      || coalesce(string_agg(to_json(name) || ':' || result, ',' order by place) filter (where fits), '') || '}'
      || coalesce(',"omitted":[' || string_agg(to_json(name)::text, ',' order by place) filter (where not fits) || ']', '')
    from (
      select s.place, s.name, s.result,
        sum(dibs.name_bytes(s.name)) over () + sum(octet_length(s.result)) over (order by octet_length(s.result), s.place)
          <= p_room_bytes as fits
      from unnest(p_places) needed (place),
      lateral (
        select r.place, r.name, coalesce(r.result, 'null') as result from dibs.workflow_step_result r
        where r.workflow_id = p_workflow_id and r.place = needed.place offset 0) s) sized);
end $$;

CREATE FUNCTION dibs.resume_steps(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_workflow_ids bigint[];
begin
  with steps as (update dibs.workflow_step s set ending = null where s.job_id = any (p_job_ids) returning s.workflow_id),
  workflows as (
    update dibs.workflow w set steps_open = w.steps_open + resumed.steps
    from (select workflow_id as id, count(*) as steps from steps group by workflow_id) resumed
    where w.id between resumed.id and resumed.id returning w.id)
  select array_agg(id) into v_workflow_ids from workflows;

  update dibs.workflow w set state = 'running'
  where w.id = any (v_workflow_ids) and (
    select true from dibs.workflow_step s
    where s.workflow_id = w.id and s.ending is not null and s.outcome is distinct from 'completed' limit 1) is null;
end $$;

CREATE FUNCTION dibs.retake_keys(p_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_job record;
begin
  for v_job in
    select j.id, j.queue, j.key, j.key_until from dibs.job j
    where j.id = any (p_ids) and j.key_until is not null order by j.queue, j.key, j.id
  loop
    if v_job.key_until = 'started' then
      update dibs.job j set was_claimed = true where j.id = v_job.id;
    else
      perform dibs.contest_key(v_job.id, v_job.queue, v_job.key, null, null, false, p_from_older => true);
    end if;
  end loop;
end $$;

CREATE FUNCTION dibs.retry_failed(p_queue text, OUT retried integer, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_limit constant integer := 1000;
  v_failed constant bigint[] := array(
    select e.job_id from dibs.ended e
    where e.queue = p_queue and e.state = 'failed' and dibs.may_retry(e.job_id, e.owner)
    order by e.ended_at limit c_limit + 1);
begin
  more := cardinality(v_failed) > c_limit;
  retried := dibs.retry_jobs(v_failed[1:c_limit]);
end $$;

CREATE FUNCTION dibs.retry_job(p_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_state text;
begin
  if dibs.retry_jobs(array[p_id]) = 0 then
    v_state := dibs.state_of(p_id);
    perform dibs.require_job(p_id);
    perform dibs.refuse('wrong_state', case
      when v_state in ('failed', 'cancelled') and not dibs.may_retry(p_id, (select j.owner from dibs.job j where j.id = p_id))
        then 'the job is a step of a workflow that has begun undoing, so it cannot be retried'
      else 'the job is ' || v_state || '; only a failed or cancelled job can be retried'
    end);
  end if;
end $$;

CREATE FUNCTION dibs.retry_job_afresh(p_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  perform dibs.retry_job(p_id);
  perform dibs.forget_checkpoints(array[p_id]);
  -- No claim has seen this row yet, so it may change in place.
  update dibs.ready r set size_bytes = (select j.size_bytes from dibs.job j where j.id = p_id) where r.job_id = p_id;
end $$;

CREATE FUNCTION dibs.retry_jobs(p_ids bigint[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  v_count integer;
  v_lanes text[];
  v_owned bigint[];
begin
  perform dibs.lock_owners_of(p_ids);
  p_ids := array(
    select e.job_id from dibs.ended e
    where e.job_id = any (p_ids) and e.state <> 'completed' and dibs.may_retry(e.job_id, e.owner) for update);
  perform dibs.forget_released_runs(p_ids);
  with revived as (delete from dibs.ended e where e.job_id = any (p_ids) returning e.*),
  waiting as (
    insert into dibs.ready (
      job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
    select e.job_id, greatest(clock_timestamp(), e.retry_at), j.priority, j.size_bytes, e.attempts_used, e.attempts_used,
      e.queue, e.lane, j.max_attempts, e.owner
    from revived e, lateral (select * from dibs.job j where j.id = e.job_id offset 0) j)
  select count(*), array_agg(job_id), array_agg(lane), array_agg(job_id) filter (where owner is not null)
  into v_count, p_ids, v_lanes, v_owned from revived;

  perform dibs.touch_lanes(v_lanes, p_only_freed => false);
  if v_owned is not null then
    perform dibs.owner_jobs_retried(v_owned);
  end if;
  perform dibs.retake_keys(p_ids);
  return v_count;
end $$;

CREATE FUNCTION dibs.roles_with(p_rights text[]) RETURNS SETOF name
    LANGUAGE sql STABLE
    AS $$
  with able as (
    select r.oid, r.rolname
    from (select oid, rolname from pg_roles where not rolsuper union all select 0, 'public') r
    where (
      select bool_and(has_table_privilege(r.rolname, 'dibs.' || split_part(needed, ' ', 1), split_part(needed, ' ', 2)))
      from unnest(p_rights) needed))
  select a.rolname from able a
  where a.oid = 0 or not exists (
    select from able b where case when b.oid = 0 then true else b.oid <> a.oid and pg_has_role(a.oid, b.oid, 'usage') end)
$$;

CREATE FUNCTION dibs.run_schedule(p_name text, p_key text, p_traceparent text, OUT id bigint, OUT queue text) RETURNS record
    LANGUAGE plpgsql
    AS $$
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
    p_keys => array[p_key], p_scheduled_fors => array[v_now], p_traceparents => array[p_traceparent]);
  id := v_made.ids[1];
  update dibs.schedule s set last_run_at = v_now, last_job_id = id where s.name = p_name and v_made.created[1];
end $$;

CREATE FUNCTION dibs.save_checkpoint(p_id bigint, p_token uuid, p_name text, p_value text) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_job record;
  v_first text;
begin
  -- No ending gets past this lock until the commit, but heartbeats do.
  perform from dibs.claim c where c.job_id = p_id and c.token = p_token for key share;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
  select coalesce(j.checkpoint_count, 0) + 1 as count, coalesce(j.checkpoint_bytes, 0) + octet_length(p_value) as bytes
  into v_job from dibs.job j where j.id = p_id for no key update;
  select k.value into v_first from dibs.checkpoint k where k.job_id = p_id and k.name = p_name;
  if found then
    return v_first;
  elsif v_job.count > 1000 then
    perform dibs.refuse('too_large', 'name is one too many: a job keeps at most 1000 checkpoints');
  elsif v_job.bytes > 1048576 then
    perform dibs.refuse('too_large', 'value would take the job''s checkpoints over 1 MiB together');
  end if;
  insert into dibs.checkpoint (job_id, place, name, value) values (p_id, v_job.count, p_name, p_value);
  update dibs.job j set
    checkpoint_count = v_job.count, checkpoint_bytes = v_job.bytes,
    size_bytes = j.size_bytes + dibs.checkpoint_size(p_name, octet_length(p_value))
  where j.id = p_id;
  return null;
end $$;

CREATE FUNCTION dibs.set_progress(p_id bigint, p_token uuid, p_progress text) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_cancel_requested boolean;
begin
  update dibs.claim c set progress = p_progress where c.job_id = p_id and c.token = p_token
  returning c.cancel_requested into v_cancel_requested;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
  return v_cancel_requested;
end $$;

CREATE FUNCTION dibs.set_queue(p_queue text, p_changes jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_old dibs.queue;
  v_new dibs.queue;
begin
  -- Every claim shares this lock, so none that read the old policy is still open afterwards.
  perform pg_advisory_xact_lock(dibs.lock_key('policy', p_queue));
  insert into dibs.queue (name) values (p_queue) on conflict do nothing;
  select * into strict v_old from dibs.queue where name = p_queue;
  v_new := jsonb_populate_record(v_old, p_changes);

  delete from dibs.prune_mark m where m.queue = p_queue;
  if v_new.job_order is distinct from 'fair' then
    delete from dibs.lane l where l.lane = dibs.lane_of(p_queue, '');
  end if;

  if not coalesce(v_new.fifo, false) and v_new.group_concurrency is null and v_new.job_order is distinct from 'fair' then
    v_new.lanes_rebuilt_to := null;
  elsif (v_new.fifo, v_new.fifo_on_failure, v_new.group_concurrency, v_new.job_order)
      is distinct from (v_old.fifo, v_old.fifo_on_failure, v_old.group_concurrency, v_old.job_order) then
    v_new.lanes_rebuilt_to := dibs.lane_of(p_queue, '');
  end if;

  update dibs.queue set
    lease_ms = v_new.lease_ms, max_attempts = v_new.max_attempts,
    backoff_initial_ms = v_new.backoff_initial_ms, backoff_max_ms = v_new.backoff_max_ms,
    job_order = v_new.job_order, paused = v_new.paused, concurrency = v_new.concurrency,
    executor_concurrency = v_new.executor_concurrency, group_concurrency = v_new.group_concurrency,
    fifo = v_new.fifo, fifo_on_failure = v_new.fifo_on_failure, rate_count = v_new.rate_count,
    rate_per_ms = v_new.rate_per_ms, retention_ms = v_new.retention_ms, push_url = v_new.push_url,
    push_secret = v_new.push_secret, push_timeout_ms = v_new.push_timeout_ms, push_ack = v_new.push_ack,
    lanes_rebuilt_to = v_new.lanes_rebuilt_to, on_failed = v_new.on_failed,
    failed_retention_ms = v_new.failed_retention_ms
  where name = p_queue;
end $$;

CREATE FUNCTION dibs.set_schedule(p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean, p_queue text, p_payload text, p_priority integer, p_max_attempts integer, p_group text) RETURNS TABLE(paused boolean, fired_through timestamp with time zone, last_run_at timestamp with time zone, last_job_id bigint, error text)
    LANGUAGE sql
    AS $$
  select s.paused, s.fired_through, s.last_run_at, s.last_job_id, s.error from dibs.define_schedule(
    p_name, p_cron, p_every_ms, p_time_zone, p_missed, p_paused, p_queue, p_payload, p_priority, p_max_attempts,
    p_group, null) s
$$;

CREATE FUNCTION dibs.settle(p_id bigint, p_token uuid, p_result text, p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[], p_run_ats timestamp with time zone[], p_max_attempts integer[], p_groups text[], p_keys text[], p_once_per_ms bigint[], OUT replayed boolean, OUT enqueued bigint[], OUT posted bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  v_outcome constant text := (dibs.complete_jobs(array[p_id], array[p_token], array[p_result]))[1];
begin
  replayed := v_outcome = 'replayed';
  if v_outcome = 'lost' then
    perform dibs.refuse_lost_claim();
  elsif replayed then
    select e.enqueued, e.posted into enqueued, posted from dibs.effects_of(p_id) e;
  elsif p_queues is not null then
    enqueued := (dibs.enqueue_jobs(
      p_queues, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_attempts, p_groups, p_keys, p_once_per_ms)).ids;
    perform dibs.record_effects(p_id, enqueued, posted);
  end if;
end $$;

CREATE FUNCTION dibs.settle_with_posts(p_id bigint, p_token uuid, p_result text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[], p_unit_prices numeric[], p_local_unit_prices numeric[], p_fees numeric[], p_local_fees numeric[], p_dates date[], p_post_keys text[], p_job_posts integer[], p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[], p_run_ats timestamp with time zone[], p_max_attempts integer[], p_groups text[], p_job_keys text[], p_once_per_ms bigint[], OUT replayed boolean, OUT enqueued bigint[], OUT posted bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
begin
  select * into replayed, enqueued, posted
  from dibs.settle(p_id, p_token, p_result, null, null, null, null, null, null, null, null, null);
  if not replayed then
    select array_remove(e.job_ids, null), e.ids into enqueued, posted
    from dibs.post_and_enqueue(
      'post', p_accounts, p_tokens, p_sides, p_quantities, p_unit_prices, p_local_unit_prices, p_fees,
      p_local_fees, p_dates, p_post_keys, p_job_posts, p_queues, p_payloads, p_priorities, p_delays_ms,
      p_run_ats, p_max_attempts, p_groups, p_job_keys, p_once_per_ms) e;
    perform dibs.record_effects(p_id, enqueued, posted);
  end if;
end $$;

CREATE FUNCTION dibs.signal_workflow(p_id bigint, p_name text, p_key text, p_step text, p_result text, p_error text, OUT accepted boolean, OUT state text) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_id constant bigint := coalesce(p_id, (select w.id from dibs.workflow w where w.name = p_name and w.key = p_key));
  v_state constant text := (select w.state from dibs.workflow w where w.id = v_id for no key update);
  v_step record;
  v_is_waiting boolean;
begin
  if v_state is null then
    perform dibs.refuse('not_found', 'no workflow has this ' || case when p_id is null then 'name and key' else 'id' end);
  end if;
  select s.place, s.queue into v_step from dibs.workflow_step s where s.workflow_id = v_id and s.name = p_step limit 1;
  if not found or v_step.queue is not null then
    perform dibs.refuse('invalid_request', format('step names "%s", which is not a %s', p_step,
      case when found then 'signal step' else 'step of this workflow' end));
  end if;

  accepted := false;
  -- The clock decides whether a signal is late, and not whether a tick has come yet.
  if v_state in ('running', 'held') and not dibs.time_out_signal(v_id, v_step.place) then
    update dibs.workflow_signal g set answered = true, result = p_result, error = p_error
    where g.workflow_id = v_id and g.place = v_step.place and not g.answered
    returning g.state = 'waiting' into v_is_waiting;
    accepted := found;
  end if;
  if v_is_waiting then
    perform dibs.advance(done.workflow_ids, done.places) from dibs.end_signals(array[v_id], array[v_step.place]) done;
  end if;
  state := (select w.state from dibs.workflow w where w.id = v_id);
end $$;

CREATE FUNCTION dibs.sort_due(p_due_at timestamp with time zone, p_newest boolean) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
  select (extract(epoch from p_due_at) * 1000000)::bigint * case when p_newest then -1 else 1 end
$$;

CREATE FUNCTION dibs.sort_id(p_job_id bigint, p_newest boolean) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$ select case when p_newest then -p_job_id else p_job_id end $$;

CREATE FUNCTION dibs.spawn_steps(p_job_id bigint, p_token uuid, p_spawn jsonb) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_step_limit constant integer := 1000;
  v_count constant integer := jsonb_array_length(p_spawn -> 'steps');
  v_parent record;
  v_after integer;
  v_earlier integer[];
  v_needs text[];
  v_needed_by text[];
  v_spawned integer[];
begin
  if not dibs.lock_claim(p_job_id, p_token) then
    return;
  end if;
  select s.workflow_id, s.place, s.needed_by as joins into v_parent from dibs.workflow_step s where s.job_id = p_job_id;
  if not found then
    perform dibs.refuse('invalid_request', 'spawn is only for a workflow''s step, and this is '
      || case when exists (select from dibs.workflow_step s where s.undo_job_id = p_job_id) then 'an undo job' else 'a plain job' end);
  end if;

  update dibs.workflow w set step_count = w.step_count + v_count
  where w.id = v_parent.workflow_id and w.state in ('running', 'held')
  returning w.step_count - v_count into v_after;
  if not found then
    return;
  elsif v_after + v_count > c_step_limit then
    perform dibs.refuse('invalid_request', format(
      'spawn would give the workflow %s steps, over the limit of %s', v_after + v_count, c_step_limit));
  end if;
  v_earlier := v_parent.place || dibs.check_spawn(v_parent.workflow_id, v_parent.joins, p_spawn);

  select
    array_agg(array(
      select case when n > 0 then v_after + n else v_earlier[1 - n] end from unnest(given.needs::integer[]) n)::text),
    array_agg((array(select v_after + n from unnest(given.needed_by::integer[]) n) || v_parent.joins)::text),
    array_agg(v_after + given.nth)
  into v_needs, v_needed_by, v_spawned
  from rows from (jsonb_array_elements_text(p_spawn -> 'needs'), jsonb_array_elements_text(p_spawn -> 'needed_by'))
    with ordinality given (needs, needed_by, nth);
  perform dibs.insert_steps(v_parent.workflow_id, v_after, p_spawn -> 'steps', v_needs, v_needed_by);
  perform dibs.link_spawned(v_parent.workflow_id, v_after, v_parent.place);
  update dibs.workflow_step s set needs = s.needs || v_spawned, needs_left = s.needs_left + v_count
  where s.workflow_id = v_parent.workflow_id and s.place = any (v_parent.joins);
end $$;

CREATE FUNCTION dibs.spelling_fault(p_account text, p_token text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_name constant text := dibs.position_name(p_account, p_token);
begin
  return (
    select format('token "%s" differs only in letter case from "%s", which account %s holds', p_token, token, p_account)
    from dibs.position where folded_name = v_name and token <> p_token);
end $$;

CREATE FUNCTION dibs.start_steps(p_workflow_ids bigint[], p_places integer[]) RETURNS void
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.start_steps_after(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.start_workflow(p_name text, p_key text, p_input text, p_names text[], p_needs text[], p_needed_by text[], p_queues text[], p_payloads text[], p_priorities integer[], p_groups text[], p_max_attempts integer[], p_undo_queues text[], p_undo_payloads text[], p_undo_max_attempts integer[], OUT id bigint, OUT created boolean, OUT state text) RETURNS record
    LANGUAGE sql
    AS $$
  select * from dibs.create_workflow(p_name, p_key, p_input, false, null, (
    select jsonb_agg(s) from unnest(
      p_names, p_queues, p_payloads, p_priorities, p_groups, p_max_attempts,
      p_undo_queues, p_undo_payloads, p_undo_max_attempts) s (
      name, queue, payload, priority, group_name, max_attempts, undo_queue, undo_payload, undo_max_attempts)),
    p_needs, p_needed_by)
$$;

CREATE FUNCTION dibs.state_of(p_job_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return coalesce(
    (select e.state from dibs.ended e where e.job_id = p_job_id),
    (select 'running' from dibs.claim c where c.job_id = p_job_id),
    'waiting');
end $$;

CREATE FUNCTION dibs.stop_steps(p_workflow_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.take_keys(p_ids bigint[], p_queues text[], p_keys text[], p_period_starts timestamp with time zone[], p_period_ends timestamp with time zone[], OUT ids bigint[], OUT created boolean[], OUT states text[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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

CREATE FUNCTION dibs.tend_lanes() RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  c_step constant integer := 10000;
  v_until constant timestamptz := clock_timestamp() + interval '100 ms';
  v_queue text;
  v_cleared integer;
begin
  for v_queue in
    with recursive step (queue) as (
      select '' collate "C"
      union all
      select least(
        (select c.queue from dibs.lane_change c where c.queue > step.queue order by c.queue limit 1),
        (select split_part(l.lane, chr(31), 1) from dibs.lane l where l.lane >= dibs.lanes_end(step.queue)
         order by l.lane limit 1))
      from step where step.queue is not null)
    select queue from step where queue > ''
    union
    select q.name from dibs.queue q where q.lanes_rebuilt_to is not null
  loop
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
    -- Claims wait for the locks taken so far. Nothing depends on the tick reaching every queue.
    exit when clock_timestamp() > v_until;
  end loop;
  return false;
end $$;

CREATE FUNCTION dibs.time_out(p_ids bigint[], p_owner bigint, p_executor text, p_error text) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_queues text[];
begin
  if p_owner is not null then
    if cardinality(dibs.owner_lock(array[p_owner], true)) = 0 then
      return '{}';
    end if;
  end if;
  select array_agg(job_id), array_agg(queue) into p_ids, v_queues from (
    select c.job_id, c.queue from dibs.claim c
    where c.job_id = any (p_ids) and case when p_error is null then c.lease_until < v_now else c.executor = p_executor end
    for update skip locked) locked;
  if p_ids is not null then
    perform dibs.give_back(p_ids, 'timed_out', coalesce(p_error, 'the lease expired'), true, 0, false);
  end if;
  return coalesce(v_queues, '{}');
end $$;

CREATE FUNCTION dibs.time_out_signal(p_workflow_id bigint, p_place integer) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  update dibs.workflow_signal g set answered = true, error = 'timed out: no signal came within the step''s timeout'
  -- The coalesce keeps a plan made on an empty table from scanning the index of timeouts.
  where g.workflow_id = p_workflow_id and g.place = p_place and coalesce(g.timeout_at, 'infinity') <= clock_timestamp();
  if not found then
    return false;
  end if;
  perform dibs.end_signals(array[p_workflow_id], array[p_place]);
  return true;
end $$;

CREATE FUNCTION dibs.time_out_signals(OUT timed_out integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  -- Each holds a lock until the commit.
  c_limit constant integer := 1000;
  v_now constant timestamptz := clock_timestamp();
  v_due record;
begin
  timed_out := 0;
  more := false;
  for v_due in
    select g.workflow_id, g.place from dibs.workflow_signal g where g.timeout_at <= v_now order by g.timeout_at
  loop
    more := timed_out = c_limit or timed_out > 0 and clock_timestamp() > dibs.duty_deadline();
    exit when more;
    perform from dibs.workflow w where w.id = v_due.workflow_id for no key update skip locked;
    if found then
      timed_out := timed_out + dibs.time_out_signal(v_due.workflow_id, v_due.place)::integer;
    end if;
  end loop;
  next_due_at := (
    select g.timeout_at from dibs.workflow_signal g where g.timeout_at is not null order by g.timeout_at limit 1);
end $$;

CREATE FUNCTION dibs.touch_lanes(p_lanes text[]) RETURNS void
    LANGUAGE sql
    AS $$ select dibs.touch_lanes(p_lanes, p_only_freed => false) $$;

CREATE FUNCTION dibs.touch_lanes(p_lanes text[], p_only_freed boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into dibs.lane_change (queue, lane_count, lanes, only_freed)
  select split_part(lane, chr(31), 1), count(*), array_agg(lane), p_only_freed
  from (select distinct unnest(p_lanes) collate "C" as lane) touched where lane is not null group by 1;
end $$;

CREATE FUNCTION dibs.traceparent_of(p_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return (select j.traceparent from dibs.job j where j.id = p_id);
end $$;

CREATE FUNCTION dibs.transaction_fault(p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric) RETURNS text
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.transaction_fault(p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_total numeric, p_local_total numeric) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select case
    when p_side in ('buy', 'sell', 'withdrawal', 'split') is not true then
      'side must be buy, sell, withdrawal or split'
    when p_side = 'split' and (p_quantity <> 0 and dibs.is_ledger_decimal(abs(p_quantity))) is not true then
      'quantity of a split must not be 0, and have up to 24 digits each side of the point'
    when p_side <> 'split' and (p_quantity > 0 and dibs.is_ledger_decimal(p_quantity)) is not true then
      'quantity must be above 0, with up to 24 digits each side of the point'
    when p_side in ('withdrawal', 'split') then
      case when 0 <> any (array[p_unit_price, p_local_unit_price, p_fee, p_local_fee, p_total, p_local_total])
        then 'side ' || p_side || ' takes no price, total or fee' end
    when p_total is not null and p_unit_price is not null then
      'total cannot be given with unit_price'
    when p_local_total is not null and p_local_unit_price is not null then
      'local_total cannot be given with local_unit_price'
    when not dibs.is_ledger_decimal(p_total) then
      'total must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_total) then
      'local_total must be 0 or more, with up to 24 digits each side of the point'
    when p_total is null and dibs.is_ledger_decimal(p_unit_price) is not true then
      'unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_unit_price) then
      'local_unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_fee) then
      'fee must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_fee) then
      'local_fee must be 0 or more, with up to 24 digits each side of the point'
    when p_local_fee <> 0 and p_local_unit_price is null and p_local_total is null then
      'local_fee needs a local_unit_price or a local_total'
  end $$;

CREATE FUNCTION dibs.try_lock_jobs(p_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.uid_of(p_id bigint, p_created_at timestamp with time zone) RETURNS uuid
    LANGUAGE sql STABLE
    AS $$
  select (overlay(lpad(to_hex((extract(epoch from p_created_at) * 1000000)::bigint), 15, '0') placing '8' from 13 for 0)
    || to_hex(p_id | (1::bigint << 63)))::uuid
$$;

CREATE FUNCTION dibs.undo_claim(p_executor text, p_ids bigint[], p_tokens uuid[]) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_owners constant bigint[] :=
    array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  v_held bigint[];
begin
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
  end if;
  v_held := array(
    select c.job_id from dibs.claim c
    where c.job_id = any (p_ids) and c.token = p_tokens[array_position(p_ids, c.job_id)] for update);
  perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  if exists (select from dibs.repeated_claim r where r.token = any (p_tokens)) then
    return false;
  end if;
  perform dibs.give_back(v_held, 'released', null, true, 0, false);
  return true;
end $$;

CREATE FUNCTION dibs.undo_next(p_workflow_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_workflow record;
  v_step dibs.workflow_step;
  v_job_id bigint;
begin
  select w.state, w.steps_open, w.undo_job_id, w.name, w.traceparent, octet_length(w.input) as input_bytes
  into strict v_workflow from dibs.workflow w where w.id = p_workflow_id;
  if v_workflow.state <> 'undoing' or v_workflow.steps_open > 0 or v_workflow.undo_job_id is not null then
    return;
  end if;

  select * into v_step from dibs.workflow_step s
  where s.workflow_id = p_workflow_id and s.outcome is not null and s.undo_queue is not null and s.undo_job_id is null
  order by s.ending desc limit 1;
  if not found then
    update dibs.workflow w set state = 'undone', ended_at = clock_timestamp() where w.id = p_workflow_id;
    return;
  end if;

  v_job_id := (dibs.add_jobs(
    p_queues => array[v_step.undo_queue], p_payloads => array[v_step.undo_payload],
    p_priorities => array[v_step.priority], p_max_attempts => array[v_step.undo_max_attempts],
    p_owners => array[p_workflow_id], p_traceparents => array[v_workflow.traceparent],
    p_context_sizes => array[dibs.context_bytes(v_workflow.name, v_step.name, v_workflow.input_bytes + (
      select coalesce(octet_length(e.result), 4) from dibs.ended e where e.job_id = v_step.job_id))])).ids[1];
  update dibs.workflow_step s set undo_job_id = v_job_id, undo_payload = null
  where s.workflow_id = p_workflow_id and s.place = v_step.place;
  update dibs.workflow w set undo_job_id = v_job_id where w.id = p_workflow_id;
end $$;

CREATE FUNCTION dibs.unfit_to_share(p_queue text, p_cap integer, p_executors text[], p_max_helds integer[], p_requests text[]) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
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
        select from dibs.held_by(p_executors[i]) c where c.request = dibs.request_of(p_requests[i], p_queue))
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

CREATE FUNCTION dibs.unit_price_of(p_total numeric, p_quantity numeric) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select trim_scale(round(div(p_total * 1e25, p_quantity) * 1e-25, 24))
$$;

CREATE FUNCTION dibs.update_balances(p_account text, p_token text, p_from dibs.balance) RETURNS void
    LANGUAGE plpgsql
    AS $$begin raise serialization_failure using message = 'Dibs was upgraded during this call: run it again'; end$$;

CREATE FUNCTION dibs.update_balances(p_account text, p_token text, p_from dibs.balance, p_first_new bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  delete from dibs.balance
  where account = p_account and token = p_token and date >= coalesce(p_from.date, '-infinity');
  insert into dibs.balance select * from dibs.replay_journal(p_account, p_token, p_from, p_first_new);
end $$;

CREATE FUNCTION dibs.update_job(p_id bigint, p_payload text, p_priority integer, p_max_attempts integer, p_run_at timestamp with time zone, p_delay_ms bigint, OUT state text, OUT queue text) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  v_ready dibs.ready;
  v_used integer;
  v_forgiven integer;
  v_least_attempts integer;
begin
  if (select j.owner from dibs.job j where j.id = p_id) is not null then
    perform dibs.refuse('wrong_state', 'the job belongs to a workflow, so it cannot be changed');
  end if;
  -- The row of its state comes before that in `job`, as for a replace. It may move meanwhile.
  loop
    delete from dibs.ready r where r.job_id = p_id returning * into v_ready;
    if found then
      select 'waiting', v_ready.attempts_used, v_ready.attempts_forgiven into state, v_used, v_forgiven;
      exit;
    end if;
    select e.state, e.attempts_used, e.attempts_forgiven into state, v_used, v_forgiven
    from dibs.ended e where e.job_id = p_id and e.state = 'failed' for update;
    exit when found;

    state := dibs.state_of(p_id);
    perform dibs.require_job(p_id);
    if state not in ('waiting', 'failed') then
      perform dibs.refuse('wrong_state', 'the job is ' || state || '; only a waiting or failed job can be changed');
    end if;
  end loop;

  v_least_attempts := v_used + (state = 'waiting')::integer;
  if p_max_attempts < v_least_attempts then
    perform dibs.refuse('invalid_request', format(
      'maxAttempts is the total, and the job has used %s, so it must be at least %s', v_used, v_least_attempts));
  end if;
  p_run_at := coalesce(p_run_at, clock_timestamp() + dibs.millis(p_delay_ms));

  update dibs.job j set
    payload = coalesce(p_payload, j.payload), priority = coalesce(p_priority, j.priority),
    size_bytes = j.size_bytes + coalesce(octet_length(p_payload) - octet_length(j.payload), 0),
    -- Stored as the allowance since the last retry.
    max_attempts = coalesce(p_max_attempts - v_forgiven, j.max_attempts), run_at = coalesce(p_run_at, j.run_at)
  where j.id = p_id
  returning j.queue, j.priority, j.size_bytes, j.max_attempts
  into queue, v_ready.priority, v_ready.size_bytes, v_ready.max_attempts;

  if state = 'waiting' then
    -- A new row, so that a claim that chose the old one passes over the job.
    v_ready.due_at := coalesce(p_run_at, v_ready.due_at);
    insert into dibs.ready select v_ready.*;
    perform dibs.touch_lanes(array[v_ready.lane], p_only_freed => false);
  elsif p_run_at is not null then
    update dibs.ended e set retry_at = p_run_at where e.job_id = p_id;
  end if;
end $$;

CREATE FUNCTION dibs.watch_key(p_queue text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$ select dibs.lock_key('watch', '') # (hashtext(p_queue collate "C") & 255) $$;

CREATE FUNCTION dibs.watch_queues(p_queues text[], p_forget_others boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if p_forget_others then
    perform pg_advisory_unlock_all();
  end if;
  -- A caller's transaction that has notified cannot be prepared for a two-phase commit.
  if current_setting('max_prepared_transactions') = '0' then
    perform pg_try_advisory_lock(key) from (select distinct dibs.watch_key(unnest(p_queues)) as key) watched;
  end if;
end $$;

CREATE FUNCTION dibs.with_prices(t dibs.transaction, p_has_local_prices boolean) RETURNS dibs.transaction
    LANGUAGE plpgsql IMMUTABLE
    AS $$
begin
  if t.side in ('withdrawal', 'split') then
    t.unit_price := 0;
    t.local_unit_price := case when p_has_local_prices then 0 end;
    t.total := null;
    t.local_total := null;
  else
    t.unit_price := coalesce(dibs.unit_price_of(t.total, t.quantity), t.unit_price);
    t.local_unit_price := coalesce(dibs.unit_price_of(t.local_total, t.quantity), t.local_unit_price);
  end if;
  return t;
end $$;

CREATE FUNCTION dibs.workflow_has_expired(p_id bigint, p_ended_at timestamp with time zone, p_now timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  v_queues constant text[] := array(
    select distinct job.queue
    from dibs.workflow_step s, lateral (values (s.job_id, s.queue), (s.undo_job_id, s.undo_queue)) job (id, queue)
    where s.workflow_id = p_id and job.id is not null);
  v_longest record;
begin
  select queue, p.retention_ms into v_longest
  from unnest(v_queues) queue, dibs.policy(queue) p order by p.retention_ms desc limit 1;
  if p_ended_at + dibs.millis(v_longest.retention_ms) > p_now then
    update dibs.workflow w set retention_queue = v_longest.queue where w.id = p_id;
    return false;
  end if;
  -- A queue stays listed after its last job is gone.
  insert into dibs.queue (name) select unnest(v_queues) on conflict do nothing;
  return true;
end $$;

CREATE FUNCTION dibs.workflow_retentions() RETURNS TABLE(queue text, retention interval, due_at timestamp with time zone)
    LANGUAGE plpgsql
    AS $$
begin
  return query
    with recursive oldest (queue, ended_at) as (
      (select w.retention_queue, w.ended_at from dibs.workflow w where w.ended_at is not null
       order by w.retention_queue, w.ended_at limit 1)
      union all
      select next.* from oldest, lateral (
        select w.retention_queue, w.ended_at from dibs.workflow w
        where w.retention_queue > oldest.queue and w.ended_at is not null
        order by w.retention_queue, w.ended_at limit 1) next)
    select oldest.queue, dibs.millis(p.retention_ms), oldest.ended_at + dibs.millis(p.retention_ms)
    from oldest, dibs.policy(oldest.queue) p;
end $$;

CREATE TABLE dibs.attempt (
    job_id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    attempt integer NOT NULL,
    token uuid NOT NULL,
    no_effect boolean NOT NULL,
    outcome text NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    executor text NOT NULL COLLATE pg_catalog."C",
    error text,
    next_state text NOT NULL,
    next_run_at timestamp with time zone,
    progress text,
    CONSTRAINT attempt_outcome_check CHECK ((outcome = ANY (ARRAY['failed'::text, 'timed_out'::text])))
);

CREATE TABLE dibs.balance_checkpoint (
    account text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    date date NOT NULL,
    amount numeric NOT NULL,
    mean_price numeric NOT NULL,
    cost numeric NOT NULL,
    realized_gain numeric NOT NULL,
    local_mean_price numeric,
    local_cost numeric,
    local_realized_gain numeric,
    last_place bigint NOT NULL
);

CREATE TABLE dibs.checkpoint (
    job_id bigint NOT NULL,
    place integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);

CREATE TABLE dibs.claim (
    job_id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    lease_until timestamp with time zone NOT NULL,
    lease_ms integer NOT NULL,
    attempt integer NOT NULL,
    attempts_forgiven integer NOT NULL,
    last_attempt integer NOT NULL,
    place integer NOT NULL,
    token uuid NOT NULL,
    cancel_requested boolean DEFAULT false NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    executor text NOT NULL COLLATE pg_catalog."C",
    lane text COLLATE pg_catalog."C",
    request text COLLATE pg_catalog."C",
    owner bigint,
    progress text,
    serial bigint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');

CREATE SEQUENCE dibs.claim_serial
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE dibs.correction (
    transaction_id bigint NOT NULL,
    number integer NOT NULL,
    corrected_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    voided boolean NOT NULL,
    side text NOT NULL,
    quantity numeric NOT NULL,
    unit_price numeric NOT NULL,
    local_unit_price numeric,
    fee numeric NOT NULL,
    local_fee numeric NOT NULL,
    total numeric,
    local_total numeric
);

CREATE VIEW dibs.corrected_transaction AS
 SELECT t.id,
    t.place,
    t.posted_at,
    t.date,
    t.account,
    t.token,
    COALESCE(c.side, t.side) AS side,
    COALESCE(c.quantity, t.quantity) AS quantity,
    COALESCE(c.unit_price, t.unit_price) AS unit_price,
    COALESCE(c.local_unit_price, t.local_unit_price) AS local_unit_price,
    COALESCE(c.fee, t.fee) AS fee,
    COALESCE(c.local_fee, t.local_fee) AS local_fee,
    t.key,
    COALESCE(c.voided, false) AS voided,
    COALESCE(c.number, 0) AS corrections,
        CASE
            WHEN (c.number IS NULL) THEN t.total
            ELSE c.total
        END AS total,
        CASE
            WHEN (c.number IS NULL) THEN t.local_total
            ELSE c.local_total
        END AS local_total,
    t.reason
   FROM (dibs.transaction t
     LEFT JOIN LATERAL ( SELECT correction.transaction_id,
            correction.number,
            correction.corrected_at,
            correction.reason,
            correction.voided,
            correction.side,
            correction.quantity,
            correction.unit_price,
            correction.local_unit_price,
            correction.fee,
            correction.local_fee,
            correction.total,
            correction.local_total
           FROM dibs.correction
          WHERE (correction.transaction_id = t.id)
          ORDER BY correction.number DESC
         LIMIT 1) c ON (true));

CREATE TABLE dibs.ended (
    job_id bigint NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    attempts_used integer NOT NULL,
    attempts_forgiven integer DEFAULT 0 NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    lane text COLLATE pg_catalog."C",
    owner bigint,
    token uuid,
    executor text COLLATE pg_catalog."C",
    started_at timestamp with time zone,
    result text,
    enqueued bigint[],
    posted bigint[],
    progress text,
    retry_at timestamp with time zone
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE TABLE dibs.executor_mark (
    serial bigint NOT NULL,
    marked_at timestamp with time zone NOT NULL,
    executor text NOT NULL COLLATE pg_catalog."C",
    held bigint[] NOT NULL
);

CREATE VIEW dibs.executor_status AS
 SELECT claim.executor AS name,
    (count(*))::integer AS running,
    (count(DISTINCT claim.queue))::integer AS queue_count,
    min(claim.started_at) AS oldest_started_at,
    min(claim.lease_until) AS first_lease_until
   FROM dibs.claim
  GROUP BY claim.executor;

CREATE TABLE dibs.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);

CREATE UNLOGGED TABLE dibs.guard_mark (
    marked_at timestamp with time zone NOT NULL,
    wal_lsn pg_lsn,
    oldest_xid xid8 NOT NULL,
    next_xid xid8 NOT NULL
);

CREATE UNLOGGED TABLE dibs.guard_round (
    only_row boolean DEFAULT true NOT NULL,
    started_at timestamp with time zone NOT NULL,
    observation jsonb NOT NULL,
    CONSTRAINT guard_round_only_row_check CHECK (only_row)
);

CREATE TABLE dibs.job (
    id bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    run_at timestamp with time zone NOT NULL,
    priority integer NOT NULL,
    size_bytes integer NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL,
    max_attempts integer,
    group_name text COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    scheduled_for timestamp with time zone,
    period_end timestamp with time zone,
    owner bigint,
    key_until text,
    was_claimed boolean,
    parent_id bigint,
    traceparent text,
    from_hook boolean,
    checkpoint_count integer,
    checkpoint_bytes integer
);

CREATE VIEW dibs.job_attempt AS
 SELECT attempt.job_id,
    attempt.attempt,
    attempt.executor,
    attempt.started_at,
    attempt.ended_at,
    attempt.outcome,
    attempt.error,
    ((COALESCE(octet_length((to_json(attempt.error))::text), 0) + (2 * octet_length(attempt.executor))) + 200) AS reply_bytes
   FROM dibs.attempt;

CREATE SEQUENCE dibs.job_id
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE dibs.job_key (
    period_start timestamp with time zone NOT NULL,
    period_end timestamp with time zone NOT NULL,
    job_id bigint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE dibs.ready (
    job_id bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    priority integer NOT NULL,
    size_bytes integer NOT NULL,
    attempts_used integer NOT NULL,
    attempts_forgiven integer NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    lane text COLLATE pg_catalog."C",
    max_attempts integer,
    owner bigint
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');

CREATE VIEW dibs.job_state AS
 SELECT ready.job_id AS id,
    ready.queue,
    ('waiting'::text COLLATE "C") AS state,
    (NULL::text COLLATE "C") AS executor,
    false AS has_ended
   FROM dibs.ready
UNION ALL
 SELECT claim.job_id AS id,
    claim.queue,
    ('running'::text COLLATE "C") AS state,
    claim.executor,
    false AS has_ended
   FROM dibs.claim
UNION ALL
 SELECT ended.job_id AS id,
    ended.queue,
    ended.state,
    ended.executor,
    true AS has_ended
   FROM dibs.ended;

CREATE VIEW dibs.job_status AS
 SELECT j.id,
    j.queue,
    j.payload,
    j.priority,
    j.group_name,
    j.key,
    j.scheduled_for,
    j.created_at,
    COALESCE(e.state,
        CASE
            WHEN (c.job_id IS NOT NULL) THEN 'running'::text
            ELSE 'waiting'::text
        END) AS state,
    COALESCE(r.due_at, j.run_at) AS run_at,
    COALESCE(r.attempts_used, c.attempt, e.attempts_used) AS attempt,
    COALESCE(c.last_attempt, GREATEST((COALESCE(r.attempts_forgiven, e.attempts_forgiven) + COALESCE(j.max_attempts, ( SELECT p.max_attempts
           FROM dibs.policy(j.queue) p(lease_ms, max_attempts, backoff_initial_ms, backoff_max_ms, job_order, paused, concurrency, executor_concurrency, group_concurrency, fifo, fifo_on_failure, rate_count, rate_per_ms, retention_ms, has_lanes)))), (r.attempts_used + 1), e.attempts_used)) AS max_attempts,
    COALESCE(c.executor, e.executor) AS executor,
    COALESCE(c.started_at, e.started_at) AS started_at,
    c.lease_until,
    COALESCE(c.cancel_requested, false) AS cancel_requested,
    e.ended_at,
    e.result,
    last.error,
        CASE
            WHEN (j.owner IS NOT NULL) THEN dibs.context_of(j.id)
            ELSE NULL::text
        END AS context,
    (((((j.size_bytes + COALESCE(octet_length(e.result), 0)) + COALESCE(octet_length((to_json(last.error))::text), 0)) + (2 * (octet_length(j.queue) + COALESCE(octet_length(COALESCE(c.executor, e.executor)), 0)))) + 800) + COALESCE(octet_length(latest.progress), 0)) AS reply_bytes,
    j.parent_id,
    j.traceparent,
    latest.progress,
    (j.checkpoint_count IS NOT NULL) AS has_checkpoints
   FROM (((((dibs.job j
     LEFT JOIN dibs.ready r ON ((r.job_id = j.id)))
     LEFT JOIN dibs.claim c ON ((c.job_id = j.id)))
     LEFT JOIN dibs.ended e ON ((e.job_id = j.id)))
     LEFT JOIN LATERAL ( SELECT a.error,
            a.progress
           FROM dibs.attempt a
          WHERE ((a.job_id = j.id) AND (e.state IS DISTINCT FROM 'completed'::text))
          ORDER BY a.attempt DESC
         LIMIT 1) last ON (true))
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (c.job_id IS NOT NULL) THEN c.progress
                    ELSE COALESCE(e.progress, last.progress)
                END AS progress) latest);

CREATE TABLE dibs.lane (
    lane text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    priority integer,
    sort_due bigint,
    sort_id bigint,
    wake_at timestamp with time zone
)
WITH (autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');

CREATE TABLE dibs.lane_change (
    queue text NOT NULL COLLATE pg_catalog."C",
    lane_count integer NOT NULL,
    lanes text[] NOT NULL,
    only_freed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
ALTER TABLE ONLY dibs.lane_change ALTER COLUMN lanes SET STORAGE EXTERNAL;

ALTER TABLE ONLY dibs.lane_change REPLICA IDENTITY FULL;

CREATE SEQUENCE dibs.lane_turn
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE dibs."position" (
    account text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    folded_name text NOT NULL COLLATE pg_catalog."C",
    has_local_prices boolean DEFAULT false NOT NULL,
    revision bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE dibs.prune_mark (
    passed timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE dibs.queue (
    name text NOT NULL COLLATE pg_catalog."C",
    lease_ms bigint,
    max_attempts integer,
    backoff_initial_ms bigint,
    backoff_max_ms bigint,
    job_order text,
    paused boolean,
    concurrency integer,
    executor_concurrency integer,
    group_concurrency integer,
    fifo boolean,
    fifo_on_failure text,
    rate_count integer,
    rate_per_ms bigint,
    retention_ms bigint,
    push_url text,
    push_secret text,
    push_timeout_ms bigint,
    push_ack text,
    lanes_rebuilt_to text COLLATE pg_catalog."C",
    on_failed text COLLATE pg_catalog."C",
    failed_retention_ms bigint,
    CONSTRAINT queue_fifo_on_failure_check CHECK ((fifo_on_failure = ANY (ARRAY['hold'::text, 'skip'::text]))),
    CONSTRAINT queue_job_order_check CHECK ((job_order = ANY (ARRAY['oldest'::text, 'newest'::text, 'fair'::text]))),
    CONSTRAINT queue_push_ack_check CHECK ((push_ack = ANY (ARRAY['reply'::text, 'receipt'::text])))
);

CREATE VIEW dibs.queue_status AS
 SELECT (used.name COLLATE "C") AS name,
    p.lease_ms,
    p.max_attempts,
    p.backoff_initial_ms,
    p.backoff_max_ms,
    p.job_order,
    p.paused,
    p.concurrency,
    p.executor_concurrency,
    p.group_concurrency,
    p.fifo,
    p.fifo_on_failure,
    p.rate_count,
    p.rate_per_ms,
    p.retention_ms,
    q.push_url,
    q.push_timeout_ms,
    q.push_ack,
    dibs.oldest_due(used.name) AS oldest_due_at,
    statement_timestamp() AS read_at,
    dibs.count_jobs(used.name, 'waiting'::text) AS waiting,
    dibs.count_jobs(used.name, 'running'::text) AS running,
    dibs.count_jobs(used.name, 'completed'::text) AS completed,
    dibs.count_jobs(used.name, 'failed'::text) AS failed,
    dibs.count_jobs(used.name, 'cancelled'::text) AS cancelled,
        CASE
            WHEN (p.fifo AND (p.fifo_on_failure = 'hold'::text)) THEN dibs.count_held_groups(used.name)
            ELSE 0
        END AS held_groups,
    q.on_failed,
    q.failed_retention_ms,
    dibs.count_retrying(used.name) AS retrying,
    ((p.rate_count IS NOT NULL) AND (NOT p.paused) AND dibs.has_claimable(used.name)) AS throttled
   FROM ((dibs.queue_names() used(name)
     CROSS JOIN LATERAL dibs.policy(used.name) p(lease_ms, max_attempts, backoff_initial_ms, backoff_max_ms, job_order, paused, concurrency, executor_concurrency, group_concurrency, fifo, fifo_on_failure, rate_count, rate_per_ms, retention_ms, has_lanes))
     LEFT JOIN dibs.queue q ON ((q.name = used.name)));

CREATE TABLE dibs.rate_log (
    claimed_at timestamp with time zone NOT NULL,
    total_before bigint NOT NULL,
    jobs integer NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE dibs.repeated_claim (
    token uuid NOT NULL,
    repeated_at timestamp with time zone NOT NULL
);

CREATE TABLE dibs.revision (
    single boolean DEFAULT true NOT NULL,
    revision integer NOT NULL,
    oldest_build integer NOT NULL,
    CONSTRAINT revision_single_check CHECK (single)
);

CREATE TABLE dibs.schedule (
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    cron text,
    every_ms bigint,
    time_zone text NOT NULL,
    missed text NOT NULL,
    paused boolean NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    payload text,
    priority integer NOT NULL,
    max_attempts integer,
    group_name text COLLATE pg_catalog."C",
    fired_through timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    last_run_at timestamp with time zone,
    last_job_id bigint,
    error text,
    overlap text DEFAULT 'allow'::text NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    CONSTRAINT schedule_every_ms_check CHECK ((every_ms > 0)),
    CONSTRAINT schedule_has_one_timing CHECK (((cron IS NULL) <> (every_ms IS NULL))),
    CONSTRAINT schedule_is_due_unless_paused CHECK (((due_at IS NULL) = paused)),
    CONSTRAINT schedule_missed_check CHECK ((missed = ANY (ARRAY['latest'::text, 'all'::text])))
);

ALTER TABLE dibs.schedule ALTER COLUMN version ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME dibs.schedule_version_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE dibs.transaction_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE dibs.transaction_id_seq OWNED BY dibs.transaction.id;

CREATE VIEW dibs.transaction_version AS
 SELECT ((t.id || '.'::text) || v.number) AS id,
    t.id AS transaction_id,
    v.number,
    v.since,
    v.reason,
    v.voided,
    v.side,
    v.quantity,
    v.unit_price,
    v.local_unit_price,
    v.fee,
    v.local_fee,
    v.total,
    v.local_total
   FROM (dibs.transaction t
     CROSS JOIN LATERAL ( SELECT 0 AS number,
            t.posted_at AS since,
            ''::text AS reason,
            false AS voided,
            t.side,
            t.quantity,
            t.unit_price,
            t.local_unit_price,
            t.fee,
            t.local_fee,
            t.total,
            t.local_total
        UNION ALL
        ( SELECT c.number,
            c.corrected_at,
            c.reason,
            c.voided,
            c.side,
            c.quantity,
            c.unit_price,
            c.local_unit_price,
            c.fee,
            c.local_fee,
            c.total,
            c.local_total
           FROM dibs.correction c
          WHERE (c.transaction_id = t.id)
          ORDER BY c.number DESC
         LIMIT 100)) v);

CREATE TABLE dibs.workflow (
    id bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    undo_job_id bigint,
    step_count integer NOT NULL,
    steps_open integer DEFAULT 0 NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    failed_step text COLLATE pg_catalog."C",
    retention_queue text NOT NULL COLLATE pg_catalog."C",
    input text NOT NULL,
    holds boolean DEFAULT false NOT NULL,
    traceparent text
);

ALTER TABLE dibs.workflow ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dibs.workflow_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW dibs.workflow_keyed_name AS
 WITH RECURSIVE step(name) AS (
         SELECT ('' COLLATE "C") AS "?column?"
        UNION ALL
         SELECT ( SELECT w.name
                   FROM dibs.workflow w
                  WHERE ((w.name > step_1.name) AND (w.key IS NOT NULL))
                  ORDER BY w.name
                 LIMIT 1) AS name
           FROM step step_1
          WHERE (step_1.name IS NOT NULL)
        )
 SELECT step.name
   FROM step
  WHERE (step.name > ''::text);

CREATE TABLE dibs.workflow_remains (
    workflow_id bigint NOT NULL,
    step_count integer NOT NULL
);

CREATE TABLE dibs.workflow_signal (
    workflow_id bigint NOT NULL,
    timeout_ms bigint,
    timeout_at timestamp with time zone,
    ended_at timestamp with time zone,
    place integer NOT NULL,
    answered boolean DEFAULT false NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    result text,
    error text,
    CONSTRAINT workflow_signal_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'waiting'::text, 'completed'::text, 'failed'::text, 'cancelled'::text])))
);

CREATE TABLE dibs.workflow_step (
    workflow_id bigint NOT NULL,
    job_id bigint,
    undo_job_id bigint,
    ending bigint,
    needs_bytes bigint DEFAULT 0 NOT NULL,
    place integer NOT NULL,
    needs_left integer NOT NULL,
    priority integer,
    max_attempts integer,
    undo_max_attempts integer,
    name text NOT NULL COLLATE pg_catalog."C",
    queue text COLLATE pg_catalog."C",
    group_name text COLLATE pg_catalog."C",
    undo_queue text COLLATE pg_catalog."C",
    outcome text,
    needs integer[] NOT NULL,
    needed_by integer[] NOT NULL,
    payload text,
    undo_payload text,
    delay_ms bigint,
    CONSTRAINT workflow_step_outcome_check CHECK ((outcome = ANY (ARRAY['completed'::text, 'unknown'::text])))
);

CREATE SEQUENCE dibs.workflow_step_ending
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE VIEW dibs.workflow_step_result AS
 SELECT s.workflow_id,
    s.place,
        CASE
            WHEN (s.queue IS NOT NULL) THEN ( SELECT e.result
               FROM dibs.ended e
              WHERE (e.job_id = s.job_id))
            ELSE ( SELECT g.result
               FROM dibs.workflow_signal g
              WHERE ((g.workflow_id = s.workflow_id) AND (g.place = s.place)))
        END AS result,
    s.name,
    s.outcome,
    s.needed_by
   FROM dibs.workflow_step s;

CREATE VIEW dibs.workflow_step_status AS
 SELECT s.workflow_id,
    s.place,
    s.name,
    s.queue,
    array_to_string(s.needs, ' '::text) AS needs,
    s.job_id,
        CASE
            WHEN ((s.job_id IS NOT NULL) AND (s.ending IS NOT NULL) AND (e.job_id IS NULL)) THEN 'failed'::text
            WHEN (s.job_id IS NOT NULL) THEN dibs.state_of(s.job_id)
            WHEN (g.state <> 'pending'::text) THEN g.state
            WHEN (w.state = ANY (ARRAY['running'::text, 'held'::text])) THEN 'pending'::text
            ELSE 'skipped'::text
        END AS state,
    COALESCE(octet_length(e.result),
        CASE
            WHEN (g.state = 'completed'::text) THEN octet_length(g.result)
            ELSE NULL::integer
        END, 0) AS result_bytes,
    s.undo_queue,
    s.undo_job_id,
        CASE
            WHEN (s.undo_job_id IS NOT NULL) THEN dibs.state_of(s.undo_job_id)
            WHEN (w.state = ANY (ARRAY['running'::text, 'held'::text])) THEN 'pending'::text
            WHEN ((w.state <> 'completed'::text) AND ((s.outcome IS NOT NULL) OR ((s.job_id IS NOT NULL) AND (s.ending IS NULL)))) THEN 'pending'::text
            ELSE 'skipped'::text
        END AS undo_state,
        CASE
            WHEN (g.state = 'failed'::text) THEN "left"(g.error, 1024)
            WHEN (s.outcome IS DISTINCT FROM 'completed'::text) THEN ( SELECT "left"(a.error, 1024) AS "left"
               FROM dibs.attempt a
              WHERE (a.job_id = s.job_id)
              ORDER BY a.attempt DESC
             LIMIT 1)
            ELSE NULL::text
        END AS error,
    COALESCE(e.ended_at, g.ended_at) AS ended_at,
    g.timeout_at
   FROM (((dibs.workflow_step s
     JOIN dibs.workflow w ON ((w.id = s.workflow_id)))
     LEFT JOIN LATERAL ( SELECT e_1.job_id,
            e_1.ended_at,
            e_1.attempts_used,
            e_1.attempts_forgiven,
            e_1.state,
            e_1.queue,
            e_1.lane,
            e_1.owner,
            e_1.token,
            e_1.executor,
            e_1.started_at,
            e_1.result,
            e_1.enqueued,
            e_1.posted,
            e_1.progress,
            e_1.retry_at
           FROM dibs.ended e_1
          WHERE (e_1.job_id = s.job_id)
         OFFSET 0) e ON (true))
     LEFT JOIN LATERAL ( SELECT g_1.workflow_id,
            g_1.timeout_ms,
            g_1.timeout_at,
            g_1.ended_at,
            g_1.place,
            g_1.answered,
            g_1.state,
            g_1.result,
            g_1.error
           FROM dibs.workflow_signal g_1
          WHERE ((s.queue IS NULL) AND (g_1.workflow_id = s.workflow_id) AND (g_1.place = s.place))
         OFFSET 0) g ON (true));

INSERT INTO dibs.attempt VALUES
	(2, '2024-03-04 10:00:08.266754+00', '2024-03-04 10:00:08.453754+00', 1, 'a2411e16-4483-4078-b74e-a64d15c424c9', false, 'failed', 'mail', 'alive', 'no route
to host', 'failed', NULL, NULL),
	(6, '2024-03-04 10:00:08.321613+00', '2024-03-04 10:00:08.509923+00', 1, '46da83a1-e01a-4915-82dc-8de7c16bce10', false, 'failed', 'mail', 'dead', 'try later', 'waiting', '2024-03-04 11:00:08.509923+00', NULL),
	(15, '2024-03-04 10:00:08.735227+00', '2024-03-04 10:00:08.773839+00', 1, '714f5191-a589-4eb7-b02f-e4c0ce76f710', false, 'failed', 'ordered', 'alive', 'holds its group', 'failed', NULL, NULL),
	(42, '2024-03-04 10:00:10.53984+00', '2024-03-04 10:00:10.564743+00', 1, '5aa57341-d5f4-4f83-8113-8f0db80e55a6', false, 'failed', 'undoing-steps', 'w', 'card declined', 'failed', NULL, NULL),
	(45, '2024-03-04 10:00:10.576933+00', '2024-03-04 10:00:10.605652+00', 1, 'd5a4b0b6-003b-4b47-a1de-1d7eb08765d3', false, 'failed', 'stuck-steps', 'w', 'card declined', 'failed', NULL, NULL),
	(48, '2024-03-04 10:00:10.619005+00', '2024-03-04 10:00:10.637372+00', 1, '79394cca-4f00-4964-bd64-4ae48c9808e5', false, 'failed', 'undone-steps', 'w', 'card declined', 'failed', NULL, NULL),
	(58, '2024-03-04 10:00:10.693108+00', '2024-03-04 10:00:10.706706+00', 1, '5d040ef7-be09-4a1a-81b0-cb2ac0c4f3e0', false, 'failed', 'stuck-undo', 'w', 'warehouse is closed', 'failed', NULL, NULL),
	(72, '2024-03-04 10:00:18.207214+00', '2024-03-04 10:00:18.343212+00', 1, '035e775e-4a40-4391-a37b-abf2e7f8aaf8', false, 'failed', 'held-steps', 'alive', 'no such author', 'failed', NULL, NULL);

INSERT INTO dibs.balance VALUES
	('fees', 'USD', '2024-03-04', 0.1, 1, 0.1, 0, NULL, NULL, NULL, 1),
	('fund', 'ETH', '2024-01-02', 4, 1000.6, 4002.4, 0, 1000.2225, 4000.89, 0, 1),
	('fund', 'ETH', '2024-01-03', 3, 1000.6, 3001.8, 499.2, 1000.2225, 3000.6675, 499.6375, 3),
	('fund', 'ETH', '2024-01-09', 4, 975.8, 3903.2, 499.2, 975.506875, 3902.0275, 499.6375, 4),
	('fund', 'SOL', '2024-02-01', 3, 33.333333333333333333333333, 99.999999999999999999999999, 0, NULL, NULL, NULL, 1),
	('savings', 'ACME', '2023-02-02', 4000, 1.5, 6000, 0, NULL, NULL, NULL, 2),
	('savings', 'ACME', '2023-03-25', 3500, 1.5, 5250, 748.5, NULL, NULL, NULL, 3),
	('savings', 'Nestlé', '2023-02-14', 10.5, 101.344285714285714285714285714285714285714285714286, 1064.115, 0, NULL, NULL, NULL, 1),
	('coins', 'BTC', '2023-05-02', 1, 28062.55, 28062.55, 0, 25461.3, 25461.3, 0, 3),
	('coins', 'BTC', '2023-06-10', 0.7, 28062.55, 19643.785, 577.235, 25461.3, 17822.91, 548.01, 4),
	('wallet', 'LTC', '2023-09-02', 10, 80.5, 805, 0, NULL, NULL, NULL, 1),
	('wallet', 'LTC', '2023-09-09', 13, 69.614615384615384615384615384615384615384615384615, 904.99, 0, NULL, NULL, NULL, 2),
	('wallet', 'LTC', '2023-09-16', 9, 69.614615384615384615384615384615384615384615384615, 626.531538461538461538461538461538461538461538461538, 0, NULL, NULL, NULL, 3),
	('wallet', 'LTC', '2023-10-01', 8, 69.614615384615384615384615384615384615384615384615, 556.916923076923076923076923076923076923076923076923, 19.385384615384615384615384615384615384615384615385, NULL, NULL, NULL, 4),
	('shares', 'ACME', '2024-01-03', 2, 30, 60, 0, NULL, NULL, NULL, 2),
	('shares', 'ACME', '2024-01-05', 5, 32, 160, 0, NULL, NULL, NULL, 1),
	('shares', 'ACME', '2024-01-10', 50, 3.2, 160, 0, NULL, NULL, NULL, 3),
	('shares', 'ACME', '2024-01-12', 45, 3.2, 144, 0, NULL, NULL, NULL, 4),
	('shares', 'ACME', '2024-01-15', 46, 3.217391304347826086956521739130434782608695652174, 148, 0, NULL, NULL, NULL, 6),
	('shares', 'ACME', '2024-01-20', 39, 3.217391304347826086956521739130434782608695652174, 125.478260869565217391304347826086956521739130434783, 26.478260869565217391304347826086956521739130434783, NULL, NULL, NULL, 5);

INSERT INTO dibs.checkpoint VALUES
	(61, 1, 'upload', '{"etag": "running"}'),
	(61, 2, 'no value', 'null'),
	(62, 1, 'upload', '{"etag": "snoozed"}'),
	(62, 2, 'no value', 'null');

INSERT INTO dibs.claim VALUES
	(4, '2024-03-04 10:00:08.266754+00', '2024-03-04 10:05:08.266754+00', 300000, 1, 0, 3, 4, 'a1d2f6f2-9618-4800-b3c8-07952c3dd436', false, 'mail', 'alive', NULL, ':firstmail', NULL, NULL, 1),
	(5, '2024-03-04 10:00:08.321613+00', '2024-03-04 10:05:08.321613+00', 300000, 1, 0, 3, 1, 'a5add38c-26b8-43bc-b692-96141c0690b0', false, 'mail', 'dead', NULL, NULL, NULL, NULL, 2),
	(3, '2024-03-04 10:00:08.266754+00', '2024-03-04 10:05:08.266754+00', 300000, 1, 0, 3, 3, '7bc217f0-8012-4846-985a-04c9ab4eeca2', true, 'mail', 'alive', NULL, ':firstmail', NULL, NULL, 1),
	(17, '2024-03-04 10:00:08.735227+00', '2024-03-04 10:10:08.735227+00', 600000, 1, 0, 5, 3, '0de9fbb3-5af6-4384-a9aa-5b5fe2dd98c4', false, 'ordered', 'alive', 'orderedc', NULL, NULL, NULL, 3),
	(31, '2024-03-04 10:00:08.828518+00', '2024-03-04 10:10:08.828518+00', 600000, 1, 0, 5, 1, 'a6e0d7a8-3c77-4c58-a823-3a9c1baf641d', false, 'capped', 'alive', 'cappedt3', NULL, NULL, NULL, 4),
	(36, '2024-03-04 10:00:10.413051+00', '2024-03-04 10:10:10.413051+00', 600000, 1, 0, 2, 1, '94fa5e19-2501-4cc1-b72c-850a4e0eb92d', false, 'running-steps', 'alive', NULL, NULL, 1, NULL, 12),
	(55, '2024-03-04 10:00:10.650893+00', '2024-03-04 10:10:10.650893+00', 600000, 1, 0, 1, 1, '5730b0b1-9023-4e19-9830-57b846a0287a', false, 'undoing-undo', 'alive', NULL, NULL, 3, NULL, 19),
	(61, '2024-03-04 10:00:17.829717+00', '2024-03-04 10:10:17.829717+00', 600000, 1, 0, 5, 1, '5a9cf259-2b17-4b7f-9776-4d4bbc00dd53', false, 'long', 'alive', NULL, NULL, NULL, '{"percent": 40}', 25),
	(74, '2024-03-04 10:00:18.293504+00', '2024-03-04 10:10:18.293504+00', 600000, 1, 0, 1, 1, '52e43df7-5cd1-4294-8320-ce0f2ce472fc', false, 'signalled-steps', 'alive', NULL, NULL, 10, NULL, 30);

INSERT INTO dibs.correction VALUES
	(2, 1, '2024-03-04 10:00:10.867195+00', 'typo', false, 'buy', 4, 1000.1, 1000.11, 0.5, 0.45, NULL, NULL),
	(2, 2, '2024-03-04 10:00:10.881712+00', 'late fee', false, 'buy', 4, 1000.1, 1000.11, 2, 0.45, NULL, NULL),
	(3, 1, '2024-03-04 10:00:10.894617+00', 'never happened', true, 'buy', 7.000000000000000000000001, 1200.7, 1200.71, 0.5, 0.45, NULL, NULL);

INSERT INTO dibs.ended VALUES
	(1, '2024-03-04 10:00:08.378279+00', 1, 0, 'completed', 'mail', NULL, NULL, '2df4f28a-84a0-45fc-bd30-ced070a26102', 'alive', '2024-03-04 10:00:08.266754+00', '{"sent": true}', '{8}', '{1}', NULL, NULL),
	(2, '2024-03-04 10:00:08.453754+00', 1, 0, 'failed', 'mail', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '2024-03-04 10:00:08.563208+00', 0, 0, 'cancelled', 'mail', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(15, '2024-03-04 10:00:08.773839+00', 1, 0, 'failed', 'ordered', 'ordereda', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(16, '2024-03-04 10:00:08.788913+00', 1, 0, 'completed', 'ordered', NULL, NULL, 'eb326b32-3aa0-416a-8617-472688199764', 'alive', '2024-03-04 10:00:08.735227+00', NULL, NULL, NULL, NULL, NULL),
	(33, '2024-03-04 10:00:08.884639+00', 1, 0, 'completed', 'short-lived', NULL, NULL, 'b23930db-2e84-47e6-b62f-cbc2cfc175fb', 'w', '2024-03-04 10:00:08.875131+00', NULL, NULL, NULL, NULL, NULL),
	(35, '2024-03-04 10:00:10.259693+00', 1, 0, 'completed', 'running-steps', NULL, 1, '3cc0f45d-874b-475d-a05a-60cb354b47b8', 'w', '2024-03-04 10:00:10.249012+00', '{"reserved": "running"}', NULL, NULL, NULL, NULL),
	(38, '2024-03-04 10:00:10.297653+00', 1, 0, 'completed', 'completed-steps', NULL, 2, '58fd4110-1146-40fe-8ee8-50b1be0b9e70', 'w', '2024-03-04 10:00:10.285239+00', '{"reserved": "completed"}', NULL, NULL, NULL, NULL),
	(41, '2024-03-04 10:00:10.329292+00', 1, 0, 'completed', 'undoing-steps', NULL, 3, 'b8eb303f-9392-4422-9850-9f02c992f8e9', 'w', '2024-03-04 10:00:10.316225+00', '{"reserved": "undoing"}', NULL, NULL, NULL, NULL),
	(44, '2024-03-04 10:00:10.35411+00', 1, 0, 'completed', 'stuck-steps', NULL, 4, 'da1cb8c6-47d5-4596-bed8-69cdae247296', 'w', '2024-03-04 10:00:10.345893+00', '{"reserved": "stuck"}', NULL, NULL, NULL, NULL),
	(47, '2024-03-04 10:00:10.386168+00', 1, 0, 'completed', 'undone-steps', NULL, 5, '85374e70-de5b-4f45-b87d-fc9e09e60562', 'w', '2024-03-04 10:00:10.376897+00', '{"reserved": "undone"}', NULL, NULL, NULL, NULL),
	(50, '2024-03-04 10:00:10.407384+00', 1, 0, 'completed', 'cancelled-steps', NULL, 6, '3c644d91-db85-47f4-b542-1f643eb91673', 'w', '2024-03-04 10:00:10.399774+00', '{"reserved": "cancelled"}', NULL, NULL, NULL, NULL),
	(39, '2024-03-04 10:00:10.421774+00', 1, 0, 'completed', 'completed-steps', NULL, 2, '6faba784-1c63-4eb6-8ce4-88b653261b72', 'w', '2024-03-04 10:00:10.416086+00', '{"did": {"do": "charge"}}', NULL, NULL, NULL, NULL),
	(40, '2024-03-04 10:00:10.444885+00', 1, 0, 'completed', 'completed-steps', NULL, 2, '4a39b097-2089-48b8-8dff-b99cb5e2c996', 'w', '2024-03-04 10:00:10.427459+00', '{"did": {"do": "pack"}}', NULL, NULL, NULL, NULL),
	(53, '2024-03-04 10:00:10.472523+00', 1, 0, 'completed', 'completed-steps', NULL, 2, '5b22b4ef-1995-4ac0-978b-0fd403f3176e', 'w', '2024-03-04 10:00:10.461591+00', '{"did": {"do": "ship"}}', NULL, NULL, NULL, NULL),
	(51, '2024-03-04 10:00:10.515397+00', 0, 0, 'cancelled', 'cancelled-steps', NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '2024-03-04 10:00:10.515422+00', 0, 0, 'cancelled', 'cancelled-steps', 'cancelled-stepswarehouse', 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(43, '2024-03-04 10:00:10.553632+00', 1, 0, 'completed', 'undoing-steps', NULL, 3, '84c383e9-d80d-4799-856d-e70466ab3699', 'w', '2024-03-04 10:00:10.53984+00', '"packed"', NULL, NULL, NULL, NULL),
	(42, '2024-03-04 10:00:10.564743+00', 1, 0, 'failed', 'undoing-steps', NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(46, '2024-03-04 10:00:10.592848+00', 1, 0, 'completed', 'stuck-steps', NULL, 4, '04278a9c-fb63-4790-a4dd-d21e8384901a', 'w', '2024-03-04 10:00:10.576933+00', '"packed"', NULL, NULL, NULL, NULL),
	(45, '2024-03-04 10:00:10.605652+00', 1, 0, 'failed', 'stuck-steps', NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(49, '2024-03-04 10:00:10.628564+00', 1, 0, 'completed', 'undone-steps', NULL, 5, '2faff686-5b05-4d31-823e-9dbcc1fd8615', 'w', '2024-03-04 10:00:10.619005+00', '"packed"', NULL, NULL, NULL, NULL),
	(48, '2024-03-04 10:00:10.637372+00', 1, 0, 'failed', 'undone-steps', NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '2024-03-04 10:00:10.676048+00', 1, 0, 'completed', 'stuck-undo', NULL, 4, '35a693d7-c64e-4285-9480-453fb1a2aa77', 'w', '2024-03-04 10:00:10.660569+00', NULL, NULL, NULL, NULL, NULL),
	(58, '2024-03-04 10:00:10.706706+00', 1, 0, 'failed', 'stuck-undo', NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '2024-03-04 10:00:10.738747+00', 1, 0, 'completed', 'undone-undo', NULL, 5, '1793b7dd-5caa-40d0-a258-2b77ce9f2637', 'w', '2024-03-04 10:00:10.725619+00', '{"did": {"undo": "charge"}}', NULL, NULL, NULL, NULL),
	(59, '2024-03-04 10:00:10.759845+00', 1, 0, 'completed', 'undone-undo', NULL, 5, 'eeddd7e7-406f-43ea-9e4e-6295645002a0', 'w', '2024-03-04 10:00:10.750249+00', '{"did": {"undo": "pack"}}', NULL, NULL, NULL, NULL),
	(60, '2024-03-04 10:00:10.774375+00', 1, 0, 'completed', 'undone-undo', NULL, 5, '878b151a-cfa4-4540-a895-50f215095ea0', 'w', '2024-03-04 10:00:10.768621+00', '{"did": {"undo": "reserve"}}', NULL, NULL, NULL, NULL),
	(65, '2024-03-04 10:00:18.102212+00', 1, 0, 'completed', 'fair', NULL, NULL, 'ffb70be8-6cd1-4aba-ae02-d55f260fb0d6', 'w', '2024-03-04 10:00:18.076856+00', NULL, NULL, NULL, NULL, NULL),
	(72, '2024-03-04 10:00:18.343212+00', 1, 0, 'failed', 'held-steps', NULL, 8, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(73, '2024-03-04 10:00:18.353386+00', 1, 0, 'completed', 'waiting-steps', NULL, 9, 'deda6e89-ecd4-4b9e-acf8-a01547f7ac6a', 'alive', '2024-03-04 10:00:18.250811+00', '"text"', NULL, NULL, NULL, NULL),
	(75, '2024-03-04 10:00:18.392029+00', 1, 0, 'completed', 'spawned-steps', NULL, 11, '4c1b2cf2-fcf9-4928-a03a-b38c31aece49', 'alive', '2024-03-04 10:00:18.333489+00', NULL, NULL, NULL, NULL, NULL);

INSERT INTO dibs.flyway_schema_history VALUES
	(0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"dibs"', NULL, 'postgres', '2024-03-04 10:00:05.656072', 0, true),
	(1, '1', 'jobs', 'SQL', 'db/migration/V1__jobs.sql', 648884154, 'postgres', '2024-03-04 10:00:05.656072', 86, true),
	(2, '2', 'ledger', 'SQL', 'db/migration/V2__ledger.sql', 443327550, 'postgres', '2024-03-04 10:00:05.656072', 34, true),
	(3, '3', 'schedules', 'SQL', 'db/migration/V3__schedules.sql', -1836879724, 'postgres', '2024-03-04 10:00:05.656072', 8, true),
	(4, '4', 'workflows', 'SQL', 'db/migration/V4__workflows.sql', -2106925285, 'postgres', '2024-03-04 10:00:05.656072', 51, true),
	(5, '5', 'guard', 'SQL', 'db/migration/V5__guard.sql', 1007027725, 'postgres', '2024-03-04 10:00:05.656072', 37, true),
	(6, '6', 'operating jobs', 'SQL', 'db/migration/V6__operating_jobs.sql', -786602588, 'postgres', '2024-03-04 10:00:05.656072', 49, true),
	(7, '7', 'operating', 'SQL', 'db/migration/V7__operating.sql', 156996367, 'postgres', '2024-03-04 10:00:05.656072', 34, true),
	(8, '8', 'waiting workflows', 'SQL', 'db/migration/V8__waiting_workflows.sql', -1784562800, 'postgres', '2024-03-04 10:00:05.656072', 32, true),
	(9, '9', 'ledger history', 'SQL', 'db/migration/V9__ledger_history.sql', -1322903791, 'postgres', '2024-03-04 10:00:05.656072', 20, true),
	(10, '10', 'moving', 'SQL', 'db/migration/V10__moving.sql', -182128436, 'postgres', '2024-03-04 10:00:05.656072', 0, true);

INSERT INTO dibs.guard_mark VALUES
	('2024-03-04 10:00:10.122637+00', '0/17045F8', '766', '766');

INSERT INTO dibs.guard_round VALUES
	(true, '2024-03-04 10:00:10.130195+00', '{"role": "postgres", "tables": [], "prepared": [], "replicas": [], "sees_all": true, "durability": {"standbys": 0, "names_standby": false, "synchronous_commit": "on"}, "lock_waits": [], "connections": {"used": 2, "allowed": 97, "limit_of": "the server"}, "observed_at": 1709546410.101305, "transactions": []}');

INSERT INTO dibs.job VALUES
	(1, '2024-03-04 10:00:08.054057+00', '2024-03-04 10:00:08.054057+00', 0, 79, 'mail', '{"to": "completed", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'completed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, '2024-03-04 10:00:08.102129+00', '2024-03-04 10:00:08.102129+00', 0, 70, 'mail', '{"to": "failed", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'failed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, '2024-03-04 10:00:08.133314+00', '2024-03-04 10:00:08.133314+00', 0, 88, 'mail', '{"to": "cancel-asked", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'cancel-asked', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(4, '2024-03-04 10:00:08.167453+00', '2024-03-04 10:00:08.167453+00', 0, 73, 'mail', '{"to": "running", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(5, '2024-03-04 10:00:08.185927+00', '2024-03-04 10:00:08.185927+00', 0, 79, 'mail', '{"to": "abandoned", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'abandoned', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(6, '2024-03-04 10:00:08.201527+00', '2024-03-04 10:00:08.201527+00', 0, 76, 'mail', '{"to": "retrying", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(8, '2024-03-04 10:00:08.399469+00', '2024-03-04 10:00:08.399469+00', 0, 22, 'mail', 'null', NULL, NULL, 'follow-up', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL),
	(7, '2024-03-04 10:00:08.218979+00', '2024-03-04 10:00:08.218979+00', 0, 76, 'mail', '{"to": "released", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'released', NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL),
	(9, '2024-03-04 10:00:08.554734+00', '2024-03-04 10:00:08.554734+00', 0, 22, 'mail', 'null', NULL, NULL, 'cancelled', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(10, '2024-03-04 10:00:08.577282+00', '2024-03-04 10:00:08.577282+00', 7, 47, 'mail', '{"n":1.10,"big":123456789012345678901234567890}', 9, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(11, '2024-03-04 10:00:08.59282+00', '2999-01-01 00:00:00+00', 0, 18, 'mail', 'null', NULL, NULL, 'far-off', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(12, '2024-03-04 10:00:08.613983+00', '2024-03-04 10:00:08.613983+00', 0, 160, 'mail', '{"a": 1, "b": [2]}', NULL, NULL, 'sha256:0855bfc20eb6cfaa4be7d6b510c63dd22997718bddadcb1a4915cec3a16145b9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(13, '2024-03-04 10:00:08.620035+00', '2024-03-04 10:00:08.620035+00', 0, 12, 'mail', 'null', NULL, NULL, 'once', '1970-01-01 00:00:00+00', '2069-12-07 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(14, '2024-03-04 10:00:08.678102+00', '2024-03-04 10:00:08.678102+00', -1, 21, 'mail', '{"from": "sql"}', NULL, NULL, 'sql', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(15, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '0', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(16, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '0', NULL, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(17, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '0', NULL, 'c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(18, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '1', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(19, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '1', NULL, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(20, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '1', NULL, 'c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(21, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '2', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(22, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '2', NULL, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(23, '2024-03-04 10:00:08.718472+00', '2024-03-04 10:00:08.718472+00', 0, 3, 'ordered', '2', NULL, 'c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(24, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '0', NULL, 't0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(25, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '1', NULL, 't1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(26, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '2', NULL, 't2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(27, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '3', NULL, 't3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(28, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '4', NULL, 't0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(29, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '5', NULL, 't1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(30, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '6', NULL, 't2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(31, '2024-03-04 10:00:08.82222+00', '2024-03-04 10:00:08.82222+00', 0, 5, 'capped', '7', NULL, 't3', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(32, '2024-03-04 10:00:08.860732+00', '2024-03-04 10:00:08.860732+00', 0, 7, 'paused', '"waits"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(33, '2024-03-04 10:00:08.868921+00', '2024-03-04 10:00:08.868921+00', 0, 10, 'short-lived', 'null', NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(34, '2024-03-04 10:00:10.184005+00', '2024-03-04 10:00:10.184005+00', 0, 4, 'resting', 'null', NULL, NULL, NULL, '2024-03-04 10:00:10+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(35, '2024-03-04 10:00:10.235182+00', '2024-03-04 10:00:10.235182+00', 0, 229, 'running-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(36, '2024-03-04 10:00:10.263657+00', '2024-03-04 10:00:10.263657+00', 1, 267, 'running-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(37, '2024-03-04 10:00:10.263657+00', '2024-03-04 10:00:10.263657+00', 0, 279, 'running-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(38, '2024-03-04 10:00:10.279902+00', '2024-03-04 10:00:10.279902+00', 0, 231, 'completed-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(39, '2024-03-04 10:00:10.297993+00', '2024-03-04 10:00:10.297993+00', 1, 271, 'completed-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(40, '2024-03-04 10:00:10.297993+00', '2024-03-04 10:00:10.297993+00', 0, 283, 'completed-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(41, '2024-03-04 10:00:10.307659+00', '2024-03-04 10:00:10.307659+00', 0, 229, 'undoing-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(42, '2024-03-04 10:00:10.329628+00', '2024-03-04 10:00:10.329628+00', 1, 267, 'undoing-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(43, '2024-03-04 10:00:10.329628+00', '2024-03-04 10:00:10.329628+00', 0, 279, 'undoing-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(44, '2024-03-04 10:00:10.341255+00', '2024-03-04 10:00:10.341255+00', 0, 227, 'stuck-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(45, '2024-03-04 10:00:10.354417+00', '2024-03-04 10:00:10.354417+00', 1, 263, 'stuck-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(46, '2024-03-04 10:00:10.354417+00', '2024-03-04 10:00:10.354417+00', 0, 275, 'stuck-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(47, '2024-03-04 10:00:10.370039+00', '2024-03-04 10:00:10.370039+00', 0, 228, 'undone-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(48, '2024-03-04 10:00:10.38649+00', '2024-03-04 10:00:10.38649+00', 1, 265, 'undone-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(49, '2024-03-04 10:00:10.38649+00', '2024-03-04 10:00:10.38649+00', 0, 277, 'undone-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(50, '2024-03-04 10:00:10.394638+00', '2024-03-04 10:00:10.394638+00', 0, 231, 'cancelled-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(51, '2024-03-04 10:00:10.407684+00', '2024-03-04 10:00:10.407684+00', 1, 271, 'cancelled-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '2024-03-04 10:00:10.407684+00', '2024-03-04 10:00:10.407684+00', 0, 283, 'cancelled-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(53, '2024-03-04 10:00:10.445322+00', '2024-03-04 10:00:10.445322+00', 0, 298, 'completed-steps', '{"do": "ship"}', 2, NULL, NULL, NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(54, '2024-03-04 10:00:10.516063+00', '2024-03-04 10:00:10.516063+00', 0, 258, 'cancelled-undo', '{"undo": "reserve"}', 1, NULL, NULL, NULL, NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(55, '2024-03-04 10:00:10.565712+00', '2024-03-04 10:00:10.565712+00', 1, 232, 'undoing-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '2024-03-04 10:00:10.606221+00', '2024-03-04 10:00:10.606221+00', 1, 230, 'stuck-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '2024-03-04 10:00:10.637913+00', '2024-03-04 10:00:10.637913+00', 1, 231, 'undone-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(58, '2024-03-04 10:00:10.676382+00', '2024-03-04 10:00:10.676382+00', 0, 228, 'stuck-undo', '{"undo": "pack"}', 1, NULL, NULL, NULL, NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(59, '2024-03-04 10:00:10.739079+00', '2024-03-04 10:00:10.739079+00', 0, 229, 'undone-undo', '{"undo": "pack"}', 1, NULL, NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(60, '2024-03-04 10:00:10.76026+00', '2024-03-04 10:00:10.76026+00', 0, 252, 'undone-undo', '{"undo": "reserve"}', 1, NULL, NULL, NULL, NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(65, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '0', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(61, '2024-03-04 10:00:17.807143+00', '2024-03-04 10:00:17.807143+00', 0, 109, 'long', 'null', NULL, NULL, 'running', NULL, NULL, NULL, 'ended', NULL, NULL, '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01', NULL, 2, 23),
	(66, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '1', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(62, '2024-03-04 10:00:17.892243+00', '2024-03-04 10:00:17.892243+00', 0, 109, 'long', 'null', NULL, NULL, 'snoozed', NULL, NULL, NULL, 'ended', true, NULL, '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01', NULL, 2, 23),
	(63, '2024-03-04 10:00:17.991126+00', '2024-03-04 11:00:18.015695+00', 0, 7, 'debounced', '2', NULL, NULL, 'doc', NULL, NULL, NULL, 'started', NULL, NULL, NULL, NULL, NULL, NULL),
	(67, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '2', NULL, 'a', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(68, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '3', NULL, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(69, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '4', NULL, 'b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(70, '2024-03-04 10:00:18.057802+00', '2024-03-04 10:00:18.057802+00', 0, 3, 'fair', '5', NULL, 'c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(71, '2024-03-04 10:00:18.138624+00', '2024-03-04 10:00:18.138624+00', 0, 4, 'lone', 'null', NULL, NULL, NULL, '2024-03-04 10:00:18.138538+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(72, '2024-03-04 10:00:18.183624+00', '2024-03-04 10:00:18.183624+00', 0, 198, 'held-steps', 'null', 1, NULL, NULL, NULL, NULL, 8, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(73, '2024-03-04 10:00:18.24122+00', '2024-03-04 10:00:18.24122+00', 0, 198, 'waiting-steps', 'null', 1, NULL, NULL, NULL, NULL, 9, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(74, '2024-03-04 10:00:18.286897+00', '2024-03-04 10:00:18.286897+00', 0, 198, 'signalled-steps', 'null', 1, NULL, NULL, NULL, NULL, 10, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(75, '2024-03-04 10:00:18.326576+00', '2024-03-04 10:00:18.326576+00', 0, 198, 'spawned-steps', 'null', 1, NULL, NULL, NULL, NULL, 11, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(76, '2024-03-04 10:00:18.39235+00', '2024-03-04 10:00:18.39235+00', 0, 224, 'spawned-steps', 'null', NULL, NULL, NULL, NULL, NULL, 11, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO dibs.job_key VALUES
	('-infinity', 'infinity', 1, 'mail', 'completed'),
	('-infinity', 'infinity', 2, 'mail', 'failed'),
	('-infinity', 'infinity', 3, 'mail', 'cancel-asked'),
	('-infinity', 'infinity', 4, 'mail', 'running'),
	('-infinity', 'infinity', 5, 'mail', 'abandoned'),
	('-infinity', 'infinity', 6, 'mail', 'retrying'),
	('-infinity', 'infinity', 7, 'mail', 'released'),
	('-infinity', 'infinity', 8, 'mail', 'follow-up'),
	('-infinity', 'infinity', 9, 'mail', 'cancelled'),
	('-infinity', 'infinity', 11, 'mail', 'far-off'),
	('-infinity', 'infinity', 12, 'mail', 'sha256:0855bfc20eb6cfaa4be7d6b510c63dd22997718bddadcb1a4915cec3a16145b9'),
	('1970-01-01 00:00:00+00', '2069-12-07 00:00:00+00', 13, 'mail', 'once'),
	('-infinity', 'infinity', 14, 'mail', 'sql'),
	('-infinity', 'infinity', 33, 'short-lived', 'old'),
	('-infinity', 'infinity', 61, 'long', 'running'),
	('-infinity', 'infinity', 62, 'long', 'snoozed'),
	('-infinity', 'infinity', 63, 'debounced', 'doc');

INSERT INTO dibs.lane VALUES
	('cappedt2', 'capped', 0, -1709546408822220, -30, NULL),
	('cappedt0', 'capped', 0, -1709546408822220, -28, NULL),
	('cappedt1', 'capped', 0, -1709546408822220, -29, NULL),
	('orderedb', 'ordered', 0, 1709546408718472, 19, NULL),
	('fairc', 'fair', 0, 1, 70, NULL),
	('fairb', 'fair', 0, 1, 68, NULL),
	('faira', 'fair', 0, 2, 1, NULL);

INSERT INTO dibs.lane_change VALUES
	('running-steps', 1, '{running-stepswarehouse}', false),
	('completed-steps', 1, '{completed-stepswarehouse}', false),
	('undoing-steps', 1, '{undoing-stepswarehouse}', false),
	('stuck-steps', 1, '{stuck-stepswarehouse}', false),
	('undone-steps', 1, '{undone-stepswarehouse}', false),
	('cancelled-steps', 1, '{cancelled-stepswarehouse}', false),
	('completed-steps', 1, '{completed-stepswarehouse}', true),
	('cancelled-steps', 1, '{cancelled-stepswarehouse}', false),
	('undoing-steps', 1, '{undoing-stepswarehouse}', true),
	('stuck-steps', 1, '{stuck-stepswarehouse}', true),
	('undone-steps', 1, '{undone-stepswarehouse}', true),
	('fair', 1, '{faira}', false),
	('fair', 1, '{faira}', true);

INSERT INTO dibs."position" VALUES
	('fees', 'USD', 'fees
usd', false, 0),
	('fund', 'ETH', 'fund
eth', true, 3),
	('fund', 'SOL', 'fund
sol', false, 0),
	('savings', 'ACME', 'savings
acme', false, 0),
	('savings', 'Nestlé', 'savings
nestlé', false, 0),
	('coins', 'BTC', 'coins
btc', true, 0),
	('wallet', 'LTC', 'wallet
ltc', false, 0),
	('shares', 'ACME', 'shares
acme', false, 2);

INSERT INTO dibs.queue VALUES
	('mail', 300000, 3, 1, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('ordered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('capped', NULL, NULL, NULL, NULL, 'newest', NULL, 3, 2, 1, NULL, NULL, 4, 3600000, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('paused', NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, 'skip', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('long', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, 'alerts', 3153600000000),
	('debounced', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('fair', NULL, NULL, NULL, NULL, 'fair', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('held-steps', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('waiting-steps', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('signalled-steps', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('spawned-steps', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO dibs.rate_log VALUES
	('2024-03-04 10:00:08.828518+00', 0, 1, 'capped');

INSERT INTO dibs.ready VALUES
	(8, '2024-03-04 10:00:08.399469+00', 0, 22, 0, 0, 'mail', NULL, NULL, NULL),
	(6, '2024-03-04 11:00:08.509923+00', 0, 76, 1, 0, 'mail', NULL, NULL, NULL),
	(7, '2024-03-04 10:00:08.5416+00', 0, 76, 0, 0, 'mail', NULL, NULL, NULL),
	(10, '2024-03-04 10:00:08.577282+00', 7, 47, 0, 0, 'mail', NULL, 9, NULL),
	(11, '2999-01-01 00:00:00+00', 0, 18, 0, 0, 'mail', NULL, NULL, NULL),
	(12, '2024-03-04 10:00:08.613983+00', 0, 160, 0, 0, 'mail', NULL, NULL, NULL),
	(13, '2024-03-04 10:00:08.620035+00', 0, 12, 0, 0, 'mail', NULL, NULL, NULL),
	(14, '2024-03-04 10:00:08.678102+00', -1, 21, 0, 0, 'mail', NULL, NULL, NULL),
	(18, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'ordereda', NULL, NULL),
	(19, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'orderedb', NULL, NULL),
	(20, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'orderedc', NULL, NULL),
	(21, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'ordereda', NULL, NULL),
	(22, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'orderedb', NULL, NULL),
	(23, '2024-03-04 10:00:08.718472+00', 0, 3, 0, 0, 'ordered', 'orderedc', NULL, NULL),
	(24, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt0', NULL, NULL),
	(25, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt1', NULL, NULL),
	(26, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt2', NULL, NULL),
	(27, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt3', NULL, NULL),
	(28, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt0', NULL, NULL),
	(29, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt1', NULL, NULL),
	(30, '2024-03-04 10:00:08.82222+00', 0, 5, 0, 0, 'capped', 'cappedt2', NULL, NULL),
	(32, '2024-03-04 10:00:08.860732+00', 0, 7, 0, 0, 'paused', NULL, NULL, NULL),
	(34, '2024-03-04 10:00:10.184005+00', 0, 4, 0, 0, 'resting', NULL, NULL, NULL),
	(37, '2024-03-04 10:00:10.263657+00', 0, 279, 0, 0, 'running-steps', 'running-stepswarehouse', 2, 1),
	(54, '2024-03-04 10:00:10.516063+00', 0, 258, 0, 0, 'cancelled-undo', NULL, 1, 6),
	(62, '2024-03-04 11:00:17.953355+00', 0, 109, 0, 0, 'long', NULL, NULL, NULL),
	(63, '2024-03-04 11:00:18.015695+00', 0, 7, 0, 0, 'debounced', NULL, NULL, NULL),
	(66, '2024-03-04 10:00:18.057802+00', 0, 3, 0, 0, 'fair', 'faira', NULL, NULL),
	(67, '2024-03-04 10:00:18.057802+00', 0, 3, 0, 0, 'fair', 'faira', NULL, NULL),
	(68, '2024-03-04 10:00:18.057802+00', 0, 3, 0, 0, 'fair', 'fairb', NULL, NULL),
	(69, '2024-03-04 10:00:18.057802+00', 0, 3, 0, 0, 'fair', 'fairb', NULL, NULL),
	(70, '2024-03-04 10:00:18.057802+00', 0, 3, 0, 0, 'fair', 'fairc', NULL, NULL),
	(71, '2024-03-04 10:00:18.138624+00', 0, 4, 0, 0, 'lone', NULL, NULL, NULL),
	(76, '2024-03-04 10:00:18.39235+00', 0, 224, 0, 0, 'spawned-steps', NULL, NULL, 11);

INSERT INTO dibs.revision VALUES
	(true, 2, 1);

INSERT INTO dibs.schedule VALUES
	('nightly', 4, '30 2 * * *', NULL, 'Europe/Berlin', 'latest', false, 'nightly', '{"report": 1}', 2, 4, 'g', '2024-03-04 10:00:08.911067+00', '2024-03-05 01:30:00+00', NULL, NULL, NULL, 'allow', 0),
	('yearly', 6, '0 0 1 1 *', NULL, 'UTC', 'all', false, 'yearly', NULL, 0, NULL, NULL, '2024-03-04 10:00:08.94315+00', '2025-01-01 00:00:00+00', NULL, NULL, NULL, 'allow', 0),
	('resting', 7, NULL, 1000, 'UTC', 'latest', true, 'resting', NULL, 0, NULL, NULL, '2024-03-04 10:00:10.20326+00', NULL, '2024-03-04 10:00:10+00', 34, NULL, 'allow', 0),
	('lone', 8, '0 0 1 1 *', NULL, 'UTC', 'latest', false, 'lone', NULL, 0, NULL, NULL, '2024-03-04 10:00:18.120963+00', '2024-03-04 10:00:18.120963+00', '2024-03-04 10:00:18.138538+00', 71, NULL, 'skip', 0);

INSERT INTO dibs.transaction VALUES
	(1, 1, '2024-03-04 10:00:08.391684+00', '2024-03-04', 'fees', 'USD', 'buy', 0.1, 1, NULL, 0, 0, NULL, NULL, NULL, NULL),
	(2, 1, '2024-03-04 10:00:10.799203+00', '2024-01-02', 'fund', 'ETH', 'buy', 3, 1000.1, 1000.11, 0.5, 0.45, 'a', NULL, NULL, NULL),
	(3, 2, '2024-03-04 10:00:10.829098+00', '2024-01-03', 'fund', 'ETH', 'buy', 7.000000000000000000000001, 1200.7, 1200.71, 0.5, 0.45, 'b', NULL, NULL, NULL),
	(4, 3, '2024-03-04 10:00:10.836075+00', '2024-01-03', 'fund', 'ETH', 'sell', 1, 1500.3, 1500.31, 0.5, 0.45, 'c', NULL, NULL, NULL),
	(5, 4, '2024-03-04 10:00:10.846351+00', '2024-01-09', 'fund', 'ETH', 'buy', 1, 900.9, 900.91, 0.5, 0.45, 'd', NULL, NULL, NULL),
	(6, 1, '2024-03-04 10:00:10.96826+00', '2024-02-01', 'fund', 'SOL', 'buy', 3, 33.333333333333333333333333, NULL, 0, 0, NULL, NULL, NULL, NULL),
	(7, 1, '2024-03-04 10:00:12.719226+00', '2023-02-02', 'savings', 'ACME', 'buy', 2000, 1.5, NULL, 0, 0, 'csv-077ec8b7a64582fc4959fa31-1', NULL, NULL, NULL),
	(8, 2, '2024-03-04 10:00:12.719226+00', '2023-02-02', 'savings', 'ACME', 'buy', 2000, 1.5, NULL, 0, 0, 'csv-077ec8b7a64582fc4959fa31-2', NULL, NULL, NULL),
	(10, 3, '2024-03-04 10:00:12.719226+00', '2023-03-25', 'savings', 'ACME', 'sell', 500, 3, NULL, 1.5, 0, 'csv-f1d993613f2bd140a785fee4-1', NULL, NULL, NULL),
	(9, 1, '2024-03-04 10:00:12.719637+00', '2023-02-14', 'savings', 'Nestlé', 'buy', 10.5, 101.25, NULL, 0.99, 0, 'csv-2ac8de1e3b74f76e7dc52544-1', NULL, NULL, NULL),
	(11, 1, '2024-03-04 10:00:14.967343+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.5, 28000.1, 25400, 12.5, 11.3, 'csv-f5a25f232bebde28a76bc7c3-1', NULL, NULL, NULL),
	(12, 2, '2024-03-04 10:00:14.967343+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.25, 28100, 25500, 0, 0, 'csv-4da1224c17d807e7defc5e83-1', NULL, NULL, NULL),
	(13, 3, '2024-03-04 10:00:14.967343+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.25, 28100, 25500, 0, 0, 'csv-4da1224c17d807e7defc5e83-2', NULL, NULL, NULL),
	(14, 4, '2024-03-04 10:00:14.967343+00', '2023-06-10', 'coins', 'BTC', 'sell', 0.3, 30000, 27300, 4, 3.6, 'csv-db23c53ea8375c7b93be6e30-1', NULL, NULL, NULL),
	(15, 1, '2024-03-04 10:00:17.404039+00', '2023-09-02', 'wallet', 'LTC', 'buy', 10, 80, NULL, 5, 0, 'csv-442d053f03b837e51ea781b9-1', NULL, NULL, NULL),
	(16, 2, '2024-03-04 10:00:17.404039+00', '2023-09-09', 'wallet', 'LTC', 'buy', 3, 33.33, NULL, 0, 0, 'csv-f4a7ec069f1c2233d09e0896-1', NULL, NULL, NULL),
	(17, 3, '2024-03-04 10:00:17.404039+00', '2023-09-16', 'wallet', 'LTC', 'withdrawal', 4, 0, NULL, 0, 0, 'csv-5c48c1a9b136a730c0cece09-1', NULL, NULL, NULL),
	(18, 4, '2024-03-04 10:00:17.404039+00', '2023-10-01', 'wallet', 'LTC', 'sell', 1, 90, NULL, 1, 0, 'csv-2388a32cbd83c424b3dc48e4-1', NULL, NULL, NULL),
	(19, 1, '2024-03-04 10:00:18.413704+00', '2024-01-05', 'shares', 'ACME', 'buy', 3, 33.333333333333333333333333, NULL, 0, 0, 'first', 100, NULL, NULL),
	(20, 2, '2024-03-04 10:00:18.425115+00', '2024-01-03', 'shares', 'ACME', 'buy', 2, 30, NULL, 0, 0, 'forgotten', NULL, NULL, 'found in an old statement'),
	(21, 3, '2024-03-04 10:00:18.435423+00', '2024-01-10', 'shares', 'ACME', 'split', 45, 0, NULL, 0, 0, 'split', NULL, NULL, NULL),
	(22, 4, '2024-03-04 10:00:18.443028+00', '2024-01-12', 'shares', 'ACME', 'withdrawal', 5, 0, NULL, 0, 0, 'out', NULL, NULL, NULL),
	(23, 5, '2024-03-04 10:00:18.45407+00', '2024-01-20', 'shares', 'ACME', 'sell', 7, 7.142857142857142857142857, NULL, 1, 0, 'sold', 50, NULL, NULL),
	(24, 6, '2024-03-04 10:00:18.462251+00', '2024-01-15', 'shares', 'ACME', 'buy', 1, 4, NULL, 0, 0, 'late', NULL, NULL, 'settled late');

INSERT INTO dibs.workflow OVERRIDING SYSTEM VALUE VALUES
	(8, '2024-03-04 10:00:18.183269+00', NULL, NULL, 3, 0, 'held', 'review', 'held', NULL, 'held-steps', 'null', true, NULL),
	(1, '2024-03-04 10:00:10.232236+00', NULL, NULL, 4, 2, 'running', 'order', 'running', NULL, 'running-steps', '{"order": "running"}', false, NULL),
	(9, '2024-03-04 10:00:18.240953+00', NULL, NULL, 3, 1, 'running', 'review', 'waiting', NULL, 'waiting-steps', 'null', true, NULL),
	(11, '2024-03-04 10:00:18.326366+00', NULL, NULL, 4, 1, 'running', 'review', 'spawned', NULL, 'spawned-steps', 'null', true, NULL),
	(2, '2024-03-04 10:00:10.279696+00', '2024-03-04 10:00:10.472832+00', NULL, 4, 0, 'completed', 'order', 'completed', NULL, 'completed-steps', '{"order": "completed"}', false, NULL),
	(6, '2024-03-04 10:00:10.394454+00', NULL, 54, 4, 0, 'undoing', 'order', 'cancelled', NULL, 'cancelled-steps', '{"order": "cancelled"}', false, NULL),
	(3, '2024-03-04 10:00:10.30749+00', NULL, 55, 4, 0, 'undoing', 'order', 'undoing', 'charge', 'undoing-steps', '{"order": "undoing"}', false, NULL),
	(4, '2024-03-04 10:00:10.340981+00', NULL, 58, 4, 0, 'stuck', 'order', 'stuck', 'charge', 'stuck-steps', '{"order": "stuck"}', false, NULL),
	(5, '2024-03-04 10:00:10.36969+00', '2024-03-04 10:00:10.774839+00', NULL, 4, 0, 'undone', 'order', 'undone', 'charge', 'undone-steps', '{"order": "undone"}', false, NULL),
	(10, '2024-03-04 10:00:18.286659+00', NULL, NULL, 3, 1, 'running', 'review', 'signalled', NULL, 'signalled-steps', 'null', true, NULL);

INSERT INTO dibs.workflow_signal VALUES
	(8, 3153600000000, NULL, NULL, 2, false, 'pending', NULL, NULL),
	(11, 3153600000000, NULL, NULL, 2, false, 'pending', NULL, NULL),
	(9, 3153600000000, '2124-02-09 10:00:18.354188+00', NULL, 2, false, 'waiting', NULL, NULL),
	(10, 3153600000000, NULL, NULL, 2, true, 'pending', '"early"', NULL);

INSERT INTO dibs.workflow_step VALUES
	(1, NULL, NULL, NULL, 0, 4, 2, NULL, 2, 1, 'ship', 'running-steps', NULL, 'running-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}', NULL),
	(1, 35, NULL, 1, 0, 1, 0, NULL, 2, 1, 'reserve', 'running-steps', NULL, 'running-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}', NULL),
	(1, 36, NULL, NULL, 41, 2, 0, 1, 2, 1, 'charge', 'running-steps', NULL, 'running-undo', NULL, '{1}', '{4}', NULL, '{"undo": "charge"}', NULL),
	(1, 37, NULL, NULL, 41, 3, 0, NULL, 2, 1, 'pack', 'running-steps', 'warehouse', 'running-undo', NULL, '{1}', '{4}', NULL, '{"undo": "pack"}', NULL),
	(2, 38, NULL, 2, 0, 1, 0, NULL, 2, 1, 'reserve', 'completed-steps', NULL, 'completed-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}', NULL),
	(3, 41, NULL, 3, 0, 1, 0, NULL, 2, 1, 'reserve', 'undoing-steps', NULL, 'undoing-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}', NULL),
	(4, 44, NULL, 4, 0, 1, 0, NULL, 2, 1, 'reserve', 'stuck-steps', NULL, 'stuck-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}', NULL),
	(2, 39, NULL, 7, 43, 2, 0, 1, 2, 1, 'charge', 'completed-steps', NULL, 'completed-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "charge"}', NULL),
	(5, 48, 57, 17, 40, 2, 0, 1, 2, 1, 'charge', 'undone-steps', NULL, 'undone-undo', 'unknown', '{1}', '{4}', NULL, NULL, NULL),
	(2, 40, NULL, 8, 43, 3, 0, NULL, 2, 1, 'pack', 'completed-steps', 'warehouse', 'completed-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "pack"}', NULL),
	(4, 46, 58, 14, 39, 3, 0, NULL, 2, 1, 'pack', 'stuck-steps', 'warehouse', 'stuck-undo', 'completed', '{1}', '{4}', NULL, NULL, NULL),
	(2, 53, NULL, 9, 76, 4, 0, NULL, 2, 1, 'ship', 'completed-steps', NULL, 'completed-undo', 'completed', '{2,3}', '{}', NULL, '{"undo": "ship"}', NULL),
	(3, 43, NULL, 12, 41, 3, 0, NULL, 2, 1, 'pack', 'undoing-steps', 'warehouse', 'undoing-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "pack"}', NULL),
	(3, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'undoing-steps', NULL, 'undoing-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}', NULL),
	(5, 49, 59, 16, 40, 3, 0, NULL, 2, 1, 'pack', 'undone-steps', 'warehouse', 'undone-undo', 'completed', '{1}', '{4}', NULL, NULL, NULL),
	(3, 42, 55, 13, 41, 2, 0, 1, 2, 1, 'charge', 'undoing-steps', NULL, 'undoing-undo', 'unknown', '{1}', '{4}', NULL, NULL, NULL),
	(4, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'stuck-steps', NULL, 'stuck-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}', NULL),
	(5, 47, 60, 5, 0, 1, 0, NULL, 2, 1, 'reserve', 'undone-steps', NULL, 'undone-undo', 'completed', '{}', '{2,3}', NULL, NULL, NULL),
	(4, 45, 56, 15, 39, 2, 0, 1, 2, 1, 'charge', 'stuck-steps', NULL, 'stuck-undo', 'unknown', '{1}', '{4}', NULL, NULL, NULL),
	(6, NULL, NULL, NULL, 0, 4, 2, NULL, 2, 1, 'ship', 'cancelled-steps', NULL, 'cancelled-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}', NULL),
	(6, 51, NULL, 10, 43, 2, 0, 1, 2, 1, 'charge', 'cancelled-steps', NULL, 'cancelled-undo', NULL, '{1}', '{4}', NULL, '{"undo": "charge"}', NULL),
	(6, 52, NULL, 11, 43, 3, 0, NULL, 2, 1, 'pack', 'cancelled-steps', 'warehouse', 'cancelled-undo', NULL, '{1}', '{4}', NULL, '{"undo": "pack"}', NULL),
	(6, 50, 54, 6, 0, 1, 0, NULL, 2, 1, 'reserve', 'cancelled-steps', NULL, 'cancelled-undo', 'completed', '{}', '{2,3}', NULL, NULL, NULL),
	(5, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'undone-steps', NULL, 'undone-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}', NULL),
	(8, NULL, NULL, NULL, 0, 2, 1, NULL, NULL, NULL, 'approve', NULL, NULL, NULL, NULL, '{1}', '{3}', NULL, NULL, NULL),
	(8, NULL, NULL, NULL, 0, 3, 1, NULL, NULL, NULL, 'publish', 'held-steps', NULL, NULL, NULL, '{2}', '{}', NULL, NULL, NULL),
	(9, NULL, NULL, NULL, 0, 3, 1, NULL, NULL, NULL, 'publish', 'waiting-steps', NULL, NULL, NULL, '{2}', '{}', NULL, NULL, NULL),
	(10, NULL, NULL, NULL, 0, 2, 1, NULL, NULL, NULL, 'approve', NULL, NULL, NULL, NULL, '{1}', '{3}', NULL, NULL, NULL),
	(10, NULL, NULL, NULL, 0, 3, 1, NULL, NULL, NULL, 'publish', 'signalled-steps', NULL, NULL, NULL, '{2}', '{}', NULL, NULL, NULL),
	(10, 74, NULL, NULL, 0, 1, 0, NULL, 1, NULL, 'draft', 'signalled-steps', NULL, NULL, NULL, '{}', '{2}', NULL, NULL, NULL),
	(11, NULL, NULL, NULL, 0, 3, 1, NULL, NULL, NULL, 'publish', 'spawned-steps', NULL, NULL, NULL, '{2}', '{}', NULL, NULL, NULL),
	(8, 72, NULL, 18, 0, 1, 0, NULL, 1, NULL, 'draft', 'held-steps', NULL, NULL, 'unknown', '{}', '{2}', NULL, NULL, NULL),
	(9, 73, NULL, 19, 0, 1, 0, NULL, 1, NULL, 'draft', 'waiting-steps', NULL, NULL, 'completed', '{}', '{2}', NULL, NULL, NULL),
	(9, NULL, NULL, NULL, 20, 2, 0, NULL, NULL, NULL, 'approve', NULL, NULL, NULL, NULL, '{1}', '{3}', NULL, NULL, NULL),
	(11, 75, NULL, 20, 0, 1, 0, NULL, 1, NULL, 'draft', 'spawned-steps', NULL, NULL, 'completed', '{}', '{2,4}', NULL, NULL, NULL),
	(11, NULL, NULL, NULL, 18, 2, 1, NULL, NULL, NULL, 'approve', NULL, NULL, NULL, NULL, '{1,4}', '{3}', NULL, NULL, NULL),
	(11, 76, NULL, NULL, 18, 4, 0, NULL, NULL, NULL, 'proofread', 'spawned-steps', NULL, NULL, NULL, '{1}', '{2}', NULL, NULL, NULL);

SELECT pg_catalog.setval('dibs.claim_serial', 31, true);

SELECT pg_catalog.setval('dibs.job_id', 76, true);

SELECT pg_catalog.setval('dibs.lane_turn', 2, true);

SELECT pg_catalog.setval('dibs.schedule_version_seq', 8, true);

SELECT pg_catalog.setval('dibs.transaction_id_seq', 24, true);

SELECT pg_catalog.setval('dibs.workflow_id_seq', 11, true);

SELECT pg_catalog.setval('dibs.workflow_step_ending', 20, true);

ALTER TABLE ONLY dibs.attempt
    ADD CONSTRAINT attempt_pkey PRIMARY KEY (job_id, attempt);

ALTER TABLE ONLY dibs.balance_checkpoint
    ADD CONSTRAINT balance_checkpoint_pkey PRIMARY KEY (account, token, last_place);

ALTER TABLE ONLY dibs.balance
    ADD CONSTRAINT balance_pkey PRIMARY KEY (account, token, date);

ALTER TABLE ONLY dibs.checkpoint
    ADD CONSTRAINT checkpoint_pkey PRIMARY KEY (job_id, name);

ALTER TABLE ONLY dibs.claim
    ADD CONSTRAINT claim_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY dibs.correction
    ADD CONSTRAINT correction_pkey PRIMARY KEY (transaction_id, number);

ALTER TABLE ONLY dibs.ended
    ADD CONSTRAINT ended_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY dibs.executor_mark
    ADD CONSTRAINT executor_mark_pkey PRIMARY KEY (executor, serial);

ALTER TABLE ONLY dibs.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);

ALTER TABLE ONLY dibs.guard_mark
    ADD CONSTRAINT guard_mark_pkey PRIMARY KEY (marked_at);

ALTER TABLE ONLY dibs.guard_round
    ADD CONSTRAINT guard_round_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY dibs.job_key
    ADD CONSTRAINT job_key_pkey PRIMARY KEY (queue, key, period_start, period_end);

ALTER TABLE ONLY dibs.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (id);

ALTER TABLE ONLY dibs.lane
    ADD CONSTRAINT lane_pkey PRIMARY KEY (lane);

ALTER TABLE ONLY dibs."position"
    ADD CONSTRAINT position_folded_name_key UNIQUE (folded_name);

ALTER TABLE ONLY dibs."position"
    ADD CONSTRAINT position_pkey PRIMARY KEY (account, token);

ALTER TABLE ONLY dibs.prune_mark
    ADD CONSTRAINT prune_mark_pkey PRIMARY KEY (queue, state);

ALTER TABLE ONLY dibs.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY dibs.rate_log
    ADD CONSTRAINT rate_log_pkey PRIMARY KEY (queue, claimed_at, total_before);

ALTER TABLE ONLY dibs.ready
    ADD CONSTRAINT ready_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY dibs.repeated_claim
    ADD CONSTRAINT repeated_claim_pkey PRIMARY KEY (token);

ALTER TABLE ONLY dibs.revision
    ADD CONSTRAINT revision_pkey PRIMARY KEY (single);

ALTER TABLE ONLY dibs.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name);

ALTER TABLE ONLY dibs.transaction
    ADD CONSTRAINT transaction_account_token_key_key UNIQUE (account, token, key);

ALTER TABLE ONLY dibs.transaction
    ADD CONSTRAINT transaction_pkey PRIMARY KEY (id);

ALTER TABLE ONLY dibs.workflow
    ADD CONSTRAINT workflow_pkey PRIMARY KEY (id);

ALTER TABLE ONLY dibs.workflow_remains
    ADD CONSTRAINT workflow_remains_pkey PRIMARY KEY (workflow_id);

ALTER TABLE ONLY dibs.workflow_signal
    ADD CONSTRAINT workflow_signal_pkey PRIMARY KEY (workflow_id, place);

ALTER TABLE dibs.workflow
    ADD CONSTRAINT workflow_state_check CHECK ((state = ANY (ARRAY['running'::text, 'held'::text, 'completed'::text, 'undoing'::text, 'undone'::text, 'stuck'::text]))) NOT VALID;

ALTER TABLE ONLY dibs.workflow_step
    ADD CONSTRAINT workflow_step_pkey PRIMARY KEY (workflow_id, place);

CREATE INDEX attempt_by_time ON dibs.attempt USING btree (queue, ended_at);

CREATE INDEX balance_checkpoint_in_order ON dibs.balance_checkpoint USING btree (account, token, date, last_place);

CREATE INDEX claim_by_executor ON dibs.claim USING btree (executor, serial);

CREATE INDEX claim_by_lane ON dibs.claim USING btree (lane) WHERE (lane IS NOT NULL);

CREATE INDEX claim_by_queue ON dibs.claim USING btree (queue);

CREATE INDEX ended_by_time ON dibs.ended USING btree (queue, state, ended_at);

CREATE INDEX ended_holding_lane ON dibs.ended USING btree (lane, job_id) WHERE ((state = 'failed'::text) AND (lane IS NOT NULL));

CREATE INDEX ended_unsuccessful ON dibs.ended USING btree (state, job_id) WHERE ((state <> 'completed'::text) AND (job_id > 0));

CREATE INDEX executor_mark_by_time ON dibs.executor_mark USING btree (marked_at);

CREATE INDEX flyway_schema_history_s_idx ON dibs.flyway_schema_history USING btree (success);

CREATE INDEX job_by_group ON dibs.job USING btree (group_name, id) WHERE (group_name IS NOT NULL);

CREATE INDEX job_by_parent ON dibs.job USING btree (parent_id, id) WHERE (parent_id IS NOT NULL);

CREATE INDEX job_by_queue ON dibs.job USING btree (queue, id) WHERE (id > 0);

CREATE INDEX job_with_owner ON dibs.job USING btree (queue, owner) WHERE ((owner IS NOT NULL) AND (id > 0));

CREATE INDEX lane_asleep ON dibs.lane USING btree (queue, wake_at) WHERE (wake_at IS NOT NULL);

CREATE INDEX lane_change_by_queue ON dibs.lane_change USING btree (queue);

CREATE INDEX lane_open ON dibs.lane USING btree (queue, priority DESC, sort_due, sort_id) WHERE (priority IS NOT NULL);

CREATE INDEX queue_with_push ON dibs.queue USING btree (name) WHERE (push_url IS NOT NULL);

CREATE INDEX ready_grouped ON dibs.ready USING btree (queue, priority DESC, due_at, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane ON dibs.ready USING btree (lane, priority DESC, due_at, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane_by_due ON dibs.ready USING btree (lane, due_at) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane_by_id ON dibs.ready USING btree (lane, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_retrying ON dibs.ready USING btree (queue, job_id) WHERE ((attempts_used > 0) AND (job_id > 0));

CREATE INDEX ready_ungrouped ON dibs.ready USING btree (queue, priority DESC, due_at, job_id) WHERE (lane IS NULL);

CREATE INDEX repeated_claim_by_time ON dibs.repeated_claim USING btree (repeated_at);

CREATE INDEX schedule_due ON dibs.schedule USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX transaction_by_date ON dibs.transaction USING btree (account, date, id);

CREATE INDEX transaction_by_place ON dibs.transaction USING btree (account, token, place);

CREATE INDEX transaction_in_order ON dibs.transaction USING btree (account, token, date, place);

CREATE INDEX workflow_by_ending ON dibs.workflow USING btree (retention_queue, ended_at) WHERE (ended_at IS NOT NULL);

CREATE UNIQUE INDEX workflow_by_key ON dibs.workflow USING btree (name, key) WHERE (key IS NOT NULL);

CREATE INDEX workflow_by_name ON dibs.workflow USING btree (name, id) WHERE (id > 0);

CREATE INDEX workflow_by_state ON dibs.workflow USING btree (state, id) WHERE (id > 0);

CREATE INDEX workflow_signal_by_timeout ON dibs.workflow_signal USING btree (timeout_at) WHERE (timeout_at IS NOT NULL);

CREATE UNIQUE INDEX workflow_step_by_job ON dibs.workflow_step USING btree (job_id) WHERE (job_id IS NOT NULL);

CREATE UNIQUE INDEX workflow_step_by_undo_job ON dibs.workflow_step USING btree (undo_job_id) WHERE (undo_job_id IS NOT NULL);

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs.correction FOR EACH STATEMENT EXECUTE FUNCTION dibs.refuse_ledger_write('the journal is append-only, so add a correction');

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs.transaction FOR EACH STATEMENT EXECUTE FUNCTION dibs.refuse_ledger_write('the journal is append-only, so add a correction');

CREATE TRIGGER derived BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON dibs.balance FOR EACH STATEMENT WHEN (((pg_trigger_depth() = 0) AND (NOT dibs.is_posting()))) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER derived BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON dibs.balance_checkpoint FOR EACH STATEMENT WHEN (((pg_trigger_depth() = 0) AND (NOT dibs.is_posting()))) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER derived BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs."position" FOR EACH STATEMENT WHEN (((pg_trigger_depth() = 0) AND (NOT dibs.is_posting()))) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER fill_in BEFORE INSERT ON dibs.correction FOR EACH ROW EXECUTE FUNCTION dibs.before_correction();

CREATE TRIGGER move_balance AFTER INSERT ON dibs.transaction FOR EACH ROW WHEN ((NOT dibs.is_posting())) EXECUTE FUNCTION dibs.after_transaction();

CREATE TRIGGER move_balances AFTER INSERT ON dibs.correction FOR EACH ROW EXECUTE FUNCTION dibs.after_correction();

CREATE TRIGGER take_place BEFORE INSERT ON dibs.transaction FOR EACH ROW WHEN (((new.id IS NULL) OR (NOT dibs.is_posting()))) EXECUTE FUNCTION dibs.before_transaction();

REVOKE ALL ON FUNCTION dibs.after_transaction() FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.before_transaction() FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.checkpoint_text(receipt text, name text, value text) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.complete_text(receipt text, result text) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.correct_transaction(p_id bigint, p_reason text, p_void boolean, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.enqueue_text(queue text, payload text, key text, delay interval, run_at timestamp with time zone, priority integer, max_attempts integer, group_name text, once_per interval, key_until text, replace boolean, max_delay interval, traceparent text) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.enqueue_texts(queue text, payloads text[], keys text[], delay interval, run_at timestamp with time zone, priority integer, max_attempts integer, group_names text[], traceparent text) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.fail(receipt text, error text, retry boolean, retry_in interval, no_effect boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION dibs.post_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text, OUT id bigint, OUT created boolean, OUT voided boolean, OUT balance dibs.balance) FROM PUBLIC;
