select
    avg(rmse) as rmse,
    avg(baseline_rmse) as baseline_rmse
from {{ ref('revenue_backtest') }}
having (avg(rmse) < avg(baseline_rmse) and count(rmse) = count(*)) is not true
