"""Reads the labelled directories and screen measurements of `calibrate` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gazecore import Observation, Screen, Tracker
from gazecore.arrays import Array
from gazecore.errors import ConfigError, DatasetError
from gazecore.recording import TARGETS_FILE_NAME, LabelledDataset, read_labelled_dataset
from gazedemo.cli.progress import show_progress


@dataclass(frozen=True)
class LabelledInputOptions:
    """The options that `calibrate` and `evaluate` share."""

    directories: list[Path]
    screen_mm: tuple[float, float] | None
    camera_mm: tuple[float, float] | None
    field_of_view: float | None
    eyes: str | None
    model: Path | None


def read_datasets(options: LabelledInputOptions) -> tuple[list[LabelledDataset], Screen]:
    """Return each directory's data set, and their screen with the options' measurements."""
    datasets = [read_labelled_dataset(directory) for directory in options.directories]
    screen = datasets[0].screen
    for directory, dataset in zip(options.directories, datasets, strict=True):
        if dataset.screen.size_px != screen.size_px:
            raise DatasetError(f"{directory} has another screen size than {options.directories[0]}")
    return datasets, apply_measurements(
        screen, options.screen_mm, options.camera_mm, options.field_of_view
    )


def apply_measurements(
    screen: Screen,
    size_mm: tuple[float, float] | None,
    camera_mm: tuple[float, float] | None,
    field_of_view_deg: float | None,
) -> Screen:
    """Return a copy of `screen` with each measurement that is not None."""
    if field_of_view_deg is None:
        field_of_view_deg = screen.field_of_view_deg
    try:
        return replace(
            screen,
            size_mm=size_mm or screen.size_mm,
            camera_mm=camera_mm or screen.camera_mm,
            field_of_view_deg=field_of_view_deg,
        )
    except ValueError as error:
        raise ConfigError(str(error)) from error


def list_input_files(datasets: Sequence[LabelledDataset]) -> list[Path]:
    """Return the files that `datasets` are read from."""
    return [
        path
        for dataset in datasets
        for path in (*dataset.source.paths, Path(dataset.source.name) / TARGETS_FILE_NAME)
    ]


def observe_dataset(dataset: LabelledDataset, tracker: Tracker) -> list[Observation | None]:
    """Return the observation of each labelled frame, with a progress bar."""
    with show_progress(dataset.source.name) as set_fraction:
        return dataset.observe_frames(tracker, set_fraction)


def observe_calibration_frames(
    dataset: LabelledDataset, tracker: Tracker
) -> tuple[list[Observation | None], Array]:
    """Return `LabelledDataset.observe_for_calibration`, with a progress bar."""
    with show_progress(dataset.source.name) as set_fraction:
        return dataset.observe_for_calibration(tracker, set_fraction)
