"""Calls a command's handler, and converts its outcome to an exit status."""

import dataclasses
import errno
import logging
import os
import pkgutil
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable
from typing import Any, get_type_hints

from gazecore import GazeError
from gazedemo.cli.logging_config import configure_logging, get_log_path
from gazedemo.cli.signals import TerminationHandler

logger = logging.getLogger(__name__)

_FAILURE_STATUS = 1
_SIGNAL_STATUS_BASE = 128  # a shell reports termination by signal N as 128 + N
_SIGPIPE = 13  # Windows has no `signal.SIGPIPE`


def run_command(arguments: Namespace) -> int:
    """Run the handler that `arguments.handler` names, and return the exit status."""
    with configure_logging(arguments.verbose):
        logger.info("starting %s", arguments.command or "the window")
        with TerminationHandler() as termination:
            status = _call_handler(arguments)
        if termination.signal_number and status != _FAILURE_STATUS:
            status = _SIGNAL_STATUS_BASE + termination.signal_number
        logger.info("exit status %d", status)
    return status


def load_handler(arguments: Namespace) -> Callable[[Any], None]:
    """Import and return the handler of the parsed command."""
    return pkgutil.resolve_name(f"gazedemo.cli.commands.{arguments.handler}")


def create_options(handler: Callable[[Any], None], arguments: Namespace) -> object:
    """Return the dataclass that annotates `handler`'s `options`, filled from `arguments`."""
    options_type = get_type_hints(handler)["options"]
    names = (field.name for field in dataclasses.fields(options_type))
    return options_type(**{name: getattr(arguments, name) for name in names})


def _call_handler(arguments: Namespace) -> int:
    try:
        handler = load_handler(arguments)
        handler(create_options(handler, arguments))
    except KeyboardInterrupt:
        return _SIGNAL_STATUS_BASE + signal.SIGINT
    except (GazeError, OSError) as error:
        if _is_closed_pipe(error):
            # The interpreter flushes standard output at exit, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _SIGNAL_STATUS_BASE + _SIGPIPE
        logger.info("failed with %s: %s", type(error).__name__, error)
        logger.debug("traceback of the failure", exc_info=True)
        _print_error(str(error))
        return _FAILURE_STATUS
    except Exception as error:
        logger.exception("unexpected exception")
        summary = "".join(traceback.format_exception_only(error)).strip()
        _print_error(f"unexpected {summary} (for the traceback see {get_log_path()})")
        return _FAILURE_STATUS
    return 0


def _is_closed_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and type(error) is OSError and error.filename is None:
        return error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError)


def _print_error(message: str) -> None:
    print("gazedemo: error:", *message.splitlines(), file=sys.stderr)
