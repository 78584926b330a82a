from gazecore.evaluation import ATTENTION_EVENT, FAILED, PASSED, InattentionSign, review_labels
from gazecore.recording import Recording
from helpers.samples import CALIBRATION_POINTS, write_recording


def review_recording(writer, tracker):
    return review_labels(Recording(writer.directory), tracker, lambda fraction: None)


def test_review_finds_fixation_on_wrong_target(tmp_path, tracker, user):
    positions = list(CALIBRATION_POINTS)
    positions[6] = CALIBRATION_POINTS[15]
    writer = write_recording(tmp_path / "recording", tracker, user, gaze_positions=positions)
    review = review_recording(writer, tracker)
    assert [outlier.frame_indices for outlier in review.outliers] == [[25, 26, 27]]
    assert review.outlier_fraction == 3 / 48
    assert review.inattention_signs == []


def test_review_counts_failed_attention_checks(tmp_path, tracker, user):
    writer = write_recording(tmp_path / "recording", tracker, user, frames_per_fixation=1)
    writer.add_event(ATTENTION_EVENT, FAILED)
    writer.add_event(ATTENTION_EVENT, PASSED)
    review = review_recording(writer, tracker)
    assert review.outliers == []
    assert review.check_count == 2
    assert review.failed_check_count == 1
    assert review.inattention_signs == [InattentionSign.FAILED_CHECKS]


def test_review_flags_session_that_ignored_targets(tmp_path, tracker, user):
    positions = [CALIBRATION_POINTS[5]] * 16
    writer = write_recording(
        tmp_path / "recording", tracker, user, gaze_positions=positions, frames_per_fixation=1
    )
    review = review_recording(writer, tracker)
    assert review.inattention_signs == [InattentionSign.CALIBRATION_FAILED]
    assert "did not follow" in str(review.calibration_error)
