macros:
  - name: incremental_moments
    description: What `moments` returns, as a table that is kept up to date by summing only the batches that changed.
    arguments:
      - name: data
        type: any
        description: A ref, source, CTE name, table function or query.
      - name: "y"
        type: string
        description: The response, as in `moments`.
      - name: x
        type: any
        description: The predictors, as in `moments`.
      - name: group_by
        type: any
        description: The groups, as in `moments`. They include the batch.
      - name: batch_by
        type: string
        description: The name in `group_by` by which rows arrive, such as a day.
      - name: updated_at
        type: any
        description: A column, or several, that changes whenever its row does. It saves reading the other columns, and is trusted.
      - name: weights
        type: optional[string]
        description: Precision weights, as in `moments`.
      - name: categorical
        type: dict[string, any]
        description: Names in `x` with their levels, as in `moments`.
      - name: frequency
        type: optional[string]
        description: How many identical rows each row stands for, as in `moments`.
      - name: interactions
        type: list[any]
        description: Pairs of names in `x`, as in `moments`.
      - name: curves
        type: dict[string, any]
        description: Names in `x` with their curves, as in `moments`.
      - name: reference
        type: dict[string, any]
        description: The first level of each category whose levels are looked up, as in `moments`.
