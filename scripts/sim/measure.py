# SPDX-License-Identifier: BSD-2-Clause
"""What a command costs, with all the processes that it waits for."""

import json
import os
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .fabric import Command, Fabric
from .topology import Topology


@dataclass
class Cost:
    wall: float
    cpu: float


def measure(
    command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Cost:
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdin=quiet, stdout=quiet, stderr=quiet
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def best_wall(command: Command, rounds: int = 3) -> float:
    return min(measure(command).wall for _ in range(rounds))


def peak_mib(command: Command) -> float:
    """By GNU time: a child of this interpreter would inherit the interpreter's own peak."""
    timed = subprocess.run(
        ["time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    return int(timed.stderr.split()[-1]) / 1024


def read_json(*command: str | Path) -> Any:  # noqa: ANN401
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def sweep(
    topology: Topology, level: str, prefix: Command = (), keep_log: Path | None = None
) -> tuple[Cost, int]:
    """OpenSM's first sweep of a new, healthy fabric. Returns its cost and the size of its log."""
    with Fabric(topology) as fabric:
        log = keep_log or fabric.log
        log.unlink(missing_ok=True)
        cost = measure(
            [*prefix, *fabric.opensm("-o", "-D", level, "-f", str(log))], fabric.dir, fabric.env
        )
        with log.open("rb") as text:
            text.seek(max(log.stat().st_size - 100_000, 0))
            if b"SUBNET UP" not in text.read():
                raise RuntimeError("OpenSM did not bring the subnet up")
        return cost, log.stat().st_size
