-- Each night, this sums only the days that are new or have changed.
select * from {{ dbt_ols.incremental_moments(
    ref('sales'),
    y='ln(nullif(units, 0))',
    x={'log_price': 'ln(price)', 'region': 'region', 'day': 'day'},
    categorical='region',
    interactions=[['log_price', 'region']],
    curves={'day': {'cycles': {'1 year': 1}}},
    group_by=['product', 'week', 'day'],
    batch_by='day',
) }}
