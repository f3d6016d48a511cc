-- What the ledger's get, list and verify functions read. Each view gives its rows a one-column id,
-- for the entity that maps it.

create or replace view dibs.snapshot as
select b.account || E'\n' || b.token || E'\n' || (b.date - date '2000-01-01') as id,
  b.account, b.token, b.date, b.amount, b.mean_price, b.cost, b.realized_gain,
  b.local_mean_price, b.local_cost, b.local_realized_gain, b.currency, b.local_currency
from dibs.balance b;

-- A transaction's values as posted, under number 0, and after each of its latest 100 corrections.
create or replace view dibs.transaction_version as
select t.id || '.' || v.number as id, t.id as transaction_id, v.*,
  coalesce(v.given_quantity, (
    select s.change from dibs.split_change s where s.transaction_id = t.id and s.number <= v.number
    order by s.number desc limit 1)) as quantity
from dibs.transaction t
cross join lateral (
  select 0 as number, t.posted_at as since, '' as reason, false as voided,
    t.side, t.quantity as given_quantity, t.unit_price, t.local_unit_price, t.fee, t.local_fee, t.total, t.local_total,
    t.currency, t.local_currency, t.ratio, t.memo
  union all
  (select c.number, c.corrected_at, c.reason, c.voided,
     c.side, c.quantity, c.unit_price, c.local_unit_price, c.fee, c.local_fee, c.total, c.local_total,
     c.currency, c.local_currency, c.ratio, c.memo
   from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 100)
) v;

-- Each token's balance at the end of p_date, for the account's tokens after p_after_token. It takes
-- one index probe per token, which a plain join would not promise.
create or replace function dibs.balances_on(
  p_account text, p_date date, p_after_token text, p_limit integer)
returns setof dibs.snapshot language plpgsql stable as $$
begin
  return query
  select b.* from dibs.position p
  cross join lateral (
    select * from dibs.snapshot
    where account = p.account and token = p.token and date <= p_date
    order by date desc limit 1
  ) b
  where p.account = p_account and p.token > p_after_token
  order by p.token limit p_limit;
end $$;

-- The sales between two days, for the account's tokens after p_after_token that have any. The gain is
-- what the snapshots say, so the cost that the sales released needs no replay.
create or replace function dibs.gains(p_account text, p_from date, p_to date, p_after_token text, p_limit integer)
returns table (
  token text, quantity numeric, proceeds numeric, gain numeric, local_proceeds numeric, local_gain numeric,
  currency text, local_currency text)
language plpgsql stable as $$
begin
  return query
  select p.token::text collate "default", sold.quantity, sold.proceeds, closing.realized_gain - coalesce(opening.realized_gain, 0),
    sold.local_proceeds, closing.local_realized_gain - coalesce(opening.local_realized_gain, 0), p.currency, p.local_currency
  from dibs.position p
  cross join lateral (
    select sum(t.quantity) as quantity, sum(t.worth - t.fee) as proceeds, sum(t.local_worth - t.local_fee) as local_proceeds
    from (
      select * from dibs.movement t
      where t.account = p.account and t.token = p.token and t.date between p_from and p_to order by t.date, t.place) t
    where t.side = 'sell' and not t.voided) sold
  cross join lateral (
    select * from dibs.balance b where b.account = p.account and b.token = p.token and b.date <= p_to
    order by b.date desc limit 1) closing
  left join lateral (
    select * from dibs.balance b where b.account = p.account and b.token = p.token and b.date < p_from
    order by b.date desc limit 1) opening on true
  where p.account = p_account and p.token > p_after_token and sold.quantity is not null
  order by p.token limit p_limit;
end $$;

call dibs.pin_plans('balances_on', 'gains');
