# SPDX-License-Identifier: BSD-2-Clause
"""Reading captures beside tshark, and text logs beside grep."""

import os
import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from sim.fabric import Command, Fabric
from sim.measure import best_wall, peak_mib, read_json, sweep
from sim.pcap import HEADER_SIZE, packets_of
from sim.topology import fat_tree

from .figure import Figure

GIGABYTE = 10**9
ROUNDS = 3
# tshark's rate does not depend on the length, and it would take minutes over ten million.
TSHARK_SAMPLE = {"summary": 1_000_000, "verbose": 200_000}


def make_seed(madtrace: Path, scratch: Path) -> list[bytes]:
    """The packets of a sweep, a discovery and a reading of all counters, with a lossy spine."""
    recording = scratch / "seed.mtr"
    with Fabric(fat_tree(36, 36)) as fabric:
        fabric.drop("S7", 5)
        script = f"{' '.join(fabric.opensm('-o'))}; ibnetdiscover; ibqueryerrors --skip-sl"
        fabric.run([madtrace, "record", "-o", recording, "--", "sh", "-c", script], check=False)
    export: Command = [madtrace, "export", recording, "--format", "pcap", "-o", "-"]
    data = subprocess.run(export, stdout=subprocess.PIPE, check=True).stdout
    return [data[:HEADER_SIZE], *packets_of(data)]


def write_capture(path: Path, seed: list[bytes], count: int) -> Path:
    """The seed again and again, each time a minute later."""
    header, *packets = seed
    seconds = [struct.unpack_from("<I", packet)[0] for packet in packets]
    with path.open("wb") as file:
        file.write(header)
        for done in range(0, count, len(packets)):
            later = done // len(packets) * 60
            stamps = {second: struct.pack("<I", second + later) for second in set(seconds)}
            pairs = zip(packets[: count - done], seconds, strict=False)
            file.write(b"".join(stamps[s] + p[4:20] + stamps[s] + p[24:] for p, s in pairs))
    os.sync()
    return path


def captures(madtrace: Path, scratch: Path) -> Iterator[Figure]:
    seed = make_seed(madtrace, scratch)
    file = scratch / "capture.pcap"
    tshark: Command = ["tshark", "-n", "-r", file]
    write_capture(file, seed, 40)
    theirs, ours = best_wall(tshark, 9), best_wall([madtrace, "report", file], 9)
    detail = f"{ours * 1e3:.1f} ms against {theirs * 1e3:.0f} ms"
    yield Figure("40 MADs: faster than tshark", theirs / ours, "x", detail, at_least=20)
    rates = {}
    for name, count in TSHARK_SAMPLE.items():
        write_capture(file, seed, count)
        rates[name] = count / best_wall([*tshark, *["-V"] * (name == "verbose")], 1)
    for count in (1_000_000, 10_000_000):
        write_capture(file, seed, count)
        if read_json(madtrace, "report", "--json", file)["mads"] != count:
            raise RuntimeError("madtrace did not count every MAD")
        for verb, peer, target in (
            ("report", "summary", 20),
            ("show", "summary", 10),
            ("show -v", "verbose", 10),
        ):
            rate = count / best_wall([madtrace, *verb.split(), file], 1 if "-v" in verb else ROUNDS)
            detail = f"{rate / 1e6:.2f} against {rates[peer] / 1e6:.3f} million a second"
            yield Figure(
                f"{count:,} MADs: {verb}, rate over tshark's",
                rate / rates[peer],
                "x",
                detail,
                at_least=target,
            )
        peak = max(peak_mib([madtrace, verb, file]) for verb in ("report", "show"))
        yield Figure(f"{count:,} MADs: peak memory", peak, " MiB", "report and show", at_most=128)
    file.unlink()


def logs(madtrace: Path, scratch: Path) -> Iterator[Figure]:
    seed, file = scratch / "seed.log", scratch / "opensm.log"
    for name, level in (("debug", "0x0f"), ("every level", "0xff"), ("all errors", "")):
        if level:
            sweep(fat_tree(36, 36), level, keep_log=seed)
        else:
            with Fabric(fat_tree(36, 36)) as fabric:
                fabric.drop("S0", 5)
                fabric.run(fabric.opensm("-o"))
                shutil.copy(fabric.log, seed)
        text = seed.read_bytes() + b"ibwarn: ERR so that grep succeeds\n"
        with file.open("wb") as log:
            for _ in range(-(-GIGABYTE // len(text))):
                log.write(text)
        # With its output thrown away, grep would stop at the first match.
        grep = best_wall(["sh", "-c", f"grep -c ' ERR ' {file} | cat"])
        ours = best_wall([madtrace, "report", file])
        detail = (
            f"{ours:.2f} s against {grep:.2f} s; {peak_mib([madtrace, 'report', file]):.0f} MiB"
        )
        yield Figure(
            f"1 GB log, {name}: report, time over grep's", ours / grep, "x", detail, at_most=4
        )


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    yield from captures(build / "bin/madtrace", scratch)
    yield from logs(build / "bin/madtrace", scratch)
