-- What move.sh does inside either database. All of it is temporary, and ends with the session.

create temporary view relation as
select c.oid, format('%I.%I', n.nspname, c.relname) as name, n.nspname, c.relkind, c.relpersistence, c.relreplident
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where n.nspname !~ '^pg_' and n.nspname not in ('information_schema', 'dibs_move');

create temporary view moved_table as
select * from pg_temp.relation where relkind = 'r' and relpersistence = 'p';

create temporary view fenced_table as
select * from pg_temp.relation where relkind in ('r', 'p');

-- Tells this database from every other, one of the same name on another server too.
create function pg_temp.identity() returns text language sql as $$
  select system_identifier || '/' || d.oid from pg_control_system(), pg_database d where d.datname = current_database()
$$;

create function pg_temp.end_sessions(p_kinds text[] default '{client backend,autovacuum worker}') returns void
language plpgsql as $$
begin
  perform pg_stat_clear_snapshot();
  perform pg_terminate_backend(a.pid) from pg_stat_activity a
  where a.datname = current_database() and a.backend_type = any (p_kinds)
    and a.application_name <> current_setting('application_name');
end $$;

-- False, with no lock kept, if another session holds a table for too long.
create function pg_temp.try_locking(p_mode text, p_wait text) returns boolean language plpgsql as $$
begin
  perform set_config('lock_timeout', p_wait, true);
  execute format('lock table %s in %s mode', (select string_agg(name, ', ' order by oid) from pg_temp.fenced_table), p_mode);
  return true;
exception when lock_not_available or deadlock_detected or query_canceled then
  return false;
end $$;

-- Sessions take their read-only setting when they start, so all must start again. That also frees their locks.
create function pg_temp.take_over(p_mode text) returns void language plpgsql as $$
begin
  for i in 1..10 loop
    perform pg_temp.end_sessions();
    if pg_temp.try_locking(p_mode, '200ms') then
      return;
    end if;
  end loop;
  raise 'the tables stay locked, by a prepared transaction or by a client that keeps coming back';
end $$;

-- This is how an instance of Dibs, or libpq, picks among several hosts.
create function pg_temp.set_read_only(p_read_only boolean) returns void language plpgsql as $$
begin
  execute format(
    case when p_read_only then 'alter database %I set default_transaction_read_only = on'
      else 'alter database %I reset default_transaction_read_only' end,
    current_database());
end $$;

-- Any session can turn the read-only setting off for itself, so triggers back it up. Replication passes
-- them unless they fire always. Their SQLSTATE is that of a read-only server, on which Dibs looks for another host.
create function pg_temp.raise_fence(p_always boolean, p_reason text) returns void language plpgsql as $$
declare
  v_table text;
begin
  create or replace function dibs_move.refuse_write() returns trigger language plpgsql as $refuse$
  begin
    raise read_only_sql_transaction using message = tg_argv[0];
  end $refuse$;
  for v_table in select name from pg_temp.fenced_table loop
    -- Triggers fire in the order of their names.
    execute format('create or replace trigger "!dibs_move" before insert or update or delete or truncate on %s
      execute function dibs_move.refuse_write(%L)', v_table, p_reason);
    if p_always then
      execute format('alter table %s enable always trigger "!dibs_move"', v_table);
    end if;
  end loop;
end $$;

create function pg_temp.lift_fence() returns void language plpgsql as $$
begin
  perform pg_temp.take_over('access exclusive');
  drop function if exists dibs_move.refuse_write() cascade;
  perform pg_temp.set_read_only(false);
end $$;

-- Replication carries no sequences. Gives the statements that bring another database's to where these are.
create function pg_temp.sequence_positions() returns setof text language plpgsql as $$
declare
  v_name text;
begin
  for v_name in select name from pg_temp.relation where relkind = 'S' order by name collate "C" loop
    return query execute format(
      'select format(''select setval(%%L, %%s, %%L);'', $1, last_value, is_called) from %s', v_name) using v_name;
  end loop;
end $$;

-- A line for each table, with its count of rows and a sum of their hashes, which no order of rows changes.
create function pg_temp.checksums() returns setof text language plpgsql as $$
declare
  v_name text;
begin
  for v_name in select name from pg_temp.moved_table order by name collate "C" loop
    return query execute format(
      'select format(''%%s: %%s rows, checksum %%s'', $1, count(*),
         coalesce(sum((''x'' || left(md5(row(t.*)::text), 16))::bit(64)::bigint), 0))
       from only %s t', v_name) using v_name;
  end loop;
end $$;

create function pg_temp.drop_subscription() returns void language plpgsql as $$
begin
  -- Parted from its slot, it can be dropped inside a transaction, and without the old server.
  alter subscription dibs_move disable;
  alter subscription dibs_move set (slot_name = none);
  drop subscription dibs_move;
end $$;

-- A subscriber that is still there takes the slot again soon after it loses it.
create function pg_temp.drop_slot(p_slot text) returns void language plpgsql as $$
begin
  for i in 1..2000 loop
    perform pg_terminate_backend(active_pid) from pg_replication_slots where slot_name = p_slot and active;
    begin
      perform pg_drop_replication_slot(slot_name) from pg_replication_slots where slot_name = p_slot;
      return;
    exception when object_in_use then
      perform pg_sleep(0.005);
    end;
  end loop;
  raise 'the replication slot % stays in use', p_slot;
end $$;
