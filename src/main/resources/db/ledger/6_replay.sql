-- Working balances out from the journal: for the rows of an INSERT, and after history has changed.

-- What counts after each of these balances, in one order. A position's ids rise with its places, and a
-- transfer's sender has the lower id, so each cost is known before it is received.
create or replace function dibs.merged_movements(p_from dibs.balance[])
returns table (slot integer, movement dibs.movement) language plpgsql stable as $$
begin
  return query
  select f.slot, m from (select generate_subscripts(p_from, 1) as slot, unnest(p_from) as start) f, dibs.movements_after(f.start) m
  order by m.date, m.id;
end $$;

-- Applies each position's transactions that count after its balance in p_from, and returns its balance
-- at the end of each day, the first one's included. It leaves checkpoints on the way. With p_first_new
-- it applies those of one position that were posted from that place on, and refuses one that is backdated.
create or replace function dibs.replay_journal(p_from dibs.balance[], p_first_new bigint)
returns setof dibs.balance language plpgsql as $$
declare
  v_first constant dibs.balance := p_from[1];
  v_balances dibs.balance[] := p_from;
  v_slot integer := 1;
  b dibs.balance := v_first;
  t record;
begin
  for t in
    (select 1 as slot, m.* from dibs.movement m
     where p_first_new is not null and m.account = v_first.account and m.token = v_first.token and m.place >= p_first_new
     order by m.place)
    union all
    (select 1, m.* from dibs.movements_after(v_first) m where p_first_new is null and cardinality(p_from) = 1)
    union all
    (select merged.slot, (merged.movement).* from dibs.merged_movements(p_from) merged where cardinality(p_from) > 1)
  loop
    if t.slot <> v_slot then
      v_balances[v_slot] := b;
      v_slot := t.slot;
      b := v_balances[v_slot];
    end if;
    if t.date > b.date then
      return next b;
    elsif t.date < b.date then
      perform dibs.refuse_backdated(b.account, b.token, t.date, b.date);
    end if;
    b.date := t.date;

    if not t.voided then
      b := case when t.ratio is null and not dibs.is_transfer(t.side)
        then dibs.next_balance(b, t.side, t.quantity, t.worth, t.local_worth, t.fee, t.local_fee)
        else dibs.next_derived_balance(b, t.id, t.side, t.quantity, t.ratio) end;
    end if;
    b.last_place := t.place;
    if dibs.is_checkpoint(t.place) then
      insert into dibs.balance_checkpoint select b.* on conflict do nothing;
    end if;
  end loop;
  v_balances[v_slot] := b;
  foreach b in array v_balances loop
    return next b;
  end loop;
end $$;

-- Replaces each position's snapshots from the day of its balance in p_from on. The caller holds their
-- locks. That day is rewritten even if a new day leaves it as it was, which is how a caller with an
-- older view of the database learns of the new day.
create or replace function dibs.update_balances(p_from dibs.balance[], p_first_new bigint)
returns void language plpgsql as $$
declare
  b dibs.balance;
begin
  foreach b in array p_from loop
    delete from dibs.balance where account = b.account and token = b.token and date >= coalesce(b.date, '-infinity');
  end loop;
  insert into dibs.balance select * from dibs.replay_journal(p_from, p_first_new);
end $$;

-- Where to start again: the last checkpoint before this date and place or, if p_may_use_day and it is
-- later, the snapshot of the day before.
create or replace function dibs.balance_before(c dibs.change, p_place bigint, p_may_use_day boolean)
returns dibs.balance language plpgsql stable as $$
declare
  v_empty constant dibs.balance := dibs.empty_balance(c.account, c.token);
  b dibs.balance;
begin
  select * into b from (
    (select * from dibs.balance_checkpoint
     where account = c.account and token = c.token and (date, last_place) < (c.date, p_place)
     order by date desc, last_place desc limit 1)
    union all
    (select * from dibs.balance where p_may_use_day and account = c.account and token = c.token and date < c.date
     order by date desc limit 1)) stored
  order by date desc, last_place desc limit 1;
  if not found then
    return v_empty;
  end if;
  b.currency := v_empty.currency;
  b.local_currency := v_empty.local_currency;
  return b;
end $$;

-- A split that was given by its quantity is right only for the amount that was held before it. So this
-- follows that amount both with and without the change, and refuses if the two differ at such a split.
create or replace function dibs.check_splits(c dibs.change)
returns void language plpgsql as $$
declare
  v_from constant dibs.balance := dibs.balance_before(c, (select place from dibs.transaction where id = c.id), false);
  v_with numeric := v_from.amount;
  v_without numeric := v_from.amount;
  t record;
begin
  for t in select m.*, coalesce(m.id >= c.first_new, false) as is_new from dibs.movements_after(v_from) m loop
    if t.side = 'split' and t.ratio is null and not t.voided and not t.is_new and v_with <> v_without then
      perform dibs.refuse('wrong_state', format(
        '%s would change the amount of %s in account %s before the split on %s from %s to %s. That split, transaction %s, '
        'was given by its quantity, so first correct it with its ratio',
        dibs.subject_of(c), c.token, c.account, to_char(t.date, 'YYYY-MM-DD'), trim_scale(v_without), trim_scale(v_with), t.id));
    end if;
    if not t.voided then
      v_with := dibs.amount_after(v_with, t.side, t.quantity, t.ratio);
    end if;
    if t.id = c.id and c.first_new is null then
      select case when v.voided then v_without else dibs.amount_after(v_without, v.side, v.given_quantity, v.ratio) end
      into strict v_without from dibs.transaction_version v where v.transaction_id = c.id order by v.number desc offset 1 limit 1;
    elsif not t.voided and not t.is_new then
      v_without := dibs.amount_after(v_without, t.side, t.quantity, t.ratio);
    end if;
  end loop;
end $$;

-- The field of the request that a refusal of this change starts with.
create or replace function dibs.subject_of(c dibs.change)
returns text language sql stable as $$
  select case when c.first_new is null then 'id ' || c.id else 'date ' || to_char(c.date, 'YYYY-MM-DD') end
$$;

-- After transactions were corrected or backdated: works out the later balances of their positions, and
-- of all that those have since sent to. It returns them all.
create or replace function dibs.recompute(p_changes dibs.change[])
returns dibs.change[] language plpgsql as $$
declare
  -- Callers take these locks beforehand, in one go with their others.
  v_reached constant dibs.change[] := (dibs.lock_positions(p_changes, null)).reached;
  v_left integer := 100000;
  v_meets_a_split boolean := false;
  v_from dibs.balance[];
  v_place bigint;
  c dibs.change;
begin
  foreach c in array coalesce(v_reached, '{}') loop
    v_place := (select place from dibs.transaction where id = c.id);
    select v_left - count(*), v_meets_a_split or count(*) filter (where later.side = 'split') > 0 into v_left, v_meets_a_split
    from (
      select side from dibs.transaction where account = c.account and token = c.token and (date, place) > (c.date, v_place)
      order by date, place limit v_left + 1) later;
    exit when v_left < 0;
    -- The changed position trusts no snapshot, so that a correction can mend one. The others start as
    -- late as they can, since there may be many.
    v_from := array_append(v_from, dibs.balance_before(c, v_place, c.id not in (select p.id from unnest(p_changes) p)));
    delete from dibs.balance_checkpoint
    where account = c.account and token = c.token and (date, last_place) >= (c.date, v_place);
    update dibs.position set revision = revision + 1 where account = c.account and token = c.token;
  end loop;
  if v_reached is null or v_left < 0 then
    perform dibs.refuse('invalid_request', format(
      '%s is further back than a change reaches: 100000 later transactions and 1000 positions, with those that transfers lead to',
      dibs.subject_of(p_changes[1])));
  end if;

  perform dibs.check_splits(p) from unnest(p_changes) p where v_meets_a_split;
  perform dibs.update_balances(v_from, null);
  return v_reached;
end $$;

call dibs.pin_plans('update_balances', 'recompute');
