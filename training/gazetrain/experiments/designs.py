"""Compares the confidence designs of the thesis's table 3.1 and its future work (section 5.6)."""

import math
from dataclasses import replace

import torch
from torch import Tensor, nn

from gazecore.estimation import MIRROR
from gazetrain.data.schema import DatasetType
from gazetrain.data.splits import create_thesis_split
from gazetrain.experiments.context import ExperimentContext, create_reference_design
from gazetrain.experiments.evaluation import evaluate_estimator, measure_time_ms
from gazetrain.experiments.reporting.figures import add_method_figures
from gazetrain.experiments.reporting.html_report import HtmlReport, Table
from gazetrain.experiments.reporting.results import CONSTANT_METHOD, MethodResults
from gazetrain.experiments.reporting.tables import add_method_tables
from gazetrain.models import losses
from gazetrain.recipe import ConfidenceConfig
from gazetrain.tasks.inference import Predictions, Predictor, concatenate_predictions

_REFERENCE_METHOD = "connected, NLL"
_SCREEN_METHOD = "screen model"
_DROPOUT_METHOD = "MC dropout"
_DROPOUT_PASS_COUNT = 20
_L1_LEARNING_RATE = 1e-6  # section 3.6.2


def compare_designs(context: ExperimentContext) -> HtmlReport:
    """Train and test every design on each split."""
    designs = _create_designs(context)
    methods = {
        name: MethodResults(estimates_sigma=design.loss != "classifier")
        for name, design in designs.items()
    }
    if context.recipe.network.dropout:
        methods[_DROPOUT_METHOD] = MethodResults()
    methods[CONSTANT_METHOD] = MethodResults()
    tests = []
    reference_sigmas = []
    for index in range(context.recipe.experiment.splits):
        predictor, _ = context.train_predictor(index)
        predictions = context.predict_split(predictor, create_thesis_split(context.subjects, index))
        test = predictions.test
        tests.append(test)
        for name, design in designs.items():
            task, state = context.train_estimator(
                f"{name} {index + 1}", predictor, predictions, design
            )
            sigma = evaluate_estimator(methods[name], task, state, test)
            if name == _REFERENCE_METHOD:
                reference_sigmas.append(sigma)
        if _DROPOUT_METHOD in methods:
            _evaluate_dropout(methods[_DROPOUT_METHOD], predictor, test)
        methods[CONSTANT_METHOD].add_constant_split(
            predictions.training.compute_error(), test.compute_error()
        )
    for name, design in designs.items():
        if design.is_exportable:
            context.save_recipe(name, replace(context.recipe, confidence=design))

    report = context.create_report("Designs of the confidence network")
    if _SCREEN_METHOD not in designs:
        report.add_paragraph("This data has no screen, so the screen error model is left out.")
    add_method_tables(report, methods, context.dataset_type)
    all_tests = concatenate_predictions(tests)
    fusion_table = _build_fusion_table(all_tests, torch.cat(reference_sigmas))
    report.add_table("Fusing the eyes", "With the first design's σ̂.", fusion_table)
    add_method_figures(report, methods, all_tests.labels.crops)
    return report


def _create_designs(context: ExperimentContext) -> dict[str, ConfidenceConfig]:
    reference = create_reference_design(context.recipe.confidence)
    designs = {
        _REFERENCE_METHOD: reference,
        _SCREEN_METHOD: replace(reference, error_model="screen"),
        "transfer with pre-training": replace(reference, architecture="pretrained transfer"),
        "transfer": replace(reference, architecture="transfer"),
        "separated": replace(reference, architecture="separated"),
        "L1 loss": replace(reference, loss="l1", rate=_L1_LEARNING_RATE),
        "L1 loss at the NLL's rate": replace(reference, loss="l1"),
        "with person parameters": replace(reference, extra_input="person"),
        "with the gaze ray": replace(reference, extra_input="ray"),
        "classifier": replace(reference, loss="classifier"),
    }
    if not set(context.dataset_types) <= {DatasetType.RENDER, DatasetType.RECORDING}:
        del designs[_SCREEN_METHOD]
    return designs


def _evaluate_dropout(results: MethodResults, predictor: Predictor, test: Predictions) -> None:
    results.add_split(test.compute_error(), _estimate_dropout_sigma(predictor, test))
    first_frame = test.select_frames(slice(1))
    time_ms = measure_time_ms(lambda: _estimate_dropout_sigma(predictor, first_frame))
    results.costs = {"ms a frame": time_ms, "weights (MB)": 0}


@torch.no_grad()
def _estimate_dropout_sigma(predictor: Predictor, predictions: Predictions) -> Tensor:
    """Return the per-axis standard deviation of directions sampled with dropout in the head."""
    network = predictor.network
    inputs = (predictions.features, predictions.labels.head_input, predictions.embedding)
    torch.manual_seed(0)
    for module in network.head.modules():
        module.training = isinstance(module, nn.Dropout)
    directions = [network.predict_ray(*inputs)[..., 2:] for _ in range(_DROPOUT_PASS_COUNT)]
    network.eval()
    _, sigma = losses.combine_ensemble(torch.stack(directions))
    return sigma / math.sqrt(2)


def _build_fusion_table(predictions: Predictions, sigma: Tensor) -> Table:
    mirror = predictions.direction.new_tensor(MIRROR)
    predicted = predictions.direction * mirror
    true = predictions.labels.direction * mirror

    def compute_fused_error_deg(weights: Tensor) -> Tensor:
        weights = (weights / weights.sum(dim=1, keepdim=True))[..., None]
        fused = (weights * predicted).sum(dim=1)
        return losses.compute_angle_deg(fused, (weights * true).sum(dim=1))

    errors_deg = {
        "one eye": predictions.compute_error_deg(),
        "mean of both": compute_fused_error_deg(torch.ones_like(sigma)),
        "inverse variance": compute_fused_error_deg(sigma**-2),
    }
    return {
        name: {"mean error (°)": error.mean().item(), "median error (°)": error.median().item()}
        for name, error in errors_deg.items()
    }
