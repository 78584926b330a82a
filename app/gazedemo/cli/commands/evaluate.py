"""`gazedemo evaluate`: measures accuracy, precision and the quality of σ̂ on labelled frames."""

from dataclasses import dataclass, replace
from pathlib import Path

from gazecore import CalibrationError, Profile, Screen, Tracker
from gazecore.calibration import EyeSelection, Setup, load_profile
from gazecore.evaluation import (
    GazePredictions,
    create_report,
    cross_validate_targets,
    evaluate_profile,
    format_report,
)
from gazecore.recording import LabelledDataset
from gazecore.storage import atomic_write, make_directory
from gazedemo.cli.labelled_input import (
    LabelledInputOptions,
    apply_measurements,
    observe_dataset,
    read_datasets,
)
from gazedemo.cli.output_paths import check_output

_REPORT_FILE_NAME = "report.json"
_PLOTS_FILE_NAME = "plots.png"
_CROSS_VALIDATION_PROTOCOL = "held-out targets in each folder"  # a stored value of report.json


@dataclass(frozen=True)
class Options(LabelledInputOptions):
    """The options of `gazedemo evaluate`."""

    profile: str | None
    output: Path | None
    force: bool
    json: bool


def run(options: Options) -> None:
    """Print the report, and write it with its plots to `options.output` if that is set."""
    datasets, screen = read_datasets(options)
    profile = None
    if options.profile is not None:
        profile = _adapt_profile(load_profile(options.profile), screen, options.eyes)
        screen = profile.screen
    if options.output:
        _prepare_output_directory(options.output, options.force)

    eyes = EyeSelection(options.eyes or EyeSelection.BOTH)
    with Tracker(options.model) as tracker:
        predictions = GazePredictions.concatenate(
            [_predict_dataset(dataset, tracker, profile, screen, eyes) for dataset in datasets]
        )
    protocol = f"profile {options.profile}" if profile else _CROSS_VALIDATION_PROTOCOL
    report = create_report(predictions, screen, protocol, tracker.model.hash)
    if options.output:
        from gazecore.evaluation.plots import save_plots  # Matplotlib is slow to import

        with atomic_write(options.output / _REPORT_FILE_NAME) as file:
            file.write(report.to_json().encode())
        save_plots(predictions, screen, options.output / _PLOTS_FILE_NAME)
    print(report.to_json() if options.json else format_report(report))


def _adapt_profile(profile: Profile, screen: Screen, eyes: str | None) -> Profile:
    """Return `profile` with `screen`'s measurements and `eyes`, if it applies to that screen."""
    profile.check_setup(Setup(screen_size_px=screen.size_px))
    measured_screen = apply_measurements(
        profile.screen, screen.size_mm, screen.camera_mm, screen.field_of_view_deg
    )
    return replace(profile, screen=measured_screen).with_eyes(EyeSelection(eyes or profile.eyes))


def _prepare_output_directory(directory: Path, force: bool) -> None:
    make_directory(directory)
    report_path = directory / _REPORT_FILE_NAME
    has_earlier_report = report_path.is_file() and b'"model_hash"' in report_path.read_bytes()
    for name in (_REPORT_FILE_NAME, _PLOTS_FILE_NAME):
        check_output(directory / name, [], force or has_earlier_report)


def _predict_dataset(
    dataset: LabelledDataset,
    tracker: Tracker,
    profile: Profile | None,
    screen: Screen,
    eyes: EyeSelection,
) -> GazePredictions:
    observations = observe_dataset(dataset, tracker)
    if profile:
        return evaluate_profile(profile, observations, dataset.targets_px)
    try:
        return cross_validate_targets(observations, dataset.targets_px, screen, eyes)
    except CalibrationError as error:
        raise CalibrationError(f"{dataset.source.name}, with a target held out: {error}") from error
