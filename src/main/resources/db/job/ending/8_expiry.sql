-- Cancelling the waiting jobs that have expired. Claims pass over such jobs by themselves, so no
-- promise depends on how soon this happens.

-- Cancels those of the jobs that wait and have expired, and returns them.
create or replace function dibs.expire_jobs(p_ids bigint[]) returns bigint[]
language plpgsql as $$
declare
  -- With clock_timestamp() in the condition itself, the plan stays on the primary key.
  v_expired constant bigint[] := array(
    select r.job_id from dibs.ready r where r.job_id = any (p_ids) and r.expires_at <= clock_timestamp() for update);
begin
  if cardinality(v_expired) > 0 then
    perform dibs.cancel_jobs(v_expired);
    update dibs.ended e set expired = true where e.job_id = any (v_expired);
  end if;
  return v_expired;
end $$;

-- For a claim that got nothing, so that a queue is cleared where ticks are rare. It waits for no job,
-- and says whether it cancelled any.
create or replace function dibs.expire_in_queue(p_queue text, p_now timestamptz) returns boolean
language plpgsql as $$
declare
  v_ids constant bigint[] := array(
    select r.job_id from dibs.ready r where r.queue between p_queue and p_queue and r.expires_at <= p_now
    order by r.queue, r.expires_at limit 1000 for update skip locked);
begin
  return cardinality(v_ids) > 0 and cardinality(dibs.expire_jobs(v_ids)) > 0;
end $$;

-- The tick's share, in slices until it is time to commit.
create or replace function dibs.expire_due(out more boolean, out next_due_at timestamptz)
language plpgsql as $$
declare
  c_slice constant integer := 1000;
  v_now constant timestamptz := clock_timestamp();
begin
  for pass in 1..10 loop
    more := c_slice = cardinality(dibs.expire_jobs(array(
      select r.job_id from dibs.ready r where r.expires_at <= v_now order by r.expires_at limit c_slice for update skip locked)));
    exit when not more or clock_timestamp() > dibs.duty_deadline();
  end loop;
  next_due_at := (select r.expires_at from dibs.ready r where r.expires_at is not null order by r.expires_at limit 1);
end $$;

call dibs.pin_plans('expire_jobs', 'expire_due');
