import dataclasses
import errno
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gazedemo.cli import dispatch
from gazedemo.cli.commands import bench
from gazedemo.cli.dispatch import create_options, load_handler
from gazedemo.cli.logging_config import get_log_path
from gazedemo.cli.parser import parse_arguments
from helpers.command_line import run_headless, run_main


@pytest.mark.parametrize(
    "command_line",
    [
        "--demo",
        "calibrate stills -o profile",
        "evaluate stills",
        "track 0",
        "serve",
        "export track.csv -o gaze.csv",
        "doctor",
        "bench",
        "render --head-model head -o renders",
        "train --data renders -o model",
        "experiment search --data renders -o report",
    ],
)
def test_parser_fills_every_field_of_command_options(command_line):
    arguments = parse_arguments(command_line.split())
    assert dataclasses.is_dataclass(create_options(load_handler(arguments), arguments))


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and path != get_log_path())
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("track missing.mp4", "no such file or directory: missing.mp4"),
        ("track random.mp4", "not a video"),
        ("track random.jpg", "not an image"),
        ("track empty", "no images"),
        ("track stills/targets.csv", "not a video"),
        ("track 99", "cannot open camera 99"),
        ("track stills --profile nobody", "no profile nobody"),
        ("track stills --profile random.mp4", "not a gazedemo profile"),
        ("track stills --model random.mp4", "not a gazedemo model"),
        ("track stills -o stills/00.jpg", "one of the inputs"),
        ("track stills -o missing/out.csv", "there is no directory missing"),
        ("calibrate empty -o profile", "targets.csv"),
        ("calibrate stills -o stills/targets.csv", "one of the inputs"),
        ("calibrate stills --field-of-view 400 -o profile", "400"),
        ("calibrate stills --field-of-view 0 -o profile", "from 20 to 150"),
        ("evaluate missing", "no such directory"),
        ("evaluate stills -o random.mp4", "cannot write random.mp4"),
        ("train --data empty -o model", "gazedemo render"),
        ("--source random.mp4", "not a video"),
    ],
)
def test_invalid_input_prints_one_line_and_changes_no_file(
    tmp_path, stills, monkeypatch, capfd, command_line, message
):
    monkeypatch.chdir(tmp_path)
    stills.rename("stills")
    (tmp_path / "empty").mkdir()
    for name in ("random.mp4", "random.jpg"):
        (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(5000))
    original_files = read_files(tmp_path)

    assert run_main(*command_line.split()) == 1

    captured = capfd.readouterr()
    assert captured.out == ""
    assert len(captured.err.splitlines()) == 1
    assert message in captured.err
    assert read_files(tmp_path) == original_files


def test_unexpected_exception_prints_one_line_and_logs_traceback(monkeypatch, capfd):
    monkeypatch.setattr(bench, "create_demo_profile", lambda *_: 1 / 0)

    assert run_main("bench") == 1

    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith("gazedemo: error: unexpected ZeroDivisionError")
    assert str(get_log_path()) in line
    assert 'bench.py", line' in get_log_path().read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_window_without_display_prints_one_line():
    result = run_headless("--demo")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "no display" in line


@pytest.mark.parametrize(
    ("platform", "error_number"), [("linux", errno.EPIPE), ("win32", errno.EINVAL)]
)
def test_closed_pipe_ends_command_silently(monkeypatch, capfd, platform, error_number):
    def fail_to_write(options: bench.Options):
        raise OSError(error_number, os.strerror(error_number))

    with Path(os.devnull).open("w") as stdout:
        system = SimpleNamespace(platform=platform, stdout=stdout, stderr=sys.stderr)
        monkeypatch.setattr(dispatch, "sys", system)
        monkeypatch.setattr(bench, "run", fail_to_write)
        assert run_main("bench") == 141
    assert capfd.readouterr().err == ""
