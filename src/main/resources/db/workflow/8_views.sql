-- What the reads select from. Results have a view of their own, so that only those that fit the
-- reply are loaded.

create or replace view dibs.workflow_step_status as
select s.workflow_id, s.step_no, s.name, s.queue, array_to_string(s.needs, ' ') as needs, s.job_id,
  case
    -- Only `failedRetention` removes a job before its workflow.
    when s.job_id is not null and s.ending is not null and e.job_id is null then 'failed'
    when s.job_id is not null then dibs.state_of(s.job_id)
    when g.state <> 'pending' then g.state
    when w.state in ('running', 'held') then 'pending'
    else 'skipped'
  end as state,
  coalesce(octet_length(e.result), case when g.state = 'completed' then octet_length(g.result) end, 0) as result_bytes,
  s.undo_queue, s.undo_job_id,
  case
    when s.undo_job_id is not null then dibs.state_of(s.undo_job_id)
    when w.state in ('running', 'held') then 'pending'
    when w.state <> 'completed' and (s.outcome is not null or s.job_id is not null and s.ending is null) then 'pending'
    else 'skipped'
  end as undo_state,
  case
    when g.state = 'failed' then left(g.error, 1024)
    when s.outcome is distinct from 'completed'
      then (select left(a.error, 1024) from dibs.attempt a where a.job_id = s.job_id order by a.attempt desc limit 1)
  end as error,
  coalesce(e.ended_at, g.ended_at) as ended_at, g.timeout_at, s.optional,
  case when g.answered and g.state = 'pending' and w.state in ('running', 'held') then true end as signalled,
  (select true from dibs.ready r where r.job_id = s.job_id and r.attempts_used > 0) as retrying
from dibs.workflow_step s
join dibs.workflow w on w.id = s.workflow_id
left join lateral (select * from dibs.ended e where e.job_id = s.job_id offset 0) e on true
left join lateral (
  select * from dibs.workflow_signal g where s.queue is null and g.workflow_id = s.workflow_id and g.step_no = s.step_no offset 0) g on true;

-- The result of a step whose outcome is 'completed', or as JSON the error of an optional one that failed.
create or replace view dibs.workflow_step_result as
select s.workflow_id, s.step_no,
  case
    when s.error is not null then to_json(s.error)::text
    when s.queue is not null then (select e.result from dibs.ended e where e.job_id = s.job_id)
    else (select g.result from dibs.workflow_signal g where g.workflow_id = s.workflow_id and g.step_no = s.step_no)
  end as result,
  s.name, s.outcome, s.needed_by, s.error is not null as is_error
from dibs.workflow_step s;

-- The names under which workflows have keys. With it, a key alone is found by one probe for each name.
create or replace view dibs.workflow_keyed_name as
with recursive step (name) as (
  select '' collate "C"
  union all
  select (select w.name from dibs.workflow w where w.name > step.name and w.key is not null order by w.name limit 1)
  from step where step.name is not null)
select name from step where name > '';

-- The first of the failed steps that hold a workflow.
create or replace function dibs.holding_step(p_id bigint) returns text
language plpgsql stable as $$
begin
  return (
    select s.name from dibs.workflow_step s
    where s.workflow_id = p_id and s.optional is not true
      and (select e.state from dibs.ended e where e.job_id = s.job_id) = 'failed'
    order by s.step_no limit 1);
end $$;

-- For reads that wait: those of the workflows that have not ended.
create or replace function dibs.open_workflows(p_ids bigint[]) returns bigint[]
language plpgsql stable as $$
begin
  return array(select w.id from dibs.workflow w where w.id = any (p_ids) and w.ended_at is null);
end $$;

call dibs.pin_plans('holding_step', 'open_workflows');
