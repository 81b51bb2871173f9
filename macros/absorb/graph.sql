{#-
  What the iterations learn of the graph of links, by passing values along them until none changes:

    components   A level takes the least id among its neighbours. The second level that keeps its own is the root.
    singletons   A level counts its shared_obs: its rows whose other level is no singleton. With under 2, it is one.
    evenness     With weights, a level's bottleneck is the weakest link on its best path to the root. The least ratio of
                 a bottleneck to its level's strongest link is the group's evenness.

  Where only light rows join two sets of heavy ones, evenness is tiny, and so is the residual of a large error in the
  effects. A light row that has a way round it does no harm, and leaves evenness alone.
-#}


{#- The formula that numbers the second levels. With weights, a root must have its component's strongest link. -#}
{% macro _level_id(spec) %}
  {% do return('row_number() over (order by strongest desc)' if dbt_ols._times_weight(spec) else 'row_id()') %}
{% endmacro %}


{#- A second level's state before the first iteration. -#}
{% macro _graph_start(spec) %}
  {% set start = {
    'component_2': 'id', 'shared_obs': 'level_obs_2', 'is_singleton_2': 'level_obs_2 < 2', 'evenness': '1e0',
  } %}
  {% do return(dict(start, bottleneck='strongest') if dbt_ols._times_weight(spec) else start) %}
{% endmacro %}


{#- What each side sends along its links, the `sums` that the other side takes of that, and a first level's state. -#}
{% macro _graph_crossings(spec) %}
  {% set graph = {
    'from_second': {'label': 'component_2', 'counts': 'if(is_singleton_2, 0e0, 1e0)'},
    'from_first': {'label': 'label', 'counts': 'if(is_singleton_1, 0e0, copies)'},
    'sums': {'label': ('min', 'label'), 'counts': ('sum', ('n_obs' if spec.weights else 'link') ~ ' * counts')},
    'at_first': {'component_1': 'label', 'is_singleton_1': 'counts < 2'},
  } %}
  {% if dbt_ols._times_weight(spec) %}
    {% do graph.from_second.update(width='bottleneck') %}
    {% do graph.from_first.update(width='width') %}
    {% do graph.sums.update(width=('max', 'least(width, link)')) %}
  {% endif %}
  {% do return(graph) %}
{% endmacro %}


{#- The aggregates, over the second levels, for n_news: how many have learnt something. -#}
{% macro _graph_totals(spec) %}
  {% set is_news = 'label < component_2 or (counts < 2) <> is_singleton_2' %}
  {% if not dbt_ols._times_weight(spec) %}
    {% do return({'n_news': ('count', 'case when ' ~ is_news ~ ' then 1 end')}) %}
  {% endif %}
  {% do return({
    'n_news': ('count', 'case when ' ~ is_news ~ ' or width > 2 * bottleneck then 1 end'),
    'n_relabelled': ('count', 'case when label < component_2 then 1 end'),
    'evenness': ('min', 'if(label < component_2, 0e0, width / strongest)'),
  }) %}
{% endmacro %}


{#- A second level's next state. The search for paths starts again until the roots are known. -#}
{% macro _graph_step(spec) %}
  {% set next = {'component_2': 'label', 'shared_obs': 'cast(counts as bigint)', 'is_singleton_2': 'counts < 2'} %}
  {% do return(dict(next, bottleneck='if(n_relabelled > 0 and label <> id, 0e0, width)')
    if dbt_ols._times_weight(spec) else next) %}
{% endmacro %}
