"""The stored results of a multi-session fit, which let a full profile start quickly."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from gazecore.calibration.kernel_model import KernelModel
from gazecore.estimation import Model, NetworkOutput, NormalisedEyes, Observation
from gazecore.storage import Archive

# Increase it whenever the fit changes, so that stored results are ignored.
_FIT_VERSION = 1
_PREFIX = f"fit{_FIT_VERSION}/"
# The stored key of each field of `NetworkOutput`, in order.
_OUTPUT_KEYS = ("features", "prepared", "sigma", "closed", "closed_logit")


@dataclass(frozen=True)
class FitCache:
    """One model's outputs for a profile's frames, and the kernel model that was fitted to them."""

    model_hash: str
    outputs: Sequence[NetworkOutput]
    kernel_model: KernelModel

    def create_observations(
        self, model: Model, views: Sequence[NormalisedEyes]
    ) -> list[Observation]:
        """Return the observations of `views`, without running `model`."""
        pairs = zip(views, self.outputs, strict=True)
        return [Observation(view, output, model) for view, output in pairs]

    def to_arrays(self) -> dict[str, Any]:
        """Return the arrays for a profile's file."""
        arrays = {"model_hash": np.frombuffer(bytes.fromhex(self.model_hash), np.uint8)}
        arrays |= vars(self.kernel_model)
        for key, field in zip(_OUTPUT_KEYS, fields(NetworkOutput), strict=True):
            arrays[key] = np.array([getattr(row, field.name) for row in self.outputs])
        return {_PREFIX + name: array for name, array in arrays.items()}

    @classmethod
    def from_archive(cls, archive: Archive, row_count: int) -> Self | None:
        """Return the cache in `archive`, or None if it has none of this version."""
        if f"{_PREFIX}model_hash" not in archive.arrays:
            return None
        columns = [archive.get_array(_PREFIX + key) for key in _OUTPUT_KEYS]
        kernel_model = KernelModel(
            *(archive.get_array(_PREFIX + field.name) for field in fields(KernelModel))
        )
        if {array.shape[:2] for array in (*columns, kernel_model.weights)} != {(row_count, 2)}:
            raise archive.create_error(f"the stored fit does not have {row_count} rows")
        model_hash = archive.get_array(f"{_PREFIX}model_hash").tobytes().hex()
        return cls(model_hash, [*map(NetworkOutput, *columns, strict=True)], kernel_model)
