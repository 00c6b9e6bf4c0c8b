# SPDX-License-Identifier: BSD-2-Clause
"""The largest inputs that users bring: a full subnet, and a log of 20 GB."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sim.fabric import Command, Fabric
from sim.measure import best_wall, measure, peak_mib, read_json, sweep
from sim.topology import fat_tree, three_level_tree

from .figure import Figure
from .scale import FORMS

LOSSY = "S7"
LOG_BYTES = 20 * 10**9


def full_subnet(build: Path, scratch: Path) -> Iterator[Figure]:
    """Only the sweep's forwarding tables can place the losses of the polls that follow it."""
    madtrace, tree = build / "bin/madtrace", three_level_tree(56, 56)
    swept, polled = scratch / "sweep.mtr", scratch / "polls.mtr"
    polls = f"for lid in $(seq 1 13 {len(tree.ports)}); do perfquery $lid 1; done; true"
    with Fabric(tree) as fabric:
        command: Command = [madtrace, "record", "-o", swept, "--"]
        cost = measure([*command, *fabric.opensm("-o", "-R", "ftree")], fabric.dir, fabric.env)
        fabric.drop(LOSSY, 20)
        measure([madtrace, "record", "-o", polled, "--", "sh", "-c", polls], fabric.dir, fabric.env)

    name, info = f"{len(tree.ports):,} LIDs", read_json(madtrace, "info", "--json", swept)
    detail = f"of {info['records']:,}, in {info['bytes'] / 1e6:.0f} MB"
    yield Figure(f"{name}: records lost", info["lost_records"], "", detail, at_most=0)
    peak = info["recorder_peak_bytes"] / 2**20
    yield Figure(f"{name}: peak memory of the recorder", peak, " MiB", "", at_most=64)

    findings = read_json(madtrace, "report", "--json", swept, polled)["findings"]
    suspects = [each.get("name") or "a cable" for one in findings for each in one["suspects"]]
    is_named = LOSSY in suspects and len(suspects) <= 3
    yield Figure(f"{name}: a fault named by LID", is_named, "", ", ".join(suspects), at_least=1)

    for form in FORMS:
        seconds = measure([madtrace, *form.split(), swept]).wall
        print(f"{form:30} {seconds:7.2f} s", file=sys.stderr)
    seconds = best_wall([madtrace, "report", swept])
    detail = f"{seconds:.1f} s against {cost.wall:.0f} s"
    yield Figure(f"{name}: report, time over the sweep's", seconds / cost.wall, "x", detail, 0.1)
    for verb in ("report", "show"):
        yield Figure(
            f"{name}: peak memory of {verb}", peak_mib([madtrace, verb, swept]), " MiB", ""
        )


def long_log(build: Path, scratch: Path) -> Iterator[Figure]:
    """One sweep at every level, again and again through a pipe."""
    seed = scratch / "opensm.log"
    _, size = sweep(fat_tree(36, 36), "0xff", keep_log=seed)
    laps = -(-LOG_BYTES // size)

    def fed(*command: str | Path) -> Command:
        script = f'for _ in $(seq {laps}); do cat "$0"; done | "$@"'
        return ["sh", "-c", script, seed, *command]

    report: Command = [build / "bin/madtrace", "report", "--json"]
    once, whole = read_json(*report, seed), read_json(*fed(*report, "-"))
    missed = laps * once["transactions"] - whole["transactions"]
    detail = f"of {laps * once['transactions']:,}"
    yield Figure("20 GB log: requests missed", abs(missed), "", detail, at_most=0)
    ours = measure(fed(*report, "-")).wall
    theirs = measure(fed("sh", "-c", "grep -c ' ERR ' | cat")).wall
    detail = f"{ours:.0f} s against {theirs:.0f} s"
    yield Figure("20 GB log: report, time over grep's", ours / theirs, "x", detail, at_most=4)
    yield Figure("20 GB log: peak memory", peak_mib(fed(*report, "-")), " MiB", "", at_most=128)
