"""Compares an ensemble's own σ̂ with a confidence network on it (thesis sections 3.6.1, 3.6.5)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from gazetrain.data.schema import DatasetType
from gazetrain.data.splits import ENSEMBLE_SIZE, Split, create_thesis_split
from gazetrain.experiments.context import (
    ExperimentContext,
    SplitPredictions,
    create_reference_design,
)
from gazetrain.experiments.evaluation import (
    compute_parameter_size_mb,
    evaluate_estimator,
    measure_time_ms,
)
from gazetrain.experiments.reporting.figures import add_method_figures
from gazetrain.experiments.reporting.html_report import Cell, HtmlReport
from gazetrain.experiments.reporting.published import THESIS_MEDIAN_TRUE_SIGMA
from gazetrain.experiments.reporting.results import CONSTANT_METHOD, MethodResults
from gazetrain.experiments.reporting.tables import add_method_tables, format_mean_and_std
from gazetrain.models.losses import combine_ensemble
from gazetrain.models.networks import extract_features
from gazetrain.tasks.inference import Predictions, Predictor

_MVE_METHOD = "MVE on the ensemble"
_PRINTED_METHOD = "ensemble, as printed"
_RESCALED_METHOD = "ensemble, over √2"


def compare_ensemble(context: ExperimentContext) -> HtmlReport:
    """Train the ensemble, and test each way to estimate its error on each split."""
    members, states = zip(*map(context.train_predictor, range(ENSEMBLE_SIZE)), strict=True)
    design = create_reference_design(context.recipe.confidence)
    method_names = (_MVE_METHOD, _PRINTED_METHOD, _RESCALED_METHOD, CONSTANT_METHOD)
    methods = {name: MethodResults() for name in method_names}
    single_tests = []
    ensemble_tests = []
    for index in range(context.recipe.experiment.splits):
        split = create_thesis_split(context.subjects, index)
        member_predictions = [
            _predict_member(context, member, split, keep_inputs=member is members[index])
            for member in members
        ]
        # The confidence network reads one member's features, and learns the ensemble's error.
        (training, _), (validation, _), (test, ensemble_sigma) = (
            _combine_members(group, index) for group in zip(*member_predictions, strict=True)
        )
        task, state = context.train_estimator(
            f"{_MVE_METHOD} {index + 1}",
            members[index],
            SplitPredictions(training, validation, test),
            design,
        )
        evaluate_estimator(methods[_MVE_METHOD], task, state, test)
        error = test.compute_error()
        methods[_PRINTED_METHOD].add_split(error, ensemble_sigma)
        methods[_RESCALED_METHOD].add_split(error, ensemble_sigma / math.sqrt(2))
        methods[CONSTANT_METHOD].add_constant_split(training.compute_error(), error)
        single_tests.append(member_predictions[index].test)
        ensemble_tests.append(test)
    methods[_PRINTED_METHOD].costs = {
        "ms a frame": measure_time_ms(lambda: _predict_first_frame(members[1:], ensemble_tests[0])),
        "weights (MB)": compute_parameter_size_mb(*(member.network for member in members[1:])),
        "training (s)": sum(state.seconds for state in states[1:]),
    }

    report = context.create_report("Confidence network against naive ensemble")
    report.add_paragraph("Equation 3.19 sums both axes, so as printed it is √2 times a per-axis σ̂.")
    rows = {
        "single network": _build_accuracy_row(single_tests),
        "ensemble": _build_accuracy_row(ensemble_tests),
    }
    if context.dataset_type is DatasetType.MPIIGAZE:
        for name, published_sigma in THESIS_MEDIAN_TRUE_SIGMA.items():
            rows[name]["median true σ (thesis)"] = published_sigma
    report.add_table("Gaze prediction", "As table 4.1: over the splits, after calibration.", rows)
    add_method_tables(report, methods, context.dataset_type)
    add_method_figures(report, methods, torch.cat([test.labels.crops for test in ensemble_tests]))
    return report


def _predict_member(
    context: ExperimentContext, member: Predictor, split: Split, keep_inputs: bool
) -> SplitPredictions:
    """Without `keep_inputs`, discard the crops and features, which would exhaust the memory."""
    predictions = context.predict_split(member, split, keep_crops=keep_inputs)
    if keep_inputs:
        return predictions
    return SplitPredictions(*(group._replace(features=torch.empty(0)) for group in predictions))


def _combine_members(
    member_predictions: Sequence[Predictions], index: int
) -> tuple[Predictions, Tensor]:
    """Return member `index`'s predictions with the ensemble's direction, and the ensemble's σ̂."""
    directions = torch.stack([predictions.direction for predictions in member_predictions])
    mean_direction, sigma = combine_ensemble(directions)
    selected = member_predictions[index]
    ray = torch.cat([selected.calibrated_ray[..., :2], mean_direction], dim=-1)
    return selected._replace(calibrated_ray=ray), sigma


def _build_accuracy_row(tests: Sequence[Predictions]) -> dict[str, Cell]:
    median_sigmas = [test.compute_error().median().item() / math.sqrt(2) for test in tests]
    mean_errors_deg = [test.compute_error_deg().mean().item() for test in tests]
    return {
        "median true σ": format_mean_and_std(median_sigmas, 3),
        "mean error (°)": format_mean_and_std(mean_errors_deg, 2),
    }


def _predict_first_frame(members: Sequence[Predictor], predictions: Predictions) -> Tensor:
    frame = predictions.select_frames(slice(1))
    crops = frame.labels.crops.float()
    rays = []
    for member in members:
        features = extract_features(member.network.trunk, crops)
        rays.append(member.network.predict_ray(features, frame.labels.head_input, frame.embedding))
    return torch.stack(rays)
