"""The events of a recording, and the escaping of their text in tables."""

import re
from typing import NamedTuple

from gazecore.storage import escape_formula

EVENT_COLUMNS = ("t", "event", "detail")
MARKER_EVENT = "marker"

# A spreadsheet evaluates nothing in a signed number or a lone sign.
_SIGNED_NUMBER = re.compile(r"[+-]((\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?)?", re.ASCII)
_ESCAPED_PREFIX = re.compile(r"'+\s*[=+@-]")


class Event(NamedTuple):
    """An event at the time of a frame. `name` and `detail` are the original, unescaped text."""

    t_s: float
    name: str
    detail: str

    @property
    def label(self) -> str:
        """The name, followed by the detail if there is one."""
        return f"{self.name}: {self.detail}" if self.detail else self.name


def escape_event_text(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return text if _SIGNED_NUMBER.fullmatch(text) else escape_formula(text)


def encode_event_text(text: str) -> str:
    """Escape `text` for `events.csv`, such that `decode_event_text` restores it."""
    prefix = "'" if _ESCAPED_PREFIX.match(text) else ""
    return escape_event_text(prefix + text)


def decode_event_text(cell: str) -> str:
    """Return the original text of a cell of `events.csv`. Format 1 also escaped signed numbers."""
    return cell[1:] if _ESCAPED_PREFIX.match(cell) else cell
