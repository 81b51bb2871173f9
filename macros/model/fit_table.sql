{#- The query that `fit` and `fit_moments` return, from a summary with its inference. `own` is as in `_store_model`. -#}
{% macro _fit_table(spec, inference, own) %}
  {% do dbt_ols._stage(inference, 'df_test slope_variance[k] intercept_variance f_statistic', 'fit') %}
  {% set df = 'f_df' if 'f_df' in inference.columns else 'df_test' %}
  {% set tested = dbt_ols._with_f_p_value(
    dbt_ols._fit_figures(spec, inference), 'f_statistic', 'n_slopes', df, 'f_tail'
  ) %}
  {% set has_one_term = spec.terms | length == 1 %}
  {% set correlation = 'if(df_residual > 0, correlation, null)' if dbt_ols._needs_correlation(spec)
    else 'if(n_slopes = 1, sign(slope[1]) * sqrt(r_squared), null)' %}
  {% set lost_terms = 'join_text(list{k: if(' ~ dbt_ols._is_lost(spec, 'inverse', 'k') ~ ", term[k], null)}, ',')" %}
  {% set nothing = 'cast(null as double)' %}

  {% set columns = {
    'fit_status': dbt_ols._fit_status(spec),
    'n_obs': 'n_obs',
    'n_dropped': 'n_rows - n_obs',
    'df_residual': 'case when is_converged then df_residual end' if spec.absorb else 'df_residual',
    'intercept': 'intercept',
    'slope': 'if(inverse[1,1] > 0, slope[1], null)' if has_one_term else nothing,
    'correlation': correlation if has_one_term and not spec.absorb else nothing,
    'r_squared': 'r_squared',
    'adj_r_squared': 'adj_r_squared',
    'sigma': 'sqrt(variance)',
    'f_statistic': 'f_statistic',
    'p_value': 'if(is_perfect and not is_flat and df_test > 0, 0e0, f_tail)',
    'log_likelihood': 'log_likelihood',
    'aic': '2 * (rank + 1) - 2 * log_likelihood',
    'bic': 'ln(nullif(n_obs, 0)) * (rank + 1) - 2 * log_likelihood',
    'dropped_terms': 'if(is_short, ' ~ ('term[1]' if has_one_term else lost_terms) ~ ', null)',
    '_model': dbt_ols._store_model(spec, tested, own),
  } %}
  {% do columns.update({'within_r_squared': 'within_r_squared'} if spec.absorb else {}) %}
  {% do return(dbt_ols._finish(spec, tested, columns, spec.groups)) %}
{% endmacro %}


{#- Adds the R²s, log_likelihood, and each term's name and reference level. -#}
{% macro _fit_figures(spec, inference) %}
  {% set share = 'if(df_residual > 0 and not is_flat, explained / (explained + rss), null)' %}
  {% set total = 'total_squares' if spec.absorb else '(explained + rss)' %}
  {% set varies = 'total_squares > ' ~ dbt_ols._value_rounding('squares[y]') if spec.absorb else 'not is_flat' %}
  {% set if_varied = 'if(df_residual > 0 and ' ~ varies ~ ', {}, null)' %}
  {% set likelihood = '(log_weight - n_obs * (1 + ln(2 * pi() * rss / n_obs))) / 2' %}

  {% set figures = {
    'r_squared': if_varied.format('1 - least(rss, total_squares) / total_squares + 0 * rss') if spec.absorb else share,
    'adj_r_squared': if_varied.format('1 - variance * (n_obs - ' ~ spec.intercept | int ~ ') / ' ~ total),
    'log_likelihood': 'cast(null as double)' if spec.is_ridge else 'if(variance > 0, ' ~ likelihood ~ ', null)',
    'term[k]': [],
    'reference[k]': [],
  } %}
  {% do figures.update({'within_r_squared': share} if spec.absorb else {}) %}
  {% for term in spec.terms %}
    {% do figures['term[k]'].append(dbt_ols._literal(term.name)) %}
    {% do figures['reference[k]'].append(
      'reference_of_' ~ term.part.index if term.has_reference else 'cast(null as string)'
    ) %}
  {% endfor %}
  {% do return(dbt_ols._derive(dbt_ols._with_references(spec, inference), 'figures', figures)) %}
{% endmacro %}


{#- Adds reference_of_N: the label of the first level of category N that the group has. -#}
{% macro _with_references(spec, groups) %}
  {% set references = {} %}
  {% for category in spec.categories %}
    {% set labels = [] %}
    {% for level in category.levels %}
      {% do labels.append(dbt_ols._literal(level.label)) %}
    {% endfor %}
    {% set first = 'cast(first_level_' ~ category.index ~ ' as int)' %}
    {% do references.update({
      'reference_of_' ~ category.index: 'item(array(' ~ labels | join(', ') ~ '), ' ~ first ~ ')'
    }) %}
  {% endfor %}
  {% do return(dbt_ols._derive(groups, 'references', references) if references else groups) %}
{% endmacro %}


{% macro _fit_status(spec) %}
  {% set lacks_error = 'any{m: inverse[m,m] > 0 and slope_variance[m] is null}'
    ~ (' or intercept_variance is null' if spec.is_centred else '') %}
  {% set branches = [] %}
  {% for status, condition in [
    ('no_rows', 'n_obs = 0'),
    ('not_converged', 'not is_converged' if spec.absorb else ''),
    ('too_few_rows', 'df_residual = 0' ~ (
      ' or n_clusters = 1' if spec.is_robust and dbt_ols._unit_names(spec) else ''
    )),
    ('collinear', 'is_short' ~ (' or is_unstable and not is_flat' if dbt_ols._may_be_unstable(spec) else '')),
    ('perfect_fit', 'is_perfect'),
    ('no_std_errors', lacks_error if spec.is_robust else ''),
  ] if condition %}
    {% do branches.append('when ' ~ condition ~ " then '" ~ status ~ "'") %}
  {% endfor %}
  {% do return('case ' ~ branches | join(' ') ~ " else 'ok' end") %}
{% endmacro %}
