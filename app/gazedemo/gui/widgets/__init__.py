"""Widgets and layout helpers that the pages share."""

from gazedemo.gui.widgets.button_grid import ButtonGrid
from gazedemo.gui.widgets.checklist import QualityChecklist
from gazedemo.gui.widgets.controls import (
    confirm_action,
    connect_button,
    create_combo_box,
    create_label,
)
from gazedemo.gui.widgets.gaze_button import GazeButton, GazeClickEvent
from gazedemo.gui.widgets.layouts import STRETCH, create_column, create_form, create_row
from gazedemo.gui.widgets.preview import CameraPreview
from gazedemo.gui.widgets.tab_stack import TabStack
from gazedemo.gui.widgets.tile_button import TileButton

__all__ = [
    "STRETCH",
    "ButtonGrid",
    "CameraPreview",
    "GazeButton",
    "GazeClickEvent",
    "QualityChecklist",
    "TabStack",
    "TileButton",
    "confirm_action",
    "connect_button",
    "create_column",
    "create_combo_box",
    "create_form",
    "create_label",
    "create_row",
]
