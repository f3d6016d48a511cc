-- The ledger's arithmetic. Posts and corrections both go through dibs.next_balance.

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
       coalesce(c.number, 0) as corrections,
       case when c.number is null then t.total else c.total end as total,
       case when c.number is null then t.local_total else c.local_total end as local_total,
       t.reason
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

-- A position before its first transaction.
create or replace function dibs.empty_balance(p_account text, p_token text, p_has_local_prices boolean)
returns dibs.balance language sql immutable as $$
  select row(p_account, p_token, null, 0, 0, 0, 0, zero, zero, zero, 0)::dibs.balance
  from (select case when p_has_local_prices then 0 end as zero) local
$$;

-- The balance b after one more transaction. Its worth is what the whole quantity cost or fetched,
-- before the fee. Without local prices the local values are null, and stay so through the arithmetic.
create or replace function dibs.next_balance(
  b dibs.balance, p_side text, p_quantity numeric, p_worth numeric, p_local_worth numeric,
  p_fee numeric, p_local_fee numeric)
returns dibs.balance language plpgsql as $$
declare
  v_released numeric;
begin
  if (p_local_worth is null) <> (b.local_cost is null) then
    perform dibs.refuse_local_price(b.account, b.token, b.local_cost is not null);
  end if;

  if p_side = 'split' and (b.amount = 0 or b.amount + p_quantity <= 0) then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the split on %s needs an amount above 0 before and after, and account %s then holds %s %s',
      trim_scale(p_quantity), to_char(b.date, 'YYYY-MM-DD'), b.account, b.amount, b.token));
  end if;
  -- A split is a buy that costs nothing.
  if p_side in ('buy', 'split') then
    b.amount := trim_scale(b.amount + p_quantity);
    b.cost := trim_scale(b.cost + p_worth + p_fee);
    b.mean_price := trim_scale(dibs.ledger_quotient(b.cost, b.amount));
    if p_local_worth is not null then
      b.local_cost := trim_scale(b.local_cost + p_local_worth + p_local_fee);
      b.local_mean_price := trim_scale(dibs.ledger_quotient(b.local_cost, b.amount));
    end if;
    return b;
  end if;

  if p_quantity > b.amount then
    perform dibs.refuse('insufficient_balance', format(
      'quantity %s of the %s on %s is more than the %s %s that account %s then holds', trim_scale(p_quantity),
      case when p_side = 'sell' then 'sale' else p_side end, to_char(b.date, 'YYYY-MM-DD'), b.amount, b.token, b.account));
  end if;
  -- Multiplying first makes a sale of everything release exactly the cost.
  v_released := dibs.ledger_quotient(b.cost * p_quantity, b.amount);
  b.cost := trim_scale(b.cost - v_released);
  if p_side = 'sell' then
    b.realized_gain := trim_scale(b.realized_gain + p_worth - p_fee - v_released);
  end if;
  if p_local_worth is not null then
    v_released := dibs.ledger_quotient(b.local_cost * p_quantity, b.amount);
    b.local_cost := trim_scale(b.local_cost - v_released);
    if p_side = 'sell' then
      b.local_realized_gain := trim_scale(b.local_realized_gain + p_local_worth - p_local_fee - v_released);
    end if;
  end if;
  b.amount := trim_scale(b.amount - p_quantity);
  return b;
end $$;

-- Applies the position's transactions that count after p_from (null: all of them), and returns its
-- balance at the end of each day, the day of p_from included. It leaves checkpoints on the way.
-- With p_first_new it applies those posted from that place on, and refuses one that is backdated.
create or replace function dibs.replay_journal(p_account text, p_token text, p_from dibs.balance, p_first_new bigint)
returns setof dibs.balance language plpgsql as $$
declare
  b dibs.balance := p_from;
  t record;
begin
  if b.date is null then
    b := dibs.empty_balance(p_account, p_token, (
      select p.has_local_prices from dibs.position p where p.account = p_account and p.token = p_token));
  end if;
  for t in
    select place, date, side, quantity, coalesce(total, quantity * unit_price) as worth,
      coalesce(local_total, quantity * local_unit_price) as local_worth, fee, local_fee, voided
    from (
      (select * from dibs.corrected_transaction
       where p_first_new is not null and account = p_account and token = p_token and place >= p_first_new order by place)
      union all
      (select * from dibs.corrected_transaction
       where p_first_new is null and account = p_account and token = p_token
         and (date, place) > (coalesce(p_from.date, '-infinity'), coalesce(p_from.last_place, 0))
       order by date, place)) journal
  loop
    if t.date > b.date then
      return next b;
    elsif t.date < b.date then
      perform dibs.refuse_backdated(p_account, p_token, t.date, b.date);
    end if;
    b.date := t.date;

    if not t.voided then
      b := dibs.next_balance(b, t.side, t.quantity, t.worth, t.local_worth, t.fee, t.local_fee);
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
create or replace function dibs.update_balances(p_account text, p_token text, p_from dibs.balance, p_first_new bigint)
returns void language plpgsql as $$
begin
  delete from dibs.balance
  where account = p_account and token = p_token and date >= coalesce(p_from.date, '-infinity');
  insert into dibs.balance select * from dibs.replay_journal(p_account, p_token, p_from, p_first_new);
end $$;

-- After the transaction at this date and place has changed or arrived: starts again from the last
-- checkpoint before it.
create or replace function dibs.recompute_from(p_account text, p_token text, p_date date, p_place bigint)
returns void language plpgsql as $$
declare
  v_from dibs.balance;
begin
  select * into v_from from dibs.balance_checkpoint
  where account = p_account and token = p_token and (date, last_place) < (p_date, p_place)
  order by date desc, last_place desc limit 1;
  delete from dibs.balance_checkpoint
  where account = p_account and token = p_token and (date, last_place) >= (p_date, p_place);
  perform dibs.update_balances(p_account, p_token, v_from, null);
end $$;

-- Whether more than 100,000 transactions count after this date and place, which is more than one
-- call recomputes.
create or replace function dibs.is_out_of_reach(p_account text, p_token text, p_date date, p_place bigint)
returns boolean language plpgsql stable as $$
begin
  return (
    select true from dibs.transaction
    where account = p_account and token = p_token and (date, place) > (p_date, p_place)
    order by date, place offset 100000 limit 1) is not null;
end $$;

call dibs.pin_plans('update_balances');
