{#- A stored fit, for a verb that reads nothing else; with t_critical, if it has a `level`. -#}
{% macro _ask(spec, fit, level, checks=[], with_effects=false) %}
  {% set query = dbt_ols._new_query(dict(spec, groups=[]), 0, keeps_columns=true) %}
  {% set model = dbt_ols._read_model(spec, query, fit, checks, with_effects=with_effects) %}
  {% set critical = model if level is false
    else dbt_ols._with_t_critical(model, dbt_ols._level(spec.verb, level), 'df', 't_critical') %}
  {% do return(dbt_ols._stage(critical, '', spec.verb)) %}
{% endmacro %}


{#-
  Adds what a linear combination needs of a fit:

    entry[k]           each slot's struct in `terms`; NULL for a reference level
    height             the prediction where every slot is at its anchor
    scale, form[i,j]   the covariance is their product
-#}
{% macro _with_entries(spec, model) %}
  {% set places = dbt_ols._record_list(spec, 'terms', 'int') %}
  {% set entered = dbt_ols._derive(model, 'entries', {
    'entry': 'transform(' ~ places ~ ', place -> element_at(terms, nullif(place, 0)))',
    'height': 'anchor[y] + mean_gap[y]',
    'scale': 'case when is_robust then 1e0 else sigma * sigma end',
    'form': 'coalesce(covariance, inverse)',
  }) %}
  {% do return(dbt_ols._as_arrays(entered, model.size, 'entry[k] form[i,j]')) %}
{% endmacro %}


{#- The formula for whether a slot is a level that others are measured from, in this group. -#}
{% macro _is_baseline(slot) %}
  {% set stands_in = "endswith(entry[{0}].term, '=' || entry[{0}].reference_level) and entry[{0}].estimate is null" %}
  {% do return(('high[{0}] > 0 and (entry[{0}].term is null or ' ~ stands_in ~ ')').format(slot)) %}
{% endmacro %}
