-- Posts, then enqueues every job whose post was created or that belongs to none. All the jobs go
-- in one call, which takes their keys in order. job_ids is null for the jobs left out. p_effects has:
--   posts      as for dibs.post_many, if there are any
--   jobs       as for dibs.enqueue_rows
--   job_posts  for each job, the post that it belongs to, counting from 1, or 0 for none
create or replace function dibs.apply_effects(
  p_field text, p_effects jsonb,
  out ids bigint[], out created boolean[], out voided boolean[], out balances dibs.balance[],
  out job_ids bigint[])
language plpgsql as $$
declare
  v_places bigint[];
  v_ids bigint[];
begin
  if p_effects -> 'posts' <> 'null' then
    select array_agg(p.id), array_agg(p.created), array_agg(p.voided), array_agg(p.balance)
    into ids, created, voided, balances
    from dibs.post_many(p_field, p_effects -> 'posts') p;
  end if;
  if p_effects -> 'jobs' = '[]' then
    return;
  end if;

  select array_agg(j.place), dibs.enqueue_rows(jsonb_agg(j.job)) into v_places, v_ids
  from rows from (jsonb_array_elements(p_effects -> 'jobs'), jsonb_array_elements_text(p_effects -> 'job_posts'))
    with ordinality j (job, post, place)
  where j.post = '0' or created[j.post::integer];

  job_ids := array_fill(null::bigint, array[jsonb_array_length(p_effects -> 'jobs')]);
  for i in 1 .. coalesce(cardinality(v_places), 0) loop
    job_ids[v_places[i]] := v_ids[i];
  end loop;
end $$;
