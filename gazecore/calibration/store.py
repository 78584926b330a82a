"""The user's saved profiles: one file for each person, camera and screen."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gazecore.calibration.profile import Profile
from gazecore.errors import ProfileError
from gazecore.storage import (
    atomic_write,
    find_unique_path,
    get_profiles_directory,
    make_directory,
    translate_write_errors,
)

logger = logging.getLogger(__name__)

PROFILE_SUFFIX = ".gazeprofile"


def find_profile(name_or_path: str) -> Path:
    """Return the path of a profile file, or else of the saved profile with that name."""
    path = Path(name_or_path)
    if path.name != name_or_path or path.is_file():
        return path
    directory = get_profiles_directory()
    saved_path = directory / f"{name_or_path}{PROFILE_SUFFIX}"
    if saved_path.is_file():
        return saved_path
    if not path.exists():
        raise ProfileError(f"no profile {name_or_path}, as a file or in {directory}")
    return path


def load_profile(name_or_path: str) -> Profile:
    """Load the profile that `find_profile` resolves `name_or_path` to."""
    return Profile.load(find_profile(name_or_path))


def read_saved_profiles() -> tuple[dict[Path, Profile], list[ProfileError]]:
    """Return the readable saved profiles by path, and an error for each unreadable one."""
    profiles = {}
    errors = []
    for path in filter(Path.is_file, sorted(get_profiles_directory().glob(f"*{PROFILE_SUFFIX}"))):
        try:
            profiles[path] = Profile.load(path)
        except ProfileError as error:
            errors.append(error)
    return profiles, errors


def find_saved_profile(
    person: str, camera_name: str, screen_name: str, profiles: Mapping[Path, Profile] | None = None
) -> Path | None:
    """Return the path of the profile of `person` for this camera and screen, or None.

    An empty `person` matches nothing, because two anonymous profiles may be of different people.
    `profiles` is the result of `read_saved_profiles`, if the caller has it already.
    """
    if not person:
        return None
    expected_names = (person, camera_name, screen_name)
    if profiles is None:
        profiles, _ = read_saved_profiles()
    for path, profile in profiles.items():
        if (profile.person, profile.camera_name, profile.screen_name) == expected_names:
            return path
    return None


def save_profile(profile: Profile, file_stem: str = "") -> Path:
    """Save `profile` and return its path.

    It replaces only the file that `find_saved_profile` returns. A new file is named after
    `file_stem`, or else after the person.
    """
    directory = get_profiles_directory()
    make_directory(directory)
    # Without the lock, two instances could choose the same unused file name.
    with _lock_directory(directory):
        path = find_saved_profile(profile.person, profile.camera_name, profile.screen_name)
        if path is None:
            path = find_unique_path(directory, file_stem or profile.person, PROFILE_SUFFIX)
        else:
            back_up_learnt_profile(path)
        profile.save(path)
    logger.info("saved the profile %s", path)
    return path


def update_saved_profile(
    path: Path, transform: Callable[[Profile], Profile | None]
) -> Profile | None:
    """Replace the profile at `path` with `transform(profile)` unless that is None, and return it.

    `transform` runs without the lock, as it may take seconds. Raises `ProfileError` and writes
    nothing if the file is replaced or deleted in that time.
    """
    version = _get_file_version(path)
    updated = transform(Profile.load(path))
    if updated is None:
        return None
    with _lock_directory(path.parent):
        if _get_file_version(path) != version:
            raise ProfileError(f"{path} was replaced or deleted during its update")
        updated.save(path)
    logger.info("updated the profile %s", path)
    return updated


def back_up_learnt_profile(path: Path) -> None:
    """Copy the profile at `path`, which is about to be replaced, if it has several sessions."""
    if len(Profile.load(path).sessions) < 2:
        return
    directory = _get_backup_directory(path)
    make_directory(directory)
    with atomic_write(find_unique_path(directory, path.stem, PROFILE_SUFFIX)) as file:
        file.write(path.read_bytes())


def list_profile_backups(path: Path) -> list[Path]:
    """Return the copies that `back_up_learnt_profile` has made of `path`."""
    return sorted(_get_backup_directory(path).glob(f"*{PROFILE_SUFFIX}"))


def delete_saved_profile(path: Path) -> None:
    """Delete the profile at `path` and its backups. No concurrent update writes it again."""
    with _lock_directory(path.parent):
        for file_path in (path, *list_profile_backups(path)):
            file_path.unlink()


def _get_backup_directory(path: Path) -> Path:
    return get_profiles_directory() / "replaced" / path.stem


@contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:
    from filelock import FileLock  # slow to import, and a launch only reads

    with translate_write_errors(directory), FileLock(directory / ".lock"):
        yield


def _get_file_version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
