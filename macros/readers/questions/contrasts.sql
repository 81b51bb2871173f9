{#-
  A row for each group and contrast, `asked`, with factor[i] for `_combination`, and has_estimates and has_errors.

  The intercept is the height less Σ mean·slope. It is also the reference levels' own figure, so a contrast
  needs a reference unless its weights on that category's other levels add up to the intercept's.
-#}
{% macro _contrast_weights(spec, model, contrasts) %}
  {% set asked = dbt_ols._derive(model, 'asked', {
    'asked': 'each(' ~ dbt_ols._contrast_list(spec, contrasts) ~ ')',
    'names': 'transform(terms, one -> one.term)',
    'predictor_slots': dbt_ols._predictor_slots(spec),
  }) %}
  {% set unknown = 'item(filter(asked.terms, name -> not array_contains(names, name)), 1)' %}
  {% set guard = dbt_ols._guard([(unknown ~ ' is not null', dbt_ols._raise(spec, [
    'the fit has no term `', [unknown], '`. Its terms are: ', ["array_join(names, ', ')"], '.',
  ]))]) %}
  {% set place_of = 'cast(nullif(array_position(asked.terms, {}), 0) as int)' %}
  {% set weight_of = 'coalesce(item(asked.weights, ' ~ place_of ~ '), 0e0)' %}
  {% set weighted = dbt_ols._derive(asked, 'weighted', {
    'weight[k]': weight_of.format('entry[k].term'),
    'base': weight_of.format("'intercept'"),
    'used': 'filter(terms, one -> ' ~ weight_of.format('one.term') ~ ' <> 0)',
  }, where=guard) %}

  {#- Without an intercept, the levels of the category that has no reference take its part. -#}
  {% set of_reference = 'base + sum{slots in predictor_slots:
    if(size(slots) > 1 and not any{slot in slots: entry[slot].term is null}, sum{slot in slots: weight[slot]}, 0)}' %}
  {% set lacks_reference = 'any{slots in predictor_slots:
    any{slot in slots: entry[slot].term is null and high[slot] = 0}
    and abs(of_reference - sum{slot in slots: weight[slot]})
      > TRUSTED_ERROR * sum{slot in slots: abs(weight[slot])}}' %}
  {% set weighted = dbt_ols._derive(weighted, 'references', {'of_reference': of_reference}) %}
  {% do return(dbt_ols._derive(weighted, 'factors', {
    'factor[i]': 'case when i = y then base else item(weight, i) - base * anchor[i] - base * mean_gap[i] end',
    'has_estimates': 'not any{one in used: one.estimate is null} and not ' ~ lacks_reference,
    'has_errors': 'not any{one in used: one.std_error is null}',
  })) %}
{% endmacro %}


{#- The formula for a list with each contrast's name, terms and weights. -#}
{% macro _contrast_list(spec, contrasts) %}
  {% set remedy = "Map each name to weights on terms, as in {'gap': {'arm=B': 1, 'arm=A': -1}}." %}
  {% do dbt_ols._refuse(spec.verb, 'contrasts', contrasts, remedy) if contrasts is not mapping or not contrasts
    else none %}
  {% set structs = [] %}
  {% for name, weights in contrasts.items() %}
    {% do dbt_ols._refuse(spec.verb, 'contrasts', contrasts, remedy) if weights is not mapping or not weights
      else none %}
    {% set terms, numbers = [], [] %}
    {% for term, weight in weights.items() %}
      {% if not (dbt_ols._is_number(weight) and weight | abs <= 1e60) %}
        {% do dbt_ols._refuse(spec.verb, 'contrasts', contrasts, 'Give each term a number, without quotes.') %}
      {% endif %}
      {% do terms.append(dbt_ols._literal(term | string)) %}
      {% do numbers.append(dbt_ols._double_literal(weight)) %}
    {% endfor %}
    {% do structs.append(dbt_ols._struct({
      'name': dbt_ols._literal(name | string),
      'terms': 'array(' ~ terms | join(', ') ~ ')',
      'weights': 'array(' ~ numbers | join(', ') ~ ')',
    })) %}
  {% endfor %}
  {% do return('array(' ~ structs | join(', ') ~ ')') %}
{% endmacro %}


{#- The formula for a list with each predictor's list of slots. -#}
{% macro _predictor_slots(spec) %}
  {% set slots = "transform(split(own, ' '), item -> cast(item as int))" %}
  {% do return('transform(split(' ~ dbt_ols._record(spec, 'predictor_slots') ~ ", ','), own -> " ~ slots ~ ')') %}
{% endmacro %}


{#- A `_combination`'s estimate and std_error, which are NULL if it lacks the terms for them; and is_zero. -#}
{% macro _where_known(combined) %}
  {% do dbt_ols._stage(combined, 'estimate on_diagonal above_diagonal zero_width has_estimates has_errors') %}
  {% do return(dbt_ols._derive(combined, 'known', {
    'estimate': 'case when has_estimates then estimate end',
    'std_error': 'case when has_estimates and has_errors then ' ~ dbt_ols._std_error() ~ ' end',
    'is_zero': 'coalesce(abs(estimate) <= zero_width, estimate = 0)',
  })) %}
{% endmacro %}
