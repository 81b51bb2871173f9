{#-
  The tables that the rows are joined to, with a column per cell:

    one for each group        status, slope[k], low[k], high[k], and the fit's single figures
    one for each `base` row   anchor[i], mean_gap[i], form[i,j]. A base row is a group or, with `absorb`, a level of it.
    one for a second effect   second_anchor[i], second_gap[i]
    one for each category     what `_level_table` finds

  The levels come from the stored fit, so a model need not know them when it is compiled.
-#}
{% macro _scoring_tables(spec, model, rows, types, level) %}
  {% set placed, slots = dbt_ols._with_slots(spec, dbt_ols._with_bands(spec, model, level) if level else model) %}
  {% set group_keys = zip(rows.key_names, spec.groups) | list %}
  {% set named = [] %}
  {% for key, group in group_keys %}
    {% do named.append((key, 'the group `' ~ group.name ~ '`')) %}
  {% endfor %}

  {% set first = dbt_ols._stored_levels(placed, 1) if spec.absorb else placed %}
  {% set base = dbt_ols._with_form(spec, first, level) %}
  {% set own = ['anchor', 'mean_gap', 'form'] %}
  {% set figures = dbt_ols._group_figures(
    spec, placed if spec.absorb else base, rows, slots, level, [] if spec.absorb else own
  ) %}
  {% set tables = [dbt_ols._joinable(spec, figures, rows, named, types, dbt_ols._input_zone_checks(spec))] %}
  {% set tables = [dbt_ols._only(tables[0], tables[0].columns | reject('eq', 'stored_kinds') | list)] %}

  {% if spec.absorb %}
    {% set effects = [dbt_ols._unpack(base, own + ['component', 'is_singleton'], rows, slots)] %}
    {% if spec.absorb | length == 2 %}
      {% set second = dbt_ols._fold_dummies(spec, dbt_ols._stored_levels(placed, 2), has_modals=false) %}
      {% do effects.append(dbt_ols._derive(dbt_ols._unpack(
        second, ['anchor', 'mean_gap', 'component', 'is_singleton'], rows, slots
      ), 'second', {
        'second_anchor[i]': 'anchor[i]', 'second_gap[i]': 'mean_gap[i]', 'second_component': 'component',
        'is_second_singleton': 'is_singleton',
      }, keep=[])) %}
    {% endif %}
    {% for table, effect in zip(effects, spec.absorb) %}
      {% do tables.append(dbt_ols._joinable(spec, table, rows, [(
        'level_' ~ loop.index, 'the effect `' ~ effect.name ~ '`'
      )], types)) %}
    {% endfor %}
  {% endif %}

  {% set labels = dbt_ols._largest_first(spec) %}
  {% for n in labels %}
    {% do tables.append(dbt_ols._joinable(spec, dbt_ols._category_table(
      base, n, labels[loop.index:], rows, slots
    ), rows)) %}
  {% endfor %}
  {% do return(tables) %}
{% endmacro %}


{#- The model with each category's slots_N; and the slots of the numeric predictors, as numbers or as columns. -#}
{% macro _with_slots(spec, model) %}
  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set slots, columns = [], {} %}
  {% for predictor in spec.predictors %}
    {% set n = predictor.index %}
    {% set own = 'let{own = ' ~ dbt_ols._part_named(predictor.name) ~ ': list{slot in slot_order where part[slot] = own: slot}}' %}
    {% if predictor.levels %}
      {% do columns.update({'slots_' ~ n: own}) %}
    {% elif spec.categories %}
      {% do columns.update({'slot_' ~ n: 'item(' ~ own ~ ', 1)'}) %}
      {% do slots.append('slot_' ~ n) %}
    {% else %}
      {% do slots.append(keys.index(predictor.name | lower) + 1) %}
    {% endif %}
  {% endfor %}
  {% do return((dbt_ols._derive(model, 'slots', columns) if columns else dict(model, size=keys | length), slots)) %}
{% endmacro %}


{#- The table for each group. `others` are more of the model's columns to put in it. -#}
{% macro _group_figures(spec, model, rows, slots, level, others) %}
  {% set own_slots = {} %}
  {% for predictor, slot in zip(spec.predictors | rejectattr('levels') | list, slots) %}
    {% do own_slots.update({'slot_' ~ predictor.index: slot | string}) %}
  {% endfor %}
  {% set figures = dbt_ols._derive(model, 'figures', dict(own_slots, **{
    'default_weight': 'case when not is_weighted then 1e0 end',
    'grand_mean': 'anchor[y] + mean_gap[y]',
    'n_fitted': 'n_obs' if spec.verb == 'diagnose' else '0',
    'stored_kinds': dbt_ols._record(spec, 'kinds'),
  })) %}
  {% set names = [
    'status', 'has_intercept', 'is_robust', 'rank', 'sigma', 'tolerance', 'least_slack', 'default_weight', 'grand_mean',
    'n_fitted', 'stored_kinds', 'slope', 'low', 'high',
  ] + others + own_slots | list + (['noise'] if level else []) %}
  {% set table = dbt_ols._unpack(figures, names, rows, slots) %}

  {#- Whether the last digits of a DECIMAL could matter: its values are large beside their spread, or beside sigma. -#}
  {% set is_fine = 'abs(grand_mean) + sum{m: abs(slope[m] * high[m])} > FINE_RATIO * 100 * sigma
    or any{m: abs(high[m]) > FINE_RATIO * (high[m] - low[m])}' %}
  {% do return(table if spec.absorb else dbt_ols._derive(table, 'precision', {'is_fine': is_fine})) %}
{% endmacro %}


{#-
  Adds t_square, the square of the critical t, and noise = t_square·sigma², which is what a new observation adds to a
  band's square. A fit that lacks some standard errors has neither, and a weighted one has no noise without `weights`.
-#}
{% macro _with_bands(spec, model, level) %}
  {% set df = "(case when status <> 'no_std_errors' then df end)" %}
  {% set noise = 't_critical * t_critical * sigma * sigma' %}
  {% do return(dbt_ols._derive(dbt_ols._with_t_critical(model, level, df, 't_critical'), 'bands', {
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
  {% do return(dbt_ols._about_anchors(dbt_ols._fold_dummies(spec, formed)) if spec.categories else formed) %}
{% endmacro %}


{#-
  Adds modal_N and excess[i], the dummies' means above their anchors, whose part of a prediction goes into
  mean_gap[y].
-#}
{% macro _fold_dummies(spec, base, has_modals=true) %}
  {% if not spec.categories %}
    {% do return(base) %}
  {% endif %}
  {% set modals, slots = {}, [] %}
  {% for category in spec.categories %}
    {% set modal = dbt_ols._modal('slots_' ~ category.index, 'anchor[slot] + mean_gap[slot]') %}
    {% do modals.update({'modal_' ~ category.index: modal if has_modals else 'cast(null as int)'}) %}
    {% do slots.append('slots_' ~ category.index) %}
  {% endfor %}
  {% set found = dbt_ols._derive(base, 'modals', dict(modals, dummies='flatten(array(' ~ slots | join(', ') ~ '))')) %}
  {% set is_modal = 'case when i in (' ~ modals | join(', ') ~ ') then 1 else 0 end' %}
  {% set measured = dbt_ols._derive(found, 'excess', {
    'excess[i]': 'case when array_contains(dummies, i) then anchor[i] - ' ~ is_modal ~ ' + mean_gap[i] else 0e0 end',
  }) %}
  {% do return(dbt_ols._derive(measured, 'folded', {
    'mean_gap[i]': 'mean_gap[i] - case when i = y then sum{m: slope[m] * excess[m]} else 0 end',
  })) %}
{% endmacro %}


{#- The table for category N: a row for each level that the group had, and each way in which a value can spell it. -#}
{% macro _category_table(base, n, later, rows, slots) %}
  {% set table, found = dbt_ols._level_table(base, n, later, ['slope'], with_form=true) %}
  {% set labelled = dbt_ols._derive(table, 'labelled', {
    'code_' ~ n: 'level_number[slot_{}]'.format(n), 'text_' ~ n: 'label[slot_{}]'.format(n),
  }, where='high[slot_{}] > 0'.format(n)) %}
  {% set keys = ['code_' ~ n, 'text_' ~ n] %}
  {% set narrow = dbt_ols._unpack(labelled, keys + found + ['number_' ~ n, 'slot_' ~ n], rows, slots) %}
  {% set doubled = dbt_ols._derive(narrow, 'spellings', {'is_code': 'each(array(false, true))'}) %}
  {% set spelt = dbt_ols._derive(doubled, 'spelt', {
    keys[0]: 'case when is_code then ' ~ keys[0] ~ ' end', keys[1]: 'case when not is_code then ' ~ keys[1] ~ ' end',
  }, drop=['is_code'], where='not is_code or ' ~ keys[0] ~ ' is not null') %}
  {% do return(dict(spelt, key_names=base.key_names + keys)) %}
{% endmacro %}
