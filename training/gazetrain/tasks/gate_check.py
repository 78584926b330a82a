"""Measures whether a model's confidence gate rejects closed and occluded eyes."""

from collections.abc import Callable, Sequence

import numpy as np

from gazecore.arrays import Image, Indices
from gazecore.estimation import Model, fuse_sigmas
from gazecore.geometry import DEFAULT_THRESHOLD
from gazetrain.data.batches import BatchBuilder
from gazetrain.data.occlusions import apply_sunglasses, cover_eyes
from gazetrain.data.schema import Subject, count_frames

OPEN_EYES = "open"
MIN_REJECTED_PERCENT = 95.0  # of frames with closed or occluded eyes
MAX_OPEN_REJECTED_PERCENT = 75.0  # a gate that rejects every frame must not pass

_SAMPLE_FRAME_COUNT = 8192  # few frames have both eyes closed
_MAX_CONDITION_FRAME_COUNT = 512


def measure_rejection_rates(
    model: Model, subjects: Sequence[Subject], rng: np.random.Generator
) -> dict[str, float]:
    """Return each condition's percentage of frames with a fused σ̂ over `DEFAULT_THRESHOLD`.

    σ̂ is that of a calibrated subject, before a profile rescales it. A condition without frames is
    omitted: real data sets have no closed eyes.
    """
    builder = BatchBuilder(
        subjects, occlusion_probability=0, patch_probability=0, augments_real_frames=False
    )
    batch = builder.sample_batch(rng, min(count_frames(subjects), _SAMPLE_FRAME_COUNT))
    crops = batch.crops.numpy()
    head_input = batch.head_input.numpy()
    is_closed = batch.closed.numpy().astype(bool)
    open_rows = np.flatnonzero(~is_closed.any(axis=1))
    conditions: dict[str, tuple[Indices, Callable[[Image], Image]]] = {
        OPEN_EYES: (open_rows, np.asarray),
        "closed": (np.flatnonzero(is_closed.all(axis=1)), np.asarray),
        "covered": (open_rows, cover_eyes),
        "behind sunglasses": (open_rows, apply_sunglasses),
    }
    rates = {}
    for name, (rows, transform) in conditions.items():
        eye_sigmas = []
        for row in rows[:_MAX_CONDITION_FRAME_COUNT]:
            head_turn = head_input[row, :, :2] if head_input[row, :, 2].all() else None
            eye_sigmas.append(model.run_inference(transform(crops[row]), head_turn).sigma)
        if eye_sigmas:
            sigmas = fuse_sigmas(np.array(eye_sigmas), model.population.eye_correlation)
            rates[name] = round(100 * float(np.mean(sigmas > DEFAULT_THRESHOLD)), 1)
    return rates


def find_gate_failures(rates: dict[str, float]) -> list[str]:
    """Return a message for each rate from `measure_rejection_rates` that is outside its limit."""
    failures = []
    for name, percent in rates.items():
        measurement = f"the gate rejects {percent}% of frames in which the eyes are {name}"
        if name == OPEN_EYES and percent > MAX_OPEN_REJECTED_PERCENT:
            failures.append(f"{measurement}; the maximum is {MAX_OPEN_REJECTED_PERCENT:g}%")
        elif name != OPEN_EYES and percent < MIN_REJECTED_PERCENT:
            failures.append(f"{measurement}; the minimum is {MIN_REJECTED_PERCENT:g}%")
    return failures
