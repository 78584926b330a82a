"""Replays a served recording with the profiles and the confidence of the live run."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gazecore.estimation import Tracker
from gazecore.processing import Pipeline, Sample
from gazecore.recording import ProfileSpan, Recording


def replay_stored_profiles(
    recording: Recording, spans: Sequence[ProfileSpan], tracker: Tracker
) -> Iterator[Sample]:
    """Yield the samples of `recording`, each located by the profile of its span in `spans`.

    Frames before the first span use its profile. Where the served confidence is stored, it
    replaces the default threshold's decision; a point that no threshold would pass still fails.
    """
    pipeline = Pipeline(tracker, spans[0].profile)
    profiles_by_start = {span.start_frame_index: span.profile for span in spans}
    for row_index, frame in enumerate(recording.frames()):
        pipeline.profile = profiles_by_start.get(frame.index, pipeline.profile)
        sample = pipeline.process(frame)
        if recording.served_confidence is not None:
            is_readable = sample.filtered is not None and sample.filtered.is_confident(math.inf)
            was_confident = bool(recording.served_confidence[row_index])
            sample = replace(sample, is_confident=was_confident and is_readable)
        yield sample
