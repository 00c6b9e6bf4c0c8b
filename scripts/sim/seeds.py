# SPDX-License-Identifier: BSD-2-Clause
"""Small first inputs for the fuzzers, from a simulated fabric and the tests' own files."""

import lzma
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .fabric import Fabric
from .pcap import HEADER_SIZE, packets_of
from .topology import fat_tree

FIXTURES = Path(__file__).resolve().parents[2] / "tests/fixtures"
ERF_AND_HEADERS = 16 + 8 + 12 + 8
Seed = tuple[str, bytes]


def pieces(kind: str, text: bytes, lines: int) -> Iterator[Seed]:
    """Runs of lines, but only those that have a wording which none before had."""
    every, known = text.splitlines(keepends=True), set[bytes]()
    for start in range(0, len(every), lines):
        piece = every[start : start + lines]
        wordings = {re.sub(rb"[0-9A-Fa-f]", b"", line) for line in piece}
        if wordings - known:
            yield kind, b"".join(piece)
        known |= wordings


def from_a_fabric(build: Path) -> Iterator[Seed]:
    madtrace = build / "bin/madtrace"
    with Fabric(fat_tree(4, 2)) as fabric:
        record: list[str | Path] = [madtrace, "record", "-f", "--compress", "none", "-o"]
        queries = "sleep 1; saquery; saquery -p; saquery -g; perfquery; ibroute 2; smpquery pi 99"
        script = f"{' '.join(fabric.opensm('-D', '0x67'))} & {queries}; kill $!; wait"
        fabric.run([*record, "all.mtr", "--", "sh", "-c", script], check=False)
        yield from pieces("log", fabric.run([madtrace, "log", "all.mtr"]).stdout.encode(), 60)
        fabric.run([madtrace, "export", "all.mtr", "--format", "pcap", "-o", "all.pcap"])
        capture = (fabric.dir / "all.pcap").read_bytes()
        packets = list(packets_of(capture))
        for start in range(0, len(packets), 12):
            some = packets[start : start + 12]
            yield "capture", capture[:HEADER_SIZE] + b"".join(some)
            yield "mad", b"".join(b"\1\0" + each[16 + ERF_AND_HEADERS :][:256] for each in some)
        for command in ("ibnetdiscover", "ibnetdiscover -p"):
            yield "topology", fabric.run(command.split()).stdout.encode()
        yield "topology", (fabric.dir / "opensm-subnet.lst").read_bytes()
        for program in (["smpquery", "-D", "nd", "0,1"], [str(build / "tests/traced"), "context"]):
            fabric.run([*record, "one.mtr", "--", *program], check=False)
            yield "recording", (fabric.dir / "one.mtr").read_bytes()
        fabric.log.unlink()
        fabric.drop("S0", 30)
        fabric.run(fabric.opensm("-o"), check=False)
        yield from pieces("log", fabric.log.read_bytes(), 30)


def from_fixtures() -> Iterator[Seed]:
    yield "topology", b'# names\n0x0002c90300000001 "leaf 1"\n'
    yield "format", b"%d %-8llx %+.3f %.*s %s %5s %s %c %% %2$n\0\0" + bytes(range(64))
    yield "format", b"%#010x %e %p %m %hhu %Lg\0b, c,a,e,h\0" + bytes(range(64))
    for path in FIXTURES.glob("*.mtr"):
        yield "recording", path.read_bytes()
    for path in FIXTURES.glob("kernel/*.pcap"):
        yield "capture", path.read_bytes()
        yield "mad", b"".join(b"\1\0" + each[-260:-4] for each in packets_of(path.read_bytes()))
    for path in FIXTURES.glob("kernel/*.txt.xz"):
        yield from pieces("trace", lzma.decompress(path.read_bytes()), 25)


def main() -> None:
    build, corpus = (Path(argument).resolve() for argument in sys.argv[1:])
    for number, (kind, data) in enumerate([*from_fixtures(), *from_a_fabric(build)]):
        (corpus / kind).mkdir(parents=True, exist_ok=True)
        (corpus / kind / f"seed-{number}").write_bytes(data)


main()
