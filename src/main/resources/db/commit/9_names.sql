-- Whose an id is, for keys that are limited to a prefix.

-- The queue of a job, the name of a workflow or the account of a transaction; null if there is none.
create or replace function dibs.name_behind(p_kind text, p_id bigint) returns text
language plpgsql stable as $$
begin
  case p_kind
    when 'job' then return (select queue from dibs.job where id = p_id);
    when 'workflow' then return (select name from dibs.workflow where id = p_id);
    when 'transaction' then return (select account from dibs.transaction where id = p_id);
  end case;
end $$;

call dibs.pin_plans('name_behind');
