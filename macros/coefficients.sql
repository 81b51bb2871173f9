{#- One row per group and term of a fit: t = estimate / std_error, and estimate ± t_critical·std_error. -#}
{% macro coefficients(fit, level=0.95) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = {'verb': 'coefficients', 'engine': dbt_ols._engine(), 'groups': []} %}
  {% set level = dbt_ols._level('coefficients', level) %}
  {% set outputs = dbt_ols._output_columns() %}

  {% set fit = dbt_ols._relation('coefficients', 'fit', fit) %}
  {% set source = dbt_ols._streamed(dbt_ols._add_cte(dbt_ols._new_query(spec, 0), 'fit', dbt_ols._select(['*'], fit), {})) %}
  {% set models = dbt_ols._add_cte(source, 'models', dbt_ols._select([
    spec.engine.star_except.format(outputs.fit | join(', ')),
    'n_obs as _ols_n_obs', 'fit_status as _ols_status', '_model.df as _ols_df', '_model.terms as _ols_terms',
  ], source.name, 'where ' ~ dbt_ols._guard([dbt_ols._known_version(spec, '_model', '_model')])), {}.fromkeys(['n_obs', 'status', 'df'], '')) %}
  {% set critical = dbt_ols._with_critical_value(models, level) %}

  {% set terms = dbt_ols._add_cte(critical, 'terms', dbt_ols._select(
    [spec.engine.star_except.format('_ols_terms'), spec.engine.unnest.format('_ols_terms') ~ ' as _ols_entry'], critical.name
  ), dict(critical.columns, entry='')) %}
  {% set statistics = dbt_ols._derive(terms, 'statistics', {
    't': 'entry.estimate / nullif(entry.std_error, 0)', 'half_width': 't_critical * entry.std_error',
  }) %}
  {% set tested = dbt_ols._add_cte(
    statistics, 't_test', dbt_ols._with_t_p_value(statistics.name, '_ols_t', '_ols_df', '_ols_p'), dict(statistics.columns, p='')
  ) %}

  {% set columns = dbt_ols._outputs(tested, {
    'term': 'entry.term',
    'term_index': 'cast(entry.term_index as bigint)',
    'estimate': 'entry.estimate',
    'std_error': 'entry.std_error',
    'statistic': 't',
    'p_value': 'case when entry.std_error = 0 and not entry.is_zero then 0e0 else p end',
    'conf_low': 'entry.estimate - half_width',
    'conf_high': 'entry.estimate + half_width',
    'reference_level': 'entry.reference_level',
    'n_obs': 'n_obs',
    'fit_status': 'status',
  }) %}
  {#- A nested verb has no columns of the user's but its groups, and probing it would plan it twice. -#}
  {% set no_clash = 'true' if fit.startswith('(\nwith _ols_') else dbt_ols._no_clash(spec, source.name, outputs.coefficients | reject('in', outputs.fit) | list, 'Rename it.') %}
  {% do return(dbt_ols._finish(tested, dbt_ols._select([dbt_ols._all_but(tested, tested.columns)] + columns, tested.name, 'where ' ~ no_clash))) %}
{% endmacro %}
