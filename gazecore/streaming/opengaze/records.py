"""Encodes samples as the fields of REC messages."""

import time

from gazecore.calibration import NormalisedPoint
from gazecore.estimation import Observation
from gazecore.processing import FixationDetector, Sample
from gazecore.streaming.opengaze.messages import Fields

TICKS_PER_S = 10**9
_RIGHT_EYE_INDEX = 0
_LEFT_EYE_INDEX = 1


class RecordEncoder:
    """Numbers records and fixations, and holds the last confident position.

    PsychoPy and PyGaze ignore the validity flags, so a sample that is not confident repeats that
    position.
    """

    def __init__(self) -> None:
        self._record_count = 0
        self._position: NormalisedPoint = (0.5, 0.5)
        self._fixation_detector = FixationDetector()
        self._fixation_id = 0
        self._fixation_start_s: float | None = None

    def encode_sample(self, sample: Sample, marker_text: str) -> dict[str, Fields]:
        """Return the record's fields, grouped by the suffix of their ENABLE_SEND_ switch."""
        self._record_count += 1
        self._update_gaze(sample)
        fixation = self._fixation_detector.current
        age_s = time.monotonic() - sample.frame.arrived_s
        return {
            "COUNTER": {"CNT": self._record_count},
            "TIME": {"TIME": sample.frame.t_s},
            "TIME_TICK": {"TIME_TICK": round((time.perf_counter() - age_s) * TICKS_PER_S)},
            "POG_FIX": {
                **self._encode_position("FPOG", sample),
                "FPOGS": fixation.start_s if fixation else 0.0,
                "FPOGD": fixation.duration_s if fixation else 0.0,
                "FPOGID": self._fixation_id,
            },
            "POG_LEFT": self._encode_position("LPOG", sample),
            "POG_RIGHT": self._encode_position("RPOG", sample),
            "POG_BEST": {
                **self._encode_position("BPOG", sample),
                "SIGMA": sample.filtered.sigma if sample.filtered else -1.0,
            },
            # Pupils and the cursor are not measured.
            "PUPIL_LEFT": dict.fromkeys(("LPCX", "LPCY", "LPD", "LPS", "LPV"), 0),
            "PUPIL_RIGHT": dict.fromkeys(("RPCX", "RPCY", "RPD", "RPS", "RPV"), 0),
            "EYE_LEFT": _encode_eye("L", sample.seen, _LEFT_EYE_INDEX),
            "EYE_RIGHT": _encode_eye("R", sample.seen, _RIGHT_EYE_INDEX),
            "CURSOR": dict.fromkeys(("CX", "CY", "CS"), 0),
            "USER_DATA": {"USER": marker_text},
        }

    def _update_gaze(self, sample: Sample) -> None:
        point = sample.filtered if sample.is_confident else None
        if point and sample.profile:
            screen = sample.profile.screen
            self._position = (point.x / screen.width_px, point.y / screen.height_px)
        self._fixation_detector.update(point, sample.frame.t_s)
        fixation = self._fixation_detector.current
        if fixation and fixation.start_s != self._fixation_start_s:
            self._fixation_start_s = fixation.start_s
            self._fixation_id += 1

    def _encode_position(self, prefix: str, sample: Sample) -> Fields:
        x, y = self._position
        return {f"{prefix}X": x, f"{prefix}Y": y, f"{prefix}V": int(sample.is_confident)}


def _encode_eye(prefix: str, observation: Observation | None, eye_index: int) -> Fields:
    x_m, y_m, z_m = (
        (observation.eyes[eye_index].origin_mm / 1000).tolist() if observation else [0.0] * 3
    )
    return {
        f"{prefix}EYEX": x_m,
        f"{prefix}EYEY": y_m,
        f"{prefix}EYEZ": z_m,
        f"{prefix}PUPILD": 0,
        f"{prefix}PUPILV": 0,
    }
