{#-
  The finished query, in parentheses. Its columns are the groups, or else the user's own, then the verb's.
  `formulas` has one for each of the verb's `_output_columns`, but for those that the call leaves out.
  `where` is a formula, and `also_reads` names the CTEs in it.
-#}
{% macro _finish(spec, frame, formulas, groups=none, prefix='', where=none, also_reads=[]) %}
  {% set names = dbt_ols._output_columns()[spec.verb] %}
  {% for name in formulas if name not in names %}
    {% do dbt_ols._fault(frame, name ~ ' is not among the output columns of ' ~ spec.verb) %}
  {% endfor %}
  {% set outputs = [] %}
  {% for group, key in zip(groups or [], frame.key_names) %}
    {% do outputs.append((group.name, key)) %}
  {% endfor %}
  {% for name in names if name in formulas %}
    {% do outputs.append((prefix ~ name, formulas[name])) %}
  {% endfor %}

  {% set jobs = [] %}
  {% for formula in outputs | map('last') | list + [where or 'true'] %}
    {% do jobs.append((formula, [{}], '')) %}
  {% endfor %}
  {% set rendered = dbt_ols._render(frame, jobs) %}
  {% set items = [dbt_ols._own_columns(frame)] | select | list if groups is none else [] %}
  {% for name, sql in zip(outputs | map('first'), rendered) %}
    {% do items.append(sql if sql == name else sql ~ ' as ' ~ dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set final = dbt_ols._select(items, frame.name, where and 'where ' ~ rendered[-1]) %}
  {% set body = dbt_ols._with_clause(frame.query, final, [frame.name] + also_reads) %}
  {% do return(dbt_ols._subquery(body, dbt_ols._header(spec) ~ '\n')) %}
{% endmacro %}


{#- A query as text that can follow `from`, with or without an alias. -#}
{% macro _subquery(query, header='') %}
  {% do return(dbt_ols._dialect().subquery.format(header, query)) %}
{% endmacro %}


{#- What a verb returns where no query will run: while dbt parses, or sqlfluff lints. Otherwise, none. -#}
{% macro _stand_in() %}
  {% do adapter.dispatch('ols_configure_model', 'dbt_ols')() if not execute else none %}
  {% do return('(select 1 as stand_in)' if not execute or dbt_ols._is_linting() else none) %}
{% endmacro %}


{#-
  A CTE of one row, with column_names: those of `frame`, in lower case, the user's included; and any `facts` about
  their types. It reads no row, and works on empty input.
-#}
{% macro _probe(frame, name, facts={}) %}
  {#- Spark takes the type of an aggregate for a constant, and would copy the aggregate into the fact's readers. -#}
  {% set counted = {} %}
  {% for fact, formula in facts.items() %}
    {% do counted.update({fact: 'case when count(*) = 0 then ' ~ formula ~ ' end'}) %}
  {% endfor %}
  {% set jobs, defined = dbt_ols._define(frame, counted) %}
  {% set names = frame.query.dialect.column_names.format(frame.name) ~ ' as ' ~ frame.query.prefix ~ 'column_names' %}
  {% set source = '(select * from ' ~ frame.name ~ ' limit 0)' if facts else '(select 1)' %}
  {% set sql = dbt_ols._select([names] + dbt_ols._render(frame, jobs), source ~ ' as _ols_no_rows') %}
  {% set single = dict(frame, key_names=[], is_rows=false) %}
  {% do return(dbt_ols._add_cte(single, name, sql, dict(defined, column_names=''), [frame.name, frame.name])) %}
{% endmacro %}


{#- The formula, on a probe, for the first of `names` that is among its column_names or, if `is_lacking`, is not. -#}
{% macro _first_clash(spec, names, is_lacking=false) %}
  {% set literals = [] %}
  {% for name in names %}
    {% do literals.append(dbt_ols._literal(name | lower)) %}
  {% endfor %}
  {% set test = ('not ' if is_lacking else '') ~ 'has_item(column_names, name)' %}
  {% do return(
    'first{name in array(' ~ literals | join(', ') ~ ') where ' ~ test ~ ': name}' if names else 'cast(null as string)'
  ) %}
{% endmacro %}


{#- A `_guard` check that there is no `clash`: a column of the input that the verb would add, and the engine rename. -#}
{% macro _no_clash(spec, clash, remedy) %}
  {% do return((clash ~ ' is not null', dbt_ols._raise(spec, [
    'its input already has a column `', [clash], '`, which it would add. ' ~ remedy,
  ]))) %}
{% endmacro %}


{#- The condition that a one-row frame passes its `checks`. -#}
{% macro _passes(probe, checks) %}
  {% set checked = dbt_ols._derive(probe, 'checked', {'passes': dbt_ols._guard(checks)}, keep=[]) %}
  {% do return({
    'where': '(select bool_and(' ~ probe.query.prefix ~ 'passes) from ' ~ checked.name ~ ')', 'name': checked.name
  }) %}
{% endmacro %}
