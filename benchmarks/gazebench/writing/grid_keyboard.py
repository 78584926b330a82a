"""The keyboard of release 0.1, for comparison: 32 keys, grouped when σ̂ is too large."""

import math
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_lowercase

from gazecore.interaction import Target, create_grid

type Cell = tuple[str, ...]  # one key, or a group of keys

SPACE = "space"
DELETE = "delete"
BACK = "back"
_DEFAULT_KEYS = (*ascii_lowercase, ".", ",", "?", "'", SPACE, DELETE)
_CELL_SIZE_SIGMAS = 3.6  # a point at a cell's centre then has over 85% of its probability in it
_GAP_PX = 8
_MIN_CELLS_PER_AXIS = 2
_MAX_COLUMN_COUNT = 8
_MAX_ROW_COUNT = 4
_UNGROUPED_KEY_COUNT = 2  # space and delete, at the end of the keys
_MIN_CELL_COUNT_FOR_UNGROUPED_KEYS = 7


def choose_grid_size(width_px: float, height_px: float, sigma_px: float) -> tuple[int, int]:
    """Return the numbers of columns and rows whose cells are large enough for `sigma_px`."""
    pitch_px = _CELL_SIZE_SIGMAS * sigma_px + _GAP_PX
    column_count = min(max(int(width_px / pitch_px), _MIN_CELLS_PER_AXIS), _MAX_COLUMN_COUNT)
    row_count = min(max(int(height_px / pitch_px), _MIN_CELLS_PER_AXIS), _MAX_ROW_COUNT)
    return column_count, row_count


@dataclass
class GridKeyboard:
    """Distributes `keys` over a grid. Selecting a cell with several keys opens that group."""

    grid_size: tuple[int, int] = (_MAX_COLUMN_COUNT, _MAX_ROW_COUNT)
    text: str = ""
    keys: tuple[str, ...] = _DEFAULT_KEYS

    def __post_init__(self) -> None:
        self._open_group = self.keys

    @property
    def is_at_root(self) -> bool:
        """Whether no group is open."""
        return self._open_group == self.keys

    @property
    def cells(self) -> list[Cell]:
        """The displayed cells, in row-major order. An open group ends with the `BACK` cell."""
        keys = self._open_group
        capacity = math.prod(self.grid_size)
        if not self.is_at_root:
            return [*_split_keys(keys, capacity - 1), (BACK,)]
        if _MIN_CELL_COUNT_FOR_UNGROUPED_KEYS <= capacity < len(keys):
            groups = _split_keys(keys[:-_UNGROUPED_KEY_COUNT], capacity - _UNGROUPED_KEY_COUNT)
            return [*groups, *((key,) for key in keys[-_UNGROUPED_KEY_COUNT:])]
        return _split_keys(keys, capacity)

    def create_targets(self, width_px: float, height_px: float) -> list[Target]:
        """Return a target for each of `cells`. Fewer cells get larger targets."""
        cell_count = len(self.cells)
        max_column_count, max_row_count = self.grid_size
        square_row_count = math.ceil(math.sqrt(cell_count * height_px / width_px))
        row_count = min(max_row_count, square_row_count)
        column_count = min(max_column_count, math.ceil(cell_count / row_count))
        row_count = math.ceil(cell_count / column_count)
        return create_grid(width_px, height_px, column_count, row_count, _GAP_PX)[:cell_count]

    def select_cell(self, cell: Cell) -> str | None:
        """Return the key of `cell`, or None if it opens or closes a group."""
        if len(cell) > 1:
            self._open_group = cell
            return None
        self._open_group = self.keys
        return None if cell == (BACK,) else cell[0]

    def type_cell(self, cell: Cell) -> None:
        """Select `cell` and apply its key to `text`, capitalising the start of a sentence."""
        key = self.select_cell(cell)
        if key == DELETE:
            self.text = self.text[:-1]
        elif key == SPACE:
            self.text += " "
        elif key:
            is_sentence_start = not self.text.strip() or self.text.endswith((". ", "? "))
            self.text += key.upper() if is_sentence_start else key


def _split_keys(keys: tuple[str, ...], max_cell_count: int) -> list[Cell]:
    """Split `keys` into cells of nearly equal length. The last cell is among the shortest."""
    cell_count = min(max_cell_count, len(keys))
    boundaries = [math.ceil(len(keys) * index / cell_count) for index in range(cell_count + 1)]
    return [keys[start:end] for start, end in pairwise(boundaries)]
