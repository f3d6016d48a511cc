-- The triggers that make a plain INSERT into dibs.transaction obey every rule.
--
-- A setting costs time at each call, so the functions that every post runs take only the part of
-- dibs.pin_plans that their single-table statements need.

-- Checks the row, locks its position and gives it its place. It changes no balance, since it also
-- runs for rows that ON CONFLICT then skips.
create or replace function dibs.before_transaction()
returns trigger language plpgsql set enable_seqscan = off set enable_sort = off as $$
declare
  v_has_details constant boolean := num_nonnulls(new.ratio, new.memo, new.currency, new.local_currency) > 0;
  v_fault text;
  v_last record;
  v_position dibs.position;
  v_today date;
begin
  new.account := coalesce(new.account, 'default');
  new.side := lower(new.side collate "C");
  new.fee := coalesce(new.fee, 0);
  new.local_fee := coalesce(new.local_fee, 0);
  if v_has_details then
    perform dibs.check_details(new.side, new.quantity, new.ratio, new.memo);
    new.memo := nullif(new.memo, '');
    new.currency := dibs.currency_name('currency', new.currency);
    new.local_currency := dibs.currency_name('local_currency', new.local_currency);
  end if;
  v_fault := case
    when num_nonnulls(new.id, new.place, new.posted_at) > 0
      then 'id, place and posted_at are set by the ledger, so leave them out'
    when new.reason is not null then 'reason is for a backdated post, which an INSERT cannot make'
    when dibs.is_transfer(new.side) then 'side of a transfer cannot be posted alone: call dibs.post_transfer'
    when current_setting('dibs.posting', true) = 'on' then 'dibs.posting is the ledger''s own setting, so leave it off'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total,
      new.ratio)
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;
  if new.key is not null then
    perform dibs.check_name('key', new.key);
  end if;

  -- A first currency also goes to the positions that transfers link to this one. Those are locked
  -- together with it, so this statement leaves such a position alone.
  select * into v_position from dibs.position
  where account = new.account and token = new.token
    and (new.currency is null or currency is not null) and (new.local_currency is null or local_currency is not null)
  for no key update;
  if not found then
    if num_nonnulls(new.currency, new.local_currency) > 0 and dibs.has_transfers(new.account, new.token) then
      perform dibs.lock_positions(null, array[dibs.named(new.account, new.token)]);
    else
      perform dibs.lock_position(new.account, new.token);
    end if;
    select * into v_position from dibs.position where account = new.account and token = new.token;
  end if;
  if new.side not in ('buy', 'sell') or new.total is not null or new.local_total is not null then
    new := dibs.with_prices(new, v_position.has_local_prices);
  end if;

  -- A statement of its own, to see what the lock's last holder committed. It reads the journal
  -- because the balances do not yet count the earlier rows of a multi-row INSERT.
  select place, date into v_last from dibs.transaction
  where account = new.account and token = new.token order by place desc limit 1;
  if not found then
    update dibs.position set has_local_prices = new.local_unit_price is not null
    where account = new.account and token = new.token;
  elsif new.date is null and v_position.revision > 0 then
    -- The last one posted may have been backdated.
    select t.date into v_last.date from dibs.transaction t
    where account = new.account and token = new.token order by t.date desc, t.place desc limit 1;
  end if;

  -- A row that repeats a key is about to be skipped, and must not fix a currency.
  if v_has_details then
    if new.currency <> coalesce(v_position.currency, '') or new.local_currency <> coalesce(v_position.local_currency, '') then
      perform dibs.give_currencies(new.account, new.token, new.currency, new.local_currency)
      where dibs.holder_of_key(new.account, new.token, new.key) is null;
    end if;
  end if;

  new.id := nextval('dibs.transaction_id_seq');
  new.place := coalesce(v_last.place, 0) + 1;
  new.posted_at := clock_timestamp();
  v_today := new.posted_at at time zone 'UTC';
  if new.date is null then
    new.date := greatest(v_today, v_last.date);
  elsif new.date not between date '0001-01-01' and v_today + 1 then
    perform dibs.refuse_date(new.date, v_today);
  end if;
  return new;
end $$;

-- Brings the position's balances up to the end of its journal.
create or replace function dibs.after_transaction()
returns trigger language plpgsql set enable_seqscan = off set enable_sort = off as $$
declare
  b dibs.balance;
begin
  if current_setting('transaction_isolation') <> 'read committed' then
    perform dibs.check_view_is_current(new.account, new.token);
  end if;
  select * into b from dibs.balance where account = new.account and token = new.token order by date desc limit 1;

  -- The usual post: one more after the latest, and the last row of its INSERT.
  if b.last_place = new.place - 1 and b.date <= new.date and not dibs.is_checkpoint(new.place) and new.ratio is null
      and new.id = currval('dibs.transaction_id_seq') then
    if b.date < new.date then
      update dibs.balance set last_place = b.last_place where account = b.account and token = b.token and date = b.date;
      b.date := new.date;
      insert into dibs.balance select b.*;
    end if;
    b := dibs.next_balance(
      b, new.side, new.quantity, coalesce(new.total, new.quantity * new.unit_price),
      coalesce(new.local_total, new.quantity * new.local_unit_price), new.fee, new.local_fee);
    update dibs.balance
    set amount = b.amount, mean_price = b.mean_price, cost = b.cost, realized_gain = b.realized_gain,
      local_mean_price = b.local_mean_price, local_cost = b.local_cost,
      local_realized_gain = b.local_realized_gain, last_place = new.place
    where account = b.account and token = b.token and date = b.date;
  elsif coalesce(b.last_place, 0) < new.place then
    -- All rows of an INSERT are in by now, so the call for its first row applies them all and writes
    -- each day once. An update per row would take quadratic time, since no version of the snapshot
    -- can be pruned before the commit.
    perform dibs.update_balances(
      array[case when b.date is null then dibs.empty_balance(new.account, new.token) else b end], new.place);
  end if;
  return null;
end $$;

-- Batches and transfers do the triggers' work themselves, and say so in a setting. That counts only
-- for a role that may write the balances anyway. A WHEN runs with the rights of whoever inserts.
create or replace function dibs.is_posting() returns boolean
language plpgsql stable as $$
begin
  return coalesce(pg_catalog.current_setting('dibs.posting', true) operator(pg_catalog.=) 'on', false)
    and pg_catalog.has_table_privilege('dibs.balance'::pg_catalog.regclass, 'update');
end $$;

create or replace trigger take_place before insert on dibs.transaction
for each row when (new.id is null or not dibs.is_posting()) execute function dibs.before_transaction();

-- Reading the setting first spares the usual post a call.
create or replace trigger move_balance after insert on dibs.transaction
for each row when (current_setting('dibs.posting', true) is distinct from 'on' or not dibs.is_posting())
execute function dibs.after_transaction();

create or replace function dibs.refuse_ledger_write()
returns trigger language plpgsql as $$
begin
  perform dibs.refuse('wrong_state',
    format('%s on dibs.%s is refused: %s', tg_op, tg_table_name, tg_argv[0]));
  return null;
end $$;

create or replace trigger append_only before update or delete or truncate on dibs.transaction
execute function dibs.refuse_ledger_write('the journal is append-only, so add a correction');

create or replace trigger append_only before update or delete or truncate on dibs.correction
execute function dibs.refuse_ledger_write('the journal is append-only, so add a correction');

-- The ledger writes these tables from its triggers, batches and transfers only.
create or replace trigger derived before insert or update or delete or truncate on dibs.balance
when (pg_trigger_depth() = 0 and not dibs.is_posting())
execute function dibs.refuse_ledger_write('it is kept from dibs.transaction');

create or replace trigger derived
before insert or update or delete or truncate on dibs.balance_checkpoint
when (pg_trigger_depth() = 0 and not dibs.is_posting())
execute function dibs.refuse_ledger_write('it is kept from dibs.transaction');

create or replace trigger derived before insert or update or delete or truncate on dibs.split_change
when (pg_trigger_depth() = 0 and not dibs.is_posting())
execute function dibs.refuse_ledger_write('it is kept from dibs.transaction');

create or replace trigger derived before insert or update or delete or truncate on dibs.transfer_side
when (pg_trigger_depth() = 0 and not dibs.is_posting())
execute function dibs.refuse_ledger_write('it is kept from dibs.transaction');

create or replace trigger derived before update or delete or truncate on dibs.position
when (pg_trigger_depth() = 0 and not dibs.is_posting())
execute function dibs.refuse_ledger_write('it is kept from dibs.transaction');
