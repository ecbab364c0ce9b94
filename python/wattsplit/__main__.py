"""The `wattsplit` command."""

import signal
import sys

from . import _core


def main() -> int:
    # The program expects the signals as the system has them, not as Python has set them.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
