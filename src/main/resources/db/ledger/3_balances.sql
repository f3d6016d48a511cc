-- The ledger's arithmetic. Posts and corrections both go through dibs.balance_after.

-- The journal with each transaction's latest correction applied.
create or replace view dibs.corrected_transaction as
select t.id, t.place, t.posted_at, t.date, t.account, t.token,
       coalesce(c.side, t.side) as side,
       coalesce(c.quantity, t.quantity) as quantity,
       coalesce(c.unit_price, t.unit_price) as unit_price,
       coalesce(c.local_unit_price, t.local_unit_price) as local_unit_price,
       coalesce(c.fee, t.fee) as fee,
       coalesce(c.local_fee, t.local_fee) as local_fee,
       t.key,
       coalesce(c.voided, false) as voided,
       coalesce(c.number, 0) as corrections
from dibs.transaction t
left join lateral (
  select * from dibs.correction where transaction_id = t.id order by number desc limit 1
) c on true;

-- The quotient at 48 places, half away from zero. The / operator picks a scale of its own and
-- rounds to it; div cuts off exactly, so the value is rounded only once.
create or replace function dibs.ledger_quotient(p_dividend numeric, p_divisor numeric)
returns numeric language sql immutable parallel safe as $$
  select round(div(p_dividend * 1e49, p_divisor) * 1e-49, 48)
$$;

create or replace function dibs.is_checkpoint(p_place bigint)
returns boolean language sql immutable parallel safe as $$ select p_place % 1000 = 0 $$;

-- The balance b after one more transaction. Without local prices the local values are null, and
-- stay so through the arithmetic.
create or replace function dibs.balance_after(
  b dibs.balance, p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric,
  p_fee numeric, p_local_fee numeric)
returns dibs.balance language plpgsql as $$
declare
  v_released numeric;
begin
  if (p_local_unit_price is null) <> (b.local_cost is null) then
    perform dibs.refuse_local_price(b.account, b.token, b.local_cost is not null);
  end if;

  if p_side = 'buy' then
    b.amount := trim_scale(b.amount + p_quantity);
    b.cost := trim_scale(b.cost + p_quantity * p_unit_price + p_fee);
    b.mean_price := trim_scale(dibs.ledger_quotient(b.cost, b.amount));
    if p_local_unit_price is not null then
      b.local_cost := trim_scale(b.local_cost + p_quantity * p_local_unit_price + p_local_fee);
      b.local_mean_price := trim_scale(dibs.ledger_quotient(b.local_cost, b.amount));
    end if;
    return b;
  end if;

  if p_quantity > b.amount then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the sale on %s is more than the %s %s that account %s then holds',
      trim_scale(p_quantity), to_char(b.date, 'YYYY-MM-DD'), b.amount, b.token, b.account));
  end if;
  -- Multiplying first makes a sale of everything release exactly the cost.
  v_released := dibs.ledger_quotient(b.cost * p_quantity, b.amount);
  b.cost := trim_scale(b.cost - v_released);
  b.realized_gain := trim_scale(b.realized_gain + p_quantity * p_unit_price - p_fee - v_released);
  if p_local_unit_price is not null then
    v_released := dibs.ledger_quotient(b.local_cost * p_quantity, b.amount);
    b.local_cost := trim_scale(b.local_cost - v_released);
    b.local_realized_gain :=
      trim_scale(b.local_realized_gain + p_quantity * p_local_unit_price - p_local_fee - v_released);
  end if;
  b.amount := trim_scale(b.amount - p_quantity);
  return b;
end $$;

-- Applies the position's transactions that come after p_from (null: all of them), and returns its
-- balance at the end of each day, the day of p_from included. It leaves checkpoints on the way.
create or replace function dibs.replay_journal(p_account text, p_token text, p_from dibs.balance)
returns setof dibs.balance language plpgsql as $$
declare
  b dibs.balance := p_from;
  t record;
  v_local_zero numeric;
begin
  for t in
    select place, date, side, quantity, unit_price, local_unit_price, fee, local_fee, voided
    from dibs.corrected_transaction
    where account = p_account and token = p_token and place > coalesce(p_from.last_place, 0)
    order by place
  loop
    if b.date is null then
      v_local_zero := case when t.local_unit_price is not null then 0 end;
      b := row(p_account, p_token, t.date, 0, 0, 0, 0, v_local_zero, v_local_zero, v_local_zero, 0);
    elsif t.date > b.date then
      return next b;
      b.date := t.date;
    elsif t.date < b.date then
      perform dibs.refuse('backdated', format(
        'date %s is before %s, the latest date of %s in account %s',
        to_char(t.date, 'YYYY-MM-DD'), to_char(b.date, 'YYYY-MM-DD'), p_token, p_account));
    end if;

    if not t.voided then
      b := dibs.balance_after(b, t.side, t.quantity, t.unit_price, t.local_unit_price, t.fee, t.local_fee);
    end if;
    b.last_place := t.place;
    if dibs.is_checkpoint(t.place) then
      insert into dibs.balance_checkpoint select b.* on conflict do nothing;
    end if;
  end loop;
  return next b;
end $$;

-- Replaces the snapshots from the day of p_from on. The caller holds the position's lock. That day
-- is rewritten even if a new day leaves it as it was, which is how a caller with an older view of
-- the database learns of the new day.
create or replace function dibs.update_balances(p_account text, p_token text, p_from dibs.balance)
returns void language plpgsql as $$
begin
  delete from dibs.balance
  where account = p_account and token = p_token and date >= coalesce(p_from.date, '-infinity');
  insert into dibs.balance select * from dibs.replay_journal(p_account, p_token, p_from);
end $$;

call dibs.pin_plans('update_balances');
