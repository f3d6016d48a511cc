-- Drops every internal function, view and trigger, so that the feature scripts can make them in any
-- shape. What the manual offers stays, since users' own objects may depend on it.

-- A drop takes the grants with it. upgrade/3_grants.sql gives them back later in this transaction.
select set_config('dibs.earlier_objects', jsonb_agg(o)::text, true)
from (
  select 'routine' as kind, proname as name, pg_get_userbyid(proowner) as owner, prosecdef as was_definer,
    coalesce(proacl, acldefault('f', proowner))::text as acl
  from pg_proc where pronamespace = 'dibs'::regnamespace
  union all
  select 'table', relname, pg_get_userbyid(relowner), false, coalesce(relacl, acldefault('r', relowner))::text
  from pg_class where relnamespace = 'dibs'::regnamespace and relkind in ('r', 'v', 'S')) o;

do $$
declare
  v_left text[] := array(
    select format('drop trigger %I on dibs.%I', t.tgname, c.relname)
    from pg_trigger t join pg_class c on c.oid = t.tgrelid join pg_proc p on p.oid = t.tgfoid
    where c.relnamespace = 'dibs'::regnamespace and p.pronamespace = 'dibs'::regnamespace
    union all
    select format('drop view dibs.%I', c.relname) from pg_class c
    where c.relnamespace = 'dibs'::regnamespace and c.relkind = 'v' and c.relname <> 'corrected_transaction'
      and not exists (select from pg_depend d where (d.classid, d.objid, d.deptype) = (c.tableoid, c.oid, 'e'))
    union all
    select format('drop routine dibs.%I(%s)', p.proname, pg_get_function_identity_arguments(p.oid)) from pg_proc p
    where p.pronamespace = 'dibs'::regnamespace
      and p.proname not in (
        'enqueue', 'enqueue_keyed', 'enqueue_many', 'complete', 'fail', 'checkpoint', 'post_transaction',
        'correct_transaction', 'position_name', 'grant_access')
      -- An extension that was installed in this schema is not Dibs' to drop.
      and not exists (select from pg_depend d where (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')));
  v_round text[];
  v_drop text;
  v_dependent text;
  v_dependents text[];
begin
  -- They depend on each other, so they go in rounds. CASCADE would silently take users' objects too.
  while v_left <> '{}' loop
    v_round := v_left;
    v_left := '{}';
    v_dependents := '{}';
    foreach v_drop in array v_round loop
      begin
        execute v_drop;
      exception when dependent_objects_still_exist then
        get stacked diagnostics v_dependent = pg_exception_detail;
        v_left := v_left || v_drop;
        v_dependents := v_dependents || v_dependent;
      end;
    end loop;
    if v_left = v_round then
      raise dependent_objects_still_exist using message = format(
        'Objects of your own depend on internals of Dibs. Drop them, migrate, and make them again: %s',
        array_to_string(v_dependents, '; '));
    end if;
  end loop;
end $$;

-- These gain arguments, so a later migration drops them. A view or an SQL-standard function body is
-- bound to the very function that it was made with. Where there is one, that function stays under
-- another name, and hands its arguments on with the caller's rights.
do $$
declare
  v_bound record;
begin
  set local check_function_bodies = off;
  for v_bound in
    select p.oid::regprocedure as signature, p.proname as name, p.proname || '_revision_2' as kept_name,
      pg_get_function_arguments(p.oid) as arguments, pg_get_function_result(p.oid) as result,
      (select string_agg('$' || n, ', ') from generate_series(1, p.pronargs) n) as passed
    from pg_proc p
    where p.pronamespace = 'dibs'::regnamespace
      and p.proname in ('post_transaction', 'correct_transaction', 'enqueue', 'enqueue_keyed', 'enqueue_many')
      and exists (select from pg_depend d where (d.refclassid, d.refobjid) = (p.tableoid, p.oid))
  loop
    execute format('alter function %s rename to %I', v_bound.signature, v_bound.kept_name);
    execute format(
      'create or replace function dibs.%I(%s) returns %s language sql as %L', v_bound.kept_name, v_bound.arguments,
      v_bound.result, format('select * from dibs.%I(%s)', v_bound.name, v_bound.passed));
  end loop;
  set local check_function_bodies = default;
end $$;
