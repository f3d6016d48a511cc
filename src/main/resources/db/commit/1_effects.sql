-- Posts, then enqueues every job whose post was created or that belongs to none. All the jobs go
-- in one call, which takes their keys in order. job_ids is null for the jobs left out. p_effects has:
--   posts      as for dibs.post_many, if there are any
--   jobs       as for dibs.add_jobs_of, if there are any
--   job_posts  for each job, the post that it belongs to, counting from 1, or 0 for none
create or replace function dibs.post_with_jobs(
  p_field text, p_effects jsonb,
  out ids bigint[], out created boolean[], out voided boolean[], out balances dibs.balance[],
  out job_ids bigint[])
language plpgsql as $$
declare
  v_jobs jsonb := p_effects -> 'jobs';
  v_count constant integer := jsonb_array_length(v_jobs -> 'queues');
  v_wanted bigint[];
  v_ids bigint[];
begin
  if p_effects -> 'posts' <> 'null' then
    select array_agg(p.id), array_agg(p.created), array_agg(p.voided), array_agg(p.balance)
    into ids, created, voided, balances
    from dibs.post_many(p_field, p_effects -> 'posts') p;
  end if;
  if v_count is null then
    return;
  end if;

  v_wanted := array(
    select nth from jsonb_array_elements_text(p_effects -> 'job_posts') with ordinality j (post, nth)
    where post = '0' or created[post::integer]);
  if cardinality(v_wanted) < v_count then
    select jsonb_object_agg(name, array(select items -> (nth::integer - 1) from unnest(v_wanted) nth)) into v_jobs
    from jsonb_each(v_jobs) c (name, items);
  end if;
  v_ids := dibs.add_jobs_of(v_jobs);

  job_ids := array_fill(null::bigint, array[v_count]);
  for i in 1 .. cardinality(v_wanted) loop
    job_ids[v_wanted[i]] := v_ids[i];
  end loop;
end $$;

-- One part of several documents of effects as one. A part is an object of parallel arrays, of which
-- p_required is never missing. An array that a document lacks is null for its items.
create or replace function dibs.join_effects(p_effects jsonb[], p_part text, p_required text) returns jsonb
language plpgsql as $$
begin
  if cardinality(p_effects) = 1 then
    return p_effects[1] -> p_part;
  end if;
  return (
    with parts as materialized (
      select effects -> p_part as columns, nth from unnest(p_effects) with ordinality given (effects, nth) where effects ? p_part)
    select jsonb_object_agg(name, (
      select jsonb_agg(item.value order by parts.nth, item.nth)
      from parts, jsonb_array_elements(coalesce(
        nullif(columns -> name, 'null'),
        to_jsonb(array_fill(null::text, array[jsonb_array_length(columns -> p_required)])))) with ordinality item (value, nth)))
    from (select distinct name from parts, jsonb_each(columns) c (name, items) where items <> 'null') used);
end $$;
