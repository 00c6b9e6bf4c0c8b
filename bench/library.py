# SPDX-License-Identifier: BSD-2-Clause
"""libmadtrace beside other tracers and loggers. Times are in reads of the cycle counter."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from statistics import median

from sim.measure import measure

from .figure import Figure
from .peers import Lttng, Madtrace, Peer, Sample

ROUNDS = 7
Results = dict[str, list[Sample]]
WALL = attrgetter("wall")
CPU = attrgetter("cpu")


def interleave(peers: list[Peer], mode: str, message: str = "short", threads: int = 1) -> Results:
    rounds = [
        {peer.name: peer.run(mode, message, threads) for peer in peers} for _ in range(ROUNDS)
    ]
    return {peer.name: [each[peer.name] for each in rounds] for peer in peers}


def best(results: Results, value: Callable[[Sample], float]) -> dict[str, float]:
    """Other work on the host only ever adds time, so the minimum is what repeats."""
    return {name: min(map(value, samples)) for name, samples in results.items()}


def figure(name: str, values: dict[str, float], at_most: float, ours: str = "madtrace") -> Figure:
    others = ", ".join(f"{peer} {value:.3g}" for peer, value in values.items() if peer != ours)
    return Figure(name, values[ours], "", others, at_most=at_most)


def timing(
    name: str,
    results: Results,
    value: Callable[[Sample], float],
    at_most: float,
    ours: str = "madtrace",
) -> Figure:
    row = figure(name, best(results, value), at_most, ours)
    row.detail = f"median {median(map(value, results[ours])):.2f}; {row.detail}"
    return row


def sites_that_are_off(peers: list[Peer]) -> Iterator[Figure]:
    results = interleave(peers, "off")
    ns = best(results, lambda sample: sample.wall * sample.clock_ns)
    clock = best(results, lambda sample: sample.clock_ns)["madtrace"]
    yield Figure("one read of the clock", clock, " ns", "")
    best_other = min((value for name, value in ns.items() if name != "madtrace"), default=None)
    detail = "ns a site: " + ", ".join(f"{name} {value:.3g}" for name, value in ns.items())
    yield Figure(
        "4,096 sites off: cheaper than the best peer",
        best_other and best_other / ns["madtrace"],
        "x",
        detail,
        at_least=2,
    )


def one_message(
    ours: list[Peer], others: list[Peer], message: str, targets: tuple[float, float, float]
) -> Iterator[Figure]:
    default, plain, _ = ours
    sustained = interleave([*ours, *others], "sustained", message)
    wall = best(sustained, WALL)
    yield timing(f"{message}: sustained, clock reads", sustained, WALL, targets[0])
    yield timing(
        f"{message}: CPU with --compress none, clock reads",
        sustained,
        CPU,
        targets[1],
        plain.name,
    )
    sizes = {
        name: samples[0].size
        for name, samples in sustained.items()
        if not name.startswith("madtrace")
    }
    yield figure(
        f"{message}: bytes, at 2 million a second",
        {"madtrace": default.run("paced", message).size} | sizes,
        targets[2],
    )
    both = best(interleave([default, *others], "sustained", message, 2), WALL)
    yield figure(
        f"{message}: two threads, time over one",
        {name: both[name] / wall[name] for name in both},
        1,
    )


def decoding(ours: Madtrace, lttng: Lttng, message: str) -> Figure:
    name = f"{message}: decoding, rate over babeltrace2's"
    if not lttng.is_installed():
        return Figure(name, None, "", "no LTTng")
    rates = []
    for peer, decoder in ((ours, ours.decoder()), (lttng, lttng.decoder())):
        peer.run("sustained", message)
        rates.append(peer.events / min(measure(decoder).wall for _ in range(3)) / 1e6)
    return Figure(
        name,
        rates[0] / rates[1],
        "x",
        f"{rates[0]:.1f} against {rates[1]:.2f} million a second",
        at_least=10,
    )


def run(build: Path, scratch: Path) -> Iterator[Figure]:
    default = Madtrace("madtrace", build, scratch, [])
    ours: list[Peer] = [
        default,
        Madtrace("madtrace none", build, scratch, ["--compress", "none"]),
        Madtrace("madtrace alone", build, scratch, None),
    ]
    lttng = Lttng("lttng", build, scratch, 1_000_000)
    usdt = Peer("usdt", build, scratch, 0)
    loggers = [
        lttng,
        *(Peer(name, build, scratch, 400_000) for name in ("osm_log", "spdlog", "quill")),
    ]
    with lttng.running():
        yield from (
            Figure(peer.name, None, "", "not available")
            for peer in [usdt, *loggers]
            if not peer.is_installed()
        )
        others = [peer for peer in loggers if peer.is_installed()]
        yield from sites_that_are_off([default, *others, *[usdt] * usdt.is_installed()])
        burst = interleave([default, *others], "burst")
        yield timing("short: burst, clock reads", burst, WALL, 1.15)
        yield from one_message(ours, others, "short", (1.15, 2.2, 6))
        yield from one_message(ours, others, "wide", (2.6, 3.8, 20))
        yield figure(
            "CPU when idle, % of a core",
            {peer.name: peer.idle_percent() for peer in [default, ours[2], *others]},
            0.1,
        )
        yield from (decoding(default, lttng, message) for message in ("short", "wide"))
