# SPDX-License-Identifier: BSD-2-Clause
"""Runs one peer's program once, with whatever that peer needs around it."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sim.fabric import Command, wait_until
from sim.measure import read_json


@dataclass
class Sample:
    """For one event. Times are in reads of the clock."""

    wall: float
    cpu: float
    size: float
    clock_ns: float


def cpu_of_tree(pid: int) -> float:
    """Seconds so far, of a running process with its threads and descendants."""
    seconds = 0.0
    for task in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(OSError):
            seconds += int((task / "schedstat").read_text().split()[0]) / 1e9
            seconds += sum(
                cpu_of_tree(int(child)) for child in (task / "children").read_text().split()
            )
    return seconds


class Peer:
    def __init__(self, name: str, build: Path, scratch: Path, events: int) -> None:
        self.name = name
        self.program = build / f"bench/peer_{name.split()[0]}"
        self.directory = scratch / name.replace(" ", "_")
        self.output = self.directory / "output"
        self.events = events
        self.env = dict(os.environ)

    def is_installed(self) -> bool:
        return self.program.exists()

    def prefix(self) -> Command:
        return []

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        shutil.rmtree(self.directory, ignore_errors=True)
        self.directory.mkdir()
        yield

    def daemon_cpu(self) -> float:
        return 0

    def check(self, events: int) -> None:
        """Raises unless all of them are in the output."""
        lines = int(
            subprocess.run(
                ["wc", "-l", self.output], capture_output=True, check=True
            ).stdout.split()[0]
        )
        if lines < events:
            raise RuntimeError(f"{self.name} lost {events - lines} events")

    def run(self, mode: str, message: str = "short", threads: int = 1) -> Sample:
        events = {"burst": 300_000, "paced": min(self.events, 1_000_000)}.get(mode, self.events)
        command: Command = [self.program, mode, message, str(events), str(threads), self.output]
        if mode == "off":
            self.directory.mkdir(exist_ok=True)
            event, clock = map(
                float,
                subprocess.run(
                    command, env=self.env, capture_output=True, check=True
                ).stdout.split(),
            )
            return Sample(event / clock, 0, 0, clock)
        with self.recording():
            before = self.daemon_cpu()
            with subprocess.Popen(
                [*self.prefix(), *command],
                env=self.env,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as child:
                assert child.stdout
                event, clock = map(float, child.stdout.read().split())
                usage = os.wait4(child.pid, 0)[2]
            cpu = usage.ru_utime + usage.ru_stime + self.daemon_cpu() - before
        self.check(events)
        size = sum(path.stat().st_size for path in self.directory.rglob("*") if path.is_file())
        return Sample(event / clock, cpu * 1e9 / events / clock, size / events, clock)

    def idle_percent(self) -> float:
        command = [*self.prefix(), self.program, "idle", "short", "1", "1", self.output]
        quiet = subprocess.DEVNULL
        with (
            self.recording(),
            subprocess.Popen(
                command, env=self.env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
            ) as child,
        ):
            time.sleep(1)
            before = cpu_of_tree(child.pid) + self.daemon_cpu()
            time.sleep(3)
            return 100 * (cpu_of_tree(child.pid) + self.daemon_cpu() - before) / 3


class Madtrace(Peer):
    def __init__(self, name: str, build: Path, scratch: Path, options: list[str] | None) -> None:
        """With no options, it records by itself, through MADTRACE_OUTPUT."""
        super().__init__(name, build, scratch, 20_000_000)
        self.tool = build / "bin/madtrace"
        self.options = options

    def prefix(self) -> Command:
        if self.options is None:
            return ["taskset", "-c", "0", "env", f"MADTRACE_OUTPUT={self.output}"]
        return ["taskset", "-c", "0", self.tool, "record", "-o", self.output, *self.options, "--"]

    def check(self, events: int) -> None:
        info = read_json(self.tool, "info", "--json", self.output)
        if info["records"] != events or info["lost_records"]:
            raise RuntimeError(f"madtrace has {info['records']} of {events} events")

    def decoder(self) -> Command:
        return [self.tool, "log", self.output]


class Lttng(Peer):
    """Blocking, with four buffers of 1 MiB for each CPU."""

    daemon: subprocess.Popen[bytes] | None = None

    def control(
        self, *arguments: str | Path, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["lttng", "--no-sessiond", *arguments],
            env=self.env,
            capture_output=True,
            text=True,
            check=check,
        )

    def is_installed(self) -> bool:
        return super().is_installed() and self.daemon is not None and self.daemon.poll() is None

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """With a session daemon of its own. If another holds the place, the peer is skipped."""
        self.env |= {"LTTNG_HOME": str(self.directory.parent), "LTTNG_UST_ALLOW_BLOCKING": "1"}
        if not shutil.which("lttng-sessiond") or not self.control("list", check=False).returncode:
            yield
            return
        command = ["taskset", "-c", "0", "lttng-sessiond", "--no-kernel", "--quiet"]
        with subprocess.Popen(command, env=self.env) as self.daemon:
            try:
                wait_until(
                    lambda: not self.control("list", check=False).returncode, "lttng-sessiond"
                )
                yield
            finally:
                self.daemon.terminate()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        with super().recording():
            self.control("create", "bench", "--output", self.output)
            try:
                self.control(
                    "enable-channel",
                    "-u",
                    "--subbuf-size=1M",
                    "--num-subbuf=4",
                    "--blocking-timeout=inf",
                    "all",
                )
                self.control("enable-event", "-u", "-c", "all", "bench:*")
                self.control("start")
                yield
                self.stopped = self.control("stop")
            finally:
                self.control("destroy")

    def daemon_cpu(self) -> float:
        return cpu_of_tree(self.daemon.pid) if self.daemon else 0

    def check(self, events: int) -> None:
        if "discarded" in self.stopped.stdout + self.stopped.stderr:
            raise RuntimeError(f"LTTng lost some of {events} events")

    def decoder(self) -> Command:
        return ["babeltrace2", self.output]
