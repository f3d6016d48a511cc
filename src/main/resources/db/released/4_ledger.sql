-- Batches and the audit, with the arguments and result columns of revision 1.

create or replace function dibs.post_transactions(
  p_field text, p_accounts text[], p_tokens text[], p_sides text[], p_quantities numeric[],
  p_unit_prices numeric[], p_local_unit_prices numeric[] default null,
  p_fees numeric[] default null, p_local_fees numeric[] default null,
  p_dates date[] default null, p_keys text[] default null)
returns table (id bigint, created boolean, voided boolean, balance dibs.balance)
language sql as $$
  select * from dibs.post_many(p_field, jsonb_build_object(
    'accounts', p_accounts, 'tokens', p_tokens, 'sides', p_sides, 'quantities', p_quantities, 'unit_prices', p_unit_prices,
    'local_unit_prices', p_local_unit_prices, 'fees', p_fees, 'local_fees', p_local_fees, 'dates', p_dates, 'keys', p_keys))
$$;

create or replace function dibs.audit_rows(
  p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint,
  p_after_place bigint, p_after_date date, p_limit integer)
returns table (
  kind text, account text, token text, revision bigint, date date, place bigint, side text,
  decimals text[])
language sql stable as $$
  select r.kind, r.account, r.token, r.revision, r.date, r.place, r.side, r.decimals
  from dibs.audit_journal(
    p_account, p_token, p_at_account, p_at_token, p_revision, p_after_place, p_after_date, p_limit,
    (select t.date from dibs.transaction t where t.account = p_at_account and t.token = p_at_token and t.place = p_after_place),
    repeat(chr(1114111), 200)) r
  where r.kind <> 'stray'
$$;
