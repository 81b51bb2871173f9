{#-
  All that differs between engines. Most entries are SQL fragments or `str.format` templates. The less plain ones:

    setup               a statement to run first, or none
    computed_once       a CTE whose readers share one result;   streamed   one that each reader runs again
    small_right_side    a hint that a join's `r` is small
    most_column_terms   the most terms whose arrays are kept as a column per cell
    exact_sum           the most accurate sum;   sum_error   its relative error
    lane                a small hash of a value, for `_sum_rows`; none where lanes gain nothing
    from_number, from_text, date_days, microseconds   conversions that can be planned for a column of any type
-#}
{% macro _engine() %}
  {% if adapter.type() not in ['duckdb', 'spark'] %}
    {% do exceptions.raise_compiler_error(
      "dbt_ols runs on the duckdb and spark adapters, and this target uses " ~ adapter.type()
      ~ ". Build this model on a duckdb or spark target."
    ) %}
  {% endif %}
  {% do return(adapter.dispatch('ols_dialect', 'dbt_ols')()) %}
{% endmacro %}


{#- Any text as a string literal. -#}
{% macro _literal(engine, text) %}
  {% set pieces = [] %}
  {% for piece in modules.re.split("([\\\\'$])", text) %}
    {% do pieces.append(engine.escapes.get(piece, piece)) %}
  {% endfor %}
  {% do return("'" ~ pieces | join ~ "'") %}
{% endmacro %}


{#- Any text as a column name. Spark would substitute `${...}` even in quotes, so that goes in a literal. -#}
{% macro _identifier(engine, name) %}
  {% set quoted = engine.quote ~ name.replace(engine.quote, engine.quote * 2) ~ engine.quote %}
  {% set needs_escapes = '${' in name and '$' in engine.escapes %}
  {% do return('identifier(' ~ dbt_ols._literal(engine, quoted) ~ ')' if needs_escapes else quoted) %}
{% endmacro %}


{#- A struct, from a mapping of field name to SQL. -#}
{% macro _struct(engine, fields) %}
  {% set entries = [] %}
  {% for name, value in fields.items() %}
    {% do entries.append(engine.field.format(name=name, value=value)) %}
  {% endfor %}
  {% do return(engine.struct.format(entries | join(', '))) %}
{% endmacro %}


{#- A number with an exponent, since both engines read one without as a DECIMAL. -#}
{% macro _double_literal(number) %}
  {% set digits = number | float | string %}
  {% do return(digits if 'e' in digits else digits ~ 'e0') %}
{% endmacro %}
