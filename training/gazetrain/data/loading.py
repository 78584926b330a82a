"""Detects the data set at each path, and memory-maps its samples."""

import logging
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from gazecore.errors import DatasetError
from gazecore.recording import TARGETS_FILE_NAME, is_recording
from gazecore.storage import DECODE_ERRORS
from gazetrain.data.datasets import columbia, mpii, mpii_patches, recordings, renders, rt_gene
from gazetrain.data.schema import SAMPLE_DTYPE, DatasetType, Samples, Subject, count_frames
from gazetrain.recipe import DataConfig

logger = logging.getLogger(__name__)

_SUPPORTED_LAYOUTS = """\
a directory from `gazedemo render`;
a recording, a directory of recordings, or stills with a targets.csv;
MPIIGaze, with Data/Normalized or Data/Original
(https://perceptualui.org/research/datasets/MPIIGaze/);
MPIIFaceGaze, with p00/p00.txt (https://perceptualui.org/research/datasets/MPIIFaceGaze/);
RT-GENE, with s000_glasses/label_combined.txt (https://zenodo.org/record/2529036);
or an .npz file of Columbia Gaze or MPIIFaceGaze patches"""


def load_subjects(
    paths: Sequence[Path], config: DataConfig, temporary_directory: Path
) -> list[Subject]:
    """Return the subjects of all `paths`, with renders first.

    Other data is converted into unnamed files in `temporary_directory`. Raises `DatasetError` if
    a path is missing, damaged or of an unknown layout.
    """
    unique_paths = dict.fromkeys(path.resolve() for path in paths)
    readers = [_open_reader(path, config) for path in unique_paths]
    rendered, converted = _collect_subjects(chain(*readers), temporary_directory)
    subjects = [*rendered, *converted]
    if not subjects:
        raise DatasetError(f"{paths[0]} has the layout of a data set, but no images")
    if config.max_people:  # renders are dropped before real subjects
        subjects = subjects[-config.max_people :] if converted else subjects[: config.max_people]
    if config.max_frames:
        subjects = [_subsample_frames(subject, config.max_frames) for subject in subjects]
    logger.debug("loaded %d subjects with %d frames", len(subjects), count_frames(subjects))
    return subjects


def _collect_subjects(
    chunks: Iterable[Subject], temporary_directory: Path
) -> tuple[list[Subject], list[Subject]]:
    """Return the rendered subjects, and the others with their `chunks` concatenated by name."""
    rendered: dict[str, Subject] = {}
    dataset_types: dict[str, DatasetType] = {}
    files: dict[str, IO[bytes]] = {}
    with ExitStack() as stack:
        for chunk in chunks:
            name = chunk.name
            if chunk.dataset_type is DatasetType.RENDER:
                rendered.setdefault(name, chunk)
            elif len(chunk.samples):
                if name not in files:
                    dataset_types[name] = chunk.dataset_type
                    files[name] = stack.enter_context(
                        tempfile.TemporaryFile(dir=temporary_directory)
                    )
                files[name].write(chunk.samples.tobytes())
        converted = [
            Subject(name, dataset_types[name], _map_samples(file)) for name, file in files.items()
        ]
    return list(rendered.values()), converted


def _map_samples(file: IO[bytes]) -> Samples:
    file.flush()
    return np.asarray(np.memmap(file, SAMPLE_DTYPE, "r"))


def _subsample_frames(subject: Subject, max_frame_count: int) -> Subject:
    stride = math.ceil(len(subject.samples) / max_frame_count)
    return subject._replace(samples=subject.samples[::stride])


def _open_patch_reader(path: Path) -> Iterator[Subject]:
    try:
        with np.load(path) as archive:
            is_mpii = mpii_patches.SUBJECT_KEY in archive.files
    except DECODE_ERRORS as error:
        raise DatasetError(f"{path} is damaged, or is not an .npz file") from error
    return mpii_patches.read_mpii_patches(path) if is_mpii else iter(columbia.read_columbia(path))


def _open_reader(path: Path, config: DataConfig) -> Iterator[Subject]:
    """Return an iterator over the data set at `path`. A subject may occur in several chunks."""
    if not path.exists():
        raise DatasetError(f"no such file or directory: {path}")
    if path.suffix == ".npz" and path.is_file():
        return _open_patch_reader(path)
    if (path / renders.SETTINGS_FILE_NAME).is_file():
        return renders.read_renders(path)
    if is_recording(path) or (path / TARGETS_FILE_NAME).is_file():
        return recordings.read_recordings([path])
    if directories := list(filter(is_recording, sorted(path.glob("*")))):
        return recordings.read_recordings(directories)
    if any(path.glob(f"s*_glasses/{rt_gene.LABELS_FILE_NAME}")):
        return rt_gene.read_rt_gene(path)
    if any(path.glob("p[0-9][0-9]/p[0-9][0-9].txt")):
        return mpii.read_mpiifacegaze(path)
    for root in (path, path / "MPIIGaze" / "Data", path / "Data"):
        for directory in (root, root / "Normalized", root / "Original"):
            if any(directory.glob("p*/day*.mat")):
                return mpii.read_normalised_mpiigaze(directory, config.evaluation_subset)
            if any(directory.glob("p*/day*/annotation.txt")):
                return mpii.read_original_mpiigaze(directory, config.evaluation_subset)
    raise DatasetError(f"{path} is not a known data set. Expected one of:\n{_SUPPORTED_LAYOUTS}")
