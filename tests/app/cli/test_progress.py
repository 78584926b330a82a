import io
import sys

import pytest

from gazedemo.cli.progress import show_frame_progress, show_progress


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stream_type", "is_drawn"), [(FakeTerminal, True), (io.StringIO, False)])
def test_progress_is_drawn_only_on_terminal(monkeypatch, stream_type, is_drawn):
    monkeypatch.setattr(sys, "stderr", stream_type())
    with show_progress("reading") as set_fraction:
        set_fraction(0.5)
    with show_frame_progress("abc", "tracking", 3) as items:
        assert list(items) == ["a", "b", "c"]
    assert ("reading" in sys.stderr.getvalue()) == is_drawn
    assert ("tracking" in sys.stderr.getvalue()) == is_drawn
