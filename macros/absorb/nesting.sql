{#-
  Adds effect_df = Σ (levels − 1) over the effects that are not nested in a cluster, as fixest counts them.
  An effect is nested if each of its levels lies in one cluster. Singletons count for neither.

  With one effect, `groups` already has the `_level_tallies`. With two, they need the singletons in `tables`.
-#}
{% macro _with_effect_df(spec, groups, rows, tables) %}
  {% set tallied, addends = namespace(groups=groups), [] %}
  {% for table in tables %}
    {% set n = loop.index %}
    {% if not dbt_ols._is_a_cluster(spec, n) %}
      {% if tables | length == 2 %}
        {% set levels = dict(dbt_ols._shared_levels(spec, rows, tables, n), key_names=rows.key_names) %}
        {% set counts = dbt_ols._level_tallies(spec, n, 'not is_singleton_' ~ n) %}
        {% set tallies = dbt_ols._aggregate(levels, 'nesting', counts) %}
        {% set tallied.groups = dbt_ols._join(tallied.groups, tallies, 'with_nesting', 'left') %}
      {% endif %}
      {% set tests = ['n_shared_' ~ n ~ ' > 0'] %}
      {% for cluster in spec.clusters %}
        {% do tests.append('n_across_{}_{} > 0'.format(n, loop.index)) %}
      {% endfor %}
      {% do addends.append('case when ' ~ tests | join(' and ') ~ ' then n_shared_' ~ n ~ ' - 1 else 0 end') %}
    {% endif %}
  {% endfor %}
  {% do return(dbt_ols._derive(tallied.groups, 'effect_df', {'effect_df': addends | join(' + ') or '0'})) %}
{% endmacro %}


{#- The levels of effect N, with the `_cluster_ranges` of the rows that are no singletons of the other effect. -#}
{% macro _shared_levels(spec, rows, tables, n) %}
  {% if not spec.clusters %}
    {% do return(tables[n - 1]) %}
  {% endif %}
  {% set flag = 'is_singleton_' ~ (3 - n) %}
  {% set singletons = dbt_ols._derive(tables[2 - n], 'singletons', keep=[flag], where=flag) %}
  {% set marked = dbt_ols._look_up(rows, [singletons], 'marked', 'left') %}
  {% set shared = dbt_ols._derive(marked, 'shared', where=flag ~ ' is null') %}
  {% set ranges = dbt_ols._aggregate(shared, 'ranges', dbt_ols._cluster_ranges(spec, n), ['level_' ~ n]) %}
  {% do return(dbt_ols._join(tables[n - 1], ranges, 'with_ranges', never_null=['level_' ~ n])) %}
{% endmacro %}


{% macro _is_a_cluster(spec, n) %}
  {% do return(spec.absorb[n - 1].sql in spec.clusters | map(attribute='sql') | list) %}
{% endmacro %}


{#- The aggregates, over a level's rows, that show whether they lie in one cluster. -#}
{% macro _cluster_ranges(spec, n) %}
  {% set ranges = {} %}
  {% for cluster in spec.clusters if not dbt_ols._is_a_cluster(spec, n) %}
    {% set value = 'case when mask = 0 then cluster_' ~ loop.index ~ ' end' %}
    {% do ranges.update({
      'least_cluster_' ~ loop.index: ('min', value), 'most_cluster_' ~ loop.index: ('max', value)
    }) %}
  {% endfor %}
  {% do return(ranges) %}
{% endmacro %}


{#- The aggregates that count effect N's levels that are no singletons, and those that span clusters. -#}
{% macro _level_tallies(spec, n, is_shared) %}
  {% set tallies = {'n_shared_' ~ n: ('count', 'case when ' ~ is_shared ~ ' then 1 end')} %}
  {% for cluster in spec.clusters if not dbt_ols._is_a_cluster(spec, n) %}
    {% set spans = 'case when least_cluster_{0} < most_cluster_{0} then 1 end'.format(loop.index) %}
    {% do tallies.update({'n_across_{}_{}'.format(n, loop.index): ('count', spans)}) %}
  {% endfor %}
  {% do return(tallies) %}
{% endmacro %}
