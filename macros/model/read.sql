{#-
  A stored fit of any format, checked against the call and by the `checks` of the verb: a row for each group.

  With `keys`, it has those for the groups. Otherwise it has n_obs, and every column that is not the fit's own.
  Arrays are by slot, and n_slots is known only as the query runs. Read them by subscript, as some lists go on.

    status, version, n_slots, has_intercept, is_weighted, is_robust, rank
    df, sigma             NULL without inference. Bands take their degrees of freedom from `_band_df`.
    tolerance             the largest residual that counts as zero, in a perfect fit
    least_slack           the least 1 − leverage that is more than rounding
    anchor[i], mean_gap[i]   their sum is the point that the fit is centred on: the means, or 0 without an intercept
    slope[k]              0 for a slot that has no estimate
    low[k], high[k]       each term's range; a level that the group never had has a high of 0
    inverse[i,j]          (X'X)⁻¹ about that point, where y stands for the height there; NULL for ridge
    covariance[i,j]       the same for the covariance, if it is not sigma²·inverse; else NULL

  `wants` names more, as in 'mean part label'. The checks can read them.

    mean[i], squares[k]   each term's weighted mean, and its sum of squares about that; 0 for a reference slot
    term[k], term_index[k], estimate[k], std_error[k], is_zero[k], reference_level[k]
                          as `coefficients` gives them; NULL for a reference slot
    term_df[k], intercept_df   the degrees of freedom of each test; 0 for a term that rests on one unit
    intercept_error       the intercept's standard error
    dependency            what solve/ found out about the dropped terms; empty if nothing
    stores_dependency     false for an older format, whose `dependency` is always empty
    part_names, part_ids  the predictors, then the interactions;   part[k]   a slot's place among them
    slot_order            the slots in the order of the call, so each category's in the order of its levels
    left_slot[k], right_slot[k]   for an interaction, the slots of its two factors. The rest are NULL for it.
    kind[k], constant_1[k] to constant_4[k]   what `_basis` needs, with any default centre filled in
    label[k], level_number[k]   what a level is matched by
    input_kind[k]         the `time_kind` of the slot's predictor; NULL if an older format cannot tell
    input_kinds           the same as one text, with a letter for each of `_recorded_inputs`; '' in format 1
    is_absorbed, effect_names
    log_base              NULL unless all of y is a logarithm
    has_expressions       false for a fit from moments of format 1

  With `with_effects`, `_stored_levels` can read the absorbed effects.
-#}
{% macro _read_model(spec, query, fit, checks=[], keys=none, with_effects=false, wants='') %}
  {% do dbt_ols._stage(query, '', 'model', 'The stored fit, checked against this call.') %}
  {% set stored, probe = dbt_ols._stored_fit(spec, query, fit, keys, with_effects) %}
  {% set fields = dbt_ols._model_fields(dbt_ols._join(stored, probe, 'probed') if probe else stored) %}
  {% set model, needs_layout = dbt_ols._with_facts(spec, fields, wants.split()) %}

  {% set shape = dbt_ols._shape_checks(spec, keys is none) %}
  {% set too_old = [('version = 1', dbt_ols._refit(spec))] if needs_layout and keys is none else [] %}
  {% set guard = dbt_ols._guard(shape.first + dbt_ols._model_checks(spec) + shape.last + too_old + checks) %}
  {% do return(dbt_ols._derive(model, 'checked', drop=probe.columns | list if probe else [], where=guard)) %}
{% endmacro %}


{% macro _model_fields(stored) %}
  {% set renamed = {
    'records': 'names', 'anchor': 'anchors', 'mean_gap': 'offsets', 'slope': 'slopes', 'low': 'lows', 'high': 'highs',
  } %}
  {% set fields = {'n_slots': 'cast(size(model.slopes) as int)', 'is_robust': 'model.covariance is not null'} %}
  {% for name in renamed | list + [
    'version', 'has_intercept', 'is_weighted', 'rank', 'df', 'sigma', 'tolerance', 'least_slack', 'terms', 'inverse',
    'covariance',
  ] %}
    {% do fields.update({name: 'model.' ~ renamed.get(name, name)}) %}
  {% endfor %}
  {% set arrays = 'anchor[i] mean_gap[i] slope[k] low[k] high[k] inverse[i,j] covariance[i,j]' %}
  {% do return(dbt_ols._as_arrays(dbt_ols._derive(stored, 'fields', fields, drop=['model']), 'n_slots', arrays)) %}
{% endmacro %}


{#- The facts that are one record each: column → (the record's key, its items' type, the column's subscript). -#}
{% macro _recorded_facts() %}
  {% set facts = {
    'part_names': ('predictors', 'text', ''),
    'part_ids': ('part_ids', 'text', ''),
    'slot_order': ('slot_order', 'int', ''),
    'effect_names': ('absorb', 'text', ''),
    'term_place': ('terms', 'int', 'k'),
    'input_place': ('input', 'int', 'k'),
    'first_constant': ('constant_1', 'double', 'k'),
  } %}
  {% for name, type in {
    'part': 'int', 'left_slot': 'int', 'right_slot': 'int', 'kind': 'text', 'label': 'text', 'level_number': 'double',
    'centre_by_kind': 'int', 'constant_2': 'double', 'constant_3': 'double', 'constant_4': 'double',
  }.items() %}
    {% do facts.update({name: (name, type, 'k')}) %}
  {% endfor %}
  {% do return(facts) %}
{% endmacro %}


{#- The other facts: column → (its subscript, its formula). write.sql says what the ends of the lists hold. -#}
{% macro _derived_facts() %}
  {% set entry = 'item(terms, nullif(term_place[k], 0))' %}
  {% set kinds = dbt_ols._record_text('kinds') %}
  {% set kind = 'nullif(substr(' ~ kinds ~ ", input_place[k], 1), '')" %}
  {% set default_centre = 'if(centre_by_kind[k] = 1 and ' ~ kind ~ " <> 'n', TIME_ANCHOR, 0e0)" %}
  {% set log_base = 'parse_double(' ~ dbt_ols._record_text('log_base') ~ ')' %}
  {% set facts = {
    'mean': ('i', 'if(has_intercept, anchor[i] + mean_gap[i], item(mean_gap, y + i))'),
    'squares': ('k', 'coalesce(item(inverse, triangle(y) + k), 1 / nullif(inverse[k,k], 0))'),
    'term_df': ('k', 'if(term_place[k] > 0, ' ~ dbt_ols._df_of_term(entry ~ '.term_index') ~ ', null)'),
    'intercept_df': ('', dbt_ols._df_of_term('0')),
    'intercept_error': ('', 'if(item(terms, 1).term_index = 0, item(terms, 1).std_error, null)'),
    'stores_dependency': ('', 'version > 2'),
    'dependency': ('', 'sublist(high, y, size(high) - n_slots)'),
    'input_kind': ('k', kind),
    'constant_1': ('k', 'coalesce(first_constant[k], ' ~ default_centre ~ ')'),
    'input_kinds': ('', kinds),
    'is_absorbed': ('', dbt_ols._record_text('absorb') ~ " <> ''"),
    'has_expressions': ('', dbt_ols._record_text('exact') ~ " <> ''"),
    'log_base': ('', 'coalesce(' ~ log_base ~ ', ' ~ dbt_ols._old_log_base() ~ ')'),
  } %}
  {% for name in ['term', 'term_index', 'estimate', 'std_error', 'is_zero', 'reference_level'] %}
    {% do facts.update({name: ('k', entry ~ '.' ~ name)}) %}
  {% endfor %}
  {% do return(facts) %}
{% endmacro %}


{#- The formula for the degrees of freedom of the term at `index`. A fit that stored none for its terms has df. -#}
{% macro _df_of_term(index) %}
  {% do return('if(size(low) > n_slots, item(low, y + ' ~ index ~ '), df)') %}
{% endmacro %}


{#- The model with the facts `names`, and whether format 1 lacks any of them. -#}
{% macro _with_facts(spec, model, names) %}
  {% if not names %}
    {% do return((model, false)) %}
  {% endif %}
  {% set recorded, derived = dbt_ols._recorded_facts(), dbt_ols._derived_facts() %}
  {% set formulas = {} %}
  {% for name in names if name not in recorded %}
    {% do dbt_ols._fault(model, 'a stored fit has no ' ~ name) if name not in derived else none %}
    {% do formulas.update({name ~ ('[' ~ derived[name][0] ~ ']' if derived[name][0] else ''): derived[name][1]}) %}
  {% endfor %}

  {% set lists, arrays, reads = {}, [], formulas.values() | join(' ') %}
  {% for name, fact in recorded.items() if name in names or name ~ '[k]' in reads %}
    {% do lists.update({name: dbt_ols._record_items(dbt_ols._upgraded(spec, fact[0]), fact[1])}) %}
    {% do arrays.extend([name ~ '[k]'] if fact[2] else []) %}
  {% endfor %}
  {% set parsed = dbt_ols._as_arrays(dbt_ols._derive(model, 'records', lists), 'n_slots', arrays | join(' '))
    if lists else model %}
  {% do return((
    dbt_ols._derive(parsed, 'facts', formulas) if formulas else parsed,
    lists | reject('eq', 'effect_names') | list | length > 0,
  )) %}
{% endmacro %}


{#- The formula for the place in part_names of the predictor or interaction `name`, or NULL. It reads part_ids. -#}
{% macro _part_named(name) %}
  {% do return('coalesce(place_of(part_ids, {}), place_of(part_ids, {}))'.format(
    dbt_ols._literal(dbt_ols._id(name)), dbt_ols._literal(name | lower)
  )) %}
{% endmacro %}


{#- The formula for the list of the predictors that change with `name`, as its record `shares` has them. -#}
{% macro _shared_with(name) %}
  {% set names = dbt_ols._record_items(dbt_ols._record_text('shares ' ~ dbt_ols._id(name)), 'text') %}
  {% do return('list{sharer in ' ~ names ~ ' where sharer is not null: sharer}') %}
{% endmacro %}


{#-
  A row for each group and term that `coefficients` lists, the intercept included, with term, term_index, estimate,
  std_error, is_zero, reference_level and term_df as single values. Every format has these.

  `with_details` adds term_predictor and term_level, which for two categories is both their labels, as in 'a:b'.
  The model then needs 'part part_names label left_slot right_slot term_index'.
-#}
{% macro _term_rows(model, with_details=false) %}
  {% set entries = dbt_ols._derive(model, 'terms', {'entry': 'each(terms)'}, drop=['terms']) %}
  {% set columns = {'term_df': dbt_ols._df_of_term('entry.term_index')} %}
  {% for name in ['term', 'term_index', 'estimate', 'std_error', 'is_zero', 'reference_level'] %}
    {% do columns.update({name: 'entry.' ~ name}) %}
  {% endfor %}
  {% if not with_details %}
    {% do return(dbt_ols._derive(entries, 'estimates', columns, drop=['entry'])) %}
  {% endif %}
  {% set slotted = dbt_ols._derive(entries, 'slots', {'slot': 'place_of(term_index, entry.term_index)'}) %}
  {% set left, right = 'item(label, left_slot[slot])', 'item(label, right_slot[slot])' %}
  {% do return(dbt_ols._derive(slotted, 'estimates', dict(
    columns,
    term_predictor='item(part_names, part[slot])',
    term_level="coalesce(label[slot], {0} || ':' || {1}, {0}, {1})".format(left, right),
  ), drop=['entry', 'slot'])) %}
{% endmacro %}
