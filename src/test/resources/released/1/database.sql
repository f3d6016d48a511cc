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
    where name = coalesce(p_queue, name) and coalesce(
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
  from (select * from unnest(p_run_names, p_run_ats) u (name, at) where u.name = any (p_names) order by u.at, u.name) r
  -- OFFSET 0 keeps this a probe for each run, and so keeps the runs in order.
  cross join lateral (select * from dibs.schedule s where s.name = r.name collate "C" offset 0) s;

  if v_runs.names is not null then
    select e.ids into v_ids from dibs.enqueue_jobs(
      p_queues => v_runs.queues, p_payloads => v_runs.payloads, p_priorities => v_runs.priorities,
      p_max_attempts => v_runs.max_attempts, p_groups => v_runs.groups, p_scheduled_fors => v_runs.ats) e;
  end if;

  for v_moved in
    select distinct on (m.name) m.name, m.next_run, r.at, r.id
    from unnest(p_names, p_next_runs) m (name, next_run)
    left join unnest(v_runs.names, v_runs.ats, v_ids) r (name, at, id) on r.name = m.name
    order by m.name, r.at desc
  loop
    update dibs.schedule set
      version = default, error = null,
      fired_through = coalesce(v_moved.at, fired_through),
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
declare
  t record;
  v_from dibs.balance;
begin
  select account, token, place into t from dibs.transaction where id = new.transaction_id;
  select * into v_from from dibs.balance_checkpoint
  where account = t.account and token = t.token and last_place < t.place
  order by last_place desc limit 1;

  delete from dibs.balance_checkpoint
  where account = t.account and token = t.token and last_place >= t.place;
  perform dibs.update_balances(t.account, t.token, v_from);
  return null;
end $$;

CREATE FUNCTION dibs.after_transaction() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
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
    b := dibs.balance_after(
      b, new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee);
    update dibs.balance
    set amount = b.amount, mean_price = b.mean_price, cost = b.cost, realized_gain = b.realized_gain,
      local_mean_price = b.local_mean_price, local_cost = b.local_cost,
      local_realized_gain = b.local_realized_gain, last_place = new.place
    where account = b.account and token = b.token and date = b.date;
  elsif coalesce(b.last_place, 0) < new.place then
    -- All rows of an INSERT are in by now, so the call for its first row applies them all and writes
    -- each day once. An update per row would take quadratic time, since no version of the snapshot
    -- can be pruned before the commit.
    perform dibs.update_balances(new.account, new.token, b);
  end if;
  return null;
end $$;

CREATE FUNCTION dibs.audit_rows(p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint, p_after_place bigint, p_after_date date, p_limit integer) RETURNS TABLE(kind text, account text, token text, revision bigint, date date, place bigint, side text, decimals text[])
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
      and (q.account = p_account or p_account is null) and (q.token = p_token or p_token is null)
    order by q.account, q.token limit p_limit
  loop
    return query select 'position', p.account::text collate "default", p.token::text collate "default",
      p.revision, null::date, null::bigint, null, null::text[];
    v_resumed := (p.account, p.token, p.revision) = (p_at_account, p_at_token, p_revision);
    v_left := v_left - 1;

    return query
    select r.kind, null, null, null::bigint, r.date, r.place, r.side, r.decimals
    from (
      (select 'transaction' as kind, t.date, t.place,
              case when c.voided then 'void' else coalesce(c.side, t.side) end as side,
              case when c.number is null
                then array[t.quantity, t.unit_price, t.fee, t.local_unit_price, t.local_fee]
                else array[c.quantity, c.unit_price, c.fee, c.local_unit_price, c.local_fee]
              end::text[] as decimals
       from dibs.transaction t
       left join lateral (
         select * from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 1
       ) c on true
       where t.account = p.account and t.token = p.token
         and t.place > case when v_resumed then p_after_place else 0 end
       order by t.place limit v_left)
      union all
      (select 'snapshot', b.date, null, null,
              array[trim_scale(b.amount), trim_scale(b.mean_price), trim_scale(b.cost),
                    trim_scale(b.realized_gain), trim_scale(b.local_mean_price),
                    trim_scale(b.local_cost), trim_scale(b.local_realized_gain)]::text[]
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

CREATE FUNCTION dibs.backoff(p_failures integer, p_initial_ms bigint, p_max_ms bigint) RETURNS interval
    LANGUAGE sql
    AS $$
  select dibs.millis(least(
    p_initial_ms * power(2::double precision, least(p_failures - 1, 60)) * (1 + random() / 4),
    p_max_ms * (1 - random() / 10)))
$$;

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

CREATE FUNCTION dibs.balance_after(b dibs.balance, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric) RETURNS dibs.balance
    LANGUAGE plpgsql
    AS $$
declare
  v_released numeric;
begin
  if (p_local_unit_price is null) <> (b.local_cost is null) then
    perform dibs.refuse_local_price(b.account, b.token, b.local_cost is not null);
  end if;

  if p_side = 'buy' then
    b.amount := trim_scale(b.amount + p_quantity);
    b.cost := trim_scale(b.cost + p_quantity * p_unit_price + p_fee);
    b.mean_price := trim_scale(dibs.ledger_quotient(b.cost, b.amount));
    if p_local_unit_price is not null then
      b.local_cost := trim_scale(b.local_cost + p_quantity * p_local_unit_price + p_local_fee);
      b.local_mean_price := trim_scale(dibs.ledger_quotient(b.local_cost, b.amount));
    end if;
    return b;
  end if;

  if p_quantity > b.amount then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the sale on %s is more than the %s %s that account %s then holds',
      trim_scale(p_quantity), to_char(b.date, 'YYYY-MM-DD'), b.amount, b.token, b.account));
  end if;
  -- Multiplying first makes a sale of everything release exactly the cost.
  v_released := dibs.ledger_quotient(b.cost * p_quantity, b.amount);
  b.cost := trim_scale(b.cost - v_released);
  b.realized_gain := trim_scale(b.realized_gain + p_quantity * p_unit_price - p_fee - v_released);
  if p_local_unit_price is not null then
    v_released := dibs.ledger_quotient(b.local_cost * p_quantity, b.amount);
    b.local_cost := trim_scale(b.local_cost - v_released);
    b.local_realized_gain :=
      trim_scale(b.local_realized_gain + p_quantity * p_local_unit_price - p_local_fee - v_released);
  end if;
  b.amount := trim_scale(b.amount - p_quantity);
  return b;
end $$;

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
    new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee) > 0;
  v_later bigint;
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
  if t.local_unit_price is null and (new.local_unit_price is not null or new.local_fee <> 0) then
    perform dibs.refuse('invalid_request', format(
      '%s is not allowed, since %s in account %s has no local prices',
      case when new.local_unit_price is null then 'localFee' else 'localUnitPrice' end,
      t.token, t.account));
  end if;

  select place - t.place into v_later from dibs.transaction
  where account = t.account and token = t.token order by place desc limit 1;
  if v_later > 100000 then
    perform dibs.refuse('invalid_request', format(
      'id %s is %s transactions back, and a correction reaches 100000', t.id, v_later));
  end if;

  new.number := t.corrections + 1;
  new.corrected_at := clock_timestamp();
  new.side := coalesce(lower(new.side collate "C"), t.side);
  new.quantity := coalesce(new.quantity, t.quantity);
  new.unit_price := coalesce(new.unit_price, t.unit_price);
  new.local_unit_price := coalesce(new.local_unit_price, t.local_unit_price);
  new.fee := coalesce(new.fee, t.fee);
  new.local_fee := coalesce(new.local_fee, t.local_fee);
  v_fault := dibs.transaction_fault(
    new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee);
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;
  return new;
end $$;

CREATE FUNCTION dibs.before_transaction() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
declare
  v_fault text;
  v_last record;
  v_today date;
begin
  new.account := coalesce(new.account, 'default');
  new.side := lower(new.side collate "C");
  new.fee := coalesce(new.fee, 0);
  new.local_fee := coalesce(new.local_fee, 0);
  v_fault := case
    when num_nonnulls(new.id, new.place, new.posted_at) > 0
      then 'id, place and posted_at are set by the ledger, so leave them out'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee)
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;
  if new.key is not null then
    perform dibs.check_name('key', new.key);
  end if;

  perform from dibs.position where account = new.account and token = new.token for no key update;
  if not found then
    perform dibs.lock_position(new.account, new.token);
  end if;

  -- A statement of its own, to see what the lock's last holder committed. It reads the journal
  -- because the balances do not yet count the earlier rows of a multi-row INSERT.
  select place, date into v_last from dibs.transaction
  where account = new.account and token = new.token order by place desc limit 1;
  if not found then
    update dibs.position set has_local_prices = new.local_unit_price is not null
    where account = new.account and token = new.token;
  end if;

  new.id := nextval('dibs.transaction_id_seq');
  new.place := coalesce(v_last.place, 0) + 1;
  new.posted_at := clock_timestamp();
  v_today := new.posted_at at time zone 'UTC';
  if new.date is null then
    new.date := greatest(v_today, v_last.date);
  elsif new.date > v_today + 1 then
    perform dibs.refuse('invalid_request', format(
      'date must be at most one day ahead, and today is %s in UTC', to_char(v_today, 'YYYY-MM-DD')));
  elsif new.date < date '0001-01-01' then
    perform dibs.refuse('invalid_request', 'date must be in the year 1 or later');
  end if;
  return new;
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
      where e.job_id = any (v_pending) and e.state not in ('completed', 'cancelled') returning e.lane)
    select v_lanes || array_agg(lane) into v_lanes from failed;

    v_pending := array(
      select r.job_id from dibs.ready r where r.job_id = any (v_pending)
      union all
      select c.job_id from dibs.claim c where c.job_id = any (v_pending) and not c.cancel_requested
      union all
      select e.job_id from dibs.ended e where e.job_id = any (v_pending) and e.state not in ('completed', 'cancelled'));
  end loop;

  perform dibs.touch_lanes(v_lanes);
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
  elsif v_state = 'running' then
    update dibs.workflow w set state = 'undoing' where w.id = p_id;
    perform dibs.stop_steps(array[p_id]);
  end if;
  return (select w.state from dibs.workflow w where w.id = p_id);
end $$;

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

CREATE FUNCTION dibs.check_name(p_field text, p_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if char_length(p_name) not between 1 and 200 or p_name ~ '[\u0001-\u001f\u007f-\u009f]' then
    perform dibs.refuse('invalid_request', p_field || ' must be 1 to 200 characters, with no control characters');
  end if;
end $$;

CREATE FUNCTION dibs.claim_jobs(p_queue text, p_executor text, p_limit integer, p_max_held integer DEFAULT NULL::integer, p_lease_ms integer DEFAULT NULL::integer, p_request text DEFAULT NULL::text, p_patient boolean DEFAULT false, p_hint_priority integer DEFAULT NULL::integer, p_hint_due timestamp with time zone DEFAULT NULL::timestamp with time zone, p_hint_id bigint DEFAULT NULL::bigint, OUT ids bigint[], OUT tokens uuid[], OUT attempts integer[], OUT last_attempts integer[], OUT lease_untils timestamp with time zone[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[], OUT again boolean, OUT reap_first boolean, OUT hint_priority integer, OUT hint_due timestamp with time zone) RETURNS record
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
  v_now timestamptz;
  v_room integer := p_limit;
  v_picked bigint[] := '{}';
  v_lanes text[];
  v_bytes bigint;
  v_last_id bigint;
  v_bodies record;
begin
  again := false;
  reap_first := false;
  perform pg_advisory_xact_lock_shared(dibs.lock_key('policy', p_queue));
  select * into v_policy from dibs.policy(p_queue);
  v_executor_capped := p_max_held is not null or v_policy.executor_concurrency is not null;
  v_queue_capped := v_policy.concurrency is not null or v_policy.rate_count is not null;

  -- Lock now and count in later statements, whose snapshots see what the last holder committed.
  if v_executor_capped or p_request is not null then
    perform pg_advisory_xact_lock(dibs.lock_key('executor', p_executor));
  end if;
  if p_request is not null then
    select array_agg(c.job_id), array_agg(c.token), array_agg(c.attempt), array_agg(c.last_attempt),
      array_agg(c.lease_until)
    into ids, tokens, attempts, last_attempts, lease_untils
    from (
      select * from dibs.claim c where c.executor = p_executor and c.request = v_request
      order by c.place) c;
    if ids is not null then
      return;
    end if;
  end if;
  if v_queue_capped or v_policy.has_lanes then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
  end if;
  v_now := clock_timestamp();

  if v_executor_capped then
    v_room := least(v_room, dibs.executor_room(p_queue, p_executor, p_max_held, v_policy.executor_concurrency));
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
        v_policy.job_order = 'newest', v_now, v_room) end;
    end if;
  else
    v_picked := dibs.pick_in_order(
      p_queue, true, v_policy.job_order = 'newest', v_now, v_room, p_hint_priority, p_hint_due, p_hint_id);
  end if;

  if cardinality(v_picked) = 0 then
    reap_first := dibs.has_expired(p_queue, array[p_executor]);
    return;
  elsif cardinality(v_picked) > 1 then
    v_picked := dibs.fit_reply(p_queue, v_picked);
  end if;
  again := false;
  p_lease_ms := coalesce(p_lease_ms, v_policy.lease_ms);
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
      queue, executor, lane, request, owner)
    values (v_last_id, v_now, lease_untils[1], p_lease_ms, attempts[1], v_one.attempts_forgiven, last_attempts[1], 1,
      tokens[1], p_queue, p_executor, v_one.lane, v_request, v_one.owner);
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
        queue, executor, lane, request, owner)
      select job_id, v_now, lease_untils[1], p_lease_ms, attempts_used + 1, attempts_forgiven,
        greatest(allowed, attempts_used + 1), place, token, p_queue, p_executor, lane, v_request, owner
      from taken)
    select array_agg(job_id), array_agg(token), array_agg(attempts_used + 1),
      array_agg(greatest(allowed, attempts_used + 1)), array_agg(lane) filter (where lane is not null),
      sum(size_bytes), min(priority), min(due_at) filter (where job_id = v_last_id)
    into ids, tokens, attempts, last_attempts, v_lanes, v_bytes, hint_priority, hint_due
    from taken;
  end if;

  -- With no group policy there are no lanes to keep, and the shared lock holds off a new policy.
  if v_policy.has_lanes and v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  if v_policy.rate_count is not null then
    perform dibs.log_rate(p_queue, cardinality(ids), v_now);
  end if;
  if v_bytes <= dibs.inline_bytes() and v_one.job_id is not null and v_one.owner is null then
    select array[j.payload], array[j.key], array[j.group_name], array[j.scheduled_for], '{null}'::text[]
    into payloads, keys, groups, scheduled_fors, contexts from dibs.job j where j.id = v_last_id;
  elsif v_bytes <= dibs.inline_bytes() then
    v_bodies := dibs.job_bodies(ids);
    payloads := v_bodies.payloads;
    keys := v_bodies.keys;
    groups := v_bodies.groups;
    scheduled_fors := v_bodies.scheduled_fors;
    contexts := v_bodies.contexts;
  end if;
end $$;

CREATE FUNCTION dibs.claim_shared(p_ids bigint[], p_tokens uuid[], p_results text[], p_queue text, p_lease_ms integer, p_executors text[], p_max_helds integer[], p_requests text[], p_hint_priority integer, p_hint_due timestamp with time zone, p_hint_id bigint) RETURNS TABLE(place integer, ids bigint[], tokens uuid[], attempts integer[], last_attempts integer[], lease_untils timestamp with time zone[], payloads text[], keys text[], groups text[], scheduled_fors timestamp with time zone[], contexts text[], again boolean, reap_first boolean, hint_priority integer, hint_due timestamp with time zone)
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
  if v_policy.executor_concurrency is not null or p_max_helds is not null or p_requests is not null then
    v_unfit := dibs.unfit_to_share(p_queue, v_policy.executor_concurrency, p_executors, p_max_helds, p_requests);
  end if;
  if p_ids is not null then
    for i in 1..cardinality(v_unfit) loop
      p_ids[v_unfit[i]] := null;
    end loop;
    v_done := dibs.complete_shared(p_ids, p_tokens, p_results);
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
    return query
      with taken as (
        delete from dibs.ready r where r.job_id = any (v_picked)
        returning r.*, v_takers[array_position(v_picked, r.job_id)] as taker, gen_random_uuid() as token,
          greatest(r.attempts_forgiven + coalesce(r.max_attempts, v_policy.max_attempts), r.attempts_used + 1) as allowed,
          v_now + dibs.millis(p_lease_ms) as lease_until),
      claimed as (
        insert into dibs.claim (
          job_id, started_at, lease_until, lease_ms, attempt, attempts_forgiven, last_attempt, place, token,
          queue, executor, lane, request, owner)
        select job_id, v_now, lease_until, p_lease_ms, attempts_used + 1, attempts_forgiven, allowed, 1, token,
          p_queue, p_executors[taker], lane, dibs.request_of(p_requests[taker], p_queue), owner
        from taken)
      select t.taker, array[t.job_id], array[t.token], array[t.attempts_used + 1], array[t.allowed], array[t.lease_until],
        case when t.fits then array[j.payload] when t.size_bytes <= dibs.inline_bytes() then '{}' end,
        array[j.key], array[j.group_name], array[j.scheduled_for],
        array[case when t.fits and t.owner is not null then dibs.context_of(j.id) end],
        false, false, t.priority, t.due_at
      from (select *, sum(size_bytes) over (rows unbounded preceding) <= dibs.inline_bytes() as fits from taken) t,
        lateral (select * from dibs.job j where j.id = t.job_id offset 0) j;
  end if;

  if cardinality(v_picked) < cardinality(v_served) then
    again := false;
    v_any_expired := dibs.has_expired(p_queue, p_executors);
    foreach place in array v_served loop
      if place <> all (v_takers[1:cardinality(v_picked)]) then
        reap_first := v_any_expired and dibs.has_expired(p_queue, array[p_executors[place]]);
        return next;
      end if;
    end loop;
  end if;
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
declare
  v_now constant timestamptz := clock_timestamp();
  v_queue record;
  v_places integer[] := '{}';
begin
  for v_queue in
    select asked.queue as name, p.* from (select distinct unnest(p_queues) as queue) asked, dibs.policy(asked.queue) p
    where not p.paused
  loop
    if exists (select from dibs.claim c where c.queue = v_queue.name and c.lease_until < v_now) then
      v_places := v_places || array_positions(p_queues, v_queue.name);
    elsif (
      (dibs.next_level(v_queue.name, not v_queue.has_lanes, 4294967296, -4294967296, v_now)).priority is not null
      or v_queue.has_lanes and (
        exists (select from dibs.lane l where l.queue = v_queue.name and l.priority is not null)
        or exists (select from dibs.lane l where l.queue = v_queue.name and l.wake_at <= v_now)
        or exists (select from dibs.lane_change c where c.queue = v_queue.name)
        or exists (select from dibs.queue q where q.name = v_queue.name and q.lanes_rebuilt_to is not null))
    ) and coalesce(dibs.queue_room(v_queue.name, v_queue.concurrency, v_queue.rate_count, v_queue.rate_per_ms, v_now), 1) > 0
    then
      v_places := v_places || array(
        select w.place::integer
        from unnest(p_queues, p_executors, p_max_helds) with ordinality w (queue, executor, max_held, place)
        where w.queue = v_queue.name and case
          when w.max_held is null and v_queue.executor_concurrency is null then true
          when dibs.executor_room(w.queue, w.executor, w.max_held, v_queue.executor_concurrency) > 0 then true
          else (select true from dibs.claim c where c.executor = w.executor and c.lease_until < v_now limit 1)
        end);
    end if;
  end loop;
  return v_places;
end $$;

CREATE FUNCTION dibs.complete(receipt text, result anycompatible DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    AS $_$
declare
  v_id constant text := split_part(receipt, '.', 1);
begin
  perform dibs.check_json('result', result::text);
  if receipt is null or receipt !~ '^[1-9][0-9]{0,17}\.[0-9a-f]{32}$' then
    perform dibs.refuse_lost_claim();
  end if;
  if (dibs.complete_jobs(array[v_id::bigint], array[split_part(receipt, '.', 2)::uuid], array[result::text]))[1] <> 'completed' then
    perform dibs.refuse_lost_claim();
  end if;
  return v_id;
end $_$;

CREATE FUNCTION dibs.complete_jobs(p_ids bigint[], p_tokens uuid[], p_results text[] DEFAULT NULL::text[]) RETURNS text[]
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
  v_done integer[] := dibs.end_as_completed(p_ids, p_tokens, p_results, false);
  v_owned integer[];
  v_owners bigint[];
begin
  if cardinality(v_done) = cardinality(p_ids) then
    return array_fill('completed'::text, array[cardinality(p_ids)]);
  end if;

  v_owners := array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
    v_owned := dibs.end_as_completed(p_ids, p_tokens, p_results, true);
    if cardinality(v_owned) > 0 then
      perform dibs.owner_jobs_ended(array(select p_ids[place] from unnest(v_owned) place));
    end if;
    v_done := v_done || v_owned;
  end if;

  return array(
    select case
      when given.place = any (v_done) then 'completed'
      when given.token = (select e.token from dibs.ended e where e.job_id = given.id) then 'replayed'
      else 'lost'
    end
    from unnest(p_ids, p_tokens) with ordinality given (id, token, place));
end $$;

CREATE FUNCTION dibs.complete_shared(p_ids bigint[], p_tokens uuid[], p_results text[]) RETURNS integer[]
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
  v_places integer[];
  v_lanes text[];
begin
  with held as (
    delete from dibs.claim c where c.ctid = any (array(
      select c.ctid from dibs.claim c
      where c.job_id = any (p_ids) and c.token = p_tokens[array_position(p_ids, c.job_id)] and c.owner is null
      for update skip locked))
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.token, c.executor, c.started_at,
      array_position(p_ids, c.job_id) as place),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, token, executor, started_at, result)
    select job_id, clock_timestamp(), attempt, attempts_forgiven, 'completed', queue, token, executor, started_at,
      p_results[place]
    from held)
  select coalesce(array_agg(place), '{}'), array_agg(lane) filter (where lane is not null) into v_places, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  return v_places;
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
    transaction_id, reason, voided, side, quantity, unit_price, local_unit_price, fee, local_fee)
  values (
    p_id, p_reason, p_void, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee);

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

CREATE FUNCTION dibs.defer_schedule(p_name text, p_error text, p_wait interval) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  update dibs.schedule set version = default, error = p_error, due_at = clock_timestamp() + p_wait
  where name = p_name collate "C";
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

CREATE FUNCTION dibs.delete_schedule(p_name text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  delete from dibs.schedule where name = p_name;
  return found;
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

CREATE FUNCTION dibs.end_as_completed(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_places integer[];
  v_lanes text[];
  v_held record;
begin
  -- For one job, starting the statement below would cost more than the work.
  if cardinality(p_ids) = 1 then
    delete from dibs.claim c where c.job_id = p_ids[1] and c.token = p_tokens[1] and (c.owner is not null) = p_owned
    returning c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.executor, c.started_at into v_held;
    if not found then
      return '{}';
    end if;
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result)
    values (p_ids[1], v_now, v_held.attempt, v_held.attempts_forgiven, 'completed', v_held.queue, v_held.owner,
      p_tokens[1], v_held.executor, v_held.started_at, p_results[1]);
    if v_held.lane is not null then
      perform dibs.touch_lanes(array[v_held.lane]);
    end if;
    return '{1}';
  end if;

  with held as (
    delete from dibs.claim c using (
      select * from unnest(p_ids, p_tokens, p_results) with ordinality given (id, token, result, place)
      order by id, place offset 0) given
    where c.job_id between given.id and given.id and c.token = given.token and (c.owner is not null) = p_owned
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.token, c.executor, c.started_at,
      given.result, given.place),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result)
    select job_id, v_now, attempt, attempts_forgiven, 'completed', queue, owner, token, executor, started_at, result
    from held)
  select coalesce(array_agg(place), '{}'), array_agg(lane) filter (where lane is not null) into v_places, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  return v_places;
end $$;

CREATE FUNCTION dibs.end_steps(p_job_ids bigint[], OUT advancing_job_ids bigint[], OUT running_ids bigint[], OUT failing_ids bigint[], OUT undoing_ids bigint[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
begin
  with steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'),
      outcome = case
        when (select e.state from dibs.ended e where e.job_id = s.job_id) = 'completed' then 'completed'
        when (select true from dibs.attempt a where a.job_id = s.job_id and not a.no_effect limit 1) then 'unknown'
      end
    where s.job_id = any (p_job_ids) and s.ending is null
    returning s.workflow_id, s.job_id, s.name, s.outcome),
  by_workflow as (
    select workflow_id as id, count(*) as steps, array_agg(job_id) as job_ids,
      (array_agg(name) filter (where outcome is distinct from 'completed'))[1] as failed_step,
      (select w.state = 'running' from dibs.workflow w where w.id = workflow_id) as was_running
    from steps group by workflow_id),
  workflows as (
    update dibs.workflow w set
      steps_open = w.steps_open - ended.steps,
      state = case when ended.failed_step is null then w.state else 'undoing' end,
      failed_step = case when ended.was_running then ended.failed_step else w.failed_step end
    from by_workflow ended where w.id between ended.id and ended.id
    returning w.id, w.state, ended.was_running, ended.job_ids)
  select array(select unnest(job_ids) from workflows where state = 'running'),
    array(select id from workflows where state = 'running'),
    array(select id from workflows where state = 'undoing' and was_running),
    array(select id from workflows where state = 'undoing')
  into advancing_job_ids, running_ids, failing_ids, undoing_ids;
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

CREATE FUNCTION dibs.enqueue_jobs(p_queues text[], p_payloads text[] DEFAULT NULL::text[], p_priorities integer[] DEFAULT NULL::integer[], p_delays_ms bigint[] DEFAULT NULL::bigint[], p_run_ats timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_max_attempts integer[] DEFAULT NULL::integer[], p_groups text[] DEFAULT NULL::text[], p_keys text[] DEFAULT NULL::text[], p_once_per_ms bigint[] DEFAULT NULL::bigint[], p_scheduled_fors timestamp with time zone[] DEFAULT NULL::timestamp with time zone[], p_owners bigint[] DEFAULT NULL::bigint[], p_context_sizes integer[] DEFAULT NULL::integer[], OUT ids bigint[], OUT created boolean[], OUT states text[]) RETURNS record
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.executor_room(p_queue text, p_executor text, p_max_held integer, p_executor_concurrency integer) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  return (
    select least(p_max_held - count(*), p_executor_concurrency - count(*) filter (where c.queue = p_queue))
    from dibs.claim c where c.executor = p_executor);
end $$;

CREATE FUNCTION dibs.fail_job(p_id bigint, p_token uuid, p_outcome text, p_error text, p_retry boolean, p_retry_in_ms bigint, p_no_effect boolean, OUT state text, OUT run_at timestamp with time zone, OUT replayed boolean) RETURNS record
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
  select a.next_state, a.next_run_at into state, run_at
  from dibs.attempt a where a.job_id = p_id and a.token = p_token and a.outcome = p_outcome
  order by a.attempt desc limit 1;
  if not found then
    perform dibs.refuse_lost_claim();
  end if;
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

CREATE FUNCTION dibs.fit_reply(p_queue text, p_ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION dibs.give_back(p_ids bigint[], p_outcome text, p_error text, p_retry boolean, p_delay_ms bigint, p_no_effect boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_released constant boolean := p_outcome = 'released';
  v_lanes text[];
  v_owned bigint[];
begin
  with held as (delete from dibs.claim c where c.job_id = any (p_ids) returning c.*),
  decided as materialized (
    select held.*, held.attempt - v_released::integer as attempts_used,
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
      job_id, started_at, ended_at, attempt, token, no_effect, outcome, queue, executor, error, next_state, next_run_at)
    select job_id, started_at, v_now, attempt, token, p_no_effect, p_outcome, queue, executor, p_error, state,
      case when state = 'waiting' then run_at end
    from decided where not v_released),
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
    array_agg(job_id) filter (where owner is not null and state <> 'waiting')
  into v_lanes, v_owned from decided;

  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes);
  end if;
  if v_owned is not null then
    perform dibs.owner_jobs_ended(v_owned);
  end if;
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
    'replicas', dibs.guard_replicas(c_limit));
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

CREATE FUNCTION dibs.has_expired(p_queue text, p_executors text[]) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
declare
  v_now constant timestamptz := clock_timestamp();
begin
  return exists (select from dibs.claim c where c.queue = p_queue and c.lease_until < v_now)
    or exists (select from dibs.claim c where c.executor = any (p_executors) and c.lease_until < v_now);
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

CREATE FUNCTION dibs.inline_bytes() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select 65536 $$;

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

CREATE FUNCTION dibs.job_bodies(p_ids bigint[], OUT payloads text[], OUT keys text[], OUT groups text[], OUT scheduled_fors timestamp with time zone[], OUT contexts text[]) RETURNS record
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
    array_agg(case when j.owner is not null then dibs.context_of(j.id) end)
  into payloads, keys, groups, scheduled_fors, contexts
  from (select unnest(p_ids) as id) wanted
  left join lateral (select * from dibs.job j where j.id = wanted.id offset 0) j on true;
end $$;

CREATE FUNCTION dibs.lane_of(p_queue text, p_group text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$ select p_queue || chr(31) || p_group $$;

CREATE FUNCTION dibs.lane_offer(p_lane text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer) RETURNS TABLE(job_id bigint, priority integer, due_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
  select head.job_id, head.priority, head.due_at
  from (
    -- With `=` the primary key would give this order too, and a plan could walk it past other groups.
    select r.job_id, r.priority, r.due_at from dibs.ready r where r.lane between p_lane and p_lane
    order by r.lane, r.job_id limit 1
  ) head
  where p_fifo and head.due_at <= p_now
    and (select true from dibs.claim c where c.lane = p_lane limit 1) is null
    and not (p_hold and coalesce((
      select e.job_id from dibs.ended e where e.lane between p_lane and p_lane and e.state = 'failed'
      order by e.lane, e.job_id limit 1
    ) < head.job_id, false))
  union all
  (select r.job_id, r.priority, r.due_at from dibs.ready r
   where not p_fifo and not p_newest and r.lane = p_lane and r.due_at <= p_now
   order by r.priority desc, r.due_at, r.job_id
   limit greatest(0, least(p_limit, p_cap - (select count(*) from dibs.claim c where c.lane = p_lane))))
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
     where r.lane = p_lane and r.priority = level.priority and r.due_at <= p_now
     order by r.due_at desc, r.job_id desc limit p_limit) due
   where not p_fifo and p_newest
   limit greatest(0, least(p_limit, p_cap - (select count(*) from dibs.claim c where c.lane = p_lane))))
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

CREATE FUNCTION dibs.log_rate(p_queue text, p_jobs integer, p_now timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  -- The log's times must rise with its totals, even if the server's clock is set back.
  insert into dibs.rate_log (queue, claimed_at, total_before, jobs)
  select p_queue, greatest(p_now, max(r.claimed_at)), dibs.rate_total(p_queue), p_jobs
  from dibs.rate_log r where r.queue = p_queue;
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

CREATE FUNCTION dibs.name_bytes(p_name text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$ select octet_length(p_name) + char_length(p_name) + 4 $$;

CREATE FUNCTION dibs.next_level(p_queue text, p_grouped_too boolean, p_below bigint, p_above bigint, p_now timestamp with time zone, OUT priority integer, OUT due_at timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION dibs.owner_allows_retry(p_job_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  return exists (select from dibs.workflow_step s where s.undo_job_id = p_job_id);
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

CREATE FUNCTION dibs.owner_jobs_ended(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_ended constant record := dibs.end_steps(p_job_ids);
begin
  if cardinality(v_ended.running_ids) > 0 then
    perform dibs.start_steps_after(v_ended.advancing_job_ids);
    -- With no cycle, a step that has not started always has an open one somewhere before it.
    update dibs.workflow w set state = 'completed', ended_at = clock_timestamp()
    where w.id = any (v_ended.running_ids) and w.steps_open = 0;
  end if;
  if cardinality(v_ended.advancing_job_ids) = cardinality(p_job_ids) then
    return;
  end if;
  if cardinality(v_ended.failing_ids) > 0 then
    perform dibs.stop_steps(v_ended.failing_ids);
  end if;
  perform dibs.undo_next(id) from unnest(v_ended.undoing_ids || dibs.end_undos(p_job_ids)) id;
end $$;

CREATE FUNCTION dibs.owner_jobs_retried(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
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

CREATE FUNCTION dibs.pick_from_lanes(p_queue text, p_fifo boolean, p_hold boolean, p_cap integer, p_newest boolean, p_now timestamp with time zone, p_limit integer) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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
  v_function text;
begin
  foreach v_function in array p_functions loop
    execute format(
      'alter function dibs.%I set plan_cache_mode = force_generic_plan set jit = off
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
    coalesce(q.fifo, false) or q.group_concurrency is not null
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

CREATE FUNCTION dibs.post_transaction(p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric DEFAULT NULL::numeric, p_fee numeric DEFAULT NULL::numeric, p_local_fee numeric DEFAULT NULL::numeric, p_date date DEFAULT NULL::date, p_key text DEFAULT NULL::text, OUT id bigint, OUT created boolean, OUT voided boolean, OUT balance dibs.balance) RETURNS record
    LANGUAGE plpgsql
    SET enable_sort TO 'off'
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
      p_date, p_key) r;
  end if;

  select * into balance from dibs.balance b
  where b.account = p_account and b.token = p_token order by b.date desc limit 1;
end $$;

CREATE FUNCTION dibs.post_transactions(p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[], p_unit_prices numeric[], p_local_unit_prices numeric[] DEFAULT NULL::numeric[], p_fees numeric[] DEFAULT NULL::numeric[], p_local_fees numeric[] DEFAULT NULL::numeric[], p_dates date[] DEFAULT NULL::date[], p_keys text[] DEFAULT NULL::text[]) RETURNS TABLE(id bigint, created boolean, voided boolean, balance dibs.balance)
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
  v_item bigint;
  v_account text;
  v_token text;
begin
  -- Every position first, in one order for all callers, so that batches cannot deadlock. The order
  -- ignores letter case because new spellings of one token wait for each other.
  for v_item, v_account, v_token in
    select min(item), account, token
    from (select item, coalesce(account, 'default') as account, token
          from unnest(p_accounts, p_tokens) with ordinality as p (account, token, item)) named
    group by account, token
    order by dibs.position_name(account, token) collate "C", min(item)
  loop
    perform dibs.lock_position(v_account, v_token);
  end loop;

  for i in 1 .. coalesce(cardinality(p_tokens), 0) loop
    v_item := i;
    return query select * from dibs.post_transaction(
      p_accounts[i], p_tokens[i], p_sides[i], p_quantities[i], p_unit_prices[i],
      p_local_unit_prices[i], p_fees[i], p_local_fees[i], p_dates[i], p_keys[i]);
  end loop;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if p_field is null then
    raise;
  end if;
  -- The message is the code, a colon and a space, and a detail that starts with the field.
  perform dibs.refuse(split_part(sqlerrm, ': ', 1),
    format('%s[%s].%s', p_field, v_item - 1, substr(sqlerrm, strpos(sqlerrm, ': ') + 2)));
end $$;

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

CREATE FUNCTION dibs.prune_workflow(p_id bigint, p_ended_at timestamp with time zone, p_now timestamp with time zone) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  v_job_ids bigint[];
  v_queues text[];
  v_longest record;
begin
  select array_agg(job.id), array_agg(distinct job.queue) into v_job_ids, v_queues
  from dibs.workflow_step s, lateral (values (s.job_id, s.queue), (s.undo_job_id, s.undo_queue)) job (id, queue)
  where s.workflow_id = p_id and job.id is not null;
  select queue, p.retention_ms into v_longest
  from unnest(v_queues) queue, dibs.policy(queue) p order by p.retention_ms desc limit 1;
  if p_ended_at + dibs.millis(v_longest.retention_ms) > p_now then
    update dibs.workflow w set retention_queue = v_longest.queue where w.id = p_id;
    return 0;
  end if;

  -- A queue stays listed after its last job is gone.
  insert into dibs.queue (name) select unnest(v_queues) on conflict do nothing;
  perform dibs.delete_jobs(v_job_ids);
  delete from dibs.workflow_step s where s.workflow_id = p_id;
  delete from dibs.workflow w where w.id = p_id;
  return cardinality(v_job_ids);
end $$;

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
  more := false;
  <<queues>>
  for v_queue in select * from dibs.workflow_retentions() r where r.due_at <= v_now loop
    for v_workflow in
      select w.id, w.ended_at, w.step_count from dibs.workflow w
      where w.retention_queue = v_queue.queue and w.ended_at <= v_now - v_queue.retention
      order by w.ended_at for update skip locked
    loop
      more := v_workflows >= c_workflow_limit or v_steps >= c_step_limit;
      exit queues when more;
      pruned := pruned + dibs.prune_workflow(v_workflow.id, v_workflow.ended_at, v_now);
      v_workflows := v_workflows + 1;
      v_steps := v_steps + v_workflow.step_count;
    end loop;
  end loop;
  select min(r.due_at) into next_due_at from dibs.workflow_retentions() r;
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
begin
  return query
    select q.name, q.push_url, coalesce(q.push_secret, ''), coalesce(q.push_timeout_ms, 30000),
      coalesce(q.push_ack, 'reply'),
      cardinality(dibs.claims_worth_trying(array[q.name], array[p_executor], array[null::integer])) > 0,
      dibs.push_next_due(q.name, q.rate_per_ms, v_now), v_now
    from dibs.queue q
    where q.push_url is not null and q.paused is not true;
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

CREATE FUNCTION dibs.rate_total(p_queue text) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
begin
  return coalesce((
    select r.total_before + r.jobs from dibs.rate_log r where r.queue = p_queue
    order by r.claimed_at desc, r.total_before desc limit 1), 0);
end $$;

CREATE FUNCTION dibs.reap(p_queue text DEFAULT NULL::text, p_executor text DEFAULT NULL::text, OUT reaped integer, OUT more boolean, OUT next_due_at timestamp with time zone) RETURNS record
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
  v_now constant timestamptz := clock_timestamp();
  v_expired bigint[];
  v_owners bigint[];
begin
  if p_queue is null then
    -- The condition on job_id reads through the index, which passes dead rows faster than the heap.
    v_expired := array(select c.job_id from dibs.claim c where c.job_id > 0 and c.lease_until < v_now);
  else
    v_expired := array(
      select c.job_id from dibs.claim c where c.queue = p_queue and c.lease_until < v_now
      union all
      select c.job_id from dibs.claim c where c.executor = p_executor and c.lease_until < v_now);
  end if;
  reaped := 0;
  more := false;

  if cardinality(v_expired) > 0 then
    v_owners := array(
      select distinct owner from (
        select c.owner from dibs.claim c where c.job_id = any (v_expired) and c.owner is not null limit c_limit + 1) owned);
    if cardinality(v_owners) > 0 then
      v_owners := dibs.owner_lock(v_owners, true);
    end if;
    v_expired := array(
      select c.job_id from dibs.claim c
      where c.job_id = any (v_expired) and c.lease_until < v_now and (c.owner is null or c.owner = any (v_owners))
      limit c_limit + 1 for update skip locked);
    more := cardinality(v_expired) > c_limit;
    reaped := least(cardinality(v_expired), c_limit);
    perform dibs.give_back(v_expired[1:c_limit], 'timed_out', 'the lease expired', true, 0, false);
  end if;
  if p_queue is null then
    select min(c.lease_until) into next_due_at from dibs.claim c where c.job_id > 0;
  end if;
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
begin
  -- Many changes name the same lanes, so far more are read than lanes are refreshed.
  with consumed as (
    delete from dibs.lane_change where ctid = any (array(
      select place from (
        select c.ctid as place, sum(c.lane_count) over (rows unbounded preceding) - c.lane_count as lanes_before
        from dibs.lane_change c where c.queue = p_queue limit 5 * c_step) counted
      where lanes_before < 20 * c_step))
    returning lane_count, lanes)
  select array(select distinct unnest(lanes) from consumed),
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
    select * into v_policy from dibs.policy(p_queue);
    with fresh as materialized (
      select stale.lane, head.priority, head.due_at, head.job_id,
        (select r.due_at from dibs.ready r where r.lane = stale.lane and r.due_at > p_now
         order by r.due_at limit 1) as wake_at
      from (select distinct unnest(v_changed || v_woken || v_rebuilt) collate "C" as lane) stale
      left join lateral dibs.lane_offer(
        stale.lane, v_policy.fifo, v_policy.fifo_on_failure = 'hold', v_policy.group_concurrency,
        v_policy.job_order = 'newest', p_now, 1) head on true),
    closed as (
      delete from dibs.lane
      where lane = any (array(select f.lane from fresh f where f.job_id is null and f.wake_at is null)))
    insert into dibs.lane (lane, queue, priority, sort_due, sort_id, wake_at)
    select f.lane, p_queue, f.priority, dibs.sort_due(f.due_at, v_policy.job_order = 'newest'),
      dibs.sort_id(f.job_id, v_policy.job_order = 'newest'), f.wake_at
    from fresh f where f.job_id is not null or f.wake_at is not null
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
    when t.unit_price <> p_unit_price then 'unitPrice'
    when t.local_unit_price is distinct from p_local_unit_price then 'localUnitPrice'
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

CREATE FUNCTION dibs.replay_journal(p_account text, p_token text, p_from dibs.balance) RETURNS SETOF dibs.balance
    LANGUAGE plpgsql
    AS $$
declare
  b dibs.balance := p_from;
  t record;
  v_local_zero numeric;
begin
  for t in
    select place, date, side, quantity, unit_price, local_unit_price, fee, local_fee, voided
    from dibs.corrected_transaction
    where account = p_account and token = p_token and place > coalesce(p_from.last_place, 0)
    order by place
  loop
    if b.date is null then
      v_local_zero := case when t.local_unit_price is not null then 0 end;
      b := row(p_account, p_token, t.date, 0, 0, 0, 0, v_local_zero, v_local_zero, v_local_zero, 0);
    elsif t.date > b.date then
      return next b;
      b.date := t.date;
    elsif t.date < b.date then
      perform dibs.refuse('backdated', format(
        'date %s is before %s, the latest date of %s in account %s',
        to_char(t.date, 'YYYY-MM-DD'), to_char(b.date, 'YYYY-MM-DD'), p_token, p_account));
    end if;

    if not t.voided then
      b := dibs.balance_after(b, t.side, t.quantity, t.unit_price, t.local_unit_price, t.fee, t.local_fee);
    end if;
    b.last_place := t.place;
    if dibs.is_checkpoint(t.place) then
      insert into dibs.balance_checkpoint select b.* on conflict do nothing;
    end if;
  end loop;
  return next b;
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

CREATE FUNCTION dibs.results_of_steps(p_workflow_id bigint, p_places integer[], p_room_bytes integer) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return (
    select '"results":{'
      || coalesce(string_agg(to_json(name) || ':' || result, ',' order by place) filter (where fits), '') || '}'
      || coalesce(',"omitted":[' || string_agg(to_json(name)::text, ',' order by place) filter (where not fits) || ']', '')
    from (
      select s.place, s.name, e.result,
        sum(dibs.name_bytes(s.name)) over () + sum(octet_length(e.result)) over (order by octet_length(e.result), s.place)
          <= p_room_bytes as fits
      from unnest(p_places) needed (place),
      lateral (
        select s.place, s.name, s.job_id from dibs.workflow_step s
        where s.workflow_id = p_workflow_id and s.place = needed.place offset 0) s,
      lateral (select coalesce(e.result, 'null') as result from dibs.ended e where e.job_id = s.job_id offset 0) e) sized);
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

CREATE FUNCTION dibs.retry_jobs(p_ids bigint[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  v_count integer;
  v_lanes text[];
  v_owned bigint[];
begin
  perform dibs.lock_owners_of(p_ids);
  p_ids := array(select e.job_id from dibs.ended e where e.job_id = any (p_ids) and dibs.may_retry(e.job_id, e.owner));
  with revived as (delete from dibs.ended e where e.job_id = any (p_ids) and e.state <> 'completed' returning e.*),
  waiting as (
    insert into dibs.ready (
      job_id, due_at, priority, size_bytes, attempts_used, attempts_forgiven, queue, lane, max_attempts, owner)
    select e.job_id, clock_timestamp(), j.priority, j.size_bytes, e.attempts_used, e.attempts_used, e.queue, e.lane,
      j.max_attempts, e.owner
    from revived e, lateral (select * from dibs.job j where j.id = e.job_id offset 0) j)
  select count(*), array_agg(lane), array_agg(job_id) filter (where owner is not null)
  into v_count, v_lanes, v_owned from revived;

  perform dibs.touch_lanes(v_lanes);
  if v_owned is not null then
    perform dibs.owner_jobs_retried(v_owned);
  end if;
  return v_count;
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

  if not coalesce(v_new.fifo, false) and v_new.group_concurrency is null then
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
    lanes_rebuilt_to = v_new.lanes_rebuilt_to
  where name = p_queue;
end $$;

CREATE FUNCTION dibs.set_schedule(p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean, p_queue text, p_payload text, p_priority integer, p_max_attempts integer, p_group text) RETURNS TABLE(paused boolean, fired_through timestamp with time zone, last_run_at timestamp with time zone, last_job_id bigint, error text)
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
        fired_through, due_at)
      values (
        p_name, p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts,
        p_group, clock_timestamp(), case when not v_paused then clock_timestamp() end)
      on conflict (name) do nothing
      returning paused, fired_through, last_run_at, last_job_id, error;
    if found then
      return;
    end if;
  end loop;

  v_paused := coalesce(p_paused, v_old.paused);
  update dibs.schedule set
    version = default, cron = p_cron, every_ms = p_every_ms, time_zone = p_time_zone, missed = p_missed,
    paused = v_paused, queue = p_queue, payload = p_payload, priority = p_priority, max_attempts = p_max_attempts,
    group_name = p_group, error = null,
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
    and (cron, every_ms, time_zone, missed, paused, queue, payload, priority, max_attempts, group_name)
      is distinct from
      (p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts, p_group);

  return query select paused, fired_through, last_run_at, last_job_id, error from dibs.schedule where name = p_name;
end $$;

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

CREATE FUNCTION dibs.sort_due(p_due_at timestamp with time zone, p_newest boolean) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$
  select (extract(epoch from p_due_at) * 1000000)::bigint * case when p_newest then -1 else 1 end
$$;

CREATE FUNCTION dibs.sort_id(p_job_id bigint, p_newest boolean) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$ select case when p_newest then -p_job_id else p_job_id end $$;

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
    AS $$
declare
  v_job_ids bigint[];
begin
  select (dibs.enqueue_jobs(
    p_queues => array_agg(s.queue), p_payloads => array_agg(s.payload), p_priorities => array_agg(s.priority),
    p_max_attempts => array_agg(s.max_attempts), p_groups => array_agg(s.group_name), p_owners => p_workflow_ids,
    p_context_sizes => array_agg(dibs.context_bytes(w.name, s.name, octet_length(w.input) + s.needs_bytes)))).ids
  into v_job_ids
  from unnest(p_workflow_ids, p_places) due (workflow_id, place),
  lateral (select * from dibs.workflow_step s where s.workflow_id = due.workflow_id and s.place = due.place offset 0) s,
  lateral (select w.name, w.input from dibs.workflow w where w.id = due.workflow_id offset 0) w;

  update dibs.workflow_step s set job_id = due.job_id, payload = null
  from unnest(p_workflow_ids, p_places, v_job_ids) due (workflow_id, place, job_id)
  where s.workflow_id between due.workflow_id and due.workflow_id and s.place between due.place and due.place;

  update dibs.workflow w set steps_open = w.steps_open + started.steps
  from (select id, count(*) as steps from unnest(p_workflow_ids) id group by id) started
  where w.id between started.id and started.id;
end $$;

CREATE FUNCTION dibs.start_steps_after(p_job_ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_workflow_ids bigint[];
  v_places integer[];
begin
  with met as (
    select done.workflow_id, next.place, count(*) as needs, sum(done.bytes) as bytes
    from (
      select s.workflow_id, s.needed_by, dibs.name_bytes(s.name) + (
        select coalesce(octet_length(e.result), 4) from dibs.ended e where e.job_id = s.job_id) as bytes
      from dibs.workflow_step s where s.job_id = any (p_job_ids) offset 0) done,
    unnest(done.needed_by) next (place)
    group by done.workflow_id, next.place),
  counted as (
    update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = s.needs_bytes + met.bytes
    from met
    where s.workflow_id between met.workflow_id and met.workflow_id and s.place between met.place and met.place
    returning s.workflow_id, s.place, s.needs_left)
  select array_agg(workflow_id order by workflow_id, place), array_agg(place order by workflow_id, place)
  into v_workflow_ids, v_places from counted where needs_left = 0;

  if v_places is not null then
    perform dibs.start_steps(v_workflow_ids, v_places);
  end if;
end $$;

CREATE FUNCTION dibs.start_workflow(p_name text, p_key text, p_input text, p_names text[], p_needs text[], p_needed_by text[], p_queues text[], p_payloads text[], p_priorities integer[], p_groups text[], p_max_attempts integer[], p_undo_queues text[], p_undo_payloads text[], p_undo_max_attempts integer[], OUT id bigint, OUT created boolean, OUT state text) RETURNS record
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
    insert into dibs.workflow as w (created_at, step_count, state, name, key, retention_queue, input)
    values (clock_timestamp(), cardinality(p_names), 'running', p_name, p_key, p_queues[v_roots[1]], coalesce(p_input, 'null'))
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

  insert into dibs.workflow_step (
    workflow_id, place, name, needs, needs_left, needed_by, queue, payload, priority, group_name, max_attempts,
    undo_queue, undo_payload, undo_max_attempts)
  select v_id, s.place, s.name, s.needs::integer[], cardinality(s.needs::integer[]), s.needed_by::integer[], s.queue,
    s.payload, s.priority, s.group_name, s.max_attempts, s.undo_queue, s.undo_payload, s.undo_max_attempts
  from unnest(
    p_names, p_needs, p_needed_by, p_queues, p_payloads, p_priorities, p_groups, p_max_attempts,
    p_undo_queues, p_undo_payloads, p_undo_max_attempts) with ordinality s (
    name, needs, needed_by, queue, payload, priority, group_name, max_attempts,
    undo_queue, undo_payload, undo_max_attempts, place);
  perform dibs.start_steps(array_fill(v_id, array[cardinality(v_roots)]), v_roots);
  id := v_id;
end $$;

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
    AS $$
begin
  perform dibs.cancel_jobs(array_remove(array(
    select s.job_id from dibs.workflow_step s where s.workflow_id = any (p_workflow_ids) and s.ending is null), null));
end $$;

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

CREATE FUNCTION dibs.touch_lanes(p_lanes text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into dibs.lane_change (queue, lane_count, lanes)
  select split_part(lane, chr(31), 1), count(*), array_agg(lane)
  from (select distinct unnest(p_lanes) collate "C" as lane) touched where lane is not null group by 1;
end $$;

CREATE FUNCTION dibs.transaction_fault(p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric, p_fee numeric, p_local_fee numeric) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select case
    when (p_side = 'buy' or p_side = 'sell') is not true then
      'side must be buy or sell'
    when (p_quantity > 0 and dibs.is_ledger_decimal(p_quantity)) is not true then
      'quantity must be above 0, with up to 24 digits each side of the point'
    when dibs.is_ledger_decimal(p_unit_price) is not true then
      'unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_unit_price) then
      'local_unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_fee) then
      'fee must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_fee) then
      'local_fee must be 0 or more, with up to 24 digits each side of the point'
    when p_local_fee <> 0 and p_local_unit_price is null then
      'local_fee needs a local_unit_price'
  end $$;

CREATE FUNCTION dibs.undo_next(p_workflow_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  v_workflow record;
  v_step dibs.workflow_step;
  v_job_id bigint;
begin
  select w.state, w.steps_open, w.undo_job_id, w.name, octet_length(w.input) as input_bytes into strict v_workflow
  from dibs.workflow w where w.id = p_workflow_id;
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

  v_job_id := (dibs.enqueue_jobs(
    p_queues => array[v_step.undo_queue], p_payloads => array[v_step.undo_payload],
    p_priorities => array[v_step.priority], p_max_attempts => array[v_step.undo_max_attempts],
    p_owners => array[p_workflow_id],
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
    continue when p_cap is null and p_max_helds[i] is null and p_requests[i] is null;
    v_name := p_executors[i] || chr(31) || p_requests[i];
    if not pg_try_advisory_xact_lock(dibs.lock_key('executor', p_executors[i])) or v_name = any (v_named) then
      v_unfit := v_unfit || i;
    elsif v_name is not null then
      v_named := v_named || v_name;
      -- A later statement than the lock, so it sees what the last holder committed.
      if exists (
        select from dibs.claim c where c.executor = p_executors[i] and c.request = dibs.request_of(p_requests[i], p_queue))
      then
        v_unfit := v_unfit || i;
      end if;
    end if;
  end loop;
  return v_unfit;
end $$;

CREATE FUNCTION dibs.update_balances(p_account text, p_token text, p_from dibs.balance) RETURNS void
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
  insert into dibs.balance select * from dibs.replay_journal(p_account, p_token, p_from);
end $$;

CREATE FUNCTION dibs.workflow_retentions() RETURNS TABLE(queue text, retention interval, due_at timestamp with time zone)
    LANGUAGE plpgsql
    AS $$
begin
  return query
    with recursive oldest (queue, ended_at) as (
      select '' collate "C", null::timestamptz
      union all
      select next.* from oldest, lateral (
        select w.retention_queue, w.ended_at from dibs.workflow w
        where w.retention_queue > oldest.queue and w.ended_at is not null
        order by w.retention_queue, w.ended_at limit 1) next)
    select oldest.queue, dibs.millis(p.retention_ms), oldest.ended_at + dibs.millis(p.retention_ms)
    from oldest, dibs.policy(oldest.queue) p where oldest.ended_at is not null;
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
    owner bigint
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');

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
    local_fee numeric NOT NULL
);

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
    key text COLLATE pg_catalog."C"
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
    COALESCE(c.number, 0) AS corrections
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
            correction.local_fee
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
    posted bigint[]
)
WITH (autovacuum_vacuum_scale_factor='0.05');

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
    owner bigint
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
    ((((j.size_bytes + COALESCE(octet_length(e.result), 0)) + COALESCE(octet_length((to_json(last.error))::text), 0)) + (2 * (octet_length(j.queue) + COALESCE(octet_length(COALESCE(c.executor, e.executor)), 0)))) + 600) AS reply_bytes
   FROM ((((dibs.job j
     LEFT JOIN dibs.ready r ON ((r.job_id = j.id)))
     LEFT JOIN dibs.claim c ON ((c.job_id = j.id)))
     LEFT JOIN dibs.ended e ON ((e.job_id = j.id)))
     LEFT JOIN LATERAL ( SELECT a.error
           FROM dibs.attempt a
          WHERE ((a.job_id = j.id) AND (e.state IS DISTINCT FROM 'completed'::text))
          ORDER BY a.attempt DESC
         LIMIT 1) last ON (true));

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
    lanes text[] NOT NULL
)
WITH (autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
ALTER TABLE ONLY dibs.lane_change ALTER COLUMN lanes SET STORAGE EXTERNAL;

CREATE TABLE dibs."position" (
    account text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    folded_name text NOT NULL COLLATE pg_catalog."C",
    has_local_prices boolean DEFAULT false NOT NULL,
    revision bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');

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
    CONSTRAINT queue_fifo_on_failure_check CHECK ((fifo_on_failure = ANY (ARRAY['hold'::text, 'skip'::text]))),
    CONSTRAINT queue_job_order_check CHECK ((job_order = ANY (ARRAY['oldest'::text, 'newest'::text]))),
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
        END AS held_groups
   FROM ((dibs.queue_names() used(name)
     CROSS JOIN LATERAL dibs.policy(used.name) p(lease_ms, max_attempts, backoff_initial_ms, backoff_max_ms, job_order, paused, concurrency, executor_concurrency, group_concurrency, fifo, fifo_on_failure, rate_count, rate_per_ms, retention_ms, has_lanes))
     LEFT JOIN dibs.queue q ON ((q.name = used.name)));

CREATE TABLE dibs.rate_log (
    claimed_at timestamp with time zone NOT NULL,
    total_before bigint NOT NULL,
    jobs integer NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C"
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
    v.local_fee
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
            t.local_fee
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
            c.local_fee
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
    CONSTRAINT workflow_state_check CHECK ((state = ANY (ARRAY['running'::text, 'completed'::text, 'undoing'::text, 'undone'::text, 'stuck'::text])))
);

ALTER TABLE dibs.workflow ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dibs.workflow_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
    queue text NOT NULL COLLATE pg_catalog."C",
    group_name text COLLATE pg_catalog."C",
    undo_queue text COLLATE pg_catalog."C",
    outcome text,
    needs integer[] NOT NULL,
    needed_by integer[] NOT NULL,
    payload text,
    undo_payload text,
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
    ( SELECT e.result
           FROM dibs.ended e
          WHERE (e.job_id = s.job_id)) AS result
   FROM dibs.workflow_step s;

CREATE VIEW dibs.workflow_step_status AS
 SELECT s.workflow_id,
    s.place,
    s.name,
    s.queue,
    array_to_string(s.needs, ' '::text) AS needs,
    s.job_id,
        CASE
            WHEN (s.job_id IS NOT NULL) THEN dibs.state_of(s.job_id)
            WHEN (w.state = 'running'::text) THEN 'pending'::text
            ELSE 'skipped'::text
        END AS state,
    COALESCE(( SELECT octet_length(e.result) AS octet_length
           FROM dibs.ended e
          WHERE (e.job_id = s.job_id)), 0) AS result_bytes,
    s.undo_queue,
    s.undo_job_id,
        CASE
            WHEN (s.undo_job_id IS NOT NULL) THEN dibs.state_of(s.undo_job_id)
            WHEN (w.state = 'running'::text) THEN 'pending'::text
            WHEN ((w.state <> 'completed'::text) AND ((s.outcome IS NOT NULL) OR ((s.job_id IS NOT NULL) AND (s.ending IS NULL)))) THEN 'pending'::text
            ELSE 'skipped'::text
        END AS undo_state
   FROM (dibs.workflow_step s
     JOIN dibs.workflow w ON ((w.id = s.workflow_id)));

INSERT INTO dibs.attempt VALUES
	(2, '2024-03-04 10:00:17.997726+00', '2024-03-04 10:00:18.381196+00', 1, 'ee9f0527-e77d-4e99-a00d-2ec9da51ab7f', false, 'failed', 'mail', 'alive', 'no route
to host', 'failed', NULL),
	(6, '2024-03-04 10:00:18.153877+00', '2024-03-04 10:00:18.464961+00', 1, '19e17f8f-a1b7-48df-84e6-d4e120dbd978', false, 'failed', 'mail', 'dead', 'try later', 'waiting', '2024-03-04 11:00:18.464961+00'),
	(15, '2024-03-04 10:00:19.001248+00', '2024-03-04 10:00:19.073462+00', 1, 'fb1468eb-1615-4cf8-90bc-97abe190445d', false, 'failed', 'ordered', 'alive', 'holds its group', 'failed', NULL),
	(42, '2024-03-04 10:00:22.143403+00', '2024-03-04 10:00:22.292012+00', 1, '3a8dedc2-68d4-45bd-98ed-c6b5dfe21845', false, 'failed', 'undoing-steps', 'w', 'card declined', 'failed', NULL),
	(45, '2024-03-04 10:00:22.320431+00', '2024-03-04 10:00:22.370547+00', 1, '618b71c8-afa7-4413-871a-72d8ba85f4bd', false, 'failed', 'stuck-steps', 'w', 'card declined', 'failed', NULL),
	(48, '2024-03-04 10:00:22.401475+00', '2024-03-04 10:00:22.465443+00', 1, '9425ee9e-f9e3-405b-9096-472ae4250a5e', false, 'failed', 'undone-steps', 'w', 'card declined', 'failed', NULL),
	(58, '2024-03-04 10:00:22.629912+00', '2024-03-04 10:00:22.660468+00', 1, 'aa7ceec1-63f0-4e3d-9500-1384b82f7f04', false, 'failed', 'stuck-undo', 'w', 'warehouse is closed', 'failed', NULL);

INSERT INTO dibs.balance VALUES
	('fees', 'USD', '2024-03-04', 0.1, 1, 0.1, 0, NULL, NULL, NULL, 1),
	('fund', 'ETH', '2024-01-02', 4, 1000.6, 4002.4, 0, 1000.2225, 4000.89, 0, 1),
	('fund', 'ETH', '2024-01-03', 3, 1000.6, 3001.8, 499.2, 1000.2225, 3000.6675, 499.6375, 3),
	('fund', 'ETH', '2024-01-09', 4, 975.8, 3903.2, 499.2, 975.506875, 3902.0275, 499.6375, 4),
	('fund', 'SOL', '2024-02-01', 3, 33.333333333333333333333333, 99.999999999999999999999999, 0, NULL, NULL, NULL, 1),
	('savings', 'Nestlé', '2023-02-14', 10.5, 101.344285714285714285714285714285714285714285714286, 1064.115, 0, NULL, NULL, NULL, 1),
	('savings', 'ACME', '2023-02-02', 4000, 1.5, 6000, 0, NULL, NULL, NULL, 2),
	('savings', 'ACME', '2023-03-25', 3500, 1.5, 5250, 748.5, NULL, NULL, NULL, 3),
	('coins', 'BTC', '2023-05-02', 1, 28062.55, 28062.55, 0, 25461.3, 25461.3, 0, 3),
	('coins', 'BTC', '2023-06-10', 0.7, 28062.55, 19643.785, 577.235, 25461.3, 17822.91, 548.01, 4);

INSERT INTO dibs.claim VALUES
	(4, '2024-03-04 10:00:17.997726+00', '2024-03-04 10:05:17.997726+00', 300000, 1, 0, 3, 4, '036d2a80-9d08-4b22-b43a-7ac0f5099238', false, 'mail', 'alive', NULL, ':firstmail', NULL),
	(5, '2024-03-04 10:00:18.153877+00', '2024-03-04 10:05:18.153877+00', 300000, 1, 0, 3, 1, 'e4b7871f-f591-44ca-9546-afc57f39cf99', false, 'mail', 'dead', NULL, NULL, NULL),
	(3, '2024-03-04 10:00:17.997726+00', '2024-03-04 10:05:17.997726+00', 300000, 1, 0, 3, 3, 'eb45212b-7f9f-42e0-acb9-f0fcccc22467', true, 'mail', 'alive', NULL, ':firstmail', NULL),
	(17, '2024-03-04 10:00:19.001248+00', '2024-03-04 10:10:19.001248+00', 600000, 1, 0, 5, 3, '8e5956a6-bdbd-45d5-86ba-38207744075f', false, 'ordered', 'alive', 'orderedc', NULL, NULL),
	(31, '2024-03-04 10:00:19.215801+00', '2024-03-04 10:10:19.215801+00', 600000, 1, 0, 5, 1, 'd39acdc5-1d73-42b2-a486-809b02e65952', false, 'capped', 'alive', 'cappedt3', NULL, NULL),
	(36, '2024-03-04 10:00:21.870241+00', '2024-03-04 10:10:21.870241+00', 600000, 1, 0, 2, 1, '0952aaa2-6921-47fa-992e-95b50ea4a081', false, 'running-steps', 'alive', NULL, NULL, 1),
	(55, '2024-03-04 10:00:22.49606+00', '2024-03-04 10:10:22.49606+00', 600000, 1, 0, 1, 1, 'f5224e63-949f-4d77-91ef-31acc9a3f716', false, 'undoing-undo', 'alive', NULL, NULL, 3);

INSERT INTO dibs.correction VALUES
	(2, 1, '2024-03-04 10:00:23.089376+00', 'typo', false, 'buy', 4, 1000.1, 1000.11, 0.5, 0.45),
	(2, 2, '2024-03-04 10:00:23.132452+00', 'late fee', false, 'buy', 4, 1000.1, 1000.11, 2, 0.45),
	(3, 1, '2024-03-04 10:00:23.170905+00', 'never happened', true, 'buy', 7.000000000000000000000001, 1200.7, 1200.71, 0.5, 0.45);

INSERT INTO dibs.ended VALUES
	(1, '2024-03-04 10:00:18.279749+00', 1, 0, 'completed', 'mail', NULL, NULL, '201ec1aa-e213-40e1-9cf2-dbac2f64a95f', 'alive', '2024-03-04 10:00:17.997726+00', '{"sent": true}', '{8}', '{1}'),
	(2, '2024-03-04 10:00:18.381196+00', 1, 0, 'failed', 'mail', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '2024-03-04 10:00:18.557405+00', 0, 0, 'cancelled', 'mail', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(15, '2024-03-04 10:00:19.073462+00', 1, 0, 'failed', 'ordered', 'ordereda', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(16, '2024-03-04 10:00:19.115134+00', 1, 0, 'completed', 'ordered', NULL, NULL, '171f8012-1e51-4abc-897f-c7da45e7db8b', 'alive', '2024-03-04 10:00:19.001248+00', NULL, NULL, NULL),
	(33, '2024-03-04 10:00:19.475887+00', 1, 0, 'completed', 'short-lived', NULL, NULL, '6e2146dc-8595-48bb-87e0-8d3e46807883', 'w', '2024-03-04 10:00:19.449737+00', NULL, NULL, NULL),
	(35, '2024-03-04 10:00:21.220024+00', 1, 0, 'completed', 'running-steps', NULL, 1, 'bf123c6c-f691-4436-9899-62b4110df6a2', 'w', '2024-03-04 10:00:21.176237+00', '{"reserved": "running"}', NULL, NULL),
	(38, '2024-03-04 10:00:21.40515+00', 1, 0, 'completed', 'completed-steps', NULL, 2, 'b9974626-4ee7-43ca-a1c6-143aef2f6eaa', 'w', '2024-03-04 10:00:21.382385+00', '{"reserved": "completed"}', NULL, NULL),
	(41, '2024-03-04 10:00:21.497676+00', 1, 0, 'completed', 'undoing-steps', NULL, 3, '656f8921-26ee-4dbf-bab1-044f1412ac74', 'w', '2024-03-04 10:00:21.464131+00', '{"reserved": "undoing"}', NULL, NULL),
	(44, '2024-03-04 10:00:21.580755+00', 1, 0, 'completed', 'stuck-steps', NULL, 4, '5b8092ea-cb62-4fcd-9adb-f40f94c8f1dc', 'w', '2024-03-04 10:00:21.548683+00', '{"reserved": "stuck"}', NULL, NULL),
	(47, '2024-03-04 10:00:21.770805+00', 1, 0, 'completed', 'undone-steps', NULL, 5, 'dd213dd9-c6ec-4553-8ef8-cc8a5827f9c9', 'w', '2024-03-04 10:00:21.744489+00', '{"reserved": "undone"}', NULL, NULL),
	(50, '2024-03-04 10:00:21.848748+00', 1, 0, 'completed', 'cancelled-steps', NULL, 6, '5b72e1f2-2f88-47b0-94ee-13e352ca739a', 'w', '2024-03-04 10:00:21.82229+00', '{"reserved": "cancelled"}', NULL, NULL),
	(39, '2024-03-04 10:00:21.959922+00', 1, 0, 'completed', 'completed-steps', NULL, 2, '86fc4d0c-332f-4a05-8e0e-db49666db1de', 'w', '2024-03-04 10:00:21.894952+00', '{"did": {"do": "charge"}}', NULL, NULL),
	(40, '2024-03-04 10:00:22.006971+00', 1, 0, 'completed', 'completed-steps', NULL, 2, 'fc32fd6f-91f2-4328-bf92-cede80e05a99', 'w', '2024-03-04 10:00:21.975647+00', '{"did": {"do": "pack"}}', NULL, NULL),
	(53, '2024-03-04 10:00:22.0489+00', 1, 0, 'completed', 'completed-steps', NULL, 2, 'c93bd2ae-38bd-49a1-a8e5-a505e6725255', 'w', '2024-03-04 10:00:22.028141+00', '{"did": {"do": "ship"}}', NULL, NULL),
	(51, '2024-03-04 10:00:22.121597+00', 0, 0, 'cancelled', 'cancelled-steps', NULL, 6, NULL, NULL, NULL, NULL, NULL, NULL),
	(52, '2024-03-04 10:00:22.121621+00', 0, 0, 'cancelled', 'cancelled-steps', 'cancelled-stepswarehouse', 6, NULL, NULL, NULL, NULL, NULL, NULL),
	(43, '2024-03-04 10:00:22.272719+00', 1, 0, 'completed', 'undoing-steps', NULL, 3, '5e9f878f-8096-4c7b-95b7-07e3c214faa3', 'w', '2024-03-04 10:00:22.143403+00', '"packed"', NULL, NULL),
	(42, '2024-03-04 10:00:22.292012+00', 1, 0, 'failed', 'undoing-steps', NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL),
	(46, '2024-03-04 10:00:22.34648+00', 1, 0, 'completed', 'stuck-steps', NULL, 4, 'fcfb15bd-15e2-446d-8a24-2ac3b2e1e0e9', 'w', '2024-03-04 10:00:22.320431+00', '"packed"', NULL, NULL),
	(45, '2024-03-04 10:00:22.370547+00', 1, 0, 'failed', 'stuck-steps', NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL),
	(49, '2024-03-04 10:00:22.434167+00', 1, 0, 'completed', 'undone-steps', NULL, 5, 'ba3767cd-80a9-4162-b70e-22c7ddf8edef', 'w', '2024-03-04 10:00:22.401475+00', '"packed"', NULL, NULL),
	(48, '2024-03-04 10:00:22.465443+00', 1, 0, 'failed', 'undone-steps', NULL, 5, NULL, NULL, NULL, NULL, NULL, NULL),
	(56, '2024-03-04 10:00:22.599382+00', 1, 0, 'completed', 'stuck-undo', NULL, 4, '8358731b-2e53-498d-9f2b-07be708d698e', 'w', '2024-03-04 10:00:22.538118+00', NULL, NULL, NULL),
	(58, '2024-03-04 10:00:22.660468+00', 1, 0, 'failed', 'stuck-undo', NULL, 4, NULL, NULL, NULL, NULL, NULL, NULL),
	(57, '2024-03-04 10:00:22.722621+00', 1, 0, 'completed', 'undone-undo', NULL, 5, '4e60a601-3437-4f76-8612-653d350b3514', 'w', '2024-03-04 10:00:22.68408+00', '{"did": {"undo": "charge"}}', NULL, NULL),
	(59, '2024-03-04 10:00:22.78873+00', 1, 0, 'completed', 'undone-undo', NULL, 5, '20577876-4436-4e14-9baf-cb4e95cef3b9', 'w', '2024-03-04 10:00:22.755194+00', '{"did": {"undo": "pack"}}', NULL, NULL),
	(60, '2024-03-04 10:00:22.852457+00', 1, 0, 'completed', 'undone-undo', NULL, 5, 'db7a3e76-f9b4-4041-a288-b3587ca4d8e6', 'w', '2024-03-04 10:00:22.826605+00', '{"did": {"undo": "reserve"}}', NULL, NULL);

INSERT INTO dibs.flyway_schema_history VALUES
	(0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"dibs"', NULL, 'postgres', '2024-03-04 10:00:13.277784', 0, true),
	(1, '1', 'jobs', 'SQL', 'db/migration/V1__jobs.sql', 648884154, 'postgres', '2024-03-04 10:00:13.277784', 275, true),
	(2, '2', 'ledger', 'SQL', 'db/migration/V2__ledger.sql', 443327550, 'postgres', '2024-03-04 10:00:13.277784', 76, true),
	(3, '3', 'schedules', 'SQL', 'db/migration/V3__schedules.sql', -1836879724, 'postgres', '2024-03-04 10:00:13.277784', 24, true),
	(4, '4', 'workflows', 'SQL', 'db/migration/V4__workflows.sql', -2106925285, 'postgres', '2024-03-04 10:00:13.277784', 48, true),
	(5, '5', 'guard', 'SQL', 'db/migration/V5__guard.sql', 1007027725, 'postgres', '2024-03-04 10:00:13.277784', 34, true),
	(6, NULL, 'base', 'SQL', 'db/base/R__base.sql', 125811150, 'postgres', '2024-03-04 10:00:13.277784', 10, true),
	(7, NULL, 'guard round', 'SQL', 'db/guard/R__guard_round.sql', 1443596812, 'postgres', '2024-03-04 10:00:13.277784', 6, true),
	(8, NULL, 'guard server', 'SQL', 'db/guard/R__guard_server.sql', -1297086221, 'postgres', '2024-03-04 10:00:13.277784', 8, true),
	(9, NULL, 'guard sessions', 'SQL', 'db/guard/R__guard_sessions.sql', 419028624, 'postgres', '2024-03-04 10:00:13.277784', 7, true),
	(10, NULL, 'job 1 policy', 'SQL', 'db/job/R__job_1_policy.sql', -2136474910, 'postgres', '2024-03-04 10:00:13.277784', 11, true),
	(11, NULL, 'job 2 lanes', 'SQL', 'db/job/R__job_2_lanes.sql', 1545942914, 'postgres', '2024-03-04 10:00:13.277784', 32, true),
	(12, NULL, 'job 3 enqueue', 'SQL', 'db/job/R__job_3_enqueue.sql', -532550835, 'postgres', '2024-03-04 10:00:13.277784', 8, true),
	(13, NULL, 'job 4 pick', 'SQL', 'db/job/R__job_4_pick.sql', -1585489046, 'postgres', '2024-03-04 10:00:13.277784', 11, true),
	(14, NULL, 'job 5 claim', 'SQL', 'db/job/R__job_5_claim.sql', -1086185999, 'postgres', '2024-03-04 10:00:13.277784', 21, true),
	(15, NULL, 'job 6 endings', 'SQL', 'db/job/R__job_6_endings.sql', -623099745, 'postgres', '2024-03-04 10:00:13.277784', 23, true),
	(16, NULL, 'job 7 control', 'SQL', 'db/job/R__job_7_control.sql', 711003376, 'postgres', '2024-03-04 10:00:13.277784', 17, true),
	(17, NULL, 'job 8 views', 'SQL', 'db/job/R__job_8_views.sql', 492642045, 'postgres', '2024-03-04 10:00:13.277784', 140, true),
	(18, NULL, 'job 9 activity', 'SQL', 'db/job/R__job_9_activity.sql', -196326581, 'postgres', '2024-03-04 10:00:13.277784', 4, true),
	(19, NULL, 'job prune', 'SQL', 'db/job/R__job_prune.sql', -473617875, 'postgres', '2024-03-04 10:00:13.277784', 3, true),
	(20, NULL, 'job shared', 'SQL', 'db/job/R__job_shared.sql', -253408014, 'postgres', '2024-03-04 10:00:13.277784', 7, true),
	(21, NULL, 'job waiting', 'SQL', 'db/job/R__job_waiting.sql', -969145660, 'postgres', '2024-03-04 10:00:13.277784', 3, true),
	(22, NULL, 'ledger balances', 'SQL', 'db/ledger/R__ledger_balances.sql', -560176868, 'postgres', '2024-03-04 10:00:13.277784', 14, true),
	(23, NULL, 'ledger checks', 'SQL', 'db/ledger/R__ledger_checks.sql', -1399206506, 'postgres', '2024-03-04 10:00:13.277784', 5, true),
	(24, NULL, 'ledger corrections', 'SQL', 'db/ledger/R__ledger_corrections.sql', -3424356, 'postgres', '2024-03-04 10:00:13.277784', 16, true),
	(25, NULL, 'ledger journal', 'SQL', 'db/ledger/R__ledger_journal.sql', 1608396461, 'postgres', '2024-03-04 10:00:13.277784', 20, true),
	(26, NULL, 'ledger positions', 'SQL', 'db/ledger/R__ledger_positions.sql', 465348198, 'postgres', '2024-03-04 10:00:13.277784', 8, true),
	(27, NULL, 'ledger posts', 'SQL', 'db/ledger/R__ledger_posts.sql', -1077239015, 'postgres', '2024-03-04 10:00:13.277784', 6, true),
	(28, NULL, 'ledger reads', 'SQL', 'db/ledger/R__ledger_reads.sql', 1675158877, 'postgres', '2024-03-04 10:00:13.277784', 8, true),
	(29, NULL, 'push', 'SQL', 'db/push/R__push.sql', 999568876, 'postgres', '2024-03-04 10:00:13.277784', 15, true),
	(30, NULL, 'schedule define', 'SQL', 'db/schedule/R__schedule_define.sql', 1447365767, 'postgres', '2024-03-04 10:00:13.277784', 5, true),
	(31, NULL, 'schedule fire', 'SQL', 'db/schedule/R__schedule_fire.sql', -1106948983, 'postgres', '2024-03-04 10:00:13.277784', 10, true),
	(32, NULL, 'settle complete', 'SQL', 'db/settle/R__settle_complete.sql', -452432289, 'postgres', '2024-03-04 10:00:13.277784', 4, true),
	(33, NULL, 'settle posts', 'SQL', 'db/settle/R__settle_posts.sql', 1306731409, 'postgres', '2024-03-04 10:00:13.277784', 3, true),
	(34, NULL, 'workflow 1 steps', 'SQL', 'db/workflow/R__workflow_1_steps.sql', -995397936, 'postgres', '2024-03-04 10:00:13.277784', 9, true),
	(35, NULL, 'workflow 2 undo', 'SQL', 'db/workflow/R__workflow_2_undo.sql', 44136911, 'postgres', '2024-03-04 10:00:13.277784', 7, true),
	(36, NULL, 'workflow 3 hooks', 'SQL', 'db/workflow/R__workflow_3_hooks.sql', -457253884, 'postgres', '2024-03-04 10:00:13.277784', 5, true),
	(37, NULL, 'workflow 4 context', 'SQL', 'db/workflow/R__workflow_4_context.sql', -1833526442, 'postgres', '2024-03-04 10:00:13.277784', 6, true),
	(38, NULL, 'workflow 5 prune', 'SQL', 'db/workflow/R__workflow_5_prune.sql', -1455585357, 'postgres', '2024-03-04 10:00:13.277784', 15, true),
	(39, NULL, 'workflow 6 views', 'SQL', 'db/workflow/R__workflow_6_views.sql', -15900814, 'postgres', '2024-03-04 10:00:13.277784', 6, true);

INSERT INTO dibs.guard_mark VALUES
	('2024-03-04 10:00:20.820051+00', '0/1672000', '764', '764');

INSERT INTO dibs.guard_round VALUES
	(true, '2024-03-04 10:00:20.821006+00', '{"role": "postgres", "tables": [], "prepared": [], "replicas": [], "sees_all": true, "lock_waits": [], "connections": {"used": 5, "allowed": 97, "limit_of": "the server"}, "observed_at": 1709546420.760560, "transactions": [{"pid": 6362, "role": "postgres", "spared_as": null, "wait_event": null, "xact_start": "2024-03-04T10:00:20.77763+00:00", "application": "dibs", "holds_vacuum": true, "open_seconds": 0.000480, "backend_start": "2024-03-04T10:00:20.74323+00:00"}]}');

INSERT INTO dibs.job VALUES
	(1, '2024-03-04 10:00:17.365261+00', '2024-03-04 10:00:17.365261+00', 0, 79, 'mail', '{"to": "completed", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'completed', NULL, NULL, NULL),
	(2, '2024-03-04 10:00:17.598854+00', '2024-03-04 10:00:17.598854+00', 0, 70, 'mail', '{"to": "failed", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'failed', NULL, NULL, NULL),
	(3, '2024-03-04 10:00:17.643506+00', '2024-03-04 10:00:17.643506+00', 0, 88, 'mail', '{"to": "cancel-asked", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'cancel-asked', NULL, NULL, NULL),
	(4, '2024-03-04 10:00:17.791872+00', '2024-03-04 10:00:17.791872+00', 0, 73, 'mail', '{"to": "running", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'running', NULL, NULL, NULL),
	(5, '2024-03-04 10:00:17.833471+00', '2024-03-04 10:00:17.833471+00', 0, 79, 'mail', '{"to": "abandoned", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'abandoned', NULL, NULL, NULL),
	(6, '2024-03-04 10:00:17.877609+00', '2024-03-04 10:00:17.877609+00', 0, 76, 'mail', '{"to": "retrying", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'retrying', NULL, NULL, NULL),
	(7, '2024-03-04 10:00:17.921262+00', '2024-03-04 10:00:17.921262+00', 0, 76, 'mail', '{"to": "released", "text": "naïve 🙂 ''quoted'' \\ \u0000"}', NULL, NULL, 'released', NULL, NULL, NULL),
	(8, '2024-03-04 10:00:18.31161+00', '2024-03-04 10:00:18.31161+00', 0, 22, 'mail', 'null', NULL, NULL, 'follow-up', NULL, NULL, NULL),
	(9, '2024-03-04 10:00:18.533983+00', '2024-03-04 10:00:18.533983+00', 0, 22, 'mail', 'null', NULL, NULL, 'cancelled', NULL, NULL, NULL),
	(10, '2024-03-04 10:00:18.578319+00', '2024-03-04 10:00:18.578319+00', 7, 47, 'mail', '{"n":1.10,"big":123456789012345678901234567890}', 9, NULL, NULL, NULL, NULL, NULL),
	(11, '2024-03-04 10:00:18.600598+00', '2999-01-01 00:00:00+00', 0, 18, 'mail', 'null', NULL, NULL, 'far-off', NULL, NULL, NULL),
	(12, '2024-03-04 10:00:18.628762+00', '2024-03-04 10:00:18.628762+00', 0, 160, 'mail', '{"a": 1, "b": [2]}', NULL, NULL, 'sha256:0855bfc20eb6cfaa4be7d6b510c63dd22997718bddadcb1a4915cec3a16145b9', NULL, NULL, NULL),
	(13, '2024-03-04 10:00:18.706755+00', '2024-03-04 10:00:18.706755+00', 0, 12, 'mail', 'null', NULL, NULL, 'once', '1970-01-01 00:00:00+00', '2069-12-07 00:00:00+00', NULL),
	(14, '2024-03-04 10:00:18.855004+00', '2024-03-04 10:00:18.855004+00', -1, 21, 'mail', '{"from": "sql"}', NULL, NULL, 'sql', NULL, NULL, NULL),
	(15, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '0', NULL, 'a', NULL, NULL, NULL, NULL),
	(16, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '0', NULL, 'b', NULL, NULL, NULL, NULL),
	(17, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '0', NULL, 'c', NULL, NULL, NULL, NULL),
	(18, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '1', NULL, 'a', NULL, NULL, NULL, NULL),
	(19, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '1', NULL, 'b', NULL, NULL, NULL, NULL),
	(20, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '1', NULL, 'c', NULL, NULL, NULL, NULL),
	(21, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '2', NULL, 'a', NULL, NULL, NULL, NULL),
	(22, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '2', NULL, 'b', NULL, NULL, NULL, NULL),
	(23, '2024-03-04 10:00:18.957799+00', '2024-03-04 10:00:18.957799+00', 0, 3, 'ordered', '2', NULL, 'c', NULL, NULL, NULL, NULL),
	(24, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '0', NULL, 't0', NULL, NULL, NULL, NULL),
	(25, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '1', NULL, 't1', NULL, NULL, NULL, NULL),
	(26, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '2', NULL, 't2', NULL, NULL, NULL, NULL),
	(27, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '3', NULL, 't3', NULL, NULL, NULL, NULL),
	(28, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '4', NULL, 't0', NULL, NULL, NULL, NULL),
	(29, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '5', NULL, 't1', NULL, NULL, NULL, NULL),
	(30, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '6', NULL, 't2', NULL, NULL, NULL, NULL),
	(31, '2024-03-04 10:00:19.190517+00', '2024-03-04 10:00:19.190517+00', 0, 5, 'capped', '7', NULL, 't3', NULL, NULL, NULL, NULL),
	(32, '2024-03-04 10:00:19.294998+00', '2024-03-04 10:00:19.294998+00', 0, 7, 'paused', '"waits"', NULL, NULL, NULL, NULL, NULL, NULL),
	(33, '2024-03-04 10:00:19.319423+00', '2024-03-04 10:00:19.319423+00', 0, 10, 'short-lived', 'null', NULL, NULL, 'old', NULL, NULL, NULL),
	(34, '2024-03-04 10:00:20.903933+00', '2024-03-04 10:00:20.903933+00', 0, 4, 'resting', 'null', NULL, NULL, NULL, '2024-03-04 10:00:20+00', NULL, NULL),
	(35, '2024-03-04 10:00:21.138119+00', '2024-03-04 10:00:21.138119+00', 0, 229, 'running-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 1),
	(36, '2024-03-04 10:00:21.223164+00', '2024-03-04 10:00:21.223164+00', 1, 267, 'running-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 1),
	(37, '2024-03-04 10:00:21.223164+00', '2024-03-04 10:00:21.223164+00', 0, 279, 'running-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 1),
	(38, '2024-03-04 10:00:21.350966+00', '2024-03-04 10:00:21.350966+00', 0, 231, 'completed-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 2),
	(39, '2024-03-04 10:00:21.405959+00', '2024-03-04 10:00:21.405959+00', 1, 271, 'completed-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 2),
	(40, '2024-03-04 10:00:21.405959+00', '2024-03-04 10:00:21.405959+00', 0, 283, 'completed-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 2),
	(41, '2024-03-04 10:00:21.439439+00', '2024-03-04 10:00:21.439439+00', 0, 229, 'undoing-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 3),
	(42, '2024-03-04 10:00:21.498271+00', '2024-03-04 10:00:21.498271+00', 1, 267, 'undoing-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 3),
	(43, '2024-03-04 10:00:21.498271+00', '2024-03-04 10:00:21.498271+00', 0, 279, 'undoing-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 3),
	(44, '2024-03-04 10:00:21.523122+00', '2024-03-04 10:00:21.523122+00', 0, 227, 'stuck-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 4),
	(45, '2024-03-04 10:00:21.58123+00', '2024-03-04 10:00:21.58123+00', 1, 263, 'stuck-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 4),
	(46, '2024-03-04 10:00:21.58123+00', '2024-03-04 10:00:21.58123+00', 0, 275, 'stuck-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 4),
	(47, '2024-03-04 10:00:21.621383+00', '2024-03-04 10:00:21.621383+00', 0, 228, 'undone-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 5),
	(48, '2024-03-04 10:00:21.771266+00', '2024-03-04 10:00:21.771266+00', 1, 265, 'undone-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 5),
	(49, '2024-03-04 10:00:21.771266+00', '2024-03-04 10:00:21.771266+00', 0, 277, 'undone-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 5),
	(50, '2024-03-04 10:00:21.796203+00', '2024-03-04 10:00:21.796203+00', 0, 231, 'cancelled-steps', '{"do": "reserve"}', 2, NULL, NULL, NULL, NULL, 6),
	(51, '2024-03-04 10:00:21.849253+00', '2024-03-04 10:00:21.849253+00', 1, 271, 'cancelled-steps', '{"do": "charge"}', 2, NULL, NULL, NULL, NULL, 6),
	(52, '2024-03-04 10:00:21.849253+00', '2024-03-04 10:00:21.849253+00', 0, 283, 'cancelled-steps', '{"do": "pack"}', 2, 'warehouse', NULL, NULL, NULL, 6),
	(53, '2024-03-04 10:00:22.007497+00', '2024-03-04 10:00:22.007497+00', 0, 298, 'completed-steps', '{"do": "ship"}', 2, NULL, NULL, NULL, NULL, 2),
	(54, '2024-03-04 10:00:22.123244+00', '2024-03-04 10:00:22.123244+00', 0, 258, 'cancelled-undo', '{"undo": "reserve"}', 1, NULL, NULL, NULL, NULL, 6),
	(55, '2024-03-04 10:00:22.292741+00', '2024-03-04 10:00:22.292741+00', 1, 232, 'undoing-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 3),
	(56, '2024-03-04 10:00:22.371262+00', '2024-03-04 10:00:22.371262+00', 1, 230, 'stuck-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 4),
	(57, '2024-03-04 10:00:22.466143+00', '2024-03-04 10:00:22.466143+00', 1, 231, 'undone-undo', '{"undo": "charge"}', 1, NULL, NULL, NULL, NULL, 5),
	(58, '2024-03-04 10:00:22.59976+00', '2024-03-04 10:00:22.59976+00', 0, 228, 'stuck-undo', '{"undo": "pack"}', 1, NULL, NULL, NULL, NULL, 4),
	(59, '2024-03-04 10:00:22.722999+00', '2024-03-04 10:00:22.722999+00', 0, 229, 'undone-undo', '{"undo": "pack"}', 1, NULL, NULL, NULL, NULL, 5),
	(60, '2024-03-04 10:00:22.789136+00', '2024-03-04 10:00:22.789136+00', 0, 252, 'undone-undo', '{"undo": "reserve"}', 1, NULL, NULL, NULL, NULL, 5);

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
	('-infinity', 'infinity', 33, 'short-lived', 'old');

INSERT INTO dibs.lane VALUES
	('cappedt2', 'capped', 0, -1709546419190517, -30, NULL),
	('cappedt0', 'capped', 0, -1709546419190517, -28, NULL),
	('cappedt1', 'capped', 0, -1709546419190517, -29, NULL),
	('orderedb', 'ordered', 0, 1709546418957799, 19, NULL);

INSERT INTO dibs.lane_change VALUES
	('running-steps', 1, '{running-stepswarehouse}'),
	('completed-steps', 1, '{completed-stepswarehouse}'),
	('undoing-steps', 1, '{undoing-stepswarehouse}'),
	('stuck-steps', 1, '{stuck-stepswarehouse}'),
	('undone-steps', 1, '{undone-stepswarehouse}'),
	('cancelled-steps', 1, '{cancelled-stepswarehouse}'),
	('completed-steps', 1, '{completed-stepswarehouse}'),
	('cancelled-steps', 1, '{cancelled-stepswarehouse}'),
	('undoing-steps', 1, '{undoing-stepswarehouse}'),
	('stuck-steps', 1, '{stuck-stepswarehouse}'),
	('undone-steps', 1, '{undone-stepswarehouse}');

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
btc', true, 0);

INSERT INTO dibs.queue VALUES
	('mail', 300000, 3, 1, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL),
	('ordered', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, 3153600000000, NULL, NULL, NULL, NULL, NULL),
	('capped', NULL, NULL, NULL, NULL, 'newest', NULL, 3, 2, 1, NULL, NULL, 4, 3600000, 3153600000000, NULL, NULL, NULL, NULL, NULL),
	('paused', NULL, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, 'skip', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO dibs.rate_log VALUES
	('2024-03-04 10:00:19.215801+00', 0, 1, 'capped');

INSERT INTO dibs.ready VALUES
	(8, '2024-03-04 10:00:18.31161+00', 0, 22, 0, 0, 'mail', NULL, NULL, NULL),
	(6, '2024-03-04 11:00:18.464961+00', 0, 76, 1, 0, 'mail', NULL, NULL, NULL),
	(7, '2024-03-04 10:00:18.50175+00', 0, 76, 0, 0, 'mail', NULL, NULL, NULL),
	(10, '2024-03-04 10:00:18.578319+00', 7, 47, 0, 0, 'mail', NULL, 9, NULL),
	(11, '2999-01-01 00:00:00+00', 0, 18, 0, 0, 'mail', NULL, NULL, NULL),
	(12, '2024-03-04 10:00:18.628762+00', 0, 160, 0, 0, 'mail', NULL, NULL, NULL),
	(13, '2024-03-04 10:00:18.706755+00', 0, 12, 0, 0, 'mail', NULL, NULL, NULL),
	(14, '2024-03-04 10:00:18.855004+00', -1, 21, 0, 0, 'mail', NULL, NULL, NULL),
	(18, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'ordereda', NULL, NULL),
	(19, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'orderedb', NULL, NULL),
	(20, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'orderedc', NULL, NULL),
	(21, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'ordereda', NULL, NULL),
	(22, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'orderedb', NULL, NULL),
	(23, '2024-03-04 10:00:18.957799+00', 0, 3, 0, 0, 'ordered', 'orderedc', NULL, NULL),
	(24, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt0', NULL, NULL),
	(25, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt1', NULL, NULL),
	(26, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt2', NULL, NULL),
	(27, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt3', NULL, NULL),
	(28, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt0', NULL, NULL),
	(29, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt1', NULL, NULL),
	(30, '2024-03-04 10:00:19.190517+00', 0, 5, 0, 0, 'capped', 'cappedt2', NULL, NULL),
	(32, '2024-03-04 10:00:19.294998+00', 0, 7, 0, 0, 'paused', NULL, NULL, NULL),
	(34, '2024-03-04 10:00:20.903933+00', 0, 4, 0, 0, 'resting', NULL, NULL, NULL),
	(37, '2024-03-04 10:00:21.223164+00', 0, 279, 0, 0, 'running-steps', 'running-stepswarehouse', 2, 1),
	(54, '2024-03-04 10:00:22.123244+00', 0, 258, 0, 0, 'cancelled-undo', NULL, 1, 6);

INSERT INTO dibs.revision VALUES
	(true, 1, 1);

INSERT INTO dibs.schedule VALUES
	('nightly', 4, '30 2 * * *', NULL, 'Europe/Berlin', 'latest', false, 'nightly', '{"report": 1}', 2, 4, 'g', '2024-03-04 10:00:19.52058+00', '2024-03-05 01:30:00+00', NULL, NULL, NULL),
	('yearly', 6, '0 0 1 1 *', NULL, 'UTC', 'all', false, 'yearly', NULL, 0, NULL, NULL, '2024-03-04 10:00:19.578466+00', '2025-01-01 00:00:00+00', NULL, NULL, NULL),
	('resting', 7, NULL, 1000, 'UTC', 'latest', true, 'resting', NULL, 0, NULL, NULL, '2024-03-04 10:00:21.0486+00', NULL, '2024-03-04 10:00:20+00', 34, NULL);

INSERT INTO dibs.transaction VALUES
	(1, 1, '2024-03-04 10:00:18.295827+00', '2024-03-04', 'fees', 'USD', 'buy', 0.1, 1, NULL, 0, 0, NULL),
	(2, 1, '2024-03-04 10:00:22.926896+00', '2024-01-02', 'fund', 'ETH', 'buy', 3, 1000.1, 1000.11, 0.5, 0.45, 'a'),
	(3, 2, '2024-03-04 10:00:22.986773+00', '2024-01-03', 'fund', 'ETH', 'buy', 7.000000000000000000000001, 1200.7, 1200.71, 0.5, 0.45, 'b'),
	(4, 3, '2024-03-04 10:00:23.012219+00', '2024-01-03', 'fund', 'ETH', 'sell', 1, 1500.3, 1500.31, 0.5, 0.45, 'c'),
	(5, 4, '2024-03-04 10:00:23.048264+00', '2024-01-09', 'fund', 'ETH', 'buy', 1, 900.9, 900.91, 0.5, 0.45, 'd'),
	(6, 1, '2024-03-04 10:00:23.375048+00', '2024-02-01', 'fund', 'SOL', 'buy', 3, 33.333333333333333333333333, NULL, 0, 0, NULL),
	(7, 1, '2024-03-04 10:00:26.027918+00', '2023-02-02', 'savings', 'ACME', 'buy', 2000, 1.5, NULL, 0, 0, 'csv-077ec8b7a64582fc4959fa31-1'),
	(8, 2, '2024-03-04 10:00:26.029123+00', '2023-02-02', 'savings', 'ACME', 'buy', 2000, 1.5, NULL, 0, 0, 'csv-077ec8b7a64582fc4959fa31-2'),
	(9, 1, '2024-03-04 10:00:26.033801+00', '2023-02-14', 'savings', 'Nestlé', 'buy', 10.5, 101.25, NULL, 0.99, 0, 'csv-2ac8de1e3b74f76e7dc52544-1'),
	(10, 3, '2024-03-04 10:00:26.034465+00', '2023-03-25', 'savings', 'ACME', 'sell', 500, 3, NULL, 1.5, 0, 'csv-f1d993613f2bd140a785fee4-1'),
	(11, 1, '2024-03-04 10:00:29.308936+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.5, 28000.1, 25400, 12.5, 11.3, 'csv-f5a25f232bebde28a76bc7c3-1'),
	(12, 2, '2024-03-04 10:00:29.310071+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.25, 28100, 25500, 0, 0, 'csv-4da1224c17d807e7defc5e83-1'),
	(13, 3, '2024-03-04 10:00:29.310416+00', '2023-05-02', 'coins', 'BTC', 'buy', 0.25, 28100, 25500, 0, 0, 'csv-4da1224c17d807e7defc5e83-2'),
	(14, 4, '2024-03-04 10:00:29.310656+00', '2023-06-10', 'coins', 'BTC', 'sell', 0.3, 30000, 27300, 4, 3.6, 'csv-db23c53ea8375c7b93be6e30-1');

INSERT INTO dibs.workflow OVERRIDING SYSTEM VALUE VALUES
	(1, '2024-03-04 10:00:21.135527+00', NULL, NULL, 4, 2, 'running', 'order', 'running', NULL, 'running-steps', '{"order": "running"}'),
	(2, '2024-03-04 10:00:21.350126+00', '2024-03-04 10:00:22.049368+00', NULL, 4, 0, 'completed', 'order', 'completed', NULL, 'completed-steps', '{"order": "completed"}'),
	(6, '2024-03-04 10:00:21.795942+00', NULL, 54, 4, 0, 'undoing', 'order', 'cancelled', NULL, 'cancelled-steps', '{"order": "cancelled"}'),
	(3, '2024-03-04 10:00:21.439076+00', NULL, 55, 4, 0, 'undoing', 'order', 'undoing', 'charge', 'undoing-steps', '{"order": "undoing"}'),
	(4, '2024-03-04 10:00:21.522862+00', NULL, 58, 4, 0, 'stuck', 'order', 'stuck', 'charge', 'stuck-steps', '{"order": "stuck"}'),
	(5, '2024-03-04 10:00:21.620829+00', '2024-03-04 10:00:22.852999+00', NULL, 4, 0, 'undone', 'order', 'undone', 'charge', 'undone-steps', '{"order": "undone"}');

INSERT INTO dibs.workflow_step VALUES
	(1, NULL, NULL, NULL, 0, 4, 2, NULL, 2, 1, 'ship', 'running-steps', NULL, 'running-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}'),
	(1, 35, NULL, 1, 0, 1, 0, NULL, 2, 1, 'reserve', 'running-steps', NULL, 'running-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}'),
	(1, 36, NULL, NULL, 41, 2, 0, 1, 2, 1, 'charge', 'running-steps', NULL, 'running-undo', NULL, '{1}', '{4}', NULL, '{"undo": "charge"}'),
	(1, 37, NULL, NULL, 41, 3, 0, NULL, 2, 1, 'pack', 'running-steps', 'warehouse', 'running-undo', NULL, '{1}', '{4}', NULL, '{"undo": "pack"}'),
	(2, 38, NULL, 2, 0, 1, 0, NULL, 2, 1, 'reserve', 'completed-steps', NULL, 'completed-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}'),
	(3, 41, NULL, 3, 0, 1, 0, NULL, 2, 1, 'reserve', 'undoing-steps', NULL, 'undoing-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}'),
	(4, 44, NULL, 4, 0, 1, 0, NULL, 2, 1, 'reserve', 'stuck-steps', NULL, 'stuck-undo', 'completed', '{}', '{2,3}', NULL, '{"undo": "reserve"}'),
	(2, 39, NULL, 7, 43, 2, 0, 1, 2, 1, 'charge', 'completed-steps', NULL, 'completed-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "charge"}'),
	(5, 48, 57, 17, 40, 2, 0, 1, 2, 1, 'charge', 'undone-steps', NULL, 'undone-undo', 'unknown', '{1}', '{4}', NULL, NULL),
	(2, 40, NULL, 8, 43, 3, 0, NULL, 2, 1, 'pack', 'completed-steps', 'warehouse', 'completed-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "pack"}'),
	(4, 46, 58, 14, 39, 3, 0, NULL, 2, 1, 'pack', 'stuck-steps', 'warehouse', 'stuck-undo', 'completed', '{1}', '{4}', NULL, NULL),
	(2, 53, NULL, 9, 76, 4, 0, NULL, 2, 1, 'ship', 'completed-steps', NULL, 'completed-undo', 'completed', '{2,3}', '{}', NULL, '{"undo": "ship"}'),
	(3, 43, NULL, 12, 41, 3, 0, NULL, 2, 1, 'pack', 'undoing-steps', 'warehouse', 'undoing-undo', 'completed', '{1}', '{4}', NULL, '{"undo": "pack"}'),
	(3, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'undoing-steps', NULL, 'undoing-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}'),
	(5, 49, 59, 16, 40, 3, 0, NULL, 2, 1, 'pack', 'undone-steps', 'warehouse', 'undone-undo', 'completed', '{1}', '{4}', NULL, NULL),
	(3, 42, 55, 13, 41, 2, 0, 1, 2, 1, 'charge', 'undoing-steps', NULL, 'undoing-undo', 'unknown', '{1}', '{4}', NULL, NULL),
	(4, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'stuck-steps', NULL, 'stuck-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}'),
	(5, 47, 60, 5, 0, 1, 0, NULL, 2, 1, 'reserve', 'undone-steps', NULL, 'undone-undo', 'completed', '{}', '{2,3}', NULL, NULL),
	(4, 45, 56, 15, 39, 2, 0, 1, 2, 1, 'charge', 'stuck-steps', NULL, 'stuck-undo', 'unknown', '{1}', '{4}', NULL, NULL),
	(6, NULL, NULL, NULL, 0, 4, 2, NULL, 2, 1, 'ship', 'cancelled-steps', NULL, 'cancelled-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}'),
	(6, 51, NULL, 10, 43, 2, 0, 1, 2, 1, 'charge', 'cancelled-steps', NULL, 'cancelled-undo', NULL, '{1}', '{4}', NULL, '{"undo": "charge"}'),
	(6, 52, NULL, 11, 43, 3, 0, NULL, 2, 1, 'pack', 'cancelled-steps', 'warehouse', 'cancelled-undo', NULL, '{1}', '{4}', NULL, '{"undo": "pack"}'),
	(6, 50, 54, 6, 0, 1, 0, NULL, 2, 1, 'reserve', 'cancelled-steps', NULL, 'cancelled-undo', 'completed', '{}', '{2,3}', NULL, NULL),
	(5, NULL, NULL, NULL, 20, 4, 1, NULL, 2, 1, 'ship', 'undone-steps', NULL, 'undone-undo', NULL, '{2,3}', '{}', '{"do": "ship"}', '{"undo": "ship"}');

SELECT pg_catalog.setval('dibs.job_id', 60, true);

SELECT pg_catalog.setval('dibs.schedule_version_seq', 7, true);

SELECT pg_catalog.setval('dibs.transaction_id_seq', 14, true);

SELECT pg_catalog.setval('dibs.workflow_id_seq', 7, true);

SELECT pg_catalog.setval('dibs.workflow_step_ending', 17, true);

ALTER TABLE ONLY dibs.attempt
    ADD CONSTRAINT attempt_pkey PRIMARY KEY (job_id, attempt);

ALTER TABLE ONLY dibs.balance_checkpoint
    ADD CONSTRAINT balance_checkpoint_pkey PRIMARY KEY (account, token, last_place);

ALTER TABLE ONLY dibs.balance
    ADD CONSTRAINT balance_pkey PRIMARY KEY (account, token, date);

ALTER TABLE ONLY dibs.claim
    ADD CONSTRAINT claim_pkey PRIMARY KEY (job_id);

ALTER TABLE ONLY dibs.correction
    ADD CONSTRAINT correction_pkey PRIMARY KEY (transaction_id, number);

ALTER TABLE ONLY dibs.ended
    ADD CONSTRAINT ended_pkey PRIMARY KEY (job_id);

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

ALTER TABLE ONLY dibs.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY dibs.rate_log
    ADD CONSTRAINT rate_log_pkey PRIMARY KEY (queue, claimed_at, total_before);

ALTER TABLE ONLY dibs.ready
    ADD CONSTRAINT ready_pkey PRIMARY KEY (job_id);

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

ALTER TABLE ONLY dibs.workflow_step
    ADD CONSTRAINT workflow_step_pkey PRIMARY KEY (workflow_id, place);

CREATE INDEX attempt_by_time ON dibs.attempt USING btree (queue, ended_at);

CREATE INDEX claim_by_executor ON dibs.claim USING btree (executor);

CREATE INDEX claim_by_lane ON dibs.claim USING btree (lane) WHERE (lane IS NOT NULL);

CREATE INDEX claim_by_queue ON dibs.claim USING btree (queue);

CREATE INDEX ended_by_time ON dibs.ended USING btree (queue, state, ended_at);

CREATE INDEX ended_holding_lane ON dibs.ended USING btree (lane, job_id) WHERE ((state = 'failed'::text) AND (lane IS NOT NULL));

CREATE INDEX flyway_schema_history_s_idx ON dibs.flyway_schema_history USING btree (success);

CREATE INDEX job_by_group ON dibs.job USING btree (group_name, id) WHERE (group_name IS NOT NULL);

CREATE INDEX job_by_queue ON dibs.job USING btree (queue, id) WHERE (id > 0);

CREATE INDEX lane_asleep ON dibs.lane USING btree (queue, wake_at) WHERE (wake_at IS NOT NULL);

CREATE INDEX lane_change_by_queue ON dibs.lane_change USING btree (queue);

CREATE INDEX lane_open ON dibs.lane USING btree (queue, priority DESC, sort_due, sort_id) WHERE (priority IS NOT NULL);

CREATE INDEX queue_with_push ON dibs.queue USING btree (name) WHERE (push_url IS NOT NULL);

CREATE INDEX ready_grouped ON dibs.ready USING btree (queue, priority DESC, due_at, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane ON dibs.ready USING btree (lane, priority DESC, due_at, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane_by_due ON dibs.ready USING btree (lane, due_at) WHERE (lane IS NOT NULL);

CREATE INDEX ready_in_lane_by_id ON dibs.ready USING btree (lane, job_id) WHERE (lane IS NOT NULL);

CREATE INDEX ready_ungrouped ON dibs.ready USING btree (queue, priority DESC, due_at, job_id) WHERE (lane IS NULL);

CREATE INDEX schedule_due ON dibs.schedule USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX transaction_by_date ON dibs.transaction USING btree (account, date, id);

CREATE INDEX transaction_by_place ON dibs.transaction USING btree (account, token, place);

CREATE INDEX workflow_by_ending ON dibs.workflow USING btree (retention_queue, ended_at) WHERE (ended_at IS NOT NULL);

CREATE UNIQUE INDEX workflow_by_key ON dibs.workflow USING btree (name, key) WHERE (key IS NOT NULL);

CREATE INDEX workflow_by_name ON dibs.workflow USING btree (name, id) WHERE (id > 0);

CREATE INDEX workflow_by_state ON dibs.workflow USING btree (state, id) WHERE (id > 0);

CREATE UNIQUE INDEX workflow_step_by_job ON dibs.workflow_step USING btree (job_id) WHERE (job_id IS NOT NULL);

CREATE UNIQUE INDEX workflow_step_by_undo_job ON dibs.workflow_step USING btree (undo_job_id) WHERE (undo_job_id IS NOT NULL);

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs.correction FOR EACH STATEMENT EXECUTE FUNCTION dibs.refuse_ledger_write('the journal is append-only, so add a correction');

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs.transaction FOR EACH STATEMENT EXECUTE FUNCTION dibs.refuse_ledger_write('the journal is append-only, so add a correction');

CREATE TRIGGER derived BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON dibs.balance FOR EACH STATEMENT WHEN ((pg_trigger_depth() = 0)) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER derived BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON dibs.balance_checkpoint FOR EACH STATEMENT WHEN ((pg_trigger_depth() = 0)) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER derived BEFORE DELETE OR UPDATE OR TRUNCATE ON dibs."position" FOR EACH STATEMENT WHEN ((pg_trigger_depth() = 0)) EXECUTE FUNCTION dibs.refuse_ledger_write('it is kept from dibs.transaction');

CREATE TRIGGER fill_in BEFORE INSERT ON dibs.correction FOR EACH ROW EXECUTE FUNCTION dibs.before_correction();

CREATE TRIGGER move_balance AFTER INSERT ON dibs.transaction FOR EACH ROW EXECUTE FUNCTION dibs.after_transaction();

CREATE TRIGGER move_balances AFTER INSERT ON dibs.correction FOR EACH ROW EXECUTE FUNCTION dibs.after_correction();

CREATE TRIGGER take_place BEFORE INSERT ON dibs.transaction FOR EACH ROW EXECUTE FUNCTION dibs.before_transaction();
