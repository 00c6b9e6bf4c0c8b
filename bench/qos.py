# SPDX-License-Identifier: BSD-2-Clause
"""qos replay beside report, and qos explain beside grep: 200 rules, 11,664 hosts, a real OpenSM."""

import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from sim.fabric import Command, Fabric
from sim.measure import peak_mib, read_json
from sim.policies import Request, block
from sim.qos import Lab
from sim.topology import three_level_tree

from .figure import Figure

HOSTS = 11_664
REQUESTS = 1_000_000
PKEYS = range(0x10, 0x20)


def guid(host: int) -> int:
    return 0x100001 + 2 * host


def make_group(chance: random.Random, number: int) -> str:
    hosts = chance.sample(range(HOSTS), 100)
    members = [
        [f"port-guid: {guid(hosts[0]):#x}-{guid(hosts[0] + 647):#x}"],
        [f"port-guid: {guid(host):#x}" for host in hosts],
        [f"port-name: H{host}/P1" for host in hosts[:20]],
        [f"partition: P{chance.choice(PKEYS)}"],
    ]
    return block("port-group", [f"name: G{number}", *members[number % 4]])


def make_rule(chance: random.Random, number: int) -> str:
    service = 0x1060000 + chance.randrange(2000)
    criteria = [
        f"source: G{chance.randrange(100)}, G{chance.randrange(100)}",
        f"destination: G{chance.randrange(100)}",
        f"qos-class: {chance.randrange(32)}",
        f"service-id: {service:#x}-{service + 50:#x}",
        f"pkey: {chance.choice(PKEYS):#x}",
    ]
    level = f"qos-level-name: L{chance.randrange(8)}"
    return block("qos-match-rule", [f"use: rule {number}", *chance.sample(criteria, 2), level])


def make_files(chance: random.Random) -> tuple[str, str]:
    levels = [block("qos-level", [f"name: L{sl}", f"sl: {sl}"]) for sl in range(8)]
    policy = (
        block("port-groups", [make_group(chance, number) for number in range(100)])
        + block("qos-levels", levels)
        + block("qos-match-rules", [make_rule(chance, number) for number in range(200)])
        + block("qos-ulps", ["default : 0"])
    )
    partitions = "Default=0x7fff : ALL=full;\n"
    for first, pkey in enumerate(PKEYS):
        ports = ",\n".join(hex(guid(host)) for host in range(first, HOSTS, len(PKEYS)))
        partitions += f"P{pkey}={pkey:#x}, defmember=full :\n{ports};\n"
    return policy, partitions


def make_request(chance: random.Random) -> Request:
    """As the kernel asks: for a reversible path, and one that its partitions allow."""
    source, target = chance.randrange(HOSTS), chance.randrange(HOSTS)
    pkey = 0xFFFF
    if chance.random() < 0.3:
        target += source % len(PKEYS) - target % len(PKEYS)
        pkey = 0x8000 | PKEYS[source % len(PKEYS)]
    service = 0x1060000 + chance.randrange(2000)
    return Request([guid(source)], [guid(target)], chance.randrange(32), service, pkey, None, True)


def record(build: Path, scratch: Path) -> None:
    """OpenSM's recording has its sweep and the requests; the client's has only the requests."""
    chance = random.Random(1)
    client: Command = [build / "bin/madtrace", "record", "-o", scratch / "client.mtr", "--"]
    with Fabric(three_level_tree(36, 36)) as fabric:
        lab = Lab(build, fabric)
        lab.write(*make_files(chance))
        mads = b"".join(make_request(chance).mad(tid) for tid in range(1, REQUESTS + 1))
        with lab.running("-s", "0"):
            subprocess.run(
                [*client, build / "tests/path_client"],
                input=mads,
                stdout=subprocess.DEVNULL,
                cwd=fabric.dir,
                env=fabric.env,
                check=True,
            )
        for file in (lab.policy, lab.partitions, lab.topology, lab.recording):
            shutil.copy(file, scratch)


def wall(command: Command) -> float:
    """Into a pipe: with its output thrown away, grep would stop at the first match."""
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start


def side_by_side(ours: Command, theirs: Command, rounds: int) -> tuple[float, float]:
    times = [(wall(ours), wall(theirs)) for _ in range(rounds)]
    return min(pair[0] for pair in times), min(pair[1] for pair in times)


def compare(madtrace: Path, scratch: Path) -> Iterator[Figure]:
    files: Command = [
        "--policy",
        scratch / "policy.conf",
        "--partitions",
        scratch / "partitions.conf",
    ]
    topology: Command = ["--topology", scratch / "topology.txt"]
    inputs: dict[str, Command] = {
        "OpenSM's recording": [scratch / "sm.mtr"],
        "the requests alone": [scratch / "client.mtr", *topology],
    }
    for name, given in inputs.items():
        replay: Command = [madtrace, "qos", "replay", *given, *files]
        result = read_json(*replay, "--json")
        if result["compared"] != REQUESTS or result["differences"]:
            raise RuntimeError("madtrace did not predict every reply")
        ours, theirs = side_by_side(replay, [madtrace, "report", *given], 5)
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        yield Figure(
            f"qos replay, {name}: time over report's", ours / theirs, "x", detail, at_most=2
        )
        yield Figure(f"qos replay, {name}: peak memory", peak_mib(replay), " MiB", "", at_most=128)
    explain: Command = [
        madtrace,
        "qos",
        "explain",
        *files,
        *topology,
        "--src",
        "H77",
        "--dst",
        "H9000",
    ]
    ours, theirs = side_by_side(explain, ["grep", "-c", "Switch", scratch / "topology.txt"], 30)
    detail = f"{ours * 1e3:.1f} ms against {theirs * 1e3:.1f} ms"
    yield Figure("qos explain: time over grep's", ours / theirs, "x", detail, at_most=10)


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    record(build, scratch)
    yield from compare(build / "bin/madtrace", scratch)
