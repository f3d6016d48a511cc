-- The way back. Whoever calls these has locked the workflows, except for dibs.cancel_workflow.

-- For those of the workflows that go forward: ends the waiting steps, and asks the running ones to
-- stop. p_failed_steps has each one's cause, and the first counts where a workflow comes twice.
create or replace function dibs.begin_undoing(p_workflow_ids bigint[], p_failed_steps text[], p_reason text default null)
returns void language plpgsql as $$
declare
  v_ids bigint[];
begin
  with begun as (
    update dibs.workflow w set state = 'undoing', failed_step = cause.step, cancel_reason = p_reason
    from (
      select id, (array_agg(step))[1] as step from unnest(p_workflow_ids, p_failed_steps) given (id, step) group by id) cause
    where w.id between cause.id and cause.id and w.state in ('running', 'held') returning w.id)
  select array_agg(id) into v_ids from begun;

  with stopped as (
    update dibs.workflow_signal g set state = 'cancelled', timeout_at = null, ended_at = clock_timestamp()
    where g.workflow_id = any (v_ids) and g.state = 'waiting' returning g.workflow_id)
  update dibs.workflow w set steps_open = w.steps_open - ended.steps
  from (select workflow_id as id, count(*) as steps from stopped group by workflow_id) ended
  where w.id between ended.id and ended.id;

  -- The waiting ones come back through dibs.owner_jobs_ended.
  perform dibs.cancel_jobs(array_remove(array(
    select s.job_id from dibs.workflow_step s where s.workflow_id = any (v_ids) and s.ending is null), null), p_reason);
  perform dibs.undo_next(id) from unnest(v_ids) id;
end $$;

-- Enqueues the next undo job, or ends the workflow if none is left. It does nothing while a step or
-- an undo job is open, so calling it once too often is harmless.
create or replace function dibs.undo_next(p_workflow_id bigint) returns void
language plpgsql as $$
declare
  v_workflow record;
  v_step dibs.workflow_step;
  v_job_id bigint;
begin
  select w.state, w.steps_open, w.undo_job_id, w.name, w.traceparent, octet_length(w.input) as input_bytes
  into strict v_workflow from dibs.workflow w where w.id = p_workflow_id;
  if v_workflow.state <> 'undoing' or v_workflow.steps_open > 0 or v_workflow.undo_job_id is not null then
    return;
  end if;

  select * into v_step from dibs.workflow_step s
  where s.workflow_id = p_workflow_id and s.outcome is not null and s.undo_queue is not null and s.undo_job_id is null
  order by s.ending desc limit 1;
  if not found then
    update dibs.workflow w set state = 'undone', ended_at = clock_timestamp() where w.id = p_workflow_id;
    return;
  end if;

  v_job_id := (dibs.add_jobs(
    p_queues => array[v_step.undo_queue], p_payloads => array[v_step.undo_payload],
    p_priorities => array[v_step.priority], p_max_attempts => array[v_step.undo_max_attempts],
    p_owners => array[p_workflow_id], p_traceparents => array[v_workflow.traceparent],
    p_context_sizes => array[dibs.context_bytes(v_workflow.name, v_step.name, v_workflow.input_bytes + (
      select coalesce(octet_length(e.result), 4) from dibs.ended e where e.job_id = v_step.job_id))])).ids[1];
  update dibs.workflow_step s set undo_job_id = v_job_id, undo_payload = null
  where s.workflow_id = p_workflow_id and s.step_no = v_step.step_no;
  update dibs.workflow w set undo_job_id = v_job_id where w.id = p_workflow_id;
end $$;

-- Cancels the workflow if it goes forward and its time is up, and says whether it did. Whatever could
-- move it on asks this first, so that the clock decides, and not whether a tick has come yet.
create or replace function dibs.time_out_workflow(p_id bigint) returns boolean
language plpgsql as $$
begin
  update dibs.workflow w set timed_out = true
  -- The coalesce keeps a plan made on an empty table from scanning the index of timeouts.
  where w.id = p_id and w.state in ('running', 'held') and coalesce(w.timeout_at, 'infinity') <= clock_timestamp();
  if not found then
    return false;
  end if;
  perform dibs.begin_undoing(array[p_id], null);
  return true;
end $$;

-- Returns the state afterwards. Cancelling again changes nothing.
create or replace function dibs.cancel_workflow(p_id bigint, p_reason text default null) returns text
language plpgsql as $$
declare
  v_state constant text := (select w.state from dibs.workflow w where w.id = p_id for no key update);
begin
  if v_state is null then
    perform dibs.refuse('not_found', 'no workflow has this id');
  elsif v_state = 'completed' then
    perform dibs.refuse('wrong_state', 'the workflow is completed, so it cannot be cancelled');
  end if;
  perform dibs.begin_undoing(array[p_id], null, p_reason);
  return (select w.state from dibs.workflow w where w.id = p_id);
end $$;

call dibs.pin_plans('cancel_workflow');
