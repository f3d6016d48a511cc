-- For SQL callers, who enqueue in their own transaction. A payload may be json, jsonb or text that
-- holds JSON.

create or replace function dibs.in_millis(p_duration interval) returns bigint
language sql immutable as $$ select (extract(epoch from p_duration) * 1000)::bigint $$;

create or replace function dibs.check_job(
  p_queue text, p_delay interval, p_run_at timestamptz, p_max_attempts integer, p_traceparent text,
  p_expires_in interval, p_expires_at timestamptz)
returns void language plpgsql as $$
declare
  v_problem constant text := case
    when p_queue is null then 'queue is required'
    when p_delay is not null and p_run_at is not null then 'delay cannot be given with run_at'
    when p_delay not between interval '0' and interval '36500 days' then 'delay must be from 0 to 36500 days'
    when p_run_at not between timestamptz '0001-01-01 00:00Z' and timestamptz '9999-12-31 23:59:59.999999Z'
      then 'run_at must be in the years 1 to 9999'
    when p_expires_in is not null and p_expires_at is not null then 'expires_in cannot be given with expires_at'
    when p_expires_in not between interval '1 ms' and interval '36500 days' then 'expires_in must be from 1 ms to 36500 days'
    when p_expires_at not between timestamptz '0001-01-01 00:00Z' and timestamptz '9999-12-31 23:59:59.999999Z'
      then 'expires_at must be in the years 1 to 9999'
    when p_max_attempts not between 1 and 10000 then 'max_attempts must be from 1 to 10000'
    when p_traceparent !~ '^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$'
      then 'traceparent must be a W3C traceparent, such as 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01'
  end;
begin
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_name('queue', p_queue);
end $$;

-- Returns the reply of enqueue. The Java client calls this for an enqueue that joins a transaction.
create or replace function dibs.enqueue_text(
  queue text, payload text default null, key text default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_name text default null, once_per interval default null, key_until text default 'pruned',
  replace boolean default false, max_delay interval default null, traceparent text default null,
  expires_in interval default null, expires_at timestamptz default null,
  out id text, out created boolean, out state text, out replaced boolean)
language plpgsql as $$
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
  perform dibs.check_job(queue, delay, run_at, max_attempts, traceparent, expires_in, expires_at);
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_name('key', key), dibs.check_name('group_name', group_name), dibs.check_json('payload', payload);
  select added.ids[1], added.created[1], added.states[1], added.replaced[1] into id, created, state, replaced
  from dibs.add_jobs(
    array[queue], array[payload], array[priority], array[dibs.in_millis(delay)], array[run_at],
    array[max_attempts], array[group_name], array[key], array[dibs.in_millis(once_per)],
    p_traceparents => array[traceparent], p_key_untils => array[v_until], p_replaces => array[replace],
    p_max_delays_ms => array[dibs.in_millis(max_delay)],
    p_expires_ins_ms => array[dibs.in_millis(expires_in)], p_expires_ats => array[expires_at]) added;
end $$;

-- Checks each value alone only where a check of the whole set finds cause to.
create or replace function dibs.check_many(p_payloads text[], p_keys text[], p_groups text[]) returns void
language plpgsql as $$
begin
  perform dibs.check_json(format('payloads[%s]', nth), payload)
  from unnest(p_payloads) with ordinality given (payload, nth)
  where octet_length(payload) > 200
    and (octet_length(payload) > 1048576 or octet_length(payload) - octet_length(replace(replace(payload, '[', ''), '{', '')) > 100);
  begin
    perform p_payloads::json[];
  exception when invalid_text_representation then
    perform dibs.check_json(format('payloads[%s]', nth), payload) from unnest(p_payloads) with ordinality given (payload, nth);
  end;
  perform dibs.check_name(format('keys[%s]', nth), name) from unnest(p_keys) with ordinality given (name, nth)
  where char_length(name) not between 1 and 200 or name ~ '[\u0001-\u001f\u007f-\u009f]';
  perform dibs.check_name('group_names', name) from (select distinct unnest(p_groups) as name) given;
end $$;

-- One job for each payload. Returns the ids in the same order.
create or replace function dibs.enqueue_texts(
  queue text, payloads text[], keys text[] default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_names text[] default null, traceparent text default null,
  expires_in interval default null, expires_at timestamptz default null)
returns text[] language plpgsql as $$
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
  perform dibs.check_job(queue, delay, run_at, max_attempts, traceparent, expires_in, expires_at);
  if v_problem is not null then
    perform dibs.refuse('invalid_request', v_problem);
  end if;
  perform dibs.check_many(payloads, keys, group_names);
  return (dibs.add_jobs(
    array_fill(queue, array[v_count]), payloads, array_fill(priority, array[v_count]),
    array_fill(dibs.in_millis(delay), array[v_count]), array_fill(run_at, array[v_count]),
    array_fill(max_attempts, array[v_count]), group_names, keys,
    p_traceparents => array_fill(traceparent, array[v_count]),
    p_expires_ats => array_fill(coalesce(expires_at, clock_timestamp() + dibs.millis(dibs.in_millis(expires_in))), array[v_count]))).ids::text[];
end $$;

-- The public names only cast, with the caller's rights, since a cast can be the caller's own code.

create or replace function dibs.enqueue(
  queue text, payload anycompatible default null::text, key text default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_name text default null, once_per interval default null,
  expires_in interval default null, expires_at timestamptz default null)
returns text language plpgsql as $$
begin
  return (dibs.enqueue_text(queue, payload::text, key, delay, run_at, priority, max_attempts, group_name, once_per,
    expires_in => expires_in, expires_at => expires_at)).id;
end $$;

create or replace function dibs.enqueue_keyed(
  queue text, payload anycompatible default null::text, key text default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_name text default null, once_per interval default null, key_until text default 'pruned',
  replace boolean default false, max_delay interval default null, traceparent text default null,
  expires_in interval default null, expires_at timestamptz default null)
returns text language plpgsql as $$
begin
  return (dibs.enqueue_text(
    queue, payload::text, key, delay, run_at, priority, max_attempts, group_name, once_per, key_until, replace, max_delay,
    traceparent, expires_in, expires_at)).id;
end $$;

create or replace function dibs.enqueue_many(
  queue text, payloads anycompatiblearray, keys text[] default null, delay interval default null,
  run_at timestamptz default null, priority integer default 0, max_attempts integer default null,
  group_names text[] default null, traceparent text default null,
  expires_in interval default null, expires_at timestamptz default null)
returns text[] language plpgsql as $$
begin
  return dibs.enqueue_texts(queue, payloads::text[], keys, delay, run_at, priority, max_attempts, group_names, traceparent,
    expires_in, expires_at);
end $$;
