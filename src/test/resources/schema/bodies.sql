-- What describe.sql leaves out, for comparing two databases on one server.
select line from (
  select 'function ' || p.oid::regprocedure || ' has the text ' || md5(pg_get_functiondef(p.oid))
    || ' and the grants ' || coalesce(p.proacl, acldefault('f', p.proowner))::text as line
  from pg_proc p where p.pronamespace = 'dibs'::regnamespace and p.prokind <> 'a'
  union all
  select 'view ' || c.relname || ' as ' || pg_get_viewdef(c.oid)
  from pg_class c where c.relnamespace = 'dibs'::regnamespace and c.relkind in ('v', 'm')
  union all
  select c.relname || ' has the grants ' || coalesce(c.relacl, acldefault('r', c.relowner))::text
    || ' and the replica identity ' || c.relreplident::text || ', and stores its columns as '
    || (select string_agg(a.attstorage::text, '' order by a.attnum)
        from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped)
  from pg_class c where c.relnamespace = 'dibs'::regnamespace and c.relkind in ('r', 'p', 'v')
  union all
  select 'trigger ' || g.tgname || ' on ' || c.relname || ' fires ' || g.tgenabled::text
  from pg_class c join pg_trigger g on g.tgrelid = c.oid
  where c.relnamespace = 'dibs'::regnamespace and not g.tgisinternal) fact
order by line collate "C"
