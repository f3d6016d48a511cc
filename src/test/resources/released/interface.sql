-- What callers can see of the schema dibs: a line for each function, and for each column of a table
-- or view. A function's line spells out the row types in its result, since a prepared statement
-- fails once its result has other columns.
with shape as (
  select c.reltype, c.relname || '(' || string_agg(
    a.attname || ' ' || format_type(a.atttypid, a.atttypmod), ', ' order by a.attnum) || ')' as columns
  from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  where c.relnamespace = 'dibs'::regnamespace
  group by c.reltype, c.relname)
select line from (
  select 'function ' || p.proname || '(' || pg_get_function_arguments(p.oid) || ') returns '
    || pg_get_function_result(p.oid) || coalesce((
      select ' with ' || string_agg(s.columns, ', ' order by s.columns)
      from shape s join pg_type t on t.oid = s.reltype
      where array[t.oid, t.typarray] && (p.proallargtypes || p.prorettype)), '') as line
  from pg_proc p where p.pronamespace = 'dibs'::regnamespace and p.prokind = 'f'
  union all
  select 'column ' || c.relname || '.' || a.attname || ' ' || format_type(a.atttypid, a.atttypmod)
  from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  where c.relnamespace = 'dibs'::regnamespace and c.relkind in ('r', 'v')) fact
order by line collate "C"
