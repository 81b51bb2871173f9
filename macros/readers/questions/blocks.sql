{#-
  A row for each group and part, with its name as `question`, and `block`: the slots that involve it.
  It is tested on the levels that the group has, so only the relations of collinear terms can stand in the way.
-#}
{% macro _predictor_blocks(model) %}
  {% set parts = dbt_ols._derive(model, 'parts', {'asked': 'each(one_to(size(part_names)))'}) %}
  {% do return(dbt_ols._derive(parts, 'blocks', {
    'question': 'item(part_names, asked)',
    'block': 'list{k where ' ~ dbt_ols._involves('asked') ~ ': k}',
    'n_binding': 'n_lost',
  })) %}
{% endmacro %}


{#- The same for each of the `tests`. A level that is named there is meant against the reference, never a stand-in. -#}
{% macro _named_blocks(spec, model, tests) %}
  {% do return(dbt_ols._derive(dbt_ols._each_question(spec, model, tests), 'blocks', {
    'block': 'list{k where has_item(asked_terms, term[k]): k}', 'n_binding': 'n_relations',
  })) %}
{% endmacro %}


{% macro _check_tests(tests) %}
  {% set remedy = "Map each name to a list of terms, as in {'media': ['tv', 'radio']}." %}
  {% for terms in (tests.values() if tests is mapping and tests else [none]) %}
    {% if terms is string or terms is mapping or terms is not iterable or not terms %}
      {% do dbt_ols._refuse('anova', 'tests', tests, remedy) %}
    {% elif 'intercept' in terms %}
      {% do dbt_ols._refuse('anova', 'tests', tests, 'Leave the intercept out, and test it with `contrast`.') %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#-
  The Wald test of each block, on the n_tested of its terms that have estimates. Adds f_statistic, test_df, and

    is_certain   whether a perfect fit has one that is not zero
    vif          their largest sum of squares times entry of the inverse
-#}
{% macro _test_blocks(blocks) %}
  {% do dbt_ols._stage(blocks, 'block n_binding own_df[k] squares[k] is_zero[k]') %}
  {% set chosen = dbt_ols._derive(blocks, 'chosen', {
    'slots': 'case when ' ~ dbt_ols._is_testable('block', 'n_binding')
      ~ ' then list{m in block where estimate[m] is not null: m} end',
    'test_df': 'nullif(coalesce(min{m in block: own_df[m]}, df), 0)',
  }) %}
  {#- The scores of G clusters span at most G − 1 terms. -#}
  {% set counted = dbt_ols._derive(chosen, 'counted', {
    'n_tested': 'case when slots is not null then cast(size(slots) as int) end',
    'is_certain': 'test_df is not null and any{m in slots: std_error[m] = 0 and not is_zero[m]}',
    'can_test': 'test_df is not null and coalesce(df, max{m: term_df[m]}) >= least(size(slots), n_obs - rank)',
    'vif': 'max{m in slots: inverse[m,m] * squares[m]}',
  }) %}

  {% do return(dbt_ols._gives(dbt_ols._with_block_statistic(counted), 'n_tested test_df f_statistic is_certain vif')) %}
{% endmacro %}


{#-
  Adds the f_statistic of the `slots`. Their number is known only as the query runs, which makes a sweep four times as
  slow. So a block of a few terms is padded to a fixed size, and only a larger one has its own.
-#}
{% macro _with_block_statistic(blocks) %}
  {% set few = dbt_ols._few_terms() %}
  {% set routed = dbt_ols._derive(blocks, 'routed', {
    'slopes': 'slope', 'forms': 'form', 'n_large': 'case when n_tested > ' ~ few ~ ' then n_tested end',
  }, drop=['slope', 'form', 'covariance']) %}
  {% set small = dbt_ols._derive(dbt_ols._wald_test_of_slots(routed, few), 'small', {
    'small_f': 'f_statistic',
  }, drop=['slot', 'slope', 'covariance']) %}
  {% do return(dbt_ols._derive(dbt_ols._wald_test_of_slots(small, 'n_large'), 'either', {
    'f_statistic': 'if(n_large is null, small_f, f_statistic)',
  })) %}
{% endmacro %}


{#- The Wald test of the first `size` of the `slots`. A NULL slot is padding. -#}
{% macro _wald_test_of_slots(blocks, size) %}
  {% set places = [] if size is number else 'item(slots, i)' %}
  {% for place in (range(1, size + 2) if size is number else []) %}
    {% do places.append('item(slots, ' ~ place ~ ')') %}
  {% endfor %}
  {% set slotted = dbt_ols._derive(dbt_ols._resized(blocks, size), 'slots', {'slot[i]': places}) %}
  {% set cell = 'scale * item(forms, ' ~ dbt_ols._place('slot[i]', 'slot[j]') ~ ')' %}
  {% do return(dbt_ols._with_wald_test(dbt_ols._derive(slotted, 'cut', {
    'slope[k]': 'coalesce(item(slopes, slot[k]), 0e0)',
    'covariance[i,j]': 'case when slot[j] is null then 0e0 else ' ~ cell ~ ' end',
    'floor[k]': '0e0',
    'is_skipped[k]': 'slot[k] is null',
  }), 'can_test')) %}
{% endmacro %}
