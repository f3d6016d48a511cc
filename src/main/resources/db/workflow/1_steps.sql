-- The way forward: starting a workflow, and each step once those that it needs have completed.
-- Steps of several workflows are named by two parallel arrays, of workflow ids and of step numbers.

-- Stores steps at the step numbers after p_after. Each item of p_needs and p_needed_by is the text of an
-- array of step numbers. The caller has checked the values, and that the graph has no cycle.
create or replace function dibs.insert_steps(
  p_workflow_id bigint, p_after integer, p_steps jsonb, p_needs text[], p_needed_by text[])
returns void language plpgsql as $$
begin
  with given as (
    select * from rows from (
      jsonb_to_recordset(p_steps) as (
        name text, queue text, payload text, priority integer, group_name text, max_attempts integer, delay_ms bigint,
        timeout_ms bigint, undo_queue text, undo_payload text, undo_max_attempts integer, optional boolean),
      unnest(p_needs), unnest(p_needed_by)) with ordinality s (
        name, queue, payload, priority, group_name, max_attempts, delay_ms,
        timeout_ms, undo_queue, undo_payload, undo_max_attempts, optional, needs, needed_by, nth)),
  signals as (
    insert into dibs.workflow_signal (workflow_id, step_no, timeout_ms)
    select p_workflow_id, p_after + nth, timeout_ms from given where queue is null)
  insert into dibs.workflow_step (
    workflow_id, step_no, name, needs, needs_left, needed_by, queue, payload, priority, group_name, max_attempts,
    delay_ms, undo_queue, undo_payload, undo_max_attempts, optional)
  select p_workflow_id, p_after + nth, name, needs::integer[], cardinality(needs::integer[]), needed_by::integer[], queue,
    payload, priority, group_name, max_attempts, delay_ms, undo_queue, undo_payload, undo_max_attempts, optional
  from given;
end $$;

-- Starts steps whose needs are met, and returns those that a kept signal has passed at once. The
-- caller has locked their workflows.
create or replace function dibs.begin_steps(
  p_workflow_ids bigint[], p_step_nos integer[], out workflow_ids bigint[], out step_nos integer[])
language plpgsql as $$
declare
  v_jobs record;
begin
  select array_agg(s.workflow_id) as workflow_ids, array_agg(s.step_no) as step_nos,
    (dibs.add_jobs(
      p_queues => array_agg(s.queue), p_payloads => array_agg(s.payload), p_priorities => array_agg(s.priority),
      p_delays_ms => array_agg(s.delay_ms), p_max_attempts => array_agg(s.max_attempts),
      p_groups => array_agg(s.group_name), p_owners => array_agg(s.workflow_id), p_traceparents => array_agg(w.traceparent),
      p_context_sizes => array_agg(dibs.context_bytes(w.name, s.name, octet_length(w.input) + s.needs_bytes)))).ids
  into v_jobs
  from unnest(p_workflow_ids, p_step_nos) due (workflow_id, step_no),
  lateral (select * from dibs.workflow_step s where s.workflow_id = due.workflow_id and s.step_no = due.step_no offset 0) s,
  lateral (select w.name, w.input, w.traceparent from dibs.workflow w where w.id = due.workflow_id offset 0) w
  where s.queue is not null having count(*) > 0;

  with started as (
    update dibs.workflow_step s set job_id = due.job_id, payload = null
    from unnest(v_jobs.workflow_ids, v_jobs.step_nos, v_jobs.ids) due (workflow_id, step_no, job_id)
    where s.workflow_id between due.workflow_id and due.workflow_id and s.step_no between due.step_no and due.step_no
    returning s.workflow_id, s.queue)
  update dibs.workflow w set
    steps_open = w.steps_open + opened.steps,
    retention_queue = coalesce(nullif(w.retention_queue, ''), opened.queue)
  from (select workflow_id as id, count(*) as steps, min(queue) as queue from started group by workflow_id) opened
  where w.id between opened.id and opened.id;

  if cardinality(v_jobs.ids) is distinct from cardinality(p_step_nos) then
    select * into workflow_ids, step_nos from dibs.await_signals(p_workflow_ids, p_step_nos);
  end if;
end $$;

-- These steps have passed, which is to say that they completed, or failed and are optional. Starts
-- the steps that needed nothing else, and completes the workflows that have none left.
create or replace function dibs.advance(p_workflow_ids bigint[], p_step_nos integer[]) returns void
language plpgsql as $$
declare
  v_workflow_ids bigint[] := p_workflow_ids;
  v_step_nos integer[] := p_step_nos;
begin
  -- It goes round again only for steps whose signals came early.
  while v_step_nos is not null loop
    with met as (
      select done.workflow_id, next.step_no, count(*) as needs, sum(done.bytes) as bytes
      from unnest(v_workflow_ids, v_step_nos) given (workflow_id, step_no),
      lateral (select from dibs.workflow w where w.id = given.workflow_id and w.state in ('running', 'held') offset 0) w,
      lateral (
        select r.workflow_id, r.needed_by, dibs.name_bytes(r.name) + coalesce(octet_length(r.result), 4) as bytes
        from dibs.workflow_step_result r where r.workflow_id = given.workflow_id and r.step_no = given.step_no offset 0) done,
      unnest(done.needed_by) next (step_no)
      group by done.workflow_id, next.step_no),
    counted as (
      update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = s.needs_bytes + met.bytes
      from met
      where s.workflow_id between met.workflow_id and met.workflow_id and s.step_no between met.step_no and met.step_no
      returning s.workflow_id, s.step_no, s.needs_left)
    select array_agg(workflow_id order by workflow_id, step_no), array_agg(step_no order by workflow_id, step_no)
    into v_workflow_ids, v_step_nos from counted where needs_left = 0;

    exit when v_step_nos is null;
    select * into v_workflow_ids, v_step_nos from dibs.begin_steps(v_workflow_ids, v_step_nos);
  end loop;

  -- With no cycle and no held step, a step that has not started always has an open one before it.
  update dibs.workflow w set state = 'completed', ended_at = clock_timestamp()
  where w.id = any (p_workflow_ids) and w.state = 'running' and w.steps_open = 0;
end $$;

-- The steps are as for dibs.insert_steps.
create or replace function dibs.create_workflow(
  p_name text, p_key text, p_input text, p_holds boolean, p_traceparent text, p_timeout_ms bigint,
  p_steps jsonb, p_needs text[], p_needed_by text[],
  out id bigint, out created boolean, out state text)
language plpgsql as $$
#variable_conflict use_column
declare
  v_roots constant integer[] := array_positions(p_needs, '{}');
  v_id bigint;
begin
  loop
    insert into dibs.workflow as w (
      created_at, step_count, state, name, key, retention_queue, input, holds, traceparent, timeout_at)
    values (
      clock_timestamp(), cardinality(p_needs), 'running', p_name, p_key, '', coalesce(p_input, 'null'), p_holds, p_traceparent,
      clock_timestamp() + dibs.millis(p_timeout_ms))
    on conflict (name, key) where key is not null do nothing
    returning w.id, w.state into v_id, state;
    created := found;
    exit when created;
    -- A new statement, to see the winner that the insert waited for.
    select w.id, w.state into id, state from dibs.workflow w where w.name = p_name and w.key = p_key;
    -- Otherwise it was pruned between the two statements.
    if found then
      return;
    end if;
  end loop;

  perform dibs.insert_steps(v_id, 0, p_steps, p_needs, p_needed_by);
  perform dibs.begin_steps(array_fill(v_id, array[cardinality(v_roots)]), v_roots);
  id := v_id;
end $$;

call dibs.pin_plans('create_workflow');
