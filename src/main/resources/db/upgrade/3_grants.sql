-- Leaves each role able to do what it could before V11, which noted the objects and their grants.

-- The roles that have all these rights themselves, and not by inheriting from one that has them all.
create function dibs.roles_with(p_rights text[]) returns setof name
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
  c_earlier constant jsonb := nullif(current_setting('dibs.earlier_objects', true), '');
  c_from_first constant boolean := exists (select from dibs.revision where revision = 1);
  c_owner constant name := jsonb_path_query_first(c_earlier, '$[*] ? (@.name == "enqueue").owner') #>> '{}';
  -- Migrations before V11 made these, so it took them for old.
  c_new_in_second constant text[] :=
    '{claim_serial, lane_turn, checkpoint, claim_mark, prune_mark, repeated_claim, workflow_remains, workflow_signal}';
  -- In revision 1 these functions ran with the caller's rights, of which the listed ones sufficed.
  c_sufficed constant jsonb := '{
    "enqueue_text": "{job insert, job select, ready insert}",
    "complete_text": "{claim delete, claim select, ended insert}",
    "post_transaction": "{transaction insert, position update, balance select}",
    "correct_transaction": "{correction insert, position update, transaction select, balance insert, balance delete}"}';
  -- A role that could not claim gains nothing, and so neither does pg_write_all_data, which cannot read.
  c_instances constant name[] := array(
    select dibs.roles_with('{job select, ready delete, claim insert, claim delete, ended insert}'));
  v_object record;
  v_change text;
  v_role name;
begin
  if c_earlier is null then
    return;
  end if;
  for v_object in
    select o.*, coalesce(e.owner, case when o.kind = 'routine' then c_owner end) as earlier_owner,
      e.name is null or c_from_first and o.name = any (c_new_in_second) and o.kind = 'table' as is_new,
      -- The right to call a function gave nothing until it ran as its owner, so nobody keeps it for that reason alone.
      case when o.is_definer and e.was_definer is not true then null else coalesce(e.acl::aclitem[], o.acl) end as wanted
    from (
      select 'routine' as kind, p.proname as name, p.oid::regprocedure::text as sql_name, p.proowner as owner,
        p.prosecdef as is_definer, coalesce(p.proacl, acldefault('f', p.proowner)) as acl,
        case when p.prorettype <> 'trigger'::regtype and (p.prosecdef or p.proacl is not null) then 'execute' end as to_serve
      from pg_proc p where p.pronamespace = 'dibs'::regnamespace
      union all
      select 'table', c.relname, c.oid::regclass::text, c.relowner, false, coalesce(c.relacl, acldefault('r', c.relowner)),
        case c.relkind when 'S' then 'usage' else 'select, insert, update, delete' end
      from pg_class c where c.relnamespace = 'dibs'::regnamespace and c.relkind in ('r', 'v', 'S')) o
    left join jsonb_to_recordset(c_earlier) e (kind text, name name, owner name, was_definer boolean, acl text)
      on (e.kind, e.name) = (o.kind, o.name)
  loop
    for v_change in
      select format(
        case when w.grantee is null then 'revoke %s on %s %s from %I cascade' else 'grant %s on %s %s to %I %s' end,
        privilege_type, v_object.kind, v_object.sql_name, case grantee when 0 then 'public' else pg_get_userbyid(grantee) end,
        case when w.is_grantable then 'with grant option' end)
      from aclexplode(v_object.acl) has full join aclexplode(v_object.wanted) w using (grantee, privilege_type)
      where grantee <> v_object.owner and (has.grantee is null or w.grantee is null)
    loop
      execute v_change;
    end loop;
    -- Else a superuser who migrates would come to own the entry points, which run with their owner's rights.
    if v_object.earlier_owner <> pg_get_userbyid(v_object.owner) then
      execute format('alter %s %s owner to %I', v_object.kind, v_object.sql_name, v_object.earlier_owner);
    end if;

    for v_role in
      select unnest(c_instances) where v_object.is_new and v_object.to_serve is not null
      union
      select dibs.roles_with((c_sufficed ->> v_object.name)::text[]) where c_from_first and v_object.is_definer
    loop
      continue when v_role = pg_get_userbyid(v_object.owner);
      execute format('grant %s on %s %s to %I', v_object.to_serve, v_object.kind, v_object.sql_name, v_role);
    end loop;
  end loop;

  -- A role that could post and correct may now transfer too. Posting alone is not enough, since a
  -- transfer can be backdated.
  for v_role in
    select case a.grantee when 0 then 'public' else pg_get_userbyid(a.grantee) end
    from pg_proc p, aclexplode(p.proacl) a
    where p.oid in ('dibs.post_transaction'::regproc, 'dibs.correct_transaction'::regproc)
    group by a.grantee having count(distinct p.oid) = 2
  loop
    execute format('grant execute on function dibs.post_transfer to %I', v_role);
  end loop;
end $$;

drop function dibs.roles_with;
