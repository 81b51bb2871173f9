{#- `spec` with `std_errors`, `is_robust`, `clusters`, `df`, and for Newey-West errors `order` and `lags`. -#}
{% macro _with_std_errors(spec, std_errors, cluster, order_by, lags, df) %}
  {% set choice = dbt_ols._choice(spec.verb, 'std_errors', std_errors, [
    'classical', 'hc0', 'hc1', 'hc2', 'hc3', 'cluster', 'hac',
  ]) %}
  {% set clusters = dbt_ols._expressions(spec.verb, 'cluster', cluster) %}
  {% set faults = [
    (choice == 'cluster' and not clusters, 'std_errors', "Say what the clusters are, as in cluster='customer_id'."),
    (choice[0] == 'h' and clusters, 'std_errors', "With `cluster`, use 'cluster' or leave `std_errors` out."),
    (clusters | length > 2, 'cluster', 'Cluster by one or two expressions.'),
    (choice in ['hc2', 'hc3'] and spec.absorb | length == 2, 'std_errors',
      "It needs each row's leverage, which is not known with two absorbed effects. Use 'hc1' or `cluster`."),
    (choice == 'hac' and order_by is none, 'order_by', "Say what the periods are, as in order_by='day'."),
    (choice == 'hac' and not dbt_ols._is_whole(lags, 0, 1e9), 'lags',
      'Say how many periods apart errors may be alike, as a whole number. About 1.3·√G suits G periods: 25 for 365.'),
    (choice != 'hac' and order_by is not none, 'order_by', "It is for std_errors='hac'. Add that, or leave it out."),
    (choice != 'hac' and lags is not none, 'lags', "It is for std_errors='hac'. Add that, or leave it out."),
  ] %}
  {% set values = {'std_errors': std_errors, 'cluster': cluster, 'order_by': order_by, 'lags': lags} %}
  {% for is_fault, argument, remedy in faults if is_fault %}
    {% do dbt_ols._refuse(spec.verb, argument, values[argument], remedy) %}
  {% endfor %}

  {% set kind = 'cluster' if clusters else choice %}
  {% set df_rule = dbt_ols._choice(spec.verb, 'df', df, ['effective', 'conventional']) %}
  {% set options = [('df', df_rule)] if df_rule == 'conventional' else [] %}
  {% for name, value in dict(values, cluster=clusters | map(attribute='text') | list).items() %}
    {% do options.append((name, value)) if value not in [none, [], 'classical'] else none %}
  {% endfor %}
  {% do return(dict(
    spec,
    std_errors=kind,
    is_robust=kind != 'classical' and not spec.is_ridge,
    clusters=clusters,
    df=df_rule,
    order=none if order_by is none else dbt_ols._expression(spec.verb, 'order_by', order_by),
    lags=none if lags is none else lags | int,
    options=spec.options + options,
  )) %}
{% endmacro %}


{#-
  The same for `fit_moments`, whose `cluster` is a group of the moments. With `lags`, it is the periods.
  Verbs that read the fit are told its expression on the rows.
-#}
{% macro _with_batch_errors(spec, moments, cluster, lags, df) %}
  {% set units = dbt_ols._expressions(spec.verb, 'cluster', cluster) %}
  {% set faults = [
    (units and spec.runs_over, 'cluster', 'A running fit has classical errors only. Leave it or `order_by` out.'),
    (units | selectattr('id', 'in', spec.groups | map(attribute='id') | list) | list, 'cluster',
      'It is also in `group_by`, so each fit would have one cluster. Take it out of there.'),
    (lags is not none and units | length != 1, 'lags',
      "Say what the periods are, with one group of the moments, as in cluster='day'."),
  ] %}
  {% for is_fault, argument, remedy in faults if is_fault %}
    {% do dbt_ols._refuse(spec.verb, argument, lags if argument == 'lags' else cluster, remedy) %}
  {% endfor %}
  {% set checked = dbt_ols._with_std_errors(spec, 'classical', cluster, none, none, df) if lags is none
    else dbt_ols._with_std_errors(spec, 'hac', none, units[0].text, lags, df) %}

  {% set made = dbt_ols._known(moments, ['moments']).get('arguments', {}) if units else {} %}
  {% set on_rows = dbt_ols._merged_arguments(made, {'group_by': cluster}).group_by.values() | list %}
  {% set options = [('cluster', on_rows), ('lags', lags)] + ([('df', df)] if checked.df != 'effective' else []) %}
  {% do return(dict(checked, options=spec.options + options if units else spec.options)) %}
{% endmacro %}
