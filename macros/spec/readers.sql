{#-
  The specification of a verb that applies `fit` to rows. A call without `x` takes what it lacks from the fit, but
  for the arguments in `only_if_given`. Its `group_by` maps some of the fit's groups, and leaves the rest.
-#}
{% macro _reader_specification(verb, fit, given, others, only_if_given=[]) %}
  {% set passed = dbt_ols._with_shared_arguments(verb, given, others) %}
  {% for name in ['x', 'y'] if passed.get(name) is float and verb in ['predict', 'evaluate'] %}
    {% do dbt_ols._refuse(verb, name, passed[name], 'For a confidence level, write level=' ~ passed[name] ~ '.') %}
  {% endfor %}
  {% do dbt_ols._relation(verb, 'fit', fit) %}
  {% set known = {} if 'x' in passed else dbt_ols._known(fit, ['fit', 'fit_moments']) %}
  {% set needs_y = verb not in ['predict', 'explain'] %}
  {% if 'x' not in passed and 'x' not in known.get('arguments', {}) %}
    {% set wanted = ('`y`, ' if needs_y else '')
      ~ '`x` and any `group_by`, `categorical`, `interactions`, `curves` or `absorb`' %}
    {% do dbt_ols._refuse_unknown(verb, 'fit', known, wanted) %}
  {% endif %}

  {% set arguments = dbt_ols._filled_in(verb, known.arguments, passed, only_if_given) if known else passed %}
  {% set spec = dbt_ols._specification(verb, arguments, needs_y) %}
  {% set mapped = dbt_ols._expressions(verb, 'group_by', passed.get('group_by')) %}

  {#- `predict` checks a `y` that it is given, but reads none. Only the verbs that add up rows count their copies. -#}
  {% do return(dict(
    spec,
    y=spec.y if needs_y else none,
    checked_y=spec.y,
    frequency=spec.frequency if verb in ['evaluate', 'diagnose'] else none,
    clusters=dbt_ols._needed_to_be_fitted(verb, arguments) if verb == 'diagnose' else [],
    checks_levels=('x' in passed or 'categorical' in passed) and dbt_ols._lists_its_levels(spec),
    is_short_form='x' not in passed,
    implied_groups=spec.groups | map(attribute='id') | reject('in', mapped | map(attribute='id') | list) | list,
    nested=dbt_ols._nested_fit(fit),
  )) %}
{% endmacro %}


{#- Whether no category has left its levels to be looked up. A reader finds those in the stored fit. -#}
{% macro _lists_its_levels(spec) %}
  {% set firsts = spec.categories | map(attribute='levels') | map('first') | map(attribute='label') | list %}
  {% do return(dbt_ols._unknown_levels()[0] not in firsts) %}
{% endmacro %}


{#- The clusters or periods of a fit. It dropped each row where one of them is NULL. -#}
{% macro _needed_to_be_fitted(verb, arguments) %}
  {% set is_hac = arguments.get('std_errors') | lower == 'hac' %}
  {% do return(dbt_ols._expressions(verb, 'cluster', arguments.get('order_by' if is_hac else 'cluster'))) %}
{% endmacro %}


{% macro _filled_in(verb, known, passed, only_if_given) %}
  {% set arguments = {} %}
  {% for name, value in known.items() if name not in only_if_given %}
    {% do arguments.update({name: value}) %}
  {% endfor %}
  {% set groups = {} %}
  {% set mapped = dbt_ols._expressions(verb, 'group_by', passed.get('group_by')) %}
  {% for group in dbt_ols._expressions(verb, 'group_by', known.get('group_by')) %}
    {% if group.id not in mapped | map(attribute='id') %}
      {% do dbt_ols._refuse_window(verb, 'group_by', group.text, group.tokens) %}
    {% endif %}
    {% do groups.update({group.id: [group.name, group.text]}) %}
  {% endfor %}
  {% for group in mapped %}
    {% do groups.update({group.id: [group.name, group.text]}) %}
  {% endfor %}
  {#- A query for the levels may have had a default of one while dbt parsed. The stored fit has the real ones. -#}
  {% set levels = {} %}
  {% for name, labels in (known.get('categorical') or {}).items() %}
    {% do levels.update({name: labels if labels | length > 1 else []}) %}
  {% endfor %}
  {% do return(dict(dict(dict(arguments, categorical=levels), **passed), group_by=dict(groups.values() | list))) %}
{% endmacro %}


{#-
  The specification of a verb that reads only `fit`. Any `x` and `y` that it is given are checked against it.
  `extra_columns` are the output columns that this call asks for, and others do not have.
-#}
{% macro _question_specification(verb, fit, others, extra_columns=[]) %}
  {% set passed = dbt_ols._with_shared_arguments(verb, {}, others) %}
  {% set spec = dbt_ols._specification(verb, passed, false) if 'x' in passed else dbt_ols._bare_specification(verb) %}
  {% set y = dbt_ols._expression(verb, 'y', passed.y) if 'y' in passed else none %}
  {% do return(dict(
    spec, y=y, checks_levels=dbt_ols._lists_its_levels(spec), nested=dbt_ols._nested_fit(fit),
    extra_columns=extra_columns,
  )) %}
{% endmacro %}


{#- The call of `fit`, if it is a nested verb that makes a fit. Its columns then need no checking. -#}
{% macro _nested_fit(fit) %}
  {% set call = dbt_ols._call_in_header(fit) %}
  {% do return(call if call and call.verb in ['fit', 'fit_moments'] else none) %}
{% endmacro %}


{#- The arguments that a reader was really given. `others` may hold any of `fit`'s, so that one mapping serves all. -#}
{% macro _with_shared_arguments(verb, given, others) %}
  {% set shared = [
    'y', 'x', 'group_by', 'intercept', 'weights', 'categorical', 'std_errors', 'cluster', 'ridge', 'absorb',
    'frequency', 'order_by', 'lags', 'df', 'interactions', 'curves', 'reference',
  ] %}
  {% for name, value in others.items() if name not in shared %}
    {% do dbt_ols._refuse(verb, name, value, 'There is no such argument. Check its spelling in docs/reference.md.') %}
  {% endfor %}
  {% set passed = {} %}
  {% for name, value in dict(given, **others).items() %}
    {% set is_left_out = value is none or (value is undefined and name in ['x', 'y']) %}
    {% do passed.update({} if is_left_out or (name == 'categorical' and value == {}) else {name: value}) %}
  {% endfor %}
  {% do return(passed) %}
{% endmacro %}


{% macro _refuse_unknown(verb, argument, known, wanted) %}
  {% do exceptions.raise_compiler_error(
    'dbt_ols.' ~ verb ~ ': `x` is missing, and cannot be taken from `' ~ argument ~ '`, since '
    ~ known.get('why_not', 'its own `x` is not known until it runs') ~ '. Pass ' ~ wanted ~ ', as they were there.'
  ) %}
{% endmacro %}


{#-
  The specification of `fit_moments`. A call without `x` takes the moments' own, and so can check all their expressions.
  `row_groups` are its groups as expressions on the rows, and `call` is what a verb that reads the result may know.
-#}
{% macro _merging_specification(moments, given, others) %}
  {% set verb = 'fit_moments' %}
  {% set passed = dbt_ols._with_shared_arguments(verb, given, others) %}
  {% if others.get('absorb') %}
    {% do dbt_ols._refuse(verb, 'absorb', others.absorb, 'That needs the rows, which moments lack. Use `fit`.') %}
  {% elif others.get('std_errors', 'classical') | lower != 'classical' %}
    {% do dbt_ols._refuse(verb, 'std_errors', others.std_errors, "Leave it out. cluster='week' gives clustered errors,"
      ~ " and with `lags` Newey-West's. The others need the rows, so use `fit`.") %}
  {% endif %}
  {% do dbt_ols._relation(verb, 'moments', moments) %}
  {% set known = dbt_ols._known(moments, ['moments']) %}
  {% set made = known.get('arguments', {}) %}
  {% if 'x' not in passed and 'x' not in made %}
    {% do dbt_ols._refuse_unknown(verb, 'moments', known, '`x` and any `categorical`') %}
  {% endif %}

  {% set arguments = passed if 'x' in passed else dict(dict(made, group_by=[]), **passed) %}
  {% set named = passed.get('categorical', {} if 'x' in passed else (made.get('categorical') or {}) | list) %}
  {% set levels = {'categorical': dbt_ols._levels_of_moments(moments, named, made)} %}
  {% set spec = dbt_ols._specification(verb, dict(arguments, **levels), needs_y=false) %}

  {% set on_rows = dbt_ols._merged_arguments(made, dict(passed, **levels)) %}
  {% set row_groups = dbt_ols._expressions(verb, 'group_by', on_rows.group_by) %}
  {% set whole = dbt_ols._specification(verb, on_rows) if 'x' in made
    else dict(spec, predictors=[], groups=row_groups) %}
  {% do return(dict(
    spec, checks_levels=true, is_whole='x' not in passed, row_groups=row_groups, call=dbt_ols._call_of(whole),
    group_sources=dbt_ols._group_sources(made, passed) if made else {},
  )) %}
{% endmacro %}


{#- For the id of each group of a fit from moments, the moments' own groups that it reads. -#}
{% macro _group_sources(moments, merged) %}
  {% set made, sources = dbt_ols._expressions('moments', 'group_by', moments.get('group_by')), {} %}
  {% for argument in ['group_by', 'order_by'] %}
    {% for group in dbt_ols._expressions('fit_moments', argument, merged.get(argument)) %}
      {% do sources.update({group.id: []}) %}
      {% for source in made if dbt_ols._name_token(source.name) in group.tokens %}
        {% do sources[group.id].append(source) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(sources) %}
{% endmacro %}
