from gazetrain.recipe import (
    ConfidenceConfig,
    DataConfig,
    LossConfig,
    NetworkConfig,
    ScheduleConfig,
    create_quick_recipe,
    format_cache_key,
)
from gazetrain.recipe_file import load_recipe

RELEASED_CACHE_KEYS = [
    "Network(backbone='compact', width=48, depth=4, patch=6, hidden=128, dropout=0.0, "
    "linear_path=True, head_pose=True, person_embedding=True, frozen_trunk=False)",
    "Loss(terms=('robust', 'keypoints', 'closed'), learned_weights=False, bands=6, "
    "max_frequency=6.0, heatmap_spread=0.1)",
    "Schedule(steps=24000, epochs=200, min_epochs=0, patience=0, batch=96, optimiser='muon', "
    "rate=0.003, weight_decay=0.05, cool_down=True, stabilisation=0.0)",
    "Confidence(steps=0, epochs=8, min_epochs=0, patience=8, batch=256, optimiser='adam', "
    "rate=0.002, weight_decay=0.1, cool_down=True, stabilisation=0.0, architecture='connected', "
    "error_model='plane', loss='nll', extra_input='none', monitor='loss', closed_weight=2.0, "
    "passes=4)",
    "Data(max_people=0, max_frames=0, evaluation_subset=False, lone_patch_share=0.2, "
    "calibration_frames=0, confidence_share=0.1, confidence_people=(), validation_people=())",
]


def test_cache_keys_match_released_checkpoints():
    configs = (NetworkConfig(), LossConfig(), ScheduleConfig(), ConfidenceConfig(), DataConfig())
    assert list(map(format_cache_key, configs)) == RELEASED_CACHE_KEYS


def test_quick_recipe_limits_steps_and_keeps_compact_width():
    recipe = create_quick_recipe(load_recipe("compact"))
    assert recipe.prediction.steps == 150
    assert recipe.network.width == 48


def test_quick_recipe_narrows_other_backbones():
    assert create_quick_recipe(load_recipe("thesis")).network.width == 16
