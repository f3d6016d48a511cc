-- The ids that a completion made are kept with it, so that a repeat can answer the same.
create or replace function dibs.record_effects(p_id bigint, p_enqueued bigint[], p_posted bigint[]) returns void
language plpgsql as $$
begin
  update dibs.ended e set enqueued = p_enqueued, posted = p_posted where e.job_id = p_id;
end $$;

create or replace function dibs.effects_of(p_id bigint, out enqueued bigint[], out posted bigint[])
language plpgsql as $$
begin
  select e.enqueued, e.posted into enqueued, posted from dibs.ended e where e.job_id = p_id;
end $$;

call dibs.pin_plans('record_effects', 'effects_of');

-- Completes jobs, with outcomes as for dibs.complete_claims. A lost claim is refused unless p_may_lose.
-- p_effects, as for dibs.apply_effects, commit with the first job. `enqueued` and `posted` have each
-- job's ids joined by commas, and are null where no job can have any.
create or replace function dibs.complete_with_effects(
  p_ids bigint[], p_tokens uuid[], p_results text[], p_may_lose boolean, p_effects jsonb,
  out outcomes text[], out enqueued text[], out posted text[], out completed_queues text[])
language plpgsql as $$
declare
  v_done record;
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
  if p_effects is not null and outcomes[1] = 'completed' then
    if p_effects #> '{jobs,0}' is not null then
      p_effects := jsonb_set(p_effects, '{jobs}', (
        select jsonb_agg(job || jsonb_build_object('parent_id', p_ids[1])) from jsonb_array_elements(p_effects -> 'jobs') job));
    end if;
    perform dibs.record_effects(p_ids[1], array_remove(made.job_ids, null), made.ids)
    from dibs.apply_effects('post', p_effects) made;
  end if;
  if p_effects is not null or 'replayed' = any (outcomes) then
    select array_agg(coalesce(array_to_string(made.enqueued, ','), '')), array_agg(coalesce(array_to_string(made.posted, ','), ''))
    into enqueued, posted
    from unnest(p_ids) id, dibs.effects_of(id) made;
  end if;
end $$;
