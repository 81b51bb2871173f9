{#-
  The rows less their levels' `effects`: the within transformation. The result is value[i] + rest[i], where value[i]
  has lost the bulk, which is exact where it matters. Adds level_weight_1, and raw[i] and raw_rest: the values, and the
  rest of y, as they were.

  `effects` has a table for each effect N, with effect_N[i] and perhaps its low part. The rows also get the columns of
  their `groups`. If `is_exact`, a row that lacks a level or a group is left out, and the others keep every digit.
-#}
{% macro _demean(spec, rows, effects, groups=none, is_exact=false) %}
  {% do dbt_ols._stage(rows, 'value[i] level_1') %}
  {% set has_low = 'has_low' in effects[0].columns %}
  {% set tables, lows = [], [] %}
  {% for table in effects %}
    {% set low = ['effect_low_' ~ loop.index, 'has_low'] if has_low else [] %}
    {% do lows.extend([low[0] ~ '[i]'] if has_low else []) %}
    {% set own = dbt_ols._only(table, ['effect_' ~ loop.index] + low + (['level_weight_1'] if loop.first else [])) %}
    {% do tables.append(dbt_ols._join(own, groups, 'chosen', is_few=is_exact) if groups and loop.first else own) %}
  {% endfor %}
  {% set joined = dbt_ols._look_up(rows, tables, 'with_effects', 'inner' if is_exact else none) %}
  {% set whole = dbt_ols._with_rests(joined, dbt_ols._column_inputs(spec), none if is_exact else 'has_low')
    if is_exact or has_low else dbt_ols._derive(joined, 'plain', {'rest[i]': '0e0'}) %}

  {% set bulk, lost = dbt_ols._two_sum('effect_1[i]', 'effect_2[i]') if effects | length == 2
    else ('effect_1[i]', none) %}
  {% set demeaned = dbt_ols._derive(whole, 'demeaned', {
    'raw[i]': 'value[i]',
    'raw_rest': 'rest[y]',
    'value[i]': 'value[i] - ' ~ bulk,
    'rest[i]': (['rest[i]', lost] + lows) | select | join(' - '),
  }) %}
  {% do return(dbt_ols._gives(demeaned, 'value[i] rest[i] raw[i] raw_rest level_weight_1')) %}
{% endmacro %}


{#- The demeaned rows that say something about the errors: all but the singletons, which their effects fit exactly. -#}
{% macro _demeaned_rows(spec, rows, effects) %}
  {% set tables = [] %}
  {% for table in effects %}
    {% do tables.append(dbt_ols._derive(table, 'shared_levels', where='not is_singleton_' ~ loop.index)) %}
  {% endfor %}
  {% set demeaned = dbt_ols._demean(spec, rows, tables) %}
  {% do return(dbt_ols._derive(demeaned, 'masked', {'mask': 'mask + 0 * effect_1[y]'}) if tables | length == 2
    else demeaned) %}
{% endmacro %}


{#-
  The `high` tables with effect_low_N[i], from the `low` ones, and has_low. Most groups have no low part: theirs is 0,
  and has_low is NULL.
-#}
{% macro _with_low_parts(high, low) %}
  {% set effects = [] %}
  {% for table in high %}
    {% set n, part = loop.index, 'effect_low_{}[i]'.format(loop.index) %}
    {% set renamed = dbt_ols._derive(low[n - 1], 'low', {part: 'effect_' ~ n ~ '[i]', 'has_low': 'true'}, keep=[]) %}
    {% set both = dbt_ols._join(table, renamed, 'with_low', 'left', never_null=['level_' ~ n]) %}
    {% do effects.append(dbt_ols._derive(both, 'effects', {part: 'coalesce(' ~ part ~ ', 0e0)'})) %}
  {% endfor %}
  {% do return(effects) %}
{% endmacro %}


{#- Formulas for a + b, rounded, and for exactly what the rounding lost (Knuth's two-sum). -#}
{% macro _two_sum(a, b) %}
  {% set total = '({0} + {1})'.format(a, b) %}
  {% do return((total, '(({0} - ({2} - ({2} - {0}))) + ({1} - ({2} - {0})))'.format(a, b, total))) %}
{% endmacro %}
