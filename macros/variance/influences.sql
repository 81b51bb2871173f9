{#-
  The sandwich where every term is a column. The inverse is applied to each row, which keeps the most digits, and
  gives the row's influence on the estimates and its share of them in one pass:

    pull = inverse·z      influence = pull·w·e      share = (w·pull)²

  Cell y of `influence` is w·e itself. Cell y of `share` is the intercept's.
-#}
{% macro _dense_sandwich(spec, rows, summary, effects) %}
  {% set needed = ['inverse'] + (['inverse_mean'] if spec.is_centred else []) %}
  {% set pulls = {'pull[k]': 'sum{m: inverse[k,m] * z[m]}'} %}
  {% do pulls.update({'intercept_pull': 'inverse[y,y] - sum{m: inverse_mean[m] * z[m]}'} if spec.is_centred else {}) %}
  {% set pulled = dbt_ols._derive(dbt_ols._residual_rows(spec, rows, summary, effects, needed), 'pulls', pulls) %}
  {% set scored = dbt_ols._with_scaled_residuals(spec, pulled, 'inverse[y,y] + sum{m: pull[m] * z[m]}') %}

  {% set parts = {'influence[i]': dbt_ols._vector(rows, 'pull[{0}] * scaled_e', 'scaled_e')} %}
  {% do parts.update({'intercept_influence': 'intercept_pull * scaled_e'} if spec.is_centred else {}) %}
  {% if spec.df == 'effective' %}
    {% set share = dbt_ols._share_weight(spec) ~ '{0} * {0}' %}
    {% set of_intercept = share.format('intercept_pull') if spec.is_centred else '0e0' %}
    {% do parts.update({'share[i]': dbt_ols._vector(rows, share.format('pull[{0}]'), of_intercept)}) %}
  {% endif %}
  {% set influences = dbt_ols._derive(scored, 'influences', parts, where='mask = 0') %}
  {% do return(dbt_ols._sum_influences(spec, influences, summary)) %}
{% endmacro %}


{#-
  `summary` with the sums that `_sandwich_inference` reads. The `parts` are rows or batches of rows, with influence[i],
  any intercept_influence and any share[i].
-#}
{% macro _sum_influences(spec, parts, summary) %}
  {% do dbt_ols._stage(parts, 'influence[i]') %}
  {% set kinds = {'influence': 'exact_sum', 'intercept_influence': 'exact_sum', 'share': 'sum'} %}
  {% set columns = {} %}
  {% for name, kind in kinds.items() if name in parts.columns %}
    {% do columns.update({name: kind}) %}
  {% endfor %}
  {% set units = dbt_ols._sum_within_units(spec, parts, columns) if dbt_ols._unit_names(spec) else parts %}

  {% set times = dbt_ols._unit_rules(spec).times %}
  {% set sums = dbt_ols._unit_tallies(spec, 'influence[y]') %}
  {% do sums.update({'u_product[i,j]': ('exact_sum', times ~ 'influence[i] * influence[j]')}) %}
  {% do sums.update(dbt_ols._share_sums(spec, '[i]') if 'share' in columns else {}) %}
  {% if spec.is_centred %}
    {% do sums.update({'u_intercept': ('exact_sum', times ~ 'intercept_influence * intercept_influence')}) %}
  {% endif %}
  {% set summed = dbt_ols._with_unit_sums(spec, summary, dbt_ols._sum_rows(units, sums, is_counted=units.is_rows)) %}

  {% set results = {'u_product[i,j]': {
    'y,y': 'u_product[i,j] * inverse[y,y] * inverse[y,y]',
    'i,y': 'u_product[i,j] * inverse[y,y]',
    'i,j': 'u_product[i,j]',
  }} %}
  {% do results.update({} if spec.is_centred else {'u_intercept': 'cast(null as double)'}) %}
  {% do results.update({'units[i]': dbt_ols._effective_units(spec, '[i]')} if 'share' in columns else {}) %}
  {% do return(dbt_ols._gives(dbt_ols._derive(summed, 'sandwich', results), 'u_product[i,j] u_intercept e_sum')) %}
{% endmacro %}
