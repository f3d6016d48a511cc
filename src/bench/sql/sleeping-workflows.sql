-- :count workflows of one step. Half wait for a signal with a timeout, and half for a delayed job.
insert into dibs.workflow (created_at, step_count, state, name, retention_queue, input)
select now(), 1, 'running', 'sleeping', '', 'null' from generate_series(1, :count);

select count(dibs.insert_steps(id, 0,
  case when id % 2 = 0 then '[{"name": "wait", "timeout_ms": 86400000}]'::jsonb
    else '[{"name": "later", "queue": "bench", "delay_ms": 86400000}]' end,
  '{"{}"}', '{"{}"}'))
from dibs.workflow;
analyze dibs.workflow, dibs.workflow_step, dibs.workflow_signal;

select count(dibs.begin_steps(ids, array_fill(1, array[cardinality(ids)])))
from (select array_agg(id) as ids from dibs.workflow group by id / 1000) batches;
