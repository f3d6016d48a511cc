-- Positions: their spelling, their creation and their locks.

-- The database's own locale may know no letters beyond ASCII, so a Unicode one is preferred.
create or replace function dibs.unicode_collation()
returns text language sql stable as $$
  select format('pg_catalog.%I', name)
  from unnest(array['und-x-icu', 'pg_c_utf8', 'C.utf8', 'en_US.utf8', 'en_US.UTF-8', 'default'])
    with ordinality as preferred (name, rank)
  where to_regcollation(format('pg_catalog.%I', name)) is not null
  order by rank limit 1
$$;

-- The same text for all spellings of a position that differ only in the token's letter case.
create or replace function dibs.position_name(p_account text, p_token text)
returns text language plpgsql stable as $$
declare
  v_folded text := lower(p_token collate "C");
begin
  if v_folded ~ '[^\x01-\x7f]' then
    execute format('select lower(upper($1 collate %s))', dibs.unicode_collation()) into v_folded using v_folded;
  end if;
  return p_account || E'\n' || v_folded;
end $$;

-- Why this token is refused, if it differs only in letter case from one that the account holds.
create or replace function dibs.spelling_fault(p_account text, p_token text)
returns text language plpgsql stable as $$
declare
  v_name constant text := dibs.position_name(p_account, p_token);
begin
  return (
    select format('token "%s" differs only in letter case from "%s", which account %s holds', p_token, token, p_account)
    from dibs.position where folded_name = v_name and token <> p_token);
end $$;

-- Locks a position until the transaction ends, and creates it if it is new. p_path is where the
-- request has its token.
create or replace function dibs.lock_position(p_account text, p_token text, p_path text default null)
returns void language plpgsql as $$
declare
  v_fault text;
begin
  loop
    perform from dibs.position where account = p_account and token = p_token for no key update;
    exit when found;

    perform dibs.check_name('account', coalesce(p_account, '')), dibs.check_name('token', coalesce(p_token, ''));
    -- Waits for whoever is creating the same position, in any spelling. A row of our own is
    -- as good as a lock.
    insert into dibs.position (account, token, folded_name)
    values (p_account, p_token, dibs.position_name(p_account, p_token))
    on conflict do nothing;
    exit when found;
    v_fault := dibs.spelling_fault(p_account, p_token);
    if v_fault is not null then
      perform dibs.refuse('invalid_request', concat(p_path, v_fault));
    end if;
  end loop;
end $$;

-- Where a request has this item, as in `transactions[3].`, or null if p_field is.
create or replace function dibs.item_path(p_field text, p_item bigint) returns text
language sql stable as $$ select p_field || '[' || p_item - 1 || '].' $$;

-- Takes the locks in one order for all callers, so that they cannot deadlock. The order ignores letter
-- case because new spellings of one token wait for each other.
create or replace function dibs.lock_in_order(p_accounts text[], p_tokens text[], p_field text)
returns void language plpgsql as $$
declare
  p record;
begin
  for p in
    select coalesce(account, 'default') collate "C" as account, token collate "C" as token, min(item) as item
    from (select unnest(p_accounts) as account, unnest(p_tokens) as token, generate_subscripts(p_tokens, 1) as item) named
    group by 1, 2
    order by dibs.position_name(coalesce(account, 'default') collate "C", token collate "C") collate "C", 3
  loop
    perform dibs.lock_position(p.account, p.token, dibs.item_path(p_field, p.item));
  end loop;
end $$;

call dibs.pin_plans('spelling_fault', 'lock_position');
