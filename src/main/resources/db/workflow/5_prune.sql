-- A finished workflow stays, with all its jobs, for the longest retention among its jobs' queues.
-- It is filed under any one of those queues. When that queue's retention is over, it is either
-- removed or filed under the queue that keeps it longer, so a change of retention binds at once.

-- Removes one locked workflow if its time is up, and returns the number of jobs removed.
create or replace function dibs.prune_workflow(p_id bigint, p_ended_at timestamptz, p_now timestamptz) returns integer
language plpgsql as $$
declare
  v_job_ids bigint[];
  v_queues text[];
  v_longest record;
begin
  select array_agg(job.id), array_agg(distinct job.queue) into v_job_ids, v_queues
  from dibs.workflow_step s, lateral (values (s.job_id, s.queue), (s.undo_job_id, s.undo_queue)) job (id, queue)
  where s.workflow_id = p_id and job.id is not null;
  select queue, p.retention_ms into v_longest
  from unnest(v_queues) queue, dibs.policy(queue) p order by p.retention_ms desc limit 1;
  if p_ended_at + dibs.millis(v_longest.retention_ms) > p_now then
    update dibs.workflow w set retention_queue = v_longest.queue where w.id = p_id;
    return 0;
  end if;

  -- A queue stays listed after its last job is gone.
  insert into dibs.queue (name) select unnest(v_queues) on conflict do nothing;
  perform dibs.delete_jobs(v_job_ids);
  delete from dibs.workflow_step s where s.workflow_id = p_id;
  delete from dibs.workflow w where w.id = p_id;
  return cardinality(v_job_ids);
end $$;

-- One bounded round. `pruned` counts jobs.
create or replace function dibs.prune_workflows(out pruned integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  c_workflow_limit constant integer := 250;
  c_step_limit constant integer := 2500;
  v_now constant timestamptz := clock_timestamp();
  v_queue record;
  v_workflow record;
  v_workflows integer := 0;
  v_steps integer := 0;
begin
  pruned := 0;
  more := false;
  <<queues>>
  for v_queue in select * from dibs.workflow_retentions() r where r.due_at <= v_now loop
    for v_workflow in
      select w.id, w.ended_at, w.step_count from dibs.workflow w
      where w.retention_queue = v_queue.queue and w.ended_at <= v_now - v_queue.retention
      order by w.ended_at for update skip locked
    loop
      more := v_workflows >= c_workflow_limit or v_steps >= c_step_limit;
      exit queues when more;
      pruned := pruned + dibs.prune_workflow(v_workflow.id, v_workflow.ended_at, v_now);
      v_workflows := v_workflows + 1;
      v_steps := v_steps + v_workflow.step_count;
    end loop;
  end loop;
  select min(r.due_at) into next_due_at from dibs.workflow_retentions() r;
end $$;

-- Each queue under which finished workflows are filed, and when the oldest of them is due.
create or replace function dibs.workflow_retentions()
returns table (queue text, retention interval, due_at timestamptz)
language plpgsql as $$
begin
  return query
    with recursive oldest (queue, ended_at) as (
      select '' collate "C", null::timestamptz
      union all
      select next.* from oldest, lateral (
        select w.retention_queue, w.ended_at from dibs.workflow w
        where w.retention_queue > oldest.queue and w.ended_at is not null
        order by w.retention_queue, w.ended_at limit 1) next)
    select oldest.queue, dibs.millis(p.retention_ms), oldest.ended_at + dibs.millis(p.retention_ms)
    from oldest, dibs.policy(oldest.queue) p where oldest.ended_at is not null;
end $$;

call dibs.pin_plans('prune_workflows');
