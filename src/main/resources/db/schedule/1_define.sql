-- Creates or replaces a schedule. A null p_paused leaves it as it is, so that a replica that restarts does not undo
-- an operator's pause; so does a null p_overlap. The payload is not returned: no lock may be held across a large reply.
create or replace function dibs.define_schedule(
  p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean,
  p_queue text, p_payload text, p_priority int, p_max_attempts int, p_group text, p_overlap text, p_expires_in_ms bigint)
returns table (
  paused boolean, fired_through timestamptz, last_run_at timestamptz, last_job_id bigint, error text, skipped bigint)
language plpgsql as $$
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
        expires_in_ms, overlap, fired_through, due_at)
      values (
        p_name, p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts,
        p_group, p_expires_in_ms, coalesce(p_overlap, 'allow'), clock_timestamp(), case when not v_paused then clock_timestamp() end)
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
    group_name = p_group, overlap = p_overlap, expires_in_ms = p_expires_in_ms, error = null,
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
    and (cron, every_ms, time_zone, missed, paused, queue, payload, priority, max_attempts, group_name, overlap, expires_in_ms)
      is distinct from
      (p_cron, p_every_ms, p_time_zone, p_missed, v_paused, p_queue, p_payload, p_priority, p_max_attempts, p_group,
       p_overlap, p_expires_in_ms);

  return query
    select paused, fired_through, last_run_at, last_job_id, error, skipped from dibs.schedule where name = p_name;
end $$;

-- Makes p_definitions the only schedules whose names start with the prefix. Each is an array of define_schedule's
-- arguments. A version below the prefix's last changes nothing, and a null one leaves the last as it is.
create or replace function dibs.define_schedules(p_prefix text, p_version bigint, p_definitions jsonb,
  out defined text[], out deleted text[])
language plpgsql as $$
declare
  v_last_name constant text := p_prefix || repeat(chr(1114111), 200);
begin
  -- One lock for all prefixes, since one may lie within another. Two sets that overlapped could leave a mix of both.
  perform pg_advisory_xact_lock(dibs.lock_key('schedules', ''));
  if p_version < (select version from dibs.schedule_set where prefix = p_prefix) then
    defined := '{}';
    deleted := '{}';
    return;
  elsif p_version is not null then
    insert into dibs.schedule_set as s values (p_prefix, p_version)
    on conflict (prefix) do update set version = p_version where s.version < p_version;
  end if;

  defined := array(select (d ->> 0) collate "C" from jsonb_array_elements(p_definitions) d order by 1);
  deleted := array(
    select name from dibs.schedule
    where name between p_prefix and v_last_name and name not in (select unnest(defined))
    order by name limit 10001);
  if cardinality(deleted) > 10000 then
    perform dibs.refuse('too_large', 'prefix has more than 10000 other schedules to delete; use longer prefixes first');
  end if;
  delete from dibs.schedule where name = any (deleted);
  perform dibs.define_schedule(
    d ->> 0, d ->> 1, (d ->> 2)::bigint, d ->> 3, d ->> 4, (d ->> 5)::boolean,
    d ->> 6, d ->> 7, (d ->> 8)::int, (d ->> 9)::int, d ->> 10, d ->> 11, (d ->> 12)::bigint)
  from jsonb_array_elements(p_definitions) d;
end $$;

-- Pauses or resumes a schedule. Returns no row if there is none of that name.
create or replace function dibs.pause_schedule(p_name text, p_paused boolean)
returns table (cron text, every_ms bigint, time_zone text, fired_through timestamptz)
language plpgsql as $$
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

create or replace function dibs.delete_schedule(p_name text) returns boolean
language plpgsql as $$
begin
  delete from dibs.schedule where name = p_name;
  return found;
end $$;
