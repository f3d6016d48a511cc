-- The newest version that set-schedules was given for each prefix.
create table dibs.schedule_set (
  prefix text collate "C" primary key,
  version bigint not null
);
