{#-
  `spec` with the options of a fit, checked. Adds `intercept`; `is_centred`, if that is a term and not absorbed;
  `is_ridge`; and through `_with_terms`, the slots that get a coefficient, each with its `penalty`.
-#}
{% macro _with_fit_options(spec, intercept, ridge) %}
  {% if intercept is not boolean %}
    {% do dbt_ols._refuse(spec.verb, 'intercept', intercept, 'Use true or false, without quotes.') %}
  {% elif spec.absorb and not intercept %}
    {% do dbt_ols._refuse(spec.verb, 'intercept', intercept, 'The effects of `absorb` take its place. Leave it out.') %}
  {% endif %}
  {% set penalties = dbt_ols._penalties(spec, ridge) %}
  {% do dbt_ols._refuse_many_terms(spec.verb, spec.parts, 1 if spec.categories and not intercept else 0) %}
  {% set terms = [] %}
  {% for term in dbt_ols._terms(spec, intercept) %}
    {% do terms.append(dict(term, penalty=penalties.get(term.part.name, 0))) %}
  {% endfor %}

  {% set is_ridge = terms | selectattr('penalty') | list | length > 0 %}
  {% set options = ([] if intercept else [('intercept', false)]) + ([('ridge', ridge | string)] if is_ridge else []) %}
  {% do return(dict(
    dbt_ols._with_terms(spec, terms),
    intercept=intercept, is_centred=intercept and not spec.absorb, is_ridge=is_ridge, is_robust=false, options=options,
  )) %}
{% endmacro %}


{#- Each part's name → its penalty, from one number, a list in the order of `x` and `interactions`, or a mapping. -#}
{% macro _penalties(spec, ridge) %}
  {% set names = spec.parts | map(attribute='name') | list %}
  {% set penalties = {} %}
  {% if ridge is mapping %}
    {% for name, penalty in ridge.items() %}
      {% set predictor = dbt_ols._find_predictor(spec.verb, 'ridge', ridge, name, spec.parts) %}
      {% do penalties.update({predictor.name: penalty}) %}
    {% endfor %}
  {% elif ridge is not none %}
    {% set is_list = ridge is defined and ridge is sequence and ridge is not string %}
    {% if is_list and ridge | length != names | length %}
      {% do dbt_ols._refuse(spec.verb, 'ridge', ridge, 'Give one penalty for each of ' ~ names ~ '.') %}
    {% endif %}
    {% for name in names %}
      {% do penalties.update({name: ridge[loop.index0] if is_list else ridge}) %}
    {% endfor %}
  {% endif %}
  {% for penalty in penalties.values() if not (dbt_ols._is_number(penalty) and penalty >= 0 and penalty <= 1e100) %}
    {% do dbt_ols._refuse(spec.verb, 'ridge', ridge, 'Use numbers from 0 to 1e100, without quotes, such as 0.1.') %}
  {% endfor %}
  {% do return(penalties) %}
{% endmacro %}


{#- `spec` with `window` and `runs_over`, the order of a running fit, which is also the last of the groups. -#}
{% macro _with_order(spec, order_by, window) %}
  {% if order_by is none and window is not none %}
    {% do dbt_ols._refuse(spec.verb, 'window', window, "Say what it runs over, as in order_by='day'.") %}
  {% endif %}
  {% set orders = dbt_ols._groups(spec.verb, 'order_by', order_by) %}
  {% if order_by is not none and orders | length != 1 %}
    {% do dbt_ols._refuse(spec.verb, 'order_by', order_by, "Give one column, such as 'day'.") %}
  {% elif orders and orders[0].id in spec.groups | map(attribute='id') %}
    {% do dbt_ols._refuse(spec.verb, 'order_by', order_by, 'It is also in `group_by`. Take it out of there.') %}
  {% endif %}
  {% do return(dict(
    spec,
    groups=spec.groups + orders,
    runs_over=orders[0] if orders else none,
    window=none if window is none else dbt_ols._span(spec.verb, 'window', window),
    options=spec.options + ([] if window is none else [('window', window | string)]),
  )) %}
{% endmacro %}


{#- Refuses the keyword arguments `others`, which `verb` lacks, and names one of `known` that is spelt alike. -#}
{% macro _refuse_other_arguments(verb, others, known) %}
  {% for name, value in others.items() %}
    {% set alike = [] %}
    {% for candidate in known if candidate[:3] == name[:3] | lower or candidate[-4:] == name[-4:] | lower %}
      {% do alike.append('`' ~ candidate ~ '`') %}
    {% endfor %}
    {% set remedy = 'Did you mean ' ~ alike | join(' or ') ~ '?' if alike else 'It takes ' ~ known | join(', ') ~ '.' %}
    {% do dbt_ols._refuse(verb, name, value, 'There is no such argument. ' ~ remedy) %}
  {% endfor %}
{% endmacro %}
