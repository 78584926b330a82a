"""Progress bars on standard error. They are drawn only if it is a terminal."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_FRACTION_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}"

# The default lock is a multiprocessing semaphore, which starts a resource tracker process.
tqdm.set_lock(threading.RLock())


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[float], None]]:
    """Show a bar, and yield a callback that takes the completed fraction, from 0 to 1."""
    with tqdm(
        desc=description, total=1.0, bar_format=_FRACTION_FORMAT, disable=None, leave=False
    ) as bar:

        def set_fraction(fraction: float) -> None:
            bar.update(fraction - bar.n)

        yield set_fraction


@contextmanager
def show_frame_progress[Item](
    items: Iterable[Item], description: str, frame_count: int | None = None, is_hidden: bool = False
) -> Iterator[Iterable[Item]]:
    """Yield `items`, one for each frame, in a bar; without `frame_count`, in a counter."""
    disable = True if is_hidden else None  # None leaves the choice to `isatty`
    with tqdm(items, description, frame_count, unit=" frames", disable=disable, leave=False) as bar:
        yield bar
