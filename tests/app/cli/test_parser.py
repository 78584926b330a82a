import math

import pytest

from gazecore.calibration import EyeSelection
from gazecore.geometry import DEFAULT_THRESHOLD, UNREADABLE_SIGMA, sigma_to_degrees
from gazecore.streaming import OPENGAZE_PORT, OPTIKEY_PORT, OutputConfig
from gazedemo.cli.parser import EYE_CHOICES, MAX_THRESHOLD_DEG, parse_arguments
from helpers.command_line import list_imported_modules


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("threshold", round(sigma_to_degrees(DEFAULT_THRESHOLD), 2)),
        ("opengaze_port", OPENGAZE_PORT),
        ("optikey_port", OPTIKEY_PORT),
        ("host", OutputConfig().opengaze_host),
    ],
)
def test_serve_default_equals_core_value(name, expected):
    assert getattr(parse_arguments(["serve"]), name) == expected


def test_maximum_threshold_equals_gate_cap():
    assert math.floor(100 * sigma_to_degrees(UNREADABLE_SIGMA)) / 100 == MAX_THRESHOLD_DEG


def test_eye_choices_equal_eye_selection_values():
    assert set(EYE_CHOICES) == {selection.value for selection in EyeSelection}


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("serve --threshold 15.8", "must be at most 15.79, not 15.8"),
        ("serve --threshold 45", "must be at most 15.79, not 45"),
        ("serve --threshold nan", "must be finite"),
        ("serve --opengaze-port 65536", "must be at most 65535"),
        ("bench --frames 0", "must be at least 1, not 0"),
        ("bench --frames 1.5", "must be an integer, not '1.5'"),
        ("evaluate stills --screen-mm 1e99 1", "must be finite"),
        ("evaluate stills --eyes none", "invalid choice"),
        ("--demo doctor", "give the options of doctor after its name"),
    ],
)
def test_invalid_argument_exits_with_usage_status(capsys, command_line, message):
    with pytest.raises(SystemExit, match=r"^2$"):
        parse_arguments(command_line.split())
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("command_line", ["--verbose", "--verbose bench", "bench --verbose"])
def test_verbose_is_accepted_before_or_after_command(command_line):
    assert parse_arguments(command_line.split()).verbose


def test_profile_before_command_is_not_overwritten():
    assert parse_arguments(["--profile", "Me", "track", "0"]).profile == "Me"


def test_pair_option_is_tuple():
    assert parse_arguments(["serve", "--screen-px", "800", "600"]).screen_px == (800, 600)


def test_help_imports_no_slow_module():
    slow_modules = {"gazecore", "numpy", "logging", "tqdm", "importlib.metadata"}
    assert list_imported_modules("--help") & slow_modules == set()
