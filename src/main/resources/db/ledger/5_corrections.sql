-- Corrections. A new row of dibs.correction names only what changes; the triggers fill in the
-- rest and recompute the balances.

create or replace function dibs.before_correction()
returns trigger language plpgsql as $$
declare
  t record;
  v_has_values boolean := num_nonnulls(
    new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total) > 0;
  v_priced dibs.transaction;
  
  v_fault text;
begin
  if new.reason is null or char_length(new.reason) not between 1 and 1000 then
    perform dibs.refuse('invalid_request', 'reason must be 1 to 1000 characters');
  end if;
  if new.voided and v_has_values then
    perform dibs.refuse('invalid_request', 'void cannot be combined with new values');
  end if;

  select account, token into t from dibs.transaction where id = new.transaction_id;
  if not found then
    perform dibs.refuse('not_found', format('there is no transaction %s', new.transaction_id));
  end if;
  -- This takes the position's lock, so the next statement sees every earlier correction.
  update dibs.position set revision = revision + 1 where account = t.account and token = t.token;
  select * into t from dibs.corrected_transaction where id = new.transaction_id;

  if t.voided and new.voided is null then
    perform dibs.refuse('wrong_state', format(
      'transaction %s is voided; a correction with void set to false restores it', t.id));
  end if;
  new.voided := coalesce(new.voided, false);
  if not (new.voided or t.voided or v_has_values) then
    perform dibs.refuse('invalid_request', 'void must be true unless there are new values');
  end if;
  if t.local_unit_price is null and (coalesce(new.local_unit_price, new.local_total) is not null or new.local_fee <> 0) then
    perform dibs.refuse('invalid_request', format(
      '%s is not allowed, since %s in account %s has no local prices',
      case when new.local_total is not null then 'localTotal' when new.local_unit_price is null then 'localFee' else 'localUnitPrice' end,
      t.token, t.account));
  end if;

  if dibs.is_out_of_reach(t.account, t.token, t.date, t.place) then
    perform dibs.refuse('invalid_request', format('id %s is further back than the 100000 transactions that a correction reaches', t.id));
  end if;

  new.number := t.corrections + 1;
  new.corrected_at := clock_timestamp();
  new.side := coalesce(lower(new.side collate "C"), t.side);
  new.quantity := coalesce(new.quantity, t.quantity);
  if new.side in ('buy', 'sell') and t.side in ('buy', 'sell') then
    -- Of a unit price and a total, the last one given counts.
    if new.unit_price is null and new.total is null then
      new.total := t.total;
      new.unit_price := case when t.total is null then t.unit_price end;
    end if;
    if new.local_unit_price is null and new.local_total is null then
      new.local_total := t.local_total;
      new.local_unit_price := case when t.local_total is null then t.local_unit_price end;
    end if;
    new.fee := coalesce(new.fee, t.fee);
    new.local_fee := coalesce(new.local_fee, t.local_fee);
  end if;
  new.fee := coalesce(new.fee, 0);
  new.local_fee := coalesce(new.local_fee, 0);
  v_fault := case
    when (new.side = 'split') <> (t.side = 'split') then 'side cannot be changed to or from split: void it, and post another'
    when new.side in ('buy', 'sell') and coalesce(new.unit_price, new.total) is null
      then 'unitPrice or total is required, since a withdrawal has neither'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total)
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;

  select new.side, new.quantity, new.unit_price, new.local_unit_price, new.total, new.local_total
  into v_priced.side, v_priced.quantity, v_priced.unit_price, v_priced.local_unit_price, v_priced.total, v_priced.local_total;
  select p.unit_price, p.local_unit_price, p.total, p.local_total
  into new.unit_price, new.local_unit_price, new.total, new.local_total
  from dibs.with_prices(v_priced, t.local_unit_price is not null) p;
  if t.local_unit_price is not null and new.local_unit_price is null then
    perform dibs.refuse_local_price(t.account, t.token, true);
  end if;
  return new;
end $$;

create or replace function dibs.after_correction()
returns trigger language plpgsql as $$
begin
  perform dibs.recompute_from(t.account, t.token, t.date, t.place) from dibs.transaction t where t.id = new.transaction_id;
  return null;
end $$;

create or replace trigger fill_in before insert on dibs.correction
for each row execute function dibs.before_correction();

create or replace trigger move_balances after insert on dibs.correction
for each row execute function dibs.after_correction();

-- Corrects a transaction and returns its position's latest balance. A null keeps the value.
create or replace function dibs.correct_values(
  p_id bigint, p_reason text, p_void boolean default null, p_side text default null,
  p_quantity numeric default null, p_unit_price numeric default null,
  p_local_unit_price numeric default null, p_fee numeric default null,
  p_local_fee numeric default null, p_total numeric default null, p_local_total numeric default null)
returns dibs.balance language plpgsql as $$
declare
  t record;
  v_latest dibs.balance;
begin
  insert into dibs.correction (
    transaction_id, reason, voided, side, quantity, unit_price, local_unit_price, fee, local_fee, total, local_total)
  values (
    p_id, p_reason, p_void, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee, p_total, p_local_total);

  select account, token into t from dibs.transaction where id = p_id;
  select * into v_latest from dibs.balance
  where account = t.account and token = t.token order by date desc limit 1;
  return v_latest;
end $$;

-- For SQL callers.
create or replace function dibs.correct_transaction(
  p_id bigint, p_reason text, p_void boolean default null, p_side text default null,
  p_quantity numeric default null, p_unit_price numeric default null,
  p_local_unit_price numeric default null, p_fee numeric default null,
  p_local_fee numeric default null)
returns dibs.balance language plpgsql as $$
begin
  return dibs.correct_values(p_id, p_reason, p_void, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee);
end $$;

call dibs.pin_plans('before_correction', 'after_correction', 'correct_values');
