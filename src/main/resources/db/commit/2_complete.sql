-- Makes the effects of jobs that have just completed: p_effects[n], as for dibs.post_with_jobs, belongs
-- to p_ids[n]. They are made as one, so that positions and keys are each locked in their order. The
-- ids are kept with each job, so that a repeat can answer the same.
create or replace function dibs.make_effects(p_ids bigint[], p_effects jsonb[]) returns void
language plpgsql as $$
declare
  v_post_parents bigint[] := '{}';
  v_job_parents bigint[] := '{}';
  v_job_posts integer[] := '{}';
  v_effects jsonb;
  v_made record;
begin
  for nth in 1 .. cardinality(p_ids) loop
    v_effects := p_effects[nth];
    v_job_posts := v_job_posts || array(
      select case when post = '0' then 0 else post::integer + cardinality(v_post_parents) end
      from jsonb_array_elements_text(v_effects -> 'job_posts') post);
    v_job_parents := v_job_parents || array_fill(p_ids[nth], array[coalesce(jsonb_array_length(v_effects -> 'job_posts'), 0)]);
    v_post_parents := v_post_parents || array_fill(p_ids[nth], array[coalesce(jsonb_array_length(v_effects #> '{posts,tokens}'), 0)]);
  end loop;
  v_made := dibs.post_with_jobs('post', jsonb_build_object(
    'posts', dibs.join_effects(p_effects, 'posts', 'tokens'),
    'jobs', dibs.join_effects(p_effects, 'jobs', 'queues') || jsonb_build_object('parent_ids', v_job_parents),
    'job_posts', v_job_posts));
  perform dibs.record_effects(v_job_parents, v_made.job_ids, v_post_parents, v_made.ids);
end $$;

create or replace function dibs.record_effects(
  p_job_parents bigint[], p_enqueued bigint[], p_post_parents bigint[], p_posted bigint[])
returns void language plpgsql as $$
begin
  update dibs.ended e set enqueued = made.enqueued, posted = made.posted
  from (
    select parent, array_agg(id) filter (where not is_post) as enqueued, array_agg(id) filter (where is_post) as posted
    from (
      select *, false from unnest(p_job_parents, p_enqueued)
      union all
      select *, true from unnest(p_post_parents, p_posted)) each (parent, id, is_post)
    where id is not null group by parent) made
  where e.job_id between made.parent and made.parent;
end $$;

-- Removes and returns what the checkpoints of these jobs have kept, in the order that it was stored.
create or replace function dibs.take_kept_effects(p_ids bigint[], p_outcomes text[], out ids bigint[], out effects jsonb[])
language plpgsql as $$
begin
  with kept as (
    delete from dibs.checkpoint_effects k
    where k.job_id = any (array(select id from unnest(p_ids, p_outcomes) given (id, outcome) where outcome = 'completed'))
    returning k.*)
  select array_agg(k.job_id order by k.job_id, k.checkpoint_no), array_agg(k.effects order by k.job_id, k.checkpoint_no) into ids, effects from kept k;
end $$;

create or replace function dibs.effects_of(p_id bigint, out enqueued bigint[], out posted bigint[])
language plpgsql as $$
begin
  select e.enqueued, e.posted into enqueued, posted from dibs.ended e where e.job_id = p_id;
end $$;

call dibs.pin_plans('record_effects', 'take_kept_effects', 'effects_of');

-- Completes jobs, with outcomes as for dibs.complete_claims. A lost claim is refused unless p_may_lose.
-- Each job's kept effects commit with it, and then p_effects with the first. `enqueued` and `posted`
-- have each job's ids joined by commas, and are null where no job can have any.
create or replace function dibs.complete_and_follow_up(
  p_ids bigint[], p_tokens uuid[], p_results text[], p_may_lose boolean, p_effects jsonb,
  out outcomes text[], out enqueued text[], out posted text[], out completed_queues text[])
language plpgsql as $$
declare
  v_done record;
  v_parents bigint[];
  v_effects jsonb[];
begin
  -- First, so that the step's ending finds them in its workflow.
  if p_effects ? 'spawn' then
    perform dibs.spawn_steps(p_ids[1], p_tokens[1], p_effects -> 'spawn');
  end if;
  v_done := dibs.complete_claims(p_ids, p_tokens, p_results);
  outcomes := v_done.outcomes;
  completed_queues := v_done.queues;
  if not p_may_lose and 'lost' = any (outcomes) then
    perform dibs.refuse_lost_claim();
  end if;
  if v_done.has_kept_effects then
    select * into v_parents, v_effects from dibs.take_kept_effects(p_ids, outcomes);
  end if;
  if p_effects is not null and outcomes[1] = 'completed' then
    v_parents := v_parents || p_ids[1];
    v_effects := v_effects || p_effects;
  end if;
  if v_parents is not null then
    perform dibs.make_effects(v_parents, v_effects);
  end if;
  if v_parents is not null or 'replayed' = any (outcomes) then
    select array_agg(coalesce(array_to_string(made.enqueued, ','), '')), array_agg(coalesce(array_to_string(made.posted, ','), ''))
    into enqueued, posted
    from unnest(p_ids) id, dibs.effects_of(id) made;
  end if;
end $$;

-- As dibs.save_checkpoint. A step to spawn is refused now unless the job is a workflow's step.
create or replace function dibs.checkpoint_with_effects(p_id bigint, p_token uuid, p_name text, p_value text, p_effects text)
returns text language plpgsql as $$
begin
  if p_effects::jsonb ? 'spawn' then
    if dibs.lock_claim(p_id, p_token) then
      perform dibs.spawning_step(p_id);
    end if;
  end if;
  return dibs.save_checkpoint(p_id, p_token, p_name, p_value, p_effects);
end $$;

call dibs.pin_plans('checkpoint_with_effects');
