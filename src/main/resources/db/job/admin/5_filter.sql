-- Finding the jobs that a filter matches, with bounded work however few match. A filter is a JSON
-- object: see JobFilter. Jobs are walked by id, from just past p_from.

-- The ids of a queue's jobs in one state, in no order; null if there are more than p_limit.
create or replace function dibs.few_in_state(p_queue text, p_state text, p_limit integer) returns bigint[]
language plpgsql stable as $$
declare
  v_ids bigint[];
begin
  if p_state = 'waiting' then
    v_ids := array(
      select r.job_id from dibs.ready r where r.queue = p_queue and r.lane is null
      union all
      (select r.job_id from dibs.ready r where r.queue = p_queue and r.lane is not null order by r.priority desc)
      limit p_limit + 1);
  elsif p_state = 'running' then
    v_ids := array(select c.job_id from dibs.claim c where c.queue = p_queue limit p_limit + 1);
  else
    v_ids := array(
      select e.job_id from dibs.ended e where e.queue = p_queue and e.state = p_state order by e.ended_at limit p_limit + 1);
  end if;
  return case when cardinality(v_ids) <= p_limit then v_ids end;
end $$;

-- The next ids in the index that is likely to pass the fewest jobs in vain.
create or replace function dibs.candidate_jobs(p_filter jsonb, p_from bigint, p_upwards boolean, p_limit integer)
returns bigint[] language plpgsql stable as $$
declare
  v_queue constant text := p_filter ->> 'queue';
  v_state constant text := p_filter ->> 'state';
  v_retrying constant boolean := p_filter ->> 'retrying';
  v_few bigint[];
  v_source text;
begin
  if v_queue is not null and v_state is not null and v_retrying is not true and not p_filter ? 'parent_id' then
    v_few := dibs.few_in_state(v_queue, v_state, p_limit);
  elsif v_queue is null and v_retrying then
    -- Their index is not in the order of ids, but a few are quicker to sort than to find among all that wait.
    v_few := array(
      select r.job_id from dibs.ready r where r.attempts_used > 0 and r.job_id > 0 order by r.queue, r.job_id limit p_limit);
    v_few := case when cardinality(v_few) < p_limit then v_few end;
  end if;
  -- `lead` is the index's first column. With `between`, only that index gives the order.
  v_source := case
    when v_few is not null then 'select true as lead, unnest($3) as id'
    when p_filter ? 'parent_id' then 'select parent_id as lead, id from dibs.job where parent_id between $4 and $4'
    when v_state = 'running' then 'select true as lead, job_id as id from dibs.claim'
    when v_retrying and v_queue is not null
      then 'select queue as lead, job_id as id from dibs.ready where queue between $5 and $5 and attempts_used > 0 and job_id > 0'
    when p_filter ? 'group' then 'select group_name as lead, id from dibs.job where group_name between $6 and $6'
    when v_state in ('failed', 'cancelled')
      then 'select state as lead, job_id as id from dibs.ended where state between $7 and $7 and state <> ''completed'' and job_id > 0'
    when v_queue is not null then 'select queue as lead, id from dibs.job where queue between $5 and $5 and id > 0'
    when v_retrying or v_state = 'waiting' then 'select true as lead, job_id as id from dibs.ready'
    else 'select true as lead, id from dibs.job'
  end;
  execute format(
    'select array(select id from (%1$s) source where id %2$s $1 order by lead %3$s, id %3$s limit $2)',
    v_source, case when p_upwards then '>' else '<' end, case when p_upwards then 'asc' else 'desc' end)
  into v_few
  using p_from, p_limit, v_few, (p_filter ->> 'parent_id')::bigint, v_queue, p_filter ->> 'group', v_state;
  return v_few;
end $$;

-- Those of p_ids that match, in their order. Given a limit, it also stops once it has searched
-- enough text or used a quarter of the statement's time, and then names the last job that it looked at.
-- A filter with an `action` matches only the jobs that the action would change.
create or replace function dibs.matching_jobs(
  p_ids bigint[], p_filter jsonb, p_limit integer, out ids bigint[], out stopped_at bigint)
language plpgsql stable as $$
declare
  c_text_bytes constant integer := 16777216;
  -- Cancelling a workflow's step sets off its undoing, so it counts as this many jobs.
  c_step_weight constant integer := 20;
  v_deadline constant timestamptz := dibs.duty_deadline();
  v_queue constant text := p_filter ->> 'queue';
  v_prefix constant text := p_filter ->> 'prefix';
  v_state constant text := p_filter ->> 'state';
  v_group constant text := p_filter ->> 'group';
  v_executor constant text := p_filter ->> 'executor';
  v_parent_id constant bigint := p_filter ->> 'parent_id';
  v_pattern constant text collate "C" := p_filter ->> 'pattern';
  v_retrying constant boolean := p_filter ->> 'retrying';
  v_created_after constant timestamptz := p_filter ->> 'created_after';
  v_created_before constant timestamptz := p_filter ->> 'created_before';
  v_ended_by constant timestamptz := p_filter ->> 'ended_by';
  v_action constant text := p_filter ->> 'action';
  v_job record;
  v_taken integer := 0;
  v_bytes bigint := 0;
begin
  ids := '{}';
  -- The text is searched in the loop's body: the query runs some rows ahead, and passes on only pointers to large values.
  for v_job in
    select j.id, j.owner, j.payload collate "C" as payload, j.key,
      case when v_pattern is not null then coalesce((select e.error collate "C" from dibs.ended e where e.job_id = j.id), (
        select a.error collate "C" from dibs.attempt a
        where a.job_id = j.id and (select e.state from dibs.ended e where e.job_id = a.job_id) is distinct from 'completed'
        order by a.attempt desc limit 1)) end as error
    from (select unnest(p_ids) as id) given, lateral (select * from dibs.job j where j.id = given.id offset 0) j
    where (v_queue is null or j.queue = v_queue)
      and (v_prefix is null or starts_with(j.queue, v_prefix))
      and (v_group is null or j.group_name = v_group)
      and (v_parent_id is null or j.parent_id = v_parent_id)
      and (v_created_after is null or j.created_at > v_created_after)
      and (v_created_before is null or j.created_at < v_created_before)
      and (v_retrying is null or v_retrying = coalesce((select r.attempts_used > 0 from dibs.ready r where r.job_id = j.id), false))
      -- It waits out its last failure's delay, and not one that a release or an update has set since.
      and (v_action is distinct from 'hasten' or (
        select a.ended_at <= v_ended_by and a.next_run_at > clock_timestamp()
          and a.next_run_at = (select r.due_at from dibs.ready r where r.job_id = j.id)
        from dibs.attempt a where a.job_id = j.id order by a.attempt desc limit 1))
      and (v_state is null and v_action is null or coalesce(
        (select coalesce(e.state = v_state, true) and case v_action
           when 'cancel' then e.state = 'failed'
           when 'retry' then e.state <> 'completed' and e.ended_at <= v_ended_by
             and (e.owner is null or dibs.may_retry(e.job_id, e.owner))
             and (j.key_until is null or dibs.unfinished_holder(j.id) is null)
           else true end
         from dibs.ended e where e.job_id = j.id),
        v_action is distinct from 'retry' and coalesce(
          (select coalesce(v_state = 'running', true) and coalesce(c.executor = v_executor, true)
             and (v_action is null or not c.cancel_requested)
           from dibs.claim c where c.job_id = j.id),
          v_state = 'waiting', true)))
  loop
    if v_pattern is null or v_job.error ~ v_pattern or v_job.key ~ v_pattern or v_job.payload ~ v_pattern then
      ids := array_append(ids, v_job.id);
      v_taken := v_taken + case when v_action = 'cancel' and v_job.owner is not null then c_step_weight else 1 end;
    end if;
    if v_pattern is not null then
      v_bytes := v_bytes + octet_length(v_job.payload) + coalesce(octet_length(v_job.error), 0);
    end if;
    if p_limit is not null and (v_taken >= p_limit or v_bytes > c_text_bytes or clock_timestamp() > v_deadline) then
      stopped_at := v_job.id;
      return;
    end if;
  end loop;
end $$;

-- Up to p_limit matches, and the p_from of the next call, which is null at the end.
create or replace function dibs.find_jobs(
  p_filter jsonb, p_from bigint, p_upwards boolean, p_limit integer, out ids bigint[], out resume_at bigint)
language plpgsql stable as $$
declare
  c_window constant integer := 10000;
  v_candidates constant bigint[] := dibs.candidate_jobs(p_filter, p_from, p_upwards, c_window + 1);
  v_matched constant record := dibs.matching_jobs(v_candidates[:c_window], p_filter, p_limit);
begin
  ids := v_matched.ids;
  resume_at := nullif(coalesce(v_matched.stopped_at, v_candidates[c_window]), v_candidates[cardinality(v_candidates)]);
end $$;

call dibs.pin_plans('find_jobs');
