-- What a row of the journal may hold. Java checks the same for its callers, with field paths;
-- these are for those who write SQL.

-- NaN sorts above every number, so the upper bound keeps it out along with infinity.
create or replace function dibs.is_ledger_decimal(p_value numeric)
returns boolean language sql immutable parallel safe as $$
  select p_value >= 0 and p_value < 1e24 and min_scale(p_value) <= 24
$$;

-- Why these values cannot be a transaction's, or null if they can. One expression, so that it is
-- inlined into its callers.
create or replace function dibs.transaction_fault(
  p_side text, p_quantity numeric, p_unit_price numeric, p_local_unit_price numeric,
  p_fee numeric, p_local_fee numeric)
returns text language sql immutable parallel safe as $$
  select case
    when (p_side = 'buy' or p_side = 'sell') is not true then
      'side must be buy or sell'
    when (p_quantity > 0 and dibs.is_ledger_decimal(p_quantity)) is not true then
      'quantity must be above 0, with up to 24 digits each side of the point'
    when dibs.is_ledger_decimal(p_unit_price) is not true then
      'unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_unit_price) then
      'local_unit_price must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_fee) then
      'fee must be 0 or more, with up to 24 digits each side of the point'
    when not dibs.is_ledger_decimal(p_local_fee) then
      'local_fee must be 0 or more, with up to 24 digits each side of the point'
    when p_local_fee <> 0 and p_local_unit_price is null then
      'local_fee needs a local_unit_price'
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
