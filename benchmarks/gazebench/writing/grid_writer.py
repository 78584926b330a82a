"""The simulated user at the keyboard of release 0.1. It need not get the capitals right."""

import numpy as np

from gazebench.writing.errors import ErrorSession
from gazebench.writing.grid_keyboard import BACK, DELETE, SPACE, GridKeyboard, choose_grid_size
from gazebench.writing.user import Feedback, SimulatedWriter
from gazecore import DwellState, DwellStatus, GazePoint
from gazecore.geometry import Rect
from gazecore.interaction import CANCEL_TARGET_NAME, SelectionState, ZoomingDwell

_LOOK_AWAY_S = 0.45  # a target is blocked until the gaze has been off it for over 0.25 s


class GridWriter(SimulatedWriter):
    """Selects each character by dwell, through groups and the zoom."""

    def __init__(self, session: ErrorSession, rng: np.random.Generator, threshold: float) -> None:
        super().__init__(session, rng, threshold)
        gate_px = threshold * session.distance_px
        sigma_px = float(np.median(np.minimum(session.sigmas_px, gate_px)))
        self._keyboard = GridKeyboard(choose_grid_size(self.area.width, self.area.height, sigma_px))
        self._targets = self._keyboard.create_targets(self.area.width, self.area.height)
        self._selector = ZoomingDwell(self.config)
        self._selection = SelectionState(DwellState(DwellStatus.NO_FACE))

    @property
    def text(self) -> str:
        return self._keyboard.text

    def write_sentence(self, sentence: str) -> None:
        sentence = sentence.lower()
        while (text := self.text.lower()) != sentence:
            key = sentence[len(text)].replace(" ", SPACE) if sentence.startswith(text) else DELETE
            cells = self._keyboard.cells
            cell = next((cell for cell in cells if key in cell), (BACK,))
            name = self._targets[cells.index(cell)].name
            targets = {t.name: t for t in self._selection.zoomed_targets or self._targets}
            target = targets.get(name) or targets[CANCEL_TARGET_NAME]
            if target.compute_distance_px(self._point) == 0:
                self._look_away(target)
            else:
                self._search_keys(list(targets.values()))
            self._expected_name = target.name
            self._dwell_on(target, self._get_feedback)

    def _look_away(self, rect: Rect) -> None:
        x, y = rect.centre
        self.fixate_position(((x + self.area.width / 2) % self.area.width, y), _LOOK_AWAY_S)

    def _get_feedback(self) -> Feedback:
        dwell = self._selection.dwell
        if dwell.target and dwell.progress > 0 and dwell.status is DwellStatus.OPEN:
            return Feedback.EXPECTED if dwell.target.name == self._expected_name else Feedback.WRONG
        is_zooming = self._selection.zoom_progress > 0 and dwell.status is DwellStatus.NO_TARGET
        return Feedback.EXPECTED if is_zooming else Feedback.NONE

    def _process_point(self, point: GazePoint) -> None:
        previous_targets = self._selection.zoomed_targets
        self._selection = self._selector.update(point, self.t_s, self._targets, self.area)
        if target := self._selection.clicked_target:
            self._keyboard.type_cell(self._keyboard.cells[self._targets.index(target)])
            self._targets = self._keyboard.create_targets(self.area.width, self.area.height)
        if target or list(previous_targets) != list(self._selection.zoomed_targets):
            self.selection_count += 1
