-- Posting many transactions at once. This does the work of the journal's triggers in memory, and
-- writes each table once for each position. Callers have checked each item's own values.

-- Takes one position's items, in order, with their ids. Those that repeat a key have a null id.
-- Returns the balance after each. From a backdated one on, the items are only stored, and the caller
-- must give `backdated` to dibs.recompute.
-- A refusal names its item, by p_field and its place among p_places.
create or replace function dibs.post_to_position(
  p_items dibs.transaction[], p_field text, p_places bigint[], out balances dibs.balance[], out backdated dibs.change)
language plpgsql as $$
declare
  v_item integer := 0;
  t dibs.transaction := p_items[1];
  v_now constant timestamptz := clock_timestamp();
  v_today constant date := v_now at time zone 'UTC';
  v_has_local_prices boolean;
  v_place bigint;
  b dibs.balance;
  v_latest date;
  v_rows dibs.transaction[];
  v_days dibs.balance[];
  v_checkpoints dibs.balance[];
  v_first_backdated bigint;
  v_count integer := 0;
begin
  if current_setting('transaction_isolation') <> 'read committed' then
    perform dibs.check_view_is_current(t.account, t.token);
  end if;
  select * into b from dibs.balance where account = t.account and token = t.token order by date desc limit 1;
  select place into v_place from dibs.transaction where account = t.account and token = t.token order by place desc limit 1;
  if v_place is null then
    update dibs.position set has_local_prices = coalesce(t.local_unit_price, t.local_total) is not null
    where account = t.account and token = t.token;
  end if;
  if b.date is null then
    b := dibs.empty_balance(t.account, t.token);
  end if;
  v_has_local_prices := b.local_cost is not null;
  v_latest := b.date;

  foreach t in array p_items loop
    v_item := v_item + 1;
    if t.id is not null then
      if t.unit_price is null or t.local_total is not null or t.side not in ('buy', 'sell') then
        t := dibs.with_prices(t, v_has_local_prices);
      end if;
      -- A currency that is spelt as the position has it needs no more work.
      if t.currency <> coalesce(b.currency, '') or t.local_currency <> coalesce(b.local_currency, '') then
        t.currency := dibs.currency_name('currency', t.currency);
        t.local_currency := dibs.currency_name('localCurrency', t.local_currency);
        if t.currency <> coalesce(b.currency, '') or t.local_currency <> coalesce(b.local_currency, '') then
          perform dibs.give_currencies(t.account, t.token, t.currency, t.local_currency);
          b.currency := coalesce(b.currency, t.currency);
          b.local_currency := coalesce(b.local_currency, t.local_currency);
        end if;
      end if;
      v_place := coalesce(v_place, 0) + 1;
      t.place := v_place;
      t.posted_at := v_now;
      if t.date is null then
        t.date := greatest(v_today, v_latest);
      elsif t.date not between date '0001-01-01' and v_today + 1 then
        perform dibs.refuse_date(t.date, v_today);
      end if;

      if t.date < v_latest then
        if t.reason is null then
          perform dibs.refuse_backdated(t.account, t.token, t.date, v_latest);
        end if;
        v_first_backdated := coalesce(v_first_backdated, t.id);
        if backdated.date is null or t.date < backdated.date then
          backdated := row(t.account, t.token, t.date, t.id, v_first_backdated);
        end if;
      else
        v_latest := t.date;
      end if;

      if v_first_backdated is null then
        if t.date > b.date then
          v_days := array_append(v_days, b);
        end if;
        b.date := t.date;
        b.last_place := v_place;
        b := case when t.ratio is null and not dibs.is_transfer(t.side)
          then dibs.next_balance(
            b, t.side, t.quantity, coalesce(t.total, t.quantity * t.unit_price),
            coalesce(t.local_total, t.quantity * t.local_unit_price), t.fee, t.local_fee)
          else dibs.next_derived_balance(b, t.id, t.side, t.quantity, t.ratio) end;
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

  insert into dibs.transaction select * from unnest(v_rows);
  -- The day that was the latest is rewritten in any case, as by dibs.update_balances.
  insert into dibs.balance
  select account, token, date, amount, mean_price, cost, realized_gain, local_mean_price, local_cost, local_realized_gain,
    last_place, b.currency, b.local_currency
  from unnest(array_append(v_days, b))
  on conflict (account, token, date) do update
  set (amount, mean_price, cost, realized_gain, local_mean_price, local_cost, local_realized_gain, last_place) = (
    excluded.amount, excluded.mean_price, excluded.cost, excluded.realized_gain, excluded.local_mean_price,
    excluded.local_cost, excluded.local_realized_gain, excluded.last_place);
  if v_checkpoints is not null then
    insert into dibs.balance_checkpoint select * from unnest(v_checkpoints) on conflict do nothing;
  end if;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  perform dibs.refuse_item(p_field, p_places[v_item], sqlerrm);
end $$;

-- Raises a refusal again, naming its item. The message is the code, a colon and a space, and a detail
-- that starts with the field.
create or replace function dibs.refuse_item(p_field text, p_item bigint, p_message text) returns void
language sql as $$
  select dibs.refuse(split_part(p_message, ': ', 1),
    concat(dibs.item_path(p_field, p_item), substr(p_message, strpos(p_message, ': ') + 2)))
$$;

-- Posts the items in order, and returns a row for each. p_posts has a JSON array for each of their
-- fields. An item with a reason may be backdated. From the first that is, a position that had to be
-- recomputed replies with its balance after the batch.
create or replace function dibs.post_many(p_field text, p_posts jsonb)
returns table (id bigint, created boolean, voided boolean, balance dibs.balance)
language plpgsql as $$
declare
  v_given record;
  v_position record;
  v_posted record;
  v_group record;
  v_repeat record;
  v_first record;
  v_item bigint;
  v_count integer;
  v_ids bigint[];
  v_created boolean[];
  v_voided boolean[];
  v_items bigint[] := '{}';
  v_balances dibs.balance[] := '{}';
  v_may_change dibs.change[];
  v_relabelled dibs.change[];
  v_backdated dibs.change[] := '{}';
  v_first_backdated integer;
  v_recomputed dibs.change[];
  v_names text[];
  v_latest dibs.balance[];
begin
  select * into v_given from jsonb_to_record(p_posts) given (
    accounts text[], tokens text[], sides text[], quantities numeric[], unit_prices numeric[], local_unit_prices numeric[],
    fees numeric[], local_fees numeric[], dates date[], keys text[], totals numeric[], local_totals numeric[], reasons text[],
    currencies text[], local_currencies text[], ratios text[], memos text[]);
  v_count := coalesce(cardinality(v_given.tokens), 0);
  if v_count = 0 then
    return;
  end if;

  -- Every lock comes first, so that batches cannot deadlock. A backdated item counts after the others of its day.
  if num_nonnulls(v_given.reasons, v_given.currencies, v_given.local_currencies) > 0 then
    select array_agg(row(account, token, earliest, 9223372036854775807, null)::dibs.change) filter (where earliest is not null),
      array_agg(dibs.named(account, token)) filter (where dibs.lacks_currency(account, token, gives, gives_local))
    into v_may_change, v_relabelled
    from (
      select coalesce(p.account, 'default') collate "C" as account, p.token collate "C" as token,
        min(p.date) filter (where p.reason is not null) as earliest,
        count(p.currency) > 0 as gives, count(p.local_currency) > 0 as gives_local
      from unnest(v_given.accounts, v_given.tokens, v_given.dates, v_given.reasons, v_given.currencies, v_given.local_currencies)
        p (account, token, date, reason, currency, local_currency)
      group by 1, 2) named;
    perform dibs.lock_positions(v_may_change, v_relabelled, v_given.accounts, v_given.tokens, p_field);
  else
    perform dibs.lock_in_order(v_given.accounts, v_given.tokens, p_field);
  end if;

  v_ids := array(select nextval('dibs.transaction_id_seq') from generate_series(1, v_count));
  v_created := array_fill(true, array[v_count]);
  v_voided := array_fill(false, array[v_count]);
  perform set_config('dibs.posting', 'on', true);
  for v_position in
    select array_agg(p.item order by p.item) as items, bool_or(p.is_repeat) as has_repeats,
      array_agg(row(
        case when not p.is_repeat then p.id end, null, null, p.date, p.account, p.token, p.side, p.quantity, p.unit_price,
        p.local_unit_price, coalesce(p.fee, 0), coalesce(p.local_fee, 0), p.key, p.total, p.local_total, p.reason,
        p.currency, p.local_currency, p.ratio, nullif(p.memo, '')
      )::dibs.transaction order by p.item) as posts
    from (
      select named.*, named.key is not null and (
        row_number() over (partition by named.account, named.token, named.key order by named.item) > 1
        -- As in dibs.repeated_transaction, the range leaves the key's index as the only plan.
        or (select true from dibs.transaction t
            where t.account = named.account and t.token = named.token and t.key between named.key and named.key
            order by t.key limit 1) is not null) as is_repeat
      from (
        select g.*, coalesce(g.given_account, 'default') collate "C" as account
        from (
          select generate_series(1, v_count)::bigint as item, unnest(v_ids) as id, unnest(v_given.accounts) as given_account,
            unnest(v_given.tokens) collate "C" as token, unnest(v_given.sides) as side, unnest(v_given.quantities) as quantity,
            unnest(v_given.unit_prices) as unit_price, unnest(v_given.local_unit_prices) as local_unit_price,
            unnest(v_given.fees) as fee, unnest(v_given.local_fees) as local_fee, unnest(v_given.dates) as date,
            unnest(v_given.keys) collate "C" as key, unnest(v_given.totals) as total, unnest(v_given.local_totals) as local_total,
            unnest(v_given.reasons) as reason, unnest(v_given.currencies) as currency,
            unnest(v_given.local_currencies) as local_currency, unnest(v_given.ratios) as ratio, unnest(v_given.memos) as memo
        ) g) named) p
    group by p.account, p.token order by min(p.item)
  loop
    v_posted := dibs.post_to_position(v_position.posts, p_field, v_position.items);
    v_balances := v_balances || v_posted.balances;
    if (v_posted.backdated).date is not null then
      v_backdated := v_backdated || v_posted.backdated;
    end if;
    v_items := v_items || v_position.items;

    continue when not v_position.has_repeats;
    for v_repeat in
      select * from (select unnest(v_position.items) as item, unnest(v_position.posts) as post) t where (t.post).id is null
    loop
      v_item := v_repeat.item;
      v_first := dibs.repeated_transaction(v_repeat.post);
      v_ids[v_item] := v_first.id;
      v_created[v_item] := false;
      v_voided[v_item] := v_first.voided;
    end loop;
    v_item := null;
  end loop;

  if cardinality(v_backdated) > 0 then
    v_first_backdated := (select array_position(v_ids, min(c.first_new)) from unnest(v_backdated) c);
    -- Positions with transfers may lead to each other, so they are recomputed together.
    for v_group in
      select array_agg(c order by c.id) as changes, min(c.id) as id from unnest(v_backdated) c
      group by case when not dibs.has_transfers(c.account, c.token) then c.id end order by min(c.id)
    loop
      v_item := array_position(v_ids, v_group.id);
      v_recomputed := v_recomputed || dibs.recompute(v_group.changes);
    end loop;
    v_item := null;
    select array_agg(r.account || E'\n' || r.token), array_agg(dibs.latest_balance(r.account, r.token))
    into v_names, v_latest from unnest(v_recomputed) r;
  end if;
  perform set_config('dibs.posting', '', true);

  return query
    select v_ids[done.item], v_created[done.item], v_voided[done.item], coalesce(
      case when done.item >= v_first_backdated
        then v_latest[array_position(v_names, (done.balance).account || E'\n' || (done.balance).token)] end,
      done.balance)
    from (select unnest(v_items) as item, unnest(v_balances) as balance) done order by done.item;
exception when sqlstate 'DB400' or sqlstate 'DB409' then
  if v_item is null then
    raise;
  end if;
  perform dibs.refuse_item(p_field, v_item, sqlerrm);
end $$;

call dibs.pin_plans('post_many');
