-- Jobs that must not run late, and a rate limit for each group. No table is rewritten.

-- No attempt begins from this instant on. A waiting job has it in both tables.
alter table dibs.job add expires_at timestamptz;
alter table dibs.ready add expires_at timestamptz;
create index ready_by_expiry on dibs.ready (expires_at) where expires_at is not null;
create index ready_in_queue_by_expiry on dibs.ready (queue, expires_at) where expires_at is not null;
alter table dibs.ended add expired boolean;
alter table dibs.schedule add expires_in_ms bigint;

alter table dibs.queue add group_rate_count integer, add group_rate_per_ms bigint;

-- As rate_log, with a row for each group that a claim served.
create table dibs.group_rate_log (
  claimed_at timestamptz not null,
  total_before bigint not null,
  jobs integer not null,
  lane text collate "C" not null,
  queue text collate "C" not null,
  primary key (lane, claimed_at)
);
create index group_rate_log_by_time on dibs.group_rate_log (queue, claimed_at);

-- They gain arguments.
drop function if exists dibs.enqueue, dibs.enqueue_keyed, dibs.enqueue_many;
