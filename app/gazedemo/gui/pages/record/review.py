"""Lists the probable label errors of a recording, so that they can be excluded."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QPushButton, QWidget

from gazecore import GazeError, Tracker
from gazecore.estimation import CROP_HEIGHT_PX, CROP_WIDTH_PX, Model
from gazecore.evaluation import InattentionSign, LabelOutlier, LabelReview, review_labels
from gazecore.recording import Recording
from gazedemo import text
from gazedemo.controllers.workers import BackgroundTask
from gazedemo.gui import drawing
from gazedemo.gui.widgets import STRETCH, connect_button, create_column, create_label, create_row

_INFERENCE_PERCENT = 95  # of the progress bar; the rest is the cross-validation


class ReviewView(QWidget):
    """Runs `review_labels` in the background. Ticking an outlier excludes its frames."""

    closed = Signal()

    _recording: Recording

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._outliers: list[LabelOutlier] = []
        self._task = BackgroundTask()
        self._heading = create_label(style="heading")
        self.summary_label = create_label()
        self.warning_label = create_label(style="notice")
        self.progress_bar = QProgressBar()
        self.progress_bar.setAccessibleName("Progress of the review")
        self.outlier_list = QListWidget()
        self.outlier_list.setAccessibleName("Likely wrong labels")
        self.outlier_list.setIconSize(QSize(3 * CROP_WIDTH_PX, 3 * CROP_HEIGHT_PX // 2))
        self.outlier_list.setSpacing(3)
        self.outlier_list.itemChanged.connect(self._save_exclusion)
        self.exclude_all_button = connect_button(QPushButton("Exclude &all"), self._exclude_all)
        self.back_button = connect_button(QPushButton("&Back"), self._close_review)
        layout = create_column(
            self._heading,
            self.summary_label,
            self.warning_label,
            self.progress_bar,
            self.outlier_list,
            create_row(self.back_button, STRETCH, self.exclude_all_button),
            margin_px=18,
        )
        self.setLayout(layout)

    def start_review(self, recording: Recording) -> None:
        """Search `recording` for outliers, in place of any earlier review."""
        self.cancel_review()
        self._recording = recording
        self._outliers = []
        self._heading.setText(recording.directory.name)
        self.summary_label.setText("Checking each target against a calibration on the others…")
        self.outlier_list.clear()
        self.warning_label.hide()
        self.exclude_all_button.setEnabled(False)
        self.progress_bar.setValue(0)
        self.progress_bar.show()
        self._task = BackgroundTask()
        self._task.progressed.connect(self._show_progress)
        self._task.succeeded.connect(self._show_result)
        self._task.failed.connect(self._show_error)
        self._task.start(partial(_run_review, recording, self._model, self._task.report_progress))

    def cancel_review(self) -> None:
        """Stop the background task."""
        self._task.cancel()

    def _show_progress(self, fraction: float) -> None:
        self.progress_bar.setValue(int(_INFERENCE_PERCENT * fraction))

    def _show_result(self, review: LabelReview) -> None:
        try:
            excluded_frames = self._recording.read_excluded_frames()
        except GazeError as error:
            self._show_error(error)
            return
        self.progress_bar.hide()
        self.summary_label.setText(_summarise_review(review))
        if review.inattention_signs:
            self._show_warning(_describe_inattention(review))
        for outlier in review.outliers:
            self._add_item(outlier, excluded_frames.issuperset(outlier.frame_indices))
        self._outliers = review.outliers
        self.exclude_all_button.setEnabled(bool(review.outliers))

    def _add_item(self, outlier: LabelOutlier, is_excluded: bool) -> None:
        image = drawing.convert_to_qimage(np.hstack(drawing.mirror_eye_crops(outlier.crops)))
        pixmap = QPixmap(image).scaled(
            self.outlier_list.iconSize(), mode=Qt.TransformationMode.SmoothTransformation
        )
        caption = (
            f"At {outlier.t_s:.1f} s, {len(outlier.frame_indices)} frames: "
            f"error {outlier.error_px:.0f} px, expected spread {outlier.sigma_px:.0f} px"
        )
        item = QListWidgetItem(QIcon(pixmap), caption)
        item.setCheckState(Qt.CheckState.Checked if is_excluded else Qt.CheckState.Unchecked)
        self.outlier_list.addItem(item)

    def _save_exclusion(self, item: QListWidgetItem) -> None:
        frame_indices = set(self._outliers[self.outlier_list.row(item)].frame_indices)
        try:
            excluded_frames = self._recording.read_excluded_frames() - frame_indices
            if item.checkState() == Qt.CheckState.Checked:
                excluded_frames |= frame_indices
            self._recording.write_excluded_frames(excluded_frames)
        except GazeError as error:
            self._show_error(error)

    def _exclude_all(self) -> None:
        for index in range(self.outlier_list.count()):
            self.outlier_list.item(index).setCheckState(Qt.CheckState.Checked)

    def _show_error(self, error: Exception) -> None:
        self.progress_bar.hide()
        self._show_warning(text.format_error(error))

    def _show_warning(self, message: str) -> None:
        self.warning_label.setText(message)
        self.warning_label.show()

    def _close_review(self) -> None:
        self.cancel_review()
        self.closed.emit()


def _run_review(
    recording: Recording, model: Model, report_progress: Callable[[float], None]
) -> LabelReview:
    with Tracker(model) as tracker:
        return review_labels(recording, tracker, report_progress)


def _summarise_review(review: LabelReview) -> str:
    if not review.outliers:
        return f"None of the {review.labelled_frame_count} labelled frames stands out."
    return (
        f"{review.outlier_frame_count} of {review.labelled_frame_count} labelled frames have a "
        "large error although the eyes are easy to read, so the person was probably looking "
        "elsewhere. Tick those to leave out of calibration, evaluation and training. "
        "Nothing is erased."
    )


def _describe_inattention(review: LabelReview) -> str:
    descriptions = {
        InattentionSign.FAILED_CHECKS: (
            f"{review.failed_check_count} of {review.check_count} attention checks failed"
        ),
        InattentionSign.CALIBRATION_FAILED: str(review.calibration_error),
        InattentionSign.MANY_OUTLIERS: (
            f"in {review.outlier_fraction:.0%} of the frames the gaze was far from the target"
        ),
    }
    signs = "; ".join(descriptions[sign] for sign in review.inattention_signs)
    return f"The participant may have been inattentive: {signs}."
