"""Files that other libraries wrote, and our schema as another validator reads it."""

import json
from pathlib import Path

import jsonschema
import pytest
from pandas.testing import assert_frame_equal

import wattsplit as ws

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("index", [True, False])
def test_parquet_is_read_as_its_frame_is(home, index):
    (home if index else home.reset_index()).to_parquet("home.parquet")
    assert_frame_equal(ws.read("home.parquet"), home, check_dtype=False, check_freq=False, check_index_type=False)
    assert ws.profile("home.parquet").data | {"notes": 0} == ws.profile(home).data | {"notes": 0}


def test_a_parquet_file_that_is_cut_short_is_named(home):
    Path("cut.parquet").write_bytes(home.to_parquet()[:500])
    with pytest.raises(ws.InputError, match="cut.parquet: the Parquet file is damaged"):
        ws.read("cut.parquet")


def test_a_spec_takes_parquet(home, spec):
    home.to_parquet("home.parquet")
    source = {"file": "home.parquet", "columns": {"mains": "mains", "heat_pump": "heat_pump"}}
    spec |= {"inputs": ["mains"], "targets": ["heat_pump"], "models": {"co": {"type": "co"}}}
    found = ws.run(spec | {"data": {"sources": [source]}}, out="a").results["mae"]
    assert found.tolist() == ws.run(spec | {"data": home}, out="b").results["mae"].tolist()


def test_what_pandas_saves_is_read_as_its_csv_is(home):
    home.to_csv("home.csv")
    home.tz_localize(None).to_excel("home.xlsx")
    home.to_json("records.json", orient="index", date_format="iso")
    home.reset_index().to_json("lines.jsonl", orient="records", lines=True, date_format="iso")
    expected = ws.read("home.csv", timezone="Europe/London")
    for file in ("home.xlsx", "records.json", "lines.jsonl"):
        assert_frame_equal(ws.read(file, timezone="Europe/London"), expected, check_like=True)


def test_an_editor_accepts_a_search_range(spec):
    schema = json.loads((ROOT / "experiments/spec.schema.json").read_text(encoding="utf-8"))
    spec = spec | {"data": {"sources": [{"file": "home.csv", "columns": {"mains": "mains"}}]}}
    model = {"type": "cnn_bilstm", "filters": {"from": 4, "to": 16}, "hidden": [{"choice": [4, 8]}, 5]}
    jsonschema.validate(spec | {"models": {"m": model | {"train": {"learning_rate": {"from": 0.1, "to": 1}}}}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(spec | {"models": {"m": model | {"filters": {"from": 4}}}}, schema)
