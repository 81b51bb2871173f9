{#-
  The sweep operator on each term's pivot in turn: the one solver.

      a = | X'X  X'y |   becomes   | −(X'X)⁻¹   b   |
          |  ·   y'y |             |     ·     RSS  |

  In: a[i,j], noise[k], is_skipped[k], and penalty[k] if `is_penalised`.   Out: a[i,j].

  A pivot is what is left of its term after regression on the earlier ones, with coefficients a[m,p].
  If that is no more than the noise those terms bring, the pivot is infinite. The term's row and column
  then become zero and nothing else changes, which is the fit without it.
  A penalty is added to the pivot, and keeps its term.
-#}
{% macro _sweep(frame, is_penalised=false) %}
  {% set noise = 'noise[p] + sum{m < p: a[m,p] * a[m,p] * noise[m]}' %}
  {% set remainder = 'a[p,p] + penalty[p]' if is_penalised else 'a[p,p]' %}
  {% set pivot = [
    'case when not is_skipped[p] and ' ~ remainder ~ ' > ' ~ noise ~ ' then ' ~ remainder,
    'when not is_skipped[p] and penalty[p] > 0 then ' ~ noise if is_penalised,
    "else cast('infinity' as double) end",
  ] | select | join(' ') %}
  {% set cells = {
    'p,p': '-1 / pivot',
    'i,p': 'a[i,j] / pivot',
    'p,j': 'a[i,j] / pivot',
    'i,j': 'a[i,j] - a[i,p] * a[p,j] / pivot',
  } %}
  {% do return((dbt_ols._sweep_list if frame.listed else dbt_ols._sweep_columns)(frame, pivot, cells)) %}
{% endmacro %}


{#- Two CTEs per term: its pivot, then the swept matrix. -#}
{% macro _sweep_columns(frame, pivot, cells) %}
  {% set steps = [frame] %}
  {% for p in range(1, frame.size + 1) %}
    {% set pivoted = dbt_ols._derive(steps[-1], 'pivot', {'pivot': pivot}, pivot=p) %}
    {% do steps.append(dbt_ols._derive(pivoted, 'swept', {'a[i,j]': cells}, drop=['pivot'], pivot=p)) %}
  {% endfor %}
  {% do return(steps[-1]) %}
{% endmacro %}


{#- A fold over the pivots. Each is wrapped in a list, since DuckDB 1.5 folds only items of the state's type. -#}
{% macro _sweep_list(frame, pivot, cells) %}
  {% set engine = frame.engine %}
  {#- The pivot's column is read once per turn: finding a[i,p] in the triangle for every cell is slow. -#}
  {% set from_column = cells['i,j'] | replace('a[i,p]', 'column[i]') | replace('a[p,j]', 'column[j]') %}
  {% set quick_cells = dict(cells, **{'i,j': from_column}) %}
  {% set step = dbt_ols._let(engine, [
    ('p', 'cast(' ~ engine.element.format(list='turn', position=1) ~ ' as int)'),
    ('_ols_pivot', dbt_ols._expand(frame, pivot, [{'p': 'p'}])[0]),
    ('_ols_column', dbt_ols._as_lambda(frame, 'i', 'a[i,p]', 'p')),
  ], dbt_ols._as_lambda(dict(frame, columns={'pivot': ''}), 'i,j', quick_cells, 'p')) %}
  {% set turns = dbt_ols._for_each(frame, 'p', frame.size, engine.list.format('cast(p as double)')) %}
  {% set swept = engine.fold.format(list=turns, state='_ols_a', item='turn', body=step, start='_ols_a') %}
  {% set query = dbt_ols._select([dbt_ols._all_but(frame, ['a']), swept ~ ' as _ols_a'], frame.name) %}
  {% do return(dbt_ols._add_cte(frame, 'swept', query, frame.columns)) %}
{% endmacro %}


{#- `body`, with each (name, value) of `bindings` in scope. Mapping a list of one value gives it a name. -#}
{% macro _let(engine, bindings, body) %}
  {% if not bindings %}
    {% do return(body) %}
  {% endif %}
  {% set name, value = bindings[0] %}
  {% set inner = dbt_ols._let(engine, bindings[1:], body) %}
  {% set mapped = engine.map.format(list=engine.list.format(value), item=name, body=inner) %}
  {% do return(engine.element.format(list=mapped, position=1)) %}
{% endmacro %}
