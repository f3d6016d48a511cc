alter table dibs.schedule
  add overlap text not null default 'allow',
  -- Occurrences that made no job because the last one was still waiting or running.
  add skipped bigint not null default 0;

-- When update-job said that a failed job should run, once it is retried.
alter table dibs.ended add retry_at timestamptz;

-- None of these has a row for a plain job that succeeds. The conditions on the id are always true.
-- They keep a plan made on an empty table from finding an id by scanning a whole index.
create index job_by_parent on dibs.job (parent_id, id) where parent_id is not null;
create index job_with_owner on dibs.job (queue, owner) where owner is not null and id > 0;
create index ready_retrying on dibs.ready (queue, job_id) where attempts_used > 0 and job_id > 0;
create index ended_unsuccessful on dibs.ended (state, job_id) where state <> 'completed' and job_id > 0;
