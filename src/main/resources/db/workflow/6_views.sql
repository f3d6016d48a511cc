-- What get-workflow selects from. Results have a view of their own, so that only those that fit the
-- reply are loaded.

create or replace view dibs.workflow_step_status as
select s.workflow_id, s.place, s.name, s.queue, array_to_string(s.needs, ' ') as needs, s.job_id,
  case
    when s.job_id is not null then dibs.state_of(s.job_id)
    when w.state = 'running' then 'pending'
    else 'skipped'
  end as state,
  coalesce((select octet_length(e.result) from dibs.ended e where e.job_id = s.job_id), 0) as result_bytes,
  s.undo_queue, s.undo_job_id,
  case
    when s.undo_job_id is not null then dibs.state_of(s.undo_job_id)
    when w.state = 'running' then 'pending'
    when w.state <> 'completed' and (s.outcome is not null or s.job_id is not null and s.ending is null) then 'pending'
    else 'skipped'
  end as undo_state
from dibs.workflow_step s join dibs.workflow w on w.id = s.workflow_id;

create or replace view dibs.workflow_step_result as
select s.workflow_id, s.place, (select e.result from dibs.ended e where e.job_id = s.job_id) as result
from dibs.workflow_step s;
