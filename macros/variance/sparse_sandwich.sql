{#-
  The sandwich where some terms are summed by level. Scores are then mostly zeros, and influences are not. So the
  scores' own products, the meat, are summed first, and the inverse is applied once per group.

  A robust variance far below the classical one is a small remainder of that product. Such groups are done again,
  with the inverse applied to each unit.
-#}
{% macro _sparse_sandwich(spec, rows, summary) %}
  {% set groups = dbt_ols._with_excess(spec, summary) %}
  {% set meat, units = dbt_ols._sum_scores(spec, rows, groups) %}
  {% set judged = dbt_ols._apply_inverse(dbt_ols._with_unit_sums(spec, groups, meat)) %}

  {% do dbt_ols._stage(
    judged, 'is_doubtful', 'direct', 'Normally empty. Where that lost digits, apply the inverse to each unit.'
  ) %}
  {% set doubtful = dbt_ols._derive(judged, 'doubtful', keep=['inverse', 'height', 'excess'], where='is_doubtful') %}
  {% set carried = ['score'] + (dbt_ols._unit_names(spec) or (['given_copies'] if spec.frequency else [])) %}
  {% set joined = dbt_ols._join(dbt_ols._only(units, carried), doubtful, 'units', is_few=true) %}
  {% set centred = dbt_ols._derive(joined, 'centred', {'score[i]': 'score[i] - excess[i] * score[y]'}) %}
  {% set influences = dbt_ols._derive(centred, 'influences', {
    'u[i]': 'sum{h: inverse[i,h] * score[h]}', 'u_height': 'sum{h: height[h] * score[h]}',
  }) %}
  {% set times = dbt_ols._unit_rules(spec).times %}
  {% set again = dbt_ols._join(judged, dbt_ols._sum_rows(influences, {
    'direct_product[i,j]': ('exact_sum', times ~ 'u[i] * u[j]'),
    'direct_intercept': ('exact_sum', times ~ 'u_height * u_height'),
  }), 'both', 'left') %}

  {% set chosen = dbt_ols._derive(again, 'chosen', {
    'u_product[i,j]': 'coalesce(direct_product[i,j], u_product[i,j])',
    'u_intercept': 'coalesce(direct_intercept, u_intercept)',
  }, drop=['direct_product', 'direct_intercept', 'height']) %}
  {% set sums = dbt_ols._with_sparse_units(spec, rows, groups, chosen) if spec.df == 'effective' else chosen %}
  {% do return(dbt_ols._gives(dbt_ols._stage(sums, '', 'robust'), 'u_product[i,j] u_intercept e_sum')) %}
{% endmacro %}


{#- Each group's meat_product[i,j] = Σ score·score' and `_unit_tallies`; and its units, with score[i]. -#}
{% macro _sum_scores(spec, rows, groups) %}
  {% set names, times = dbt_ols._unit_names(spec), dbt_ols._unit_rules(spec).times %}
  {% set with_form = dbt_ols._needs_leverage(spec) %}
  {% set formed = dbt_ols._with_row_form(groups, 'inverse[i,j]') if with_form else groups %}
  {% set residuals = dbt_ols._residual_rows(spec, rows, formed, none, ['form'] if with_form else [], with_form) %}
  {% set form = with_form and dbt_ols._quadratic_form(residuals, spec.sparse) %}
  {% set scored = dbt_ols._with_scaled_residuals(spec, residuals, form) %}
  {% if not names %}
    {% set meat = dbt_ols._sum_products(
      spec, scored, times ~ 'scaled_e * scaled_e', 'meat_', dbt_ols._unit_tallies(spec)
    ) %}
    {% do return((meat, dbt_ols._whole_rows(spec, scored, 'scaled_e'))) %}
  {% endif %}

  {% set totals = dbt_ols._sum_by_unit(spec, scored, 'scaled_e', names, is_filled=spec.order) %}
  {% set sums = dbt_ols._windows(spec, totals, ['value']) if spec.order else totals %}
  {% set tallies = dbt_ols._unit_tallies(spec, dbt_ols._unit_total(spec), 'value') %}
  {% set meat = dbt_ols._sum_outer_products(spec, sums, rows.key_names, times, 'meat_', tallies) %}
  {% do return((meat, dict(dbt_ols._whole_vectors(spec, sums), key_names=rows.key_names))) %}
{% endmacro %}


{#-
  Adds u_product[i,j] = inverse·meat·inverse, and u_intercept = height'·meat·height, where height[i] is the intercept's
  row of the inverse. is_doubtful says that the meat's rounding costs them more than the inverse's does.
-#}
{% macro _apply_inverse(groups) %}
  {% do dbt_ols._stage(groups, 'meat_product[i,j] excess[i] inverse[i,j]') %}
  {% set centred = dbt_ols._derive(groups, 'meat', {
    'meat[i,j]': 'meat_product[i,j] - excess[i] * meat_product[j,y]
      - excess[j] * (meat_product[i,y] - excess[i] * meat_product[y,y])',
    'reach[i]': 'sqrt(abs(meat_product[i,i]) + excess[i] * excess[i] * abs(meat_product[y,y]))',
    'height[i]': 'case when i = y then inverse[y,y] else -item(inverse_mean, i) end',
  }, drop=['meat_product']) %}

  {#- Column j of the product is inverse·(meat·column j of the inverse). `square` and `whole` list every cell. -#}
  {% set applied = dbt_ols._derive(centred, 'applied', {
    'u_product': 'let{square = chain{i: list{h: inverse[i,h]}}: let{whole = chain{i: list{h: meat[i,h]}}:
      chain{j: let{one = list{h: inverse[j,h]}:
        let{half = list{i: sum{h: item(whole, (i - 1) * y + h) * item(one, h)}}:
          list{i in one_to(j): sum{h: item(square, (i - 1) * y + h) * item(half, h)}}}}}}}',
    'u_intercept': 'sum{i: height[i] * sum{h: meat[i,h] * height[h]}}',
  }, drop=['meat']) %}
  {% set allowed = 'greatest(TRUSTED_ERROR / ROUNDING, 4 * condition)' %}
  {% do return(dbt_ols._derive(dbt_ols._as_arrays(applied, applied.size, 'u_product[i,j]'), 'judged', {
    'is_doubtful': 'variance > 0 and (pow(sum{h: abs(height[h]) * reach[h]}, 2) > ' ~ allowed ~ ' * abs(u_intercept)
      or any{k: pow(sum{h: abs(inverse[k,h]) * reach[h]}, 2) > ' ~ allowed ~ ' * abs(u_product[k,k])})',
  }, drop=['reach'])) %}
{% endmacro %}
