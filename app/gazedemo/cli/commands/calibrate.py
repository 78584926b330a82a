"""`gazedemo calibrate`: fits a profile to labelled frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from gazecore import Observation, Tracker
from gazecore.calibration import (
    PROFILE_FORMAT,
    CalibrationData,
    EyeSelection,
    fit_calibration,
    is_readable,
)
from gazecore.recording import LabelledDataset, Recording, label_recording
from gazedemo.cli.labelled_input import (
    LabelledInputOptions,
    list_input_files,
    observe_calibration_frames,
    observe_dataset,
    read_datasets,
)
from gazedemo.cli.output_paths import check_output, check_profile_output


@dataclass(frozen=True)
class Options(LabelledInputOptions):
    """The options of `gazedemo calibrate`."""

    output: Path
    force: bool


def run(options: Options) -> None:
    """Write the profile to `options.output`, and print its held-out error."""
    datasets, screen = read_datasets(options)
    inputs = [*list_input_files(datasets), options.model]
    # Fail early where possible. Whether a profile is regenerable depends on the frames.
    check_output(options.output, inputs, options.force, PROFILE_FORMAT.matches_file)

    with Tracker(options.model) as tracker:
        data = _collect_samples(datasets, tracker)
        input_observations = chain(
            data.observations, _observe_all_recorded_frames(datasets, tracker)
        )
        check_profile_output(options.output, inputs, options.force, input_observations)
    result = fit_calibration(data, screen, EyeSelection(options.eyes or EyeSelection.BOTH))
    result.profile.save(options.output)

    readable_count = sum(map(is_readable, data.observations))
    is_sample = len(data.observations) < sum(len(dataset.targets_px) for dataset in datasets)
    unit = "sampled frames" if is_sample else "frames"
    print(
        f"{options.output}: {readable_count} of {len(data.observations)} {unit} were readable; "
        f"the mean error on held-out targets is {result.mean_error_px:.0f} px "
        f"({result.mean_error_px / screen.diagonal_px:.1%} of the diagonal)"
    )


def _collect_samples(datasets: Sequence[LabelledDataset], tracker: Tracker) -> CalibrationData:
    data = CalibrationData()
    for dataset in datasets:
        data.start_session()
        observations, targets_px = observe_calibration_frames(dataset, tracker)
        for observation, (x, y) in zip(observations, targets_px.tolist(), strict=True):
            data.add_sample(observation, (x, y))
    return data


def _observe_all_recorded_frames(
    datasets: Sequence[LabelledDataset], tracker: Tracker
) -> Iterator[Observation | None]:
    """Yield every labelled frame, even an excluded one: an earlier run may have used any."""
    for dataset in datasets:
        if isinstance(dataset.source, Recording):
            yield from observe_dataset(label_recording(dataset.source, with_excluded=True), tracker)
