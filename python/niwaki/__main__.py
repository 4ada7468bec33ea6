"""The `niwaki` command."""

import os
import signal
import sys
import warnings

from niwaki import _native


def main() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    # Python's own handler would only note Ctrl-C until the native command had returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    # `study --ray` starts this Python again.
    os.environ.setdefault("NIWAKI_PYTHON", sys.executable)
    return _native.main(["niwaki", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
