"""Selects keys by a dwell whose duration and outcome follow their probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazecore.arrays import Array
from gazecore.geometry import GazePoint
from gazecore.interaction.dwell import DwellConfig
from gazecore.interaction.target import DELIBERATE_DWELL_MULTIPLIER
from gazecore.interaction.writing.fixation_tracker import KeyFixation
from gazecore.interaction.writing.keys import Key, KeyFace, Letter, TypeCharacter
from gazecore.interaction.writing.layout import KeyboardLayout
from gazecore.interaction.writing.posterior import KeyPosterior

_MIN_SELECTABLE_PROBABILITY = 0.6  # of all selectable keys together, for a dwell to advance
_MIN_DIRECT_PROBABILITY = 0.7  # below it, the user chooses among the likeliest keys
_MIN_CHOICE_PROBABILITY = 0.04
_MAX_CHOICE_COUNT = 5
_MIN_MULTIPLIER = 0.55
_MAX_MULTIPLIER = 1.2
_MULTIPLIER_PER_NAT = 0.14
_EXIT_RADII = 2.0
_EXIT_KEY_SIZES = 0.7


@dataclass(frozen=True)
class KeySelection:
    """The likeliest key of a dwell. At `progress` 1, `choices` has the alternatives, if any."""

    key: Key | None = None
    progress: float = 0.0
    choices: Sequence[KeyFace] = ()
    is_advancing: bool = False  # False while the gate holds the progress
    is_outside: bool = False  # the gaze is likelier beside the keyboard than on it


def compute_dwell_multiplier(face: KeyFace) -> float:
    """Return the factor on the dwell duration: the likelier a key, the shorter its dwell."""
    if face.is_deliberate:
        return DELIBERATE_DWELL_MULTIPLIER
    return min(
        _MIN_MULTIPLIER - _MULTIPLIER_PER_NAT * math.log(min(face.prior, 1)), _MAX_MULTIPLIER
    )


class KeySelector:
    """Needs one steady fixation for a whole dwell, which reading and glancing do not have."""

    def __init__(self, config: DwellConfig) -> None:
        self._config = config
        self._latch: tuple[GazePoint, float] | None = None  # with the distance that releases it
        self._keys: Sequence[Key] = ()

    def set_keys(self, keys: Sequence[Key], layout: KeyboardLayout, is_choice: bool) -> None:
        """Offer `keys`. For a choice they cover the text, and the likeliest is always selected."""
        self._keys = keys
        self._is_choice = is_choice
        self._is_selectable = np.array([not isinstance(key.face.action, Letter) for key in keys])
        text_rects = [] if is_choice else [layout.text_rect]
        self._posterior = KeyPosterior(keys, layout.area, text_rects, layout.neighbours)

    def require_exit(self, fixation: KeyFixation, key: Key | None = None) -> None:
        """Select nothing until the gaze has left `fixation`, and the `key` that it selected."""
        key_size_px = min(key.rect.width, key.rect.height) if key else 0.0
        distance_px = max(_EXIT_RADII * fixation.radius_px, _EXIT_KEY_SIZES * key_size_px)
        self._latch = fixation.point, distance_px

    def evaluate_fixation(self, fixation: KeyFixation, is_advancing: bool) -> KeySelection:
        """Return the state of the dwell of `fixation`."""
        probabilities, outside_probability = self._posterior.compute_probabilities(fixation.point)
        if self._latch and fixation.measure_distance_px(self._latch[0]) > self._latch[1]:
            self._latch = None
        probabilities = np.where(self._is_selectable, probabilities, 0)
        if self._latch or probabilities.sum() < _MIN_SELECTABLE_PROBABILITY:
            return KeySelection(is_outside=outside_probability > 0.5)
        key = self._keys[int(probabilities.argmax())]
        multiplier = compute_dwell_multiplier(key.face)
        progress = self._config.compute_progress(fixation.confident_s, multiplier)
        is_direct = self._is_choice or probabilities.max() >= _MIN_DIRECT_PROBABILITY
        choices = [] if is_direct else self._list_choices(probabilities)
        if isinstance(key.face.action, TypeCharacter) and not self._is_choice:
            # The prior alone must not overrule the gaze, or a name could not be spelled.
            nearest_index = self._posterior.find_nearest_key(fixation.point)
            nearest_face = self._keys[nearest_index].face
            faces = choices or [key.face]
            if self._is_selectable[nearest_index] and nearest_face not in faces:
                choices = [*faces[: _MAX_CHOICE_COUNT - 1], nearest_face]
        return KeySelection(key, progress, choices, is_advancing)

    def _list_choices(self, probabilities: Array) -> list[KeyFace]:
        indices = np.argsort(-probabilities)[:_MAX_CHOICE_COUNT]
        count = max(np.count_nonzero(probabilities[indices] >= _MIN_CHOICE_PROBABILITY), 1)
        return [self._keys[index].face for index in indices[:count]]
