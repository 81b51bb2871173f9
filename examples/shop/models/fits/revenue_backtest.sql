select * from {{ dbt_ols.backtest(
    ref('daily_revenue'), order_by='day', horizon='12 weeks', folds=3, level=0.8, **revenue_model()
) }}
