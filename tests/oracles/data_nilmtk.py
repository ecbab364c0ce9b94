"""Writes tests/fixtures/data_nilmtk.h5 with pandas and PyTables, laid out as NILMTK's converters do.

Two houses of two minutes each, with made-up steady loads. House 1 is packed with Blosc and house 2 with zlib.
"""

import datetime
from pathlib import Path

import pandas as pd

FIXTURE = Path(__file__).parents[1] / "fixtures" / "data_nilmtk.h5"


def meter(watts: dict[str, float]) -> pd.DataFrame:
    index = pd.date_range("2024-01-01", periods=40, freq="3s", tz="Europe/London", unit="ns")
    return pd.DataFrame({("power", kind): value for kind, value in watts.items()}, index=index, dtype="float32")


def main() -> None:
    with pd.HDFStore(FIXTURE, "w") as store:
        store.root._v_attrs.metadata = {
            "timezone": "Europe/London",
            "date": datetime.date(2024, 1, 1),
            "meter_devices": {"clamp": {"max_sample_period": 30}},
        }
        for house, packing in [(1, "blosc"), (2, "zlib")]:
            meters = [
                {"apparent": 1000.0 * house},
                {"apparent": 100.0 * house},
                {"reactive": 5, "active": 30.0 * house},
            ]
            for number, watts in enumerate(meters, 1):
                key = f"/building{house}/elec/meter{number}"
                store.put(
                    key, meter(watts), format="table", complib=packing, complevel=9, index=False, track_times=False
                )
            site = {"device_model": "clamp", "site_meter": True}
            store.get_node(f"/building{house}")._v_attrs.metadata = {
                "elec_meters": {1: site, 2: site, 3: {"submeter_of": 0}},
                "appliances": [{"type": "washing machine", "instance": 1, "meters": [3]}],
            }


if __name__ == "__main__":
    main()
