"""Decides whether a command may write to a path."""

from collections.abc import Callable, Iterable
from pathlib import Path

from gazecore import Observation, Profile, ProfileError
from gazecore.errors import OutputError


def check_output(
    output: Path,
    inputs: Iterable[Path | None],
    force: bool,
    is_earlier_result: Callable[[Path], bool] = lambda path: False,
) -> None:
    """Raise `OutputError` unless `output` may be written.

    One of `inputs` is never replaced. Another non-empty file is replaced only with `force`, or if
    `is_earlier_result(output)` shows that it can be regenerated.
    """
    if output.is_dir():
        raise OutputError(f"cannot write {output}: it is a directory")
    if not output.parent.is_dir():
        raise OutputError(f"cannot write {output}: there is no directory {output.parent}")
    if not output.is_file():
        return
    if any(path and path.exists() and output.samefile(path) for path in inputs):
        raise OutputError(f"cannot write {output}: it is one of the inputs")
    if output.stat().st_size and not (force or is_earlier_result(output)):
        raise OutputError(f"{output} exists: choose another name, or add --force to replace it")


def check_profile_output(
    output: Path,
    inputs: Iterable[Path | None],
    force: bool,
    observations: Iterable[Observation | None] = (),
) -> None:
    """Raise `OutputError` unless a profile may be written to `output`, as `check_output` does.

    `observations` are the frames of the command's input files. Without `force`, a profile is
    replaced only if it can be regenerated from them, so a live calibration replaces none.
    """
    check_output(output, inputs, force, lambda path: _is_regenerable_profile(path, observations))


def _is_regenerable_profile(path: Path, observations: Iterable[Observation | None]) -> bool:
    """Return whether the profile at `path` has no names, and only eye crops of `observations`."""
    try:
        profile = Profile.load(path)
    except ProfileError:
        return False
    has_names = profile.person or profile.camera_name or profile.screen_name
    if has_names or profile.recentring_frame_count:
        return False
    missing_crops = {views.crops.tobytes() for views in profile.views}
    for observation in filter(None, observations):
        missing_crops.discard(observation.views.crops.tobytes())
        if not missing_crops:
            return True
    return False
