"""Labels that may be one, typed two ways. Merging or splitting them silently would be a guess."""

from dbt_ols.errors import Error
from dbt_ols.sql import Connection, identifier, literal

ASCII = "".join(map(chr, range(0x21, 0x7F)))
FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))


def refuse_lookalikes(connection: Connection, rows: str, name: str) -> None:
    """They differ only in letter case, in width, or by a final full stop."""
    column = identifier(name)
    narrow = f"translate(label, {literal(FULL_WIDTH)}, {literal(ASCII)})"
    clashes = connection.execute(f"""
        select min(label), max(label) from (select distinct {column} as label from {rows})
        group by lower(rtrim(if(strlen(label) = length(label), label, {narrow}), '.'))
        having count(*) > 1 order by 1 limit 1
    """).fetchall()
    for first, second in clashes:
        differ_in_case = first.lower() == second.lower()
        merge = f"pass lower({column}) in place of the column" if differ_in_case else "correct one"
        raise Error(
            f"`{name}` holds both {first!r} and {second!r}. To merge them, {merge}."
            f" To keep them apart, pass trim({column})."
        )
