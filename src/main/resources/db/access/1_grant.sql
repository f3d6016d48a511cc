-- What lets an application's role use Dibs from SQL with no right to change its tables: the entry
-- points run with their owner's rights, and only those who are granted them may call them.

-- None may take a polymorphic argument, since casting one could run the caller's own code as the owner.
create or replace function dibs.entry_points() returns table (entry regprocedure, is_trigger boolean)
language sql stable as $$
  select listed.name::regproc::regprocedure, listed.is_trigger
  from (values
    ('dibs.enqueue_text', false),
    ('dibs.enqueue_texts', false),
    ('dibs.complete_text', false),
    ('dibs.fail', false),
    ('dibs.checkpoint_text', false),
    ('dibs.post_transaction', false),
    ('dibs.post_transfer', false),
    ('dibs.correct_transaction', false),
    -- A trigger fires for whoever may insert. Nobody may call one, or attach it to another table.
    ('dibs.before_transaction', true),
    ('dibs.after_transaction', true)) listed (name, is_trigger)
$$;

do $$
declare
  v_point record;
begin
  for v_point in select e.entry, p.proacl from dibs.entry_points() e join pg_proc p on p.oid = e.entry loop
    execute format('alter function %s security definer set search_path = pg_catalog, pg_temp', v_point.entry);
    -- PostgreSQL lets everyone call a new function.
    if v_point.proacl is null then
      execute format('revoke all on function %s from public', v_point.entry);
    end if;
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
