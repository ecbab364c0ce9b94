import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import wattsplit as ws


def test_a_dict_a_file_and_a_frame_give_the_programs_run(spec, home, program, read_loads):
    Path("spec.json").write_text(json.dumps(spec))
    table = program("run", "spec.json", "--device", "cpu", "--out", "expected", "--set", "seeds=[4]")
    for given in (spec, "spec.json", spec | {"data": home}):
        run = ws.run(given, device="cpu", set={"seeds": np.array([4])})
        expected = read_loads("expected/predictions/tiny-4.csv")
        assert (run.predictions().index == expected.index).all()
        assert str(run.predictions().index.tz) == "Europe/London"
        np.testing.assert_array_equal(run.predictions("tiny", 4), expected)
        assert run.results["mae"].equals(ws.Run("expected").results["mae"])
        assert repr(run).split()[:12] == table.split()[:12]
    assert sorted(folder.name for folder in Path("runs").iterdir()) == ["spec", "spec-2", "spec-3"]
    with pytest.raises(ws.InputError, match="expected"):
        ws.run(spec, out="expected")


def test_tune_gives_its_trials_and_the_best_spec(spec):
    spec["models"]["tiny"]["filters"] = {"from": 2, "to": 6}
    with pytest.raises(ws.InputError, match="ranges to search"):
        ws.run(spec)
    search = ws.tune(spec | {"tune": {"trials": 3, "stop_early": False}}, jobs=1)
    assert search.trials.index.tolist() == [1, 2, 3]
    assert search.best["models"]["tiny"]["filters"] == search.trials.loc[search.trials["score"].idxmin(), "filters"]
    assert_frame_equal(ws.run(search.best).predictions(), search.predictions())


@pytest.mark.parametrize("homes", [1, 2])
def test_an_outside_model_is_scored_as_a_run_is(homes, spec, home):
    holed = home.mask(np.random.default_rng(0).random(home.shape) < 0.05)
    spec["data"] = holed if homes == 1 else [holed, holed[:1000]]
    run, split = ws.run(spec), ws.split(spec)
    expected = run.results.loc["tiny", 0].drop(columns=["train_steps", "train_seconds"])
    assert_frame_equal(split.score(run.predictions().sample(frac=1)), expected)
    assert_frame_equal(split.score(run.predictions().loc[split.test.targets.index].to_numpy()), expected)
    for part in ("training", "validation", "test"):
        assert len(getattr(split, part).inputs) == sum(one[f"{part}_steps"] for one in run.metrics["data"])
    errors = (run.predictions() - split.test.targets).abs().mean()
    np.testing.assert_allclose(expected["mae"], errors, rtol=1e-5)


def test_the_split_has_a_models_channels(spec, home):
    spec["models"]["other"] = {"type": "knn", "extra_inputs": ["fsr.temperature"]}
    names = ["mains", "temperature", "calendar.hour.0", "calendar.hour.1"]
    assert list(ws.split(spec).inputs) == names
    split = ws.split(spec, "other")
    assert list(split.inputs) == [*names, "fsr.temperature.mains", "fsr.temperature.temperature"]
    assert (split.inputs.index == home.index).all()
    np.testing.assert_array_equal(split.inputs[names[:2]], home[names[:2]])
    np.testing.assert_array_equal(split.targets, home[spec["targets"]])


def test_a_score_cannot_leave_steps_out(spec):
    split = ws.split(spec)
    truth = split.test.targets
    assert (split.score(truth)["mae"] == 0).all()
    faults = {
        "no finite prediction": truth[1:],
        "shape": truth.to_numpy()[1:],
        'no column "lighting"': truth[["heat_pump"]],
        "time zone": truth.tz_localize(None),
        "several predictions": pd.concat([truth, truth]),
    }
    for words, predictions in faults.items():
        with pytest.raises(ws.InputError, match=words):
            split.score(predictions)


def test_fsr_agrees_with_the_program_and_with_least_squares(spec, home, program):
    Path("spec.json").write_text(json.dumps(spec))
    day = ws.fsr(spec, "2023-02-20")
    assert day.data == json.loads(program("fsr", "spec.json", "--day", "2023-02-20", "--json"))
    whole = ws.fsr(home[["mains", "temperature"]])
    assert whole.data == json.loads(program("fsr", "spec.json", "--json"))
    assert whole.correlations.shape == (7, 1)
    assert_frame_equal(whole.waves.loc["2023-02-20"], day.waves)

    angles = 2 * np.pi * np.arange(24) / 24
    basis = np.column_stack([np.ones(24), np.cos(angles), np.sin(angles)])
    weights = np.linalg.lstsq(basis, home["mains"].loc["2023-02-20"], rcond=None)[0]
    np.testing.assert_allclose(day.waves["mains", "daily"], basis[:, 1:] @ weights[1:], atol=1e-2)


def test_a_notebook_gets_the_page_in_a_sandbox(spec, home):
    name = '"></iframe><script>alert(1)</script>'
    run = ws.run(spec | {"data": home.rename(columns={"lighting": name}), "targets": [name]})
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(run._repr_html_())
    ((tag, attributes),) = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts allow-downloads")
    assert attributes["srcdoc"] == (run.folder / "report.html").read_text()
    assert list(run.predictions()) == [name]
