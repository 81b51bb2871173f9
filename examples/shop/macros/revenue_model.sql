{#- The forecast's arguments, written once so that the backtest judges the model that is used. -#}
{% macro revenue_model() %}
    {% do return({
        'y': 'ln(revenue)',
        'x': ['day', 'isodow(day)', 'is_holiday', 'stores_with_card'],
        'categorical': {'isodow(day)': [1, 2, 3, 4, 5, 6, 7]},
        'curves': {'day': {'cycles': {'1 year': 2}}},
    }) %}
{% endmacro %}
