"""Adapts the whole prediction network to one person, and keeps the result only if it is better.

The confidence network detects blinks and occlusions from the backbone's features, and a person's
samples contain neither. The new model therefore keeps the old backbone for σ̂, beside the new one.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gazecore import Profile, Tracker
from gazecore.errors import ModelError
from gazecore.estimation import (
    Model,
    compute_crop_checksum,
    create_observation,
    load_weights,
)
from gazetrain.data.batches import BatchBuilder
from gazetrain.data.occlusions import apply_noisy_sunglasses, close_lids, cover_eyes
from gazetrain.data.splits import Split
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.export.onnx import export_tuned_model, export_weights
from gazetrain.recipe import LossConfig, Recipe, ScheduleConfig
from gazetrain.recipe_file import parse_recipe
from gazetrain.tasks.personal_data import PersonalData
from gazetrain.tasks.prediction import train_prediction_network

logger = logging.getLogger(__name__)

_SCHEDULE = ScheduleConfig(steps=500, batch=16, optimiser="adam", rate=4e-4, weight_decay=0)
_QUANTISATION_FRAME_COUNT = 64
_OCCLUSIONS = {
    "closed": close_lids,
    "covered": cover_eyes,
    "behind sunglasses": apply_noisy_sunglasses,
}
_MAX_GATE_FRAME_COUNT = 40  # of each source
_MAX_PASSING_FRACTION = 0.05


@dataclass(frozen=True)
class FineTuningResult:
    """A tuned model with its torch weights, and the reasons, if any, for which it is rejected."""

    model: Model
    weights: dict[str, Any]
    rejections: list[str]


def fine_tune_model(
    directories: Sequence[Path],
    profile: Profile | None,
    base_model_path: Path | None,
    step_count: int | None,
    seed: int,
    run_directory: RunDirectory,
    output_path: Path,
) -> None:
    """Save the better of the base model and its fine-tuned version at `output_path`.

    A `base_model_path` of None selects the shipped model, and a `step_count` of None the default.
    """
    with Tracker(base_model_path) as tracker:
        base_model = tracker.model
        base_weights = load_weights(base_model_path)
        if "recipe" not in base_model.card:
            raise ModelError(f"{base_model_path} cannot be fine-tuned: its card has no recipe")
        sources = [
            PersonalData.read_directory(path, tracker) for path in dict.fromkeys(directories)
        ]
    if profile:
        sources.append(PersonalData.from_profile(profile, base_model))
    result = tune_model(sources, base_model, base_weights, step_count, seed, run_directory)
    if run_directory.device_context.is_main_process:
        if result.rejections:
            base_model.save(output_path, base_weights)
        else:
            result.model.save(output_path, result.weights)
    run_directory.remove_checkpoints()
    if result.rejections:
        logger.info("%s has the old model, as %s", output_path, " and ".join(result.rejections))
    else:
        logger.info("%s has the new model", output_path)


def tune_model(
    sources: Sequence[PersonalData],
    base_model: Model,
    base_weights: dict[str, Any],
    step_count: int | None,
    seed: int,
    run_directory: RunDirectory,
) -> FineTuningResult:
    """Train on `sources`, and check the error and the gate on their held-out frames."""
    base_recipe = parse_recipe(base_model.card["recipe"], "the model's recipe")
    subjects = [source.create_subject(base_model) for source in sources]
    predictor, _ = train_prediction_network(
        Split(subjects),
        _create_fine_tuning_recipe(base_recipe, step_count, seed),
        run_directory,
        "fine-tuning",
        {name: torch.tensor(array) for name, array in base_weights.items()},
    )
    # Dropped frames have the largest errors, and would inflate the scale of σ̂ if they counted.
    checksums = base_model.training_checksums | {
        compute_crop_checksum(views.crops)
        for source in sources
        for views in (*source.training_views, *source.dropped_views)
    }
    batch = None
    if base_recipe.network.is_quantised:
        builder = BatchBuilder(subjects, occlusion_probability=0, patch_probability=0)
        batch = builder.sample_batch(np.random.default_rng(seed), _QUANTISATION_FRAME_COUNT)
    model = export_tuned_model(predictor.network, base_model, checksums, batch)

    before_px = _compute_mean_error_px(sources, base_model)
    after_px = _compute_mean_error_px(sources, model)
    model.card["fine-tuning"] = {"before_px": before_px, "after_px": after_px}
    logger.info(
        "mean error on held-out targets: %.1f px before, %.1f px after", before_px, after_px
    )
    rejections = [] if after_px < before_px else ["the new one is no better"]
    rejections += find_gate_regressions(sources, base_model, model)
    return FineTuningResult(model, export_weights(predictor.network), rejections)


def find_gate_regressions(
    sources: Sequence[PersonalData], base_model: Model, model: Model
) -> list[str]:
    """Return a message for each occlusion that passes the gate with `model` more than before."""
    regressions = []
    for name in _OCCLUSIONS:
        before = _measure_passing_fraction(sources, base_model, name)
        after = _measure_passing_fraction(sources, model, name)
        message = f"the gate passes {after:.0%} of eyes that are {name} ({before:.0%} before)"
        logger.info("%s", message)
        if after > max(before, _MAX_PASSING_FRACTION):
            regressions.append(message)
    return regressions


def _measure_passing_fraction(sources: Sequence[PersonalData], model: Model, name: str) -> float:
    verdicts = []
    for source in sources:
        stride = math.ceil(len(source.held_out_views) / _MAX_GATE_FRAME_COUNT)
        for views in source.held_out_views[::stride]:
            occluded = replace(views, crops=_OCCLUSIONS[name](views.crops))
            verdicts.append(
                source.profile.locate(create_observation(model, occluded)).is_confident()
            )
    return float(np.mean(verdicts))


def _create_fine_tuning_recipe(base_recipe: Recipe, step_count: int | None, seed: int) -> Recipe:
    return replace(
        base_recipe,
        seed=seed,
        network=replace(base_recipe.network, frozen_trunk=False),
        loss=LossConfig(terms=("miss",)),
        prediction=replace(_SCHEDULE, steps=step_count or _SCHEDULE.steps),
        data=replace(base_recipe.data, lone_patch_share=0),
    )


def _compute_mean_error_px(sources: Sequence[PersonalData], model: Model) -> float:
    errors_px = [source.compute_held_out_errors_px(model) for source in sources]
    return float(np.concatenate(errors_px).mean())
