-- A queue's policy: its defaults, and the locks that make a change bind every later claim.

create or replace function dibs.policy(p_queue text)
returns table (
  lease_ms bigint, max_attempts integer, backoff_initial_ms bigint, backoff_max_ms bigint,
  job_order text, paused boolean, concurrency integer, executor_concurrency integer,
  group_concurrency integer, fifo boolean, fifo_on_failure text, rate_count integer,
  rate_per_ms bigint, retention_ms bigint, has_lanes boolean)
language sql stable as $$
  select coalesce(q.lease_ms, 600000), coalesce(q.max_attempts, 5),
    coalesce(q.backoff_initial_ms, least(1000, q.backoff_max_ms)),
    coalesce(q.backoff_max_ms, greatest(3600000, q.backoff_initial_ms)),
    coalesce(q.job_order, 'oldest'), coalesce(q.paused, false), q.concurrency, q.executor_concurrency,
    q.group_concurrency, coalesce(q.fifo, false), coalesce(q.fifo_on_failure, 'hold'), q.rate_count,
    q.rate_per_ms, coalesce(q.retention_ms, 604800000),
    coalesce(q.fifo, false) or q.group_concurrency is not null or coalesce(q.job_order = 'fair', false)
  from (select) always left join dibs.queue q on q.name = p_queue
$$;

-- The key of a transaction-level advisory lock. A claim takes them in the order policy, executor,
-- queue, and once it has them waits for nothing else.
create or replace function dibs.lock_key(p_kind text, p_name text) returns bigint
language sql immutable as $$ select hashtextextended(('dibs ' || p_kind || ' ' || p_name) collate "C", 0) $$;

-- p_changes maps columns of dibs.queue to their new values. Columns that it lacks stay as they are.
create or replace function dibs.set_queue(p_queue text, p_changes jsonb) returns void
language plpgsql as $$
declare
  v_old dibs.queue;
  v_new dibs.queue;
begin
  -- Every claim shares this lock, so none that read the old policy is still open afterwards.
  perform pg_advisory_xact_lock(dibs.lock_key('policy', p_queue));
  insert into dibs.queue (name) values (p_queue) on conflict do nothing;
  select * into strict v_old from dibs.queue where name = p_queue;
  v_new := jsonb_populate_record(v_old, p_changes);

  delete from dibs.prune_mark m where m.queue = p_queue;
  if v_new.job_order is distinct from 'fair' then
    delete from dibs.lane l where l.lane = dibs.lane_of(p_queue, '');
  end if;

  if not coalesce(v_new.fifo, false) and v_new.group_concurrency is null and v_new.job_order is distinct from 'fair' then
    v_new.lanes_rebuilt_to := null;
  elsif (v_new.fifo, v_new.fifo_on_failure, v_new.group_concurrency, v_new.job_order)
      is distinct from (v_old.fifo, v_old.fifo_on_failure, v_old.group_concurrency, v_old.job_order) then
    v_new.lanes_rebuilt_to := dibs.lane_of(p_queue, '');
  end if;

  update dibs.queue set
    lease_ms = v_new.lease_ms, max_attempts = v_new.max_attempts,
    backoff_initial_ms = v_new.backoff_initial_ms, backoff_max_ms = v_new.backoff_max_ms,
    job_order = v_new.job_order, paused = v_new.paused, concurrency = v_new.concurrency,
    executor_concurrency = v_new.executor_concurrency, group_concurrency = v_new.group_concurrency,
    fifo = v_new.fifo, fifo_on_failure = v_new.fifo_on_failure, rate_count = v_new.rate_count,
    rate_per_ms = v_new.rate_per_ms, retention_ms = v_new.retention_ms, push_url = v_new.push_url,
    push_secret = v_new.push_secret, push_timeout_ms = v_new.push_timeout_ms, push_ack = v_new.push_ack,
    lanes_rebuilt_to = v_new.lanes_rebuilt_to, on_failed = v_new.on_failed,
    failed_retention_ms = v_new.failed_retention_ms
  where name = p_queue;
end $$;

-- When work that can stop at any point should, so that it commits well within the statement timeout.
create or replace function dibs.duty_deadline() returns timestamptz
language sql stable as $$
  select statement_timestamp() + coalesce(nullif(current_setting('statement_timeout')::interval, '0'), '5 s') / 4
$$;

-- An executor's claims, found from its latest mark. It is inlined into its callers.
create or replace function dibs.held_by(p_executor text)
returns table (job_id bigint, queue text, request text, lease_until timestamptz)
language sql stable as $$
  select held.*
  from (select) always
  left join lateral (
    select m.serial, m.held from dibs.executor_mark m where m.executor = p_executor order by m.serial desc limit 1) mark on true,
  lateral (
    select c.job_id, c.queue, c.request, c.lease_until from dibs.claim c
    where c.executor = p_executor and c.serial > coalesce(mark.serial, -1)
    union all
    -- A job that was claimed again since has a higher serial. The sum keeps the plan on the primary key.
    select c.job_id, c.queue, c.request, c.lease_until from dibs.claim c
    where c.job_id = any (mark.held) and c.serial + 0 <= mark.serial) held
$$;

-- The caller holds the executor's lock exclusively, so none of its claims is uncommitted elsewhere.
create or replace function dibs.mark_executor(p_executor text) returns void
language plpgsql as $$
begin
  with earlier as (
    delete from dibs.executor_mark m where m.ctid = any (array(
      select m.ctid from dibs.executor_mark m
      where m.executor = p_executor and m.serial = (select max(serial) from dibs.executor_mark where executor = p_executor)
      for update skip locked)))
  insert into dibs.executor_mark (serial, marked_at, executor, held)
  select nextval('dibs.claim_serial'), clock_timestamp(), p_executor, array(select c.job_id from dibs.held_by(p_executor) c);
end $$;

-- How many more jobs the executor may hold; null if nothing caps it. Caps count claims, so there is
-- no counter to leak. The count is exact for whoever took the cap's lock in an earlier statement.
create or replace function dibs.executor_room(
  p_queue text, p_executor text, p_max_held integer, p_executor_concurrency integer)
returns integer language plpgsql as $$
begin
  return (
    select least(p_max_held - count(*), p_executor_concurrency - count(*) filter (where c.queue = p_queue))
    from dibs.held_by(p_executor) c);
end $$;

-- The same for the queue's own cap and its rate limit.
create or replace function dibs.queue_room(
  p_queue text, p_concurrency integer, p_rate_count integer, p_rate_per_ms bigint, p_now timestamptz)
returns integer language plpgsql as $$
declare
  v_running integer;
  v_in_window bigint;
begin
  if p_concurrency is not null then
    select count(*) into v_running from dibs.claim c where c.queue = p_queue;
  end if;
  if p_rate_count is not null then
    select dibs.rate_total(p_queue) - r.total_before into v_in_window
    from dibs.rate_log r
    where r.queue = p_queue and r.claimed_at >= p_now - dibs.millis(p_rate_per_ms)
    order by r.claimed_at, r.total_before limit 1;
  end if;
  return least(p_concurrency - v_running, p_rate_count - coalesce(v_in_window, 0));
end $$;

create or replace function dibs.rate_total(p_queue text) returns bigint
language plpgsql as $$
begin
  return coalesce((
    select r.total_before + r.jobs from dibs.rate_log r where r.queue = p_queue
    order by r.claimed_at desc, r.total_before desc limit 1), 0);
end $$;

create or replace function dibs.log_rate(p_queue text, p_jobs integer, p_now timestamptz) returns void
language plpgsql as $$
begin
  -- The log's times must rise with its totals, even if the server's clock is set back.
  insert into dibs.rate_log (queue, claimed_at, total_before, jobs)
  select p_queue, greatest(p_now, max(r.claimed_at) + interval '1 microsecond'), dibs.rate_total(p_queue), p_jobs
  from dibs.rate_log r where r.queue = p_queue;
end $$;

-- Takes jobs that never began out of the rate limit's count of the claim that was made at p_claimed_at.
-- It takes the queue's lock, so it must be the last thing that a call does.
create or replace function dibs.refund_rate(p_queue text, p_claimed_at timestamptz, p_jobs integer) returns void
language plpgsql as $$
begin
  if p_jobs > 0 and p_claimed_at >= clock_timestamp() - (select dibs.millis(p.rate_per_ms) from dibs.policy(p_queue) p) then
    perform pg_advisory_xact_lock(dibs.lock_key('queue', p_queue));
    update dibs.rate_log r set jobs = r.jobs - p_jobs where r.queue = p_queue and r.claimed_at = p_claimed_at and r.jobs >= p_jobs;
    if found then
      update dibs.rate_log r set total_before = r.total_before - p_jobs where r.queue = p_queue and r.claimed_at > p_claimed_at;
    end if;
  end if;
end $$;
