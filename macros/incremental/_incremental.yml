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
        description: A column, or several, that changes whenever its row does. Without it, every column is compared.
      - name: weights
        type: optional[string]
        description: Precision weights, as in `moments`.
      - name: categorical
        type: dict[string, any]
        description: Names in `x` with their levels, as in `moments`.
      - name: frequency
        type: optional[string]
        description: How many identical rows each row stands for, as in `moments`.

  - {name: _changed_rows, docs: {show: false}}
  - {name: _find_batch, docs: {show: false}}
  - {name: _refuse_clocks, docs: {show: false}}
  - {name: _store_as_table, docs: {show: false}}
  - {name: _previous_table, docs: {show: false}}
  - {name: _has_checksums, docs: {show: false}}
  - {name: _code_and_upstream_code, docs: {show: false}}
  - {name: _add_upstream_nodes, docs: {show: false}}
  - {name: _can_read_replaced_table, docs: {show: false}}
  - {name: _copy_name, docs: {show: false}}
  - {name: _copy_table, docs: {show: false}}
  - {name: _drop_copy, docs: {show: false}}
