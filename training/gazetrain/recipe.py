"""The schema of a training recipe. The defaults are the shipped model's design.

Field names are the keys of recipe files and of `card["recipe"]` in model files. `recipe_file`
validates values against the annotations.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictFloat, StrictInt

_IGNORE_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Count = Annotated[StrictInt, Field(ge=0, le=10**9)]
Fraction = Annotated[StrictFloat, Field(ge=0, le=1)]
EpochCount = Annotated[StrictInt, Field(ge=1, le=10**6)]
BatchSize = Annotated[StrictInt, Field(ge=2, le=4096)]
LearningRate = Annotated[StrictFloat, Field(ge=1e-9, le=1)]
OptimiserName = Annotated[Literal["muon", "adam"], _IGNORE_CASE]
BackboneName = Annotated[Literal["compact", "resnet18", "vit", "hybrid"], _IGNORE_CASE]
ErrorModel = Annotated[Literal["plane", "screen"], _IGNORE_CASE]
ConfidenceArchitecture = Annotated[
    Literal["connected", "pretrained transfer", "transfer", "separated"], _IGNORE_CASE
]
LossTerm = Annotated[
    Literal["robust", "keypoints", "closed", "miss", "l2", "heatmap", "fourier", "reconstruction"],
    _IGNORE_CASE,
]


@dataclass(frozen=True)
class NetworkConfig:
    """The architecture of the prediction network, and of the confidence network's head."""

    backbone: BackboneName = "compact"
    # The first layer's channel count, or a transformer's token size.
    width: Annotated[StrictInt, Field(ge=8, le=256, multiple_of=8)] = 48
    depth: Annotated[StrictInt, Field(ge=1, le=24)] = 4  # transformer block count
    patch: Annotated[StrictInt, Field(ge=2, le=20)] = 6  # transformer patch size in pixels
    hidden: Annotated[StrictInt, Field(ge=8, le=4096)] = 128  # layer size in the heads
    dropout: Annotated[StrictFloat, Field(ge=0, le=0.9)] = 0.0
    linear_path: StrictBool = True
    head_pose: StrictBool = True
    person_embedding: StrictBool = True
    frozen_trunk: StrictBool = False
    # Affects only the compact backbone's export, so `format_cache_key` omits it.
    int8: StrictBool = field(default=True, repr=False)
    # Whether training starts from the shipped weights, which enter the cache key themselves.
    pretrained: StrictBool = field(default=False, repr=False)

    @property
    def is_quantised(self) -> bool:
        """Whether the exported backbone uses 8-bit integers."""
        return self.int8 and self.backbone == "compact"


@dataclass(frozen=True)
class LossConfig:
    """The terms of the prediction network's loss."""

    terms: tuple[LossTerm, ...] = ("robust", "keypoints", "closed")
    learned_weights: StrictBool = False
    bands: Annotated[StrictInt, Field(ge=1, le=64)] = 6
    max_frequency: Annotated[StrictFloat, Field(ge=1, le=100)] = 6.0
    heatmap_spread: Annotated[StrictFloat, Field(ge=0.01, le=1)] = 0.1


@dataclass(frozen=True)
class ScheduleConfig:
    """The length, optimiser and early stopping of one network's training."""

    steps: Count = 24_000  # with 0, `epochs` sets the length
    epochs: EpochCount = 200
    min_epochs: Count = 0
    patience: Count = 0  # epochs without improvement before early stopping; 0 disables validation
    batch: BatchSize = 96  # frames, of two eyes each
    optimiser: OptimiserName = "muon"
    rate: LearningRate = 3e-3
    weight_decay: Fraction = 0.05
    cool_down: StrictBool = True
    # Passes over the data that update batch normalisation statistics before each validation.
    stabilisation: Annotated[StrictFloat, Field(ge=0, le=10)] = 0.0


@dataclass(frozen=True)
class ConfidenceConfig(ScheduleConfig):
    """The confidence network's schedule and design."""

    steps: Count = 0
    epochs: EpochCount = 8
    patience: Count = 8
    batch: BatchSize = 256
    optimiser: OptimiserName = "adam"
    rate: LearningRate = 2e-3
    weight_decay: Fraction = 0.1
    architecture: ConfidenceArchitecture = "connected"
    error_model: ErrorModel = "plane"
    loss: Annotated[Literal["nll", "l1", "classifier"], _IGNORE_CASE] = "nll"
    extra_input: Annotated[Literal["none", "person", "ray"], _IGNORE_CASE] = "none"
    monitor: Annotated[Literal["loss", "score"], _IGNORE_CASE] = "loss"
    closed_weight: Annotated[StrictFloat, Field(ge=0, le=100)] = 2.0
    passes: Annotated[StrictInt, Field(ge=1, le=100)] = 4  # augmented copies of each frame

    @property
    def is_exportable(self) -> bool:
        """Whether the network gives σ̂ from the inputs that the tracker has."""
        return self.extra_input == "none" and self.loss != "classifier"


@dataclass(frozen=True)
class DataConfig:
    """The selection and partitioning of subjects and frames."""

    max_people: Count = 0  # 0 is unlimited
    max_frames: Count = 0  # for each subject; 0 is unlimited
    evaluation_subset: StrictBool = False  # only the frames of MPIIGaze's evaluation list
    lone_patch_share: Fraction = 0.2  # frames given as tight eye patches without head pose
    calibration_frames: Count = 0  # 0 fits a new subject's embedding without holding frames out
    confidence_share: Annotated[StrictFloat, Field(ge=0, le=0.8)] = 0.1
    # Subject names. An empty list selects a fraction of the subjects.
    confidence_people: tuple[str, ...] = ()
    validation_people: tuple[str, ...] = ()


@dataclass(frozen=True)
class ExperimentConfig:
    """The number of repetitions in an experiment."""

    splits: Annotated[StrictInt, Field(ge=1, le=7)] = 6
    folds: Count = 0  # 0 selects leave-one-subject-out, or RT-GENE's folds
    trials: Annotated[StrictInt, Field(ge=1, le=4096)] = 30
    narrow_search: StrictBool = False  # excludes the most expensive sizes from the search


@dataclass(frozen=True)
class Recipe:
    """All settings that determine the result of a training run."""

    seed: Count = 0
    network: NetworkConfig = field(default_factory=NetworkConfig)
    loss: LossConfig = field(default_factory=LossConfig)
    prediction: ScheduleConfig = field(default_factory=ScheduleConfig)
    confidence: ConfidenceConfig = field(default_factory=ConfidenceConfig)
    data: DataConfig = field(default_factory=DataConfig)
    experiment: ExperimentConfig = field(default_factory=ExperimentConfig)


def create_quick_recipe(recipe: Recipe) -> Recipe:
    """Return a reduced `recipe` that trains in minutes on two cores."""
    network = recipe.network
    if network.backbone != "compact":
        network = replace(network, width=16, depth=1, hidden=min(network.hidden, 128))
    step_count = min(recipe.prediction.steps, 150)
    return replace(
        recipe,
        network=network,
        prediction=replace(recipe.prediction, steps=step_count, min_epochs=0, epochs=2),
        confidence=replace(recipe.confidence, min_epochs=0, epochs=2),
        data=replace(recipe.data, max_people=recipe.data.max_people or 60, max_frames=48),
        experiment=ExperimentConfig(splits=2, folds=2, trials=2, narrow_search=True),
    )


# Part of the checkpoint format: if one of these changes, interrupted runs restart from step 0.
_CACHE_KEY_NAMES = {
    NetworkConfig: "Network",
    LossConfig: "Loss",
    ScheduleConfig: "Schedule",
    ConfidenceConfig: "Confidence",
    DataConfig: "Data",
}


def format_cache_key(config: NetworkConfig | LossConfig | ScheduleConfig | DataConfig) -> str:
    """Return the text by which `config` enters the digest in a checkpoint's file name."""
    return _CACHE_KEY_NAMES[type(config)] + repr(config).removeprefix(type(config).__name__)
