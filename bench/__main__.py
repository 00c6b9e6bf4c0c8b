# SPDX-License-Identifier: BSD-2-Clause
import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import cost, faults, foreign, kernel, library, limits, opensm, qos, scale, soak, views
from .figure import Figure, table

Benchmark = Callable[[Path, Path], Iterator[Figure]]

BENCHMARKS: dict[str, Benchmark] = {
    "opensm-648": opensm.small,
    "opensm-2592": opensm.large,
    "faults": faults.run,
    "library": library.run,
    "foreign": foreign.run,
    "kernel": kernel.run,
    "qos": qos.run,
    "cost": cost.run,
    "views": views.run,
    "scale": scale.run,
    "subnet": limits.full_subnet,
    "long-log": limits.long_log,
    "soak": soak.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", usage="%(prog)s [NAME]...")
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    figures: list[Figure] = []
    for name in arguments.names or BENCHMARKS:
        print(f"running {name}...", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="madtrace-bench.") as scratch:
            figures += BENCHMARKS[name](arguments.build.resolve(), Path(scratch))
    print(table(figures))


main()
