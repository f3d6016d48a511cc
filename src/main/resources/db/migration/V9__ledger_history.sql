-- Totals, withdrawals, splits and backdating. A position's transactions now count by date and then
-- by place, which stays the order of posting.

-- Where a total is set it is what counts, and the unit price beside it is only shown.
alter table dibs.transaction
  add total numeric,
  add local_total numeric,
  -- Why it was backdated.
  add reason text;
alter table dibs.correction add total numeric, add local_total numeric;

create index transaction_in_order on dibs.transaction (account, token, date, place);
create index balance_checkpoint_in_order on dibs.balance_checkpoint (account, token, date, last_place);
