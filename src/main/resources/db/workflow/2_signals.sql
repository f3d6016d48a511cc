-- Steps that wait for a signal. One ends once it is both waiting and answered, in whichever order
-- those come, and a timeout is an answer too.

-- Makes the signal steps among these wait. Returns those that a kept signal passes.
create or replace function dibs.await_signals(
  p_workflow_ids bigint[], p_step_nos integer[], out workflow_ids bigint[], out step_nos integer[])
language plpgsql as $$
begin
  with waiting as (
    update dibs.workflow_signal g set state = 'waiting', timeout_at = clock_timestamp() + dibs.millis(g.timeout_ms)
    from unnest(p_workflow_ids, p_step_nos) due (workflow_id, step_no)
    where g.workflow_id between due.workflow_id and due.workflow_id and g.step_no between due.step_no and due.step_no
    returning g.workflow_id, g.step_no, g.answered),
  opened as (
    update dibs.workflow w set steps_open = w.steps_open + started.steps
    from (select workflow_id as id, count(*) as steps from waiting group by workflow_id) started
    where w.id between started.id and started.id)
  select array_agg(workflow_id), array_agg(step_no) into workflow_ids, step_nos from waiting where answered;

  if step_nos is not null then
    select * into workflow_ids, step_nos from dibs.end_signals(workflow_ids, step_nos);
  end if;
end $$;

-- Ends steps that are waiting and answered. An error begins the undoing, even under `holds`, unless
-- the step is optional. Returns those that passed, for dibs.advance.
create or replace function dibs.end_signals(
  p_workflow_ids bigint[], p_step_nos integer[], out workflow_ids bigint[], out step_nos integer[])
language plpgsql as $$
declare
  v_failed_ids bigint[];
  v_failed_steps text[];
begin
  with signals as (
    update dibs.workflow_signal g set
      state = case when g.error is null then 'completed' else 'failed' end, timeout_at = null, ended_at = clock_timestamp()
    from unnest(p_workflow_ids, p_step_nos) due (workflow_id, step_no)
    where g.workflow_id between due.workflow_id and due.workflow_id and g.step_no between due.step_no and due.step_no
    returning g.workflow_id, g.step_no, g.error is null as completed, g.error),
  steps as (
    update dibs.workflow_step s set
      ending = nextval('dibs.workflow_step_ending'), outcome = case when g.completed then 'completed' end,
      error = case when s.optional then left(g.error, 1024) end
    from signals g
    where s.workflow_id between g.workflow_id and g.workflow_id and s.step_no between g.step_no and g.step_no
    returning s.workflow_id, s.step_no, s.name, g.completed or s.error is not null as passed),
  closed as (
    update dibs.workflow w set steps_open = w.steps_open - ended.steps
    from (select workflow_id as id, count(*) as steps from signals group by workflow_id) ended
    where w.id between ended.id and ended.id)
  select array_agg(workflow_id) filter (where passed), array_agg(step_no) filter (where passed),
    array_agg(workflow_id) filter (where not passed), array_agg(name) filter (where not passed)
  into workflow_ids, step_nos, v_failed_ids, v_failed_steps from steps;

  if v_failed_ids is not null then
    perform dibs.begin_undoing(v_failed_ids, v_failed_steps);
  end if;
end $$;

-- Fails the step if it is still waiting and its time is up, and says whether it did. The caller has
-- locked the workflow.
create or replace function dibs.time_out_signal(p_workflow_id bigint, p_step_no integer) returns boolean
language plpgsql as $$
declare
  v_passed record;
begin
  update dibs.workflow_signal g set answered = true, error = 'timed out: no signal came within the step''s timeout'
  -- The coalesce keeps a plan made on an empty table from scanning the index of timeouts.
  where g.workflow_id = p_workflow_id and g.step_no = p_step_no and coalesce(g.timeout_at, 'infinity') <= clock_timestamp();
  if not found then
    return false;
  end if;
  v_passed := dibs.end_signals(array[p_workflow_id], array[p_step_no]);
  if v_passed.step_nos is not null and not dibs.time_out_workflow(p_workflow_id) then
    perform dibs.advance(v_passed.workflow_ids, v_passed.step_nos);
  end if;
  return true;
end $$;

-- The workflow is named by its id, or else by its name and key. `state` is its state afterwards.
create or replace function dibs.signal_workflow(
  p_id bigint, p_name text, p_key text, p_step text, p_result text, p_error text, out accepted boolean, out state text)
language plpgsql as $$
declare
  v_id constant bigint := coalesce(p_id, (select w.id from dibs.workflow w where w.name = p_name and w.key = p_key));
  v_state constant text := (select w.state from dibs.workflow w where w.id = v_id for no key update);
  v_step record;
  v_is_waiting boolean;
begin
  if v_state is null then
    perform dibs.refuse('not_found', 'no workflow has this ' || case when p_id is null then 'name and key' else 'id' end);
  end if;
  select s.step_no, s.queue into v_step from dibs.workflow_step s where s.workflow_id = v_id and s.name = p_step limit 1;
  if not found or v_step.queue is not null then
    perform dibs.refuse('invalid_request', format('step names "%s", which is not a %s', p_step,
      case when found then 'signal step' else 'step of this workflow' end));
  end if;

  accepted := false;
  -- The clock decides whether a signal is late, and not whether a tick has come yet.
  if v_state in ('running', 'held') and not dibs.time_out_workflow(v_id) and not dibs.time_out_signal(v_id, v_step.step_no) then
    update dibs.workflow_signal g set answered = true, result = p_result, error = p_error
    where g.workflow_id = v_id and g.step_no = v_step.step_no and not g.answered
    returning g.state = 'waiting' into v_is_waiting;
    accepted := found;
  end if;
  if v_is_waiting then
    perform dibs.advance(done.workflow_ids, done.step_nos) from dibs.end_signals(array[v_id], array[v_step.step_no]) done;
  end if;
  state := (select w.state from dibs.workflow w where w.id = v_id);
end $$;

-- One bounded round over the workflows and the signal steps whose time is up, earliest first. A locked
-- workflow is left to the next.
create or replace function dibs.apply_timeouts(out timed_out integer, out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  -- Each holds a lock until the commit.
  c_limit constant integer := 1000;
  v_now constant timestamptz := clock_timestamp();
  v_due record;
begin
  timed_out := 0;
  more := false;
  for v_due in
    (select g.workflow_id, g.step_no, g.timeout_at from dibs.workflow_signal g where g.timeout_at <= v_now order by g.timeout_at)
    union all
    (select w.id, null::integer, w.timeout_at from dibs.workflow w
     where w.timeout_at <= v_now and w.state in ('running', 'held') order by w.timeout_at)
    order by timeout_at
  loop
    more := timed_out = c_limit or timed_out > 0 and clock_timestamp() > dibs.duty_deadline();
    exit when more;
    perform from dibs.workflow w where w.id = v_due.workflow_id for no key update skip locked;
    if found then
      timed_out := timed_out + case
        when v_due.step_no is null then dibs.time_out_workflow(v_due.workflow_id)
        else dibs.time_out_signal(v_due.workflow_id, v_due.step_no)
      end::integer;
    end if;
  end loop;
  next_due_at := least(
    (select g.timeout_at from dibs.workflow_signal g where g.timeout_at is not null order by g.timeout_at limit 1),
    (select w.timeout_at from dibs.workflow w
     where w.timeout_at is not null and w.state in ('running', 'held') order by w.timeout_at limit 1));
end $$;

call dibs.pin_plans('signal_workflow', 'apply_timeouts');
