# SPDX-License-Identifier: BSD-2-Clause
"""Recording a kernel beside trace-cmd, in the virtual machine; and reading traces beside it."""

import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sim.machine import run_in_guest
from sim.measure import best_wall, peak_mib, read_json

from .figure import Figure

TRACES = Path(__file__).resolve().parents[1] / "tests/fixtures/kernel"
EVENTS = 1_000_000


def recording(madtrace: Path, results: Path) -> Iterator[Figure]:
    ticks: dict[str, list[int]] = defaultdict(list)
    for line in (results / "cpu.txt").read_text().splitlines():
        ticks[line.split()[0]].append(int(line.split()[1]))
    plain, ours, theirs = (min(ticks[name]) / 100 for name in ("plain", "madtrace", "trace-cmd"))
    report = read_json(madtrace, "report", "--json", results / "burst.mtr")
    title = f"kernel, {report['mads']:,} MADs"
    yield Figure(f"{title}: records lost", report["lost_records"], "", "", at_most=0)
    detail = f"{ours:.1f} s against {theirs:.1f} s; {plain:.1f} s with neither"
    yield Figure(f"{title}: CPU over trace-cmd's", ours / theirs, "x", detail, at_most=1)
    ours, theirs = ((results / name).stat().st_size for name in ("burst.mtr", "burst.dat"))
    detail = f"{ours / 1e3:.0f} kB against {theirs / 1e3:.0f} kB"
    yield Figure(f"{title}: size over trace-cmd's", ours / theirs, "x", detail, at_most=0.5)


def write_text(path: Path, form: str, events: int = EVENTS) -> None:
    """The scene of nine exchanges again and again, each time ten seconds later."""
    text = lzma.decompress((TRACES / f"umad.{form}.txt.xz").read_bytes()).decode()
    lines = [line for line in text.splitlines(keepends=True) if "ib_" in line]
    parts = re.split(r"\d(?=\d\.\d{6}:)", "".join(lines))
    with path.open("w") as file:
        for lap in range(-(-events // len(lines))):
            file.write(str(lap + 1).join(parts))


def reading(madtrace: Path, scratch: Path) -> Iterator[Figure]:
    file = scratch / "million.dat"
    events = read_json(madtrace, "info", "--json", file)["events"]
    ours, theirs = best_wall([madtrace, "report", file]), best_wall(["trace-cmd", "report", file])
    detail = f"{ours:.2f} s against {theirs:.2f} s"
    name = f"trace.dat, {events:,} events: report, speed over trace-cmd's"
    yield Figure(name, theirs / ours, "x", detail, at_least=5)
    peak = peak_mib([madtrace, "report", file])
    for form in ("tracefs", "report", "perf"):
        write_text(file := scratch / "trace.txt", form)
        ours = best_wall([madtrace, "report", file], 5)
        theirs = best_wall(["sh", "-c", f"grep -c ib_mad_ib_send_mad {file} | cat"], 5)
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        yield Figure(
            f"{form} text: report, time over grep's", ours / theirs, "x", detail, at_most=4
        )
        peak = max(peak, peak_mib([madtrace, "report", file]))
    yield Figure("traces: peak memory", peak, " MiB", "", at_most=128)


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    run_in_guest(Path(__file__).with_name("kernel_guest.sh"), build, scratch, seconds=1800)
    yield from recording(build / "bin/madtrace", scratch)
    yield from reading(build / "bin/madtrace", scratch)
