-- Posting many transactions at once. This does the work of the journal's triggers in memory, and
-- writes each table once for each position. Callers have checked each item's own values.

-- Takes one position's items, in order, with their ids. Those that repeat a key have a null id.
-- Returns the balance after each; from a backdated one on, that is the balance after them all.
-- A refusal names its item, by p_field and its place among p_places.
create or replace function dibs.post_to_position(
  p_items dibs.transaction[], p_field text, p_places bigint[], out balances dibs.balance[])
language plpgsql as $$
declare
  v_item integer := 0;
  t dibs.transaction := p_items[1];
  v_now constant timestamptz := clock_timestamp();
  v_today constant date := v_now at time zone 'UTC';
  v_has_local_prices boolean;
  v_place bigint;
  b dibs.balance;
  v_first_day date;
  v_latest date;
  v_rows dibs.transaction[];
  v_days dibs.balance[];
  v_checkpoints dibs.balance[];
  v_earliest dibs.transaction;
  v_earliest_item integer;
  v_first_backdated integer;
  v_count integer := 0;
begin
  select * into b from dibs.balance
  where account = t.account and token = t.token order by date desc limit 1 for no key update;
  select place into v_place from dibs.transaction where account = t.account and token = t.token order by place desc limit 1;
  if v_place is null then
    update dibs.position set has_local_prices = coalesce(t.local_unit_price, t.local_total) is not null
    where account = t.account and token = t.token;
  end if;
  select has_local_prices into v_has_local_prices from dibs.position where account = t.account and token = t.token;
  if b.date is null then
    b := dibs.empty_balance(t.account, t.token, v_has_local_prices);
  end if;
  v_first_day := b.date;
  v_latest := b.date;

  foreach t in array p_items loop
    v_item := v_item + 1;
    if t.id is not null then
      if t.unit_price is null or t.local_total is not null or t.side not in ('buy', 'sell') then
        t := dibs.with_prices(t, v_has_local_prices);
      end if;
      v_place := coalesce(v_place, 0) + 1;
      t.place := v_place;
      t.posted_at := v_now;
      if t.date is null then
        t.date := greatest(v_today, v_latest);
      elsif t.date > v_today + 1 then
        perform dibs.refuse_date(t.date, v_today);
      end if;

      if t.date < v_latest then
        if t.reason is null then
          perform dibs.refuse_backdated(t.account, t.token, t.date, v_latest);
        elsif v_earliest.date is null or t.date < v_earliest.date then
          v_earliest := t;
          v_earliest_item := v_item;
        end if;
        v_first_backdated := coalesce(v_first_backdated, v_item);
      else
        v_latest := t.date;
      end if;

      if v_first_backdated is null then
        if t.date > b.date then
          v_days := array_append(v_days, b);
        end if;
        b.date := t.date;
        b.last_place := v_place;
        b := dibs.next_balance(
          b, t.side, t.quantity, coalesce(t.total, t.quantity * t.unit_price),
          coalesce(t.local_total, t.quantity * t.local_unit_price), t.fee, t.local_fee);
        if dibs.is_checkpoint(v_place) then
          v_checkpoints := array_append(v_checkpoints, b);
        end if;
      elsif (t.local_unit_price is not null) <> v_has_local_prices then
        perform dibs.refuse_local_price(t.account, t.token, v_has_local_prices);
      end if;
      v_count := v_count + 1;
      v_rows[v_count] := t;
    end if;
    balances[v_item] := b;
  end loop;
  if v_count = 0 then
    return;
  end if;

  v_item := v_earliest_item;
  if v_item is not null and dibs.is_out_of_reach(t.account, t.token, v_earliest.date, v_earliest.place) then
    perform dibs.refuse('invalid_request', format(
      'date %s is further back than the 100000 transactions that backdating reaches', to_char(v_earliest.date, 'YYYY-MM-DD')));
  end if;
  insert into dibs.transaction select * from unnest(v_rows);
  -- The latest day is rewritten in any case, as by dibs.update_balances.
  delete from dibs.balance where account = t.account and token = t.token and date >= v_first_day;
  insert into dibs.balance select * from unnest(array_append(v_days, b));
  if v_checkpoints is not null then
    insert into dibs.balance_checkpoint select * from unnest(v_checkpoints) on conflict do nothing;
  end if;

  if v_first_backdated is not null then
    update dibs.position set revision = revision + 1 where account = t.account and token = t.token;
    perform dibs.recompute_from(t.account, t.token, v_earliest.date, v_earliest.place);
    select * into b from dibs.balance where account = t.account and token = t.token order by date desc limit 1;
    for i in v_first_backdated .. cardinality(p_items) loop
      balances[i] := b;
    end loop;
  end if;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if v_item is null then
    raise;
  end if;
  perform dibs.refuse_item(p_field, p_places[v_item], sqlerrm);
end $$;

-- Raises a refusal again, naming its item as p_field[index] unless p_field is null. The message is
-- the code, a colon and a space, and a detail that starts with the field.
create or replace function dibs.refuse_item(p_field text, p_item bigint, p_message text) returns void
language sql as $$
  select dibs.refuse(split_part(p_message, ': ', 1),
    coalesce(p_field || '[' || p_item - 1 || '].', '') || substr(p_message, strpos(p_message, ': ') + 2))
$$;

-- Posts the items in order, and returns a row for each. p_posts has a JSON array for each of their
-- fields. An item with a reason may be backdated.
create or replace function dibs.post_many(p_field text, p_posts jsonb)
returns table (id bigint, created boolean, voided boolean, balance dibs.balance)
language plpgsql as $$
declare
  v_given record;
  v_position record;
  v_posted record;
  v_repeat record;
  v_item bigint;
  v_count integer;
  v_ids bigint[];
  v_created boolean[];
  v_voided boolean[];
  v_items bigint[] := '{}';
  v_balances dibs.balance[] := '{}';
begin
  select * into v_given from jsonb_to_record(p_posts) given (
    accounts text[], tokens text[], sides text[], quantities numeric[], unit_prices numeric[], local_unit_prices numeric[],
    fees numeric[], local_fees numeric[], dates date[], keys text[], totals numeric[], local_totals numeric[], reasons text[]);
  v_count := coalesce(cardinality(v_given.tokens), 0);
  if v_count = 0 then
    return;
  end if;

  -- Every position first, in one order for all callers, so that batches cannot deadlock. The order
  -- ignores letter case because new spellings of one token wait for each other.
  for v_position in
    select min(item) as item, account, token
    from (select item, coalesce(account, 'default') collate "C" as account, token collate "C" as token
          from unnest(v_given.accounts, v_given.tokens) with ordinality as p (account, token, item)) named
    group by account, token
    order by dibs.position_name(account, token) collate "C", min(item)
  loop
    v_item := v_position.item;
    perform dibs.lock_position(v_position.account, v_position.token);
  end loop;
  v_item := null;

  v_ids := array(select nextval('dibs.transaction_id_seq') from generate_series(1, v_count));
  v_created := array_fill(true, array[v_count]);
  v_voided := array_fill(false, array[v_count]);
  perform set_config('dibs.posting', 'on', true);
  for v_position in
    select array_agg(p.item order by p.item) as items, bool_or(p.is_repeat) as has_repeats,
      array_agg(row(
        case when not p.is_repeat then p.id end, null, null, p.date, p.account, p.token, p.side, p.quantity, p.unit_price,
        p.local_unit_price, coalesce(p.fee, 0), coalesce(p.local_fee, 0), p.key, p.total, p.local_total, p.reason
      )::dibs.transaction order by p.item) as posts
    from (
      select named.*, named.key is not null and (
        row_number() over (partition by named.account, named.token, named.key order by named.item) > 1
        -- As in dibs.repeated_transaction, the range leaves the key's index as the only plan.
        or (select true from dibs.transaction t
            where t.account = named.account and t.token = named.token and t.key between named.key and named.key
            order by t.key limit 1) is not null) as is_repeat
      from (
        select g.id, coalesce(g.account, 'default') collate "C" as account, g.token collate "C" as token, g.side, g.quantity,
          g.unit_price, g.local_unit_price, g.fee, g.local_fee, g.date, g.key collate "C" as key, g.total, g.local_total,
          g.reason, g.item
        from unnest(
          v_ids, v_given.accounts, v_given.tokens, v_given.sides, v_given.quantities, v_given.unit_prices,
          v_given.local_unit_prices, v_given.fees, v_given.local_fees, v_given.dates, v_given.keys, v_given.totals,
          v_given.local_totals, v_given.reasons)
          with ordinality g (
            id, account, token, side, quantity, unit_price, local_unit_price, fee, local_fee, date, key, total, local_total,
            reason, item)) named) p
    group by p.account, p.token order by min(p.item)
  loop
    v_balances := v_balances || dibs.post_to_position(v_position.posts, p_field, v_position.items);
    v_items := v_items || v_position.items;

    continue when not v_position.has_repeats;
    for v_repeat in
      select * from rows from (unnest(v_position.items), unnest(v_position.posts)) t (item) where t.id is null
    loop
      v_item := v_repeat.item;
      v_posted := dibs.repeated_transaction(
        v_repeat.account, v_repeat.token, v_repeat.side, v_repeat.quantity, v_repeat.unit_price, v_repeat.local_unit_price,
        v_repeat.fee, v_repeat.local_fee, v_repeat.date, v_repeat.key, v_repeat.total, v_repeat.local_total);
      v_ids[v_item] := v_posted.id;
      v_created[v_item] := false;
      v_voided[v_item] := v_posted.voided;
    end loop;
    v_item := null;
  end loop;
  perform set_config('dibs.posting', '', true);

  return query
    select v_ids[done.item], v_created[done.item], v_voided[done.item], done.balance
    from (select unnest(v_items) as item, unnest(v_balances) as balance) done order by done.item;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if v_item is null then
    raise;
  end if;
  perform dibs.refuse_item(p_field, v_item, sqlerrm);
end $$;

call dibs.pin_plans('post_many');
