{#-
  `_model`, format 1. Its SQL type is the same for every specification.

    version, names      the format, and the `_signature` that readers must match
    has_intercept, is_weighted, rank
    df, sigma           for t tests and bands; NULL without inference
    tolerance           the largest residual that counts as zero, in a perfect fit
    least_slack         the least 1 − leverage that is more than rounding
    terms               what `coefficients` lists
    anchors, offsets    each slot's mean, then y's, as anchor + offset; zeros without an intercept
    slopes, lows, highs by slot; a level that the group never had has a high of 0
    inverse             (X'X)⁻¹ about the means, then the level there, as an upper triangle; NULL for ridge
    covariance          the same shape, if it is not sigma²·inverse; else NULL
-#}
{% macro _store_model(spec, frame) %}
  {% set indexes = [] %}
  {% set keys = spec.terms | map(attribute='key') | list %}
  {% set highs = [] %}
  {% for slot in spec.slots %}
    {% do indexes.append(keys.index(slot.key) + 1 if slot.key in keys else none) %}
    {% do highs.append(dbt_ols._sql(
      frame, 'high[' ~ indexes[-1] ~ ']' if indexes[-1] else 'cast(first_level_' ~ slot.predictor.index ~ ' = 1 as double)'
    )) %}
  {% endfor %}
  {% set with_y = indexes + [frame.size + 1] %}
  {% set no_matrix = 'cast(null as ' ~ spec.engine.list_of_doubles ~ ')' %}

  {% do return(dbt_ols._struct(spec.engine, {
    'version': '1',
    'names': dbt_ols._literal(spec.engine, dbt_ols._signature(spec, spec.groups)),
    'has_intercept': spec.intercept | lower,
    'is_weighted': dbt_ols._sql(frame, 'is_weighted' if 'is_weighted' in frame.columns else (spec.weights is not none) | lower),
    'rank': dbt_ols._sql(frame, 'rank'),
    'df': dbt_ols._sql(frame, 'cast(df_test as double)'),
    'sigma': dbt_ols._sql(frame, 'sqrt(variance)'),
    'tolerance': dbt_ols._sql(frame, 'case when is_perfect then sqrt(negligible) else 0e0 end'),
    'least_slack': dbt_ols._sql(frame, 'least_slack'),
    'terms': dbt_ols._stored_terms(spec, frame),
    'anchors': dbt_ols._stored_vector(frame, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(frame, 'offset', with_y),
    'slopes': dbt_ols._stored_vector(frame, 'slope', indexes),
    'lows': dbt_ols._stored_vector(frame, 'low', indexes),
    'highs': spec.engine.list.format(highs | join(', ')),
    'inverse': no_matrix if spec.is_ridge else dbt_ols._stored_matrix(frame, 'inverse', with_y),
    'covariance': dbt_ols._stored_matrix(frame, 'covariance', with_y) if 'covariance' in frame.columns else no_matrix,
  })) %}
{% endmacro %}


{#- `is_zero` marks an estimate of a perfect fit that is zero to within rounding. -#}
{% macro _stored_terms(spec, frame) %}
  {% set terms = [(0, 'intercept', 'intercept', 'intercept_variance', dbt_ols._intercept_factor(), none)] if spec.intercept else [] %}
  {% for term in spec.terms %}
    {% set k = loop.index %}
    {% do terms.append((
      k, term.name, dbt_ols._if_estimated(k, 'slope[' ~ k ~ ']'), dbt_ols._if_estimated(k, 'slope_variance[' ~ k ~ ']'),
      'inverse[{0},{0}]'.format(k), term.predictor if term.has_reference else none,
    )) %}
  {% endfor %}

  {% set structs = [] %}
  {% for index, name, estimate, variance, factor, categorical in terms %}
    {% set cell = 'slope[' ~ index ~ ']' if index else 'intercept' %}
    {% do structs.append(dbt_ols._struct(spec.engine, {
      'term': dbt_ols._literal(spec.engine, name),
      'term_index': index,
      'estimate': dbt_ols._sql(frame, estimate),
      'std_error': dbt_ols._sql(frame, 'sqrt(' ~ variance ~ ')'),
      'is_zero': dbt_ols._sql(frame, 'is_perfect and ' ~ cell ~ ' * ' ~ cell ~ ' <= negligible * ' ~ factor),
      'reference_level': dbt_ols._reference_level(spec, categorical) if categorical else 'cast(null as string)',
    })) %}
  {% endfor %}
  {% do return(spec.engine.list.format(structs | join(', '))) %}
{% endmacro %}


{% macro _reference_level(spec, predictor) %}
  {% set labels = [] %}
  {% for level in predictor.levels %}
    {% do labels.append(dbt_ols._literal(spec.engine, level.label)) %}
  {% endfor %}
  {% do return(spec.engine.element.format(
    list=spec.engine.list.format(labels | join(', ')), position='cast(_ols_first_level_' ~ predictor.index ~ ' as int)'
  )) %}
{% endmacro %}
