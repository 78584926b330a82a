"""Partitions subjects into disjoint training, validation and test groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gazecore.errors import ConfigError, DatasetError
from gazetrain.data.schema import DatasetType, Subject
from gazetrain.recipe import DataConfig

ENSEMBLE_SIZE = 7
_PARTITION_COUNT = 15
_VALIDATION_FRACTION = 0.02
_MIN_SUBJECT_COUNT = 3
_MAX_LEAVE_ONE_OUT_COUNT = 40
_DEFAULT_FOLD_COUNT = 5
_RT_GENE_FOLDS = ((5, 6, 11, 12, 13), (3, 4, 7, 9), (1, 2, 8, 10))


def check_disjoint(groups: Mapping[str, Sequence[Subject]]) -> None:
    """Raise `DatasetError` if a subject is in two of `groups`.

    A network has smaller errors on its training subjects, so an overlap would bias σ̂ downwards.
    """
    group_by_subject: dict[str, str] = {}
    for group_name, subjects in groups.items():
        for subject in subjects:
            first_group = group_by_subject.setdefault(subject.name, group_name)
            if first_group != group_name:
                raise DatasetError(
                    f"{subject.name} would be in both {first_group} and {group_name}"
                )


@dataclass(frozen=True)
class Split:
    """Disjoint groups of subjects. Field names are the keys of `card["people"]` in model files."""

    prediction: Sequence[Subject]
    prediction_validation: Sequence[Subject] = ()
    confidence: Sequence[Subject] = ()
    confidence_validation: Sequence[Subject] = ()
    test: Sequence[Subject] = ()

    def __post_init__(self) -> None:
        check_disjoint({name.replace("_", " "): group for name, group in vars(self).items()})


def create_training_split(
    subjects: Sequence[Subject], config: DataConfig, validates_prediction: bool
) -> Split:
    """Hold out the first `subjects`, so that recordings, which follow renders, train prediction."""
    min_prediction_count = 2 if validates_prediction else 1
    _check_subject_count(subjects, min_prediction_count + 2, "training")
    subject_by_name = {subject.name: subject for subject in subjects}
    reserved_names = (*config.validation_people, *config.confidence_people)
    for name in reserved_names:
        if name not in subject_by_name:
            raise ConfigError(f"there is no person {name!r}: names are like {subjects[0].name!r}")
    remaining = [subject for subject in subjects if subject.name not in reserved_names]

    def hold_out_subjects(names: Sequence[str], fraction: float) -> list[Subject]:
        if names:
            selected = [subject_by_name[name] for name in names]
        else:
            count = max(round(len(subjects) * fraction), 1)
            count = min(count, len(remaining) - min_prediction_count)
            selected = [remaining.pop(0) for _ in range(count)]
        if not (selected and remaining):
            raise DatasetError(
                "too few people remain after data.validation_people and data.confidence_people"
            )
        return selected

    validation = hold_out_subjects(config.validation_people, _VALIDATION_FRACTION)
    confidence = hold_out_subjects(config.confidence_people, config.confidence_share)
    held_out_count = _count_validation_subjects(subjects) if validates_prediction else 0
    return Split(remaining[held_out_count:], remaining[:held_out_count], confidence, validation)


def create_thesis_split(subjects: Sequence[Subject], index: int) -> Split:
    """Return split `index` of the thesis's figure 3.16.

    Seven of fifteen partitions serve prediction, and the others confidence and test. `index`
    rotates the roles within each group.
    """
    _check_subject_count(subjects, _PARTITION_COUNT, "the thesis's splits")
    partitions = _partition_subjects(subjects, _PARTITION_COUNT)
    validation, *prediction = _rotate_list(partitions[:ENSEMBLE_SIZE], index)
    test, confidence_validation, *confidence = _rotate_list(partitions[ENSEMBLE_SIZE:], index)
    return Split(
        list(chain(*prediction)), validation, list(chain(*confidence)), confidence_validation, test
    )


def create_folds(subjects: Sequence[Subject], fold_count: int) -> dict[str, Split]:
    """Return cross-validation folds by name. A `fold_count` of 0 selects GazeHELL's protocol."""
    _check_subject_count(subjects, max(_MIN_SUBJECT_COUNT, fold_count), "cross-validation")
    if fold_count == 1:
        raise ConfigError("experiment.folds must be 0, or 2 or more, not 1")
    if not fold_count and {subject.dataset_type for subject in subjects} == {DatasetType.RT_GENE}:
        return _create_rt_gene_folds(subjects)
    if not fold_count and len(subjects) <= _MAX_LEAVE_ONE_OUT_COUNT:
        test_groups = {subject.name: [subject] for subject in subjects}
    else:
        partitions = _partition_subjects(subjects, fold_count or _DEFAULT_FOLD_COUNT)
        test_groups = {f"fold {number}": group for number, group in enumerate(partitions, start=1)}
    held_out_count = _count_validation_subjects(subjects)
    folds = {}
    for index, (fold_name, test) in enumerate(test_groups.items()):
        test_names = {subject.name for subject in test}
        remaining = [subject for subject in subjects if subject.name not in test_names]
        remaining = _rotate_list(remaining, index)
        _check_subject_count(remaining, 2, "each fold's training")
        folds[fold_name] = Split(remaining[held_out_count:], remaining[:held_out_count], test=test)
    return folds


def _create_rt_gene_folds(subjects: Sequence[Subject]) -> dict[str, Split]:
    numbered = [(int(subject.name[-3:]), subject) for subject in subjects]
    groups = [
        [subject for number, subject in numbered if number in fold] for fold in _RT_GENE_FOLDS
    ]
    validation = [subject for number, subject in numbered if number not in chain(*_RT_GENE_FOLDS)]
    if not all([*groups, validation]):
        raise DatasetError(
            "RT-GENE's folds need all of its people: set experiment.folds to use a subset"
        )
    folds = {}
    for index, test in enumerate(groups):
        training = list(chain(*groups[:index], *groups[index + 1 :]))
        folds[f"S-{index + 1}"] = Split(training, validation, test=test)
    return folds


def _partition_subjects(subjects: Sequence[Subject], count: int) -> list[list[Subject]]:
    order = np.random.default_rng(0).permutation(len(subjects)).tolist()
    shuffled = [subjects[index] for index in order]
    return [shuffled[offset::count] for offset in range(count)]


def _rotate_list[Item](items: list[Item], offset: int) -> list[Item]:
    return items[offset:] + items[:offset]


def _count_validation_subjects(subjects: Sequence[Subject]) -> int:
    return max(len(subjects) // _PARTITION_COUNT, 1)


def _check_subject_count(subjects: Sequence[Subject], min_count: int, purpose: str) -> None:
    if len(subjects) < min_count:
        raise DatasetError(
            f"{purpose} needs at least {min_count} people, not {len(subjects)}: "
            "add other people's recordings, or a directory of renders"
        )
