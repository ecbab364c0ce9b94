import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import wattsplit as ws
from wattsplit.nilmtk import Disaggregator


def test_fit_gives_the_weights_of_a_run_with_that_training_part(home, spec, tiny, program, tmp_path):
    spec |= {"seeds": [3], "inputs": ["mains"], "split": {"test": {"homes": ["tested"]}}}
    spec["data"] = [spec["data"], spec["data"] | {"name": "tested"}]
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    program("run", "spec.json", "--device", "cpu", "--out", "run")
    before = set(tmp_path.iterdir())
    model = ws.fit(home, spec["targets"], model=tiny, seed=3, device="cpu")
    assert set(tmp_path.iterdir()) == before
    run = ws.Run("run")
    assert_frame_equal(model.predict(home), run.model().predict(home), check_exact=True)
    np.testing.assert_allclose(model.history["validation"], run.metrics["curves"][0]["validation_loss"])


def test_fit_takes_other_labels_and_the_weather_apart(home, tiny):
    inputs = ["mains", "temperature"]
    expected = ws.fit(home, "heat_pump", inputs, tiny).predict(home)
    meter = home[["mains", "heat_pump"]].set_axis(["Total", "HP"], axis=1)
    weather = home["temperature"].rename("Outside")
    columns = {"mains": "Total", "heat_pump": "HP", "temperature": "Outside"}
    model = ws.fit(meter, "heat_pump", inputs, tiny, weather=weather, columns=columns)
    assert_frame_equal(model.predict(meter, weather), expected)


@pytest.mark.parametrize("kind", ["knn", "random_forest", "co", "fhmm", "default"])
def test_a_model_survives_saving_and_pickling(kind, home):
    settings = {"type": kind} | ({"train": {"steps": 10}} if kind == "default" else {})
    model = ws.fit([home[:900], home[900:]], "heat_pump", model=settings)
    model.save("model.safetensors")
    for again in (ws.load("model.safetensors"), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert_frame_equal(again.predict(home), model.predict(home), check_exact=True)
        assert (again.settings["type"], again.targets, again.step) == (kind, ["heat_pump"], pd.Timedelta("1h"))


def test_the_shipped_model_agrees_with_the_program(program, read_loads):
    meter = ws.simulate(2, "1min")["mains"].round().rename("Power (W)")
    meter.to_csv("meter.csv")
    summary = program("predict", "uk-homes", "meter.csv", "--device", "cpu", "--out", "a.csv", "--price", "0.3")
    model = ws.load("uk-homes")
    with ThreadPoolExecutor(3) as threads:
        for loads in threads.map(lambda one: one.predict(meter, device="cpu"), [model, model, copy.copy(model)]):
            np.testing.assert_array_equal(loads, read_loads("a.csv"))
    assert model.report(meter, price=0.3, device="cpu").text == summary


def test_fine_tuning_starts_from_a_model(home, tiny):
    first = ws.fit(home, "heat_pump", model=tiny)
    first.save("first.safetensors")
    train = {"train": {"steps": 1, "learning_rate": 1e-9}}
    tuned = ws.fit(home, "heat_pump", model=tiny | train, start_from="first.safetensors", seed=1)
    assert_frame_equal(tuned.predict(home), first.predict(home), atol=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"targets": "heatpump"}, 'nearest is "heat_pump"'),
        ({"model": "lstn"}, 'did you mean "lstm"'),
        ({"model": {"type": "knn", "k": {"from": 1, "to": 5}}}, "k"),
        ({"device": "gpu"}, "device"),
        ({"threads": -1}, "threads"),
        ({"units": "kW"}, 'did you mean "unit"'),
        ({"validation": float("nan")}, "float"),
    ],
)
def test_bad_options_are_named(options, words, home):
    with pytest.raises(ws.InputError, match=words):
        ws.fit(home, **{"targets": "heat_pump", "model": "co"} | options)


def test_a_diverged_training_is_an_error(home, tiny):
    with pytest.raises(RuntimeError, match="diverged|finite"):
        ws.fit(home, "heat_pump", model=tiny | {"train": {"optimizer": "sgd", "learning_rate": 1000, "clip_norm": 0}})


def as_nilmtk(series):
    return series.to_frame().set_axis(pd.MultiIndex.from_tuples([("power", "active")]), axis=1)


def test_nilmtk_gets_a_row_for_each_of_its_own(home, tiny):
    """NILMTK drops the rows that any meter lacks, and pairs the rest by position."""
    train, test = home[:1500], home[1500:].drop(home.index[1600:1650])
    method = Disaggregator({"model": tiny, "save_model_path": "saved"})
    for part in (train[:700], train[700:]):
        method.partial_fit([as_nilmtk(part["mains"])], [("heat pump", [as_nilmtk(part["heat_pump"])])])
    (loads,) = method.disaggregate_chunk([as_nilmtk(test["mains"])])
    assert loads.index.equals(test.index) and list(loads) == ["heat pump"]
    expected = ws.fit([train[:700], train[700:]], "heat_pump", model=tiny).predict(test).loc[test.index]
    np.testing.assert_array_equal(loads, expected)

    loaded = Disaggregator({"load_model_path": "saved", "appliances": {"boiler": "heat pump"}})
    finer = test["mains"][:100].resample("20min").ffill()[:-1]
    (loads,) = loaded.disaggregate_chunk([as_nilmtk(finer)])
    np.testing.assert_array_equal(loads["boiler"], np.repeat(loaded.model.predict(finer)["heat pump"], 3))
