-- Creates or replaces a schedule. A null p_paused leaves it as it is, so that a replica that restarts does not undo
-- an operator's pause; so does a null p_overlap. The payload is not returned: no lock may be held across a large reply.
create or replace function dibs.define_schedule(
  p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean,
  p_queue text, p_payload text, p_priority int, p_max_attempts int, p_group text, p_overlap text)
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
