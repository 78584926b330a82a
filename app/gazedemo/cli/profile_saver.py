"""Writes the clients' calibrations to the path of `serve --save-profile`."""

from pathlib import Path

from gazecore import Profile
from gazecore.calibration import back_up_learnt_profile
from gazedemo.cli.output_paths import check_profile_output


class ProfileSaver:
    """Saves profiles to `path`, and retains one whose write has failed.

    Without `force` it replaces only its own output, or `loaded_path`, the file of `--profile`:
    any other profile may be another person's. Raises `OutputError` if `path` is not writable.
    """

    def __init__(
        self, path: Path, loaded_path: Path | None, inputs: list[Path | None], force: bool
    ) -> None:
        self._path = path
        self._inputs = inputs
        self._replaced_profile: Profile | None = None
        if loaded_path and path.exists() and path.samefile(loaded_path):
            self._replaced_profile = Profile.load(path)
        self._may_replace = force or self._replaced_profile is not None
        self._unsaved_profile: Profile | None = None
        check_profile_output(path, inputs, self._may_replace)

    def save_profile(self, profile: Profile) -> None:
        """Write `profile`. If that raises `OutputError`, `save_pending_profile` retries it."""
        if replaced := self._replaced_profile:  # the window finds a saved profile by these names
            profile = profile.with_metadata(
                person=replaced.person, screen_name=replaced.screen_name
            )
        self._unsaved_profile = profile
        self.save_pending_profile()

    def save_pending_profile(self) -> None:
        """Write the latest profile, unless it has been written."""
        if self._unsaved_profile is None:
            return
        check_profile_output(self._path, self._inputs, self._may_replace)  # it may exist by now
        if self._replaced_profile and self._path.is_file():
            back_up_learnt_profile(self._path)
        self._unsaved_profile.save(self._path)
        self._unsaved_profile = None
        self._may_replace = True
