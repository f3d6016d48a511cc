-- What a row of the journal may hold. Java checks the same for its callers, with field paths;
-- these are for those who write SQL.

-- NaN sorts above every number, so the upper bound keeps it out along with infinity.
create or replace function dibs.is_ledger_decimal(p_value numeric)
returns boolean language sql immutable parallel safe as $$
  select p_value >= 0 and p_value < 1e24 and min_scale(p_value) <= 24
$$;

create or replace function dibs.is_transfer(p_side text)
returns boolean language sql immutable parallel safe as $$ select p_side in ('transfer_out', 'transfer_in') $$;

-- Why these values cannot be a transaction's, or null if they can. One expression, so that it is
-- inlined into its callers.
create or replace function dibs.transaction_fault(
  p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric,
  p_fee numeric, p_local_fee numeric, p_total numeric, p_local_total numeric, p_ratio text)
returns text language sql immutable parallel safe as $$
  select case
    when p_side in ('buy', 'sell', 'withdrawal', 'split', 'transfer_out', 'transfer_in') is not true then
      'side must be buy, sell, withdrawal or split'
    when p_side = 'split' and p_ratio is null and (p_quantity <> 0 and dibs.is_ledger_decimal(abs(p_quantity))) is not true then
      'quantity of a split must not be 0, and have up to 24 digits each side of the point'
    when p_side <> 'split' and (p_quantity > 0 and dibs.is_ledger_decimal(p_quantity)) is not true then
      'quantity must be above 0, with up to 24 digits each side of the point'
    when p_side not in ('buy', 'sell') then
      case when 0 <> any (array[p_unit_price, p_local_unit_price, p_fee, p_local_fee, p_total, p_local_total])
        then 'side ' || p_side || ' takes no price, total or fee' end
    when p_total is not null and p_unit_price is not null then
      'total cannot be given with unit_price'
    when p_local_total is not null and p_local_unit_price is not null then
      'local_total cannot be given with local_unit_price'
    when not dibs.is_ledger_decimal(p_total) then
      'total must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_total) then
      'local_total must be 0 or more, with up to 24 digits each side of the point'
    when p_total is null and dibs.is_ledger_decimal(p_unit_price) is not true then
      'unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_unit_price) then
      'local_unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_fee) then
      'fee must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_fee) then
      'local_fee must be 0 or more, with up to 24 digits each side of the point'
    when p_local_fee <> 0 and p_local_unit_price is null and p_local_total is null then
      'local_fee needs a local_unit_price or a local_total'
  end $$;

-- A ratio of '10:1' gives ten new tokens for one old.
create or replace function dibs.ratio_part(p_ratio text, p_part integer)
returns numeric language sql immutable parallel safe as $$ select split_part(p_ratio, ':', p_part)::numeric $$;

-- The values that few posts have. They are checked apart, so that the others pay nothing for them.
create or replace function dibs.check_details(p_side text, p_quantity numeric, p_ratio text, p_memo text)
returns void language plpgsql as $$
declare
  v_fault text;
begin
  v_fault := case
    when char_length(p_memo) > 1000 then 'memo must be at most 1000 characters'
    when p_ratio is null then null
    when p_side <> 'split' then 'ratio is only for a split'
    when p_quantity is not null then 'ratio cannot be given with quantity'
    when p_ratio !~ '^[0-9]{1,24}(\.[0-9]{1,24})?:[0-9]{1,24}(\.[0-9]{1,24})?$'
      then 'ratio must be the new tokens, a colon and the old, as in 10:1'
    when dibs.ratio_part(p_ratio, 1) in (0, dibs.ratio_part(p_ratio, 2)) or dibs.ratio_part(p_ratio, 2) = 0
      then 'ratio must have two different numbers above 0'
  end;
  if v_fault is not null then
    perform dibs.refuse('invalid_request', v_fault);
  end if;
end $$;

create or replace function dibs.check_reason(p_reason text) returns void
language plpgsql as $$
begin
  if p_reason is null or char_length(p_reason) not between 1 and 1000 then
    perform dibs.refuse('invalid_request', 'reason must be 1 to 1000 characters');
  end if;
end $$;

-- What a transfer sends or receives.
create or replace function dibs.check_moved(p_field text, p_quantity numeric) returns void
language plpgsql as $$
begin
  if (p_quantity > 0 and dibs.is_ledger_decimal(p_quantity)) is not true then
    perform dibs.refuse('invalid_request', p_field || ' must be above 0, with up to 24 digits each side of the point');
  end if;
end $$;

-- The quotient at 24 places, half away from zero: the unit price of a total, or the amount after a split.
create or replace function dibs.shown_quotient(p_dividend numeric, p_divisor numeric)
returns numeric language sql immutable parallel safe as $$
  select trim_scale(round(div(p_dividend * 1e25, p_divisor) * 1e-25, 24))
$$;

-- A row whose values are checked, with its unit prices filled in. Having none reads as 0.
create or replace function dibs.with_prices(t dibs.transaction, p_has_local_prices boolean)
returns dibs.transaction language plpgsql immutable as $$
begin
  if t.side not in ('buy', 'sell') then
    t.unit_price := 0;
    t.local_unit_price := case when p_has_local_prices then 0 end;
    t.total := null;
    t.local_total := null;
  else
    t.unit_price := coalesce(dibs.shown_quotient(t.total, t.quantity), t.unit_price);
    t.local_unit_price := coalesce(dibs.shown_quotient(t.local_total, t.quantity), t.local_unit_price);
  end if;
  return t;
end $$;

create or replace function dibs.refuse_date(p_date date, p_today date) returns void
language plpgsql as $$
begin
  perform dibs.refuse('invalid_request', case when p_date > p_today
    then format('date must be at most one day ahead, and today is %s in UTC', to_char(p_today, 'YYYY-MM-DD'))
    else 'date must be in the year 1 or later' end);
end $$;

create or replace function dibs.refuse_backdated(p_account text, p_token text, p_date date, p_latest date) returns void
language plpgsql as $$
begin
  perform dibs.refuse('backdated', format(
    'date %s is before %s, the latest date of %s in account %s',
    to_char(p_date, 'YYYY-MM-DD'), to_char(p_latest, 'YYYY-MM-DD'), p_token, p_account));
end $$;

create or replace function dibs.refuse_local_price(
  p_account text, p_token text, p_position_has_them boolean)
returns void language plpgsql as $$
begin
  perform dibs.refuse('invalid_request', format(
    case when p_position_has_them
      then 'localUnitPrice is required, since the first transaction of %s in account %s has one'
      else 'localUnitPrice is not allowed, since the first transaction of %s in account %s has none'
    end, p_token, p_account));
end $$;
