{#-
  Each row of `data` once for the baseline, and once for each predictor, interaction and absorbed effect, with what that
  contributes to the row's prediction.
-#}
{% macro explain(fit, data, prefix='') %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._reader_specification('explain', fit, {}, kwargs, only_if_given=['y', 'weights']) %}
  {% for named in spec.predictors + spec.absorb if named.id == 'baseline' %}
    {% set remedy = "`explain` has a row of that name. Rename it in the fit, as in {'baseline_value': 'baseline'}." %}
    {% do dbt_ols._refuse('explain', 'x' if 'index' in named else 'absorb', named.name, remedy) %}
  {% endfor %}

  {% set rows, contributions, data_check = dbt_ols._contributions(
    dict(spec, weights=none), fit, data, dbt_ols._added_names('explain', prefix)
  ) %}
  {% set names, formulas = [], [] %}
  {% for name, formula in contributions %}
    {% do names.append(dbt_ols._literal(name)) %}
    {% do formulas.append(formula) %}
  {% endfor %}
  {% set listed = dbt_ols._derive(rows, 'listed', {
    'contributions': 'if(baseline + mask is null, null, array(' ~ formulas | join(', ') ~ '))',
  }) %}
  {% set repeated = dbt_ols._derive(listed, 'repeated', {'nth': 'each(one_to(' ~ names | length ~ '))'}) %}
  {% do return(dbt_ols._scored_table(dict(spec, weights=none), repeated, data_check, {
    'predictor': 'item(array(' ~ names | join(', ') ~ '), nth)',
    'contribution': 'item(contributions, nth)',
  }, prefix)) %}
{% endmacro %}
