{#- Any text as a string literal of the notation. The dialect's own escapes are put in as a formula is rendered. -#}
{% macro _literal(text) %}
  {% do return("'" ~ text | replace("'", "''") ~ "'") %}
{% endmacro %}


{#- Any text as a list of literals that each fit on a line. -#}
{% macro _short_literals(text) %}
  {% set literals = [] %}
  {% for piece in modules.re.findall('(?s).{1,120}(?:[ ;]|$)|.{1,120}', text) %}
    {% do literals.append(dbt_ols._literal(piece)) %}
  {% endfor %}
  {% do return(literals) %}
{% endmacro %}


{#- The formula that joins any number of texts. A function of Postgres takes at most 100 arguments. -#}
{% macro _concat(parts) %}
  {% set first = ['concat(' ~ parts[:90] | join(', ') ~ ')'] %}
  {% do return(dbt_ols._concat(first + parts[90:]) if parts | length > 90 else first[0]) %}
{% endmacro %}


{#- The mark in which the user's SQL quotes a name. -#}
{% macro _name_quote() %}
  {% do return(dbt_ols._dialect().quote) %}
{% endmacro %}


{#- Any text as a column name. Spark would substitute `${...}` even in quotes, so that goes in a literal. -#}
{% macro _identifier(name) %}
  {% set dialect = dbt_ols._dialect() %}
  {% set quoted = dialect.quote ~ name.replace(dialect.quote, dialect.quote * 2) ~ dialect.quote %}
  {% set needs_escapes = '${' in name and '$' in dialect.escapes | map('first') %}
  {% do return('identifier(' ~ dbt_ols._escaped(quoted, dialect.escapes) ~ ')' if needs_escapes else quoted) %}
{% endmacro %}


{#- Any text as a string literal of the engine. -#}
{% macro _escaped(text, escapes) %}
  {% set escaped = namespace(text=text) %}
  {% for character, escape in escapes %}
    {% set escaped.text = escaped.text | replace(character, escape) %}
  {% endfor %}
  {% do return("'" ~ escaped.text ~ "'") %}
{% endmacro %}


{#- The formula for a struct, from a mapping of field name to formula. -#}
{% macro _struct(fields) %}
  {% do return('record(' ~ fields.items() | map('join', ' := ') | join(', ') ~ ')') %}
{% endmacro %}


{#- A number with an exponent, since engines read one without as a decimal. -#}
{% macro _double_literal(number) %}
  {% set digits = number | float | string %}
  {% do return(digits if 'e' in digits else digits ~ 'e0') %}
{% endmacro %}


{#-
  `text` with each quoted piece behind a mark of its own length, so that no later rewriting can touch it.
  The literals of a formula get the dialect's escapes. Those of a template have them, and one that holds {0} stays.
-#}
{% macro _mask_quotes(query, text, is_template=false) %}
  {% set needs_escapes = not is_template and query.dialect.escapes | length > 1 %}
  {% set masked -%}
    {% for piece in modules.re.split("((?:'[^']*')+|\"[^\"]*\"|`[^`]*`)", text) -%}
      {% if loop.index is odd or (is_template and piece == "'{0}'") -%}
        {{ piece }}
      {%- else -%}
        ‹{{ query.quoted | length }}{{ '~' * ([piece | length - 3, 0] | max) }}›
        {%- do query.quoted.append(
          dbt_ols._escaped(piece[1:-1].replace("''", "'"), query.dialect.escapes)
          if needs_escapes and piece[0] == "'" else piece
        ) %}
      {%- endif %}
    {%- endfor %}
  {%- endset %}
  {% do return(masked) %}
{% endmacro %}


{% macro _unmask_quotes(query, text) %}
  {% set unmasked -%}
    {% for part in modules.re.split('‹(\\d+)~*›', text) %}{{
      part if loop.index is odd else query.quoted[part | int]
    }}{% endfor %}
  {%- endset %}
  {% do return(unmasked) %}
{% endmacro %}
