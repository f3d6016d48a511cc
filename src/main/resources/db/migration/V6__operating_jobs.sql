-- Keys that let go, tracing, progress, checkpoints, fair order and failure hooks. No table is
-- rewritten, and the only index that is built covers the running jobs.

alter table dibs.job
  -- 'started' or 'ended'. Null holds the key until the job is pruned.
  add key_until text,
  -- For a job with a key that was claimed without using an attempt, or that has let go for good.
  add was_claimed boolean,
  add parent_id bigint,
  add traceparent text,
  -- Made by a queue's on_failed, so that its own failure makes no other.
  add from_hook boolean,
  add checkpoint_count integer,
  add checkpoint_bytes integer;

-- A number for each statement that claims: see dibs.executor_mark.
create sequence dibs.claim_serial;
alter table dibs.claim add progress text, add serial bigint not null default 0;
drop index dibs.claim_by_executor;
create index claim_by_executor on dibs.claim (executor, serial);

alter table dibs.attempt add progress text;
alter table dibs.ended add progress text;

alter table dibs.queue
  add on_failed text collate "C",
  add failed_retention_ms bigint,
  drop constraint queue_job_order_check,
  add constraint queue_job_order_check check (job_order in ('oldest', 'newest', 'fair'));

-- In a fair queue, a lane's sort_due is its turn, from this sequence.
create sequence dibs.lane_turn;

alter table dibs.lane_change add only_freed boolean not null default false;

create table dibs.checkpoint (
  job_id bigint not null,
  place integer not null,
  name text collate "C" not null,
  value text not null,
  primary key (job_id, name)
);

-- Of an executor's claims up to `serial`, only those in `held` can still be running. So counting
-- them need not pass the dead index entries that an old snapshot keeps. A mark can always be deleted.
create table dibs.executor_mark (
  serial bigint not null,
  marked_at timestamptz not null,
  executor text collate "C" not null,
  held bigint[] not null,
  primary key (executor, serial)
);
create index executor_mark_by_time on dibs.executor_mark (marked_at);

-- Claims that a repeated call was answered with, which the first call must not give back.
create table dibs.repeated_claim (
  token uuid primary key,
  repeated_at timestamptz not null
);
create index repeated_claim_by_time on dibs.repeated_claim (repeated_at);

-- Before `passed`, a queue's jobs in that state were all found to be kept for some other reason
-- than their age. It expires, since an ending may commit long after its time.
create table dibs.prune_mark (
  passed timestamptz not null,
  expires_at timestamptz not null,
  queue text collate "C" not null,
  state text collate "C" not null,
  primary key (queue, state)
);
