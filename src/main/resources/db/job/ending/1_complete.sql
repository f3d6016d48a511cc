-- How a claim ends. Deleting its row under the matching token is the fence: of all the calls that
-- race to end one claim, exactly one finds the row.

create or replace function dibs.refuse_lost_claim() returns void
language sql as $$ select dibs.refuse('claim_lost', 'receipt no longer holds its job') $$;

-- The one statement that completes jobs, and returns their receipts' subscripts and their queues. It takes those
-- in p_cleared, which the caller has locked or whose owners it has, or with null those that have no owner. Of the
-- receipts that name one job, it looks only at the first.
create or replace function dibs.complete_held(p_ids bigint[], p_tokens uuid[], p_results text[], p_cleared bigint[],
  out subscripts integer[], out queues text[])
language plpgsql as $$
declare
  v_now constant timestamptz := clock_timestamp();
  v_sorted_ids bigint[] := p_ids;
  v_nths integer[] := '{1}';
  v_lanes text[];
begin
  if cardinality(p_ids) <> 1 or p_ids[1] is null then
    select coalesce(array_agg(id), '{}'), array_agg(nth) into v_sorted_ids, v_nths from (
      select * from (select unnest(p_ids) as id, generate_series(1, cardinality(p_ids)) as nth) given
      where id is not null order by id, nth desc) sorted;
  end if;
  -- One index scan takes the jobs in the order of their ids, so calls that share jobs do not deadlock.
  -- width_bucket is a binary search, and finds each job's receipt for less than a join would cost.
  with held as (
    delete from dibs.claim c
    where c.job_id = any (coalesce(p_cleared, v_sorted_ids)) and c.token = p_tokens[v_nths[width_bucket(c.job_id, v_sorted_ids)]]
      and (c.owner is null or p_cleared is not null)
    returning c.job_id, c.attempt, c.attempts_forgiven, c.queue, c.lane, c.owner, c.token, c.executor, c.started_at,
      c.progress, v_nths[width_bucket(c.job_id, v_sorted_ids)] as nth),
  stored as (
    insert into dibs.ended (
      job_id, ended_at, attempts_used, attempts_forgiven, state, queue, owner, token, executor, started_at, result, progress)
    select job_id, v_now, attempt, attempts_forgiven, 'completed', queue, owner, token, executor, started_at, p_results[nth], progress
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

-- Completes what dibs.complete_held leaves: a job with an owner, or one that an earlier, spent receipt also named.
create or replace function dibs.complete_rest(p_ids bigint[], p_tokens uuid[], p_results text[],
  out subscripts integer[], out queues text[])
language plpgsql as $$
declare
  v_held record;
  v_only_held bigint[] := array_fill(null::bigint, array[cardinality(p_ids)]);
  v_nth integer;
  v_owned_ids bigint[];
begin
  select array_agg(c.job_id) as ids, array_agg(given.nth) as nths, array_agg(c.job_id) filter (where c.owner is not null) as owned_ids,
    array_agg(distinct c.owner) filter (where c.owner is not null) as owners
  into v_held from unnest(p_ids, p_tokens) with ordinality given (id, token, nth),
    lateral (select c.job_id, c.owner from dibs.claim c where c.job_id = given.id and c.token = given.token offset 0) c;
  if v_held.ids is null then
    return;
  end if;
  foreach v_nth in array v_held.nths loop
    v_only_held[v_nth] := p_ids[v_nth];
  end loop;
  if v_held.owners is not null then
    perform dibs.owner_lock(v_held.owners, false);
    perform dibs.owner_jobs_completing(p_ids, p_tokens);
  end if;
  select * into subscripts, queues from dibs.complete_held(v_only_held, p_tokens, p_results, v_held.ids);
  v_owned_ids := array(select p_ids[nth] from unnest(subscripts) nth intersect select unnest(v_held.owned_ids));
  if cardinality(v_owned_ids) > 0 then
    perform dibs.owner_jobs_ended(v_owned_ids);
  end if;
end $$;

-- For each receipt, in order: 'completed' by this call, 'replayed', or 'lost'. `queues` has the
-- queue of each job that it completed, in no order. The caller must make the effects that their
-- checkpoints have kept, which are looked for only once no checkpoint can be added.
create or replace function dibs.complete_claims(
  p_ids bigint[], p_tokens uuid[], p_results text[], out outcomes text[], out queues text[], out has_kept_effects boolean)
language plpgsql as $$
declare
  v_plain constant record := dibs.complete_held(p_ids, p_tokens, p_results, null);
  v_rest record;
  v_nth integer;
begin
  queues := v_plain.queues;
  outcomes := array_fill('completed'::text, array[cardinality(p_ids)]);
  if cardinality(v_plain.subscripts) < cardinality(p_ids) then
    v_rest := dibs.complete_rest(p_ids, p_tokens, p_results);
    queues := queues || v_rest.queues;
    for v_nth in select generate_series(1, cardinality(p_ids)) except select unnest(v_plain.subscripts || v_rest.subscripts) loop
      outcomes[v_nth] := case
        when p_tokens[v_nth] = (select e.token from dibs.ended e where e.job_id = p_ids[v_nth]) then 'replayed' else 'lost' end;
    end loop;
  end if;
  has_kept_effects := dibs.has_kept_effects(p_ids);
end $$;

call dibs.pin_plans('complete_claims');
