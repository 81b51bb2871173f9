{#-
  All that differs between engines. An adapter gets a dialect from a macro `<adapter>__ols_dialect`, which returns
  these entries. Most are `str.format` templates, in which {0} is a column of any type.

    quote, escapes       how names and text are quoted
    star_except          every column but some
    raise, as_text       an error from a list of parts, and one such part
    words                SQL's words that the templates use, beyond the notation's own
    spellings            (pattern, replacement): the notation's functions under the engine's names

    shared, streamed     a CTE whose readers share one result, and one that each reader runs again
    sealed, most_steps   a CTE that is analysed by itself, and how many steps it may hold; none if there is no limit
    own_code             with `sealed`, a hint that a CTE of groups is compiled apart from its readers
    small_right_side     a hint that a join's `r` is small
    reads_neighbours     whether a select's items, and its `where`, can read each other
    union_by_name        a union that matches columns by name, or none
    fence                a condition that is always true, and that the planner moves no formula across; or none
    copies_readers       whether a CTE's plan is copied for each of its readers
    has_loops            whether recursive CTEs can aggregate
    most_column_terms    the most terms whose arrays are solved as a column per cell
    most_direct_terms    the most terms for which robust errors apply the inverse to every row
    blanks               constant columns that the conversions read

    exact_sum            the most accurate sum;   sum_error   its relative error
    lanes                what deals rows into shorter sums, for one group, for many, and for groups of known n_obs
    list, struct, field, fold, total, dot, first_not_null, row_id
                         the rest of the functions that differ in more than name
    hash, whole_row      a 64-bit hash of some values, in a type whose sum cannot overflow; all of a row's values

    is_number, is_float, is_decimal, is_time, is_text   tests of a type
    is_zoned             the same, for a type that is no plain time
    is_filled            whether text is more than a mark for a missing value
    from_number, from_text, micros   conversions that can be planned for a column of any type
    from_integer         a column of an integer type as an INT, and any other as NULL; none if that gains no speed
    from_micros, to_micros           between microseconds and a time of either kind
    fraction             the part of a microsecond that a time {0} has beyond its micros {1}
    decimal_rest, whole_rest   what a DECIMAL, or a long integer, {0} has beyond its DOUBLE {1}
    column_names, public_columns, with_columns, as_model, optional_field, types
                         ways to read a relation whose columns are unknown
-#}
{% macro _engine() %}
  {% do return(adapter.dispatch('ols_dialect', 'dbt_ols')()) %}
{% endmacro %}


{% macro default__ols_dialect() %}
  {% do exceptions.raise_compiler_error(
    'dbt_ols runs on the duckdb and spark adapters, and this target uses ' ~ adapter.type()
    ~ '. Build this model on a duckdb or spark target, or supply a macro ' ~ adapter.type() ~ '__ols_dialect.'
  ) %}
{% endmacro %}


{#- Any text as a string literal. -#}
{% macro _literal(text) %}
  {% set engine = dbt_ols._engine() %}
  {% set escaped = namespace(text=text) %}
  {% for character, escape in engine.escapes %}
    {% set escaped.text = escaped.text | replace(character, escape) %}
  {% endfor %}
  {% do return("'" ~ escaped.text ~ "'") %}
{% endmacro %}


{#- Any text as a list of literals that each fit on a line. -#}
{% macro _short_literals(text) %}
  {% set literals = [] %}
  {% for piece in modules.re.findall('(?s).{1,120}(?:[ ;]|$)|.{1,120}', text) %}
    {% do literals.append(dbt_ols._literal(piece)) %}
  {% endfor %}
  {% do return(literals) %}
{% endmacro %}


{#- Any text as a column name. Spark would substitute `${...}` even in quotes, so that goes in a literal. -#}
{% macro _identifier(name) %}
  {% set engine = dbt_ols._engine() %}
  {% set quoted = engine.quote ~ name.replace(engine.quote, engine.quote * 2) ~ engine.quote %}
  {% set needs_escapes = '${' in name and '$' in engine.escapes | map('first') %}
  {% do return('identifier(' ~ dbt_ols._literal(quoted) ~ ')' if needs_escapes else quoted) %}
{% endmacro %}


{#- A struct, from a mapping of field name to SQL. -#}
{% macro _struct(fields) %}
  {% set engine = dbt_ols._engine() %}
  {% set entries = [] %}
  {% for name, value in fields.items() %}
    {% do entries.append(engine.field.format(name, value)) %}
  {% endfor %}
  {% do return(engine.struct.format(entries | join(', '))) %}
{% endmacro %}


{#- A number with an exponent, since both engines read one without as a DECIMAL. -#}
{% macro _double_literal(number) %}
  {% set digits = number | float | string %}
  {% do return(digits if 'e' in digits else digits ~ 'e0') %}
{% endmacro %}
