{#- A 64-bit hash of `values`, or of the whole row of `_ols_hashed`, in a type whose sum cannot overflow. -#}
{% macro default__ols_row_hash(values) %}
  {% do exceptions.raise_compiler_error(
    'dbt_ols.incremental_moments: the ' ~ adapter.type() ~ ' adapter has no `ols_row_hash`.'
    ~ ' Supply one by dispatch, as for `ols_dialect`, or use `moments`.'
  ) if execute %}
{% endmacro %}


{% macro duckdb__ols_row_hash(values) %}
  {% do return('hash(' ~ (values or ['_ols_hashed']) | join(', ') ~ ')') %}
{% endmacro %}


{#- xxhash64 skips NULLs, so it would miss a value that moves to the next column. Their text shows them. -#}
{% macro spark__ols_row_hash(values) %}
  {% set row = 'struct(' ~ (values or ['_ols_hashed.*']) | join(', ') ~ ')' %}
  {% do return('cast(xxhash64(cast(' ~ row ~ ' as string)) as decimal(38, 0))') %}
{% endmacro %}
