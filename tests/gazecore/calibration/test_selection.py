import numpy as np

from gazecore.calibration import create_target_grid, preselect_rows


def test_preselection_keeps_every_row_of_a_short_input():
    assert preselect_rows(np.zeros((900, 2))).tolist() == list(range(900))


def test_preselection_of_a_long_input_keeps_every_target_whatever_its_duration():
    targets = np.repeat(create_target_grid(4), [9000, *[10] * 14, 9000], axis=0)
    rows = preselect_rows(targets)
    assert len(rows) < 500
    assert len(np.unique(targets[rows], axis=0)) == 16
