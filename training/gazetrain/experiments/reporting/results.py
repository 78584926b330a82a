"""The test results of an uncertainty method, collected over the splits."""

import math
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from gazecore.arrays import Array
from gazecore.evaluation import compute_thesis_scores, fit_constant_sigma
from gazetrain.experiments.reporting.html_report import Cell
from gazetrain.models.networks import MIN_SIGMA

CONSTANT_METHOD = "constant σ̂"


@dataclass
class MethodResults:
    """One method's errors and σ̂ on each split's test subjects, and its costs."""

    estimates_sigma: bool = True  # a classifier's output only ranks and classifies
    split_errors: list[Array] = field(default_factory=list)
    split_sigmas: list[Array] = field(default_factory=list)
    best_epochs: list[int] = field(default_factory=list)
    costs: dict[str, Cell] = field(default_factory=dict)

    def add_split(self, error: Tensor, sigma: Tensor) -> None:
        """Add one split's error and σ̂ for each eye."""
        self.split_errors.append(error.flatten().cpu().double().numpy())
        self.split_sigmas.append(sigma.flatten().cpu().double().numpy().clip(MIN_SIGMA))

    def add_constant_split(self, training_error: Tensor, test_error: Tensor) -> None:
        """Add one split, with the constant σ̂ that fits `training_error`."""
        sigma = fit_constant_sigma(training_error.cpu().numpy())
        self.add_split(test_error, test_error.new_full(test_error.shape, sigma))

    @property
    def error(self) -> Array:
        """The errors of all splits."""
        return np.concatenate(self.split_errors)

    @property
    def true_sigma(self) -> Array:
        """The maximum-likelihood σ of each error."""
        return self.error / math.sqrt(2)

    @property
    def sigma(self) -> Array:
        """The σ̂ of all splits."""
        return np.concatenate(self.split_sigmas)

    @property
    def scores(self) -> Array:
        """The thesis score (equation 3.14) of each sample."""
        return compute_thesis_scores(self.error, self.sigma)
