import pytest

from gazecore import DwellStatus
from gazecore.estimation import QualityIssue
from gazecore.interaction.desktop import DesktopAction
from gazedemo import text

CAPTION_TABLES = [name for name in vars(text) if name.endswith("_CAPTIONS") and name[0] != "_"]


@pytest.mark.parametrize("name", CAPTION_TABLES)
def test_caption_table_covers_its_enum(name):
    captions = getattr(text, name)
    enum_type = type(next(iter(captions)))
    assert set(captions) == set(enum_type)


@pytest.mark.parametrize("status", [*DwellStatus])
def test_hold_message_is_empty_only_while_dwell_advances(status):
    message = text.describe_dwell_hold(status, None, [QualityIssue.GLARE])
    assert (message == "") == (status is DwellStatus.OPEN)


def test_every_desktop_action_has_distinct_caption():
    captions = set(map(text.get_desktop_button_caption, DesktopAction))
    assert len(captions) == len(DesktopAction)
    assert captions.isdisjoint(DesktopAction)
