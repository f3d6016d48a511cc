-- How a claim ends. Deleting its row under the matching token is the fence: of all the calls that
-- race to end one claim, exactly one finds the row.

create or replace function dibs.refuse_lost_claim() returns void
language sql as $$ select dibs.refuse('claim_lost', 'receipt no longer holds its job') $$;

-- The one statement that completes jobs: those of the receipts that hold a job with an owner, or one
-- with none. Returns their subscripts in the arrays, and their queues.
create or replace function dibs.complete_held(p_ids bigint[], p_tokens uuid[], p_results text[], p_owned boolean,
  out subscripts integer[], out queues text[])
language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_lanes text[];
begin
  with held as (
    -- In the order of their ids, so that calls which share jobs do not deadlock.
    delete from dibs.claim c using (
      select unnest(p_ids) as id, unnest(p_tokens) as token, unnest(p_results) as result, generate_series(1, cardinality(p_ids)) as nth
      order by id, nth offset 0) given
    where c.job_id between given.id and given.id and c.token = given.token and (c.owner is not null) = p_owned
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.token, c.executor, c.started_at,
      c.progress, given.result, given.nth),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result, progress)
    select job_id, v_now, attempt, attempts_forgiven, 'completed', queue, owner, token, executor, started_at, result, progress
    from held)
  select coalesce(array_agg(nth), '{}'), array_agg(queue), array_agg(lane) filter (where lane is not null)
  into subscripts, queues, v_lanes from held;
  if v_lanes is not null then
    perform dibs.touch_lanes(v_lanes, p_only_freed => true);
  end if;
end $$;

create or replace function dibs.has_kept_effects(p_ids bigint[]) returns boolean
language plpgsql as $$
begin
  return exists (select from dibs.checkpoint_effects k where k.job_id = any (p_ids));
end $$;

-- For each receipt, in order: 'completed' by this call, 'replayed', or 'lost'. `queues` has the
-- queue of each job that it completed, in no order. The caller must make the effects that their
-- checkpoints have kept, which are looked for only once no checkpoint can be added.
create or replace function dibs.complete_claims(
  p_ids bigint[], p_tokens uuid[], p_results text[], out outcomes text[], out queues text[], out has_kept_effects boolean)
language plpgsql as $$
declare
  v_ended record := dibs.complete_held(p_ids, p_tokens, p_results, false);
  v_done integer[] := v_ended.subscripts;
  v_owned integer[];
  v_owners bigint[];
begin
  queues := v_ended.queues;
  if cardinality(v_done) = cardinality(p_ids) then
    outcomes := array_fill('completed'::text, array[cardinality(p_ids)]);
    has_kept_effects := dibs.has_kept_effects(p_ids);
    return;
  end if;

  v_owners := array(select distinct c.owner from dibs.claim c where c.job_id = any (p_ids) and c.owner is not null);
  if cardinality(v_owners) > 0 then
    perform dibs.owner_lock(v_owners, false);
    perform dibs.owner_jobs_completing(p_ids, p_tokens);
    v_ended := dibs.complete_held(p_ids, p_tokens, p_results, true);
    v_owned := v_ended.subscripts;
    queues := queues || v_ended.queues;
    if cardinality(v_owned) > 0 then
      perform dibs.owner_jobs_ended(array(select p_ids[nth] from unnest(v_owned) nth));
    end if;
    v_done := v_done || v_owned;
  end if;

  has_kept_effects := dibs.has_kept_effects(p_ids);
  outcomes := array(
    select case
      when given.nth = any (v_done) then 'completed'
      when given.token = (select e.token from dibs.ended e where e.job_id = given.id) then 'replayed'
      else 'lost'
    end
    from unnest(p_ids, p_tokens) with ordinality given (id, token, nth));
end $$;

call dibs.pin_plans('complete_claims');
