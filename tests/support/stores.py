"""Two months of four stores, with an arm, a kind and two numbers for each row."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

_random = np.random.default_rng(5)
STORES = pd.DataFrame(
    {
        "id": range(120),
        "store": np.arange(120) % 4,
        "day": [date(2025, 1, 1) + timedelta(i // 2) for i in range(120)],
        "arm": _random.choice(["A", "B", "C"], 120),
        "kind": _random.choice(["p", "q"], 120),
        "x": _random.uniform(2, 8, 120),
        "z": _random.normal(size=120),
    }
)
STORES["y"] = 3 * STORES.store + STORES.id // 30 + STORES.x * (2 + _random.normal(0, 0.3, 120))
