# SPDX-License-Identifier: BSD-2-Clause
"""Every command and form on every kind of input, tiny, usual and ten times that."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from sim.fabric import Command, Fabric
from sim.measure import best_wall, peak_mib
from sim.topology import Topology, dragonfly, three_level_tree, torus

from .figure import Figure
from .kernel import write_text

FABRICS = {"tiny": torus(3, 3, 1), "usual": dragonfly(10, 11), "large": three_level_tree(36, 36)}
TRACE_EVENTS = {"tiny": 100, "usual": 200_000, "large": 2_000_000}
FORMS = [
    *("report", "report --json", "report --html -", "info", "log", "log --json"),
    *("show", "show --json", "show -v", "show -v --json"),
    *(f"export -o - --format {form}" for form in ("pcap", "csv", "perfetto")),
]
# Below this a time is mostly the start of the program.
NOTICEABLE = 0.02


def save(command: Command, path: Path) -> Path:
    with path.open("wb") as file:
        subprocess.run(command, stdout=file, check=True)
    return path


def inputs_of(madtrace: Path, scratch: Path, size: str, topology: Topology) -> dict[str, Path]:
    recording = scratch / f"{size}.mtr"
    with Fabric(topology) as fabric:
        fabric.drop(topology.switches[len(topology.switches) // 2], 5)
        fabric.run([madtrace, "record", "-o", recording, "--", *fabric.opensm("-o", "-D", "0x27")])
    write_text(trace := scratch / f"{size}.trace", "tracefs", TRACE_EVENTS[size])
    export: Command = [madtrace, "export", recording, "--format", "pcap", "-o", "-"]
    return {
        "recording": recording,
        "capture": save(export, scratch / f"{size}.pcap"),
        "log": save([madtrace, "log", recording], scratch / f"{size}.log"),
        "trace": trace,
    }


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    madtrace = build / "bin/madtrace"
    files = {size: inputs_of(madtrace, scratch, size, each) for size, each in FABRICS.items()}
    for kind in files["tiny"]:
        # A recording's own size says little of how much it holds.
        weighed = "capture" if kind == "recording" else kind
        more = files["large"][weighed].stat().st_size / files["usual"][weighed].stat().st_size
        growths, starts = {}, {}
        for form in FORMS:
            commands: list[Command] = [
                [madtrace, *form.split(), files[size][kind]] for size in FABRICS
            ]
            tiny, usual, large = map(best_wall, commands, (5, 3, 2))
            print(f"{kind:9} {form:30} {tiny:7.4f} {usual:7.3f} {large:7.3f} s", file=sys.stderr)
            growths[form], starts[form] = large / max(usual, NOTICEABLE) / more, tiny
        worst = max(growths, key=growths.__getitem__)
        detail = f"{worst}, on {more:.0f} times the input"
        yield Figure(
            f"{kind}: worst growth of time, over the input's", growths[worst], "x", detail, 1.25
        )
        worst = max(starts, key=starts.__getitem__)
        yield Figure(f"{kind}: slowest on a tiny input", starts[worst] * 1e3, " ms", worst)
        usual, large = (
            peak_mib([madtrace, "report", files[size][kind]]) for size in ("usual", "large")
        )
        yield Figure(
            f"{kind}: peak memory of report", large, " MiB", f"{usual:.0f} on the usual", 128
        )
