{#- The values of a category: the reference level first, then numbers by size, then text. -#}
{% macro levels(expression, reference=none) %}
  {% set observations = ref('observations') %}
  {% if not execute %}{% do return([]) %}{% endif %}
  {% do return(fromjson(run_query(levels_query(observations, expression, reference)).rows[0][0])) %}
{% endmacro %}


{#- A query for one value: the levels as a JSON list. -#}
{% macro levels_query(relation, expression, reference=none) %}
  {% set most = 201 %}
  {% set name = "'" ~ expression | replace("'", "''") ~ "'" %}
  {% set wanted = 'null' if reference is none else "'" ~ reference | replace("'", "''") ~ "'" %}
  with found as (
    select
      value,
      cast(value as varchar) as label,
      regexp_full_match(typeof(value), '[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*') as is_number,
      label = {{ wanted }} or (is_number and try_cast(label as double) = try_cast({{ wanted }} as double)) as is_reference
    from (select distinct ({{ expression }}
    ) as value from {{ relation }})
    where value is not null and not (is_number and label in ('nan', '-nan', 'inf', '-inf'))
  )
  select
    case
      when count(*) < 2 then error(
        'a category needs two or more levels, and ' || {{ name }} || ' has ' || count(*) || '. Leave it out.'
      )
      when count(*) > {{ most }} then error(
        'a category has at most {{ most }} levels, and ' || {{ name }} || ' has ' || count(*)
        || '. Move it to `absorb` or `group_by`.'
      )
      when not bool_or(is_reference) then error(
        {{ name }} || ' has no level ''' || {{ wanted }} || '''. For `reference`, choose one of: '
        || string_agg(label, ', ' order by label) || '.'
      )
      else '[' || string_agg(
        if(is_number, label, cast(to_json(label) as varchar)), ', '
        order by is_reference desc, try_cast(label as double) asc, value asc
      ) || ']'
    end
  from found
{% endmacro %}
