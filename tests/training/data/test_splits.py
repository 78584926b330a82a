from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.errors import ConfigError, DatasetError
from gazetrain.data.schema import DatasetType, Subject
from gazetrain.data.splits import Split, create_folds, create_thesis_split, create_training_split
from gazetrain.recipe import DataConfig


def create_subjects(names, dataset_type=DatasetType.RENDER):
    return [Subject(str(name), dataset_type, None) for name in names]


def list_names(*groups):
    return sorted(subject.name for subject in chain(*groups))


@given(st.integers(15, 200), st.integers(0, 6), st.booleans())
def test_every_split_contains_each_subject_once(count, index, validates_prediction):
    subjects = create_subjects(range(count))
    splits = [
        create_thesis_split(subjects, index),
        create_training_split(subjects, DataConfig(), validates_prediction),
        *create_folds(subjects, 0).values(),
    ]
    for split in splits:
        assert list_names(*vars(split).values()) == list_names(subjects)


@given(st.integers(15, 200), st.integers(0, 6))
def test_thesis_test_subjects_train_no_other_ensemble_member(count, index):
    subjects = create_subjects(range(count))
    first = create_thesis_split(subjects, 0)
    test_names = set(list_names(create_thesis_split(subjects, index).test))
    assert test_names.isdisjoint(list_names(first.prediction, first.prediction_validation))


def test_rt_gene_folds_match_paper():
    subjects = create_subjects((f"s{number:03d}" for number in range(17)), DatasetType.RT_GENE)
    split = create_folds(subjects, 0)["S-2"]
    assert list_names(split.test) == ["s003", "s004", "s007", "s009"]
    assert list_names(split.prediction_validation) == ["s000", "s014", "s015", "s016"]


def test_split_rejects_overlapping_groups():
    subjects = create_subjects("abcd")
    with pytest.raises(DatasetError, match="b would be in both prediction and test"):
        Split(subjects[:2], test=subjects[1:])


def test_training_split_rejects_subject_named_twice():
    config = DataConfig(confidence_people=("a",), validation_people=("a",))
    with pytest.raises(DatasetError, match="a would be in both"):
        create_training_split(create_subjects("abcd"), config, False)


def test_training_split_rejects_unknown_name():
    with pytest.raises(ConfigError, match="no person 'z'"):
        create_training_split(create_subjects("abcd"), DataConfig(confidence_people=("z",)), False)
