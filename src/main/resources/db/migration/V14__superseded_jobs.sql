-- What keeps an outdated job from running after the job that replaced it. No table is rewritten or scanned.

-- True if its payload came from an enqueue with `replace`.
alter table dibs.job add replaces boolean;

-- Why Dibs itself cancelled the job. It is shown in place of the last attempt's error.
alter table dibs.ended add error text;

-- The jobs that a key has passed from, since one that was enqueued with `replace` first lost it.
-- With `job_key`, these are all the jobs that could supersede another or be superseded.
create table dibs.former_holder (
  job_id bigint primary key,
  -- Set when a newer holder that was not cancelled is pruned, since nothing else then remembers it.
  superseded_by bigint,
  queue text collate "C" not null,
  key text collate "C" not null
);
create index former_holder_by_key on dibs.former_holder (queue, key, job_id) where superseded_by is null;
