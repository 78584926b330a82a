import sys
from configparser import ConfigParser
from pathlib import Path

import pytest

from gazedemo.platform.desktop_entry import write_desktop_entry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def read_entry(path):
    parser = ConfigParser(interpolation=None)
    parser.read(path, "utf-8")
    return parser["Desktop Entry"]


def test_entry_names_existing_icon():
    assert Path(read_entry(write_desktop_entry())["Icon"]).is_file()


def test_entry_escapes_interpreter_path(monkeypatch):
    monkeypatch.setattr(sys, "executable", r"/my $5 100%/a\b/python")
    expected = r'"/my \\$5 100%%/a\\\\b/python" -m gazedemo'
    assert read_entry(write_desktop_entry())["Exec"] == expected
