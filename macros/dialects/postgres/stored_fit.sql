{#- The dialect's `read_fit`. Without `* except`, the columns that pass through must be known at compile time. -#}
{% macro _postgres_read_fit(spec, fit, given, read, passes_columns, with_effects) %}
  {% set present = dbt_ols._postgres_fit_columns(spec, fit, read) if passes_columns or fit is not string else read %}
  {% set nulls = [] %}
  {% for name in read if name not in present %}
    {% set type = {'_model': 'jsonb', 'n_obs': 'bigint'}.get(name, 'text') %}
    {% do nulls.append('cast(null as ' ~ type ~ ') as ' ~ dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set others = [] %}
  {% for name in present if passes_columns and name not in read %}
    {% do others.append(dbt_ols._identifier(name)) %}
  {% endfor %}

  {#- Joining `_model` to an empty object unpacks it once, and not for each field that is read. -#}
  {% set fields = {'model': "cast(_model as jsonb) || '{}'", 'is_struct': 'true'} %}
  {% for name in ['first_effect', 'second_effect'] if with_effects %}
    {% do fields.update({name: dbt_ols._sql_on('_model.' ~ name, ['_model'])}) %}
  {% endfor %}
  {% set row = ', lateral (select ' ~ others | join(', ') ~ ') as _ols_others' if passes_columns else '' %}
  {% do fields.update({'own_row': '_ols_own_row'} if passes_columns else {}) %}
  {% set items = ['_ols_given.*'] + nulls + (['_ols_others as _ols_own_row'] if passes_columns else []) %}
  {% set whole = dbt_ols._add_cte(given, 'whole', dbt_ols._select(items, given.name ~ ' as _ols_given' ~ row), {}) %}
  {% do return((whole, [], fields)) %}
{% endmacro %}


{#- The names of the columns of `fit`: from the database, or else its groups and the columns `read`. -#}
{% macro _postgres_fit_columns(spec, fit, read) %}
  {% set relation = dbt_ols._relation(spec.verb, 'fit', fit) %}
  {% set name = fit if fit is string else '"{}"."{}"'.format(fit.schema, fit.identifier) %}
  {% if not spec.nested and modules.re.match('(?:"[^"]+"|\\w+)(?:[.](?:"[^"]+"|\\w+)){0,2}$', name | trim) %}
    {% set found = dbt_ols._postgres_columns(name | trim) %}
    {% if found and not (fit is string and spec.predictors and '.' not in name) %}
      {% do return(found) %}
    {% endif %}
  {% elif not spec.nested and not spec.predictors %}
    {% do return(run_query('select * from ' ~ relation ~ ' limit 0').column_names | list) %}
  {% endif %}

  {% set known = spec.nested or dbt_ols._known(fit, ['fit', 'fit_moments']).get('arguments') %}
  {% if not (known or spec.predictors or fit is not string) %}
    {% set remedy = "On Postgres, the columns of a CTE are not known. Pass the fit's `x` and `group_by` too." %}
    {% do dbt_ols._refuse(spec.verb, 'fit', fit, remedy) %}
  {% endif %}
  {% set groups = dbt_ols._expressions(spec.verb, 'group_by', known.get('group_by')) if known else spec.groups %}
  {% set lacking = [] if known and known.absorb else dbt_ols._optional_columns() %}
  {% do return(groups | map(attribute='name') | list + read | reject('in', lacking) | list) %}
{% endmacro %}
