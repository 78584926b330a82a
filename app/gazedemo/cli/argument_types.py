"""Value types and actions for `argparse`."""

import math
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

type NumberParser = Callable[[str], float]

_MAX_MAGNITUDE = 1e15  # larger integers overflow NumPy's types in later arithmetic


class StoreTuple(Action):
    """Stores an option's values as a tuple."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, *_: Any, **__: Any
    ) -> None:
        setattr(namespace, self.dest, tuple(values))


class PrintVersion(Action):
    """Prints the installed version and exits."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # importing it would double the time of `--help`

        print("gazedemo", version("gazedemo"))
        parser.exit()


def create_number_parser(
    number_type: NumberParser, minimum: float = -math.inf, maximum: float = math.inf
) -> NumberParser:
    """Return an `argparse` type for a finite `number_type` from `minimum` to `maximum`."""

    def parse_number(text: str) -> float:
        try:
            value = number_type(text)
        except ValueError:
            expected = "an integer" if number_type is int else "a number"
            raise ArgumentTypeError(f"must be {expected}, not {text!r}") from None
        if not abs(value) < _MAX_MAGNITUDE:
            raise ArgumentTypeError(f"must be finite and below {_MAX_MAGNITUDE:g}, not {text}")
        if value < minimum:
            raise ArgumentTypeError(f"must be at least {minimum:g}, not {text}")
        if value > maximum:
            raise ArgumentTypeError(f"must be at most {maximum:g}, not {text}")
        return value

    return parse_number
