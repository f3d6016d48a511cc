-- What keeps a tick's cost flat among many queues. No table is rewritten.

-- A duty that goes round the queues in shares goes on after this name.
create table dibs.duty_cursor (
  duty text collate "C" primary key,
  after text collate "C" not null
);

create index queue_with_retention on dibs.queue (name) where retention_ms is not null or failed_retention_ms is not null;
create index queue_rebuilding_lanes on dibs.queue (name) where lanes_rebuilt_to is not null;

-- The first instant at which a job before `passed` stops being kept for its key's period.
alter table dibs.prune_mark add next_due_at timestamptz;
