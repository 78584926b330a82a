"""The layout of magnified targets, and the mapping of a point back to the original target."""

from collections.abc import Sequence
from dataclasses import replace

from gazecore.geometry import GazePoint, Rect
from gazecore.interaction.target import Target

CANCEL_TARGET_NAME = "cancel_zoom"
_CANCEL_WIDTH_FRACTION = 0.2
_MARGIN_PX = 12
_MAX_UNWRAPPED_ROW_COUNT = 3
_MIN_MAGNIFICATION = 1.3


def magnify_targets(
    targets: Sequence[Target], area: Rect, wraps_column: bool = False
) -> list[Target]:
    """Return `targets` as cells that fill `area` in the same arrangement, and a cancel target.

    The result is empty if the smallest target would be magnified less than 1.3 times. With
    `wraps_column`, a long single column becomes two rows, because its cells would gain no height.
    """
    rows = _group_into_rows(targets)
    if wraps_column and len(rows) == len(targets) > _MAX_UNWRAPPED_ROW_COUNT:
        column = [row[0] for row in rows]
        split_index = (len(column) + 1) // 2
        rows = [column[:split_index], column[split_index:]]
    cancel_width_px = _CANCEL_WIDTH_FRACTION * area.width
    left_px = area.left + _MARGIN_PX
    top_px = area.top + _MARGIN_PX
    width_px = area.width - cancel_width_px - 2 * _MARGIN_PX
    height_px = area.height - _MARGIN_PX
    # A single target gets only the top half, so that the gaze can be off it.
    row_pitch_px = height_px / (2 if len(targets) == 1 else len(rows))
    cells = [
        replace(
            target,
            left=left_px + column_index * width_px / len(row),
            top=top_px + row_index * row_pitch_px,
            width=width_px / len(row) - _MARGIN_PX,
            height=row_pitch_px - _MARGIN_PX,
        )
        for row_index, row in enumerate(rows)
        for column_index, target in enumerate(row)
    ]
    if _compute_min_area(cells) < _MIN_MAGNIFICATION**2 * _compute_min_area(targets):
        return []
    cancel_target = Target(
        CANCEL_TARGET_NAME, left_px + width_px, top_px, cancel_width_px, height_px - _MARGIN_PX
    )
    return [*cells, cancel_target]


def map_point(point: GazePoint, source: Rect, destination: Rect) -> GazePoint:
    """Return the point that has the position in `destination` that `point` has in `source`."""
    scale_x = destination.width / source.width
    scale_y = destination.height / source.height
    x = destination.left + (point.x - source.left) * scale_x
    y = destination.top + (point.y - source.top) * scale_y
    return GazePoint(x, y, point.sigma * max(scale_x, scale_y), point.distance_px)


def _group_into_rows(targets: Sequence[Target]) -> list[list[Target]]:
    rows: list[list[Target]] = []
    for target in sorted(targets, key=lambda target: target.top):
        if not rows or target.top > min(neighbour.centre[1] for neighbour in rows[-1]):
            rows.append([])
        rows[-1].append(target)
    return [sorted(row, key=lambda target: target.left) for row in rows]


def _compute_min_area(rects: Sequence[Rect]) -> float:
    return min(rect.width * rect.height for rect in rects)
