macros:
  - name: test_coefficient_near
    description: Fails unless a term's estimate is near a value.
    arguments:
      - &model
        name: model
        type: relation
        description: The model under test.
      - &term
        name: term
        type: string
        description: The name of the term.
      - name: value
        type: float
        description: The expected estimate.
      - name: tolerance
        type: float
        description: The largest absolute difference.

  - name: test_coefficient_between
    description: Fails unless a term's estimate is within bounds.
    arguments:
      - *model
      - *term
      - name: min_value
        type: optional[float]
        description: The least estimate allowed.
      - name: max_value
        type: optional[float]
        description: The greatest estimate allowed.

  - name: test_coefficient_significant
    description: Fails unless a term's p-value is below alpha.
    arguments:
      - *model
      - *term
      - name: alpha
        type: float
        description: The p-value must be below this.

  - name: test_coefficient_stable
    description: Fails where a term's estimate has moved further from another table's than chance explains.
    arguments:
      - *model
      - name: compare_to
        type: relation
        description: Another table of coefficients, with one row for each group and term.
      - *term
      - name: max_z
        type: float
        description: The largest difference allowed, in standard errors of that difference.
      - name: group_by
        type: any
        description: The columns to match rows on. By default, the tested table's columns before `term`.

  - name: test_fit_quality
    description: Fails unless every group's fit is good enough.
    arguments:
      - *model
      - name: statuses
        type: list[string]
        description: The statuses allowed.
      - name: min_obs
        type: optional[int]
        description: The fewest fitted rows allowed.
      - name: min_r_squared
        type: optional[float]
        description: The least R² allowed.
      - name: max_dropped_share
        type: optional[float]
        description: The greatest share of dropped rows allowed.

  - name: test_no_extrapolation
    description: Fails if a prediction is missing, or lies outside the fitted range.
    arguments:
      - *model
      - name: prefix
        type: string
        description: The `prefix` that `predict` was given.

  - {name: _failing_rows, docs: {show: false}}
  - {name: _known_term_guard, docs: {show: false}}
  - {name: _test_number, docs: {show: false}}
  - {name: _with_compared_estimates, docs: {show: false}}
  - {name: _columns_before_term, docs: {show: false}}
  - {name: _test_term, docs: {show: false}}
