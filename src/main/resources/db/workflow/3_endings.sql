-- What the end of a job means for its workflow.

-- Records the endings of steps, and sorts out what each leads to.
create or replace function dibs.end_steps(
  p_job_ids bigint[],
  out advancing_job_ids bigint[], out running_ids bigint[], out failing_ids bigint[], out undoing_ids bigint[])
language plpgsql as $$
begin
  with steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'),
      outcome = case
        when (select e.state from dibs.ended e where e.job_id = s.job_id) = 'completed' then 'completed'
        when (select true from dibs.attempt a where a.job_id = s.job_id and not a.no_effect limit 1) then 'unknown'
      end
    where s.job_id = any (p_job_ids) and s.ending is null
    returning s.workflow_id, s.job_id, s.name, s.outcome),
  by_workflow as (
    select workflow_id as id, count(*) as steps, array_agg(job_id) as job_ids,
      (array_agg(name) filter (where outcome is distinct from 'completed'))[1] as failed_step,
      (select w.state = 'running' from dibs.workflow w where w.id = workflow_id) as was_running
    from steps group by workflow_id),
  workflows as (
    update dibs.workflow w set
      steps_open = w.steps_open - ended.steps,
      state = case when ended.failed_step is null then w.state else 'undoing' end,
      failed_step = case when ended.was_running then ended.failed_step else w.failed_step end
    from by_workflow ended where w.id between ended.id and ended.id
    returning w.id, w.state, ended.was_running, ended.job_ids)
  select array(select unnest(job_ids) from workflows where state = 'running'),
    array(select id from workflows where state = 'running'),
    array(select id from workflows where state = 'undoing' and was_running),
    array(select id from workflows where state = 'undoing')
  into advancing_job_ids, running_ids, failing_ids, undoing_ids;
end $$;

-- Records the endings of undo jobs, and returns the workflows that may go on undoing.
create or replace function dibs.end_undos(p_job_ids bigint[]) returns bigint[]
language plpgsql as $$
declare
  v_undoing_ids bigint[];
begin
  with workflows as (
    update dibs.workflow w set
      undo_job_id = case when undo.completed then null else w.undo_job_id end,
      state = case when undo.completed then 'undoing' else 'stuck' end
    from (
      select s.workflow_id, (select e.state = 'completed' from dibs.ended e where e.job_id = s.undo_job_id) as completed
      from dibs.workflow_step s where s.undo_job_id = any (p_job_ids) offset 0) undo
    where w.id between undo.workflow_id and undo.workflow_id
    returning w.id, undo.completed)
  select array_agg(id) into v_undoing_ids from workflows where completed;
  return v_undoing_ids;
end $$;
