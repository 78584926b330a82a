from gazetrain.recipe_file import load_recipe
from helpers.command_line import run_main


def test_search_saves_trial_with_lowest_validation_error(
    run_experiment, tmp_path, mean_gaze_error_deg
):
    tables = run_experiment("search")
    trials = tables["Every trial"]
    assert len(trials) == 4
    for fold_name in ("fold 1", "fold 2"):
        chosen = tables["Chosen hyper-parameters"][fold_name]
        errors_deg = [trials[f"{fold_name}, rank {n}"]["validation error (°)"] for n in (1, 2)]
        assert chosen["validation error (°)"] == min(errors_deg)
        assert chosen["test after (°)"] < 0.9 * mean_gaze_error_deg
        recipe = load_recipe(str(tmp_path / "recipes" / f"best for {fold_name}.toml"))
        assert recipe.prediction.rate == chosen["rate"]


def test_search_does_not_replace_another_experiments_report(tmp_path, shard_directory):
    html = '<meta name="generator" content="gazedemo experiment designs">'
    (tmp_path / "report.html").write_text(html)
    options = ["--data", shard_directory, "--quick", "-o", tmp_path]
    assert run_main("experiment", "search", *options) == 1
    assert (tmp_path / "report.html").read_text() == html
