"""A frame is read as a file with its rows is."""

import json
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import wattsplit as ws

INPUTS = ["mains", "temperature", "calendar.hour", "calendar.dst"]


@pytest.fixture(scope="module")
def year():
    return ws.simulate(320, "30min")[["mains", "heat_pump", "temperature"]].round().tz_convert("Europe/London")


@pytest.fixture(scope="module")
def model(year):
    return ws.fit(
        year, "heat_pump", INPUTS, {"type": "cnn_bilstm", "hidden": [4, 4], "train": {"steps": 40}}, step="1h"
    )


def jittered(frame):
    seconds = np.random.default_rng(0).integers(0, 90_000, len(frame)) / 1000
    return frame.set_index(frame.index + pd.to_timedelta(seconds, "s").round("ms"))


def with_holes(frame):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)


FORMS = {
    "finer than the model": lambda frame: frame,
    "in UTC": lambda frame: frame.tz_convert("UTC"),
    "with a fixed offset": lambda frame: frame.tz_convert(timezone(timedelta(hours=-8))),
    "naive, across both changes of the clocks": lambda frame: frame.tz_localize(None),
    "naive, newest first": lambda frame: frame.tz_localize(None)[::-1],
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "with a gap": lambda frame: frame.drop(frame.index[1000:1200]),
    "with repeated rows": lambda frame: pd.concat([frame, frame[50:99]]),
    "irregular": jittered,
    "with holes": with_holes,
    "integers": lambda frame: frame.astype("int32"),
    "nullable": lambda frame: with_holes(frame).astype("Int64"),
    "numbers as text": lambda frame: frame.astype(str),
    "categorical": lambda frame: frame.astype("category"),
    "with a column of text": lambda frame: frame.assign(remark="fine"),
}


@pytest.mark.parametrize("form", FORMS)
def test_predict_gives_the_programs_values(form, year, model, program, read_loads):
    frame = FORMS[form](year)
    frame.to_csv("meter.csv")
    model.save("model.safetensors")
    program("predict", "model.safetensors", "meter.csv", "--device", "cpu", "--out", "loads.csv")
    expected = read_loads("loads.csv")
    loads = model.predict(frame, device="cpu")
    assert loads.index.dtype == frame.index.dtype
    times = expected.index.tz_convert(frame.index.tz or "Europe/London")
    assert (loads.index == (times if frame.index.tz else times.tz_localize(None))).all()
    np.testing.assert_array_equal(loads, expected)
    assert loads["heat_pump"].std() > 0


def test_a_named_zone_is_the_homes(year, model, program, read_loads):
    year.to_csv("meter.csv")
    model.save("model.safetensors")
    program(
        "predict", "model.safetensors", "meter.csv", "--timezone", "Asia/Tokyo", "--device", "cpu", "--out", "a.csv"
    )
    for zone in ("Asia/Tokyo", "dateutil/Asia/Tokyo"):
        np.testing.assert_array_equal(model.predict(year.tz_convert(zone), device="cpu"), read_loads("a.csv"))
    assert not np.array_equal(model.predict(year, device="cpu"), read_loads("a.csv"))


def test_naive_stamps_come_back_on_the_clock_that_they_were_read_by(year):
    naive = year.tz_convert("Etc/GMT+8").tz_localize(None)
    home = {"timezone": "Europe/London", "sources": [{"file": naive, "timezone": "-08:00"}]}
    loads = ws.fit(home, "heat_pump", model="co").predict(naive)
    assert (loads.index == naive.index).all()


def test_the_weather_may_be_apart_and_headers_others(year, model):
    year[["temperature"]].to_csv("weather.csv")
    expected = model.predict(year)
    assert_frame_equal(model.predict(year["mains"], year["temperature"]), expected)
    assert_frame_equal(model.predict(year["mains"], "weather.csv"), expected)
    in_kilowatts = year.assign(mains=year["mains"].astype(float) / 1000).rename(columns={"mains": "Total (kW)"})
    assert_frame_equal(model.predict(in_kilowatts, columns={"mains": "Total (kW)"}), expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda frame: frame.reset_index(), "set_index"),
        (lambda frame: frame[:0], "no rows"),
        (lambda frame: frame.set_index(frame.index.where(np.arange(len(frame)) != 7)), "row 7: it has no time"),
        (lambda frame: frame.astype(object).replace(frame["mains"].iloc[0], "off"), "'off' in row 0 is not a number"),
        (lambda frame: frame.assign(mains=frame.index), "not numbers"),
        (lambda frame: frame.drop(columns="temperature"), 'needs "temperature"'),
        (lambda frame: pd.concat([frame, frame["mains"]], axis=1), "both called"),
        (lambda frame: frame.tz_convert("UTC").tz_localize(None), "skipped"),
        (lambda frame: frame.resample("1D").mean(), "apart"),
        (lambda frame: frame.assign(mains=frame["mains"] / 1000), "--unit is unit="),
    ],
)
def test_faults_are_named(spoil, words, year, model):
    with pytest.raises(ws.InputError, match=words):
        model.predict(spoil(year))


def test_read_gives_watts_that_are_not_converted_twice(year):
    year[["mains", "heat_pump"]].astype(float).div(2000).rename(columns={"mains": "Total kWh"}).to_csv("kwh.csv")
    frame = ws.read("kwh.csv", unit="kWh", timezone="Europe/London")
    assert list(frame) == ["Total W", "heat_pump"]
    assert (frame.index == year.index).all() and str(frame.index.tz) == "Europe/London"
    np.testing.assert_allclose(frame, year[["mains", "heat_pump"]], rtol=1e-6)

    source = {"file": "kwh.csv", "unit": "kWh", "columns": {"mains": "heat_pump", "load": "heat_pump"}}
    model = ws.fit({"sources": [source]}, "load", model="co")
    np.testing.assert_array_equal(model.predict(frame.tz_convert("UTC")), model.predict("kwh.csv"))


def test_read_resamples_sums_and_cuts(year):
    year.to_csv("meter.csv")
    columns = {"both": ["mains", "heat_pump"]}
    frame = ws.read("meter.csv", columns=columns, step=timedelta(hours=2), start="2023-02-01", end="2023-02-02")
    expected = (year["mains"] + year["heat_pump"]).loc["2023-02-01":"2023-02-02"].resample("2h").mean()
    assert (frame.index == expected.index).all()
    np.testing.assert_allclose(frame["both"], expected, rtol=1e-6)


def test_read_takes_weather_alone(year):
    weather = with_holes(year[["temperature"]].assign(humidity=80)).dropna(how="all")
    weather.to_csv("weather.csv")
    frame = ws.read("weather.csv")
    assert (frame.index == weather.index).all()
    np.testing.assert_array_equal(frame, weather)


def test_read_takes_headers_that_are_not_utf_8(tmp_path):
    (tmp_path / "old.csv").write_bytes(b"time,K\xfchlschrank\n2024-01-01 00:00,5\n2024-01-01 01:00,7\n")
    assert ws.read("old.csv").iloc[:, 0].tolist() == [5, 7]
    with pytest.raises(ws.InputError, match="hlschrank"):
        ws.read("old.csv", columns={"mains": "Kuhlschrank"})


def test_inspect_and_profile_agree_with_the_program(year, program):
    year.to_csv("meter.csv")
    assert ws.inspect(year) == json.loads(program("inspect", "meter.csv", "--json"))
    profile = ws.profile(year, temperature_unit="C")
    options = "profile", "meter.csv", "--timezone", "Europe/London", "--temperature-unit", "C"
    assert profile.text == program(*options)
    assert profile.data | {"notes": 0} == json.loads(program(*options, "--json")) | {"notes": 0}
