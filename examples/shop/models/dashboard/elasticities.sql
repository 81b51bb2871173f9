select
    product,
    level as region,
    estimate as elasticity,
    conf_low,
    conf_high,
    fit_status
from {{ dbt_ols.slopes(ref('demand_fit'), of='log_price', by='region') }}
