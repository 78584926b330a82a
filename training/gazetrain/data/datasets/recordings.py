"""Reads the app's recordings, and labelled stills."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from gazecore import CalibrationError, Observation, Profile, Screen, Tracker, calibrate
from gazecore.arrays import Array
from gazecore.calibration import is_readable
from gazecore.errors import DatasetError
from gazecore.estimation import Model, NormalisedEyes
from gazecore.recording import LabelledDataset, Recording, read_labelled_dataset
from gazetrain.data.schema import (
    CROP_MARGIN_PX,
    HEAD_TURN_BIAS,
    DatasetType,
    Samples,
    Subject,
    create_samples,
    label_gaze,
    label_screen,
)

_CROP_PADDING_PX = ((0, 0), (CROP_MARGIN_PX, CROP_MARGIN_PX), (CROP_MARGIN_PX, CROP_MARGIN_PX))


def read_recordings(directories: Iterable[Path]) -> Iterator[Subject]:
    """Yield a chunk for each of `directories`."""
    for directory in directories:
        dataset = read_labelled_dataset(directory)
        with Tracker() as tracker:
            observations = dataset.observe_frames(tracker)
        try:
            samples = convert_observations(observations, dataset.targets_px, dataset.screen)
        except CalibrationError as error:
            raise DatasetError(f"{directory}: {error}") from error
        yield Subject(get_subject_name(dataset), DatasetType.RECORDING, samples)


def get_subject_name(dataset: LabelledDataset) -> str:
    """Return the participant code, or the path of stills.

    Recordings without a code may all show one person, so they share a name.
    """
    if isinstance(dataset.source, Recording):
        return dataset.source.header.participant.casefold() or "unnamed participant"
    return str(Path(dataset.source.name).resolve())


def convert_observations(
    observations: Sequence[Observation | None], targets_px: Array, screen: Screen
) -> Samples:
    """Return the readable `observations` as samples, labelled through a fitted screen pose."""
    profile = calibrate(observations, targets_px, screen)
    readable = [
        (observation, target_px)
        for observation, target_px in zip(observations, targets_px, strict=True)
        if observation and is_readable(observation)
    ]
    views = [observation.views for observation, _ in readable]
    readable_targets_px = np.array([target_px for _, target_px in readable])
    return convert_views(views, readable_targets_px, profile, readable[0][0].model)


def convert_views(
    all_views: Sequence[NormalisedEyes], targets_px: Array, profile: Profile, model: Model
) -> Samples:
    """Return `all_views` as samples, labelled through the screen pose of `profile` and `model`."""
    screen = profile.screen
    fit = profile.fit(model)
    corners_px = np.array([(0, 0), (screen.width_px, 0), (0, screen.height_px)])
    corners_mm = fit.to_camera_space_mm(corners_px)
    samples = create_samples(len(all_views))
    for index, (views, target_px) in enumerate(zip(all_views, targets_px, strict=True)):
        cameras = views.cameras
        if screen.field_of_view_deg:
            cameras = cameras.with_field_of_view(screen.field_of_view_deg)
        sample = samples[index, ...]
        sample["crops"] = np.pad(views.crops, _CROP_PADDING_PX, "edge")
        sample["head_turn"] = views.head_turn - HEAD_TURN_BIAS
        label_gaze(sample, cameras, cameras.eyes_mm, fit.to_camera_space_mm(target_px[None]))
        label_screen(sample, cameras, corners_mm)
    return samples
