import logging
import stat
import sys
import threading
from pathlib import Path

import pytest

from gazedemo.cli.logging_config import MAX_LOG_BYTES, configure_logging, get_log_path
from helpers.command_line import run_main

core_logger = logging.getLogger("gazecore.example")
app_logger = logging.getLogger("gazedemo.example")


def read_log():
    return get_log_path().read_text("utf-8")


def test_default_level_writes_info_to_file_only(capsys):
    with configure_logging(verbose=False):
        core_logger.info("info σ̂")
        core_logger.debug("debug record")
        app_logger.error("error record")
    assert "INFO gazecore.example: info σ̂" in read_log()
    assert "debug record" not in read_log()
    assert capsys.readouterr().err == ""


def test_core_warning_reaches_standard_error(capsys):
    with configure_logging(verbose=False):
        core_logger.warning("skipped a file")
    assert capsys.readouterr().err == "gazedemo: warning: skipped a file\n"


def test_verbose_writes_debug_to_file_and_standard_error(capsys):
    with configure_logging(verbose=True):
        core_logger.debug("debug record")
    assert "debug record" in read_log()
    assert "debug record" in capsys.readouterr().err


def test_handlers_are_removed_on_exit():
    with configure_logging(verbose=False):
        app_logger.error("inside")
    app_logger.error("outside")
    assert "outside" not in read_log()


@pytest.fixture
def rotated_log_paths():
    with configure_logging(verbose=False):
        for _ in range(50):
            core_logger.info("x" * (MAX_LOG_BYTES // 10))
    return list(get_log_path().parent.iterdir())


def test_log_size_is_bounded(rotated_log_paths):
    assert sum(path.stat().st_size for path in rotated_log_paths) <= 2 * MAX_LOG_BYTES


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_log_and_backup_are_private(rotated_log_paths):
    assert [stat.S_IMODE(path.stat().st_mode) for path in rotated_log_paths] == [0o600, 0o600]


@pytest.mark.parametrize("fault", ["user directory is a file", "log is a directory", "full disk"])
def test_log_failure_does_not_affect_command(stills, capfd, fault):
    log_path = get_log_path()
    if fault == "user directory is a file":
        log_path.parent.touch()
    elif fault == "log is a directory":
        log_path.mkdir(parents=True)
    elif Path("/dev/full").exists():
        log_path.parent.mkdir()
        log_path.symlink_to("/dev/full")
    else:
        pytest.skip("needs /dev/full")
    assert run_main("track", stills / "00.jpg") == 0
    assert capfd.readouterr().err == ""


def test_exception_in_thread_is_logged_and_passed_on(monkeypatch):
    reported = []
    monkeypatch.setattr(threading, "excepthook", reported.append)
    with configure_logging(verbose=False):
        thread = threading.Thread(target=lambda: 1 / 0)
        thread.start()
        thread.join()
    assert "ZeroDivisionError" in read_log()
    assert len(reported) == 1
