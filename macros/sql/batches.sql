{#-
  The SQL of `incremental_moments`. `batches` has the `source`; the expressions `key`, `inputs` and `marks`, which are
  `updated_at`; and the `version` of the code. A checksum is "<version> <rows> <hash of marks>|<hash of inputs>".

  `fresh` is the query for the moments of the batches in the CTE _ols_changed. The rest come from `previous`, if any.
-#}
{% macro _refreshed_moments(batches, groups, fresh, previous) %}
  {% set columns = [] %}
  {% for name in groups | map(attribute='name') | list + ['n_obs', 'n_dropped', '_moments', '_checksum'] %}
    {% do columns.append(dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set sql -%}
(
{%- if not previous %}
with _ols_changed as {{ dbt_ols._checksums(batches, batches.source) }}
{%- elif batches.marks %}
{{ dbt_ols._changes_by_marks(batches, previous) }}
{%- else %}
{{ dbt_ols._changes_by_inputs(batches, previous) }}
{%- endif %}

select {{ columns | join(', ') }}
from {{ fresh }} as _ols_fresh
inner join _ols_changed on {{ dbt_ols._is_same(dbt_ols._identifier(batches.key.name), '_ols_batch') }}
{%- if previous %}

union all

select {{ columns | join(', ') }}
from {{ previous }}
where _checksum in (select _checksum from _ols_kept)
{%- endif %}
)
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{% macro _changes_by_inputs(batches, previous) -%}
-- A stored batch is kept if it has one of today's checksums.
with _ols_kept as {{ dbt_ols._checksums(batches, batches.source) }},

_ols_changed as (
  select * from _ols_kept where _checksum not in (select distinct _checksum from {{ previous }})
)
{%- endmacro %}


{% macro _changes_by_marks(batches, previous) -%}
-- A stored batch is trusted if its rows have the same `updated_at` as before.
with _ols_marks as {{ dbt_ols._checksums(batches, batches.source, with_inputs=false) }},

_ols_trusted as (
  select
    _ols_batch, _ols_marks._checksum as _ols_mark, _ols_stored._checksum,
    row_number() over (order by _ols_batch) as _ols_place, count(*) over () as _ols_count
  from _ols_marks
  inner join (select distinct _checksum from {{ previous }}) as _ols_stored
    on _ols_marks._checksum = split_part(_ols_stored._checksum, '|', 1)
),

-- The first, the middle and the last of them are read in full. If one of those has changed, none is kept.
_ols_samples as (
  select * from _ols_trusted where _ols_place in (1, _ols_count) or 2 * _ols_place in (_ols_count, _ols_count + 1)
),

_ols_sampled as {{ dbt_ols._checksums(batches, dbt_ols._rows_of_batches(batches, '_ols_samples')) }},

_ols_kept as (
  select * from _ols_trusted
  where not exists (select 1 from _ols_samples where _checksum not in (select _checksum from _ols_sampled))
),

_ols_not_kept as (
  select * from _ols_marks where _checksum not in (select _ols_mark from _ols_kept)
),

_ols_changed as {{ dbt_ols._checksums(batches, dbt_ols._rows_of_batches(batches, '_ols_not_kept')) }}
{%- endmacro %}


{#-
  A query for _ols_batch and _checksum, for each batch of `rows`. The types count, because the integer 150 has the bits
  of the decimal 1.50. They are hashed apart, so that the engine does it once. The dialect's `hashed` adds what its
  hash would miss: DuckDB hashes the 128-bit numbers 0 and −1 alike.
-#}
{% macro _checksums(batches, rows, with_inputs=true) %}
  {% set items = [batches.key.sql ~ ' as _ols_batch'] %}
  {% set parts = ["'" ~ batches.version ~ " '", 'count(*)'] %}
  {% set marks = [batches.key] + batches.marks if batches.marks else [] %}
  {% for separator, expressions in [(' ', marks), ('|', batches.inputs if with_inputs else [])] if expressions %}
    {% set names = [] %}
    {% for expression in expressions %}
      {% do names.append('_ols_value_' ~ items | length) %}
      {% do items.append(expression.sql ~ ' as ' ~ names[-1]) %}
    {% endfor %}
    {% set types = 'checksum(type_name(' ~ names | join('), type_name(') ~ '))' %}
    {% set hash = dbt_ols._sql_on('checksum(hashed(' ~ names | join('), hashed(') ~ '), ' ~ types ~ ')', names) %}
    {% do parts.append("'" ~ separator ~ "', sum(" ~ hash ~ ')') %}
  {% endfor %}
  {% set values = '(' ~ dbt_ols._select(items, rows) ~ ') as _ols_values' %}
  {% set checksum = 'concat(' ~ parts | join(', ') ~ ') as _checksum' %}
  {% do return('(\n' ~ dbt_ols._select(['_ols_batch', checksum], values, 'group by _ols_batch') ~ '\n)') %}
{% endmacro %}


{#-
  The rows of the batches that are listed in the CTE `chosen`. The NULL batch has a branch of its own, because only a
  plain `in` lets the engine skip the other batches' rows.
-#}
{% macro _rows_of_batches(batches, chosen) -%}
(
      select * from {{ batches.source }} where {{ batches.key.sql }} in (select _ols_batch from {{ chosen }})
      union all
      select * from {{ batches.source }}
      where {{ batches.key.sql }} is null and exists (select 1 from {{ chosen }} where _ols_batch is null)
    ) as _ols_rows
{%- endmacro %}


{#- The checksum of any one row of `table`, or '' if it is empty. -#}
{% macro _any_checksum(table) %}
  {% do return(run_query('select _checksum from ' ~ table ~ ' limit 1').columns[0].values() | join) %}
{% endmacro %}


{% macro _copy_statement(table, copy) %}
  {% do return('create table ' ~ copy ~ ' as select * from ' ~ table) %}
{% endmacro %}
