{#- Finding the predictors that a question names, in a fit whose specification is known only as the query runs. -#}


{#- What these macros want of `_read_model`. -#}
{% macro _predictor_facts() %}
  {% do return('part_names part_ids label has_expressions ') %}
{% endmacro %}


{#- The predictor that an `argument` names, as {argument, name, part}, or none. The part is a formula. -#}
{% macro _named_predictor(verb, argument, name, is_required=false) %}
  {% if name is none and not is_required %}
    {% do return(none) %}
  {% elif name is not string or not name | trim %}
    {% do dbt_ols._refuse(verb, argument, name, "Give one name from the fit's `x`, in quotes.") %}
  {% endif %}
  {% set own = dbt_ols._expression(verb, argument, name).name %}
  {% do return({'argument': argument, 'name': own, 'part': dbt_ols._part_named(own)}) %}
{% endmacro %}


{#- A check that a named `predictor` is a category, or else a number. An interaction is neither. -#}
{% macro _kind_check(spec, predictor, is_category, remedy) %}
  {% set what = 'a category' if is_category else 'a numeric predictor' %}
  {% set is_level = '(item(kind, place_of(part, ' ~ predictor.part ~ ")) = 'level')" %}
  {% do return((is_level ~ (' is not true' if is_category else ' is not false'), dbt_ols._raise(spec, [
    '`' ~ predictor.argument ~ '` is ' ~ predictor.name ~ ', which is not ' ~ what ~ ' of the fit. Its `x` has: ',
    ["join_text(part_names, ', ')"], '. ' ~ remedy,
  ]))) %}
{% endmacro %}


{#-
  The checks that the fit has a named `number`, and that no other number changes with it.
  If either of the two was dropped, the rule on what can be estimated decides instead.
-#}
{% macro _number_checks(spec, number, remedy) %}
  {% set is_kept = 'item(estimate, place_of(part, {})) is not null' %}
  {% set both_kept = is_kept.format(number.part) ~ ' and ' ~ is_kept.format('place_of(part_names, name)') %}
  {% set other = 'first{name in ' ~ dbt_ols._shared_with(number.name) ~ ' where ' ~ both_kept ~ ': name}' %}
  {% do return([
    dbt_ols._kind_check(spec, number, false, remedy),
    (other ~ ' is not null', dbt_ols._raise(spec, [
      'the term `', [other], '` also reads the column of `' ~ number.name ~ '`, so it cannot stay as it was while that'
      ~ ' changes. Refit with `curves` or `interactions` in its place. If it is a flag, list it in `categorical`.',
    ])),
  ]) %}
{% endmacro %}


{#-
  The checks that the fit has a `category`, if one is named, and that no other predictor changes with it.
  The part `also_set` may, since the question gives it a value of its own.
-#}
{% macro _category_checks(spec, category, also_set=none) %}
  {% if category is none %}
    {% do return([]) %}
  {% endif %}
  {% set is_unset = ' where name is distinct from item(part_names, ' ~ also_set ~ ')' if also_set else '' %}
  {% set other = 'first{name in ' ~ dbt_ols._shared_with(category.name) ~ is_unset ~ ': name}' %}
  {% do return([
    dbt_ols._kind_check(spec, category, true, 'Name one that is in `categorical`.'),
    ('not has_expressions', dbt_ols._refit(spec)),
    (other ~ ' is not null', dbt_ols._raise(spec, [
      'the term `', [other], '` also reads the column of `' ~ category.name ~ '`, so it cannot stay as it was while'
      ~ ' the level changes. Refit with `interactions` in its place, or use `contrast` with the weights that you mean.',
    ])),
  ]) %}
{% endmacro %}


{#- The formula for the slots of a `category`, in the order of its levels. -#}
{% macro _level_slots(category) %}
  {% do return('list{m in slot_order where part[m] = ' ~ category.part ~ ': m}') %}
{% endmacro %}


{#-
  A row for each level of a `category`, whose slot is by_slot; the settings for that; and the formula for its label.
  Without a category, the frame stays as it is.
-#}
{% macro _each_level(frame, category) %}
  {% if category is none %}
    {% do return((frame, [], none)) %}
  {% endif %}
  {% set levels = dbt_ols._derive(frame, 'levels', {'by_slot': 'each(' ~ dbt_ols._level_slots(category) ~ ')'}) %}
  {% do return((levels, [dbt_ols._level_setting('by_slot')], 'label[by_slot]')) %}
{% endmacro %}


{#- The formula for the slot of the straight term of the number at `part`. -#}
{% macro _straight_slot(part) %}
  {% do return('first{m where part[m] = ' ~ part ~ " and kind[m] = 'line': m}") %}
{% endmacro %}


{#- The checks that the number at `part` is a time, as the argument in `given` needs. They want input_kind. -#}
{% macro _time_checks(spec, part, given) %}
  {% set kind = 'item(input_kind, ' ~ dbt_ols._straight_slot(part) ~ ')' %}
  {% do return([
    (kind ~ ' is null', dbt_ols._refit(spec)),
    ('n_obs > 0 and ' ~ kind ~ " = 'n'", dbt_ols._raise(spec, [
      given ~ ', but the predictor is not a date or timestamp. Use a number.',
    ])),
  ]) %}
{% endmacro %}
