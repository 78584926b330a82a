"""`gazedemo export`: converts a recording or a track table to BIDS, CSV or Parquet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gazecore import Sample, SourceError, Tracker, calibrate
from gazecore.calibration import Setup, find_profile, load_profile
from gazecore.errors import ConfigError, OutputError
from gazecore.export import (
    GazeTable,
    get_bids_paths,
    replay_stored_profiles,
    write_bids,
    write_csv,
    write_parquet,
)
from gazecore.processing import Pipeline
from gazecore.recording import Recording, is_recording, label_recording
from gazedemo.cli.labelled_input import observe_calibration_frames
from gazedemo.cli.notices import NoticePrinter
from gazedemo.cli.output_paths import check_output
from gazedemo.cli.progress import show_frame_progress

_TABLE_WRITERS = {"csv": write_csv, "parquet": write_parquet}
_DEFAULT_SUBJECT = "01"


@dataclass(frozen=True)
class Options:
    """The options of `gazedemo export`."""

    source: Path
    output: Path
    force: bool
    format: str | None
    subject: str | None
    task: str
    screen_mm: tuple[float, float] | None
    profile: str | None
    model: Path | None


def run(options: Options) -> None:
    """Export the source in the format that `--format` or the output's suffix selects."""
    recording = _open_recording(options)
    format_name = options.format or options.output.suffix.lower().lstrip(".") or "bids"
    if format_name == "bids":
        table = _export_bids(recording, options)
    elif format_name in _TABLE_WRITERS:
        source_paths = recording.paths if recording else [options.source]
        profile_path = find_profile(options.profile) if options.profile else None
        check_output(options.output, [*source_paths, profile_path, options.model], options.force)
        table = _build_table(recording, options)
        _TABLE_WRITERS[format_name](table, options.output)
    else:
        raise ConfigError(f"{options.output} ends in neither .csv nor .parquet: give --format")
    print(
        f"{options.output}: {len(table.rows)} frames, {len(table.fixations)} fixations, "
        f"{len(table.blinks)} blinks"
    )


def _open_recording(options: Options) -> Recording | None:
    """Return the source as a recording, or None if it is a track table."""
    if is_recording(options.source):
        return Recording(options.source)
    if options.source.is_dir():
        raise SourceError(f"{options.source} is not a recording, nor a table from `gazedemo track`")
    if options.profile:
        raise ConfigError(f"--profile needs a recording: {options.source} has its points already")
    return None


def _export_bids(recording: Recording | None, options: Options) -> GazeTable:
    participant = recording.header.participant if recording else ""
    participant_label = "".join(char for char in participant if char.isascii() and char.isalnum())
    subject = options.subject or participant_label or _DEFAULT_SUBJECT
    for path in get_bids_paths(options.output, subject, options.task):
        if path.exists() and not options.force:
            raise OutputError(f"{path} exists: give another --subject or --task, or add --force")
    table = _build_table(recording, options)
    is_served = recording is not None and recording.served_confidence is not None
    has_served_confidence = is_served and not options.profile
    write_bids(
        table, options.output, subject, options.task, options.screen_mm, has_served_confidence
    )
    return table


def _build_table(recording: Recording | None, options: Options) -> GazeTable:
    if recording is None:
        return GazeTable.read_track_csv(options.source)
    notices = NoticePrinter()
    events = recording.read_events()
    with Tracker(options.model) as tracker:
        replay = map(notices.report_sample, _replay_recording(recording, tracker, options.profile))
        with show_frame_progress(replay, recording.name, len(recording.times_s)) as samples:
            return GazeTable.from_samples(recording.directory, samples, events)


def _replay_recording(
    recording: Recording, tracker: Tracker, profile_name: str | None
) -> Iterator[Sample]:
    """Use `profile_name`, else the stored profiles, else a calibration on the stored targets."""
    if profile_name:
        profile = load_profile(profile_name)
        profile.check_setup(Setup(recording.header.screen.size_px))
    elif spans := recording.read_profile_spans():
        return replay_stored_profiles(recording, spans, tracker)
    else:
        dataset = label_recording(recording)
        profile = calibrate(*observe_calibration_frames(dataset, tracker), dataset.screen)
    return Pipeline(tracker, profile).process_file(recording.frames())
