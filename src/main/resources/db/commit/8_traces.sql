-- The traces that jobs came from, for the links of the span that ends them.

create or replace function dibs.traces_of(p_ids bigint[]) returns text[]
language plpgsql stable as $$
begin
  return array(select traceparent from dibs.job where id = any (p_ids) and traceparent is not null);
end $$;

call dibs.pin_plans('traces_of');
