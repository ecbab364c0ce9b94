"""Loads the compiled module, with what its libraries expect of the environment."""

import os
from importlib import import_module, util

# cctz reads the zones from a folder. Where the system has none, that of the tzdata package will do.
if not os.path.isdir("/usr/share/zoneinfo") and (_tzdata := util.find_spec("tzdata")) and _tzdata.origin:
    os.environ.setdefault("TZDIR", os.path.join(os.path.dirname(_tzdata.origin), "zoneinfo"))

# OpenMP reads this as it loads (see kernels/cpu/workers.cpp). Libraries that load later keep their own default.
_spin_is_chosen = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ
if not _spin_is_chosen:
    os.environ["GOMP_SPINCOUNT"] = "3000"
try:
    import_module("._core", __package__)
finally:
    if not _spin_is_chosen:
        del os.environ["GOMP_SPINCOUNT"]
