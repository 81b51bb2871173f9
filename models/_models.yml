models:
  - name: stg_biomass
    description: The seed with one row per plant and observation.
    columns:
      - name: plant
        description: A or B.
      - name: rain_l
        description: Water received, in litres.
      - name: biomass_kg
        description: Biomass, in kg.

  - name: watering_plans
    description: The amounts of water to predict for. 35 L is far beyond the observations.
    columns:
      - name: plant
        description: A or B.
      - name: rain_l
        description: Planned water, in litres.

  - name: biomass_fit
    description: A line of biomass on water for each plant.
    config: {materialized: table}
    data_tests:
      - dbt_ols.fit_quality:
          arguments: {statuses: [ok], min_obs: 15, min_r_squared: 0.25, max_dropped_share: 0.25}
    columns:
      - name: plant
        description: A or B.
        data_tests: [unique]
      - name: fit_status
        description: ok, or what is special about the plant's fit.
      - name: n_obs
        description: Rows that were fitted.
      - name: n_dropped
        description: Rows left out for a missing value.
      - name: intercept
        description: Biomass at 0 L, in kg.
      - name: slope
        description: Biomass gained per litre, in kg.
      - name: r_squared
        description: The share of the variance in biomass that water explains.
      - name: sigma
        description: The residual standard deviation, in kg.
      - name: p_value
        description: The p-value of the F test that water has no effect.
      - name: _model
        description: What the other tables are computed from.

  - name: biomass_coefficients
    description: Each plant's intercept and slope, with t tests and 95% intervals.
    config: {materialized: table}
    data_tests:
      - dbt_ols.coefficient_near:
          name: slope_of_plant_a
          arguments: {term: rain_l, value: 1.04, tolerance: 0.005}
          config: {where: "plant = 'A'"}
      - dbt_ols.coefficient_near:
          name: slope_of_plant_b
          arguments: {term: rain_l, value: 1.14, tolerance: 0.005}
          config: {where: "plant = 'B'"}
      - dbt_ols.coefficient_between:
          name: water_adds_biomass
          arguments: {term: rain_l, min_value: 0}
      - dbt_ols.coefficient_significant:
          name: slope_of_plant_a_is_significant
          arguments: {term: rain_l, alpha: 0.0001}
          config: {where: "plant = 'A'"}
    columns:
      - name: plant
        description: A or B.
      - name: term
        description: intercept or rain_l.
      - name: estimate
        description: The coefficient, in kg or kg per litre.
      - name: std_error
        description: Its standard error.
      - name: statistic
        description: The t statistic, estimate / std_error.
      - name: p_value
        description: The two-sided p-value against a coefficient of zero.
      - name: conf_low
        description: The lower end of the 95% interval.
      - name: conf_high
        description: The upper end of the 95% interval.

  - name: biomass_predictions
    description: The biomass to expect from each watering plan.
    config: {materialized: table}
    data_tests:
      - dbt_ols.no_extrapolation:
          name: plans_up_to_12_l_are_in_range
          config: {where: "rain_l <= 12"}
    columns:
      - name: predicted
        description: Expected biomass, in kg.
      - name: conf_low
        description: The lower end of the 95% band of the mean.
      - name: conf_high
        description: The upper end of the 95% band of the mean.
      - name: pred_low
        description: The lower end of the 95% band of one new plant.
      - name: pred_high
        description: The upper end of the 95% band of one new plant.
      - name: is_extrapolation
        description: Whether the amount lies outside those observed.

  - name: biomass_residuals
    description: Each observation beside its fitted value.
    config: {materialized: table}
    columns:
      - name: predicted
        description: Fitted biomass, in kg.
      - name: residual
        description: Observed less fitted biomass, in kg.
      - name: percent_of_predicted
        description: Observed biomass as a percentage of fitted.
      - name: leverage
        description: How far the row's water is from the usual, from 0 to 1.
      - name: std_residual
        description: The residual in units of its own standard error.
      - name: cooks_distance
        description: How much the fit would move without the row.

  - name: biomass_accuracy
    description: How closely each plant's line follows its observations.
    config: {materialized: table}
    columns:
      - name: mean_abs_error
        description: The mean absolute residual, in kg.
      - name: rmse
        description: The root mean square residual, in kg.
      - name: r_squared
        description: The share of the variance in biomass that the line explains.
      - name: interval_coverage
        description: The share of observations inside the 95% prediction band.

exposures:
  - name: biomass_dashboard
    label: Biomass by watering
    type: dashboard
    description: Each plant's line with its bands, the coefficients, and the residuals.
    owner:
      name: dbt_ols maintainers
    depends_on:
      - ref('biomass_fit')
      - ref('biomass_coefficients')
      - ref('biomass_predictions')
      - ref('biomass_residuals')
      - ref('biomass_accuracy')
