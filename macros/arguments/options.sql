{#-
  `spec` with the options of a fit, checked. Adds `intercept`, `std_errors`, `cluster`, `is_ridge`,
  `is_robust`, and `terms`: the slots that get a coefficient, in the order of `x`, each with its `penalty`.
-#}
{% macro _with_fit_options(spec, intercept, ridge, std_errors='classical', cluster=none) %}
  {% if intercept is not boolean %}
    {% do dbt_ols._refuse(spec.verb, 'intercept', intercept, 'Use true or false, without quotes.') %}
  {% endif %}
  {% set penalties = dbt_ols._penalties(spec, ridge) %}

  {#- Without an intercept, the first categorical has no reference level. -#}
  {% set categoricals = spec.predictors | selectattr('levels') | list %}
  {% set with_reference = categoricals if intercept else categoricals[1:] %}
  {% set terms = [] %}
  {% for slot in dbt_ols._slots(spec.predictors) %}
    {% set has_reference = slot.predictor in with_reference %}
    {% if not (has_reference and slot.level == 1) %}
      {% do terms.append(dict(slot, has_reference=has_reference, penalty=penalties.get(slot.predictor.name, 0))) %}
    {% endif %}
  {% endfor %}
  {% do dbt_ols._refuse_many_terms(spec.verb, terms) %}

  {% set is_ridge = terms | selectattr('penalty') | list != [] %}
  {% set std_errors = dbt_ols._std_errors(spec.verb, std_errors, cluster) %}
  {% do return(dict(
    spec,
    intercept=intercept,
    terms=terms,
    is_ridge=is_ridge,
    is_robust=std_errors != 'classical' and not is_ridge,
    std_errors=std_errors,
    cluster=none if cluster is none else dbt_ols._expression(spec.verb, 'cluster', cluster),
  )) %}
{% endmacro %}


{% macro _std_errors(verb, std_errors, cluster) %}
  {% set choices = ['classical', 'hc0', 'hc1', 'hc2', 'hc3', 'cluster'] %}
  {% set choice = std_errors | lower %}
  {% if choice not in choices %}
    {% do dbt_ols._refuse(verb, 'std_errors', std_errors, 'Choose one of ' ~ choices | join(', ') ~ '.') %}
  {% elif choice == 'cluster' and cluster is none %}
    {% do dbt_ols._refuse(verb, 'std_errors', std_errors, "Say what the clusters are, as in cluster='customer_id'.") %}
  {% elif choice.startswith('hc') and cluster is not none %}
    {% do dbt_ols._refuse(verb, 'std_errors', std_errors, "With `cluster`, use 'cluster' or leave `std_errors` out.") %}
  {% endif %}
  {% do return(choice if cluster is none else 'cluster') %}
{% endmacro %}


{#- Predictor name → penalty, from one number, a list in the order of `x`, or a mapping. -#}
{% macro _penalties(spec, ridge) %}
  {% set names = spec.predictors | map(attribute='name') | list %}
  {% set penalties = {} %}
  {% if ridge is mapping %}
    {% for name, penalty in ridge.items() %}
      {% set predictor = dbt_ols._find_predictor(spec.verb, 'ridge', ridge, name, spec.predictors) %}
      {% do penalties.update({predictor.name: penalty}) %}
    {% endfor %}
  {% elif ridge is sequence and ridge is not string %}
    {% if ridge | length != names | length %}
      {% do dbt_ols._refuse(spec.verb, 'ridge', ridge, 'Give one penalty for each of ' ~ names ~ '.') %}
    {% endif %}
    {% do penalties.update(dict(zip(names, ridge))) %}
  {% elif ridge is not none %}
    {% do penalties.update(dict(zip(names, [ridge] * names | length))) %}
  {% endif %}
  {% for penalty in penalties.values() if not (dbt_ols._is_number(penalty) and 0 <= penalty <= 1e100) %}
    {% do dbt_ols._refuse(spec.verb, 'ridge', ridge, 'Use numbers from 0 to 1e100, without quotes, such as 0.1.') %}
  {% endfor %}
  {% do return(penalties) %}
{% endmacro %}


{% macro _level(verb, level) %}
  {% if not (dbt_ols._is_number(level) and 0 < level < 1) %}
    {% do dbt_ols._refuse(verb, 'level', level, 'Use a number strictly between 0 and 1, such as 0.95.') %}
  {% endif %}
  {% do return(level | float) %}
{% endmacro %}


{% macro _prefix(verb, prefix) %}
  {% if prefix is not string or (prefix | lower).startswith('_ols_') %}
    {% do dbt_ols._refuse(verb, 'prefix', prefix, "Use text that does not start with '_ols_', such as 'model_'.") %}
  {% endif %}
  {% do return(prefix) %}
{% endmacro %}


{#- `spec` with `order` and `window`. The order is also the last of the groups. -#}
{% macro _with_order(spec, order_by, window) %}
  {% if order_by is none and window is not none %}
    {% do dbt_ols._refuse(spec.verb, 'window', window, "Say what it runs over, as in order_by='day'.") %}
  {% endif %}
  {% set orders = dbt_ols._groups(spec.verb, 'order_by', order_by) %}
  {% if order_by is not none and orders | length != 1 %}
    {% do dbt_ols._refuse(spec.verb, 'order_by', order_by, "Give one column, such as 'day'.") %}
  {% elif orders and orders[0].name | lower in spec.groups | map(attribute='name') | map('lower') %}
    {% do dbt_ols._refuse(spec.verb, 'order_by', order_by, 'It is also in `group_by`. Take it out of there.') %}
  {% endif %}
  {% do return(dict(
    spec,
    groups=spec.groups + orders,
    order=orders[0] if orders else none,
    window=none if window is none else dbt_ols._window(window),
  )) %}
{% endmacro %}


{#- {size, unit, given} for a trailing window, where `unit` is 'step', 'month' or 'microsecond'. -#}
{% macro _window(window) %}
  {% set months = {'year': 12, 'quarter': 3, 'month': 1} %}
  {% set seconds = {'week': 604800, 'day': 86400, 'hour': 3600, 'minute': 60, 'second': 1} %}
  {% set span = window is string and modules.re.match('([1-9][0-9]{0,4}) *([a-z]+?)s?$', window | trim | lower) %}
  {% set count, unit = span.groups() if span else (none, none) %}
  {% if unit in months %}
    {% do return({'size': count | int * months[unit], 'unit': 'month', 'given': window}) %}
  {% elif unit in seconds %}
    {% do return({'size': count | int * seconds[unit] * 1000000, 'unit': 'microsecond', 'given': window}) %}
  {% elif dbt_ols._is_number(window) and window >= 1 and window == window | int %}
    {% do return({'size': window | int, 'unit': 'step', 'given': window}) %}
  {% endif %}
  {% do dbt_ols._refuse(
    'fit_moments', 'window', window,
    "Use a whole number of 1 or more for an integer `order_by`, or text such as '28 days' for a date. The units are "
    ~ (months | list + seconds | list) | join(', ') ~ '.'
  ) %}
{% endmacro %}


{% macro _is_number(value) %}
  {% do return(value is number and value is not boolean) %}
{% endmacro %}
