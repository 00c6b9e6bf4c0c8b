# SPDX-License-Identifier: BSD-2-Clause
"""Twenty minutes of sweeps, link flaps and SA queries under rotation, with `serve` attached."""

import itertools
import os
import random
import re
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from sim.fabric import Fabric, wait_until
from sim.topology import fat_tree

from .figure import Figure

SECONDS = int(os.environ.get("MADTRACE_SOAK_SECONDS", "1200"))
FILE_MIB, FILES = 1, 4
QUERIES = 200


def use_of(pid: int) -> tuple[float, int]:
    """Resident MiB, and descriptors."""
    resident = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return int(resident) / 1024, len(os.listdir(f"/proc/{pid}/fd"))


def first_child(pid: int) -> int:
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def total(port: int, series: str) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/metrics") as answer:
        return sum(
            map(float, re.findall(rf"^madtrace_{series}.* (\S+)$", answer.read().decode(), re.M))
        )


def disk_mib(scratch: Path) -> float:
    while True:
        try:
            return sum(file.stat().st_size for file in scratch.glob("soak.mtr*")) / 2**20
        except FileNotFoundError:
            continue


def disturb(fabric: Fabric, sm: subprocess.Popen[bytes], client: Path, turn: int) -> None:
    cables = [cable for cable in fabric.topology.cables if cable[0][0].startswith("L")]
    (switch, port), _ = random.Random(turn // 2).choice(cables)
    fabric.console(f'{"ReLink" if turn % 2 else "Unlink"} "{switch}"[{port}]')
    time.sleep(0.4)
    sm.send_signal(signal.SIGHUP)
    time.sleep(0.6)
    fabric.run([client, "distinct", str(QUERIES)], host="H1")


def growth(name: str, values: list[float], unit: str, at_most: float) -> Figure:
    """The last quarter's peak over the second's: the first is for the window to fill."""
    quarter = len(values) // 4
    before, after = max(values[quarter : 2 * quarter]), max(values[-quarter:])
    return Figure(
        f"soak: {name}", after / before, "x", f"{before:.1f} to {after:.1f}{unit}", at_most
    )


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    madtrace, file, port = build / "bin/madtrace", scratch / "soak.mtr", free_port()
    rotation = ["--rotate", f"{FILE_MIB}M", "--keep", str(FILES)]
    serve: list[str | Path] = [madtrace, "serve", "--listen", str(port), file]
    samples = []
    with Fabric(fat_tree(18, 18)) as fabric, subprocess.Popen(serve) as server:
        sm = fabric.start(
            [madtrace, "record", "-o", file, *rotation, "--", *fabric.opensm("-D", "0xbf", "-d2")]
        )
        try:
            wait_until(lambda: fabric.log_has("SUBNET UP"), "the first sweep")
            end, recorder = time.monotonic() + SECONDS, first_child(sm.pid)
            for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
                disturb(fabric, sm, build / "tests/sa_client", turn)
                if sm.poll() is not None:
                    raise RuntimeError(f"OpenSM has ended:\n{fabric.log.read_text()[-2000:]}")
                samples.append((*use_of(recorder), *use_of(server.pid), disk_mib(scratch)))
            sm.terminate()
            sm.wait()
            time.sleep(5)
            lost = total(port, "lost_records_total")
            queries = total(port, 'attribute_transactions_total.*"PathRecord"')
            requests = total(port, "transactions_total")
        finally:
            sm.terminate()
            server.terminate()
    detail = f"of {requests:,.0f} requests in {SECONDS} s, with {len(samples)} flaps and sweeps"
    yield Figure("soak: records lost", lost, "", detail, at_most=0)
    sent = len(samples) * QUERIES
    yield Figure(
        "soak: queries that serve missed", abs(sent - queries), "", f"of {sent:,}", at_most=0
    )
    columns = [list(column) for column in zip(*samples, strict=True)]
    for name, at in (("the recorder's", 0), ("serve's", 2)):
        yield growth(f"{name} memory", columns[at], " MiB", 1.05)
        yield growth(f"{name} descriptors", columns[at + 1], "", 1.2)
    yield Figure("soak: disk", max(columns[4]), " MiB", "", at_most=FILE_MIB * FILES)
