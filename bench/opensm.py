# SPDX-License-Identifier: BSD-2-Clause
"""Recording OpenSM's first sweep, and reading it back, beside stock OpenSM and zstd."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from sim.fabric import Command
from sim.measure import Cost, measure, peak_mib, read_json, sweep
from sim.topology import Topology, fat_tree, three_level_tree

from .figure import Figure

DEFAULT, DEBUG = "0x03", "0xbf"
MIB = 1 << 20
READ_ROUNDS = 7


def cpu_ratio(ours: list[Cost], base: list[Cost]) -> tuple[float, str]:
    """The median of the rounds' own ratios, which cancels drift of the machine."""
    ratios = sorted(a.cpu / b.cpu for a, b in zip(ours, base, strict=True))
    quartiles = f"{ratios[len(ratios) // 4]:.2f} to {ratios[-1 - len(ratios) // 4]:.2f}"
    seconds = [median(cost.cpu for cost in costs) for costs in (ours, base)]
    detail = f"{seconds[0]:.2f} s against {seconds[1]:.2f} s; middle half {quartiles}"
    return median(ratios), detail


def reading(
    name: str, madtrace: Path, recording: Path, log: Path, sweep_wall: float
) -> Iterator[Figure]:
    packed = log.with_suffix(".zst")
    subprocess.run(["zstd", "-q", "-3", log, "-o", packed], check=True)
    text, size = log.stat().st_size, recording.stat().st_size
    yield Figure(
        f"{name}: smaller than the text log",
        text / size,
        "x",
        f"{size / 1e6:.2f} MB against {text / 1e6:.0f} MB; "
        f"zstd -3 {text / packed.stat().st_size:.0f}x",
        at_least=150,
    )
    log.unlink()
    commands: list[Command] = [["zstd", "-dc", packed]]
    for verb in ("log", "report", "show"):
        commands.append([madtrace, verb, recording])
    rounds = [[measure(command).wall for command in commands] for _ in range(READ_ROUNDS)]
    unzstd, printing, report, _ = (median(times) for times in zip(*rounds, strict=True))
    yield Figure(
        f"{name}: log, time over zstd -dc",
        printing / unzstd,
        "x",
        f"{printing:.3f} s against {unzstd:.3f} s",
        at_most=3,
    )
    yield Figure(
        f"{name}: report, time over the sweep's",
        report / sweep_wall,
        "x",
        f"{report:.3f} s against {sweep_wall:.2f} s",
        at_most=0.1,
    )
    yield Figure(
        f"{name}: peak memory of a reader",
        max(map(peak_mib, commands[1:])),
        " MiB",
        "log, report and show",
        at_most=128,
    )


def run(topology: Topology, rounds: int, build: Path, scratch: Path) -> Iterator[Figure]:
    madtrace, log = build / "bin/madtrace", scratch / "stock.log"
    full, mads = scratch / "full.mtr", scratch / "mads.mtr"
    ways: list[tuple[str, Command]] = [
        (DEFAULT, []),
        (DEFAULT, [madtrace, "record", "-f", "-o", mads, "--"]),
        (DEBUG, [madtrace, "record", "-f", "-o", full, "--"]),
    ]
    costs: list[list[Cost]] = [[] for _ in ways]
    for turn in range(rounds * len(ways)):
        # Each round starts one way further on, so that none always follows the same other.
        way = (turn + turn // len(ways)) % len(ways)
        costs[way].append(sweep(topology, *ways[way])[0])
    # Last, since writing their gigabytes back would disturb the others.
    stock = [sweep(topology, DEBUG, keep_log=log)[0] for _ in range(3)]
    name = f"{len(topology.hosts)} hosts"
    for label, ours, limit in (
        ("stock at 0xbf", stock, None),
        ("recorded at 0xbf", costs[2], 1.5),
        ("MADs only", costs[1], 1.05),
    ):
        ratio, detail = cpu_ratio(ours, costs[0][-len(ours) :])
        yield Figure(f"{name}: CPU over default level, {label}", ratio, "x", detail, at_most=limit)
    info = read_json(madtrace, "info", "--json", full)
    yield Figure(
        f"{name}: records lost", info["lost_records"], "", f"of {info['records']}", at_most=0
    )
    yield Figure(
        f"{name}: peak memory of the recorder",
        info["recorder_peak_bytes"] / MIB,
        " MiB",
        "rings included",
        at_most=64,
    )
    yield from reading(name, madtrace, full, log, median(cost.wall for cost in costs[0]))


def small(build: Path, scratch: Path) -> Iterator[Figure]:
    return run(fat_tree(36, 36), 61, build, scratch)


def large(build: Path, scratch: Path) -> Iterator[Figure]:
    return run(three_level_tree(36, 8), 15, build, scratch)
