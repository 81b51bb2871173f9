{#- A row for each group and level of either effect, as `entry`. Only the second effect's have a weight. -#}
{% macro _effect_levels(spec, model) %}
  {% set parts = [] %}
  {% for list in ['anchors', 'offsets'] %}
    {% do parts.append('(item(one.' ~ list ~ ', y) - sum{m: slope[m] * item(one.' ~ list ~ ', m)})') %}
  {% endfor %}
  {% set lists = [] %}
  {% for effect in ['first_effect', 'second_effect'] %}
    {% do lists.append('transform(' ~ effect ~ ', one -> ' ~ dbt_ols._struct({
      'effect': loop.index,
      'level': 'cast(one.level as string)',
      'estimate': parts | join(' + ') ~ ' + 0 * mean_gap[y]',
      'n_obs': 'one.n_obs',
      'weight': 'one.weight' if loop.last else 'cast(null as double)',
      'component': 'one.component',
    }) ~ ')') %}
  {% endfor %}
  {% set listed = dbt_ols._derive(model, 'lists', {
    'fit_id': spec.engine.row_id,
    'effect_names': dbt_ols._record_list(spec, 'absorb', 'text'),
    'entries': 'concat(' ~ lists | join(', ') ~ ')',
  }, drop=model.columns | reject('eq', 'status') | list) %}
  {% set each = dbt_ols._derive(listed, 'each', {'entry': 'each(entries)'}, drop=['entries']) %}
  {% do return(dbt_ols._derive(each, 'levels', where='entry.effect is not null')) %}
{% endmacro %}
