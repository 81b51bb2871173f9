{#-
  The degrees of freedom that each term really has. An estimate is a weighted sum of y, Σ pull·y, and a row's share
  of it is pull². The effective number of units behind the estimate (Carter, Schnepel and Steigerwald 2017) is

    units = (Σ share)² / Σ over units (Σ share in the unit)²
-#}


{#-
  The formula for the degrees of freedom of an estimate, from those for its `units` and its `conventional` ones.
  It is 0 with one unit, which allows no test. NULL units stand for many. A half rounds up, whatever its last digits.
-#}
{% macro _effective_df(units, conventional) %}
  {% set whole = 'floor(' ~ units ~ ' + 0.5 + HALF_SLACK)' %}
  {% do return('cast(case when {0} < MANY_UNITS and {0} - 1 < {1} then {0} - 1 else {1} end as double)'.format(
    whole, conventional
  )) %}
{% endmacro %}
