-- Prices are set by the week, so the days of one week do not count as separate evidence.
select * from {{ dbt_ols.fit_moments(ref('daily_moments'), group_by='product', cluster='week') }}
