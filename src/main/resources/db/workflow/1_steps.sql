-- The way forward: starting a workflow, and each step once those that it needs have completed.

-- Enqueues steps, given as parallel arrays. The caller has locked their workflows.
create or replace function dibs.start_steps(p_workflow_ids bigint[], p_places integer[]) returns void
language plpgsql as $$
declare
  v_job_ids bigint[];
begin
  select (dibs.enqueue_jobs(
    p_queues => array_agg(s.queue), p_payloads => array_agg(s.payload), p_priorities => array_agg(s.priority),
    p_max_attempts => array_agg(s.max_attempts), p_groups => array_agg(s.group_name), p_owners => p_workflow_ids,
    p_context_sizes => array_agg(dibs.context_bytes(w.name, s.name, octet_length(w.input) + s.needs_bytes)))).ids
  into v_job_ids
  from unnest(p_workflow_ids, p_places) due (workflow_id, place),
  lateral (select * from dibs.workflow_step s where s.workflow_id = due.workflow_id and s.place = due.place offset 0) s,
  lateral (select w.name, w.input from dibs.workflow w where w.id = due.workflow_id offset 0) w;

  update dibs.workflow_step s set job_id = due.job_id, payload = null
  from unnest(p_workflow_ids, p_places, v_job_ids) due (workflow_id, place, job_id)
  where s.workflow_id between due.workflow_id and due.workflow_id and s.place between due.place and due.place;

  update dibs.workflow w set steps_open = w.steps_open + started.steps
  from (select id, count(*) as steps from unnest(p_workflow_ids) id group by id) started
  where w.id between started.id and started.id;
end $$;

-- Steps come as parallel arrays. Each item of p_needs and p_needed_by is the text of an array of
-- places. The caller has checked the values, and that the graph has no cycle.
create or replace function dibs.start_workflow(
  p_name text, p_key text, p_input text,
  p_names text[], p_needs text[], p_needed_by text[],
  p_queues text[], p_payloads text[], p_priorities integer[], p_groups text[], p_max_attempts integer[],
  p_undo_queues text[], p_undo_payloads text[], p_undo_max_attempts integer[],
  out id bigint, out created boolean, out state text)
language plpgsql as $$
#variable_conflict use_column
declare
  v_roots constant integer[] := array_positions(p_needs, '{}');
  v_id bigint;
begin
  loop
    insert into dibs.workflow as w (created_at, step_count, state, name, key, retention_queue, input)
    values (clock_timestamp(), cardinality(p_names), 'running', p_name, p_key, p_queues[v_roots[1]], coalesce(p_input, 'null'))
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

  insert into dibs.workflow_step (
    workflow_id, place, name, needs, needs_left, needed_by, queue, payload, priority, group_name, max_attempts,
    undo_queue, undo_payload, undo_max_attempts)
  select v_id, s.place, s.name, s.needs::integer[], cardinality(s.needs::integer[]), s.needed_by::integer[], s.queue,
    s.payload, s.priority, s.group_name, s.max_attempts, s.undo_queue, s.undo_payload, s.undo_max_attempts
  from unnest(
    p_names, p_needs, p_needed_by, p_queues, p_payloads, p_priorities, p_groups, p_max_attempts,
    p_undo_queues, p_undo_payloads, p_undo_max_attempts) with ordinality s (
    name, needs, needed_by, queue, payload, priority, group_name, max_attempts,
    undo_queue, undo_payload, undo_max_attempts, place);
  perform dibs.start_steps(array_fill(v_id, array[cardinality(v_roots)]), v_roots);
  id := v_id;
end $$;

-- These steps of running workflows have completed: starts the steps that needed nothing else.
create or replace function dibs.start_steps_after(p_job_ids bigint[]) returns void
language plpgsql as $$
declare
  v_workflow_ids bigint[];
  v_places integer[];
begin
  with met as (
    select done.workflow_id, next.place, count(*) as needs, sum(done.bytes) as bytes
    from (
      select s.workflow_id, s.needed_by, dibs.name_bytes(s.name) + (
        select coalesce(octet_length(e.result), 4) from dibs.ended e where e.job_id = s.job_id) as bytes
      from dibs.workflow_step s where s.job_id = any (p_job_ids) offset 0) done,
    unnest(done.needed_by) next (place)
    group by done.workflow_id, next.place),
  counted as (
    update dibs.workflow_step s set needs_left = s.needs_left - met.needs, needs_bytes = s.needs_bytes + met.bytes
    from met
    where s.workflow_id between met.workflow_id and met.workflow_id and s.place between met.place and met.place
    returning s.workflow_id, s.place, s.needs_left)
  select array_agg(workflow_id order by workflow_id, place), array_agg(place order by workflow_id, place)
  into v_workflow_ids, v_places from counted where needs_left = 0;

  if v_places is not null then
    perform dibs.start_steps(v_workflow_ids, v_places);
  end if;
end $$;

call dibs.pin_plans('start_workflow');
