# SPDX-License-Identifier: BSD-2-Clause
"""A private ibsim in a scratch directory. It needs no root, and uses only abstract sockets."""

import glob
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from .topology import Cable, Topology

Command = Sequence[str | Path]


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.005)


class Fabric:
    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.dir = Path(tempfile.mkdtemp(prefix="madtrace-fabric."))
        self.log = self.dir / "opensm.log"
        socket = f"madtrace-{uuid.uuid4().hex[:12]}"
        # A server's name would select ibsim's remote mode.
        plain = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("IBSIM_", "SIM_"))
        }
        plain |= {"IBSIM_SOCKNAME": socket, "PATH": f"{os.environ['PATH']}:/usr/sbin"}
        self.env = plain | {
            "LD_PRELOAD": glob.glob("/usr/lib/*/umad2sim/libumad2sim.so")[0],
            "OSM_CACHE_DIR": str(self.dir),
            "OSM_TMP_DIR": str(self.dir),
        }
        (self.dir / "fabric.net").write_text(topology.text())
        self._output = self.dir / "ibsim.out"
        with self._output.open("w") as output:
            self._simulator = subprocess.Popen(
                ["ibsim", "-s", *topology.size_flags(), "fabric.net"],
                cwd=self.dir,
                env=plain,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.DEVNULL,
            )
        try:
            wait_until(lambda: self._prompts() > 0, "ibsim to start")
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._simulator.kill()
        self._simulator.communicate()
        shutil.rmtree(self.dir)

    def _prompts(self) -> int:
        if self._simulator.poll() is not None:
            raise RuntimeError(f"ibsim has ended: {self._output.read_text()[-500:]}")
        return self._output.read_bytes().count(b"sim> ")

    def console(self, line: str) -> None:
        """Gives ibsim a command, and waits until it has carried it out."""
        assert self._simulator.stdin
        before = self._prompts()
        self._simulator.stdin.write(f"{line}\n".encode())
        self._simulator.stdin.flush()
        wait_until(lambda: self._prompts() > before, f"ibsim to take {line}")

    def drop(self, where: str | Cable, percent: int) -> None:
        """Makes a node, or both ends of a cable, drop that share of the packets that enter."""
        for place in (
            [f'"{where}"'] if isinstance(where, str) else [f'"{n}"[{p}]' for n, p in where]
        ):
            self.console(f"Error {place} {percent}")

    def opensm(self, *options: str) -> list[str]:
        """The command line of an OpenSM that logs to self.log, and reads no configuration."""
        return ["opensm", "-F", "/dev/null", "-P", "/dev/null/none", "-f", str(self.log), *options]

    def log_has(self, text: str, times: int = 1) -> bool:
        return self.log.exists() and self.log.read_bytes().count(text.encode()) >= times

    def run(
        self, command: Command, host: str = "H0", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.dir,
            env=self.env | {"SIM_HOST": host},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=check,
            timeout=120,
        )

    def start(self, command: Command) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, cwd=self.dir, env=self.env, stdin=quiet, stdout=quiet, stderr=quiet
        )
