"""Labelled eye pairs from every data set, their splits, and training batches."""

from gazetrain.data.datasets.columbia import read_columbia_patches
from gazetrain.data.datasets.mpii import NORMALISED_MM_PER_PX
from gazetrain.data.datasets.patches import convert_angles_to_direction, reframe_patch
from gazetrain.data.loading import load_subjects
from gazetrain.data.schema import HEAD_TURN_BIAS

__all__ = [
    "HEAD_TURN_BIAS",
    "NORMALISED_MM_PER_PX",
    "convert_angles_to_direction",
    "load_subjects",
    "read_columbia_patches",
    "reframe_patch",
]
