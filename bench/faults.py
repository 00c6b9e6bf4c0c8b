# SPDX-License-Identifier: BSD-2-Clause
"""How often the report names a fault that was injected at random."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from sim.trials import log_trial, random_topology, random_trial, run_trial

from .figure import Figure

FAULTY, HEALTHY = 100, 25


def run(build: Path, _scratch: Path) -> Iterator[Figure]:
    madtrace = build / "bin/madtrace"
    # New faults each time, so that nothing can be tuned to them.
    first = random.randrange(1 << 30)
    seeds = range(first, first + FAULTY)
    trials = [random_trial(madtrace, seed) for seed in seeds]
    for seed, trial in zip(seeds, trials, strict=True):
        if not trial.is_solved():
            print(
                f"missed, seed {seed}: {trial.faults} in a {trial.topology.name}", file=sys.stderr
            )
    suspects = sum(len(f["suspects"]) for trial in trials for f in trial.report["findings"])
    yield Figure(
        f"faults named among at most 3 suspects, of {FAULTY}",
        sum(trial.is_solved() for trial in trials),
        "",
        f"{suspects / FAULTY:.1f} suspects each; seeds from {first}",
        at_least=98,
    )
    late = sum(random_trial(madtrace, seed, healthy_sweeps=30).is_solved() for seed in seeds)
    yield Figure("the same, where the fault begins after 30 healthy sweeps", late, "", "")
    from_logs = [log_trial(madtrace, seed) for seed in seeds]
    named = sum(trial.is_solved() for trial in from_logs)
    yield Figure("the same, from a default log and a topology", named, "", "")
    healthy = [
        run_trial(madtrace, random_topology(random.Random(seed)), {}, 2) for seed in seeds[:HEALTHY]
    ]
    yield Figure(
        f"findings on {HEALTHY} healthy fabrics",
        sum(len(trial.report["findings"]) for trial in healthy),
        "",
        "",
        at_most=0,
    )
