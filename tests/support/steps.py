"""A step of the macros' notation, run on a query of a test's own."""


def step_query(step, source, size=0, listed=False, keys=(), **columns):
    """The template for the query of `step`, a Jinja expression on the frame `inputs`.

    `columns` maps each name in `source` to its subscript.
    """
    shape = f"size={size}, listed={listed}, key_names={list(keys)}, is_rows=true"
    return f"""{{% if execute %}}
        {{% set empty = dbt_ols._new_query(dbt_ols._bare_specification('test'), 0) %}}
        {{% set sql = 'select * from ' ~ {source!r} %}}
        {{% set inputs = dbt_ols._add_cte(dict(empty, {shape}), 'inputs', sql, {columns!r}) %}}
        {{% set last = {step} %}}
        {{{{ dbt_ols._with_clause(last.query, 'select * from ' ~ last.name, [last.name]) }}}}
    {{% endif %}}"""
