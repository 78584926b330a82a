"""The geometry that all pages share: four large cells, the text, and rows of keys below it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gazecore.geometry import Rect
from gazecore.interaction.writing.keys import Key, KeyFace

COLUMN_COUNT = 4
_CANDIDATE_HEIGHT_FRACTION = 0.17
_TEXT_HEIGHT_FRACTION = 0.13
_GAP_FRACTION = 0.09  # a look at the text must not be taken for one at the top row of letters
_MAX_CHOICE_COLUMN_COUNT = 3

type Row = Sequence[KeyFace | None]  # None leaves a cell empty


@dataclass(frozen=True)
class KeyboardLayout:
    """Divides `area`. `neighbours` are the regions beside it that the user may look at."""

    area: Rect
    neighbours: tuple[Rect, ...] = ()

    @property
    def text_rect(self) -> Rect:
        """The text, which separates the candidates from the letters."""
        return self._get_band(_CANDIDATE_HEIGHT_FRACTION, _TEXT_HEIGHT_FRACTION)

    @property
    def candidate_rect(self) -> Rect:
        """The row of four large cells."""
        return self._get_band(0, _CANDIDATE_HEIGHT_FRACTION)

    @property
    def rows_rect(self) -> Rect:
        """Everything below the text."""
        top_fraction = _CANDIDATE_HEIGHT_FRACTION + _TEXT_HEIGHT_FRACTION + _GAP_FRACTION
        return self._get_band(top_fraction, 1 - top_fraction)

    def arrange_grid(self, top_row: Row, rows: Sequence[Row]) -> list[Key]:
        """Return `top_row` above the text, and `rows` below it, each as wide as the area."""
        keys = _arrange_row(_pad_row(top_row), self.candidate_rect)
        for row, rect in zip(rows, _split_rows(self.rows_rect, len(rows)), strict=True):
            keys += _arrange_row(row, rect)
        return keys

    def arrange_characters(
        self, top_row: Row, rows: Sequence[Row], corners: Row, bottom_rows: Sequence[Row] = ()
    ) -> list[Key]:
        """Return three centred `rows` of equal keys, with the two `corners` beside the third."""
        keys = _arrange_row(_pad_row(top_row), self.candidate_rect)
        # With `bottom_rows` there are no glances, so the rows need no gap below the text.
        top_fraction = _CANDIDATE_HEIGHT_FRACTION + _TEXT_HEIGHT_FRACTION
        band = self._get_band(top_fraction, 1 - top_fraction) if bottom_rows else self.rows_rect
        rects = _split_rows(band, len(rows) + len(bottom_rows))
        for row, rect in zip(bottom_rows, rects[len(rows) :], strict=True):
            keys += _arrange_row(row, rect)
        pitch_px = self.area.width / max(map(len, rows))
        for row, rect in zip(rows, rects, strict=False):
            margin_px = (rect.width - len(row) * pitch_px) / 2
            left_px = rect.left + margin_px
            keys += _arrange_row(row, Rect(left_px, rect.top, len(row) * pitch_px, rect.height))
        corner_lefts_px = rect.left, rect.left + rect.width - margin_px
        for face, left_px in zip(corners, corner_lefts_px, strict=True):
            keys += _arrange_row([face], Rect(left_px, rect.top, margin_px, rect.height))
        return keys

    def arrange_choices(
        self, faces: Sequence[KeyFace], cancel_face: KeyFace, gaze_px: tuple[float, float]
    ) -> list[Key]:
        """Spread up to five `faces` over the area, with `cancel_face` in the cell at the gaze.

        The first two faces, which are the likeliest, get the cells that are farthest apart.
        """
        column_count = min(max(math.ceil((len(faces) + 1) / 2), 2), _MAX_CHOICE_COLUMN_COUNT)
        cells = [
            cell for row in _split_rows(self.area, 2) for cell in _split_columns(row, column_count)
        ]
        cancel_cell, *cells = sorted(cells, key=lambda cell: math.dist(cell.centre, gaze_px))
        first_cell, second_cell = max(
            ((first, second) for first in cells for second in cells),
            key=lambda pair: round(math.dist(pair[0].centre, pair[1].centre)),
        )
        cells.sort(key=lambda cell: (cell != first_cell, cell != second_cell))
        return [*map(Key, faces, cells, strict=False), Key(cancel_face, cancel_cell)]

    def _get_band(self, top_fraction: float, height_fraction: float) -> Rect:
        area = self.area
        top_px = area.top + top_fraction * area.height
        return Rect(area.left, top_px, area.width, height_fraction * area.height)


def _pad_row(row: Row) -> Row:
    return [*row, *[None] * (COLUMN_COUNT - len(row))]


def _split_rows(rect: Rect, count: int) -> list[Rect]:
    height_px = rect.height / count
    return [Rect(rect.left, rect.top + i * height_px, rect.width, height_px) for i in range(count)]


def _split_columns(rect: Rect, count: int) -> list[Rect]:
    width_px = rect.width / max(count, 1)
    return [Rect(rect.left + i * width_px, rect.top, width_px, rect.height) for i in range(count)]


def _arrange_row(row: Row, rect: Rect) -> list[Key]:
    cells = zip(row, _split_columns(rect, len(row)), strict=True)
    return [Key(face, cell) for face, cell in cells if face]
