{#-
  `moments`, for a model that is rebuilt from its own last table. Each batch of rows, such as a day, has a checksum.
  Stored moments are kept while their checksum is current, and the other batches are summed from their rows.
-#}
{% macro incremental_moments(
  data, y, x, group_by, batch_by, updated_at=none, weights=none, categorical={}, frequency=none
) %}
  {% set arguments = {
    'y': y, 'x': x, 'group_by': group_by, 'weights': weights, 'categorical': categorical, 'frequency': frequency,
  } %}
  {% do dbt_ols._store_as_table() %}
  {% if not execute or dbt_ols._is_linting() %}{% do return(dbt_ols.moments(data, **arguments)) %}{% endif %}

  {% set verb = 'incremental_moments' %}
  {% set engine = dbt_ols._engine() %}
  {% set source = dbt_ols._relation(verb, 'data', data) %}
  {% set groups = dbt_ols._expressions(verb, 'group_by', group_by) %}
  {% set batch = dbt_ols._find_batch(groups, batch_by) %}
  {% set marks = dbt_ols._expressions(verb, 'updated_at', updated_at) | map(attribute='sql') | list %}
  {% do dbt_ols._refuse_clocks(arguments) %}

  {% set fresh = dbt_ols.moments(dbt_ols._changed_rows(source, batch), **arguments) %}
  {% set hashed = ([batch.sql] + marks) | join(', ') if marks else engine.whole_row.format('_ols_hashed') %}
  {% set row_hash = engine.hash.format(hashed) %}
  {% set version = local_md5([fresh, row_hash, dbt_ols._code_and_upstream_code()] | join) %}
  {% set previous = dbt_ols._previous_table(version) %}

  {% set columns = [] %}
  {% for name in groups | map(attribute='name') | list + ['n_obs', 'n_dropped', '_moments', '_checksum'] %}
    {% do columns.append(dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set sql -%}
(
-- Each batch's checksum changes with its rows, and with the code that sums them.
with _ols_batch_checksums as (
  select _ols_batch, concat_ws(' ', '{{ version }}', count(*), sum(_ols_hash)) as _checksum
  from (
    select {{ batch.sql }} as _ols_batch, {{ row_hash }} as _ols_hash
    from (select * from {{ source }}) as _ols_hashed
  ) as _ols_hashes
  group by _ols_batch
),

_ols_changed_batches as (
  select * from _ols_batch_checksums
  {%- if previous %}
  where _checksum not in (select _checksum from {{ previous }})
  {%- endif %}
)

select {{ columns | join(', ') }}
from {{ fresh }} as _ols_fresh
inner join _ols_changed_batches on {{ dbt_ols._identifier(batch.name) }} is not distinct from _ols_batch
{%- if previous %}

union all

select {{ columns | join(', ') }}
from {{ previous }}
where _checksum in (select _checksum from _ols_batch_checksums)
{%- endif %}
)
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{#- The NULL batch has a branch of its own, because only a plain `in` lets the engine skip the other batches' rows. -#}
{% macro _changed_rows(source, batch) -%}
  select * from {{ source }} where {{ batch.sql }} in (select _ols_batch from _ols_changed_batches)
  union all
  select * from {{ source }}
  where {{ batch.sql }} is null and exists (select 1 from _ols_changed_batches where _ols_batch is null)
{%- endmacro %}


{% macro _find_batch(groups, batch_by) %}
  {% for group in groups if batch_by is string and group.name | lower == batch_by | lower %}
    {% do return(group) %}
  {% endfor %}
  {% set names = groups | map(attribute='name') | join(', ') or 'none yet' %}
  {% set remedy = 'Name the entry of `group_by` by which rows arrive, such as a day. Its entries are: ' ~ names ~ '.' %}
  {% do dbt_ols._refuse('incremental_moments', 'batch_by', batch_by, remedy) %}
{% endmacro %}


{#- An expression that reads the clock changes while its rows do not. -#}
{% macro _refuse_clocks(arguments) %}
  {% set clock = '(?i)\\b(current_date|(current_|local)timestamp|(now|today|curdate)(?=\\s*[(]))\\b' %}
  {% for argument, value in arguments.items() if argument != 'categorical' %}
    {% if modules.re.search(clock, (value.values() | list if value is mapping else value) | string) %}
      {% set remedy = 'It depends on the time of the run, so stored moments would go stale.'
        ~ ' Count from a fixed date, or use `fit`.' %}
      {% do dbt_ols._refuse('incremental_moments', argument, value, remedy) %}
    {% endif %}
  {% endfor %}
{% endmacro %}
