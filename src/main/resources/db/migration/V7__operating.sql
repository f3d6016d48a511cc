alter table dibs.schedule
  add overlap text not null default 'allow',
  -- Occurrences that made no job because the last one was still waiting or running.
  add skipped bigint not null default 0;
