-- Moving tokens with their cost from one position to another.

-- The transfer that already holds this key, if it has these values, or nulls if the key is free.
create or replace function dibs.repeated_transfer(
  p_out dibs.transaction, p_in dibs.transaction, out id bigint, out voided boolean)
language plpgsql as $$
declare
  v_receiver constant bigint := dibs.holder_of_key(p_in.account, p_in.token, p_in.key);
  v_field text;
begin
  if dibs.holder_of_key(p_out.account, p_out.token, p_out.key) is null then
    perform dibs.refuse_key(p_in.key, v_receiver, 'from') where v_receiver is not null;
    return;
  end if;
  select r.id, r.voided into id, voided from dibs.repeated_transaction(p_out) r;
  v_field := case
    when v_receiver is distinct from (select s.other_id from dibs.transfer_side s where s.id = repeated_transfer.id) then 'to'
    when p_in.quantity <> (select m.quantity from dibs.movement m where m.id = v_receiver) then 'received'
  end;
  perform dibs.refuse_key(p_out.key, id, v_field) where v_field is not null;
end $$;

-- The id is that of the side that sends. With a reason, the transfer may be backdated.
create or replace function dibs.post_transfer(
  p_from_account text, p_from_token text, p_to_account text, p_to_token text, p_quantity numeric,
  p_received numeric default null, p_date date default null, p_key text default null, p_memo text default null,
  p_reason text default null,
  out id bigint, out created boolean, out voided boolean, out cost numeric, out local_cost numeric,
  out from_balance dibs.balance, out to_balance dibs.balance)
language plpgsql as $$
declare
  v_backdated_to constant date := case when p_reason is not null then p_date end;
  v_from constant dibs.change := row(coalesce(p_from_account, 'default'), p_from_token, v_backdated_to, 9223372036854775807, null);
  v_to constant dibs.change := row(coalesce(p_to_account, 'default'), p_to_token, v_backdated_to, 9223372036854775807, null);
  v_out dibs.transaction;
  v_in dibs.transaction;
  v_local_zero numeric;
  v_sent record;
  v_arrived record;
begin
  p_received := coalesce(p_received, p_quantity);
  perform dibs.check_moved('quantity', p_quantity), dibs.check_moved('received', p_received), dibs.check_name('key', p_key);
  if num_nonnulls(p_memo, p_reason) > 0 then
    perform dibs.check_details('transfer_out', p_quantity, null, p_memo);
    perform dibs.check_reason(p_reason) where p_reason is not null;
  end if;
  if (v_from.account, v_from.token) = (v_to.account, v_to.token) then
    perform dibs.refuse('invalid_request', 'to must be another position than from');
  end if;

  -- An end that is about to take a currency from the other passes it on to those that it is linked to.
  perform dibs.lock_positions(
    case when v_backdated_to is not null then array[v_from, v_to] end, array_agg(pair.taker),
    array[v_from.account, v_to.account], array[v_from.token, v_to.token])
  from (values (v_from, v_to), (v_to, v_from)) pair (giver, taker)
  where (
    select num_nonnulls(p.currency, p.local_currency) > 0
      and dibs.lacks_currency((pair.taker).account, (pair.taker).token, p.currency is not null, p.local_currency is not null)
    from dibs.position p where p.account = (pair.giver).account and p.token = (pair.giver).token);

  v_out := row(
    null, null, null, p_date, v_from.account, v_from.token, 'transfer_out', p_quantity, null, null, 0, 0, p_key, null, null,
    p_reason, null, null, null, nullif(p_memo, ''));
  v_in := row(
    null, null, null, p_date, v_to.account, v_to.token, 'transfer_in', p_received, null, null, 0, 0, p_key, null, null,
    p_reason, null, null, null, v_out.memo);
  if p_key is not null then
    select r.id, r.voided into id, voided from dibs.repeated_transfer(v_out, v_in) r;
  end if;

  created := id is null;
  if created then
    perform set_config('dibs.posting', 'on', true);
    v_local_zero := case when dibs.match_positions(v_from, v_to) then 0 end;
    v_out.local_unit_price := v_local_zero;
    v_in.local_unit_price := v_local_zero;
    v_out.date := coalesce(p_date, greatest(
      (clock_timestamp() at time zone 'UTC')::date,
      (dibs.latest_balance(v_from.account, v_from.token)).date, (dibs.latest_balance(v_to.account, v_to.token)).date));
    v_in.date := v_out.date;
    v_out.id := nextval('dibs.transaction_id_seq');
    v_in.id := nextval('dibs.transaction_id_seq');
    id := v_out.id;
    voided := false;

    -- Each side fills in its cost as it is counted.
    insert into dibs.transfer_side values
      (v_out.id, v_in.id, v_out.account, v_out.token, v_out.date, 0, v_local_zero),
      (v_in.id, v_out.id, v_in.account, v_in.token, v_in.date, 0, v_local_zero);
    v_sent := dibs.post_to_position(array[v_out], null, null);
    v_arrived := dibs.post_to_position(array[v_in], null, null);
    if coalesce((v_sent.backdated).date, (v_arrived.backdated).date) is null then
      from_balance := v_sent.balances[1];
      to_balance := v_arrived.balances[1];
    else
      perform dibs.recompute(array[
        row(v_out.account, v_out.token, v_out.date, v_out.id, v_out.id),
        row(v_in.account, v_in.token, v_in.date, v_in.id, v_in.id)]::dibs.change[]);
    end if;
    perform set_config('dibs.posting', '', true);
  end if;

  if from_balance.date is null then
    from_balance := dibs.latest_balance(v_from.account, v_from.token);
    to_balance := dibs.latest_balance(v_to.account, v_to.token);
  end if;
  select s.cost, s.local_cost into cost, local_cost from dibs.transfer_side s where s.id = post_transfer.id;
end $$;

call dibs.pin_plans('post_transfer');
