-- What the ledger's get, list and verify functions read. Each view gives its rows a one-column id,
-- for the entity that maps it.

create or replace view dibs.snapshot as
select b.account || E'\n' || b.token || E'\n' || (b.date - date '2000-01-01') as id,
  b.account, b.token, b.date, b.amount, b.mean_price, b.cost, b.realized_gain,
  b.local_mean_price, b.local_cost, b.local_realized_gain
from dibs.balance b;

-- A transaction's values as posted, under number 0, and after each of its latest 100 corrections.
create or replace view dibs.transaction_version as
select t.id || '.' || v.number as id, t.id as transaction_id, v.*
from dibs.transaction t
cross join lateral (
  select 0 as number, t.posted_at as since, '' as reason, false as voided,
    t.side, t.quantity, t.unit_price, t.local_unit_price, t.fee, t.local_fee
  union all
  (select c.number, c.corrected_at, c.reason, c.voided,
     c.side, c.quantity, c.unit_price, c.local_unit_price, c.fee, c.local_fee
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

-- What verify-ledger compares: up to p_limit rows, position by position. For each there is a row
-- of kind 'position', then each day's rows of kind 'transaction' followed by that day's 'snapshot'.
-- It starts at the position (p_at_account, p_at_token), after the given place and snapshot date,
-- or from that position's beginning if it is no longer at p_revision.
--
-- It does no arithmetic and uses neither the view nor the checkpoints of the code that it checks.
-- Being stable, it reads all of its rows from one snapshot. Decimals go out as text, so that a
-- tampered NaN gets as far as the comparison.
create or replace function dibs.audit_rows(
  p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint,
  p_after_place bigint, p_after_date date, p_limit integer)
returns table (
  kind text, account text, token text, revision bigint, date date, place bigint, side text,
  decimals text[])
language plpgsql stable as $$
declare
  p record;
  v_resumed boolean;
  v_left integer := p_limit;
  v_rows integer;
begin
  for p in
    select * from dibs.position q
    where (q.account, q.token) >= (p_at_account, p_at_token)
      and (q.account = p_account or p_account is null) and (q.token = p_token or p_token is null)
    order by q.account, q.token limit p_limit
  loop
    return query select 'position', p.account::text collate "default", p.token::text collate "default",
      p.revision, null::date, null::bigint, null, null::text[];
    v_resumed := (p.account, p.token, p.revision) = (p_at_account, p_at_token, p_revision);
    v_left := v_left - 1;

    return query
    select r.kind, null, null, null::bigint, r.date, r.place, r.side, r.decimals
    from (
      (select 'transaction' as kind, t.date, t.place,
              case when c.voided then 'void' else coalesce(c.side, t.side) end as side,
              case when c.number is null
                then array[t.quantity, t.unit_price, t.fee, t.local_unit_price, t.local_fee]
                else array[c.quantity, c.unit_price, c.fee, c.local_unit_price, c.local_fee]
              end::text[] as decimals
       from dibs.transaction t
       left join lateral (
         select * from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 1
       ) c on true
       where t.account = p.account and t.token = p.token
         and t.place > case when v_resumed then p_after_place else 0 end
       order by t.place limit v_left)
      union all
      (select 'snapshot', b.date, null, null,
              array[trim_scale(b.amount), trim_scale(b.mean_price), trim_scale(b.cost),
                    trim_scale(b.realized_gain), trim_scale(b.local_mean_price),
                    trim_scale(b.local_cost), trim_scale(b.local_realized_gain)]::text[]
       from dibs.balance b
       where b.account = p.account and b.token = p.token
         and b.date > coalesce(case when v_resumed then p_after_date end, '-infinity')
       order by b.date limit v_left)
    ) r
    order by r.date, r.place nulls last limit v_left;

    get diagnostics v_rows = row_count;
    v_left := v_left - v_rows;
    exit when v_left = 0;
  end loop;
end $$;

call dibs.pin_plans('balances_on', 'audit_rows');
