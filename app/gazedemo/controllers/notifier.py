"""Carries messages for the user from any controller or page to the widgets that show them."""

import logging

from PySide6.QtCore import QObject, Signal

from gazedemo import text

logger = logging.getLogger(__name__)


class Notifier(QObject):
    """A warning stays visible until it is replaced or cleared. A status message expires."""

    warning_posted = Signal(str)  # empty when the warning is cleared
    status_posted = Signal(str)

    def post_warning(self, message: str) -> None:
        """Show and log `message`."""
        logger.info("warning: %s", message)
        self.warning_posted.emit(message)

    def post_error(self, error: BaseException) -> None:
        """Show the message of `error` as a warning."""
        self.post_warning(text.format_error(error))

    def clear_warning(self) -> None:
        """Remove the current warning."""
        self.warning_posted.emit("")

    def post_status(self, message: str) -> None:
        """Report a success, which also clears the warning."""
        self.clear_warning()
        self.status_posted.emit(message)
