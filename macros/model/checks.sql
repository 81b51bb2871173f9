{#-
  `_guard` checks of what is stored, on the columns version and records. `made` is 'the fit was' or 'some moments
  were'.
-#}


{#- `name` is what users call the stored column. -#}
{% macro _format_checks(spec, name) %}
  {% do return([
    ('version is null', dbt_ols._raise(spec, [
      '`' ~ name ~ '` is NULL. Pass only rows that dbt_ols made, with that column as it was.',
    ])),
    ('version not in (1, 2)', dbt_ols._raise(spec, [
      '`' ~ name ~ '` has format version ', ['version'],
      ', and this release reads versions 1 and 2. Upgrade dbt_ols, or rebuild the table with --full-refresh.',
    ])),
  ]) %}
{% endmacro %}


{#- That the call's names are the stored ones, and its levels too, if they are its own. -#}
{% macro _names_check(spec, groups, made, remedy) %}
  {% set signature = dbt_ols._signature(spec, groups) %}
  {% set shape = dbt_ols._shape(spec, groups) %}
  {% set expected = ';shape=' ~ shape[0] ~ ',' ~ (shape[1] if spec.checks_levels or not spec.categories else '') %}
  {% set stored = 'case when version = 1 then records else ' ~ dbt_ols._unescaped(dbt_ols._record(spec, 'signature'))
    ~ ' end' %}
  {% set differs = 'case when version = 1 then records <> ' ~ dbt_ols._long_text(signature)
    ~ " else not contains(records, '" ~ expected ~ "') end" %}
  {% do return((differs, dbt_ols._raise(spec, [
    made ~ ' made with ', [stored], ', but this call has ' ~ signature ~ '. ' ~ remedy,
  ]))) %}
{% endmacro %}


{#- That each of `expressions`, a list from `_recorded_expressions`, is the stored one. Format 1 records none. -#}
{% macro _expression_checks(spec, expressions, made, remedy) %}
  {% set checks = [] %}
  {% for key, expression in expressions %}
    {% set record = dbt_ols._record(spec, key) %}
    {% set what = '`' ~ key.split(' ')[0] ~ '`' ~ (' term `' ~ expression.name ~ '`' if ' ' in key else '') %}
    {% do checks.append((
      "split_part(nullif({}, ''), ',', 1) not like '%{}%'".format(record, dbt_ols._hash(expression.tokens)),
      dbt_ols._raise(spec, [
        made ~ ' made with the ' ~ what ~ ' as ', [dbt_ols._unescaped('split_part(' ~ record ~ ", ',', 2)")],
        ', but this call has ' ~ expression.text ~ '. ' ~ remedy,
      ]),
    )) %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}


{#- That a stored fit suits the call. Only a verb that is about the fitted rows must share their weights. -#}
{% macro _model_checks(spec) %}
  {% set checks = dbt_ols._format_checks(spec, '_model') %}
  {% if spec.predictors %}
    {% set remedy = 'Pass the same `x`, `categorical`, `group_by` and `absorb` as the fit, or rebuild the fit.' %}
    {% do checks.append(dbt_ols._names_check(spec, spec.groups, 'the fit was', remedy)) %}
  {% endif %}
  {% set unchecked = {'residuals': ['frequency'], 'diagnose': []}.get(spec.verb, ['weights', 'frequency']) %}
  {% set expressions = [] %}
  {% for key, expression in dbt_ols._recorded_expressions(dict(spec, y=spec.y or spec.get('checked_y')))
    if key not in unchecked %}
    {% do expressions.append((key, expression)) %}
  {% endfor %}
  {% set remedy = "Pass the fit's own, or rebuild the fit. With a ref() to the fit, leave `x` and `y` out." %}
  {% do checks.extend(dbt_ols._expression_checks(spec, expressions, 'the fit was', remedy)) %}
  {% if spec.weights and 'weights' not in unchecked %}
    {% do checks.append(('not is_weighted', dbt_ols._raise(spec, [
      'the fit was made without `weights`, so its rows have none. Leave `weights` out, or refit with them.',
    ]))) %}
  {% endif %}
  {% do return(checks) %}
{% endmacro %}


{#- For a verb that needs what format 1 lacks. -#}
{% macro _recorded_check(spec) %}
  {% do return(("not contains(records, ';predictors=')", dbt_ols._raise(spec, [
    'the fit was stored by dbt_ols 0.1, which did not record what this needs. Run its model again to refit.',
  ]))) %}
{% endmacro %}
