-- The forecast waits for its backtest, and so is not replaced if that fails its test.
-- depends_on: {{ ref('revenue_backtest') }}
select
    day,
    revenue,
    exp(predicted) as forecast,
    exp(pred_low) as forecast_low,
    exp(pred_high) as forecast_high
from {{ dbt_ols.predict(ref('revenue_fit'), ref('calendar'), level=0.8) }} as predictions
left join {{ ref('daily_revenue') }} using (day)
