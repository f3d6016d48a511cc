-- What the end of a job means for its workflow.

-- Records the endings of steps. Returns those that passed in workflows that go forward, and the
-- workflows that are undoing. `has_rest` says that some job is of neither kind. `late_ids` are the
-- workflows whose time is up.
create or replace function dibs.close_steps(
  p_job_ids bigint[], out workflow_ids bigint[], out step_nos integer[], out undoing_ids bigint[], out has_rest boolean,
  out late_ids bigint[])
language plpgsql as $$
begin
  with steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'),
      outcome = case
        when (select e.state from dibs.ended e where e.job_id = s.job_id) = 'completed' then 'completed'
        when (select true from dibs.attempt a where a.job_id = s.job_id and not a.no_effect limit 1) then 'unknown'
        -- A run that was released leaves no attempt, but a mark on the job, and perhaps checkpoints.
        when (select j.was_claimed from dibs.job j where j.id = s.job_id) then 'unknown'
        when (select true from dibs.checkpoint k where k.job_id = s.job_id limit 1) then 'unknown'
        else s.outcome
      end,
      error = case when s.optional and (select e.state from dibs.ended e where e.job_id = s.job_id) = 'failed' then coalesce(
        (select left(a.error, 1024) from dibs.attempt a where a.job_id = s.job_id order by a.attempt desc limit 1), 'failed')
      end
    where s.job_id = any (p_job_ids) and s.ending is null
    returning s.workflow_id, s.step_no, s.outcome = 'completed' or s.error is not null as has_passed),
  workflows as (
    update dibs.workflow w set steps_open = w.steps_open - ended.steps
    from (
      select workflow_id as id, count(*) as steps, array_agg(step_no) filter (where has_passed) as passed
      from steps group by workflow_id) ended
    where w.id between ended.id and ended.id
    returning w.id, w.state = 'undoing' as is_undoing, w.timeout_at <= clock_timestamp() as is_late, ended.steps, ended.passed)
  select array_agg(id), array_agg(step_no), (select array_agg(id) from workflows where is_undoing),
    count(*) + (select coalesce(sum(steps), 0) from workflows where is_undoing) < cardinality(p_job_ids),
    (select array_agg(id) from workflows where is_late and not is_undoing)
  into workflow_ids, step_nos, undoing_ids, has_rest, late_ids
  from workflows, unnest(passed) step_no where not is_undoing;
end $$;

-- For the steps among these jobs that ended without passing: holds their workflows, or begins to
-- undo them. A held step comes here a second time if it is cancelled.
create or replace function dibs.fail_steps(p_job_ids bigint[]) returns void
language plpgsql as $$
declare
  v_held_ids bigint[];
  v_failed_ids bigint[];
  v_failed_steps text[];
begin
  select array_agg(w.id) filter (where w.is_held),
    array_agg(w.id) filter (where not w.is_held), array_agg(s.name) filter (where not w.is_held)
  into v_held_ids, v_failed_ids, v_failed_steps
  from (
    select s.workflow_id, s.job_id, s.name from dibs.workflow_step s
    where s.job_id = any (p_job_ids) and s.outcome is distinct from 'completed' and s.error is null offset 0) s,
  lateral (
    select w.id, w.holds and (select e.state from dibs.ended e where e.job_id = s.job_id) = 'failed' as is_held
    from dibs.workflow w where w.id = s.workflow_id and w.state in ('running', 'held') offset 0) w;

  if v_held_ids is not null then
    update dibs.workflow w set state = 'held' where w.id = any (v_held_ids);
  end if;
  if v_failed_ids is not null then
    perform dibs.begin_undoing(v_failed_ids, v_failed_steps);
  end if;
end $$;

-- Opens the held steps among these jobs again. A workflow runs on once it has no other.
create or replace function dibs.resume_steps(p_job_ids bigint[]) returns void
language plpgsql as $$
declare
  v_workflow_ids bigint[];
begin
  with steps as (update dibs.workflow_step s set ending = null where s.job_id = any (p_job_ids) returning s.workflow_id),
  workflows as (
    update dibs.workflow w set steps_open = w.steps_open + resumed.steps
    from (select workflow_id as id, count(*) as steps from steps group by workflow_id) resumed
    where w.id between resumed.id and resumed.id returning w.id)
  select array_agg(id) into v_workflow_ids from workflows;

  update dibs.workflow w set state = 'running'
  where w.id = any (v_workflow_ids) and (
    select true from dibs.workflow_step s
    where s.workflow_id = w.id and s.ending is not null and s.outcome is distinct from 'completed' and s.error is null
    limit 1) is null;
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
