-- Records where the server is now, at most once a second, and keeps an hour of such marks.
create or replace function dibs.guard_leave_mark() returns void
language plpgsql as $$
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

-- Everything that the guard judges, as one document with bounded lists and no query text.
create or replace function dibs.guard_observe(p_min_dead bigint, p_min_dead_percent int) returns jsonb
language plpgsql set jit = off as $$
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

-- Gives one caller in each interval the turn to observe and act. The others get what that caller saw, or null if
-- nobody has finished a round yet. wait_ms is the time until the next turn.
create or replace function dibs.guard_take_turn(
  p_interval_ms bigint, p_min_dead bigint, p_min_dead_percent int,
  out taken boolean, out observation jsonb, out wait_ms bigint)
language plpgsql as $$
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
