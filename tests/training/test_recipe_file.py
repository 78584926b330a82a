import json
import re
from dataclasses import asdict

import pytest

from gazecore.errors import ConfigError
from gazetrain.recipe_file import PRESETS, format_recipe, load_recipe, parse_recipe


def load_content(directory, content):
    path = directory / "recipe.toml"
    path.write_bytes(content)
    return load_recipe(str(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("preset", PRESETS)
def test_recipe_round_trips_with_upper_case_keys_and_crlf(tmp_path, preset, encoding):
    recipe = load_recipe(preset)
    text = re.sub(r"(?m)^\[?\w+", lambda key: key[0].upper(), format_recipe(recipe))
    assert load_content(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == recipe


def test_file_overrides_its_preset(tmp_path):
    recipe = load_content(tmp_path, b'preset = "GazeHELL"\n[network]\nwidth = 64')
    assert recipe.network.width == 64
    assert recipe.network.backbone == "hybrid"
    assert recipe.prediction.epochs == 50  # from the preset's own preset


def test_choices_ignore_case_and_subject_names_keep_it(tmp_path):
    recipe = load_content(tmp_path, b'loss.terms = ["L2"]\ndata.validation_people = ["Ann"]')
    assert recipe.loss.terms == ("l2",)
    assert recipe.data.validation_people == ("Ann",)


def test_integer_for_float_key_becomes_float():
    assert repr(load_recipe("thesis").prediction.stabilisation) == "2.0"


def test_shipped_model_card_recipe_round_trips(tracker):
    stored = tracker.model.card["recipe"]
    parsed = json.loads(json.dumps(asdict(parse_recipe(stored, "card"))))
    assert parsed == stored | {"network": {"pretrained": False} | stored["network"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("network.widht = 8", "no setting network.widht, only backbone, width"),
        ("[prediction]\nrate = 0,001", "line 2"),
        ('prediction.batch = "many"', "prediction.batch must be a valid integer, not 'many'"),
        ("prediction.batch = true", "prediction.batch must be a valid integer"),
        ("prediction.batch = 1", "prediction.batch must be greater than or equal to 2, not 1"),
        ("prediction.rate = nan", "prediction.rate must be"),
        ("network.width = 20", "network.width must be a multiple of 8, not 20"),
        ("network.int8 = 1", "network.int8 must be a valid boolean"),
        ('network.backbone = "vgg"', "network.backbone must be 'compact', 'resnet18'"),
        ('network.backbone = "vit"', "keypoints needs the compact backbone"),
        ('loss.terms = "l2"', "loss.terms must be a list"),
        ('loss.terms = ["closed"]', "loss.terms needs a term for the gaze"),
        ("network = 3", r"\[network\] is a section"),
        ("seed = 1\nSEED = 2", "occurs twice"),
        ('preset = "other"', "preset must be one of"),
    ],
)
def test_invalid_recipe_error_names_file_and_key(tmp_path, text, message):
    with pytest.raises(ConfigError, match=rf"recipe\.toml: .*{message}"):
        load_content(tmp_path, text.encode())


def test_unknown_name_lists_presets():
    with pytest.raises(ConfigError, match=r"neither a file nor a preset .*thesis"):
        load_recipe("absent")
