from gazetrain.rendering import head_model
from helpers.command_line import run_main


def write_square_mesh(directory, name, z):
    vertices = "".join(f"v {x} {y} {z}\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
    (directory / f"{name}.obj").write_text(vertices + "vt 0 0\nf 1/1 2/1 3/1 4/1\n")


def test_clone_is_read_as_offsets_in_millimetres(tmp_path, monkeypatch):
    monkeypatch.setattr(head_model, "VERTEX_COUNT", 4)
    directory = tmp_path / "FaceXModel"
    directory.mkdir()
    write_square_mesh(directory, "generic_neutral_mesh", 1)
    for index in range(head_model.IDENTITY_COUNT):
        write_square_mesh(directory, f"identity{index:03d}", 2)
    for name in head_model.EXPRESSION_NAMES:
        write_square_mesh(directory, f"{name}_R", 3)
        write_square_mesh(directory, f"{name}_L", 4)
    model = head_model.load_head_model(tmp_path)
    assert model.neutral_mm[2].tolist() == [10, 10, 10]
    assert model.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert model.identity_modes_mm[99, 0].tolist() == [0, 0, 10]
    assert model.expressions_mm[0, :, 0, 2].tolist() == [20, 30]


def test_invalid_head_model_error_gives_url_and_writes_nothing(tmp_path, capsys):
    assert run_main("render", "--head-model", tmp_path, "-o", tmp_path / "output") == 1
    assert head_model.REPOSITORY_URL in capsys.readouterr().err
    assert not (tmp_path / "output").exists()
