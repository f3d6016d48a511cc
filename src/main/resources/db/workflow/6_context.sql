-- The `workflow` field of a step's or an undo's job. It is put together when it is read, so a large
-- input is stored once however many steps there are, and as text, so that every digit stays.

-- The most that the field takes: 2.5 MiB, so that a reply with the job's payload and result fits in 5 MiB.
create or replace function dibs.context_limit_bytes() returns integer
language sql immutable as $$ select 2621440 $$;

-- The same for one job: less, if its payload and checkpoints leave less of a reply. An error of 64 KiB can take
-- six times that in escapes, and the rest of a reply is given another 64.
create or replace function dibs.context_room(p_job_id bigint) returns integer
language plpgsql stable as $$
begin
  return least(dibs.context_limit_bytes(), (
    select 5242880 - 7 * 65536 - octet_length(j.payload) - case when j.checkpoint_count is null then 0 else (
      select sum(dibs.name_bytes(k.name) + octet_length(k.value)) from dibs.checkpoint k where k.job_id = j.id) end
    from dibs.job j where j.id = p_job_id));
end $$;

-- At most what a name takes as a key or a list item: an escape doubles a character.
create or replace function dibs.name_bytes(p_name text) returns integer
language sql immutable as $$ select octet_length(p_name) + char_length(p_name) + 4 $$;

-- At most the size of a field that holds this much input and results.
create or replace function dibs.context_bytes(p_workflow_name text, p_step_name text, p_json_bytes bigint)
returns integer language sql immutable as $$
  select least(
    dibs.context_limit_bytes(),
    160 + dibs.name_bytes(p_workflow_name) + dibs.name_bytes(p_step_name) + p_json_bytes)::integer
$$;

-- The fields `results`, `errors` if an optional step failed, and `omitted` if they do not all fit. The
-- smallest are kept, so that as few as possible are left out.
create or replace function dibs.results_of_steps(p_workflow_id bigint, p_step_nos integer[], p_room_bytes integer)
returns text language plpgsql stable as $$
begin
  return (
    select '"results":{'
      || coalesce(string_agg(to_json(name) || ':' || result, ',' order by step_no) filter (where fits and not is_error), '') || '}'
      || coalesce(',"errors":{'
        || string_agg(to_json(name) || ':' || result, ',' order by step_no) filter (where fits and is_error) || '}', '')
      || coalesce(',"omitted":[' || string_agg(to_json(name)::text, ',' order by step_no) filter (where not fits) || ']', '')
    from (
      select s.step_no, s.name, s.result, s.is_error,
        sum(dibs.name_bytes(s.name)) over () + sum(octet_length(s.result)) over (order by octet_length(s.result), s.step_no)
          <= p_room_bytes as fits
      from unnest(p_step_nos) needed (step_no),
      lateral (
        select r.step_no, r.name, r.is_error, coalesce(r.result, 'null') as result from dibs.workflow_step_result r
        where r.workflow_id = p_workflow_id and r.step_no = needed.step_no offset 0) s) sized);
end $$;
