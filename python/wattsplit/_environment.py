"""Sets what the compiled module's libraries expect of the environment."""

import os
from importlib import util

# cctz reads the zones from a folder. Where the system has none, that of the tzdata package will do.
if not os.path.isdir("/usr/share/zoneinfo") and (_tzdata := util.find_spec("tzdata")) and _tzdata.origin:
    os.environ.setdefault("TZDIR", os.path.join(os.path.dirname(_tzdata.origin), "zoneinfo"))
