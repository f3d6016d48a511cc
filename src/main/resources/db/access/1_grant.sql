-- What lets an application's role use Dibs from SQL with no right to change its tables: the entry
-- points run with their owner's rights, and only those who are granted them may call them.

-- Each with the rights on tables that sufficed for it in revision 1, if it was there. None may take
-- a polymorphic argument, since casting one could run the caller's own code as the owner.
create or replace function dibs.entry_points() returns table (entry regprocedure, is_trigger boolean, sufficed text[])
language sql stable as $$
  select listed.name::regproc::regprocedure, listed.is_trigger, listed.sufficed::text[]
  from (values
    ('dibs.enqueue_text', false, '{job insert, job select, ready insert}'),
    ('dibs.enqueue_texts', false, null),
    ('dibs.complete_text', false, '{claim delete, claim select, ended insert}'),
    ('dibs.fail', false, null),
    ('dibs.checkpoint_text', false, null),
    ('dibs.post_transaction', false, '{transaction insert, position update, balance select}'),
    ('dibs.correct_transaction', false, '{correction insert, position update, transaction select, balance insert, balance delete}'),
    -- A trigger fires for whoever may insert. Nobody may call one, or attach it to another table.
    ('dibs.before_transaction', true, null),
    ('dibs.after_transaction', true, null)) listed (name, is_trigger, sufficed)
$$;

-- The roles that have all these rights themselves, and not by inheriting from one that has them all.
create or replace function dibs.roles_with(p_rights text[]) returns setof name
language sql stable as $$
  with able as (
    select r.oid, r.rolname
    from (select oid, rolname from pg_roles where not rolsuper union all select 0, 'public') r
    where (
      select bool_and(has_table_privilege(r.rolname, 'dibs.' || split_part(needed, ' ', 1), split_part(needed, ' ', 2)))
      from unnest(p_rights) needed))
  select a.rolname from able a
  where a.oid = 0 or not exists (
    select from able b where case when b.oid = 0 then true else b.oid <> a.oid and pg_has_role(a.oid, b.oid, 'usage') end)
$$;

do $$
declare
  v_was_invoker constant boolean := coalesce((select revision from dibs.revision), 0) < 2;
  v_point record;
  v_role name;
begin
  for v_point in
    select e.*, p.proacl, p.proowner from dibs.entry_points() e join pg_proc p on p.oid = e.entry
  loop
    execute format('alter function %s security definer set search_path = pg_catalog, pg_temp', v_point.entry);
    continue when not v_was_invoker and v_point.proacl is not null;

    -- Until now the right to call it gave nothing, so nobody keeps it for that reason alone.
    for v_role in
      select 'public' union select pg_get_userbyid(a.grantee) from aclexplode(v_point.proacl) a
      where a.grantee not in (0, v_point.proowner)
    loop
      execute format('revoke all on function %s from %I cascade', v_point.entry, v_role);
    end loop;
    for v_role in select dibs.roles_with(v_point.sufficed) loop
      execute format('grant execute on function %s to %I', v_point.entry, v_role);
    end loop;
  end loop;
end $$;

-- Lets a role do all that the manual offers SQL callers.
create or replace function dibs.grant_access(role text) returns void
language plpgsql as $$
declare
  v_entry regprocedure;
begin
  if not exists (select from pg_roles r where r.rolname = role) then
    perform dibs.refuse('invalid_request', format('role %s does not exist', quote_nullable(role)));
  end if;
  -- Otherwise the grants below could do nothing, and only warn.
  if not (
    select pg_has_role(n.nspowner, 'usage') and pg_has_role(c.relowner, 'usage')
    from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = 'dibs.job'::regclass)
  then
    raise insufficient_privilege using message = 'only the owner of the schema dibs and its tables can grant access';
  end if;

  execute format('grant usage on schema dibs to %I', role);
  for v_entry in select e.entry from dibs.entry_points() e where not e.is_trigger loop
    execute format('grant execute on function %s to %I', v_entry, role);
  end loop;
  execute format('grant select on dibs.transaction, dibs.corrected_transaction, dibs.balance to %I', role);
  execute format('grant insert on dibs.transaction to %I', role);
end $$;
