-- Wakes the claims that wait in other instances. It is only a hint, since they also poll. NOTIFY makes
-- commits take turns, so it is sent only for a queue that an instance says it is watching. It says so
-- with a lock, which needs no write and ends with its connection.

-- Queues share 256 locks, so that no transaction can fill the lock table.
create or replace function dibs.watch_key(p_queue text) returns bigint
language sql immutable as $$ select dibs.lock_key('watch', '') # (hashtext(p_queue collate "C") & 255) $$;

-- For a session that listens on the channel dibs_work. A lock that it cannot get is another
-- listener's, whose notifications reach all, or an open enqueue's, and is asked for again soon.
create or replace function dibs.watch_queues(p_queues text[], p_forget_others boolean) returns void
language plpgsql as $$
begin
  if p_forget_others then
    perform pg_advisory_unlock_all();
  end if;
  -- A caller's transaction that has notified cannot be prepared for a two-phase commit.
  if current_setting('max_prepared_transactions') = '0' then
    perform pg_try_advisory_lock(key) from (select distinct dibs.watch_key(unnest(p_queues)) as key) watched;
  end if;
end $$;

-- Says whether any of the queues is watched.
create or replace function dibs.announce(p_queues text[]) returns boolean
language plpgsql as $$
declare
  v_queue text;
  v_watched boolean := false;
begin
  if p_queues[1] = all (p_queues) then
    p_queues := p_queues[1:1];
  else
    p_queues := array(select distinct unnest(p_queues));
  end if;
  foreach v_queue in array p_queues loop
    -- Once a stalled listener had filled PostgreSQL's queue, NOTIFY would fail the enqueue.
    if not pg_try_advisory_xact_lock_shared(dibs.watch_key(v_queue)) and pg_notification_queue_usage() < 0.01 then
      perform pg_notify('dibs_work', v_queue);
      v_watched := true;
    end if;
  end loop;
  return v_watched;
end $$;
