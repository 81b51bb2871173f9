{#-
  Each row of `data`, joined to its group's fit, with the formulas for its contributions, as (name, formula):

    baseline       the prediction at the terms' means, which with an intercept is the mean of y
    each part      Σ slope·(term − its mean), over the part's terms
    each effect    that of the row's level, less its weighted mean

  All are NULL if the row has no prediction. Also returns the `_passes` check of the data's columns.
-#}
{% macro _contributions(spec, fit, data, added) %}
  {% set spec = dbt_ols._with_scoring_layout(spec) %}
  {% set lacks_means = ('not has_intercept and version = 1', dbt_ols._refit(spec)) %}
  {% set numbers, data_check, model = dbt_ols._data_and_fit(spec, fit, data, added, 'mean', [lacks_means]) %}
  {% set tables = dbt_ols._contribution_tables(spec, dbt_ols._with_seen_pairs(spec, model), numbers) %}

  {% do dbt_ols._stage(numbers, '', 'explain', 'Each row joined to its fit. It gains slope * (value - mean).') %}
  {% set rows = dbt_ols._with_gaps(spec, dbt_ols._join_tables(spec, numbers, tables, {}, none)) %}
  {% set contributions = [('baseline', 'baseline')] %}
  {% for part in spec.parts %}
    {% set at_means = ' - at_means_' ~ part.index if part.predictors | selectattr('levels') | list else '' %}
    {% do contributions.append((part.name, dbt_ols._part_addends(spec, part) | join(' + ') ~ at_means)) %}
  {% endfor %}
  {% for effect in spec.absorb %}
    {% set shift = '' if spec.absorb | length == 1 else ' + shift' if loop.first else ' - shift' %}
    {% do contributions.append((effect.name, 'effect_' ~ loop.index ~ shift)) %}
  {% endfor %}
  {% do return((rows, contributions, data_check)) %}
{% endmacro %}


{#-
  The tables for the groups, the effects and the categories. A part with a category is measured from 0, and at_means_P
  is what it then has at its means.
-#}
{% macro _contribution_tables(spec, model, rows) %}
  {% set figures = {
    'baseline': 'if(has_intercept, anchor[y], sum{m: slope[m] * mean[m]}) + mean_gap[y]',
    'anchor[i]': 'if(has_intercept, anchor[i], mean[i])',
  } %}
  {% set names = ['status', 'input_kinds', 'rank', 'baseline', 'anchor', 'mean_gap', 'slope'] %}
  {% for part in spec.parts if part.predictors | selectattr('levels') | list %}
    {% do names.append('at_means_' ~ part.index) %}
    {% do figures.update({names[-1]: 'sum{slot in slots_' ~ part.index ~ ': slope[slot] * mean[slot]}'}) %}
  {% endfor %}
  {% set groups = dbt_ols._derive(model, 'means', dict(figures, **{'base[i]': '0e0'})) %}

  {% set tables = [dbt_ols._group_table(spec, dbt_ols._at_cells(spec, groups, names, rows), rows)] %}
  {% for effect in spec.absorb %}
    {% do tables.append(dbt_ols._effect_table(spec, dbt_ols._centred_effect(model, loop.index), loop.index, rows)) %}
  {% endfor %}
  {% do return(tables + dbt_ols._category_tables(spec, groups, rows, ['slope'])) %}
{% endmacro %}


{#-
  A row for each level of effect N, with effect_N: its effect on y, less the slopes times those on the terms. The first
  effect holds the group's means, so it is measured from those.

  Only the sum of two effects is determined. As in `effects`, the second gets a weighted mean of 0 in each component,
  by moving `shift` from it to the first.
-#}
{% macro _centred_effect(model, n) %}
  {% set kept = dbt_ols._derive(model, 'centres', {'centre[i]': 'anchor[i]', 'centre_gap[i]': 'mean_gap[i]'}) %}
  {% set gap = '(anchor[{0}] - centre[{0}] + (mean_gap[{0}] - centre_gap[{0}]))' if n == 1
    else '(anchor[{0}] + mean_gap[{0}])' %}
  {% set effect = gap.format('y') ~ ' - sum{m: slope[m] * ' ~ gap.format('m') ~ '}' %}
  {% set levels = dbt_ols._stored_levels(kept, n) %}
  {% if n == 1 %}
    {% do return(dbt_ols._derive(levels, 'first', {'effect_1': effect, 'has_level': 'true'}, keep=['component'])) %}
  {% endif %}
  {% set second = dbt_ols._derive(
    levels, 'second', {'effect_2': effect, 'second_component': 'component'}, keep=['level_weight']
  ) %}
  {% set over = ' over (partition by ' ~ (model.key_names + ['second_component']) | join(', ') ~ ')' %}
  {% do return(dbt_ols._derive(second, 'shifted', {
    'shift': 'sum(level_weight * effect_2)' ~ over ~ ' / sum(level_weight)' ~ over,
  }, drop=['level_weight'])) %}
{% endmacro %}
