"""Angular error on real patches of single eyes, without and with the product's calibration."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gazebench.arguments import create_parser
from gazebench.patch_datasets import PatchDataset, load_columbia, load_mpiigaze
from gazebench.tables import format_mean, print_table
from gazecore import CalibrationError, Observation, Screen, calibrate
from gazecore.arrays import Array, Indices
from gazecore.calibration import EyeSelection
from gazecore.estimation import (
    EMBEDDING_SIZE,
    INTEROCULAR_MM,
    MIRROR,
    EyeCameras,
    Model,
    NormalisedEyes,
)
from gazecore.evaluation import compute_worst_error_auroc
from gazecore.geometry import compute_plane_error, normalise_vectors

_CALIBRATION_SAMPLE_COUNT = 9
_FOLD_COUNT = 20

# A patch has no geometry, so it is placed as a right eye on the axis of a camera at the centre of
# a virtual screen. One pixel is one millimetre.
_DISTANCE_MM = 500.0
_SCREEN = Screen(800, 800, size_mm=(800, 800), camera_mm=(400, 400))
_CAMERAS = EyeCameras.from_eye_positions(
    np.array([[0.0, 0.0, _DISTANCE_MM], [INTEROCULAR_MM, 0.0, _DISTANCE_MM]])
)
_PX_PER_DIRECTION = np.array([-_DISTANCE_MM, _DISTANCE_MM])  # the screen faces the camera's way
_FRAME_SIZE_PX = (640, 480)


@dataclass(frozen=True)
class PatchResults:
    """Each patch's errors in degrees and its σ̂."""

    uncalibrated_deg: Array
    calibrated_deg: Array
    offset_deg: Array  # the baseline: a constant offset from the same calibration samples
    sigma: Array
    refused_fraction: float  # of the calibrations; their patches count as uncalibrated


def evaluate_patches(
    model: Model, dataset: PatchDataset, fold_count: int = _FOLD_COUNT
) -> PatchResults:
    """Split each eye's patches into `fold_count` folds, and test each with its own calibration."""
    observations = _observe_patches(model, dataset)
    outputs = [observation.network_output for observation in observations]
    head_inputs = np.array([output.projected_features[0] for output in outputs])
    uncalibrated = model.head.predict(head_inputs, np.zeros(EMBEDDING_SIZE))[:, 2:]
    labels = dataset.directions

    splits = list(_split_folds(dataset.eye_ids, fold_count))
    calibrated = uncalibrated.copy()
    with_offset = uncalibrated.copy()
    refused_count = 0
    for sample_rows, test_rows in splits:
        with_offset[test_rows] += (labels - uncalibrated)[sample_rows].mean(axis=0)
        try:
            calibrated[test_rows] = _predict_calibrated(
                observations, labels, sample_rows, test_rows
            )
        except CalibrationError:
            refused_count += 1
    return PatchResults(
        uncalibrated_deg=_compute_error_deg(uncalibrated, labels),
        calibrated_deg=_compute_error_deg(calibrated, labels),
        offset_deg=_compute_error_deg(with_offset, labels),
        sigma=np.array([output.sigma[0] for output in outputs]),
        refused_fraction=refused_count / len(splits),
    )


def _split_folds(eye_ids: Indices, fold_count: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield random calibration rows of one eye, and a fold of its other rows to test."""
    rng = np.random.default_rng(0)
    for eye_id in np.unique(eye_ids):
        rows = rng.permutation(np.flatnonzero(eye_ids == eye_id))
        for test_rows in np.array_split(rows, fold_count):
            other_rows = np.setdiff1d(rows, test_rows)
            yield rng.choice(other_rows, _CALIBRATION_SAMPLE_COUNT, replace=False), test_rows


def _observe_patches(model: Model, dataset: PatchDataset) -> list[Observation]:
    """The networks take a pair of eyes, so each patch is also used as the left eye."""
    observations = []
    for row, crop in enumerate(dataset.crops):
        head_turn = None if dataset.head_turns is None else dataset.head_turns[row]
        views = NormalisedEyes(
            cameras=_CAMERAS,
            crops=np.stack([crop, crop]),
            head_turn=np.zeros((2, 2)) if head_turn is None else head_turn * MIRROR,
            marks_mm=np.zeros((2, 3, 2)),
            frame_size_px=_FRAME_SIZE_PX,
        )
        observations.append(Observation(views, model.run_inference(views.crops, head_turn), model))
    return observations


def _predict_calibrated(
    observations: list[Observation], labels: Array, sample_rows: Indices, test_rows: Indices
) -> Array:
    """Return the directions of `test_rows`, from a profile that is fitted to `sample_rows`."""
    centre_px = np.divide(_SCREEN.size_px, 2)
    targets_px = centre_px + labels[sample_rows] * _PX_PER_DIRECTION
    samples = [observations[row] for row in sample_rows]
    profile = calibrate(samples, targets_px, _SCREEN, EyeSelection.RIGHT)
    points = [profile.locate(observations[row]) for row in test_rows]
    return ([(point.x, point.y) for point in points] - centre_px) / _PX_PER_DIRECTION


def _compute_error_deg(directions: Array, labels: Array) -> Array:
    rays, label_rays = (
        normalise_vectors(np.insert(values, 2, 1.0, axis=1)) for values in (directions, labels)
    )
    return np.asarray(np.degrees(np.arctan(compute_plane_error(rays, label_rays))))


def _format_results(results: PatchResults, dataset: PatchDataset) -> list[str]:
    mean_direction = dataset.directions.mean(axis=0, keepdims=True)
    return [
        format_mean(results.uncalibrated_deg, dataset.groups),
        format_mean(results.calibrated_deg, dataset.groups),
        format_mean(results.offset_deg, dataset.groups),
        f"{_compute_error_deg(mean_direction, dataset.directions).mean():.1f}",
        f"{compute_worst_error_auroc(results.calibrated_deg, results.sigma):.2f}",
        f"{results.refused_fraction:.1%}",
    ]


def main() -> None:
    """Print a row for each data set."""
    arguments = create_parser(__doc__, columbia="eyes.npz", mpiigaze="p00.npz").parse_args()
    model = Model.load(arguments.model)
    datasets = {
        "Columbia": load_columbia(arguments.columbia),
        "Columbia, with head pose": load_columbia(arguments.columbia, with_head_pose=True),
        "MPIIGaze p00": load_mpiigaze(arguments.mpiigaze),
    }
    header = ["set", "uncalibrated (°)", "9 samples (°)", "offset from 9 (°)", "mean gaze (°)"]
    print_table(
        [*header, "AUROC", "calibrations refused"],
        [
            [name, *_format_results(evaluate_patches(model, dataset), dataset)]
            for name, dataset in datasets.items()
        ],
    )
