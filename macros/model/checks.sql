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
    ('version not in (1, 2, 3)', dbt_ols._raise(spec, [
      '`' ~ name ~ '` has format version ', ['version'],
      ', and this release reads versions 1 to 3. Upgrade dbt_ols, or rebuild the table with --full-refresh.',
    ])),
  ]) %}
{% endmacro %}


{#- That the call's names, curves and interactions are the stored ones; and its levels too, if they are its own. -#}
{% macro _names_check(spec, groups, made, remedy) %}
  {% set signature = dbt_ols._signature(spec, groups) %}
  {% set names_hash, slots_hash = dbt_ols._shape(spec, groups) %}
  {% set shape = names_hash ~ ',' ~ (slots_hash if spec.checks_levels or not spec.categories else '') %}
  {% set stored, differs = dbt_ols._stored_signature(signature, shape) %}
  {% do return((differs, dbt_ols._raise(spec, [
    made ~ ' made with ', [stored], ', but this call has ' ~ signature ~ '. ' ~ remedy,
  ]))) %}
{% endmacro %}


{#- That each (record's key, expression) of `expressions` is the stored one, if the record is there. -#}
{% macro _expression_checks(spec, expressions, made, remedy) %}
  {% set checks = [] %}
  {% for key, expression in expressions %}
    {% set record = dbt_ols._record_text(key) %}
    {% set what = '`' ~ key.split(' ')[0] ~ '`' ~ (' term `' ~ expression.name ~ '`' if ' ' in key else '') %}
    {% do checks.append((
      "split_part(nullif({}, ''), ',', 1) not like '%{}%'".format(record, dbt_ols._hash(expression.tokens)),
      dbt_ols._raise(spec, [
        made ~ ' made with the ' ~ what ~ ' as ', [dbt_ols._unescaped('split_part(' ~ record ~ ", ',', 2)")],
        ', but this call has ' ~ expression.text ~ '. ' ~ remedy ~ ' If the expression holds a value that changes'
        ~ ' between runs, such as run_started_at, compute it in a model upstream.',
      ]),
    )) %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}


{#- That a stored fit suits the call. Only a verb that is about the fitted rows must share their weights. -#}
{% macro _model_checks(spec) %}
  {% set checks = [] if spec.nested else dbt_ols._format_checks(spec, '_model') %}
  {% if spec.predictors %}
    {% set remedy = 'Pass the same `x`, `categorical`, `interactions`, `curves`, `group_by` and `absorb` as the fit,'
      ~ ' or rebuild the fit.' %}
    {% do checks.append(dbt_ols._names_check(spec, spec.groups, 'the fit was', remedy)) %}
  {% endif %}
  {% set unchecked = {'residuals': ['frequency'], 'diagnose': []}.get(spec.verb, ['weights', 'frequency']) %}
  {% set expressions = [] %}
  {% for key, expression in dbt_ols._recorded_expressions(dict(spec, y=spec.y or spec.get('checked_y')))
    if key not in unchecked %}
    {% do expressions.append((key, expression)) %}
  {% endfor %}
  {% set remedy = 'Rebuild the fit.' if spec.get('is_short_form')
    else "Pass the fit's own, or rebuild the fit. With a ref() to the fit, leave `x` and `y` out." %}
  {% do checks.extend(dbt_ols._expression_checks(spec, expressions, 'the fit was', remedy)) %}
  {% if spec.weights and 'weights' not in unchecked %}
    {% do checks.append(('not is_weighted', dbt_ols._raise(spec, [
      'the fit was made without `weights`, so its rows have none. Leave `weights` out, or refit with them.',
    ]))) %}
  {% endif %}
  {% do return(checks + dbt_ols._group_checks(spec)) %}
{% endmacro %}


{#- That each group which the short form took from the fit's model is the one that the stored fit was made with. -#}
{% macro _group_checks(spec) %}
  {% set remedy = 'Rebuild the fit, and any moments that it comes from. To match rows to it by something else, pass'
    ~ ' `group_by` here.' %}
  {% set checks = [] %}
  {% for group in spec.groups if group.id in spec.get('implied_groups', []) %}
    {% set differs, error = dbt_ols._expression_checks(
      spec, [('group_by ' ~ group.id, group)], 'the fit was', remedy
    )[0] %}
    {% set is_stale = dbt_ols._lacks_old_group(group) ~ ' or ' ~ dbt_ols._record_text('stale ' ~ group.id) ~ " <> ''" %}
    {% do checks.extend([(differs, error), (is_stale, dbt_ols._raise(spec, [
      'the fit was made with another `group_by` term `' ~ group.name ~ '` than ' ~ group.text ~ '. ' ~ remedy,
    ]))]) %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}


{#- The checks of a fit's columns: those to make `first`, and `last`, after those of its `_model`. -#}
{% macro _shape_checks(spec, passes_columns) %}
  {% if spec.nested %}
    {% set added = dbt_ols._new_columns(spec) if passes_columns else [] %}
    {% for name in spec.nested.get('group_by', []) if name | lower in added %}
      {% do dbt_ols._refuse(
        spec.verb, 'group_by', name, "That is one of this verb's own columns. Rename it in the fit."
      ) %}
    {% endfor %}
    {% do return({'first': [], 'last': []}) %}
  {% endif %}
  {% set remedy = 'Pass the whole result of `fit`, stored as a table or in Parquet.' %}
  {% do return({
    'first': [
      ('lacking_column is not null', dbt_ols._raise(spec, [
        'the fit has no column `', ['lacking_column'], '`. ' ~ remedy
      ])),
      ('not is_struct', dbt_ols._raise(spec, ['`_model` is not a struct, as after a trip through CSV. ' ~ remedy])),
    ],
    'last': [dbt_ols._no_clash(
      spec, 'clash', 'Rename it.'
    ) if passes_columns else ('lacking_group is not null', dbt_ols._raise(spec, [
      'the fit has no column `', ['lacking_group'], '`. Keep the columns of `group_by` in it, under their own names.',
    ]))],
  }) %}
{% endmacro %}


{#- The columns of a verb that a fit does not have. -#}
{% macro _new_columns(spec) %}
  {% set columns = dbt_ols._claimed_columns(spec.verb, spec.get('extra_columns', [])) %}
  {% do return(columns | reject('in', dbt_ols._output_columns().fit) | list) %}
{% endmacro %}
