{#- A stored fit, for a verb that reads nothing else. `checks` and `wants` are as in `_read_model`. -#}
{% macro _ask(spec, fit, checks=[], wants='') %}
  {% set query = dbt_ols._new_query(dict(spec, groups=[]), 0, keeps_columns=true) %}
  {% set model = dbt_ols._read_model(spec, query, fit, checks, wants=wants) %}
  {% do return(dbt_ols._stage(model, '', spec.verb)) %}
{% endmacro %}


{#-
  A stored fit, for a verb that weights its terms. Beside the columns of `_with_relations`, it has

    height             the prediction at the point that the fit is centred on
    scale, form[i,j]   two factors of the covariance
    own_df[k]          the degrees of freedom of a term's test: 0 if it has none, and NULL if it has no estimate
-#}
{% macro _ask_about_terms(spec, fit, checks=[], wants='') %}
  {% set needed = 'mean term_index estimate std_error term_df dependency stores_dependency '
    ~ 'part slot_order left_slot right_slot kind ' %}
  {% set model = dbt_ols._derive(dbt_ols._ask(spec, fit, checks, needed ~ wants), 'terms', {
    'height': 'anchor[y] + mean_gap[y]',
    'scale': 'if(is_robust, 1e0, sigma * sigma)',
    'form': 'coalesce(covariance, inverse)',
    'own_df[k]': 'case when std_error[k] is not null then term_df[k] when estimate[k] is not null then 0e0 end',
    'dropped': 'list{m where term_index[m] > 0 and estimate[m] is null: m}',
  }) %}
  {% set related = dbt_ols._with_relations(dbt_ols._as_arrays(model, 'n_slots', 'form[i,j]')) %}
  {% do return(dbt_ols._gives(related, 'height scale form[i,j] own_df[k]')) %}
{% endmacro %}


{#- The formula for the `asked`-th of some lists of formulas. -#}
{% macro _asked_list(lists) %}
  {% set branches = [] %}
  {% for items in lists %}
    {% do branches.append('when ' ~ loop.index ~ ' then array(' ~ items | join(', ') ~ ')') %}
  {% endfor %}
  {% do return('case asked ' ~ branches | join(' ') ~ ' end') %}
{% endmacro %}


{#-
  A row for each group and entry of `questions`, which maps a name to the names of terms. Adds asked, the entry's place;
  question, its name; and asked_terms. A term that the fit does not have is an error. The model needs term[k].
-#}
{% macro _each_question(spec, model, questions, with_intercept=false) %}
  {% set names, lists = [], [] %}
  {% for name, terms in questions.items() %}
    {% do names.append(dbt_ols._literal(name | string)) %}
    {% do lists.append([]) %}
    {% for term in terms %}
      {% do lists[-1].append(dbt_ols._literal(term | string)) %}
    {% endfor %}
  {% endfor %}
  {% set known = 'list{m in slot_order where term_index[m] > 0: term[m]}' %}
  {% set first = "sublist(array('intercept'), 1, if(has_intercept and not is_absorbed, 1, 0))" %}
  {% set rows = dbt_ols._derive(model, 'asked', {
    'asked': 'each(one_to(' ~ names | length ~ '))',
    'known_terms': 'chain(' ~ first ~ ', ' ~ known ~ ')' if with_intercept else known,
  }) %}
  {% set named = dbt_ols._derive(rows, 'questions', {
    'question': 'item(array(' ~ names | join(', ') ~ '), asked)', 'asked_terms': dbt_ols._asked_list(lists),
  }) %}
  {% set unknown = 'first{name in asked_terms where not has_item(known_terms, name): name}' %}
  {% set error = dbt_ols._raise(spec, [
    'the fit has no term `', [unknown], '`. Its terms are: ', ["join_text(known_terms, ', ')"], '.',
  ]) %}
  {% do return(dbt_ols._derive(named, 'known', where=dbt_ols._guard([(unknown ~ ' is not null', error)]))) %}
{% endmacro %}
