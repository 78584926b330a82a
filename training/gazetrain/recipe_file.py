"""Reads, validates and writes recipes as TOML: the presets, and users' own files."""

import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import TypeAdapter, ValidationError

from gazecore.errors import ConfigError
from gazecore.storage import detect_text_encoding
from gazetrain.recipe import Recipe

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
DEFAULT_PRESET = "compact"
_MAX_FILE_BYTES = 2**20
_REQUIRED_BACKBONES = {"keypoints": "compact", "reconstruction": "hybrid"}  # by loss term
_AUXILIARY_TERMS = {"keypoints", "closed", "reconstruction"}


def load_recipe(name_or_path: str) -> Recipe:
    """Return the preset or the TOML file `name_or_path`. Raises `ConfigError` if it is invalid."""
    path = PRESETS.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise ConfigError(f"{name_or_path} is neither a file nor a preset ({', '.join(PRESETS)})")
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise ConfigError(f"{path} is over {_MAX_FILE_BYTES >> 20} MB")
    content = path.read_bytes()
    try:
        table = tomllib.loads(content.decode(detect_text_encoding(content), "replace"))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: {error}") from error
    return parse_recipe(table, str(path))


def parse_recipe(table: dict[str, Any], source_name: str) -> Recipe:
    """Return the preset that `table` names, overridden by its other values.

    Keys and choices are case-insensitive. A `ConfigError` names `source_name` and the invalid key.
    """
    overrides = _fold_keys(table, source_name)
    preset = str(overrides.pop("preset", DEFAULT_PRESET)).lower()
    if preset not in PRESETS:
        raise ConfigError(
            f"{source_name}: preset must be one of {', '.join(PRESETS)}, not {preset:.40}"
        )
    defaults = asdict(Recipe() if preset == DEFAULT_PRESET else load_recipe(preset))
    values = _merge_tables(defaults, overrides, source_name)
    try:
        recipe = TypeAdapter(Recipe).validate_python(values)
    except ValidationError as error:
        details = error.errors()[0]
        key = ".".join(map(str, details["loc"][:2]))
        constraint = details["msg"].replace("Input should", "must").replace("valid tuple", "list")
        raise ConfigError(
            f"{source_name}: {key} {constraint}, not {details['input']!r:.40}"
        ) from error
    _check_loss_terms(recipe, source_name)
    return recipe


def format_recipe(recipe: Recipe) -> str:
    """Return every value of `recipe` as TOML."""
    return tomli_w.dumps(asdict(recipe))


def _fold_keys(table: dict[str, Any], source_name: str) -> dict[str, Any]:
    folded = {key.lower(): value for key, value in table.items()}
    if len(folded) < len(table):
        raise ConfigError(f"{source_name}: one of the keys {', '.join(table)} occurs twice")
    return folded


def _merge_tables(
    defaults: dict[str, Any], overrides: dict[str, Any], source_name: str, prefix: str = ""
) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in _fold_keys(overrides, source_name).items():
        if key not in defaults:
            raise ConfigError(
                f"{source_name}: there is no setting {prefix}{key}, only {', '.join(defaults)}"
            )
        if not isinstance(defaults[key], dict):
            merged[key] = value
        elif isinstance(value, dict):
            merged[key] = _merge_tables(defaults[key], value, source_name, f"{key}.")
        else:
            raise ConfigError(f"{source_name}: [{key}] is a section, not a value")
    return merged


def _check_loss_terms(recipe: Recipe, source_name: str) -> None:
    terms = set(recipe.loss.terms)
    for term, backbone in _REQUIRED_BACKBONES.items():
        if term in terms and recipe.network.backbone != backbone:
            raise ConfigError(f"{source_name}: the loss term {term} needs the {backbone} backbone")
    if terms <= _AUXILIARY_TERMS:
        raise ConfigError(f"{source_name}: loss.terms needs a term for the gaze direction")
