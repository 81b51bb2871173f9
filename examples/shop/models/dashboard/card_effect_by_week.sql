select
    periods_since as weeks_since,
    n_treated as n_stores,
    exp(estimate) - 1 as lift,
    exp(conf_low) - 1 as lift_low,
    exp(conf_high) - 1 as lift_high,
    fit_status
from {{ dbt_ols.event_study(
    ref('store_weeks'), y='ln(revenue)', unit='store', period='week', treated='has_card'
) }}
