"""Random distributions that NumPy lacks."""

import math

import numpy as np


def sample_log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Return a value from `low` to `high` whose logarithm is uniformly distributed."""
    return low * math.pow(high / low, rng.random())
