"""Cross-validates the fine-tuning of the shipped model, under GazeHELL's protocol."""

import numpy as np
import torch

from gazecore.errors import ConfigError
from gazecore.estimation import MIRROR
from gazetrain.data.schema import DatasetType
from gazetrain.experiments.context import ExperimentContext
from gazetrain.experiments.reporting.html_report import HtmlReport
from gazetrain.experiments.reporting.published import GAZEHELL_MEAN_ERRORS_DEG
from gazetrain.experiments.search import apply_gazehell_protocol, list_folds
from gazetrain.models.losses import compute_angle_deg
from gazetrain.tasks.inference import Predictions, predict_subjects
from gazetrain.tasks.prediction import load_shipped_predictor

_TUNED_COLUMN = "fine-tuned, each eye"


def run_fine_tuning(context: ExperimentContext) -> HtmlReport:
    """Test the shipped model on each fold, before and after training on the other subjects."""
    if not context.recipe.network.pretrained:
        raise ConfigError("the fine-tuning experiment needs network.pretrained = true")
    recipe = apply_gazehell_protocol(context.recipe)
    shipped = load_shipped_predictor(recipe.network, context.run_directory.device_context.device)
    table = {}
    for fold in list_folds(context):
        before = predict_subjects(shipped, fold.split.test, recipe)
        after, _ = fold.evaluate_recipe(recipe)
        table[fold.name] = {
            "shipped, each eye": before.compute_error_deg().mean().item(),
            _TUNED_COLUMN: after.compute_error_deg().mean().item(),
            "shipped, both eyes": _compute_binocular_error_deg(before),
            "fine-tuned, both eyes": _compute_binocular_error_deg(after),
        }
    rows = list(table.values())
    table["mean"] = {column: float(np.mean([row[column] for row in rows])) for column in rows[0]}
    if context.dataset_type in (DatasetType.MPIIGAZE, DatasetType.MPIIFACEGAZE):
        *_, untuned_deg, tuned_deg = GAZEHELL_MEAN_ERRORS_DEG[DatasetType.MPIIGAZE]
        table["GazeHELL on MPIIGaze's patches"] = {_TUNED_COLUMN: untuned_deg}
        table["the same, tuned for each test person"] = {_TUNED_COLUMN: tuned_deg}
    context.save_recipe("fine-tuning", context.recipe)

    report = context.create_report("Fine-tuning of the shipped model")
    report.add_table(
        "Mean error in degrees",
        "Without calibration. For both eyes, the two directions are averaged. MPIIGaze's patches "
        "are labelled for each eye, and those of MPIIFaceGaze for the centre of the face.",
        table,
    )
    return report


def _compute_binocular_error_deg(predictions: Predictions) -> float:
    """Return the mean angle between the means of both eyes' predicted and true directions."""
    mirror = torch.tensor(MIRROR, dtype=torch.float32, device=predictions.direction.device)
    predicted = (predictions.direction * mirror).mean(dim=1)
    true = (predictions.labels.direction * mirror).mean(dim=1)
    return compute_angle_deg(predicted, true).mean().item()
