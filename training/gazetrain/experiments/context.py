"""The data, recipe and run directory of an experiment, and the steps that experiments share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from gazecore.storage import atomic_write, make_directory
from gazetrain.data.schema import DatasetType, Subject, count_frames
from gazetrain.data.splits import Split, check_disjoint, create_thesis_split
from gazetrain.engine.run_directory import RunDirectory
from gazetrain.engine.trainer import TrainingState
from gazetrain.experiments.reporting.html_report import HtmlReport
from gazetrain.recipe import ConfidenceConfig, Recipe
from gazetrain.recipe_file import format_recipe
from gazetrain.tasks.confidence import ConfidenceTask, train_confidence_network
from gazetrain.tasks.inference import Predictions, Predictor, predict_subjects
from gazetrain.tasks.prediction import train_prediction_network


class SplitPredictions(NamedTuple):
    """Predictions for the confidence network's three groups of subjects."""

    training: Predictions
    validation: Predictions
    test: Predictions


@dataclass(frozen=True)
class ExperimentContext:
    """The inputs of an experiment."""

    subjects: Sequence[Subject]
    recipe: Recipe
    run_directory: RunDirectory

    @property
    def dataset_types(self) -> list[DatasetType]:
        """The distinct data set types, in the order of `subjects`."""
        return list(dict.fromkeys(subject.dataset_type for subject in self.subjects))

    @property
    def dataset_type(self) -> DatasetType | None:
        """The type of all subjects, or None for a mixture."""
        first, *others = self.dataset_types
        return None if others else first

    def create_report(self, title: str) -> HtmlReport:
        """Return a report that starts with the data and the recipe."""
        names = ", ".join(dataset_type.value for dataset_type in self.dataset_types)
        introduction = (
            f"Data: {names}; {len(self.subjects)} people and {count_frames(self.subjects)} frames "
            "of two eyes. Every figure is for people whom no network was trained on or chosen by."
        )
        if DatasetType.RENDER in self.dataset_types:
            introduction += " Renders are not real faces."
        return HtmlReport(title, introduction, format_recipe(self.recipe))

    def save_recipe(self, name: str, recipe: Recipe) -> None:
        """Write `recipe` to the recipes directory, for `gazedemo train --config`."""
        if not self.run_directory.device_context.is_main_process:
            return
        directory = self.run_directory.path / "recipes"
        make_directory(directory)
        with atomic_write(directory / f"{name.replace(',', '')}.toml") as file:
            file.write(format_recipe(recipe).encode())

    def train_predictor(self, split_index: int) -> tuple[Predictor, TrainingState]:
        """Train the prediction network of one of the thesis's splits, with a seed of its own."""
        return train_prediction_network(
            create_thesis_split(self.subjects, split_index),
            replace(self.recipe, seed=self.recipe.seed + split_index),
            self.run_directory,
            f"prediction {split_index + 1}",
        )

    def predict_split(
        self, predictor: Predictor, split: Split, keep_crops: bool = True
    ) -> SplitPredictions:
        """Run `predictor` on the groups of `split` that are held out from prediction."""
        groups = (split.confidence, split.confidence_validation, split.test)
        check_disjoint({"prediction": predictor.subjects, "confidence": list(chain(*groups))})
        predictions = (
            predict_subjects(predictor, group, self.recipe, keep_crops=keep_crops)
            for group in groups
        )
        return SplitPredictions(*predictions)

    def train_estimator(
        self,
        name: str,
        predictor: Predictor,
        predictions: SplitPredictions,
        design: ConfidenceConfig,
    ) -> tuple[ConfidenceTask, TrainingState]:
        """Train a confidence network without the closed-eye loss, which the thesis lacks."""
        recipe = replace(self.recipe, confidence=replace(design, closed_weight=0.0))
        training, validation, _ = predictions
        return train_confidence_network(
            predictor, training, validation, recipe, self.run_directory, name
        )


def create_reference_design(config: ConfidenceConfig) -> ConfidenceConfig:
    """Return the schedule of `config` with the design that the thesis proposes."""
    return replace(
        config, error_model="plane", architecture="connected", loss="nll", extra_input="none"
    )
