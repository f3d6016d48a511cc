-- For waiting claims, given as parallel arrays: the places of those that could get a job now, or
-- that have something to reap. It takes no lock, so it may be wrong either way for a moment.
create or replace function dibs.claims_worth_trying(p_queues text[], p_executors text[], p_max_helds integer[])
returns integer[] language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_queue record;
  v_places integer[] := '{}';
begin
  for v_queue in
    select asked.queue as name, p.* from (select distinct unnest(p_queues) as queue) asked, dibs.policy(asked.queue) p
    where not p.paused
  loop
    if exists (select from dibs.claim c where c.queue = v_queue.name and c.lease_until < v_now) then
      v_places := v_places || array_positions(p_queues, v_queue.name);
    elsif (
      (dibs.next_level(v_queue.name, not v_queue.has_lanes, 4294967296, -4294967296, v_now)).priority is not null
      or v_queue.has_lanes and (
        exists (select from dibs.lane l where l.queue = v_queue.name and l.priority is not null)
        or exists (select from dibs.lane l where l.queue = v_queue.name and l.wake_at <= v_now)
        or exists (select from dibs.lane_change c where c.queue = v_queue.name)
        or exists (select from dibs.queue q where q.name = v_queue.name and q.lanes_rebuilt_to is not null))
    ) and coalesce(dibs.queue_room(v_queue.name, v_queue.concurrency, v_queue.rate_count, v_queue.rate_per_ms, v_now), 1) > 0
    then
      v_places := v_places || array(
        select w.place::integer
        from unnest(p_queues, p_executors, p_max_helds) with ordinality w (queue, executor, max_held, place)
        where w.queue = v_queue.name and case
          when w.max_held is null and v_queue.executor_concurrency is null then true
          when dibs.executor_room(w.queue, w.executor, w.max_held, v_queue.executor_concurrency) > 0 then true
          else (select true from dibs.claim c where c.executor = w.executor and c.lease_until < v_now limit 1)
        end);
    end if;
  end loop;
  return v_places;
end $$;

call dibs.pin_plans('claims_worth_trying');
