import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gazecore import DwellConfig, Screen
from gazecore.calibration import EyeSelection
from gazecore.errors import FormatVersionError
from gazedemo import settings as schema
from gazedemo.settings import Settings, Theme
from helpers.samples import STORED_DIRECTORY

FORMAT_1_TEXT = (STORED_DIRECTORY / "1" / "settings.ini").read_text("utf-8")
NAMES = ["Lab #2", "Smith; John", "Room # 4", '"Bob"', "O'Neil", 'Ann "Annie" ; B', "a = b", "#1"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.ini"


def load_text(path, text):
    path.write_text(text, "utf-8")
    return Settings(path)


@pytest.mark.parametrize(
    "data",
    [
        FORMAT_1_TEXT.encode(),
        FORMAT_1_TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        FORMAT_1_TEXT.encode("utf-16"),
        f"My settings\n\n[General]\n# theme = Dark\n{FORMAT_1_TEXT.upper()}".encode(),
        FORMAT_1_TEXT.replace("\n", "  ; a comment\n").encode(),
        FORMAT_1_TEXT.replace("= ", '= "').replace("\n", '"\n').encode(),
    ],
    ids=["original", "crlf_bom", "utf16", "title_uppercase", "comments", "quotes"],
)
def test_format_1_is_read_completely(path, data):
    path.write_bytes(data)
    settings = Settings(path)
    assert settings.problems == []
    assert settings.get(schema.PERSON).casefold() == "demo 视线"
    assert settings.get(schema.THEME) is Theme.LIGHT
    assert settings.get(schema.DWELL_DURATION_MS) == 1500
    assert settings.get(schema.FIELD_OF_VIEW_DEG.for_device("Simulated user")) == 78


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "text",
    ['"1500"', "'1500'", "“1500”", "1500 # slow", "1500;slow", '" 1500" # "slow"', "1500.0"],
)
def test_quotes_and_comments_do_not_change_number(path, text, version):
    settings = load_text(path, f"duration_ms = {text}\nversion = {version}\n")
    assert settings.get(schema.DWELL_DURATION_MS) == 1500
    assert settings.problems == []


@pytest.mark.parametrize("name", NAMES)
def test_format_1_name_is_literal_before_and_after_conversion(path, name):
    settings = load_text(path, f"person = {name}\nversion = 1\n")
    assert settings.get(schema.PERSON) == name
    settings.set(schema.THEME, Theme.DARK)
    converted = Settings(path)
    assert converted.get(schema.PERSON) == name
    assert converted.problems == []


def test_aligned_comment_after_format_1_name_is_ignored(path):
    settings = load_text(path, "person = Lab #2  # checked\nversion = 1\n")
    assert settings.get(schema.PERSON) == "Lab #2"
    assert settings.problems == []


def test_ambiguous_format_1_name_is_reported(path):
    (problem,) = load_text(path, "person = Ann # me\nversion = 1\n").problems
    assert "line 1: person is read as 'Ann # me'" in str(problem)


@given(st.text("ab #;\"'“”=\\视"))
@example("")
def test_name_survives_round_trip_and_comment(name):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "settings.ini")
        Settings(path).set(schema.CAMERA, name)
        assert Settings(path).get(schema.CAMERA) == name
        commented = path.read_text("utf-8").replace("\n", ' # it\'s "mine"\n')
        assert load_text(path, commented).get(schema.CAMERA) == name


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        (schema.DWELL_DURATION_MS, "soon"),
        (schema.DWELL_DURATION_MS, "9000"),
        (schema.DWELL_DURATION_MS, "1.500"),
        (schema.DWELL_DURATION_MS, ""),
        (schema.CALIBRATION_METHOD, "17 points"),
        (schema.ATTENTION_CHECKS, "maybe"),
        (schema.SCREEN_WIDTH_MM.for_device("DP-1"), "34"),
    ],
)
def test_invalid_value_is_reported_and_stays_in_file(path, setting, text):
    settings = load_text(path, f"theme = Dark\n{setting.key} = {text}\n")
    (problem,) = settings.problems
    assert f"line 2: {setting.key} must be" in str(problem)
    assert settings.get(setting) == setting.default
    assert settings.get(schema.THEME) is Theme.DARK
    settings.set(schema.THEME, Theme.LIGHT)
    assert f"{setting.key} = {text}\n" in path.read_text()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"duration = 900", "line 1: 'duration' is not a setting"),
        (b"duration_ms: 900", "line 1: duration_ms needs '='"),
        (b"eyes = left\neyes = right", "line 2: eyes is set more than once; using right"),
        ("person = Müller".encode("cp1252"), "line 1: person must be UTF-8 text"),
        (b"version = new", "line 1: version must be an integer"),
    ],
)
def test_unusable_line_is_reported(path, data, message):
    path.write_bytes(data)
    (problem,) = Settings(path).problems
    assert message in str(problem)


def test_unreadable_file_is_reported_and_changes_last_until_exit(path):
    path.mkdir()
    settings = Settings(path)
    assert "cannot be read" in str(settings.problems[0])
    settings.set(schema.EYES, EyeSelection.LEFT)
    assert settings.get(schema.EYES) is EyeSelection.LEFT


def test_newer_format_is_refused(path):
    with pytest.raises(FormatVersionError, match="settings format 3"):
        load_text(path, "version = 3\n")


def test_set_preserves_comments_and_changes_of_other_instance(path):
    first = load_text(path, "# mine\nduration_ms = 900  # slow\n")
    Settings(path).set(schema.EYES, EyeSelection.RIGHT)
    first.set(schema.DWELL_DURATION_MS, 1000)
    assert path.read_text() == "# mine\nduration_ms = 1000  # slow\nversion = 2\neyes = right\n"


def test_set_rejects_value_out_of_range(path):
    with pytest.raises(ValueError, match="from 200 to 5000"):
        Settings(path).set(schema.DWELL_DURATION_MS, 1)


def test_measurements_are_stored_per_device(path):
    settings = Settings(path)
    settings.set(schema.SCREEN_WIDTH_MM.for_device("Écran #1/a=b"), 600)
    settings.set(schema.SCREEN_HEIGHT_MM.for_device("Écran #1/a=b"), 340)
    settings.set(schema.CAMERA_X_MM.for_device("Écran #1/a=b"), 300)
    settings.set(schema.FIELD_OF_VIEW_DEG.for_device("C920"), 78)
    settings = Settings(path)
    expected = Screen(1920, 1080, (600, 340), None, 78)
    assert settings.create_screen((1920, 1080), "Écran #1/a=b", "C920") == expected
    assert settings.create_screen((1920, 1080), "DP-2", "other") == Screen(1920, 1080)


def test_format_1_unknown_measurement_is_none(path):
    settings = load_text(path, "screen dp-1/camera_x_mm = -501\nversion = 1\n")
    assert settings.get(schema.CAMERA_X_MM.for_device("DP-1")) is None
    assert settings.problems == []


def test_dwell_defaults_match_core():
    dwell = DwellConfig()
    assert schema.DWELL_DURATION_MS.default == 1000 * dwell.duration_s
    assert schema.LOCK_ON_MS.default == 1000 * dwell.lock_on_s
    assert schema.REFRACTORY_MS.default == 1000 * dwell.refractory_s
