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

    term_place[k]      each slot's place in `terms`, and entry[k] its struct there; NULL for a reference level
    height             the prediction where every slot is at its anchor
    scale, form[i,j]   the covariance is their product
-#}
{% macro _with_entries(spec, model) %}
  {% set placed = dbt_ols._derive(model, 'term_places', {
    'term_place': 'transform(' ~ dbt_ols._record_list(spec, 'terms', 'int') ~ ', place -> nullif(place, 0))'
  }) %}
  {% set entered = dbt_ols._derive(placed, 'entries', {
    'entry': 'transform(term_place, place -> item(terms, place))',
    'height': 'anchor[y] + mean_gap[y]',
    'scale': 'case when is_robust then 1e0 else sigma * sigma end',
    'form': 'coalesce(covariance, inverse)',
  }) %}
  {% do return(dbt_ols._as_arrays(entered, model.size, 'term_place[k] entry[k] form[i,j]')) %}
{% endmacro %}


{#- The formula for whether a slot, with its `entry`, is a level that others are measured from in this group. -#}
{% macro _is_baseline(slot, entry) %}
  {% set stands_in = "endswith({1}.term, '=' || {1}.reference_level) and {1}.estimate is null" %}
  {% do return(('high[{0}] > 0 and ({1}.term is null or ' ~ stands_in ~ ')').format(slot, entry)) %}
{% endmacro %}
