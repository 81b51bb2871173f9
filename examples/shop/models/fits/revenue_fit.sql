select * from {{ dbt_ols.fit(ref('daily_revenue'), **revenue_model()) }}
