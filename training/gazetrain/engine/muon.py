"""The Muon optimiser (Jordan et al., 2024).

torch's implementation rejects convolution kernels and always computes in bfloat16, which takes
over half of a step on most processors.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ITERATION_COUNT = 5
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_ADAM_STEP_RMS = 0.2


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalised, and scaled to the size of Adam's."""

    def __init__(
        self, parameters: Iterable[Tensor], learning_rate: float, weight_decay: float
    ) -> None:
        super().__init__(parameters, {"lr": learning_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update each parameter that has a gradient."""
        (group,) = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is None:
                continue
            gradient = parameter.grad.flatten(1)
            state = self.state[parameter]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            update = _orthogonalise_matrix(gradient.lerp(state["momentum"], _MOMENTUM))
            step_size = group["lr"] * _ADAM_STEP_RMS * math.sqrt(max(update.shape))
            parameter.mul_(1 - group["lr"] * group["weight_decay"])
            parameter.sub_(update.reshape(parameter.shape), alpha=step_size)


def _orthogonalise_matrix(matrix: Tensor) -> Tensor:
    """Bring the singular values of `matrix` near 1 by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalise_matrix(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATION_COUNT):
        gram = matrix @ matrix.T
        polynomial = gram.addmm(gram, gram, beta=cubic, alpha=quintic)
        matrix = matrix.addmm(polynomial, matrix, beta=linear)
    return matrix
