# SPDX-License-Identifier: BSD-2-Clause
"""madtrace-cost: its batches beside one compile a site, its verdicts, and its time on lz4."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .figure import Figure

PLANTED = Path(__file__).resolve().parents[1] / "tests/programs/hints"
# About 12 ms of work, beside which starting the program is small.
STEPS = 8_000_000
RDMA_HEADERS = (
    "cmake -B b -G Ninja -DENABLE_RESOLVE_NEIGH=0 -DNO_PYVERBS=1 -DNO_MAN_PAGES=1"
    " && ninja -C b kern-abi"
)
# The package, a file of it, and what must be built first.
COMPARED = [
    ("lua5.4", "src/lstrlib.c", "true"),
    ("rdma-core", "providers/efa/verbs.c", RDMA_HEADERS),
    ("rdma-core", "providers/mlx5/qp.c", RDMA_HEADERS),
]


def audit(build: Path, project: Path, *options: str, compiler: str = "gcc") -> Any:  # noqa: ANN401
    command = [str(build / "bin/madtrace-cost"), "hints", "--json", "--quiet", *options]
    environment = os.environ | {"CC": compiler}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def debian_sources(scratch: Path, *packages: str) -> dict[str, Path]:
    """Upstream's trees, through a list of sources that leaves the system's alone. Empty if not."""
    for folder in "parts", "lists/partial", "cache":
        (scratch / folder).mkdir(parents=True)
    targets = ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"]
    private = {
        "Etc::sourcelist": "sources.list",
        "Etc::sourceparts": "parts",
        "State::lists": "lists",
        "Cache": "cache",
    }
    apt = ["apt-get", "-qq", *(f"-oDir::{key}={scratch / name}" for key, name in private.items())]
    try:
        mirror = subprocess.check_output(targets, text=True).splitlines()[0]
        (scratch / "sources.list").write_text(f"deb-src {mirror} main\n")
        for step in ["update"], ["source", "--download-only", *packages]:
            subprocess.run([*apt, *step], cwd=scratch, check=True, capture_output=True)
    except (OSError, IndexError, subprocess.CalledProcessError):
        return {}
    for package in packages:
        shutil.unpack_archive(next(scratch.glob(f"{package}_*.orig.tar.?z")), scratch / package)
    return {package: next((scratch / package).iterdir()) for package in packages}


def answers(result: dict[str, Any]) -> list[tuple[bool, bool]]:
    return [(site["removal_changes_code"], site["swap_changes_code"]) for site in result["sites"]]


def batching(build: Path, sources: dict[str, Path]) -> Iterator[Figure]:
    agreements: list[bool] = []
    for package, file, first in COMPARED:
        command = f"{first} && $CC -O2 -DNDEBUG -Ib/include -c {file}"
        for compiler in "gcc", "clang-22":
            project, option = sources[package], f"--build={command}"
            batched = audit(build, project, option, compiler=compiler)
            single = audit(build, project, option, "--one-by-one", compiler=compiler)
            pairs = list(zip(answers(batched), answers(single), strict=True))
            agreements += [ours == truth for ours, truth in pairs]
            few, many = batched["method"]["compiles"], single["method"]["compiles"]
            yield Figure(
                f"hints: fewer compiles, {file}, {compiler}",
                many / few,
                "x",
                f"{len(pairs)} sites: {few} against {many}",
                at_least=4 if len(pairs) >= 30 else None,
            )
    share = 100 * sum(agreements) / len(agreements)
    detail = f"{sum(agreements)} of {len(agreements)} sites"
    yield Figure("hints: batches that agree with single compiles", share, "%", detail, at_least=99)


def planted_timings(build: Path, audits: int, *more: str) -> list[dict[str, Any]]:
    options = ["--build", "$CC -O2 slowed.c", "--run", f"./a.out {STEPS} 3", *more]
    return [audit(build, PLANTED, *options)["timing"] for _ in range(audits)]


def false_verdicts(build: Path) -> Figure:
    """The header's hint is never compiled, so each audit compares identical code three times."""
    timings = planted_timings(build, 34, "--budget=3", "--only=hints.h")
    verdicts = [each["verdict"] for timing in timings for each in timing.values()]
    false = sum(verdict != "inconclusive" for verdict in verdicts[:100])
    return Figure("hints: false verdicts on identical code", false, "", "of 100", at_most=5)


def slowdowns_found(build: Path) -> Figure:
    removed = [timing["removed"] for timing in planted_timings(build, 10, "--budget=8")]
    changes = [each["change_percent"] for each in removed]
    return Figure(
        "hints: planted 3% slowdowns found",
        sum(each["verdict"] == "slower" for each in removed),
        "",
        f"of 10, measured at {min(changes):.1f}% to {max(changes):.1f}%",
        at_least=9,
    )


def lz4(build: Path, source: Path) -> Figure:
    """With the default budget. The input is lz4's own source, eight times."""
    text = b"".join(path.read_bytes() for path in sorted(source.glob("*/*.[ch]")))
    (source / "input").write_bytes(8 * text)
    command = "programs/lz4 -f input packed && programs/lz4 -t packed"
    start = time.monotonic()
    result = audit(build, source, "--build", "make -j2 -C programs lz4", "--run", command)
    seconds = time.monotonic() - start
    changes = (f"{arm} {each['change_percent']:+.1f}%" for arm, each in result["timing"].items())
    detail = f"{len(result['sites'])} sites; {', '.join(changes)}"
    return Figure("hints: a whole audit of lz4", seconds, " s", detail, at_most=120)


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    yield false_verdicts(build)
    yield slowdowns_found(build)
    if not (sources := debian_sources(scratch, "lz4", "lua5.4", "rdma-core")):
        yield Figure("hints: real projects", None, "", "apt-get source did not give them")
        return
    yield lz4(build, sources["lz4"])
    yield from batching(build, sources)
