"""Rows in which weights, categories and clusters all matter, and parts of specifications."""

import numpy as np
import pandas as pd
import pyarrow as pa

LEVELS = {"region": ["north", "east", "south"], "size": [20, 10]}

# Above six terms, the macros keep their matrices in lists instead of columns.
ONE = {"x": ["x1"]}
NARROW = {"x": ["x2", "region", "x1", "size"], "categorical": LEVELS}
WIDE = {"x": ["x5", "size", "x1", "x2", "region", "x3", "x4"], "categorical": LEVELS}

WEIGHTED = {"weights": "w"}
GROUPED = {"group_by": "shop"}
ORIGIN = {"intercept": False}
CLUSTERED = {"cluster": "customer"}
HC0, HC1, HC2, HC3 = ({"std_errors": f"hc{n}"} for n in range(4))


def sales(n=150):
    """Noise that grows with x1 and is shared by a customer's rows, so that each option matters."""
    random = np.random.default_rng(7)
    frame = pd.DataFrame({f"x{i}": random.normal(i, 1 + i / 2, n) for i in range(1, 6)})
    customer = random.integers(0, 20, n)
    frame = frame.assign(
        id=range(n),
        shop=random.choice(["a", "b"], n),
        region=random.choice(LEVELS["region"], n),
        size=random.choice(LEVELS["size"], n),
        w=random.lognormal(0, 1, n),
        customer=customer,
    )
    noise = random.normal(0, 1 + frame.x1.abs()) + random.normal(0, 2, 20)[customer]
    return frame.assign(y=4 + 2 * frame.x1 - frame.x2 + 3 * (frame.region == "east") + noise)


SALES = sales()


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def groups_of(specification):
    """Each group's key and rows."""
    if "group_by" not in specification:
        return [({}, SALES)]
    return [({"shop": shop}, rows) for shop, rows in SALES.groupby("shop")]
