{#- What the stages that have not yet moved to format 3 still call. -#}
{% macro _format_2_records(spec) %}
  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set records = {'predictor_slots': []} %}
  {% for part in spec.parts %}
    {% set slots = [] %}
    {% for slot in spec.ordered_slots if slot.part.index == part.index %}
      {% do slots.append(keys.index(slot.key) + 1) %}
    {% endfor %}
    {% do records.predictor_slots.append(slots | join(' ')) %}
    {% if part.predictors | length == 1 and part.predictors[0].levels %}
      {% do records.update({'slots ' ~ part.id: slots, 'levels ' ~ part.id: part.predictors[0].levels | map(attribute='label') | list}) %}
    {% endif %}
  {% endfor %}
  {% do return(records) %}
{% endmacro %}


{% macro _record(spec, key) %}
  {% do return(dbt_ols._record_text(key)) %}
{% endmacro %}


{% macro _record_list(spec, key, kind) %}
  {% set items = dbt_ols._record_items(dbt_ols._record_text(key), kind) %}
  {% do return('list{one in ' ~ items ~ ": coalesce(one, '')}" if kind == 'text' else items) %}
{% endmacro %}


{% macro _recorded_check(spec) %}
  {% do return(('version = 1', dbt_ols._refit(spec))) %}
{% endmacro %}
