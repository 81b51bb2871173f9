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
    description: A line of biomass, in kg, on water, in litres, for each plant.
    config: {materialized: table}
    data_tests:
      - dbt_ols.fit_quality:
          arguments: {statuses: [ok], min_obs: 15, min_r_squared: 0.25, max_dropped_share: 0.25}
    columns:
      - name: plant
        description: A or B.
        data_tests: [unique]
      - name: fit_status
        description: "{{ doc('dbt_ols_fit_status') }}"
      - name: n_obs
        description: "{{ doc('dbt_ols_n_obs') }}"
      - name: n_dropped
        description: "{{ doc('dbt_ols_n_dropped') }}"
      - name: intercept
        description: "{{ doc('dbt_ols_intercept') }}"
      - name: slope
        description: "{{ doc('dbt_ols_slope') }}"
      - name: r_squared
        description: "{{ doc('dbt_ols_r_squared') }}"
      - name: sigma
        description: "{{ doc('dbt_ols_sigma') }}"
      - name: p_value
        description: "{{ doc('dbt_ols_p_value') }}"
      - name: _model
        description: "{{ doc('dbt_ols__model') }}"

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
        description: "{{ doc('dbt_ols_term') }}"
      - name: estimate
        description: "{{ doc('dbt_ols_estimate') }}"
      - name: std_error
        description: "{{ doc('dbt_ols_std_error') }}"
      - name: statistic
        description: "{{ doc('dbt_ols_statistic') }}"
      - name: p_value
        description: "{{ doc('dbt_ols_p_value') }}"
      - name: conf_low
        description: "{{ doc('dbt_ols_conf_low') }}"
      - name: conf_high
        description: "{{ doc('dbt_ols_conf_high') }}"

  - name: biomass_predictions
    description: The biomass to expect from each watering plan, in kg, with 95% bands.
    config: {materialized: table}
    data_tests:
      - dbt_ols.no_extrapolation:
          name: plans_up_to_12_l_are_in_range
          config: {where: "rain_l <= 12"}
    columns:
      - name: predicted
        description: "{{ doc('dbt_ols_predicted') }}"
      - name: conf_low
        description: "{{ doc('dbt_ols_conf_low') }}"
      - name: conf_high
        description: "{{ doc('dbt_ols_conf_high') }}"
      - name: pred_low
        description: "{{ doc('dbt_ols_pred_low') }}"
      - name: pred_high
        description: "{{ doc('dbt_ols_pred_high') }}"
      - name: is_extrapolation
        description: "{{ doc('dbt_ols_is_extrapolation') }}"

  - name: biomass_residuals
    description: Each observation beside its fitted value, in kg.
    config: {materialized: table}
    columns:
      - name: predicted
        description: "{{ doc('dbt_ols_predicted') }}"
      - name: residual
        description: "{{ doc('dbt_ols_residual') }}"
      - name: percent_of_predicted
        description: "{{ doc('dbt_ols_percent_of_predicted') }}"
      - name: leverage
        description: "{{ doc('dbt_ols_leverage') }}"
      - name: std_residual
        description: "{{ doc('dbt_ols_std_residual') }}"
      - name: cooks_distance
        description: "{{ doc('dbt_ols_cooks_distance') }}"

  - name: biomass_accuracy
    description: How closely each plant's line follows its observations, in kg.
    config: {materialized: table}
    columns:
      - name: mean_abs_error
        description: "{{ doc('dbt_ols_mean_abs_error') }}"
      - name: rmse
        description: "{{ doc('dbt_ols_rmse') }}"
      - name: r_squared
        description: "{{ doc('dbt_ols_r_squared') }}"
      - name: interval_coverage
        description: "{{ doc('dbt_ols_interval_coverage') }}"

  - name: biomass_line
    description: Each plant's line and its 95% bands, in kg, at 50 amounts of water, for a chart.
    config: {materialized: table}
    columns:
      - name: x
        description: "{{ doc('dbt_ols_x') }}"
      - name: predicted
        description: "{{ doc('dbt_ols_predicted') }}"
      - name: conf_low
        description: "{{ doc('dbt_ols_conf_low') }}"
      - name: conf_high
        description: "{{ doc('dbt_ols_conf_high') }}"
      - name: pred_low
        description: "{{ doc('dbt_ols_pred_low') }}"
      - name: pred_high
        description: "{{ doc('dbt_ols_pred_high') }}"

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
      - ref('biomass_line')
      - ref('biomass_predictions')
      - ref('biomass_residuals')
      - ref('biomass_accuracy')
