-- Why a move cannot be made. Each row is one cause.

create temporary view own_setting as
select s.setrole, s.setdatabase, setting
from pg_db_role_setting s, unnest(s.setconfig) setting
where s.setdatabase in (0, (select oid from pg_database where datname = current_database()));

create temporary view refusal_on_either_side (cause) as
select format('the role %s sets default_transaction_read_only, which would hide from it which side accepts writes', setrole::regrole)
from pg_temp.own_setting where setrole <> 0 and setting ^@ 'default_transaction_read_only='
union all
select format('the transaction %L is prepared: commit it or roll it back', gid)
from pg_prepared_xacts where database = current_database();

-- Without a key, the new side finds a row by comparing every column. DISTINCT needs the same operators.
create function pg_temp.has_comparable_rows(p_table regclass) returns boolean language plpgsql as $$
begin
  execute format('select distinct * from only %s limit 0', p_table);
  return true;
exception when undefined_function then
  return false;
end $$;

create temporary view refusal_on_old_side (cause) as
select format('wal_level is %s: set it to logical, and restart the server', current_setting('wal_level'))
where current_setting('wal_level') <> 'logical'
union all
select 'it has no schema dibs' where to_regclass('dibs.revision') is null
union all
select 'synchronous_standby_names has a *, so the new database would count as a standby: name the standbys'
where current_setting('synchronous_standby_names') like '%*%'
union all
select format('the table %s has no replica identity: give it a primary key', t.name)
from pg_temp.moved_table t
where t.relreplident <> 'f' and not exists (
  select from pg_index i
  where i.indrelid = t.oid and i.indisvalid and i.indimmediate
    and case t.relreplident when 'd' then i.indisprimary when 'i' then i.indisreplident end)
union all
-- Replication does not send such a column. From version 18 the table would refuse updates once it is published.
select format('the replica identity of the table %s has the generated column %I: give it a primary key without one, and REPLICA IDENTITY DEFAULT', t.name, a.attname)
from pg_temp.moved_table t join pg_attribute a on a.attrelid = t.oid and a.attgenerated <> '' and not a.attisdropped
where t.relreplident = 'f' and current_setting('server_version_num')::integer >= 180000 or exists (
  select from pg_index i
  where i.indrelid = t.oid and a.attnum = any ((i.indkey::smallint[])[:i.indnkeyatts - 1])
    and case t.relreplident when 'i' then i.indisreplident else i.indisprimary end)
union all
select format('the table %s has REPLICA IDENTITY FULL and a column that cannot be compared, such as json: give it a primary key', t.name)
from pg_temp.moved_table t
where case when t.relreplident = 'f' and not exists (select from pg_index i where i.indrelid = t.oid and i.indisprimary and i.indimmediate)
  then not pg_temp.has_comparable_rows(t.oid) end
union all
-- Those of Dibs hold only what it saw of this one server.
select format('the table %s is unlogged, so its rows would stay behind: make it logged, or drop it', name)
from pg_temp.relation where relkind = 'r' and relpersistence = 'u' and nspname <> 'dibs'
union all
select format('the materialized view %s would arrive empty: drop it, and create it again after the move', name)
from pg_temp.relation where relkind = 'm'
union all
select format('the table %s belongs to an extension, which would fill it on both sides', t.name)
from pg_temp.moved_table t join pg_depend d on d.classid = 'pg_class'::regclass and d.objid = t.oid and d.deptype = 'e'
union all
select 'it has large objects, which replication does not carry' where exists (select from pg_largeobject_metadata)
union all
select format('the trigger %I on %s fires on a replica too, so its work would be done twice', g.tgname, t.name)
from pg_trigger g join pg_temp.fenced_table t on t.oid = g.tgrelid where g.tgenabled in ('A', 'R') and g.tgname <> '!dibs_move'
union all
select format('it subscribes to another database as %I, whose writes would pass the fence', subname)
from pg_subscription where subdbid = (select oid from pg_database where datname = current_database());

-- These hold only before the move has taken its own share.
create temporary view refusal_to_publish (cause) as
select 'it is read-only' from pg_temp.own_setting where setrole = 0 and setting = 'default_transaction_read_only=on'
union all
select format('%s leaves room for %s, and the copy needs %s', name, room, needed)
from (values
    ('max_replication_slots', (select count(*) from pg_replication_slots)),
    ('max_wal_senders', (select count(*) from pg_stat_replication))) limits (name, used),
  lateral (select current_setting(name)::integer - used as room, 3 as needed) counted
where room < needed;

create temporary view refusal_to_subscribe (cause) as
select format('it is not empty: it has %s', min(name))
from (
  select name from pg_temp.relation
  union all
  select 'the schema ' || quote_ident(nspname) from pg_namespace
  where nspname !~ '^pg_' and nspname not in ('information_schema', 'public')) found
having count(*) > 0
union all
select format('%s is %s, and the copy needs 3', name, setting)
from pg_settings
where name in ('max_logical_replication_workers', 'max_worker_processes', 'max_replication_slots', 'max_active_replication_origins')
  and setting::integer < 3;

-- What a dump of the schema relies on and does not carry. The new side must offer all that the old side needs.
create temporary view surrounding (fact, is_needed) as
with here as (
  select * from pg_database where datname = current_database()
), named as (
  select d.refobjid as oid from pg_shdepend d, here
  where d.refclassid = 'pg_authid'::regclass and (d.dbid = here.oid or (d.classid = 'pg_database'::regclass and d.objid = here.oid))
), role as (
  select r.*, r.oid in (select oid from named) or r.oid in (
      select usesysid from pg_stat_activity
      where datname = current_database() and backend_type = 'client backend'
        and application_name <> current_setting('application_name'))
    or r.oid in (select m.member from pg_auth_members m join named on named.oid = m.roleid) as is_needed
  from pg_roles r
)
select format('the encoding %s', pg_encoding_to_char(encoding)), true from here
union all
select format('the owner %s', datdba::regrole), true from here
union all
select format('the role %I', rolname) || case when rolcanlogin then ', with a login' else '' end, is_needed from role
union all
select format('the right of %I to connect', rolname), is_needed and rolcanlogin
from role where has_database_privilege(oid, current_database(), 'connect')
union all
select format('the membership of %I in %s', r.rolname, m.roleid::regrole), r.is_needed
from pg_auth_members m join role r on r.oid = m.member
union all
select format('the setting %s', s.setting) || coalesce(' for ' || quote_ident(r.rolname), ''), coalesce(r.is_needed, true)
from pg_temp.own_setting s left join role r on r.oid = s.setrole where not s.setting ^@ 'default_transaction_read_only='
union all
select format('the extension %I', name), installed_version is not null from pg_available_extensions;
