"""The review of a new calibration."""

import math

from PySide6.QtWidgets import QWidget

from gazecore.calibration import CalibrationGrade, ValidationResult
from gazecore.interaction import DELIBERATE_DWELL_MULTIPLIER
from gazedemo import text
from gazedemo.controllers.calibration import REVIEW_TIMEOUT_S, CalibrationController
from gazedemo.controllers.profile import ProfileController
from gazedemo.gui.calibration.error_map import ErrorMap
from gazedemo.gui.icons import Icon
from gazedemo.gui.widgets import (
    TileButton,
    connect_button,
    create_column,
    create_label,
    create_row,
)


class ValidationView(QWidget):
    """Shows the grade and the error map, with buttons to keep, repeat or discard.

    A name does not identify a person, so an existing profile changes only after "Same person".
    """

    def __init__(self, calibration: CalibrationController, profiles: ProfileController) -> None:
        super().__init__()
        self._profiles = profiles
        self._worst_trial_index = 0
        self.grade_label = create_label(style="heading")
        self.details_label = create_label()
        self.warning_label = create_label(style="notice")
        self.error_map = ErrorMap()
        self.error_map.target_clicked.connect(calibration.repeat_trial)
        self.keep_button = connect_button(TileButton(""), calibration.save_calibration, "main")
        self.new_person_button = connect_button(
            TileButton("&Someone else", Icon.NEW_PERSON),
            lambda: calibration.save_calibration(is_new_person=True),
            "main",
        )
        self.repeat_button = connect_button(
            TileButton("Redo the &worst target", Icon.CROSSHAIR),
            lambda: calibration.repeat_trial(self._worst_trial_index),
        )
        self.restart_button = connect_button(
            TileButton("Start &again", Icon.REPEAT), calibration.start_calibration
        )
        self.discard_button = connect_button(
            TileButton("&Discard", Icon.CROSS), calibration.discard_calibration
        )
        # "Someone else" is far from "Same person", so that a gaze error cannot confuse them.
        buttons = (
            self.keep_button,
            self.repeat_button,
            self.new_person_button,
            self.restart_button,
            self.discard_button,
        )
        for button in buttons:
            button.dwell_multiplier = DELIBERATE_DWELL_MULTIPLIER
        labels = (self.grade_label, self.details_label, self.warning_label)
        map_column = create_column(*labels, self.error_map)
        map_column.setStretchFactor(self.error_map, 1)
        layout = create_row(map_column, create_column(*buttons), margin_px=20)
        layout.setSpacing(20)
        layout.setStretch(0, 10)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def show_result(self, result: ValidationResult) -> None:
        """Display `result`, and focus the button that suits its grade."""
        worst_target = max(result.targets, key=lambda target: target.error_deg)
        self._worst_trial_index = worst_target.trial_index
        self.grade_label.setText(text.CALIBRATION_GRADE_CAPTIONS[result.grade])
        person = result.profile.person
        has_saved_profile = self._profiles.find_saved_path() is not None
        self.details_label.setText(
            f"{_describe_accuracy(result)}\n{_describe_saving(person, has_saved_profile)}"
        )
        self.error_map.show_result(result)
        self.keep_button.setText("Same person: &keep" if has_saved_profile else "&Keep and save")
        self.keep_button.set_icon(Icon.PERSON if has_saved_profile else Icon.CHECK)
        self.keep_button.set_detail(f"Update “{person}”" if has_saved_profile else "")
        self.new_person_button.setVisible(has_saved_profile)
        self.new_person_button.set_detail(f"Keep as “{self._profiles.find_unused_name()}”")
        if result.grade is CalibrationGrade.POOR:
            self.restart_button.setFocus()
        elif has_saved_profile:
            self.setFocus()  # Enter must not answer who the person is
        else:
            self.keep_button.setFocus()


def _describe_accuracy(result: ValidationResult) -> str:
    accuracy = "Your eyes could not be read at most of the test targets."
    if math.isfinite(result.error_deg):
        accuracy = f"The mean error is {result.error_deg:.1f}° on the circled test targets."
    return (
        f"{accuracy} Click any target to redo it. This page closes after {REVIEW_TIMEOUT_S:.0f} s."
    )


def _describe_saving(person: str, has_saved_profile: bool) -> str:
    stored_data = (
        "Keeping saves, on this computer, small pictures of your eyes and "
        f"{text.BACKGROUND_FEATURES}."
    )
    if not has_saved_profile:
        return f"{stored_data} The profile will be that of “{person}”."
    return (
        f"{stored_data}\nThere is already a profile of “{person}”. Choose Same person only if "
        "you made it: this calibration is added to it, or replaces it if they disagree."
    )
