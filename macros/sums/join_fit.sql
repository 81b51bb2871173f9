{#-
  Each row beside its group's columns `names`. A group that `groups` lacks is left out, and if it lacks all,
  no row is read.

  For each keyed category N, a row also gets modal_N, the level whose cell of the vector `base` is 1, and what
  `_level_table` finds for its level.
-#}
{% macro _join_groups(spec, rows, groups, names, base, vectors=[], with_form=false, is_few=false) %}
  {% if not spec.sparse %}
    {% do return(dbt_ols._join(rows, dbt_ols._unpack(groups, names, rows), 'rows', is_few=is_few)) %}
  {% endif %}

  {% set slots, modals = {}, dbt_ols._modals(spec, base) %}
  {% for category in spec.sparse %}
    {% do slots.update({'slots_' ~ category.index: dbt_ols._slots_of(category)}) %}
  {% endfor %}
  {% set with_slots = dbt_ols._derive(groups, 'slots', dict(slots, **modals)) %}
  {% set own_names = names + modals | list %}
  {% if not vectors %}
    {% do return(dbt_ols._join(
      rows, dbt_ols._unpack(with_slots, own_names, rows, spec.columns), 'rows', is_few=is_few
    )) %}
  {% endif %}

  {#- The first category's table brings the group's columns too, which saves a join. -#}
  {% set labels = spec.sparse | map(attribute='index') | list %}
  {% set joined = namespace(rows=rows) %}
  {% for n in labels %}
    {% set table, found = dbt_ols._level_table(with_slots, n, labels[loop.index:], vectors, with_form) %}
    {% set keyed = dict(table, key_names=table.key_names + ['number_' ~ n]) %}
    {% set offered = dbt_ols._unpack(keyed, found + (own_names if loop.first else []), rows, spec.columns) %}
    {% set joined.rows = dbt_ols._join(joined.rows, offered, 'rows', never_null=['number_' ~ n], is_few=is_few) %}
  {% endfor %}
  {% do return(joined.rows) %}
{% endmacro %}


{#- The formulas for modal_N, on groups. -#}
{% macro _modals(spec, base) %}
  {% set modals = {} %}
  {% for category in spec.sparse %}
    {% do modals.update({'modal_' ~ category.index: dbt_ols._modal(dbt_ols._slots_of(category), base ~ '[slot]')}) %}
  {% endfor %}
  {% do return(modals) %}
{% endmacro %}


{#- The formula for the one of a list of `slots` whose `share`, a formula of `slot`, is above a half. -#}
{% macro _modal(slots, share) %}
  {% do return('array_max(transform(' ~ slots ~ ', slot -> case when ' ~ share ~ ' > 0.5 then slot end))') %}
{% endmacro %}


{#-
  A row for each group and level of category N, and the names of what a row of data needs of it.
  With d the level's dummies less the modal level's, these are:

    level_<vector>_N   d·vector, for each of `vectors`
    row_N[i]     form·d;   spread_N   d'·form·d + 2·d·form[·,y]
    cross_N      d'·form·d₂ for each level of the `later` categories, which each find theirs at place_N from the end
-#}
{% macro _level_table(groups, n, later, vectors, with_form) %}
  {% do dbt_ols._stage(groups, 'slots_{0} modal_{0}'.format(n)) %}
  {% set levels = dbt_ols._derive(groups, 'levels', {
    'number_' ~ n: 'each(transform(one_to(size(slots_{})), nth -> cast(nth as int)))'.format(n)
  }) %}
  {% set slotted = dbt_ols._derive(levels, 'level_slots', {
    'slot_' ~ n: 'item(slots_{0}, number_{0})'.format(n)
  }) %}

  {% set found = {} %}
  {% for vector in vectors %}
    {% do found.update({'level_' ~ vector ~ '_' ~ n: dbt_ols._at_level(vector ~ '[{}]', 'slot_' ~ n, n)}) %}
  {% endfor %}
  {% if not with_form %}
    {% do return((dbt_ols._derive(slotted, 'level_values', found), found | list)) %}
  {% endif %}

  {% set row = 'row_' ~ n %}
  {% set valued = dbt_ols._derive(slotted, 'level_values', dict(found, **{row ~ '[i]': dbt_ols._at_level(
    'form[i,{}]', 'slot_' ~ n, n
  )})) %}
  {% set crosses, sizes = [], ['size(slots_{0}) - number_{0} + 1'.format(n)] %}
  {% for other in later %}
    {% do crosses.append('transform(slots_{}, slot -> {})'.format(other, dbt_ols._at_level(
      row ~ '[{}]', 'slot', other
    ))) %}
    {% do sizes.append('size(slots_{})'.format(other)) %}
  {% endfor %}
  {% set formed = {
    'spread_' ~ n: dbt_ols._at_level(row ~ '[{}]', 'slot_' ~ n, n) ~ ' + 2 * ' ~ row ~ '[y]',
    'place_' ~ n: 'cast(' ~ sizes | join(' + ') ~ ' as int)',
  } %}
  {% do formed.update({'cross_' ~ n: 'flatten(array(' ~ crosses | join(', ') ~ '))'} if later else {}) %}
  {% do return((dbt_ols._derive(valued, 'level_forms', formed), found | list + [row] + formed | list)) %}
{% endmacro %}


{#- The cell `template` at `slot`, less that at category N's modal level. A NULL slot has no cell. -#}
{% macro _at_level(template, slot, n) %}
  {% set cell = 'case when {0} is null then 0e0 else {1} end' %}
  {% set modal = 'modal_' ~ n %}
  {% do return('(' ~ cell.format(slot, template.format(slot)) ~ ' - ' ~ cell.format(
    modal, template.format(modal)
  ) ~ ')') %}
{% endmacro %}


{#- form[i,j] for dummies that are measured from their anchors, which are excess[i] short of their means. -#}
{% macro _about_anchors(groups) %}
  {% do dbt_ols._stage(groups, 'form[i,j] excess[i]') %}
  {% set pulled = dbt_ols._derive(groups, 'pulled', {
    'pull[i]': 'sum{m: case when excess[m] <> 0 then form[i,m] * excess[m] end}'
  }) %}
  {% do return(dbt_ols._derive(pulled, 'anchored_form', {'form[i,j]': {
    'y,y': 'form[i,j] - 2 * pull[y] + sum{m: excess[m] * pull[m]}', 'i,y': 'form[i,j] - pull[i]', 'i,j': 'form[i,j]',
  }}, drop=['pull'])) %}
{% endmacro %}


{#- The formula for z'·form·z on a row, where z is z[k], the dummies of the categories `labels`, and 1. -#}
{% macro _quadratic_form(rows, labels) %}
  {% set column = 'z[m] * (2 * (form[m,y] + sum{n < m: form[n,m] * z[n]}) + form[m,m] * z[m])' %}
  {% set addends = ['form[y,y]'] + (['sum{m: ' ~ column ~ '}'] if rows.listed else []) %}
  {% for m in range(1, rows.size + 1) if not rows.listed %}
    {% do addends.append(modules.re.sub('\\bm\\b', m | string, column)) %}
  {% endfor %}
  {% for n in labels %}
    {% do addends.append('spread_' ~ n ~ ' + 2 * sum{m: row_' ~ n ~ '[m] * z[m]}') %}
    {% for other in labels[loop.index:] %}
      {% do addends.append('2 * item(cross_' ~ n ~ ', -place_' ~ other ~ ')') %}
    {% endfor %}
  {% endfor %}
  {% do return(addends | join(' + ')) %}
{% endmacro %}
