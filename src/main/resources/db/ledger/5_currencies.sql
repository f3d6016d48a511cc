-- A position's currencies. Positions that a transfer links have the same ones, or all have none.

-- A currency as it is stored: in capitals.
create or replace function dibs.currency_name(p_field text, p_name text)
returns text language plpgsql as $$
declare
  v_capitals text := upper(p_name collate "C");
begin
  -- The usual code needs no further check.
  if p_name is null or v_capitals ~ '^[A-Z]{3}$' then
    return v_capitals;
  end if;
  perform dibs.check_name(p_field, p_name);
  if v_capitals ~ '[^\x01-\x7f]' then
    execute format('select upper($1 collate %s)', dibs.unicode_collation()) into v_capitals using v_capitals;
  end if;
  return v_capitals;
end $$;

-- Whether giving the position a currency, or a local one, would be news to it.
create or replace function dibs.lacks_currency(p_account text, p_token text, p_gives boolean, p_gives_local boolean)
returns boolean language plpgsql stable as $$
begin
  return (p_gives or p_gives_local) and exists (
    select from dibs.position
    where account = p_account and token = p_token and (p_gives and currency is null or p_gives_local and local_currency is null));
end $$;

-- Gives a locked position these currencies, and so all that are linked to it. A null changes nothing.
-- One that differs from the position's is refused, unless p_renames.
create or replace function dibs.give_currencies(
  p_account text, p_token text, p_currency text, p_local_currency text, p_renames boolean default false)
returns void language plpgsql as $$
declare
  p dibs.position;
  v_clash text[];
  v_linked dibs.change[] := array[dibs.named(p_account, p_token)];
  v_each dibs.change;
begin
  select * into strict p from dibs.position where account = p_account and token = p_token;
  v_clash := case
    when p_currency <> p.currency then array['currency', p_currency, p.currency]
    when p_local_currency <> p.local_currency then array['localCurrency', p_local_currency, p.local_currency]
  end;
  if v_clash is not null and p_renames is not true then
    perform dibs.refuse('currency_mismatch', format(
      '%1$s %2$s is not %3$s, which %4$s in account %5$s has. If %3$s is wrong, correct the %1$s of one of its %6$s',
      v_clash[1], v_clash[2], v_clash[3], p_token, p_account,
      case when dibs.has_transfers(p_account, p_token) then 'transfers, which changes it at both ends' else 'transactions' end));
  end if;
  if p_local_currency is not null and not p.has_local_prices then
    perform dibs.refuse('invalid_request', format(
      'localCurrency is not allowed, since %s in account %s has no local prices', p_token, p_account));
  end if;
  p_currency := coalesce(p_currency, p.currency);
  p_local_currency := coalesce(p_local_currency, p.local_currency);
  if (p_currency, p_local_currency) is not distinct from (p.currency, p.local_currency) then
    return;
  end if;

  if dibs.has_transfers(p_account, p_token) then
    v_linked := (dibs.lock_positions(null, v_linked)).linked;
  end if;
  if v_linked is null then
    perform dibs.refuse('invalid_request', format(
      'currency cannot be set for %s in account %s, which is linked to more than 1000 positions or by more than 100000 transfers',
      p_token, p_account));
  end if;
  foreach v_each in array v_linked loop
    update dibs.position set currency = p_currency, local_currency = p_local_currency
    where account = v_each.account and token = v_each.token;
    update dibs.balance set currency = p_currency, local_currency = p_local_currency
    where account = v_each.account and token = v_each.token;
  end loop;
end $$;

-- Makes two locked positions agree before a transfer links them, or refuses. Each takes the currencies
-- that it lacks from the other, and a new position also whether it has local prices.
create or replace function dibs.match_positions(p_from dibs.change, p_to dibs.change, out has_local_prices boolean)
language plpgsql as $$
declare
  v_from dibs.position;
  v_to dibs.position;
  v_without dibs.position;
begin
  select * into strict v_from from dibs.position where account = p_from.account and token = p_from.token;
  select * into strict v_to from dibs.position where account = p_to.account and token = p_to.token;
  has_local_prices := v_from.has_local_prices or v_to.has_local_prices;
  if v_from.has_local_prices <> v_to.has_local_prices then
    v_without := case when v_from.has_local_prices then v_to else v_from end;
    if (dibs.latest_balance(v_without.account, v_without.token)).date is not null then
      perform dibs.refuse('invalid_request', format(
        'from and to must both have local prices or both have none, and only %s in account %s has none',
        v_without.token, v_without.account));
    end if;
    update dibs.position set has_local_prices = true where account = v_without.account and token = v_without.token;
  end if;
  if (v_from.currency, v_from.local_currency) is distinct from (v_to.currency, v_to.local_currency) then
    perform dibs.give_currencies(v_to.account, v_to.token, v_from.currency, v_from.local_currency);
    perform dibs.give_currencies(v_from.account, v_from.token, v_to.currency, v_to.local_currency);
  end if;
end $$;

call dibs.pin_plans('give_currencies');
