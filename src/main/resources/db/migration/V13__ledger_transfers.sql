-- Currencies, splits by ratio, memos and transfers. The new columns are null for stored rows, so no
-- table is rewritten or read.

-- In capitals, and null until a post gives one. Each snapshot has a copy of its position's.
alter table dibs.position add currency text, add local_currency text;
alter table dibs.balance add currency text, add local_currency text;
alter table dibs.balance_checkpoint add currency text, add local_currency text;

-- A split that has a ratio has no quantity. The currencies are those that the row itself gave.
alter table dibs.transaction
  alter quantity drop not null, add currency text, add local_currency text, add ratio text, add memo text;
alter table dibs.correction
  alter quantity drop not null, add currency text, add local_currency text, add ratio text, add memo text;

-- What a split by ratio adds to the amount. That follows from the history before it, so it cannot
-- be kept in the append-only journal.
create table dibs.split_change (
  transaction_id bigint not null,
  -- Of the correction that was in force, or 0.
  number integer not null,
  change numeric not null,
  primary key (transaction_id, number)
);

-- One of a transfer's two transactions, with the cost that moved, which also follows from the history.
create table dibs.transfer_side (
  id bigint primary key,
  -- The side that sends has the lower id.
  other_id bigint not null,
  account text collate "C" not null,
  token text collate "C" not null,
  date date not null,
  cost numeric not null,
  local_cost numeric
) with (fillfactor = 90);
create index transfer_side_in_order on dibs.transfer_side (account, token, date, id);

-- A position, and the date and id from which its history changes. With no date it only names the position.
create type dibs.change as (
  account text collate "C",
  token text collate "C",
  date date,
  id bigint,
  -- The position's transactions from this id on are new. Null if the one at `id` was corrected.
  first_new bigint
);

-- These gain arguments. Left in place, the old forms would make every call ambiguous.
drop function if exists dibs.post_transaction, dibs.correct_transaction;
