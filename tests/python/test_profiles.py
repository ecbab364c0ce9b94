import json

import pandas as pd
import pytest

import wattsplit as ws


@pytest.fixture(scope="module")
def meters():
    return {number: ws.simulate(days=20, seed=number)["mains"].tz_convert("Europe/Berlin") for number in (3, 11)}


def test_a_profile_s_frames_are_the_command_s_results(meters, program):
    profile = ws.profile(meters[3], price=0.3, without="cooling")
    meters[3].to_csv("meter.csv")
    words = "profile", "meter.csv", "--timezone", "Europe/Berlin", "--price", "0.3", "--without", "cooling"
    loads = json.loads(program(*words, "--json", "--out", "steps.csv"))["loads"]
    assert profile.loads.to_dict("index") == {name: pytest.approx(load, abs=1e-3) for name, load in loads.items()}
    assert profile.power.index.equals(meters[3].index)
    assert profile.power.to_numpy() == pytest.approx(pd.read_csv("steps.csv", index_col=0).to_numpy(), abs=0.01)
    assert profile.power.drop(columns="solar").sum(axis=1).to_numpy() == pytest.approx(meters[3].to_numpy(), abs=0.01)


def test_many_homes_give_a_row_each_under_their_own_ids(meters, tmp_path):
    table = pd.concat(meters, names=["meter", "time"]).sample(frac=1, random_state=0)
    rows = ws.profile(table.reset_index("meter"), id="meter")
    assert rows.index.tolist() == [3, 11]
    for number, mains in meters.items():
        assert rows.loc[number, "heating_kwh"] == pytest.approx(ws.profile(mains).loads.loc["heating", "kwh"], abs=0.01)
    assert ws.profile(table, id="meter")["heating_kwh"].equals(rows["heating_kwh"])

    (tmp_path / "homes").mkdir()
    for number, mains in meters.items():
        mains.to_csv(tmp_path / "homes" / f"{number}.csv")
    folder = ws.profile(homes=tmp_path / "homes", timezone="Europe/Berlin", out=tmp_path / "out")
    assert folder.loc["11", "heating_kwh"] == rows.loc[11, "heating_kwh"]
    assert (tmp_path / "out" / "summary.csv").exists()


def test_refusals(meters):
    with pytest.raises(ws.InputError, match="did you mean dryer"):
        ws.profile(meters[3], without=["drier"])
    with pytest.raises(ws.InputError, match="no column 'meter'"):
        ws.profile(meters[3].to_frame(), id="meter")
