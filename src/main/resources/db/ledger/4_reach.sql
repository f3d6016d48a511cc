-- Transfers link positions, so a change to one can reach others. This finds and locks them.

create or replace function dibs.named(p_account text, p_token text)
returns dibs.change language sql immutable as $$ select row(p_account, p_token, null, null, null)::dibs.change $$;

create or replace function dibs.has_transfers(p_account text, p_token text)
returns boolean language plpgsql stable as $$
begin
  return (select true from dibs.transfer_side where account = p_account and token = p_token order by date, id limit 1) is not null;
end $$;

-- Each position that these changes reach, with the first point at which they do. Cost flows only
-- forward in time and from sender to receiver; a currency flows both ways through any transfer.
-- Null past 1,000 positions or 100,000 transfers.
--
-- It always goes on from the earliest point still open. Nothing can lead to an earlier one, so each
-- position is read once, even where transfers go round in a circle.
create or replace function dibs.reach(p_changes dibs.change[], p_both_ways boolean)
returns dibs.change[] language plpgsql stable as $$
declare
  v_open dibs.change[] := array(select c from unnest(p_changes) c order by c.date, c.id);
  v_reached dibs.change[] := '{}';
  v_at dibs.change;
  v_next dibs.change[];
  v_left integer := 100000;
begin
  while cardinality(v_open) > 0 loop
    v_at := v_open[1];
    v_open := v_open[2:];
    v_reached := array_append(v_reached, v_at);

    select v_left - count(*), array_agg((
        select row(o.account, o.token, o.date, o.id, null)::dibs.change from dibs.transfer_side o where o.id = s.other_id))
      filter (where (p_both_ways or s.id < s.other_id) and not (select m.voided from dibs.movement m where m.id = s.id))
    into v_left, v_next
    from (
      select * from dibs.transfer_side
      where account = v_at.account and token = v_at.token
        and (date, id) >= (case when p_both_ways then '-infinity' else v_at.date end, coalesce(v_at.id, 0))
      order by date, id limit v_left + 1) s;

    if v_next is not null then
      v_open := array(
        select firsts.c from (
          select distinct on (c.account, c.token) c, c.date, c.id from unnest(v_open || v_next) c
          where (c.account, c.token) not in (select r.account, r.token from unnest(v_reached) r)
          order by c.account, c.token, c.date, c.id) firsts
        order by firsts.date, firsts.id);
    end if;
    if v_left < 0 or cardinality(v_reached) + cardinality(v_open) > 1000 then
      return null;
    end if;
  end loop;
  return v_reached;
end $$;

-- Locks the positions that p_changes reach, those that share a currency with p_relabelled, and any that
-- are named. It returns the first two sets, which no one else can now change.
create or replace function dibs.lock_positions(
  p_changes dibs.change[], p_relabelled dibs.change[], p_accounts text[] default '{}', p_tokens text[] default '{}',
  p_field text default null, out reached dibs.change[], out linked dibs.change[])
language plpgsql as $$
declare
  v_more dibs.change[] := p_changes || p_relabelled;
begin
  if v_more is null then
    perform dibs.lock_in_order(p_accounts, p_tokens, p_field);
    return;
  end if;
  p_accounts := array(select coalesce(named.account, 'default') from unnest(p_accounts, p_tokens) named (account, token));
  while v_more is not null loop
    select p_accounts || array_agg(c.account), p_tokens || array_agg(c.token) into p_accounts, p_tokens from unnest(v_more) c;
    begin
      perform dibs.lock_in_order(p_accounts, p_tokens, p_field);
      reached := dibs.reach(p_changes, false);
      linked := dibs.reach(p_relabelled, true);
      select array_agg(c) into v_more from unnest(reached || linked) c
      where (c.account, c.token) not in (select * from unnest(p_accounts, p_tokens));
      if v_more is not null then
        -- Locking them now would break the order. Leaving the block by an error gives its locks back.
        raise sqlstate 'DB423';
      end if;
    exception when sqlstate 'DB423' then
      continue;
    end;
  end loop;
end $$;

call dibs.pin_plans('has_transfers', 'reach');
