-- The ledger's arithmetic. Posts and corrections both go through dibs.next_balance.

-- The journal with each transaction's latest correction applied. What comes from other tables is in
-- subqueries, which cost nothing where a row or a query has no use for them.
create or replace view dibs.corrected_transaction as
select t.id, t.place, t.posted_at, t.date, t.account, t.token,
       coalesce(c.side, t.side) as side,
       coalesce(
         case when c.number is null then t.quantity else c.quantity end,
         (select s.change from dibs.split_change s where s.transaction_id = t.id order by s.number desc limit 1)) as quantity,
       coalesce(c.unit_price, t.unit_price) as unit_price,
       coalesce(c.local_unit_price, t.local_unit_price) as local_unit_price,
       coalesce(c.fee, t.fee) as fee,
       coalesce(c.local_fee, t.local_fee) as local_fee,
       t.key,
       coalesce(c.voided, false) as voided,
       coalesce(c.number, 0) as corrections,
       case when c.number is null then t.total else c.total end as total,
       case when c.number is null then t.local_total else c.local_total end as local_total,
       t.reason,
       (select p.currency from dibs.position p where p.account = t.account and p.token = t.token) as currency,
       (select p.local_currency from dibs.position p where p.account = t.account and p.token = t.token) as local_currency,
       case when c.number is null then t.ratio else c.ratio end as ratio,
       case when c.number is null then t.memo else c.memo end as memo,
       case when t.side like 'transfer%' then (select s.cost from dibs.transfer_side s where s.id = t.id) end as cost,
       case when t.side like 'transfer%' then (select s.local_cost from dibs.transfer_side s where s.id = t.id) end as local_cost,
       case when t.side like 'transfer%' then (select s.other_id from dibs.transfer_side s where s.id = t.id) end as counterpart_id
from dibs.transaction t
left join lateral (
  select * from dibs.correction where transaction_id = t.id order by number desc limit 1
) c on true;

-- What the arithmetic needs of each transaction. Its worth is what the whole quantity cost or
-- fetched, before the fee.
create or replace view dibs.movement as
select id, place, date, account, token, side, quantity, ratio, coalesce(total, quantity * unit_price) as worth,
  coalesce(local_total, quantity * local_unit_price) as local_worth, fee, local_fee, voided
from dibs.corrected_transaction;

-- The position's transactions that this balance does not count yet, in the order that they count.
create or replace function dibs.movements_after(b dibs.balance)
returns setof dibs.movement language sql stable as $$
  select * from dibs.movement m
  where m.account = b.account and m.token = b.token and (m.date, m.place) > (coalesce(b.date, '-infinity'), b.last_place)
  order by m.date, m.place
$$;

-- The quotient at 48 places, half away from zero. The / operator picks a scale of its own and
-- rounds to it; div cuts off exactly, so the value is rounded only once.
create or replace function dibs.ledger_quotient(p_dividend numeric, p_divisor numeric)
returns numeric language sql immutable parallel safe as $$
  select round(div(p_dividend * 1e49, p_divisor) * 1e-49, 48)
$$;

create or replace function dibs.is_checkpoint(p_place bigint)
returns boolean language sql immutable parallel safe as $$ select p_place % 1000 = 0 $$;

-- A position before its first transaction.
create or replace function dibs.empty_balance(p_account text, p_token text)
returns dibs.balance language plpgsql stable as $$
begin
  return (
    select row(p.account, p.token, null, 0, 0, 0, 0, zero, zero, zero, 0, p.currency, p.local_currency)::dibs.balance
    from dibs.position p, lateral (select case when p.has_local_prices then 0 end as zero) local
    where p.account = p_account and p.token = p_token);
end $$;

-- It is volatile, so that it sees what its caller's statement has just written.
create or replace function dibs.latest_balance(p_account text, p_token text)
returns dibs.balance language plpgsql as $$
begin
  return (select b from dibs.balance b where b.account = p_account and b.token = p_token order by b.date desc limit 1);
end $$;

-- Every write to a position rewrites its latest snapshot. So above READ COMMITTED, locking that row
-- raises a serialization error if the caller's view of the database has missed a write. At READ
-- COMMITTED the position's own lock is enough, and callers save the time.
create or replace function dibs.check_view_is_current(p_account text, p_token text)
returns void language plpgsql as $$
begin
  perform from dibs.balance where account = p_account and token = p_token order by date desc limit 1 for no key update;
end $$;

create or replace function dibs.amount_after(p_amount numeric, p_side text, p_quantity numeric, p_ratio text)
returns numeric language sql immutable parallel safe as $$
  select case
    when p_ratio is not null then dibs.shown_quotient(p_amount * dibs.ratio_part(p_ratio, 1), dibs.ratio_part(p_ratio, 2))
    when p_side in ('buy', 'split', 'transfer_in') then p_amount + p_quantity
    else p_amount - p_quantity
  end $$;

-- The balance b after one more transaction. Without local prices the local values are null, and stay
-- so through the arithmetic. The ratio is only there to name a split in a refusal.
create or replace function dibs.next_balance(
  b dibs.balance, p_side text, p_quantity numeric, p_worth numeric, p_local_worth numeric,
  p_fee numeric, p_local_fee numeric, p_ratio text default null)
returns dibs.balance language plpgsql as $$
declare
  v_released numeric;
begin
  if (p_local_worth is null) <> (b.local_cost is null) then
    perform dibs.refuse_local_price(b.account, b.token, b.local_cost is not null);
  end if;

  if p_side = 'split' and (b.amount = 0 or b.amount + p_quantity <= 0) then
    perform dibs.refuse('insufficient_balance', format(
      '%s of the split on %s needs an amount above 0 before and after, and account %s then holds %s %s',
      coalesce('ratio ' || p_ratio, 'quantity ' || trim_scale(p_quantity)), to_char(b.date, 'YYYY-MM-DD'), b.account, b.amount, b.token));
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
      case p_side when 'sell' then 'sale' when 'transfer_out' then 'transfer' else p_side end,
      to_char(b.date, 'YYYY-MM-DD'), b.amount, b.token, b.account));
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

-- The same for a split by ratio or a side of a transfer, whose effect follows from what came before.
-- It records that effect for the reads, and for the side that receives.
create or replace function dibs.next_derived_balance(
  b dibs.balance, p_id bigint, p_side text, p_quantity numeric, p_ratio text)
returns dibs.balance language plpgsql as $$
declare
  v_local_zero constant numeric := case when b.local_cost is not null then 0 end;
  v_after dibs.balance;
  v_cost numeric;
  v_local_cost numeric;
begin
  if p_side = 'split' then
    p_quantity := trim_scale(dibs.amount_after(b.amount, p_side, null, p_ratio) - b.amount);
    if not dibs.is_ledger_decimal(abs(p_quantity)) then
      perform dibs.refuse('invalid_request', format(
        'ratio %s of the split on %s would change the amount by more than 24 digits', p_ratio, to_char(b.date, 'YYYY-MM-DD')));
    end if;
    insert into dibs.split_change as s (transaction_id, number, change)
    values (p_id, (select coalesce(max(c.number), 0) from dibs.correction c where c.transaction_id = p_id), p_quantity)
    on conflict (transaction_id, number) do update set change = excluded.change where s.change <> excluded.change;
    return dibs.next_balance(b, p_side, p_quantity, 0, v_local_zero, 0, 0, p_ratio);
  end if;

  if p_side = 'transfer_out' then
    v_after := dibs.next_balance(b, p_side, p_quantity, 0, v_local_zero, 0, 0);
    v_cost := trim_scale(b.cost - v_after.cost);
    v_local_cost := trim_scale(b.local_cost - v_after.local_cost);
  else
    -- The very number that left the sender arrives, so no cost is made or lost by rounding.
    select sent.cost, sent.local_cost into strict v_cost, v_local_cost from dibs.transfer_side sent
    where sent.id = (select s.other_id from dibs.transfer_side s where s.id = p_id);
    v_after := dibs.next_balance(b, 'buy', p_quantity, v_cost, v_local_cost, 0, 0);
  end if;
  update dibs.transfer_side set cost = v_cost, local_cost = v_local_cost
  where id = p_id and (cost, local_cost) is distinct from (v_cost, v_local_cost);
  return v_after;
end $$;
