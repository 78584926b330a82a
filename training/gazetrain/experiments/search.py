"""GazeHELL's hyper-parameter search. Trials are ranked on validation subjects, never on test."""

import logging
import math
from dataclasses import dataclass, replace

import optuna
import torch

from gazetrain.data.splits import Split, create_folds
from gazetrain.engine.trainer import DivergenceError, TrainingState
from gazetrain.experiments.context import ExperimentContext
from gazetrain.experiments.reporting.html_report import Cell, HtmlReport, Table
from gazetrain.recipe import Recipe
from gazetrain.tasks.inference import Predictions, Predictor, predict_subjects
from gazetrain.tasks.prediction import train_prediction_network

logger = logging.getLogger(__name__)

_LEARNING_RATE_RANGE = (1e-5, 1e-2)
_SEARCH_SPACE = {
    "batch": (32, 64, 128, 256, 512),
    "embedding size": (16, 32, 64, 128),
    "patch": (2, 3, 4, 6, 12),
    "max frequency": (2, 4, 6, 8, 10),
    "bands": (2, 4, 6, 8, 10),
}
_NARROW_SEARCH_SPACE = {
    **_SEARCH_SPACE,
    "batch": (32, 64),
    "embedding size": (16, 32),
    "patch": (6, 12),
}
_MAX_FILE_NAME_LENGTH = 60


@dataclass(frozen=True)
class SearchTrial:
    """One recipe and its validation error, which is infinite if training failed."""

    recipe: Recipe
    validation_error_deg: float

    def build_row(self) -> dict[str, Cell]:
        """Return the searched values and the error, as a table row."""
        return {
            "rate": self.recipe.prediction.rate,
            "batch": self.recipe.prediction.batch,
            "embedding size": self.recipe.network.width,
            "patch": self.recipe.network.patch,
            "max frequency": round(self.recipe.loss.max_frequency),
            "bands": self.recipe.loss.bands,
            "validation error (°)": self.validation_error_deg,
        }


@dataclass(frozen=True)
class Fold:
    """One cross-validation fold, which is trained and tested without calibration as in GazeHELL."""

    context: ExperimentContext
    name: str
    split: Split

    @property
    def file_name(self) -> str:
        """`name` without punctuation. It may be a subject's name, and so a path."""
        text = "".join(character if character.isalnum() else " " for character in self.name)
        return text[-_MAX_FILE_NAME_LENGTH:].strip()

    def evaluate_recipe(self, recipe: Recipe) -> tuple[Predictions, TrainingState]:
        """Train `recipe`, and return its predictions for the test subjects."""
        predictor, state = self._train_recipe(recipe)
        predictions = predict_subjects(
            predictor, self.split.test, apply_gazehell_protocol(recipe), keep_crops=True
        )
        return predictions, state

    def search_recipes(self, base: Recipe) -> list[SearchTrial]:
        """Return the trials of `base` and of Optuna's suggestions, with the lowest error first."""
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        seed = base.seed + sum(self.name.encode(errors="replace"))
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        trials = [SearchTrial(base, self._train_recipe(base)[1].best_value)]
        while len(trials) < base.experiment.trials:
            optuna_trial = study.ask()
            recipe = _suggest_recipe(optuna_trial, base)
            try:
                error_deg = self._train_recipe(recipe)[1].best_value
            except (DivergenceError, torch.OutOfMemoryError) as error:
                logger.debug("trial %d failed: %s", len(trials), error)
                error_deg = math.inf
            study.tell(optuna_trial, error_deg)
            trials.append(SearchTrial(recipe, error_deg))
        return sorted(trials, key=lambda trial: trial.validation_error_deg)

    def _train_recipe(self, recipe: Recipe) -> tuple[Predictor, TrainingState]:
        return train_prediction_network(
            self.split, apply_gazehell_protocol(recipe), self.context.run_directory, self.file_name
        )


def list_folds(context: ExperimentContext) -> list[Fold]:
    """Return the folds that the recipe's `experiment.folds` selects."""
    splits = create_folds(context.subjects, context.recipe.experiment.folds)
    return [Fold(context, name, split) for name, split in splits.items()]


def add_hyperparameter_table(report: HtmlReport, best_rows: Table) -> None:
    """Add the table of each fold's best trial."""
    report.add_table("Chosen hyper-parameters", "As GazeHELL's tables 2 and 4.", best_rows)


def run_search(context: ExperimentContext) -> HtmlReport:
    """Search each fold, and test its best recipe against the configured one."""
    best_rows = {}
    trial_rows = {}
    for fold in list_folds(context):
        trials = fold.search_recipes(context.recipe)
        best_trial = trials[0]
        before, _ = fold.evaluate_recipe(context.recipe)
        after, _ = fold.evaluate_recipe(best_trial.recipe)
        best_rows[fold.name] = best_trial.build_row() | {
            "test before (°)": before.compute_error_deg().mean().item(),
            "test after (°)": after.compute_error_deg().mean().item(),
        }
        for rank, trial in enumerate(trials, start=1):
            trial_rows[f"{fold.name}, rank {rank}"] = trial.build_row()
        context.save_recipe(f"best for {fold.file_name}", best_trial.recipe)
    report = context.create_report("Hyper-parameter search")
    add_hyperparameter_table(report, best_rows)
    report.add_table("Every trial", "The recipe as it was given is one of them.", trial_rows)
    return report


def apply_gazehell_protocol(recipe: Recipe) -> Recipe:
    """Disable the person embedding, and select the epoch by validation."""
    return replace(
        recipe,
        network=replace(recipe.network, person_embedding=False),
        prediction=replace(recipe.prediction, patience=recipe.prediction.patience or 10**6),
    )


def _suggest_recipe(trial: optuna.Trial, base: Recipe) -> Recipe:
    search_space = _NARROW_SEARCH_SPACE if base.experiment.narrow_search else _SEARCH_SPACE
    learning_rate = trial.suggest_float("rate", *_LEARNING_RATE_RANGE, log=True)
    values = {
        name: trial.suggest_categorical(name, choices) for name, choices in search_space.items()
    }
    return replace(
        base,
        network=replace(base.network, width=values["embedding size"], patch=values["patch"]),
        loss=replace(
            base.loss, max_frequency=float(values["max frequency"]), bands=values["bands"]
        ),
        prediction=replace(base.prediction, rate=learning_rate, batch=values["batch"]),
    )
