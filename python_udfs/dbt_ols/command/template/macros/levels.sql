{#- The values of a category, in order: numbers by size, then text. The first is the reference level. -#}
{% macro levels(expression) %}
  {% set observations = ref('observations') %}
  {% if not execute %}{% do return([]) %}{% endif %}

  {% set query %}
    select cast(value as varchar) as label
    from (select distinct ({{ expression }}) as value from {{ observations }})
    where value is not null and not (typeof(value) in ('FLOAT', 'DOUBLE') and label in ('nan', '-nan', 'inf', '-inf'))
    order by try_cast(label as double), value
    limit 52
  {% endset %}
  {% set found = run_query(query).columns[0].values() | list %}
  {% if not 2 <= found | length <= 51 %}
    {% do exceptions.raise_compiler_error(
      'a category needs 2 to 51 levels, and ' ~ expression ~ ' has ' ~ (found | length if found | length < 2 else 'more')
      ~ '. Leave it out, or group by it.'
    ) %}
  {% endif %}
  {% do return(found) %}
{% endmacro %}
