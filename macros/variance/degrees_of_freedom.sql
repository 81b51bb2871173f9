{#-
  The degrees of freedom that each term really has. An estimate is a weighted sum of y, Σ pull·y, and a row's share
  of it is pull². The effective number of units behind the estimate (Carter, Schnepel and Steigerwald 2017) is

    units = (Σ share)² / Σ over units (Σ share in the unit)²
-#}


{#-
  The formula for the degrees of freedom of an estimate, from those for its `units` and its `conventional` ones.
  It is 0 with one unit, which allows no test. NULL units stand for many. A half rounds up, whatever its last digits.
-#}
{% macro _effective_df(units, conventional) %}
  {% set whole = 'floor(' ~ units ~ ' + 0.5 + HALF_SLACK)' %}
  {% do return('cast(case when {0} < MANY_UNITS and {0} - 1 < {1} then {0} - 1 else {1} end as double)'.format(
    whole, conventional
  )) %}
{% endmacro %}


{#-
  Adds term_df[k] and intercept_df, which are NULL for a dropped term and without inference.
  They come from units[i], whose cell y is the intercept's, unless the tests are conventional.
-#}
{% macro _with_term_df(spec, groups) %}
  {% do dbt_ols._stage(groups, 'df_test inverse[i,j]' ~ (' units[i]' if spec.df == 'effective' else '')) %}
  {% set df = dbt_ols._effective_df('units[{0}]', 'df_test') if spec.df == 'effective' else 'cast(df_test as double)' %}
  {% do return(dbt_ols._derive(groups, 'term_df', {
    'term_df[k]': 'case when inverse[k,k] > 0 then ' ~ df.format('k') ~ ' end',
    'intercept_df': df.format('y') if spec.is_centred else 'cast(null as double)',
  }, drop=['units', 'share_total', 'share_squares', 'other_squares'])) %}
{% endmacro %}


{#- The start of a product that turns (row of X·inverse)² into the share of one copy of a row, or of all in a unit. -#}
{% macro _share_weight(spec) %}
  {% set copies = 'given_copies * ' if spec.frequency and dbt_ols._unit_names(spec) else '' %}
  {% do return(copies ~ ('given_weight * given_weight * ' if spec.weights else '')) %}
{% endmacro %}


{#- The aggregates over a group's units that `_effective_units` reads. `cell` is the subscript of `share`, or ''. -#}
{% macro _share_sums(spec, cell) %}
  {% set rules = dbt_ols._unit_rules(spec) %}
  {% set if_counted = ['case when ' ~ rules.ways[0] ~ ' then {} end', 'case when ' ~ rules.ways[-1] ~ ' then {} end']
    if dbt_ols._unit_names(spec) else [rules.times ~ '{}'] %}
  {% set share = 'share' ~ cell %}
  {% set square = share ~ ' * ' ~ share %}
  {% set sums = {
    'share_total' ~ cell: ('sum', if_counted[0].format('last_' ~ share if spec.order else share)),
    'share_squares' ~ cell: ('sum', square if spec.order else if_counted[0].format(square)),
  } %}
  {% do sums.update({'other_squares' ~ cell: ('sum', if_counted[1].format(square))} if rules.ways[1:] else {}) %}
  {% do return(sums) %}
{% endmacro %}


{#-
  The formula for the effective units. With two ways it is the fewer. Newey-West's denominator is the windows' squares
  over lags + 1, with those of the windows that hold all n_clusters periods.
-#}
{% macro _effective_units(spec, cell) %}
  {% set squares = 'greatest(share_squares{0}, other_squares{0})' if spec.clusters | length == 2
    else 'share_squares{0}' %}
  {% set whole = 'share_total{0} * share_total{0}' %}
  {% if spec.order %}
    {% set squares = '({} + greatest({} - n_clusters, 0) * {}) / {}'.format(squares, spec.lags, whole, spec.lags + 1) %}
  {% endif %}
  {% do return((whole ~ ' / nullif(' ~ squares ~ ', 0)').format(cell)) %}
{% endmacro %}
