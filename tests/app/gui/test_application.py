import logging

import pytest
from PySide6.QtCore import QtMsgType

from gazedemo.gui.application import handle_qt_message


@pytest.mark.parametrize(
    ("message_type", "expected_level"),
    [(QtMsgType.QtWarningMsg, logging.WARNING), (QtMsgType.QtCriticalMsg, logging.ERROR)],
)
def test_qt_message_is_logged(caplog, message_type, expected_level):
    handle_qt_message(message_type, None, "no such font")
    assert caplog.record_tuples == [
        ("gazedemo.gui.application", expected_level, "Qt: no such font")
    ]
