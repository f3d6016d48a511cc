-- The seam between jobs and workflows: the only functions that the job scripts call in a later
-- folder. A job may have an opaque owner, and these tell it of every ending, whether that comes from
-- the API, from the reaper or from a SQL caller. The callers' pinned plans hold here too.

-- Sorted, so that calls which end jobs of several workflows do not deadlock.
create or replace function dibs.owner_lock(p_owners bigint[], p_skip_locked boolean) returns bigint[]
language plpgsql as $$
begin
  if p_skip_locked then
    return array(select w.id from dibs.workflow w where w.id = any (p_owners) for no key update skip locked);
  end if;
  return array(
    select locked.id from (select id from unnest(p_owners) id order by id offset 0) wanted,
    lateral (select w.id from dibs.workflow w where w.id = wanted.id for no key update) locked);
end $$;

-- The steps that a job's checkpoints spawn join its workflow just before it completes. The workflow
-- is locked, so no such checkpoint can be added meanwhile.
create or replace function dibs.owner_jobs_completing(p_job_ids bigint[], p_tokens uuid[]) returns void
language plpgsql as $$
begin
  perform dibs.spawn_steps(p_job_ids[nth], p_tokens[nth], null)
  from generate_subscripts(p_job_ids, 1) nth
  where (select true from dibs.checkpoint_effects k where k.job_id = p_job_ids[nth] and k.effects ? 'spawn' limit 1);
end $$;

-- It also hears of a failed job that is cancelled.
create or replace function dibs.owner_jobs_ended(p_job_ids bigint[]) returns void
language plpgsql as $$
declare
  v_ended constant record := dibs.close_steps(p_job_ids);
  v_undoing_ids bigint[] := v_ended.undoing_ids;
begin
  if v_ended.late_ids is not null then
    perform dibs.time_out_workflow(id) from unnest(v_ended.late_ids) id;
  end if;
  if v_ended.has_rest then
    perform dibs.fail_steps(p_job_ids);
    v_undoing_ids := v_undoing_ids || dibs.end_undos(p_job_ids);
  end if;
  if v_ended.step_nos is not null then
    perform dibs.advance(v_ended.workflow_ids, v_ended.step_nos);
  end if;
  if v_undoing_ids is not null then
    perform dibs.undo_next(id) from unnest(v_undoing_ids) id;
  end if;
end $$;

-- A step that failed or was cancelled has begun the undoing, unless its workflow is held. An optional
-- one is not run again either, since the steps that need it have gone on.
create or replace function dibs.owner_allows_retry(p_job_id bigint) returns boolean
language plpgsql as $$
begin
  return exists (select from dibs.workflow_step s where s.undo_job_id = p_job_id)
    or (select w.state from dibs.workflow w where w.id = (
      select s.workflow_id from dibs.workflow_step s where s.job_id = p_job_id and s.error is null)) is not distinct from 'held';
end $$;

create or replace function dibs.owner_jobs_retried(p_job_ids bigint[]) returns void
language plpgsql as $$
begin
  perform dibs.resume_steps(p_job_ids);
  update dibs.workflow w set state = 'undoing'
  where w.id = any (array(select s.workflow_id from dibs.workflow_step s where s.undo_job_id = any (p_job_ids)));
end $$;

create or replace function dibs.owner_has_ended(p_owner bigint) returns boolean
language plpgsql stable as $$
begin
  return not exists (select from dibs.workflow w where w.id = p_owner and w.ended_at is null);
end $$;

-- Whether an unfinished workflow has a step or an undo for the queue. It reads the steps of them
-- all, since an index for this rare question would cost every step's every change.
create or replace function dibs.owner_names_queue(p_queue text) returns boolean
language plpgsql stable as $$
begin
  return exists (
    select from unnest(array['running', 'held', 'undoing', 'stuck']) unfinished (state),
    lateral (select w.id from dibs.workflow w where w.state = unfinished.state and w.id > 0 offset 0) w,
    lateral (select from dibs.workflow_step s where s.workflow_id = w.id and p_queue in (s.queue, s.undo_queue) limit 1) s);
end $$;

create or replace function dibs.owner_context(p_job_id bigint) returns text
language plpgsql stable as $$
declare
  v_step record;
  v_start text;
begin
  select s.workflow_id, s.name, s.needs, s.job_id, s.outcome into v_step
  from (
    select * from dibs.workflow_step s where s.job_id = p_job_id
    union all
    select * from dibs.workflow_step s where s.undo_job_id = p_job_id
    limit 1) s;
  select format('{"id":"%s","name":%s,"step":%s,"input":%s,', w.id, to_json(w.name), to_json(v_step.name), w.input)
  into v_start from dibs.workflow w where w.id = v_step.workflow_id;

  if v_step.job_id = p_job_id then
    return v_start || dibs.results_of_steps(
      v_step.workflow_id, v_step.needs, dibs.context_room(p_job_id) - octet_length(v_start) - 48) || '}';
  end if;
  return v_start || format('"undo":true,"outcome":"%s","result":%s}', v_step.outcome,
    coalesce((select e.result from dibs.ended e where e.job_id = v_step.job_id), 'null'));
end $$;

call dibs.pin_plans('owner_context', 'owner_has_ended', 'owner_names_queue');
