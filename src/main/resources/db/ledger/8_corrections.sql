-- Corrections. A new row of dibs.correction names only what changes; the triggers fill in the
-- rest and recompute the balances.

-- Where a correction of this transaction changes history. A transfer has two sides, the sender first.
create or replace function dibs.sides_of(p_id bigint)
returns dibs.change[] language plpgsql stable as $$
declare
  v_sides constant dibs.change[] := array(
    select row(t.account, t.token, t.date, t.id, null)::dibs.change from dibs.transaction t
    where t.id = any (array[p_id, (select s.other_id from dibs.transfer_side s where s.id = p_id)]) order by t.id);
begin
  if cardinality(v_sides) = 0 then
    perform dibs.refuse('not_found', format('there is no transaction %s', p_id));
  end if;
  return v_sides;
end $$;

create or replace function dibs.before_correction()
returns trigger language plpgsql as $$
declare
  t record;
  v_has_values boolean := num_nonnulls(
    new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total,
    new.ratio) > 0;
  -- These do not count in any sum, so they can change while the transaction is voided.
  v_has_labels boolean := num_nonnulls(new.memo, new.currency, new.local_currency) > 0;
  v_priced dibs.transaction;
  v_fault text;
begin
  perform dibs.check_reason(new.reason);
  if new.voided and v_has_values then
    perform dibs.refuse('invalid_request', 'void cannot be combined with new values');
  end if;

  -- With the position's lock, the next statement sees every earlier correction.
  perform dibs.lock_in_order(array_agg(s.account), array_agg(s.token), null) from unnest(dibs.sides_of(new.transaction_id)) s;
  select * into t from dibs.corrected_transaction where id = new.transaction_id;

  if t.voided and new.voided is null and (v_has_values or not v_has_labels) then
    perform dibs.refuse('wrong_state', format(
      'transaction %s is voided; a correction with void set to false restores it', t.id));
  end if;
  new.voided := coalesce(new.voided, t.voided);
  if not (new.voided or t.voided or v_has_values or v_has_labels) then
    perform dibs.refuse('invalid_request', 'void must be true unless there are new values');
  end if;
  if t.local_unit_price is null and (coalesce(new.local_unit_price, new.local_total) is not null or new.local_fee <> 0) then
    perform dibs.refuse('invalid_request', format(
      '%s is not allowed, since %s in account %s has no local prices',
      case when new.local_total is not null then 'localTotal' when new.local_unit_price is null then 'localFee' else 'localUnitPrice' end,
      t.token, t.account));
  end if;

  new.number := t.corrections + 1;
  new.corrected_at := clock_timestamp();
  new.side := coalesce(lower(new.side collate "C"), t.side);
  perform dibs.check_details(t.side, new.quantity, new.ratio, new.memo);
  new.memo := nullif(coalesce(new.memo, t.memo), '');
  -- Of a quantity and a ratio, the last one given counts.
  if new.quantity is null and new.ratio is null then
    new.ratio := t.ratio;
    new.quantity := case when t.ratio is null then t.quantity end;
  end if;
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
    when new.side <> t.side and (dibs.is_transfer(new.side) or dibs.is_transfer(t.side))
      then 'side cannot be changed to or from that of a transfer: void it, and post another'
    when new.side in ('buy', 'sell') and coalesce(new.unit_price, new.total) is null
      then 'unitPrice or total is required, since a withdrawal has neither'
    else dibs.transaction_fault(
      new.side, new.quantity, new.unit_price, new.local_unit_price, new.fee, new.local_fee, new.total, new.local_total,
      new.ratio)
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
  -- One statement corrects both sides of a transfer, and the call for the sender recomputes both.
  if new.side <> 'transfer_in' then
    perform dibs.recompute(dibs.sides_of(new.transaction_id));
  end if;
  return null;
end $$;

create or replace trigger fill_in before insert on dibs.correction
for each row execute function dibs.before_correction();

create or replace trigger move_balances after insert on dibs.correction
for each row execute function dibs.after_correction();

-- The quantities of a transfer's two sides after a correction. What arrived follows what was sent,
-- unless the two differed.
create or replace function dibs.corrected_quantities(p_sides dibs.change[], p_id bigint, p_quantity numeric, p_received numeric)
returns numeric[] language plpgsql as $$
declare
  v_sent constant numeric := (select quantity from dibs.movement where id = (p_sides[1]).id);
  v_received constant numeric := (select quantity from dibs.movement where id = (p_sides[2]).id);
begin
  if p_id = (p_sides[2]).id and p_quantity is not null and p_received is null and v_sent <> v_received then
    perform dibs.refuse('invalid_request', format(
      'quantity of a transfer is what was sent, which is not what transaction %s shows: give received, or correct transaction %s',
      p_id, (p_sides[1]).id));
  end if;
  if p_received is not null then
    perform dibs.check_moved('received', p_received);
  end if;
  return array[coalesce(p_quantity, v_sent), coalesce(p_received, case when v_sent = v_received then p_quantity end, v_received)];
end $$;

-- Corrects a transaction, or both sides of a transfer, and returns the latest balance of its position.
-- A null keeps the value.
create or replace function dibs.correct_transaction(
  p_id bigint, p_reason text, p_void boolean default null, p_side text default null,
  p_quantity numeric default null, p_unit_price numeric default null,
  p_local_unit_price numeric default null, p_fee numeric default null,
  p_local_fee numeric default null, p_total numeric default null, p_local_total numeric default null,
  p_currency text default null, p_local_currency text default null, p_ratio text default null,
  p_memo text default null, p_received numeric default null)
returns dibs.balance language plpgsql as $$
declare
  v_sides constant dibs.change[] := dibs.sides_of(p_id);
  v_is_transfer constant boolean := cardinality(v_sides) = 2;
  v_gives_currency constant boolean := num_nonnulls(p_currency, p_local_currency) > 0;
  v_links_again constant boolean := v_is_transfer and p_void is false;
  v_quantities numeric[] := array[p_quantity];
begin
  p_currency := dibs.currency_name('currency', p_currency);
  p_local_currency := dibs.currency_name('localCurrency', p_local_currency);
  if p_received is not null and not v_is_transfer then
    perform dibs.refuse('invalid_request', 'received is only for a transfer');
  end if;
  perform dibs.lock_positions(v_sides, case when v_gives_currency or v_links_again then v_sides end);

  perform set_config('dibs.posting', 'on', true);
  if v_gives_currency then
    -- Linked positions have one currency. Only a correction of their link says that it was wrong for them all.
    perform dibs.give_currencies(
      s.account, s.token, p_currency, p_local_currency, v_is_transfer or cardinality(dibs.reach(v_sides, true)) = 1)
    from unnest(v_sides) s;
  end if;
  if v_links_again then
    perform dibs.match_positions(v_sides[1], v_sides[2]);
  end if;
  perform set_config('dibs.posting', '', true);

  if v_is_transfer and num_nonnulls(p_quantity, p_received, p_side) > 0 then
    v_quantities := dibs.corrected_quantities(v_sides, p_id, p_quantity, p_received);
  end if;
  insert into dibs.correction (
    transaction_id, reason, voided, side, quantity, unit_price, local_unit_price, fee, local_fee, total, local_total,
    currency, local_currency, ratio, memo)
  select s.id, p_reason, p_void, case when s.id = p_id then p_side end, v_quantities[s.ordinality], p_unit_price,
    p_local_unit_price, p_fee, p_local_fee, p_total, p_local_total, p_currency, p_local_currency, p_ratio, p_memo
  from unnest(v_sides) with ordinality s;

  return (select dibs.latest_balance(s.account, s.token) from unnest(v_sides) s where s.id = p_id);
end $$;

call dibs.pin_plans('before_correction', 'after_correction', 'correct_transaction');
