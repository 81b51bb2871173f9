{#-
  The tables of a fit that the `rows` are joined to, at their own cells:

    one for each group        status, slope[k], low[k], high[k], and the fit's single figures
    one for each base row     anchor[i], mean_gap[i], form[i,j]. A base row is a group or, with `absorb`, a level of it.
    one for a second effect   second_anchor[i], second_gap[i]
    one for each category     what `_level_table` finds
-#}
{% macro _scoring_tables(spec, model, rows, level) %}
  {% set model = dbt_ols._with_seen_pairs(spec, dbt_ols._with_bands(spec, model, level) if level else model) %}
  {% set base = dbt_ols._with_form(spec, dbt_ols._stored_levels(model, 1) if spec.absorb else model, level) %}
  {% set centre = ['anchor', 'mean_gap', 'form'] %}

  {% set tables = [dbt_ols._group_figures(spec, model, rows, level) if spec.absorb
    else dbt_ols._group_figures(spec, base, rows, level, centre)] %}
  {% if spec.absorb %}
    {% set first = dbt_ols._derive(base, 'first', {'has_level': 'true'}) %}
    {% set names = centre + ['component', 'is_singleton', 'has_level'] %}
    {% do tables.append(dbt_ols._effect_table(spec, dbt_ols._at_cells(spec, first, names, rows), 1, rows)) %}
  {% endif %}
  {% if spec.absorb | length == 2 %}
    {% set levels = dbt_ols._with_base(spec, dbt_ols._stored_levels(model, 2), has_modals=false) %}
    {% set second = dbt_ols._at_cells(spec, levels, ['anchor', 'mean_gap', 'component', 'is_singleton'], rows) %}
    {% do tables.append(dbt_ols._effect_table(spec, dbt_ols._derive(second, 'second', {
      'second_anchor[i]': 'anchor[i]', 'second_gap[i]': 'mean_gap[i]', 'second_component': 'component',
      'is_second_singleton': 'is_singleton',
    }, keep=[]), 2, rows)) %}
  {% endif %}
  {% do return(tables + dbt_ols._category_tables(spec, base, rows, ['slope', 'base'], with_form=true)) %}
{% endmacro %}


{#- The table for each group. `others` are more of the model's columns to put in it. -#}
{% macro _group_figures(spec, model, rows, level, others=[]) %}
  {% set figures = {
    'default_weight': 'case when not is_weighted then 1e0 end',
    'grand_mean': 'anchor[y] + mean_gap[y]',
    'n_fitted': 'n_obs' if spec.verb == 'diagnose' else '0',
  } %}
  {% for cell in spec.cells %}
    {% do figures.update({'cell_slot_' ~ loop.index: cell.slot | string} if cell.slot else {}) %}
  {% endfor %}
  {% set names = [
    'status', 'input_kinds', 'has_intercept', 'is_robust', 'rank', 'sigma', 'tolerance', 'least_slack', 'slope', 'low',
    'high',
  ] + figures | list + others + (['noise'] if level else []) %}
  {% set table = dbt_ols._at_cells(spec, dbt_ols._derive(model, 'figures', figures), names, rows) %}

  {#- The last digits of a DECIMAL can matter if its values are large beside their spread, or beside sigma. -#}
  {% set needs_rests = 'abs(grand_mean) + sum{m: abs(slope[m] * high[m])} > FINE_RATIO * 100 * sigma
    or any{m: abs(high[m]) > FINE_RATIO * (high[m] - low[m])}' %}
  {% do return(dbt_ols._group_table(
    spec, table if spec.absorb else dbt_ols._derive(table, 'precision', {'needs_rests': needs_rests}), rows
  )) %}
{% endmacro %}


{#-
  Adds t_square, the square of the critical t, and noise = t_square·sigma², which is what a new observation adds to a
  band's square. A weighted fit has no noise without `weights`.
-#}
{% macro _with_bands(spec, model, level) %}
  {% set noise = 't_critical * t_critical * sigma * sigma' %}
  {% do return(dbt_ols._derive(dbt_ols._with_t_critical(model, level, dbt_ols._band_df(), 't_critical'), 'bands', {
    't_square': 't_critical * t_critical',
    'noise': noise if spec.weights else 'case when not is_weighted then ' ~ noise ~ ' end',
  })) %}
{% endmacro %}


{#- Adds form[i,j]. It is NULL with two effects, and for bands with one effect unless the errors are classical. -#}
{% macro _with_form(spec, base, level) %}
  {% set inverse = '(inverse[i,j] + case when i = y then 1 / level_weight else 0 end)' if spec.absorb
    else 'inverse[i,j]' %}
  {% set robust = 'cast(null as double)' if spec.absorb else 'covariance[i,j]' %}
  {% set cell = 't_square * case when is_robust then ' ~ robust ~ ' else sigma * sigma * ' ~ inverse ~ ' end' if level
    else inverse %}
  {% set formed = dbt_ols._derive(base, 'formed', {
    'form[i,j]': 'cast(null as double)' if spec.absorb | length == 2 else cell
  }) %}
  {% do return(dbt_ols._about_anchors(dbt_ols._with_base(spec, formed)) if spec.categories else formed) %}
{% endmacro %}


{#-
  Adds base[i], which the sparse terms are measured from, and excess[i], by which their means exceed it. What the excess
  adds to a prediction goes into mean_gap[y].

  The base is 0, which keeps a row's terms sparse. A modal level, one with over half the weight, would lose digits that
  way. So its dummy is measured from 1, and its slopes from their means.
-#}
{% macro _with_base(spec, groups, has_modals=true) %}
  {% if not spec.categories %}
    {% do return(groups) %}
  {% endif %}
  {% set modals, bases = {}, [] %}
  {% for category in spec.sparse if has_modals %}
    {% set n, slots = category.index, 'slots_' ~ category.index %}
    {% do modals.update({
      'modal_level_' ~ n: 'place_of(list{slot in ' ~ slots ~ ': anchor[slot] + mean_gap[slot] > 0.5e0}, true)',
    }) %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% set is_modal = 'i = item(slots_{}, modal_level_{})'.format(block, n) %}
      {% do bases.append('when ' ~ is_modal ~ ' then ' ~ ('anchor[i]' if cell else '1e0')) %}
    {% endfor %}
  {% endfor %}
  {% set dense = spec.cells | map(attribute='slot') | select | list + ['y'] %}

  {% set based = dbt_ols._derive(dbt_ols._derive(groups, 'modal_levels', modals) if modals else groups, 'bases', {
    'base[i]': 'case ' ~ bases | join(' ') ~ ' else 0e0 end' if bases else '0e0',
  }) %}
  {% set measured = dbt_ols._derive(based, 'excess', {
    'excess[i]': 'if(i in (' ~ dense | join(', ') ~ '), 0e0, anchor[i] - base[i] + mean_gap[i])',
  }) %}
  {% do return(dbt_ols._derive(measured, 'folded', {
    'mean_gap[i]': 'mean_gap[i] - if(i = y, sum{m: slope[m] * excess[m]}, 0e0)',
  })) %}
{% endmacro %}
