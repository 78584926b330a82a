"""The stored form of a frame's eye crops: one image, and geometry columns in `samples.csv`."""

import math
from itertools import chain

import numpy as np

from gazecore.arrays import Image
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, GEOMETRY_SHAPES, NormalisedEyes
from gazecore.storage import Row

_COLUMNS_BY_ARRAY = {
    name: [f"{name}_{index}" for index in range(math.prod(shape))]
    for name, shape in GEOMETRY_SHAPES.items()
}
GEOMETRY_COLUMNS = tuple(chain.from_iterable(_COLUMNS_BY_ARRAY.values()))


def encode_eye_crops(views: NormalisedEyes | None) -> tuple[Image, dict[str, float]]:
    """Return the crops side by side, and their geometry by column. None gives a black image."""
    if views is None:
        return np.zeros((CROP_HEIGHT_PX, 2 * CROP_WIDTH_PX), np.uint8), {}
    geometry = views.get_geometry()
    cells: dict[str, float] = {}
    for name, columns in _COLUMNS_BY_ARRAY.items():
        cells.update(zip(columns, geometry[name].ravel().tolist(), strict=True))
    return np.hstack([*views.crops]), cells


def decode_eye_crops(image_bgr: Image, row: Row) -> NormalisedEyes | None:
    """Invert `encode_eye_crops`. Raise `SourceError` if `image_bgr` or `row` is invalid."""
    if not row.cells["distance_mm_0"]:
        return None
    geometry = {
        name: np.array([row.parse_number(column) for column in columns])
        for name, columns in _COLUMNS_BY_ARRAY.items()
    }
    try:
        return NormalisedEyes.from_geometry(np.stack(np.hsplit(image_bgr[..., 0], 2)), geometry)
    except ValueError as error:
        raise row.create_error("the eye crops or their geometry are damaged") from error
