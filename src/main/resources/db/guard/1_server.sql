-- The tables with the most dead tuples, of those that are over both thresholds.
create or replace function dibs.guard_tables(p_min_dead bigint, p_min_percent int, p_limit int) returns jsonb
language plpgsql as $$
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

-- The limit on connections that is nearest to being reached: the server's, this database's or this role's.
create or replace function dibs.guard_connections() returns jsonb
language plpgsql as $$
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

-- Null where a hosted server withholds it, which must not cost the other findings.
create or replace function dibs.guard_wal_position() returns pg_lsn
language plpgsql as $$
begin
  return pg_current_wal_flush_lsn();
exception when others then
  return null;
end $$;

-- The server's standbys and replication slots, furthest behind first. A standby that is visible stands for its slot.
create or replace function dibs.guard_replicas(p_limit int) returns jsonb
language plpgsql as $$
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

-- Whether this session's commits wait for a standby. Any role can see all of this.
create or replace function dibs.guard_durability() returns jsonb
language plpgsql as $$
begin
  return jsonb_build_object(
    'synchronous_commit', current_setting('synchronous_commit'),
    'names_standby', current_setting('synchronous_standby_names') <> '',
    -- A logical reader is connected to a database, and a standby is not.
    'standbys', (
      select count(*) from pg_stat_replication r join pg_stat_activity a using (pid)
      where a.datid is null and r.state is distinct from 'backup'));
end $$;
