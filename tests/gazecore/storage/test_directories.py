import pytest

from gazecore.storage import find_unique_path, get_profiles_directory, get_settings_path


@pytest.mark.parametrize(
    ("name", "expected_stem"),
    [("Zoë 视线", "Zoë 视线"), ("../a:b", "___a_b"), ("nul", "nul_"), (" - ", "unnamed")],
)
def test_unique_path_is_portable(tmp_path, name, expected_stem):
    assert find_unique_path(tmp_path, name, ".txt") == tmp_path / f"{expected_stem}.txt"


def test_unique_path_is_numbered_after_collision(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "a 2").touch()
    assert find_unique_path(tmp_path, "a") == tmp_path / "a 3"


def test_environment_variable_overrides_directories(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZEDEMO_HOME", str(tmp_path))
    assert get_settings_path() == tmp_path / "settings.ini"
    assert get_profiles_directory() == tmp_path / "profiles"
