-- What keeps a job exact when workers crash, stop and retry, and ticks flat among many queues. No table is rewritten.

-- `crashes` counts the attempts that ended with their worker, up to 2. See dibs.is_tentative.
alter table dibs.ready add crashes integer not null default 0;
alter table dibs.claim
  add crashes integer not null default 0,
  -- Until its worker confirms that the job has begun, this claim's expiry costs the job nothing.
  add tentative boolean not null default false,
  -- The job's due time when it was claimed, which it gets back if it never began.
  add due_at timestamptz;

-- Unpaced, a vacuum of these two takes a whole core from the claims when an old snapshot has let them grow.
alter table dibs.ready set (autovacuum_vacuum_cost_delay = 2);
alter table dibs.claim set (autovacuum_vacuum_cost_delay = 2);

-- A run that was released after its job was asked to stop. It counts as an attempt until a retry.
alter table dibs.attempt add was_released boolean not null default false;
update dibs.attempt set was_released = true
where next_state = 'cancelled' and no_effect and error = 'released after it was cancelled';

-- Whether the attempt ended because its worker died or was stuck. Null for attempts from before this revision.
alter table dibs.attempt add crashed boolean;

-- Runs that were cut short and used no attempt, so that several can have one attempt's number.
create table dibs.released_run (
  job_id bigint not null,
  started_at timestamptz not null,
  ended_at timestamptz not null,
  attempt integer not null,
  token uuid not null,
  executor text collate "C" not null,
  error text not null,
  primary key (job_id, token)
);

-- What a checkpoint leaves for the job's completion to make, as dibs.make_effects takes it.
create table dibs.checkpoint_effects (
  job_id bigint not null,
  checkpoint_no integer not null,
  effects jsonb not null,
  primary key (job_id, checkpoint_no)
);

-- Claims with a request id that wait for work, so that a repeat on any instance can end them.
create table dibs.waiting_claim (
  wait_id uuid not null,
  began_at timestamptz not null,
  ended boolean not null default false,
  executor text collate "C" not null,
  request text collate "C" not null,
  primary key (executor, request, wait_id)
) with (autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
create index waiting_claim_ended on dibs.waiting_claim (wait_id) where ended;

-- Queues with a cap get marks too, as executors have.
alter table dibs.executor_mark rename to claim_mark;
alter table dibs.claim_mark rename executor to holder;
alter index dibs.executor_mark_pkey rename to claim_mark_pkey;
alter index dibs.executor_mark_by_time rename to claim_mark_by_time;
drop index dibs.claim_by_queue;
create index claim_by_queue on dibs.claim (queue, serial);
alter table dibs.claim_mark alter held set storage external;

-- A row for each claim with a request id, so that a repeat finds it without reading all that its
-- executor holds. `serial` is that of its rows in dibs.claim, and `job_ids` are in the order of its reply.
create table dibs.named_claim (
  serial bigint not null,
  claimed_at timestamptz not null,
  executor text collate "C" not null,
  request text collate "C" not null,
  job_ids bigint[] not null,
  primary key (executor, request, serial)
) with (autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, toast_tuple_target = 8160);
-- Rows live for a moment, so compressing them would be wasted.
alter table dibs.named_claim alter job_ids set storage external;
create index named_claim_by_time on dibs.named_claim (claimed_at);
insert into dibs.named_claim
select serial, min(started_at), executor, request, array_agg(job_id order by place)
from dibs.claim where request is not null group by serial, executor, request;
alter table dibs.claim drop request, drop place;

-- `place` is kept for one thing: a transaction's place in the ledger's journal.
alter table dibs.checkpoint rename place to checkpoint_no;
alter table dibs.workflow_step rename place to step_no;
alter table dibs.workflow_signal rename place to step_no;

-- A duty that goes round the queues in shares goes on after this name.
create table dibs.duty_cursor (
  duty text collate "C" primary key,
  after text collate "C" not null
);

create index queue_with_retention on dibs.queue (name) where retention_ms is not null or failed_retention_ms is not null;
create index queue_rebuilding_lanes on dibs.queue (name) where lanes_rebuilt_to is not null;

-- The first instant at which a job before `passed` stops being kept for its key's period.
alter table dibs.prune_mark add next_due_at timestamptz;

-- Where scans of a queue can start while an old snapshot keeps its dead rows. Any row can be deleted.
create table dibs.floor (
  -- No waiting job of this priority is due earlier, apart from those in late_job.
  due_at timestamptz not null default '-infinity',
  -- No job that the queue keeps completed earlier.
  completed_at timestamptz not null default '-infinity',
  asked_at timestamptz not null,
  -- When a tick last looked, the claim serial then, and the transactions that were writing jobs.
  looked_at timestamptz,
  serial bigint,
  priority integer not null,
  queue text collate "C" not null,
  writers text[],
  primary key (queue, priority)
);

-- The earliest due time among jobs that one statement may have put below a floor. Writers only insert.
create table dibs.late_job (
  due_at timestamptz not null,
  priority integer not null,
  queue text collate "C" not null
) with (autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
create index late_job_by_queue on dibs.late_job (queue, priority, due_at);
alter table dibs.late_job replica identity full;
