models:
  - name: daily_moments
    description: The sums of each product and day, from which demand is fitted.
  - name: demand_fit
    description: Each product's log units on the season, and on log price with a slope for each region.
    data_tests:
      - dbt_ols.fit_quality:
          arguments: {min_obs: 1000, max_dropped_share: 0.05}
  - name: revenue_fit
    description: Log revenue on a trend, the time of year, the weekday, holidays and the card.
    data_tests:
      - dbt_ols.fit_quality:
          arguments: {min_obs: 730, min_r_squared: 0.8}
  - name: revenue_backtest
    description: How the forecast would have done in each of the last three stretches of 12 weeks.
    columns:
      - name: baseline_rmse
        description: "{{ doc('dbt_ols_baseline_rmse') }}"
