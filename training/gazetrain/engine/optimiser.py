"""Updates all of a module's parameters on one learning-rate schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from gazetrain.engine.muon import Muon
from gazetrain.recipe import ScheduleConfig

_MUON_RATE_RATIO = 4 / 3
_EMBEDDING_LEARNING_RATE = 0.06
_WARM_UP_FRACTION = 0.03
_DECAY_FRACTION = 0.7
_MIN_MUON_DIMENSION = 32


def compute_rate_factor(progress: float) -> float:
    """Return the factor at `progress` (0 to 1) of a warm-up, a plateau and a linear decay."""
    return min((progress + 1e-3) / _WARM_UP_FRACTION, 1.0, (1 - progress) / _DECAY_FRACTION)


class CombinedOptimiser:
    """SparseAdam for embedding tables, Muon for hidden matrices if configured, and else AdamW."""

    def __init__(self, module: nn.Module, schedule: ScheduleConfig) -> None:
        self._module = module
        self._decays_rate = schedule.cool_down
        self._embedding_tables = [
            child.weight for child in module.modules() if isinstance(child, nn.Embedding)
        ]
        table_ids = set(map(id, self._embedding_tables))
        self.dense_parameters = [
            parameter
            for parameter in module.parameters()
            if parameter.requires_grad and id(parameter) not in table_ids
        ]
        muon_parameters = []
        adam_parameters = []
        for parameter in self.dense_parameters:
            if schedule.optimiser == "muon" and _is_hidden_matrix(parameter):
                muon_parameters.append(parameter)
            else:
                adam_parameters.append(parameter)
        adam_decay = 0.0 if muon_parameters else schedule.weight_decay
        # The keys are stored in checkpoints.
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "adam": torch.optim.AdamW(
                adam_parameters, schedule.rate, weight_decay=adam_decay, fused=True
            )
        }
        if muon_parameters:
            self._optimisers["muon"] = Muon(
                muon_parameters, schedule.rate * _MUON_RATE_RATIO, schedule.weight_decay
            )
        if self._embedding_tables:
            self._optimisers["rows"] = torch.optim.SparseAdam(
                self._embedding_tables, _EMBEDDING_LEARNING_RATE, (0.5, 0.99)
            )

    def step(self, progress: float) -> None:
        """Update the parameters and clear the gradients. `progress` runs from 0 to 1."""
        for table in self._embedding_tables:
            if table.grad is not None:  # dense until here, as NCCL cannot reduce sparse gradients
                table.grad = table.grad.to_sparse(1)
        factor = compute_rate_factor(progress) if self._decays_rate else 1.0
        for optimiser in self._optimisers.values():
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * factor
            optimiser.step()
        self._module.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        """Return the state of each optimiser."""
        return {name: optimiser.state_dict() for name, optimiser in self._optimisers.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore the result of `state_dict`."""
        for name, optimiser in self._optimisers.items():
            optimiser.load_state_dict(state[name])


def _is_hidden_matrix(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(len(parameter), parameter[0].numel()) >= _MIN_MUON_DIMENSION
