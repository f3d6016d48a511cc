-- For SQL callers. Each raises unless the receipt holds its job at this very call, so that the
-- caller's own writes commit exactly once.

create or replace function dibs.read_receipt(p_receipt text, out id bigint, out token uuid)
language plpgsql as $$
begin
  if p_receipt is null or p_receipt !~ '^[1-9][0-9]{0,17}\.[0-9a-f]{32}$' then
    perform dibs.refuse_lost_claim();
  end if;
  id := split_part(p_receipt, '.', 1);
  token := split_part(p_receipt, '.', 2);
end $$;

-- Returns the job's id.
create or replace function dibs.fail(
  receipt text, error text default null, retry boolean default true, retry_in interval default null,
  no_effect boolean default false)
returns text language plpgsql as $$
declare
  v_held constant record := dibs.read_receipt(receipt);
begin
  if retry_in not between interval '0' and interval '36500 days' then
    perform dibs.refuse('invalid_request', 'retry_in must be from 0 to 36500 days');
  end if;
  -- Cut at 64 KiB, between two characters. None is longer than four bytes.
  error := left(error, 65536);
  while octet_length(error) > 65536 loop
    error := left(error, -((octet_length(error) - 65536 + 3) / 4));
  end loop;
  if (
    select replayed from dibs.end_claims(
      array[v_held.id], array[v_held.token], '{failed}', array[error], array[retry], array[dibs.in_millis(retry_in)], array[no_effect]))
  then
    perform dibs.refuse_lost_claim();
  end if;
  return v_held.id;
end $$;

-- True only if this call made the checkpoint.
create or replace function dibs.checkpoint_text(receipt text, name text, value text default null) returns boolean
language plpgsql as $$
declare
  v_held constant record := dibs.read_receipt(receipt);
begin
  if name is null then
    perform dibs.refuse('invalid_request', 'name is required');
  end if;
  perform dibs.check_name('name', name), dibs.check_json('value', value);
  return dibs.save_checkpoint(v_held.id, v_held.token, name, coalesce(value, 'null')) is null;
end $$;

-- The public name only casts, with the caller's rights, since a cast can be the caller's own code.
create or replace function dibs.checkpoint(receipt text, name text, value anycompatible default null::text) returns boolean
language plpgsql as $$
begin
  return dibs.checkpoint_text(receipt, name, value::text);
end $$;
