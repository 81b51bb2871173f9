macros:
  - name: fit
    description: Fits a linear regression for each group. Store the result, and read it with the other verbs.
    arguments:
      - &data
        name: data
        type: any
        description: A ref, source, CTE name, table function, query, or another verb's result.
      - &y
        name: y
        type: string
        description: The response, as a column or SQL expression.
      - &x
        name: x
        type: any
        description: The predictors, as one expression, a list, or a mapping of name to expression.
      - &group_by
        name: group_by
        type: any
        description: What to fit separately by, written like `x`.
      - &intercept
        name: intercept
        type: bool
        description: False fits through the origin.
      - &weights
        name: weights
        type: optional[string]
        description: Precision weights. A zero or NULL weight drops the row.
      - &categorical
        name: categorical
        type: any
        description: Names in `x` whose levels are looked up, or a mapping of each to its levels, reference first.
      - name: std_errors
        type: string
        description: classical, hc0, hc1, hc2, hc3, cluster or hac.
      - name: cluster
        type: any
        description: What the rows are clustered by, as one expression or a list of two.
      - &ridge
        name: ridge
        type: any
        description: A penalty, or one for each name in `x`.
      - name: absorb
        type: any
        description: One or two expressions, written like `x`, whose every level gets an effect of its own.
      - &frequency
        name: frequency
        type: optional[string]
        description: How many identical rows each row stands for.
      - name: order_by
        type: optional[string]
        description: The periods, for std_errors='hac'.
      - name: lags
        type: optional[int]
        description: How many periods apart errors may be alike, for std_errors='hac'.
      - &df
        name: df
        type: string
        description: With robust errors, 'effective' gives each term its own degrees of freedom, and 'conventional' R's.
      - &interactions
        name: interactions
        type: any
        description: Pairs of names in `x`, each of which changes the other's effect.
      - &curves
        name: curves
        type: any
        description: For names in `x`, a `degree`, `knots` or `bends`, and any `cycles`.
      - &reference
        name: reference
        type: any
        description: For names in `categorical`, the level that the others are compared with.

  - name: coefficients
    description: One row per group and term, with its estimate, standard error, t test and interval.
    arguments:
      - &fit
        name: fit
        type: any
        description: The output of `fit` or `fit_moments`.
      - &level
        name: level
        type: float
        description: The confidence level, strictly between 0 and 1.
      - &adjust
        name: adjust
        type: optional[string]
        description: holm, bh or none. It allows for making many tests at once.
      - name: details
        type: bool
        description: Whether to add each test's degrees of freedom, and each term's predictor and level.

  - name: predict
    description: Each row of the data, with its prediction, both bands, and whether it is an extrapolation.
    arguments:
      - *fit
      - *data
      - *x
      - *group_by
      - *categorical
      - *weights
      - *level
      - &prefix
        name: prefix
        type: string
        description: Text to put before the name of each added column.

  - name: residuals
    description: Each row of the data, with its residual, leverage and Cook's distance.
    arguments:
      - *fit
      - *data
      - *y
      - *x
      - *group_by
      - *categorical
      - *weights
      - *prefix

  - name: evaluate
    description: How well a fit predicts each group of the data, on fitted or new rows.
    arguments:
      - *fit
      - *data
      - *y
      - *x
      - *group_by
      - *categorical
      - *weights
      - *level

  - name: explain
    description: Each row of the data, once for each predictor, with what that contributes to its prediction.
    arguments:
      - *fit
      - *data
      - *prefix

  - name: effects
    description: One row per group, absorbed effect and level, with its estimate.
    arguments:
      - *fit

  - name: contrast
    description: One row per group and weighted sum of terms, with its t test and interval.
    arguments:
      - *fit
      - name: contrasts
        type: dict[string, any]
        description: "Names, each with weights on terms, as in {'gap': {'arm=B': 1, 'arm=A': -1}}."
      - *level

  - name: compare
    description: One row per group and pair of levels, with their means, their difference and the lift.
    arguments:
      - *fit
      - name: by
        type: string
        description: A name in the fit's `categorical`.
      - name: pairs
        type: string
        description: reference, for each level against the first, or all.
      - *adjust
      - *level
      - name: within
        type: optional[string]
        description: Another category, for each of whose levels the comparison is made.
      - name: scale
        type: optional[string]
        description: log, if y is a column of natural logarithms, or linear, for the ratio of the means whatever y is.

  - name: slopes
    description: The change in y for one more unit of a numeric predictor, with its t test and interval.
    arguments:
      - *fit
      - name: of
        type: string
        description: A numeric predictor in the fit's `x`.
      - &by_level
        name: by
        type: optional[string]
        description: A category, each of whose levels gets its own rows.
      - name: at
        type: any
        description: The numbers or times at which to take the slope of a curve.
      - *level

  - name: anova
    description: One row per group and predictor or interaction, with the test that all its terms are 0, and its VIF.
    arguments:
      - *fit
      - name: tests
        type: optional[dict[string, any]]
        description: "Names, each with terms to test together, as in {'media': ['tv', 'radio']}."

  - name: diagnose
    description: One row per group, with checks of the fit's residuals on the rows that it was made from.
    arguments:
      - *fit
      - *data
      - name: order_by
        type: optional[string]
        description: The order of the rows, for the Durbin-Watson statistic.
      - *y
      - *x

  - name: line
    description: The average prediction along a numeric predictor, with both bands, as rows for a chart.
    arguments:
      - *fit
      - name: points
        type: int
        description: How many even steps.
      - name: ahead
        type: any
        description: How far to go past the fitted range, as a number or text such as '13 weeks'.
      - *level
      - name: along
        type: optional[string]
        description: The predictor to draw, if the fit has several that are numeric.
      - *by_level

  - name: moments
    description: The sums that a fit needs, for each group. Keep them in an incremental model.
    arguments:
      - *data
      - *y
      - *x
      - *group_by
      - *weights
      - *categorical
      - *frequency
      - *interactions
      - *curves
      - *reference

  - name: fit_moments
    description: What `fit` returns, from moments merged to a coarser grouping or over a window.
    arguments:
      - name: moments
        type: any
        description: The output of `moments`.
      - *x
      - *group_by
      - *categorical
      - *intercept
      - *ridge
      - name: order_by
        type: optional[string]
        description: A group column of the moments. Each value gets a fit of the rows up to it.
      - name: window
        type: any
        description: How far back each such fit reaches, as a whole number or text such as '28 days'.
      - name: cluster
        type: any
        description: One or two groups of the moments that are merged away, such as week, to cluster the errors by.
      - name: lags
        type: optional[int]
        description: For Newey-West errors, how many values of `cluster` apart errors may be alike.
      - *df

  - name: backtest
    description: How well a model would have forecast each of the last stretches of the data, beside a naive baseline.
    arguments:
      - *data
      - *y
      - *x
      - name: order_by
        type: string
        description: The rows' time, as an integer, date or timestamp.
      - name: horizon
        type: any
        description: The length of a stretch, as a whole number or text such as '4 weeks'.
      - name: folds
        type: int
        description: How many stretches to forecast, from 1 to 100.
      - *level
      - *group_by
      - *categorical
      - *reference
      - *interactions
      - *curves
      - *weights
      - *frequency
      - *intercept
      - *ridge

  - name: event_study
    description: The effect of a change that units got at different times, by distance from the start.
    arguments:
      - *data
      - *y
      - name: unit
        type: string
        description: What gets the change, such as a store.
      - name: period
        type: string
        description: A number, date or timestamp. The data has at most one row for each unit and period.
      - name: treated
        type: string
        description: Whether the unit has the change in this period. It stays true once it is.
      - name: before
        type: int
        description: How many periods before the start to show.
      - name: after
        type: int
        description: How many periods after the start to show.
      - *group_by
      - name: pooled
        type: bool
        description: True gives one row for the periods before the start, and one for those from it on.
      - *level

  - name: parse_number
    description: Text as a DOUBLE. Blank and NA are NULL, and other text that is not a number is an error.
    arguments:
      - name: text
        type: string
        description: A text column or expression.
