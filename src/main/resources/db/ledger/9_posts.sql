-- Posting with a key that makes it safe to repeat. The rules are in the triggers.

-- With sorts off, a range and an order leave the key's index as the only plan. Equality alone would
-- let a plan made on an empty table walk the position's whole journal.
create or replace function dibs.holder_of_key(p_account text, p_token text, p_key text)
returns bigint language plpgsql stable as $$
begin
  return (
    select id from dibs.transaction where account = p_account and token = p_token and key between p_key and p_key
    order by key limit 1);
end $$;

create or replace function dibs.refuse_key(p_key text, p_id bigint, p_field text) returns void
language sql as $$
  select dibs.refuse('key_reused', format('key "%s" belongs to transaction %s, which has another %s', p_key, p_id, p_field))
$$;

-- The transaction that holds this post's key, if it has the post's values. The caller holds the position's lock.
create or replace function dibs.repeated_transaction(p dibs.transaction, out id bigint, out voided boolean)
language plpgsql as $$
declare
  v_id constant bigint := dibs.holder_of_key(p.account, p.token, p.key);
  t record;
  v_field text;
begin
  select * into strict t from dibs.corrected_transaction c where c.id = v_id;
  v_field := case
    when t.side <> lower(p.side collate "C") then 'side'
    when t.quantity <> p.quantity then 'quantity'
    when p.ratio is not null and dibs.ratio_part(p.ratio, 1) * dibs.ratio_part(t.ratio, 2)
      = dibs.ratio_part(t.ratio, 1) * dibs.ratio_part(p.ratio, 2) is not true then 'ratio'
    when t.currency <> dibs.currency_name('currency', p.currency) then 'currency'
    when t.local_currency <> dibs.currency_name('localCurrency', p.local_currency) then 'localCurrency'
    when t.side not in ('buy', 'sell') then case when t.date <> p.date then 'date' end
    when coalesce(t.total, t.quantity * t.unit_price) <> coalesce(p.total, p.quantity * p.unit_price)
      then case when p.total is null then 'unitPrice' else 'total' end
    when coalesce(t.local_total, t.quantity * t.local_unit_price) is distinct from coalesce(p.local_total, p.quantity * p.local_unit_price)
      then case when p.local_total is null then 'localUnitPrice' else 'localTotal' end
    when t.fee <> coalesce(p.fee, 0) then 'fee'
    when t.local_fee <> coalesce(p.local_fee, 0) then 'localFee'
    when t.date <> p.date then 'date'
  end;
  if v_field is not null then
    perform dibs.refuse_key(p.key, t.id, v_field);
  end if;
  id := t.id;
  voided := t.voided;
end $$;

create or replace function dibs.post_transaction(
  p_account text, p_token text, p_side text, p_quantity numeric default null, p_unit_price numeric default null,
  p_local_unit_price numeric default null, p_fee numeric default null,
  p_local_fee numeric default null, p_date date default null, p_key text default null,
  p_total numeric default null, p_local_total numeric default null, p_currency text default null,
  p_local_currency text default null, p_ratio text default null, p_memo text default null,
  out id bigint, out created boolean, out voided boolean, out balance dibs.balance)
language plpgsql set enable_sort = off as $$
begin
  p_account := coalesce(p_account, 'default');
  insert into dibs.transaction as t (
    account, token, side, quantity, unit_price, local_unit_price, fee, local_fee, date, key, total, local_total,
    currency, local_currency, ratio, memo)
  values (
    p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
    p_date, p_key, p_total, p_local_total, p_currency, p_local_currency, p_ratio, p_memo)
  on conflict (account, token, key) do nothing
  returning t.id, false into id, voided;

  created := found;
  if not created then
    select r.id, r.voided into id, voided from dibs.repeated_transaction(row(
      null, null, null, p_date, p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
      p_key, p_total, p_local_total, null, p_currency, p_local_currency, p_ratio, p_memo)) r;
  end if;

  select * into balance from dibs.balance b
  where b.account = p_account and b.token = p_token order by b.date desc limit 1;
end $$;

call dibs.pin_plans('holder_of_key', 'repeated_transaction');
