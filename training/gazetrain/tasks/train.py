"""Trains both networks from scratch, on disjoint subjects, and writes the model file."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from torch import Tensor

from gazecore.errors import ConfigError
from gazecore.estimation import EMBEDDING_SIZE, MIRROR, Model, PopulationStatistics
from gazecore.evaluation import compute_coverage
from gazetrain.data.batches import Batch, BatchBuilder
from gazetrain.data.schema import Subject
from gazetrain.data.splits import Split, create_training_split
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.export.onnx import export_model, export_weights
from gazetrain.models.losses import compute_angle_deg
from gazetrain.recipe import Recipe
from gazetrain.tasks.confidence import has_own_backbone, train_confidence_network
from gazetrain.tasks.gate_check import find_gate_failures, measure_rejection_rates
from gazetrain.tasks.inference import Predictions, Predictor, predict_subjects
from gazetrain.tasks.prediction import train_prediction_network

logger = logging.getLogger(__name__)

_QUANTISATION_FRAME_COUNT = 256


def train_model(
    subjects: Sequence[Subject], recipe: Recipe, run_directory: RunDirectory, output_path: Path
) -> None:
    """Train a model on `subjects`, resuming from any checkpoint, and save it at `output_path`."""
    if not recipe.confidence.is_exportable:
        raise ConfigError(
            "the tracker needs σ̂ from the eyes alone: confidence.extra_input must be none, "
            "and confidence.loss must not be classifier"
        )
    split = create_training_split(subjects, recipe.data, bool(recipe.prediction.patience))
    predictor, _ = train_prediction_network(split, recipe, run_directory)
    complete_model(predictor, split, recipe, run_directory, output_path)
    run_directory.remove_checkpoints()


def complete_model(
    predictor: Predictor,
    split: Split,
    recipe: Recipe,
    run_directory: RunDirectory,
    output_path: Path,
) -> None:
    """Train the confidence network for `predictor`, and save both at `output_path`."""
    logger.info(
        "confidence: trying the prediction network on %d other people", len(split.confidence)
    )
    pass_count = recipe.confidence.passes
    keep_crops = has_own_backbone(recipe.confidence)
    training = predict_subjects(predictor, split.confidence, recipe, pass_count, keep_crops)
    validation = predict_subjects(
        predictor, split.confidence_validation, recipe, pass_count, keep_crops
    )
    task, _ = train_confidence_network(predictor, training, validation, recipe, run_directory)
    sigma = task.estimate_sigma(validation)
    metrics = _compute_validation_metrics(validation, sigma)
    if run_directory.device_context.is_main_process:
        subject_counts = {name: len(group) for name, group in vars(split).items() if group}
        card = {"recipe": asdict(recipe), "people": subject_counts, "validation": metrics}
        population = _compute_population_statistics(predictor.embeddings, validation, sigma)
        batch = _sample_quantisation_batch(split.confidence, recipe)
        model = export_model(predictor.network, task.network, population, card, batch)
        model.card["gate"] = _check_gate(model, split.confidence_validation, recipe.seed)
        model.save(output_path, export_weights(predictor.network))
    logger.info("%s, on %d unseen people, per eye:", output_path, len(split.confidence_validation))
    for name, value in metrics.items():
        logger.info("  %s: %s", name, value)


def _check_gate(model: Model, subjects: Sequence[Subject], seed: int) -> dict[str, float]:
    """Log and return the gate's rejection rates, with a warning for each failed limit."""
    rates = measure_rejection_rates(model, subjects, np.random.default_rng(seed))
    for name, percent in rates.items():
        logger.info("gate: rejects %s%% of frames in which the eyes are %s", percent, name)
    for failure in find_gate_failures(rates):
        logger.warning("do not click with this model: %s", failure)
    return rates


def _sample_quantisation_batch(subjects: Sequence[Subject], recipe: Recipe) -> Batch | None:
    """Return the frames that set the int8 ranges, or None if the model stays in float32."""
    if not recipe.network.is_quantised:
        return None
    builder = BatchBuilder(
        subjects, occlusion_probability=0, patch_probability=recipe.data.lone_patch_share
    )
    return builder.sample_batch(np.random.default_rng(recipe.seed), _QUANTISATION_FRAME_COUNT)


def _compute_population_statistics(
    embeddings: Tensor, validation: Predictions, sigma: Tensor
) -> PopulationStatistics:
    embedding_pairs = embeddings.reshape(-1, 2 * EMBEDDING_SIZE).cpu().double().numpy()
    residuals = (validation.direction - validation.labels.direction) / sigma[..., None]
    right, left = (residuals.cpu().numpy() * MIRROR).swapaxes(0, 1)
    calibration_shift = validation.uncalibrated_ray[..., 2:] - validation.direction
    return PopulationStatistics(
        embedding_covariance=embedding_pairs.T @ embedding_pairs / len(embedding_pairs),
        uncalibrated_sigma=calibration_shift.std().item(),
        eye_correlation=max(float(np.corrcoef(right.ravel(), left.ravel())[0, 1]), 0.0),
        feature_spread=validation.features.var(dim=0).sum().sqrt().item(),
    )


def _compute_validation_metrics(validation: Predictions, sigma: Tensor) -> dict[str, float]:
    """Return the entries of `card["validation"]`."""
    uncalibrated_deg = compute_angle_deg(
        validation.uncalibrated_ray[..., 2:], validation.labels.direction
    )
    metrics = {
        "median error without calibration (degrees)": uncalibrated_deg.median().item(),
        "median error with calibration (degrees)": validation.compute_error_deg().median().item(),
    }
    error = validation.compute_error().cpu().numpy()
    for percent in (50, 95):
        coverage = compute_coverage(error, sigma.cpu().numpy(), percent / 100)
        metrics[f"errors inside the {percent}% circle (%)"] = 100 * coverage
    return {name: round(value, 2) for name, value in metrics.items()}
