{#-
  Each row of `data` with its prediction and two bands, where `spread` is the variance of the prediction:

    conf = predicted ± t·sqrt(spread)      pred = predicted ± t·sqrt(spread + sigma² / w)
-#}
{% macro predict(fit, data, x, group_by=[], categorical={}, weights=none, level=0.95, prefix='') %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('predict', x, group_by, categorical, weights=weights) %}
  {% set scored = dbt_ols._score(spec, fit, data, dbt_ols._level('predict', level)) %}

  {% set outside = ['false'] %}
  {% for slot in spec.slots %}
    {% if not slot.level %}
      {% do outside.append('value[{0}] < low[{0}] or value[{0}] > high[{0}]'.format(loop.index)) %}
    {% endif %}
  {% endfor %}
  {% set banded = dbt_ols._derive(scored, 'banded', {
    'predicted': 'anchor[y] + predicted_gap',
    'conf_width': dbt_ols._finite_or_null('t_critical * sqrt(abs(spread))'),
    'pred_width': dbt_ols._finite_or_null(dbt_ols._prediction_half_width()),
  }) %}

  {% do return(dbt_ols._scored_table(spec, banded, data, {
    'predicted': 'predicted',
    'conf_low': 'predicted - conf_width',
    'conf_high': 'predicted + conf_width',
    'pred_low': 'predicted - pred_width',
    'pred_high': 'predicted + pred_width',
    'is_extrapolation': 'case when predicted_gap is not null then ' ~ outside | join(' or ') ~ ' end',
  }, dbt_ols._prefix('predict', prefix))) %}
{% endmacro %}
