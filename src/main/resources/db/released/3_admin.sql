-- Leaves `overlap` alone, so that an older replica that restarts does not undo it.
create or replace function dibs.set_schedule(
  p_name text, p_cron text, p_every_ms bigint, p_time_zone text, p_missed text, p_paused boolean,
  p_queue text, p_payload text, p_priority int, p_max_attempts int, p_group text)
returns table (paused boolean, fired_through timestamptz, last_run_at timestamptz, last_job_id bigint, error text)
language sql as $$
  select s.paused, s.fired_through, s.last_run_at, s.last_job_id, s.error from dibs.define_schedule(
    p_name, p_cron, p_every_ms, p_time_zone, p_missed, p_paused, p_queue, p_payload, p_priority, p_max_attempts,
    p_group, null) s
$$;

create or replace function dibs.activity(p_queue text, p_minutes integer)
returns table (minute timestamptz, completed bigint, failed bigint)
language sql stable as $$ select * from dibs.activity_within('', p_queue, p_minutes) $$;
