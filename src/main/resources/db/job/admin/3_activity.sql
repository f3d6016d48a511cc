-- Who is working, and how much got done.

create or replace view dibs.executor_status as
select executor as name, count(*)::integer as running, count(distinct queue)::integer as queue_count,
  min(started_at) as oldest_started_at, min(lease_until) as first_lease_until
from dibs.claim group by executor;

-- Completions and failed attempts in each of the last minutes, of one queue or of all whose names
-- have the prefix. It counts the rows that are kept anyway, so that no call pays for a counter.
create or replace function dibs.activity_within(p_prefix text, p_queue text, p_minutes integer)
returns table (minute timestamptz, completed bigint, failed bigint)
language plpgsql stable as $$
declare
  v_last constant timestamptz := date_bin('1 min', statement_timestamp(), timestamptz 'epoch');
  v_first constant timestamptz := v_last - (p_minutes - 1) * interval '1 min';
  v_active constant text[] := array(
    select name from dibs.queue_names(coalesce(p_queue, p_prefix), '', case when p_queue is not null then 1 end) name
    where name = coalesce(p_queue, name) and starts_with(name, p_prefix) and coalesce(
      (select true from dibs.ended e where e.queue = name and e.state = 'completed' and e.ended_at >= v_first limit 1),
      (select true from dibs.attempt a where a.queue = name and a.ended_at >= v_first limit 1)));
begin
  return query
    select m.start,
      (select count(*) from dibs.ended e
       where e.queue = any (v_active) and e.state = 'completed'
         and e.ended_at >= m.start and e.ended_at < m.start + interval '1 min'),
      (select count(*) from dibs.attempt a
       where a.queue = any (v_active) and a.ended_at >= m.start and a.ended_at < m.start + interval '1 min')
    from generate_series(v_first, v_last, interval '1 min') m (start);
end $$;

call dibs.pin_plans('activity_within');
