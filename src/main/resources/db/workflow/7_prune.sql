-- A finished workflow stays, with all its jobs, for the longest retention among its jobs' queues.
-- It is filed under any one of those queues. When that queue's retention is over, it is either
-- removed or filed under the queue that keeps it longer, so a change of retention binds at once.
-- One that had no job is filed under '', which is no queue and so has the default retention.

-- Whether a locked workflow's time is up. If not, it is filed under the queue that keeps it longest.
create or replace function dibs.workflow_has_expired(p_id bigint, p_ended_at timestamptz, p_now timestamptz) returns boolean
language plpgsql as $$
declare
  v_queues constant text[] := array(
    select distinct job.queue
    from dibs.workflow_step s, lateral (values (s.job_id, s.queue), (s.undo_job_id, s.undo_queue)) job (id, queue)
    where s.workflow_id = p_id and job.id is not null);
  v_longest record;
begin
  select queue, p.retention_ms into v_longest
  from unnest(v_queues) queue, dibs.policy(queue) p order by p.retention_ms desc limit 1;
  if p_ended_at + dibs.millis(v_longest.retention_ms) > p_now then
    update dibs.workflow w set retention_queue = v_longest.queue where w.id = p_id;
    return false;
  end if;
  -- A queue stays listed after its last job is gone.
  insert into dibs.queue (name) select unnest(v_queues) on conflict do nothing;
  return true;
end $$;

-- Removes a deleted workflow's steps and their jobs, and returns the number of jobs. A workflow can
-- hold gigabytes, so it goes a few steps at a time, and leaves to a later round what is left when
-- it is time to commit.
create or replace function dibs.clear_steps(p_workflow_id bigint, p_step_count integer) returns integer
language plpgsql as $$
declare
  c_slice constant integer := 8;
  v_left integer := p_step_count;
  v_job_ids bigint[];
  v_pruned integer := 0;
begin
  loop
    with signals as (
      delete from dibs.workflow_signal g where g.workflow_id = p_workflow_id and g.step_no between v_left - c_slice + 1 and v_left),
    steps as (
      delete from dibs.workflow_step s where s.workflow_id = p_workflow_id and s.step_no between v_left - c_slice + 1 and v_left
      returning s.job_id, s.undo_job_id)
    select array_remove(array_agg(job_id) || array_agg(undo_job_id), null) into v_job_ids from steps;
    if cardinality(v_job_ids) > 0 then
      perform dibs.delete_jobs(v_job_ids);
      v_pruned := v_pruned + cardinality(v_job_ids);
    end if;
    v_left := v_left - c_slice;
    exit when v_left <= 0 or clock_timestamp() > dibs.duty_deadline();
  end loop;
  if v_left > 0 then
    insert into dibs.workflow_remains (workflow_id, step_count) values (p_workflow_id, v_left);
  end if;
  return v_pruned;
end $$;

-- One round, bounded by rows and by time. `pruned` counts jobs.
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
  delete from dibs.workflow_remains r where r.workflow_id = (
    select next.workflow_id from dibs.workflow_remains next order by next.workflow_id limit 1 for update skip locked)
  returning r.workflow_id as id, r.step_count into v_workflow;
  more := found;
  if more then
    pruned := dibs.clear_steps(v_workflow.id, v_workflow.step_count);
    next_due_at := v_now;
    return;
  end if;

  <<queues>>
  for v_queue in select * from dibs.workflow_retentions() r loop
    next_due_at := least(next_due_at, v_queue.due_at);
    continue when v_queue.due_at > v_now;
    for v_workflow in
      select w.id, w.ended_at, w.step_count from dibs.workflow w
      where w.retention_queue = v_queue.queue and w.ended_at <= v_now - v_queue.retention
      order by w.ended_at for update skip locked
    loop
      if dibs.workflow_has_expired(v_workflow.id, v_workflow.ended_at, v_now) then
        delete from dibs.workflow w where w.id = v_workflow.id;
        pruned := pruned + dibs.clear_steps(v_workflow.id, v_workflow.step_count);
      end if;
      v_workflows := v_workflows + 1;
      v_steps := v_steps + v_workflow.step_count;
      more := v_workflows >= c_workflow_limit or v_steps >= c_step_limit or clock_timestamp() > dibs.duty_deadline();
      exit queues when more;
    end loop;
  end loop;
  if v_workflows > 0 then
    select min(r.due_at) into next_due_at from dibs.workflow_retentions() r;
  end if;
end $$;

-- Each queue under which finished workflows are filed, and when the oldest of them is due.
create or replace function dibs.workflow_retentions()
returns table (queue text, retention interval, due_at timestamptz)
language plpgsql as $$
begin
  return query
    with recursive oldest (queue, ended_at) as (
      (select w.retention_queue, w.ended_at from dibs.workflow w where w.ended_at is not null
       order by w.retention_queue, w.ended_at limit 1)
      union all
      select next.* from oldest, lateral (
        select w.retention_queue, w.ended_at from dibs.workflow w
        where w.retention_queue > oldest.queue and w.ended_at is not null
        order by w.retention_queue, w.ended_at limit 1) next)
    select oldest.queue, dibs.millis(p.retention_ms), oldest.ended_at + dibs.millis(p.retention_ms)
    from oldest, dibs.policy(oldest.queue) p;
end $$;

call dibs.pin_plans('prune_workflows');
