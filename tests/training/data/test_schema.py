from gazetrain.data.schema import SAMPLE_DTYPE


def test_sample_dtype_matches_released_shards():
    assert SAMPLE_DTYPE.descr == [
        ("crops", "|u1", (2, 52, 76)),
        ("direction", "<f4", (2, 2)),
        ("head_turn", "<f4", (2, 2)),
        ("keypoints_mm", "<f4", (2, 6, 2)),
        ("camera_mm", "<f4", (2,)),
        ("target_mm", "<f4", (2,)),
        ("screen", "<f4", (2, 4)),
        ("opening_mm", "<f4", (2,)),
        ("glasses", "|b1"),
        ("skin_darkness", "<f4"),
    ]
