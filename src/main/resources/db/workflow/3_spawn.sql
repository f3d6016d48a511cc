-- Steps that join a workflow as one of its steps, the parent, completes. They are stored just before
-- that ending, which then starts them as it would any others.

-- The numbers of the steps, already in the workflow, that spawned steps name in their needs. Refuses
-- a name that is taken, a need that is no step, and a need that waits for the parent: whatever does
-- that is about to wait for every spawned step too.
create or replace function dibs.check_spawn(p_workflow_id bigint, p_joins integer[], p_spawn jsonb) returns integer[]
language plpgsql as $$
declare
  v_step_no_of constant jsonb := (
    select jsonb_object_agg(s.name, s.step_no) from dibs.workflow_step s where s.workflow_id = p_workflow_id);
  v_later integer[];
  v_step_nos integer[] := '{}';
  v_need record;
begin
  perform dibs.refuse('invalid_request', format(
    'spawn[%s].name repeats "%s", the name of a step in the workflow', given.nth - 1, given.step ->> 'name'))
  from jsonb_array_elements(p_spawn -> 'steps') with ordinality given (step, nth)
  where v_step_no_of ? (given.step ->> 'name');
  if p_spawn -> 'outside' = '[]' then
    return v_step_nos;
  end if;

  v_later := array(
    with recursive later (step_no) as (
      select unnest(p_joins)
      union
      select unnest((select s.needed_by from dibs.workflow_step s where s.workflow_id = p_workflow_id and s.step_no = later.step_no))
      from later)
    select step_no from later);
  for v_need in
    select need.name, need.step, p_spawn #>> array['steps', need.step::text, 'name'] as step_name,
      (v_step_no_of ->> need.name)::integer as step_no
    from jsonb_to_recordset(p_spawn -> 'outside') need (name text, step integer)
  loop
    if v_need.step_no is null then
      perform dibs.refuse('invalid_request', format(
        'spawn[%s].needs of the step "%s" names "%s", which is not a step', v_need.step, v_need.step_name, v_need.name));
    elsif v_need.step_no = any (v_later) then
      perform dibs.refuse('invalid_request', format(
        'spawn[%s].needs makes a cycle: "%s" needs "%s", which comes after the completed step and so after all that it spawns',
        v_need.step, v_need.step_name, v_need.name));
    end if;
    v_step_nos := v_step_nos || v_need.step_no;
  end loop;
  return v_step_nos;
end $$;

-- Tells the steps up to number p_after that later ones need them, or counts the need as met.
create or replace function dibs.link_spawned(p_workflow_id bigint, p_after integer, p_parent integer) returns void
language plpgsql as $$
begin
  with needed as materialized (
    select wanted.step_no, wanted.by_step_nos, (
      select dibs.name_bytes(r.name) + coalesce(octet_length(r.result), 4) from dibs.workflow_step_result r
      where r.workflow_id = p_workflow_id and r.step_no = wanted.step_no
        and (r.outcome = 'completed' or r.is_error)) as met_bytes
    from (
      select need as step_no, array_agg(s.step_no) as by_step_nos from dibs.workflow_step s, unnest(s.needs) need
      where s.workflow_id = p_workflow_id and s.step_no > p_after and need <= p_after group by need) wanted),
  awaited as (
    update dibs.workflow_step s set needed_by = s.needed_by || needed.by_step_nos from needed
    where needed.met_bytes is null and s.workflow_id = p_workflow_id and s.step_no between needed.step_no and needed.step_no)
  update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = met.bytes
  from (
    select spawned as step_no, count(*) as needs, sum(needed.met_bytes) as bytes
    from needed, unnest(needed.by_step_nos) spawned where needed.met_bytes is not null group by spawned) met
  where s.workflow_id = p_workflow_id and s.step_no between met.step_no and met.step_no;

  -- A step with nothing to wait for counts on the parent, without needing its result.
  with free as (
    update dibs.workflow_step s set needs_left = 1
    where s.workflow_id = p_workflow_id and s.step_no > p_after and s.needs_left = 0 returning s.step_no)
  update dibs.workflow_step s set needed_by = s.needed_by || array(select step_no from free)
  where s.workflow_id = p_workflow_id and s.step_no = p_parent and exists (select from free);
end $$;

-- The step that a job runs. Its `joins` are the steps that wait for it, and so for all that it spawns.
create or replace function dibs.spawning_step(p_job_id bigint, out workflow_id bigint, out step_no integer, out joins integer[])
language plpgsql as $$
begin
  select s.workflow_id, s.step_no, s.needed_by into workflow_id, step_no, joins from dibs.workflow_step s where s.job_id = p_job_id;
  if not found then
    perform dibs.refuse('invalid_request', 'spawn is only for a workflow''s step, and this is '
      || case when exists (select from dibs.workflow_step s where s.undo_job_id = p_job_id) then 'an undo job' else 'a plain job' end);
  end if;
end $$;

-- Adds one call's steps to a workflow that goes forward. p_spawn has:
--   steps              as for dibs.insert_steps, with no cycle among them
--   needs, needed_by   for each step, the text of an array in which n is the nth of `steps`, 0 is the
--                      parent, and -n is the nth of `outside`
--   outside            the other names in their needs: `name`, and the index of a `step` that has it
create or replace function dibs.add_spawned(p_workflow_id bigint, p_parent integer, p_joins integer[], p_spawn jsonb) returns void
language plpgsql as $$
declare
  c_step_limit constant integer := 1000;
  v_count constant integer := jsonb_array_length(p_spawn -> 'steps');
  v_after integer;
  v_earlier integer[];
  v_needs text[];
  v_needed_by text[];
  v_spawned integer[];
begin
  update dibs.workflow w set step_count = w.step_count + v_count
  where w.id = p_workflow_id and w.state in ('running', 'held')
  returning w.step_count - v_count into v_after;
  if not found then
    return;
  elsif v_after + v_count > c_step_limit then
    perform dibs.refuse('invalid_request', format(
      'spawn would give the workflow %s steps, over the limit of %s', v_after + v_count, c_step_limit));
  end if;
  v_earlier := p_parent || dibs.check_spawn(p_workflow_id, p_joins, p_spawn);

  select
    array_agg(array(
      select case when n > 0 then v_after + n else v_earlier[1 - n] end from unnest(given.needs::integer[]) n)::text),
    array_agg((array(select v_after + n from unnest(given.needed_by::integer[]) n) || p_joins)::text),
    array_agg(v_after + given.nth)
  into v_needs, v_needed_by, v_spawned
  from rows from (jsonb_array_elements_text(p_spawn -> 'needs'), jsonb_array_elements_text(p_spawn -> 'needed_by'))
    with ordinality given (needs, needed_by, nth);
  perform dibs.insert_steps(p_workflow_id, v_after, p_spawn -> 'steps', v_needs, v_needed_by);
  perform dibs.link_spawned(p_workflow_id, v_after, p_parent);
  update dibs.workflow_step s set needs = s.needs || v_spawned, needs_left = s.needs_left + v_count
  where s.workflow_id = p_workflow_id and s.step_no = any (p_joins);
end $$;

-- Spawns what the job's checkpoints have kept, and then p_spawn. It does nothing unless the receipt
-- holds its job, which the caller then completes.
create or replace function dibs.spawn_steps(p_job_id bigint, p_token uuid, p_spawn jsonb) returns void
language plpgsql as $$
declare
  v_parent record;
  v_spawn jsonb;
begin
  if not dibs.lock_claim(p_job_id, p_token) then
    return;
  end if;
  v_parent := dibs.spawning_step(p_job_id);
  foreach v_spawn in array array_remove(array(
    select k.effects -> 'spawn' from dibs.checkpoint_effects k where k.job_id = p_job_id order by k.checkpoint_no) || p_spawn, null)
  loop
    perform dibs.add_spawned(v_parent.workflow_id, v_parent.step_no, v_parent.joins, v_spawn);
  end loop;
  update dibs.checkpoint_effects k set effects = k.effects - 'spawn' where k.job_id = p_job_id and k.effects ? 'spawn';
end $$;

call dibs.pin_plans('spawn_steps');
