"""The driver that ``niwaki study --ray`` starts, with the arguments FILE OUT ADDRESS FLAGS."""

import _thread
import json
import os
import signal
import sys
import threading

from niwaki import NiwakiError, StudyProgress


def _interrupt_once(*_: object) -> None:
    # Ctrl-C comes twice: from the terminal, and through standard input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _stop_when_input_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main()


def _tell(now: StudyProgress) -> None:
    print(f"{now.finished}/{now.runs} runs, {now.run}", file=sys.stderr)


def main(file: str, out: str, address: str, flags: str) -> int:
    """Does the study with the JSON of its `flags`, and returns the exit status."""
    try:
        signal.signal(signal.SIGINT, _interrupt_once)
        threading.Thread(target=_stop_when_input_closes, daemon=True).start()
        from niwaki import cluster

        cluster.run_study(file, out, address, _tell, **json.loads(flags))
    except KeyboardInterrupt:
        return 130
    except (NiwakiError, ImportError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
