-- Posting with a key that makes it safe to repeat. The rules are in the triggers.

-- The transaction that holds this key, if it has these values. The caller holds the position's lock.
create or replace function dibs.repeated_transaction(
  p_account text, p_token text, p_side text, p_quantity numeric, p_unit_price numeric,
  p_local_unit_price numeric, p_fee numeric, p_local_fee numeric, p_date date, p_key text,
  out id bigint, out voided boolean)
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
    when t.unit_price <> p_unit_price then 'unitPrice'
    when t.local_unit_price is distinct from p_local_unit_price then 'localUnitPrice'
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
      p_date, p_key) r;
  end if;

  select * into balance from dibs.balance b
  where b.account = p_account and b.token = p_token order by b.date desc limit 1;
end $$;

-- Posts the items in order, and returns a row for each. A refusal names its item as p_field[index],
-- unless p_field is null.
create or replace function dibs.post_transactions(
  p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[],
  p_unit_prices numeric[], p_local_unit_prices numeric[] default null,
  p_fees numeric[] default null, p_local_fees numeric[] default null,
  p_dates date[] default null, p_keys text[] default null)
returns table (id bigint, created boolean, voided boolean, balance dibs.balance)
language plpgsql as $$
declare
  v_item bigint;
  v_account text;
  v_token text;
begin
  -- Every position first, in one order for all callers, so that batches cannot deadlock. The order
  -- ignores letter case because new spellings of one token wait for each other.
  for v_item, v_account, v_token in
    select min(item), account, token
    from (select item, coalesce(account, 'default') as account, token
          from unnest(p_accounts, p_tokens) with ordinality as p (account, token, item)) named
    group by account, token
    order by dibs.position_name(account, token) collate "C", min(item)
  loop
    perform dibs.lock_position(v_account, v_token);
  end loop;

  for i in 1 .. coalesce(cardinality(p_tokens), 0) loop
    v_item := i;
    return query select * from dibs.post_transaction(
      p_accounts[i], p_tokens[i], p_sides[i], p_quantities[i], p_unit_prices[i],
      p_local_unit_prices[i], p_fees[i], p_local_fees[i], p_dates[i], p_keys[i]);
  end loop;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if p_field is null then
    raise;
  end if;
  -- The message is the code, a colon and a space, and a detail that starts with the field.
  perform dibs.refuse(split_part(sqlerrm, ': ', 1),
    format('%s[%s].%s', p_field, v_item - 1, substr(sqlerrm, strpos(sqlerrm, ': ') + 2)));
end $$;

call dibs.pin_plans('repeated_transaction', 'post_transactions');
