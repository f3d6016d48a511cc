-- Workflows that wait: delays, signals, and holding on a failure. No stored row is read or rewritten.

alter table dibs.workflow
  -- Whether a step whose job fails for good holds the workflow, rather than undoing it.
  add holds boolean not null default false,
  add traceparent text,
  drop constraint workflow_state_check,
  add constraint workflow_state_check
    check (state in ('running', 'held', 'completed', 'undoing', 'undone', 'stuck')) not valid;

alter table dibs.workflow_step
  add delay_ms bigint,
  -- A signal step has none.
  alter queue drop not null;

-- What a signal step has in place of a job. It changes only under its workflow's lock.
create table dibs.workflow_signal (
  workflow_id bigint not null,
  timeout_ms bigint,
  -- Set only while it waits.
  timeout_at timestamptz,
  ended_at timestamptz,
  place integer not null,
  -- Whether `result` and `error` are settled, which may be before the step's needs are met.
  answered boolean not null default false,
  state text not null default 'pending' check (state in ('pending', 'waiting', 'completed', 'failed', 'cancelled')),
  result text,
  error text,
  primary key (workflow_id, place)
);
create index workflow_signal_by_timeout on dibs.workflow_signal (timeout_at) where timeout_at is not null;

-- Pruned workflows whose first `step_count` steps, with their jobs, were too much for one tick.
create table dibs.workflow_remains (
  workflow_id bigint primary key,
  step_count integer not null
);
