"""Endurance: simulated hours through the pipeline, then real minutes of the daemon under random faults.

It needs the `dev` extra, and for the real minutes Linux with Xvfb. The exit status is 0 only if every check holds.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from livepupil.lsl.local import confine_to_this_computer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24, help="simulated; 0 leaves this part out")
    parser.add_argument("--minutes", type=float, default=30, help="real; 0 leaves this part out")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    confine_to_this_computer()
    sys.path.append(str(Path(__file__).parents[1]))  # for the tests' harness
    failed = False
    for part, length in (("simulated", arguments.hours), ("live", arguments.minutes)):
        for holds, finding in import_module(f"soaks.{part}").soak(length, arguments.seed) if length else ():
            print(f"{'ok' if holds else 'FAILED':6} {part}: {finding}", flush=True)
            failed |= not holds
    sys.exit(failed)


if __name__ == "__main__":
    main()
