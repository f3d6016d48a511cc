-- What callers can rely on in the schema dibs, as facts that stay true when a function gains an
-- optional last argument, or a table a last column.
with argument as (
  select p.proname, coalesce(a.mode = 'o', false) as is_result, a.name || ' ' || format_type(a.type, null) as described,
    row_number() over (partition by p.oid, coalesce(a.mode = 'o', false) order by a.n) as n
  from pg_proc p, unnest(p.proargnames, coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes)
    with ordinality a (name, type, mode, n)
  where p.pronamespace = 'dibs'::regnamespace)
select line from (
  select format('function %s %s %s is %s', proname, case when is_result then 'result' else 'argument' end, n, described) as line
  from argument
  union all
  select format('function %s returns %s', proname, pg_get_function_result(oid))
  from pg_proc where pronamespace = 'dibs'::regnamespace
  union all
  select format('function %s takes %s arguments', proname, generate_series(pronargs - pronargdefaults, pronargs::integer))
  from pg_proc where pronamespace = 'dibs'::regnamespace
  union all
  select format(
    'table %s column %s is %s %s', c.relname, row_number() over (partition by c.oid order by a.attnum), a.attname,
    format_type(a.atttypid, a.atttypmod))
  from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  where c.relnamespace = 'dibs'::regnamespace and c.relkind in ('r', 'v')) fact
order by line collate "C"
