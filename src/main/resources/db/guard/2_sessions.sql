-- Why a session must never be ended, or null. Its query is read here and goes no further.
create or replace function dibs.guard_spared_as(p_pid int, p_backend_type text, p_application text, p_query text)
returns text
language plpgsql stable as $$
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

-- This database's oldest open transactions.
create or replace function dibs.guard_transactions(p_limit int) returns jsonb
language plpgsql as $$
begin
  return (
    -- Reading and vacuuming take the two modes that stop no call.
    with in_dibs as materialized (
      select l.pid,
        (array_agg(format('dibs.%I', c.relname) order by l.mode in ('RowShareLock', 'RowExclusiveLock'), c.relname))[1] as name
      from pg_locks l join pg_class c on c.oid = l.relation
      where l.granted and l.mode not in ('AccessShareLock', 'ShareUpdateExclusiveLock', 'SIReadLock')
        and c.relnamespace = 'dibs'::regnamespace and c.relkind = 'r'
      group by l.pid)
    select coalesce(jsonb_agg(t order by t.open_seconds desc), '[]') from (
      select (select d.name from in_dibs d where d.pid = a.pid) as locked_table, a.pid, a.usename as role, a.application_name as application, a.backend_start, a.xact_start,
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

-- Transactions prepared for a two-phase commit: they have no session, and outlive a restart.
create or replace function dibs.guard_prepared(p_limit int) returns jsonb
language plpgsql as $$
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

-- This database's longest lock waits. Every role sees all of pg_locks.
create or replace function dibs.guard_lock_waits(p_limit int) returns jsonb
language plpgsql as $$
begin
  return (
    with lock as materialized (select * from pg_locks l where not l.granted or l.locktype = 'tuple'),
    longest as materialized (
      select l.pid, l.waitstart, a.application_name = 'dibs' as own,
        -- A wait for a row is a wait for a transaction, and only the waiter's tuple lock names the table.
        coalesce(l.relation, (select min(r.relation) from lock r where r.pid = l.pid)) as relation
      from lock l join pg_stat_activity a on a.pid = l.pid
      where not l.granted and l.waitstart is not null and a.datname = current_database()
      order by l.waitstart
      limit p_limit)
    select coalesce(jsonb_agg(t order by t.wait_seconds desc), '[]') from (
      select w.pid, w.own, extract(epoch from clock_timestamp() - w.waitstart) as wait_seconds,
        array(select distinct b from unnest(pg_blocking_pids(w.pid)) b order by b) as blocked_by,
        (select format('%I.%I', n.nspname, c.relname)
          from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = w.relation) as table_name
      from longest w) t);
end $$;

-- Ends a backend if it is still in the transaction that was seen, and p_reach ('own' or 'database') covers it.
-- Returns 'ended', 'denied' (this role may not) or 'left'.
create or replace function dibs.guard_terminate(
  p_pid int, p_backend_start timestamptz, p_xact_start timestamptz, p_reach text)
returns text
language plpgsql as $$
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
