-- The newest version that set-schedules was given for each prefix.
create table dibs.schedule_set (
  prefix text collate "C" primary key,
  version bigint not null
);

-- Why it was cancelled, or asked to stop. A retry clears it.
alter table dibs.job add cancel_reason text;

alter table dibs.workflow
  add timeout_at timestamptz,
  -- True if its timeout cancelled it.
  add timed_out boolean,
  add cancel_reason text;
create index workflow_by_timeout on dibs.workflow (timeout_at) where timeout_at is not null and state in ('running', 'held');

alter table dibs.workflow_step
  -- True or null.
  add optional boolean,
  -- Set once an optional step has failed for good. The steps that need it get this in place of a result.
  add error text;
