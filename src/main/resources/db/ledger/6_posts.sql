-- Posting with a key that makes it safe to repeat. The rules are in the triggers.

-- The transaction that holds this key, if it has these values. The caller holds the position's lock.
create or replace function dibs.repeated_transaction(
  p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric,
  p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text,
  p_total numeric, p_local_total numeric, out id bigint, out voided boolean)
language plpgsql as $$
declare
  t record;
  v_field text;
begin
  -- With sorts off, a range and an order leave the key's index as the only plan. Equality alone
  -- would let a plan made on an empty table walk the position's whole journal.
  select * into strict t from dibs.corrected_transaction
  where account = p_account and token = p_token and key between p_key and p_key
  order by key limit 1;

  v_field := case
    when t.side <> lower(p_side collate "C") then 'side'
    when t.quantity <> p_quantity then 'quantity'
    when t.side in ('withdrawal', 'split') then case when t.date <> p_date then 'date' end
    when coalesce(t.total, t.quantity * t.unit_price) <> coalesce(p_total, p_quantity * p_unit_price)
      then case when p_total is null then 'unitPrice' else 'total' end
    when coalesce(t.local_total, t.quantity * t.local_unit_price) is distinct from coalesce(p_local_total, p_quantity * p_local_unit_price)
      then case when p_local_total is null then 'localUnitPrice' else 'localTotal' end
    when t.fee <> coalesce(p_fee, 0) then 'fee'
    when t.local_fee <> coalesce(p_local_fee, 0) then 'localFee'
    when t.date <> p_date then 'date'
  end;
  if v_field is not null then
    perform dibs.refuse('key_reused', format(
      'key "%s" belongs to transaction %s, which has another %s', p_key, t.id, v_field));
  end if;
  id := t.id;
  voided := t.voided;
end $$;

create or replace function dibs.post_transaction(
  p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric,
  p_local_unit_price numeric default null, p_fee numeric default null,
  p_local_fee numeric default null, p_date date default null, p_key text default null,
  out id bigint, out created boolean, out voided boolean, out balance dibs.balance)
language plpgsql set enable_sort = off as $$
begin
  p_account := coalesce(p_account, 'default');
  insert into dibs.transaction as t (
    account, token, side, quantity, unit_price, local_unit_price, fee, local_fee, date, key)
  values (
    p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
    p_date, p_key)
  on conflict (account, token, key) do nothing
  returning t.id, false into id, voided;

  created := found;
  if not created then
    select r.id, r.voided into id, voided from dibs.repeated_transaction(
      p_account, p_token, p_side, p_quantity, p_unit_price, p_local_unit_price, p_fee, p_local_fee,
      p_date, p_key, null, null) r;
  end if;

  select * into balance from dibs.balance b
  where b.account = p_account and b.token = p_token order by b.date desc limit 1;
end $$;

call dibs.pin_plans('repeated_transaction');
