"""Made-up vibration, for the tests of long sequences."""

import numpy as np
import pandas as pd

ROLES = {"class_name": "state", "sequence": "run", "time": "time (s)"}


def vibration(count=24, points=1000, rate=1000, seed=0):
    """A worn bearing hums at 110 Hz, under a 30 Hz tone and noise. Every phase is random."""
    rng, time, parts = np.random.default_rng(seed), np.arange(points) / rate, []
    for at in range(count):
        tone, hum = (np.sin(2 * np.pi * (hertz * time + rng.random())) for hertz in (30, 110))
        x = rng.uniform(1, 3) * tone + 0.5 * (at % 2) * hum + rng.normal(0, 0.3, points)
        parts.append(pd.DataFrame({"run": f"r{at}", "time (s)": time, "x (g)": x, "state": ("sound", "worn")[at % 2]}))
    return pd.concat(parts, ignore_index=True)
