{#-
  The folds of a backtest. Each value of `order_by` has a `place` on an integer axis: itself, or a time's microseconds.
  The `bounds` are the latest place in the data, less 0, 1, 2 and more horizons. A fold runs from just after one
  to the next. The stretch before fold 1 is fold 0, since it gives a baseline, and all that is earlier is fold −1.
-#}


{#- `spec` with `axis`, which is the `order_by`, and `horizon` and `folds`, checked. -#}
{% macro _with_folds(spec, order_by, horizon, folds) %}
  {% set span = dbt_ols._span(spec.verb, 'horizon', horizon) %}
  {% set longest = {'step': 1e18, 'second': 3e10, 'day': 365000, 'month': 12000}[span.unit] %}
  {% if not dbt_ols._is_whole(folds, 1, 100) %}
    {% do dbt_ols._refuse(spec.verb, 'folds', folds, 'Use a whole number from 1 to 100.') %}
  {% elif span.size * folds > longest %}
    {% set remedy = folds ~ ' folds of it reach back too far. Use a shorter one, or fewer `folds`.' %}
    {% do dbt_ols._refuse(spec.verb, 'horizon', horizon, remedy) %}
  {% endif %}
  {% do dbt_ols._refuse_own_names(spec) %}
  {% set axis = dbt_ols._expression(spec.verb, 'order_by', order_by) %}
  {% set options = [('order_by', axis.text), ('horizon', horizon), ('folds', folds)] %}
  {% do return(dict(spec, axis=axis, horizon=span, folds=folds | int, options=spec.options + options)) %}
{% endmacro %}


{#- `spec` with the fold, as `_rows_with_folds` names it, for its last group. -#}
{% macro _by_fold(spec) %}
  {% do return(dict(spec, groups=spec.groups + [dbt_ols._expression(spec.verb, 'order_by', 'dbt_ols_fold')])) %}
{% endmacro %}


{#- A relation with the rows of `source`, or if `is_recent` those from fold 0 on, and the column dbt_ols_fold. -#}
{% macro _rows_with_folds(spec, source, is_recent=false) %}
  {% set plain = dbt_ols._bare_specification(spec.verb) %}
  {% set query = dbt_ols._stage(dbt_ols._new_query(plain, 0, keeps_columns=true), '', 'folds',
    "Each row's fold, counted back from the last row."
  ) %}
  {% set rows = dbt_ols._places(spec, query, source, keeps_columns=true) %}
  {% set bounds = dbt_ols._with_fold_bounds(spec, dbt_ols._aggregate(rows, 'latest', dbt_ols._last_place())) %}
  {% set joined = dbt_ols._join(rows, dbt_ols._derive(bounds, 'ends', drop=['axis']), 'with_bounds', is_few=true) %}
  {% set folded = dbt_ols._derive(
    joined, 'rows', {'fold': dbt_ols._fold_of_place(spec)}, where='place > opening' if is_recent else none
  ) %}
  {% do return(dbt_ols._finish(plain, folded, {'fold': 'fold'}, prefix='dbt_ols_')) %}
{% endmacro %}


{#-
  The formula for a place's fold. Months vary in length, and so do days in a time zone. Dividing by their mean length
  then finds only the nearest bound, which is looked up.
-#}
{% macro _fold_of_place(spec) %}
  {% set unit = spec.horizon.unit %}
  {% set lengths = {'step': 1, 'second': 1000000, 'day': 86400000000, 'month': 2629800000000} %}
  {% set length = spec.horizon.size * lengths[unit] %}
  {% set divided = 'div(latest - place, {})'.format(length) %}
  {% set nearest = 'cast(div(latest - place + {}, {}) as int)'.format(length // 2, length) %}
  {% set looked_up = '{0} - if(place > item(bounds, {0} + 1), 1, 0)'.format(nearest) %}
  {% set by_day = 'if(is_zoned(axis), ' ~ looked_up ~ ', ' ~ divided ~ ')' %}
  {% set back = {'month': looked_up, 'day': by_day}.get(unit, divided) %}
  {% do return('if(place <= opening, -1, cast({} - ({}) as int))'.format(spec.folds, back)) %}
{% endmacro %}


{#- A row for each group of `source` and each `fold`, with its `origin`. Its CTEs are added to those of `frame`. -#}
{% macro _every_fold(spec, frame, source) %}
  {% set query = dict(frame, name=none, key_names=frame.key_names[:-1]) %}
  {% set groups = dbt_ols._aggregate(dbt_ols._places(spec, query, source), 'groups', dbt_ols._last_place()) %}
  {% set latest = dbt_ols._derive(groups, 'latest', {'latest': 'max(latest) over ()'}) %}
  {% set bounds = dbt_ols._with_fold_bounds(spec, latest) %}
  {% set folds = dbt_ols._derive(bounds, 'folds', {'fold': 'each(one_to(' ~ spec.folds ~ '))'}) %}
  {% set origin = 'item(bounds, cast(' ~ (spec.folds + 2) ~ ' - fold as int))' %}
  {% set key = frame.key_names[-1] %}
  {% set origins = dbt_ols._derive(folds, 'origins', {
    key: 'cast(fold as int)',
    'origin': origin if spec.horizon.unit == 'step' else 'time_like(' ~ origin ~ ', axis)',
  }, keep=['fold']) %}
  {% do return(dbt_ols._gives(dict(origins, key_names=frame.key_names), 'fold origin')) %}
{% endmacro %}


{#- The rows of `source` with the query's keys, their `axis`, and its `place`. -#}
{% macro _places(spec, query, source, keeps_columns=false) %}
  {% set expressions = dict(zip(query.key_names, spec.groups), axis=spec.axis) %}
  {% set inputs = dbt_ols._inputs(query, expressions, source, keeps_columns) %}
  {% do return(dbt_ols._with_place(spec, inputs, 'axis', spec.axis.name, 'horizon')) %}
{% endmacro %}


{#- The aggregates that `_with_fold_bounds` reads. -#}
{% macro _last_place() %}
  {% do return({'latest': ('max', 'place'), 'axis': ('sample', 'axis')}) %}
{% endmacro %}


{#-
  Adds `bounds`, and the earliest of them as `opening`. Each is counted from the latest place, so that a short month
  does not shift those before it.
-#}
{% macro _with_fold_bounds(spec, frame) %}
  {% set span, bounds = spec.horizon, ['latest'] %}
  {% for count in range(1, spec.folds + 2) %}
    {% set size = count * span.size %}
    {% do bounds.append(
      dbt_ols._calendar_step('latest', 'is_zoned(axis)', '-', dict(span, size=size)) if span.unit in ['day', 'month']
      else 'latest - ' ~ size * (1000000 if span.unit == 'second' else 1)
    ) %}
  {% endfor %}
  {% do return(dbt_ols._derive(frame, 'bounds', {
    'bounds': 'array(' ~ bounds | join(', ') ~ ')', 'opening': bounds[-1],
  })) %}
{% endmacro %}
