{#- The aggregates that count a group's rows. Without weights, `_plain_weights` fills in the last two. -#}
{% macro _counts(spec) %}
  {% set counts = {'n_rows': ('count', '*'), 'n_obs': ('count', 'mask')} %}
  {% if spec.frequency %}
    {% do counts.update({'n_rows': ('tally', 'given_copies'), 'n_obs': (
      'tally', 'case when mask = 0 then given_copies end'
    )}) %}
  {% endif %}
  {% if spec.weights %}
    {% set copies = 'given_copies * ' if spec.frequency else '' %}
    {% do counts.update({'weight': ('exact_sum', 'w'), 'log_weight': ('sum', copies ~ 'ln(given_weight + mask)')}) %}
  {% endif %}
  {% do return(counts) %}
{% endmacro %}


{% macro _plain_weights(spec) %}
  {% do return({} if spec.weights else {'weight': 'nullif(cast(n_obs as double), 0)', 'log_weight': '0e0'}) %}
{% endmacro %}


{#- The aggregates for the ranges of the vector `values`, and the first level of each category that is not sparse. -#}
{% macro _ranges(spec, values) %}
  {% set ranges = {'low[k]': ('min', values ~ '[k]'), 'high[k]': ('max', values ~ '[k]')} %}
  {% for category in spec.categories if category.index not in spec.sparse | map(attribute='index') %}
    {% do ranges.update({'first_level_' ~ category.index: ('min', 'number_' ~ category.index ~ ' + mask')}) %}
  {% endfor %}
  {% do return(ranges) %}
{% endmacro %}


{#-
  The formulas that finish low[k] and high[k] after the first sums. A sparse dummy's high is 1 if the group has its
  level. A level's slope has only bounds: 0 and the range of the number that it multiplies.
-#}
{% macro _sparse_ranges(spec) %}
  {% do return({
    'low[k]': dbt_ols._by_dummy(spec, 'k', 'low[k]', 'sign(total[dummy]) * least(low[k], 0e0)'),
    'high[k]': dbt_ols._by_dummy(spec, 'k', 'high[k]', 'sign(total[dummy]) * greatest(high[k], indicator(dummy = k))'),
  } if spec.sparse else {}) %}
{% endmacro %}


{#- The aggregates that carry each input's type past a sum, for `time_kind`. -#}
{% macro _samples(spec) %}
  {% set samples = {} %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% do samples.update({'input_' ~ n: ('sample', 'input_' ~ n)}) %}
  {% endfor %}
  {% do return(samples) %}
{% endmacro %}


{#- The names of what is known of each group, whatever its sums are anchored at. -#}
{% macro _tallies(spec) %}
  {% set names = ['n_rows', 'n_obs', 'weight', 'log_weight', 'low', 'high'] + dbt_ols._samples(spec) | list %}
  {% for category in spec.categories %}
    {% do names.append('first_level_' ~ category.index) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The column has_changed: whether a later pass counted other rows, in n_again, or found that a mean `has_moved`. -#}
{% macro _has_changed(has_moved) %}
  {% do return({'has_changed': 'coalesce(n_again, 0) <> n_obs or ' ~ has_moved}) %}
{% endmacro %}


{#-
  The condition that a later pass saw the same rows as the first: none of the formulas `signs` holds.
  Absorbed effects that have not converged give the same signs, and have a status of their own.
-#}
{% macro _same_rows(spec, signs) %}
  {% set differs = ('is_converged and ({})' if spec.absorb else '{}').replace('{}', signs | join(' or ')) %}
  {% do return(dbt_ols._guard([(differs, dbt_ols._raise(spec, [
    '`data` gave different rows when it was read again, as a sample or random() does. Store it as a table first.',
  ]))])) %}
{% endmacro %}


{#-
  A condition on centred sums that refuses values whose squares would overflow or underflow further on.
  Only y can be too small: a tiny term counts as constant.
-#}
{% macro _within_range(spec) %}
  {% set numeric = [spec.y] + spec.predictors | rejectattr('levels') | list %}
  {% set error = dbt_ols._raise(spec, [
    'one of `' ~ numeric | map(attribute='name') | join('`, `') ~ '` has values that'
    ~ (', with their weights,' if dbt_ols._times_weight(spec) else '')
    ~ ' are too large or too small to square. Rescale them to between 1e-45 and 1e60'
    ~ (', and so that their powers and products are too.' if spec.curves or spec.interactions else '.'),
  ]) %}
  {% do return(dbt_ols._guard([(
    'sum{i: squares[i]} > LARGEST_SQUARES or squares[y] < SMALLEST_SQUARES and squares[y] + abs(mean[y]) > 0', error
  )])) %}
{% endmacro %}
