-- This folder keeps the functions that only instances of revision 1 call, so that they can serve
-- beside newer ones.

-- Completes one job together with its follow-ups, which are given as for dibs.enqueue_jobs.
create or replace function dibs.settle(
  p_id bigint, p_token uuid, p_result text,
  p_queues text[], p_payloads text[], p_priorities integer[], p_delays_ms bigint[], p_run_ats timestamptz[],
  p_max_attempts integer[], p_groups text[], p_keys text[], p_once_per_ms bigint[],
  out replayed boolean, out enqueued bigint[], out posted bigint[])
language plpgsql as $$
declare
  v_outcome constant text := (dibs.complete_jobs(array[p_id], array[p_token], array[p_result]))[1];
begin
  replayed := v_outcome = 'replayed';
  if v_outcome = 'lost' then
    perform dibs.refuse_lost_claim();
  elsif replayed then
    select e.enqueued, e.posted into enqueued, posted from dibs.effects_of(p_id) e;
  elsif p_queues is not null then
    enqueued := (dibs.enqueue_jobs(
      p_queues, p_payloads, p_priorities, p_delays_ms, p_run_ats, p_max_attempts, p_groups, p_keys, p_once_per_ms)).ids;
    perform dibs.record_effects(p_id, enqueued, posted);
  end if;
end $$;
