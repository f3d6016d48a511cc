-- What its key means for a job that is about to be tried again. Only keys that let go matter here.
--
-- A job that was enqueued with `replace` is superseded once a newer job that is not cancelled has taken
-- its key. Two events can make that true of a waiting job: the key is taken, or the job goes back to
-- waiting. Both lock the key's row first, so whichever commits second sees the other.

-- Locks the keys of those of the jobs whose retry depends on one, in the order that enqueues take keys.
-- It writes each row, so that an enqueue under an older snapshot fails rather than misses the retry.
create or replace function dibs.lock_keys_of(p_ids bigint[]) returns void
language plpgsql as $$
declare
  v_job record;
begin
  for v_job in
    select distinct j.queue, j.key from dibs.job j
    where j.id = any (p_ids) and (j.key_until = 'ended' or j.key_until = 'started' and j.replaces) order by j.queue, j.key
  loop
    update dibs.job_key k set job_id = k.job_id
    where k.queue = v_job.queue and k.key = v_job.key and k.period_start = '-infinity' and k.period_end = 'infinity';
  end loop;
end $$;

-- For reaping, which must not wait: locks the job's key if giving it back needs that, or else says false.
create or replace function dibs.try_lock_key_of(p_id bigint) returns boolean
language plpgsql as $$
begin
  return not exists (
    select from dibs.job j join dibs.job_key k on (k.queue, k.key, k.period_start, k.period_end) = (j.queue, j.key, '-infinity', 'infinity')
    where j.id = p_id and j.key_until = 'started' and j.replaces and not exists (
      select from dibs.job_key free
      where (free.queue, free.key, free.period_start, free.period_end) = (j.queue, j.key, '-infinity', 'infinity')
      for no key update skip locked));
end $$;

-- The latest job to take a key that has no period, unless that is pruned.
create or replace function dibs.holder_of(p_queue text, p_key text) returns bigint
language plpgsql stable as $$
begin
  return (
    select k.job_id from dibs.job_key k
    where k.queue = p_queue and k.key = p_key and k.period_start = '-infinity' and k.period_end = 'infinity');
end $$;

-- The waiting or running job that keeps this one from being retried under `keyUntil: ended`, if there is one.
create or replace function dibs.unfinished_holder(p_id bigint) returns bigint
language plpgsql stable as $$
begin
  return (
    select holder.id from dibs.job j, lateral (select * from dibs.job h where h.id = dibs.holder_of(j.queue, j.key) offset 0) holder
    where j.id = p_id and j.key_until = 'ended' and holder.id <> p_id and dibs.state_of(holder.id) in ('waiting', 'running'));
end $$;

-- A newer job that has taken this one's key and is not cancelled, if this one was enqueued with `replace`.
create or replace function dibs.newer_holder(p_id bigint) returns bigint
language plpgsql stable as $$
begin
  return (
    select coalesce(
      (select f.superseded_by from dibs.former_holder f where f.job_id = p_id),
      (select id from dibs.holder_of(j.queue, j.key) id where id > p_id and dibs.state_of(id) <> 'cancelled'),
      (select f.job_id from dibs.former_holder f
       where f.queue = j.queue and f.key = j.key and f.job_id > p_id and f.superseded_by is null
         and dibs.state_of(f.job_id) <> 'cancelled'
       order by f.job_id desc limit 1))
    from dibs.job j where j.id = p_id and j.replaces and j.key_until is not null);
end $$;

-- Whether a retry would end the job as superseded. One with checkpoints has done part of its work, so it may finish.
create or replace function dibs.is_superseded(p_id bigint, p_fresh boolean) returns boolean
language plpgsql stable as $$
begin
  return (p_fresh or (select j.checkpoint_count from dibs.job j where j.id = p_id) is null)
    and dibs.newer_holder(p_id) is not null;
end $$;

-- Cancels the job in favour of a newer one if it is waiting and has no checkpoints, and says whether it did.
create or replace function dibs.supersede(p_id bigint, p_newer bigint) returns boolean
language plpgsql as $$
begin
  -- A job that is changed gets a new row, which a wait for the old one does not find.
  loop
    perform from dibs.ready r where r.job_id = p_id for update;
    exit when found;
    if dibs.state_of(p_id) <> 'waiting' or not exists (select from dibs.job j where j.id = p_id) then
      return false;
    end if;
  end loop;
  if (select j.checkpoint_count from dibs.job j where j.id = p_id) is not null then
    return false;
  end if;
  perform dibs.cancel_jobs(array[p_id]);
  update dibs.ended e set error = format('superseded by job %s, which took its key', p_newer) where e.job_id = p_id;
  return true;
end $$;

-- Called as a key passes from one job to another.
create or replace function dibs.key_passed(p_from bigint, p_to bigint, p_queue text, p_key text) returns void
language plpgsql as $$
declare
  v_replaces constant boolean := (select j.replaces from dibs.job j where j.id = p_from);
begin
  if v_replaces or exists (select from dibs.former_holder f where f.queue = p_queue and f.key = p_key and f.superseded_by is null) then
    insert into dibs.former_holder (job_id, queue, key) values (p_from, p_queue, p_key) on conflict do nothing;
  end if;
  if v_replaces and p_from < p_to then
    perform dibs.supersede(p_from, p_to);
  end if;
end $$;

-- For jobs that have just gone back to waiting: cancels those that are superseded, and returns them.
create or replace function dibs.cancel_superseded(p_ids bigint[]) returns bigint[]
language plpgsql as $$
declare
  v_job record;
  v_newer bigint;
  v_cancelled bigint[] := '{}';
begin
  for v_job in
    select j.id, j.queue, j.key from dibs.job j
    where j.id = any (p_ids) and j.replaces and j.key_until is not null order by j.queue, j.key, j.id desc
  loop
    perform dibs.lock_keys_of(array[v_job.id]);
    if dibs.newer_holder(v_job.id) is null then
      -- Any newer holder is cancelled. The key's row must name this job again, for the next taker to find it.
      perform dibs.contest_key(v_job.id, v_job.queue, v_job.key, null, null, false, p_from_older => true);
    end if;
    -- Asked again, since there may have been no row to lock until the contest met a new holder.
    v_newer := dibs.newer_holder(v_job.id);
    if v_newer is not null and dibs.supersede(v_job.id, v_newer) then
      v_cancelled := v_cancelled || v_job.id;
    end if;
  end loop;
  return v_cancelled;
end $$;

-- For ended jobs that are about to be retried by hand, and returns those that must be left out. One that
-- holds its key until it ends takes it back, and of several with one key only the first can. One that held
-- its key until it started has let go for good.
create or replace function dibs.retake_keys(p_ids bigint[], p_fresh boolean) returns bigint[]
language plpgsql as $$
declare
  v_job record;
  v_taken text[];
  v_left_out bigint[] := '{}';
begin
  perform dibs.lock_keys_of(p_ids);
  for v_job in
    select j.id, j.queue, j.key, j.key_until from dibs.job j
    where j.id = any (p_ids) and j.key_until is not null
    order by j.queue, j.key, case when j.replaces then -j.id else j.id end
  loop
    if v_job.key_until = 'started' then
      update dibs.job j set was_claimed = true where j.id = v_job.id;
      continue;
    end if;
    if v_taken = array[v_job.queue, v_job.key] or dibs.unfinished_holder(v_job.id) is not null then
      v_left_out := v_left_out || v_job.id;
    elsif not dibs.is_superseded(v_job.id, p_fresh) then
      perform dibs.contest_key(v_job.id, v_job.queue, v_job.key, null, null, false);
      -- Asked again, since there may have been no row to lock until the contest met a new holder.
      if dibs.unfinished_holder(v_job.id) is null then
        v_taken := array[v_job.queue, v_job.key];
      else
        v_left_out := v_left_out || v_job.id;
      end if;
    end if;
  end loop;
  return v_left_out;
end $$;

-- Before ended jobs are pruned: each that was not cancelled supersedes its key's older holders for good.
create or replace function dibs.remember_superseding(p_ids bigint[]) returns void
language plpgsql as $$
declare
  v_job record;
begin
  if not exists (select from dibs.former_holder f where f.superseded_by is null) then
    return;
  end if;
  for v_job in
    select j.queue, j.key, max(j.id) as id from dibs.job j
    where j.id = any (p_ids) and j.key is not null and j.period_end is null and dibs.state_of(j.id) in ('completed', 'failed')
    group by j.queue, j.key order by j.queue, j.key
  loop
    update dibs.former_holder f set superseded_by = v_job.id
    where f.queue = v_job.queue and f.key = v_job.key and f.job_id < v_job.id and f.superseded_by is null;
  end loop;
end $$;

call dibs.pin_plans('lock_keys_of', 'cancel_superseded', 'retake_keys');
