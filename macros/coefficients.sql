{#- One row per group and term of a fit: t = estimate / std_error, and estimate ± t_critical·std_error. -#}
{% macro coefficients(fit, level=0.95) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = {'verb': 'coefficients', 'engine': dbt_ols._engine(), 'groups': []} %}
  {% set fit = dbt_ols._relation('coefficients', 'fit', fit) %}

  {% set terms = dbt_ols._read_terms(spec, fit, dbt_ols._level('coefficients', level)) %}
  {% set statistics = dbt_ols._derive(terms, 'statistics', {
    't': 'entry.estimate / nullif(entry.std_error, 0)',
    'half_width': 't_critical * entry.std_error',
  }) %}
  {% set t_test = dbt_ols._with_t_p_value(statistics.name, '_ols_t', '_ols_df', '_ols_p') %}
  {% set tested = dbt_ols._add_cte(statistics, 't_test', t_test, dict(statistics.columns, p='')) %}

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
  {% do return(dbt_ols._finish(tested, [dbt_ols._all_but(tested, tested.columns)] + columns, terms.no_clash)) %}
{% endmacro %}
