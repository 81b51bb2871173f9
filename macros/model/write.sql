{#-
  The formula for `_model`, in format 3. `own` has the fields that depend on where the fit came from: names and
  is_weighted. The SQL type is that of every earlier format, so what was added since follows at the ends of lists.

    version, names      the format, and the records (layout.sql)
    has_intercept, is_weighted, rank, df, sigma, tolerance, least_slack   as read.sql describes them
    terms               what `coefficients` lists
    anchors, offsets    each slot's mean, then y's, as anchor + offset. Without an intercept they are zeros,
                        and `offsets` goes on with the means.
    slopes              by slot
    lows                by slot; then, if they have their own, the degrees of freedom of the intercept and each term
    highs               by slot; then the dependency, if there is one
    inverse             an upper triangle; then, with more than one term, each slot's sum of squares
    covariance          an upper triangle, or NULL

  An absorbed fit also has first_effect and second_effect (effects.sql).
-#}
{% macro _store_model(spec, frame, own) %}
  {% do dbt_ols._stage(
    frame, 'slope[k] low[k] high[k] anchor[i] mean_gap[i] mean[i] inverse[i,j] term[k] reference[k]'
  ) %}
  {% set indexes = dbt_ols._term_indexes(spec) %}
  {% set with_y = indexes + [frame.size + 1] %}
  {% set means = dbt_ols._stored_vector(frame, 'mean', with_y) %}
  {% set no_matrix = 'cast(null as list_of_doubles)' %}

  {% set fields = {
    'version': '3',
    'names': own.names,
    'has_intercept': 'true' if spec.intercept else 'false',
    'is_weighted': own.is_weighted,
    'rank': 'cast(rank as double)',
    'df': 'cast(' ~ ('band_df' if 'band_df' in frame.columns else 'df_test') ~ ' as double)',
    'sigma': 'sqrt(variance)',
    'tolerance': 'if(is_perfect, sqrt(negligible), 0e0)',
    'least_slack': 'least_slack',
    'terms': dbt_ols._stored_terms(spec, frame),
    'anchors': means if spec.absorb else dbt_ols._stored_vector(frame, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(frame, 'mean_gap', with_y),
    'slopes': dbt_ols._stored_vector(frame, 'slope', indexes),
    'lows': dbt_ols._stored_vector(frame, 'low', indexes),
    'highs': dbt_ols._stored_highs(spec, frame, indexes),
    'inverse': no_matrix if spec.is_ridge else dbt_ols._stored_matrix(frame, 'inverse', with_y),
    'covariance': dbt_ols._stored_matrix(frame, 'covariance', with_y) if spec.is_robust else no_matrix,
  } %}
  {% for name, ending in {
    'offsets': not spec.intercept and means,
    'lows': 'term_df' in frame.columns and dbt_ols._list_after(frame, ['intercept_df'], 'k', 'term_df[k]'),
    'highs': 'dependency' in frame.columns and 'coalesce(dependency, zeros(0))',
    'inverse': frame.size > 1 and not spec.is_ridge and dbt_ols._stored_vector(frame, 'diagonal', indexes),
  }.items() if ending %}
    {% do fields.update({name: 'chain(' ~ fields[name] ~ ', ' ~ ending ~ ')'}) %}
  {% endfor %}
  {% do return(dbt_ols._struct(dict(fields, **dbt_ols._effect_fields(spec)))) %}
{% endmacro %}


{#- A category's reference level has a high of 1 if the group has it. The reference slots of an interaction have 0. -#}
{% macro _stored_highs(spec, frame, indexes) %}
  {% if not spec.categories %}
    {% do return(dbt_ols._stored_vector(frame, 'high', indexes)) %}
  {% endif %}
  {% set highs = [] %}
  {% for slot, index in zip(spec.slots, indexes) %}
    {% set is_present = 'indicator(first_level_' ~ slot.factors[0][0].index ~ ' = 1)' %}
    {% do highs.append('high[' ~ index ~ ']' if index else is_present if slot.factors | length == 1 else '0e0') %}
  {% endfor %}
  {% do return('array(' ~ highs | join(', ') ~ ')') %}
{% endmacro %}


{#-
  A list with a struct for each term. `is_zero` marks an estimate of a perfect fit that is zero to within rounding,
  given its entry on the diagonal of (X'X)⁻¹.
-#}
{% macro _stored_terms(spec, frame) %}
  {% set slope = dbt_ols._struct({
    'term': 'term[k]',
    'term_index': 'cast(k as int)',
    'estimate': 'if(inverse[k,k] > 0, slope[k], null)',
    'std_error': 'if(inverse[k,k] > 0, sqrt(slope_variance[k]), null)',
    'is_zero': 'is_perfect and slope[k] * slope[k] <= negligible * inverse[k,k]',
    'reference_level': 'reference[k]',
  }) %}
  {% set intercept = dbt_ols._struct({
    'term': "'intercept'",
    'term_index': '0',
    'estimate': 'intercept',
    'std_error': 'sqrt(intercept_variance)',
    'is_zero': 'is_perfect and intercept * intercept <= negligible * intercept_factor',
    'reference_level': 'cast(null as string)',
  }) %}
  {% set first = [intercept] if spec.is_centred else [] %}
  {% do return(dbt_ols._list_after(frame, first, 'k', slope)) %}
{% endmacro %}


{#-
  The formula for `_moments`, in format 3. Its SQL type is the same for every specification and format.

    version, names       the format, and the records (layout.sql)
    fingerprint          a loose hash of the expressions, which rows of any format must share to be merged
    mappings             the groups that were mapped, which `fit_moments` must not map again
    is_weighted, n_rows, n_obs, weight, log_weight
    anchors, offsets     each slot's mean, then y's, as anchor + offset: one DOUBLE would lose digits in a merge
    lows, highs          each slot's range
    products             Σ w·(value[i] − mean[i])·(value[j] − mean[j]), as an upper triangle
-#}
{% macro _store_moments(spec, centred) %}
  {% do dbt_ols._stage(centred, 'anchor[i] mean_gap[i] low[k] high[k] a[i,j]') %}
  {% set slots = range(1, centred.size + 1) | list %}
  {% set with_y = slots + [centred.size + 1] %}
  {% set layout = dict(dbt_ols._shape_records(spec, []), call=[dbt_ols._call_text(dict(spec, groups=[]))]) %}
  {% do return(dbt_ols._struct({
    'version': '3',
    'names': dbt_ols._names_from_rows(spec, layout),
    'fingerprint': 'cast(' ~ dbt_ols._fingerprint(spec) ~ ' as bigint)',
    'mappings': dbt_ols._literal(dbt_ols._mappings(spec.groups)),
    'is_weighted': 'true' if spec.weights else 'false',
    'n_rows': 'n_rows',
    'n_obs': 'n_obs',
    'weight': 'weight',
    'log_weight': 'log_weight',
    'anchors': dbt_ols._stored_vector(centred, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(centred, 'mean_gap', with_y),
    'lows': dbt_ols._stored_vector(centred, 'low', slots),
    'highs': dbt_ols._stored_vector(centred, 'high', slots),
    'products': dbt_ols._stored_matrix(centred, 'a', with_y),
  })) %}
{% endmacro %}
