models:
  - name: elasticities
    description: The percentage change in units for a price 1% higher, by product and region.
    columns:
      - name: elasticity
        data_tests: [not_null]
  - name: revenue_forecast
    description: Each day's revenue beside its forecast, to 12 weeks ahead, with an 80% band.
    columns:
      - name: forecast
        data_tests: [not_null]
  - name: card_effect
    description: What the loyalty card added to a store's revenue in its first nine weeks.
  - name: card_effect_by_week
    description: The same for each week, from four before a store's start to eight after it.
