# SPDX-License-Identifier: BSD-2-Clause
"""Injects faults at random, and scores what `madtrace report` names."""

import json
import random
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import topology as shapes
from .fabric import Fabric
from .topology import Cable, Topology

Fault = str | Cable
Json = dict[str, Any]

LOSSES_LEAST = 10
SUSPECTS_MOST = 3


@dataclass
class Trial:
    topology: Topology
    faults: dict[Fault, int]
    report: Json

    @property
    def losses(self) -> int:
        return int(self.report["outcomes"]["timed_out"])

    def names(self, suspect: Json, fault: Fault) -> bool:
        guids = {node: f"{guid:#018x}" for node, guid in self.topology.guids().items()}
        if isinstance(fault, str):
            return bool(suspect.get("guid") == guids[fault])
        ends = {(end["guid"], end["port"]) for end in suspect.get("ends", [])}
        return ends == {(guids[node], port) for node, port in fault}

    def is_solved(self) -> bool:
        """Every fault is named as lossy, and the whole report has few suspects for each."""
        findings = self.report["findings"]
        lossy = [s for f in findings if f["kind"] == "lossy_element" for s in f["suspects"]]
        few = sum(len(f["suspects"]) for f in findings) <= SUSPECTS_MOST * len(self.faults)
        return few and all(any(self.names(s, fault) for s in lossy) for fault in self.faults)


def random_topology(chance: random.Random) -> Topology:
    return chance.choice(
        [
            shapes.fat_tree(chance.choice([8, 12, 16]), chance.randint(4, 8)),
            shapes.three_level_tree(chance.choice([6, 8]), chance.randint(2, 4)),
            shapes.torus(chance.randint(3, 6), chance.randint(3, 5), chance.randint(2, 4)),
            shapes.dragonfly(chance.randint(3, 5), chance.randint(2, 4)),
            shapes.irregular(chance.randint(8, 24), chance.getrandbits(32)),
        ]
    )


def random_fault(chance: random.Random, topology: Topology) -> Fault:
    choices: list[Fault] = [
        chance.choice(topology.switches),
        chance.choice(topology.cables),
        chance.choice(topology.hosts),
    ]
    return chance.choice(choices)


def run_trial(
    madtrace: Path,
    topology: Topology,
    faults: dict[Fault, int],
    sweeps: int,
    keep: Path | None = None,
    healthy_sweeps: int = 0,
) -> Trial:
    """The recording sees the fabric healthy only in the `healthy_sweeps`, which come first."""
    with Fabric(topology) as fabric:

        def record(file: Path, count: int) -> Path:
            script = ";".join([shlex.join(fabric.opensm("-o"))] * count)
            fabric.run([madtrace, "record", "-fo", file, "--", "sh", "-c", script], check=False)
            return file

        files = [record(fabric.dir / "healthy.mtr", healthy_sweeps)] if healthy_sweeps else []
        for fault, percent in faults.items():
            fabric.drop(fault, percent)
        files.append(record(keep or fabric.dir / "trial.mtr", sweeps))
        report = subprocess.run(
            [madtrace, "report", "--json", *files], capture_output=True, check=True
        )
    return Trial(topology, faults, json.loads(report.stdout))


def random_trial(
    madtrace: Path, seed: int, keep: Path | None = None, healthy_sweeps: int = 0
) -> Trial:
    """One fault of 5% to 30%. More sweeps are recorded until it has cost enough requests."""
    chance = random.Random(seed)
    while True:
        topology = random_topology(chance)
        faults = {random_fault(chance, topology): chance.randint(5, 30)}
        for sweeps in (1, 4, 16):
            trial = run_trial(madtrace, topology, faults, sweeps, keep, healthy_sweeps)
            if trial.losses >= LOSSES_LEAST:
                return trial
            if sweeps > 1 and trial.losses * 16 < LOSSES_LEAST * sweeps / 2:
                break


def log_trial(madtrace: Path, seed: int) -> Trial:
    """The same, from the default log of three sweeps and a topology that was saved before."""
    chance = random.Random(seed)
    while True:
        topology = random_topology(chance)
        fault, percent = random_fault(chance, topology), chance.randint(5, 30)
        with Fabric(topology) as fabric:
            saved = fabric.dir / "topology"
            saved.write_text(fabric.run(["ibnetdiscover"]).stdout)
            fabric.drop(fault, percent)
            for _ in range(3):
                fabric.run(fabric.opensm("-o"), check=False)
            report = fabric.run([madtrace, "report", "--json", fabric.log, "--topology", saved])
        trial = Trial(topology, {fault: percent}, json.loads(report.stdout))
        if trial.losses >= LOSSES_LEAST:
            return trial
