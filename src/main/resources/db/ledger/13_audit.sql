create or replace function dibs.audited_values(b dibs.balance) returns text[]
language sql stable as $$
  select array[
    trim_scale(b.amount), trim_scale(b.mean_price), trim_scale(b.cost), trim_scale(b.realized_gain),
    trim_scale(b.local_mean_price), trim_scale(b.local_cost), trim_scale(b.local_realized_gain)]::text[]
$$;

-- What the two sides of a transfer must agree in. It is null where a row is missing.
create or replace function dibs.audited_side(p_id bigint) returns text[]
language plpgsql stable as $$
declare
  s dibs.transfer_side;
begin
  select * into s from dibs.transfer_side where id = p_id;
  return (
    select array[
      least(s.id, s.other_id)::text, to_char(t.date, 'YYYY-MM-DD'),
      coalesce((select c.voided from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 1), false)::text,
      trim_scale(s.cost)::text, trim_scale(s.local_cost)::text]
      || (select array[p.currency, p.local_currency] from dibs.position p where p.account = s.account and p.token = s.token)
    from (select * from dibs.transaction where id = p_id limit 1) t
    where (t.account, t.token, t.date, t.side = 'transfer_out') = (s.account, s.token, s.date, s.id < s.other_id));
end $$;

-- What verify-ledger compares: up to p_limit rows, position by position. For each there is a row
-- of kind 'position', then each day's rows of kind 'transaction' followed by that day's 'snapshot'.
-- It starts at the position (p_at_account, p_at_token), after the given transaction (its day and
-- place) and snapshot date, or from that position's beginning if it is no longer at p_revision. A
-- transaction comes with the checkpoint after it, and checkpoints after none come first, as 'stray'.
-- `derived` has a ratio and its stored change, or a side of a transfer, with the other in `counterpart`.
--
-- It does no arithmetic and uses not the view of the code that it checks.
-- Being stable, it reads all of its rows from one snapshot. Decimals go out as text, so that a
-- tampered NaN gets as far as the comparison.
create or replace function dibs.journal_to_verify(
  p_account text, p_token text, p_at_account text, p_at_token text, p_revision bigint,
  p_after_place bigint, p_after_date date, p_limit integer, p_after_day date, p_last_account text)
returns table (
  kind text, account text, token text, revision bigint, date date, place bigint, side text,
  decimals text[], checkpoint text[], id bigint, derived text[], counterpart text[])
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
      and q.account <= p_last_account
      and (q.account = p_account or p_account is null) and (q.token = p_token or p_token is null)
    order by q.account, q.token limit p_limit
  loop
    return query select 'position', p.account::text collate "default", p.token::text collate "default",
      p.revision, null::date, null::bigint, null, array[p.currency, p.local_currency], null::text[],
      null::bigint, null::text[], null::text[];
    v_resumed := (p.account, p.token, p.revision) = (p_at_account, p_at_token, p_revision);
    v_left := v_left - 1;
    if not v_resumed or p_after_place = 0 then
      return query
      select 'stray', null, null, null::bigint, k.date, k.last_place, null, null::text[], null::text[],
        null::bigint, null::text[], null::text[]
      from dibs.balance_checkpoint k
      where k.account = p.account and k.token = p.token and k.date is distinct from (
        select t.date from dibs.transaction t
        where t.account = k.account and t.token = k.token and t.place between k.last_place and k.last_place order by t.place limit 1)
      limit 100;
    end if;

    return query
    select r.kind, null, null, null::bigint, r.date, r.place, r.side, r.decimals, r.checkpoint, r.id, r.derived, r.counterpart
    from (
      (select 'transaction' as kind, t.date, t.place,
              case when c.voided then 'void' else coalesce(c.side, t.side) end as side,
              case when c.number is null
                then array[t.quantity, t.unit_price, t.fee, t.local_unit_price, t.local_fee, t.total, t.local_total]
                else array[c.quantity, c.unit_price, c.fee, c.local_unit_price, c.local_fee, c.total, c.local_total]
              end::text[] as decimals,
              (select dibs.audited_values(row(k.*)::dibs.balance) from dibs.balance_checkpoint k
               where k.account = t.account and k.token = t.token and k.last_place = t.place and k.date = t.date) as checkpoint,
              t.id,
              case when t.side = 'split' then array[
                  case when c.number is null then t.ratio else c.ratio end,
                  (select trim_scale(s.change)::text from dibs.split_change s where s.transaction_id = t.id order by s.number desc limit 1)]
                when dibs.is_transfer(t.side) then coalesce(dibs.audited_side(t.id), '{}')
              end as derived,
              case when dibs.is_transfer(t.side)
                then coalesce(dibs.audited_side((select s.other_id from dibs.transfer_side s where s.id = t.id)), '{}')
              end as counterpart
       from dibs.transaction t
       left join lateral (
         select * from dibs.correction c where c.transaction_id = t.id order by c.number desc limit 1
       ) c on true
       where t.account = p.account and t.token = p.token
         and (t.date, t.place) > (
           coalesce(case when v_resumed then p_after_day end, '-infinity'), case when v_resumed then p_after_place else 0 end)
       order by t.date, t.place limit v_left)
      union all
      (select 'snapshot', b.date, null, null,
              dibs.audited_values(b) || array[b.currency, b.local_currency], null, null, null, null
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

call dibs.pin_plans('journal_to_verify');
