"""GazeHELL's seven-column ablation."""

import math
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor

from gazecore.arrays import Array
from gazetrain.data.schema import DatasetType
from gazetrain.experiments.context import ExperimentContext
from gazetrain.experiments.reporting.figures import plot_heatmaps, plot_training_curves
from gazetrain.experiments.reporting.html_report import HtmlReport, Table
from gazetrain.experiments.reporting.published import GAZEHELL_MEAN_ERRORS_DEG
from gazetrain.experiments.search import add_hyperparameter_table, list_folds
from gazetrain.models import losses
from gazetrain.recipe import BackboneName, LossTerm, Recipe
from gazetrain.tasks.inference import Predictions

_WEIGHTED_COLUMN = "Auxiliary Weights"
_TUNED_COLUMN = "HParams Tuning"
_HEATMAP_EXAMPLE_COUNT = 8


def run_ablation(context: ExperimentContext) -> HtmlReport:
    """Train and test each column on each fold."""
    recipes = _create_column_recipes(context.recipe)
    errors_deg = {}
    best_rows = {}
    for fold in list_folds(context):
        results = {name: fold.evaluate_recipe(recipe) for name, recipe in recipes.items()}
        best_trial = fold.search_recipes(recipes[_WEIGHTED_COLUMN])[0]
        results[_TUNED_COLUMN] = fold.evaluate_recipe(best_trial.recipe)
        best_rows[fold.name] = best_trial.build_row()
        errors_deg[fold.name] = {
            name: predictions.compute_error_deg().mean().item()
            for name, (predictions, _) in results.items()
        }
        true = results[_TUNED_COLUMN][0].labels.direction
        baseline_error_deg = losses.compute_angle_deg(true.mean(dim=(0, 1)), true)
        errors_deg[fold.name]["mean gaze"] = baseline_error_deg.mean().item()
    for name, recipe in recipes.items():
        context.save_recipe(name, recipe)

    report = context.create_report("GazeHELL ablation")
    report.add_table(
        "Mean error in degrees",
        "As GazeHELL's tables 1 and 3, for each eye and without calibration. The paper tunes for "
        "each test person, and we tune on validation people. The last column ignores the image.",
        _build_error_table(errors_deg, context.dataset_type),
    )
    add_hyperparameter_table(report, best_rows)
    predictions, state = results[_WEIGHTED_COLUMN]  # of the last fold
    heatmaps = _plot_example_heatmaps(predictions, context.recipe.loss.heatmap_spread)
    report.add_figure("Heat maps", f"As its figure 1, for {fold.name}.", heatmaps)
    history = {
        name: points
        for name, points in state.history.items()
        if name.startswith(("weight", "loss"))
    }
    report.add_figure(
        "Loss weights", f"As its figures 5 and 6, for {fold.name}.", plot_training_curves(history)
    )
    return report


def _create_column_recipes(base: Recipe) -> dict[str, Recipe]:
    def create_recipe(
        backbone: BackboneName, *terms: LossTerm, learned_weights: bool = False
    ) -> Recipe:
        loss = replace(base.loss, terms=terms, learned_weights=learned_weights)
        return replace(base, network=replace(base.network, backbone=backbone), loss=loss)

    all_terms: tuple[LossTerm, ...] = ("l2", "reconstruction", "heatmap", "fourier")
    return {
        "Base ViT": create_recipe("vit", "l2"),
        "Base ViT-Conv": create_recipe("hybrid", "l2", "reconstruction"),
        "Loss HM": create_recipe("hybrid", "l2", "reconstruction", "heatmap"),
        "Loss Fourier": create_recipe("hybrid", "l2", "reconstruction", "fourier"),
        "Loss Combined": create_recipe("hybrid", *all_terms),
        _WEIGHTED_COLUMN: create_recipe("hybrid", *all_terms, learned_weights=True),
    }


def _build_error_table(
    errors_deg: dict[str, dict[str, float]], dataset_type: DatasetType | None
) -> Table:
    rows = list(errors_deg.values())
    means = {column: float(np.mean([row[column] for row in rows])) for column in rows[0]}
    table = {**errors_deg, "mean": means}
    if dataset_type in GAZEHELL_MEAN_ERRORS_DEG:
        published = GAZEHELL_MEAN_ERRORS_DEG[dataset_type]
        table["mean in the paper"] = dict(zip(means, published, strict=False))
    return table


def _plot_example_heatmaps(predictions: Predictions, heatmap_std: float) -> Figure:
    stride = math.ceil(len(predictions.features) / _HEATMAP_EXAMPLE_COUNT)
    examples = predictions.select_frames(slice(None, None, stride))

    def render_right_eye_heatmaps(direction: Tensor) -> Array:
        angles_rad = losses.convert_direction_to_angles(direction[:, 0])
        return losses.render_heatmap(angles_rad, heatmap_std).cpu().numpy()

    return plot_heatmaps(
        examples.labels.crops[:, 0].cpu().numpy(),
        render_right_eye_heatmaps(examples.labels.direction),
        render_right_eye_heatmaps(examples.direction),
    )
