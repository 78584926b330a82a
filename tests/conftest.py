"""Fixtures for all tests."""

import os
from pathlib import Path

import hypothesis
import pytest

from gazecore import Tracker, calibrate
from gazedemo.demo import SimulatedUser
from helpers.samples import CALIBRATION_POINTS, SCREEN, to_pixels, write_stills

_DEFAULT_DATA_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def disable_session_bus():
    """Keep every test away from the developer's D-Bus session and its accessibility tree."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
        yield


@pytest.fixture(autouse=True)
def user_directory(tmp_path, monkeypatch):
    """A temporary directory in place of the developer's profiles, settings and log."""
    directory = tmp_path / "home"
    monkeypatch.setenv("GAZEDEMO_HOME", str(directory))
    return directory


@pytest.fixture(scope="session")
def shared_data():
    """The directory of real faces and the head model, which are not redistributed."""
    directory = Path(os.environ.get("GAZEDEMO_TEST_DATA", _DEFAULT_DATA_DIRECTORY))
    if not directory.is_dir():
        pytest.skip(f"needs real faces or the head model in {directory} (GAZEDEMO_TEST_DATA)")
    return directory


@pytest.fixture(scope="session")
def grid_directory():
    """The unpacked webcam grid, as PERSON/SESSION/targets.csv."""
    if not (name := os.environ.get("GAZEDEMO_TEST_GRID")):
        pytest.skip(
            "needs the unpacked webcam grid, which is not redistributed: GAZEDEMO_TEST_GRID"
        )
    return Path(name)


@pytest.fixture(scope="session")
def tracker():
    with Tracker() as tracker:
        yield tracker


@pytest.fixture(scope="session")
def user():
    return SimulatedUser()


@pytest.fixture(scope="session")
def grid_observations(tracker, user):
    """An observation of the simulated user at each of `CALIBRATION_POINTS`."""
    return [tracker.observe(user.render_frame(position)) for position in CALIBRATION_POINTS]


@pytest.fixture(scope="session")
def profile(grid_observations):
    return calibrate(grid_observations, to_pixels(CALIBRATION_POINTS), SCREEN)


@pytest.fixture
def stills(tmp_path, user):
    """Labelled stills of the simulated user, in a directory with a non-ASCII name."""
    return write_stills(tmp_path / "Müller 视线", user)
