{#- Every constant that a formula names in capitals, with ROUNDING, the engine's error in a sum.
    docs/method.md shows where each comes in. -#}
{% macro _constants() %}
  {% do return({
    'LARGEST_DOUBLE': '1.7976931348623157e308',
    'LARGEST_WHOLE': '9e15',
    'ENDLESS_DF': '1e15',
    'DAY': '86400e6',
    'TIME_ANCHOR': '20089e0',

    'TRUSTED_ERROR': '1e-10',
    'REFINED_CONDITION': '1e3',
    'PIVOT_MARGIN': '5e5',
    'SLACK_MARGIN': '2e5',
    'INVERSE_MARGIN': '5e4',
    'LOOSEST_ERROR': '1e-5',
    'RIDGE_ERROR': '1e-6',

    'VALUE_CUTTER': '1610612736e0',
    'SLOPE_CUTTER': '162129586585337856e0',
    'LEAST_VARIANCE': '1e-200',

    'VALUE_NOISE': '1e-30',
    'LEAST_SQUARES': '1e-130',
    'PERFECT_SHARE': '1e-13',
    'MOMENTS_PERFECT_SHARE': '1e-12',
    'MOMENTS_KNOWN_SHARE': '2.5e-13',
    'RESIDUAL_NOISE': '5e-22',
    'REFINED_GAIN': '1e-14',
    'CANCELLED_SHARE': '1e-11',

    'EFFECT_GOAL': '1e-24',
    'EFFECT_FLOOR': '1e-29',
    'MOST_STEPS': '1000',

    'CHANGED_SHARE': '1e-7',
    'CHANGED_FLOOR': '1e-12',
    'FOREIGN_SHARE': '1e-4',
    'FINE_RATIO': '1e3',
    'RANGE_SLACK': '1e-15',

    'LARGEST_SQUARES': '1e135',
    'SMALLEST_SQUARES': '1e-100',
    'LARGEST_ERROR_SQUARES': '1e200',
  }) %}
{% endmacro %}
