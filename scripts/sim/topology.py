# SPDX-License-Identifier: BSD-2-Clause
"""Topologies for ibsim. Hosts are H0, H1, ...; clients attach at H0 unless told otherwise."""

import itertools
import random
from dataclasses import dataclass, field

End = tuple[str, int]
Cable = tuple[End, End]

# What a forwarding table holds: in ibsim by default, and at most.
USUAL_LIDS, ALL_LIDS = 30 * 1024, 48 * 1024


@dataclass
class Topology:
    name: str
    radix: int
    hosts: list[str] = field(default_factory=list)
    ports: dict[str, dict[int, End]] = field(default_factory=dict)

    @property
    def switches(self) -> list[str]:
        hosts = set(self.hosts)
        return [node for node in self.ports if node not in hosts]

    @property
    def cables(self) -> list[Cable]:
        ends = (
            ((node, port), far) for node in self.ports for port, far in self.ports[node].items()
        )
        return [cable for cable in ends if cable[0] < cable[1]]

    def link(self, a: str, b: str) -> None:
        """Joins the first free port of each."""
        port_a = len(self.ports.setdefault(a, {})) + 1
        port_b = len(self.ports.setdefault(b, {})) + 1
        self.ports[a][port_a] = (b, port_b)
        self.ports[b][port_b] = (a, port_a)

    def add_hosts(self, switch: str, count: int) -> None:
        for _ in range(count):
            self.hosts.append(f"H{len(self.hosts)}")
            self.link(self.hosts[-1], switch)

    def guids(self) -> dict[str, int]:
        """Node GUIDs. An adapter's port takes the number after its node's."""
        hosts = {host: 0x100000 + 2 * i for i, host in enumerate(self.hosts)}
        return hosts | {switch: 0x200000 + i for i, switch in enumerate(self.switches)}

    def size_flags(self) -> list[str]:
        ports = 2 * len(self.hosts) + (self.radix + 1) * len(self.switches) + 64
        sizes = {"-N": len(self.ports) + 8, "-S": len(self.switches) + 8, "-P": ports}
        if len(self.ports) >= USUAL_LIDS:
            sizes["-L"] = ALL_LIDS
        return [word for flag, size in sizes.items() for word in (flag, str(size))]

    def text(self) -> str:
        guids = self.guids()
        lines = []
        for kind, size, nodes in (("Hca", 1, self.hosts), ("Switch", self.radix, self.switches)):
            for node in nodes:
                lines.append(f"{'caguid' if kind == 'Hca' else 'switchguid'}={guids[node]:#x}")
                lines.append(f'{kind}\t{size} "{node}"')
                lines += [
                    f'[{port}]\t"{peer}"[{far}]' for port, (peer, far) in self.ports[node].items()
                ]
                lines.append("")
        return "\n".join(lines) + "\n"


def fat_tree(radix: int, leaves: int) -> Topology:
    """Two levels: leaves L and spines S. (36, 36) has 648 hosts."""
    half = radix // 2
    tree = Topology(f"{leaves * half}-host fat tree", radix)
    for leaf in range(leaves):
        tree.add_hosts(f"L{leaf}", half)
        for spine in range(half):
            tree.link(f"L{leaf}", f"S{spine}")
    return tree


def three_level_tree(radix: int, pods: int) -> Topology:
    """Pods of leaves L and spines S under cores C. (36, 8) has 2,592 hosts."""
    half = radix // 2
    tree = Topology(f"{pods * half * half}-host three-level tree", radix)
    for pod, i in itertools.product(range(pods), range(half)):
        tree.add_hosts(f"L{pod * half + i}", half)
        for j in range(half):
            tree.link(f"L{pod * half + i}", f"S{pod * half + j}")
    for pod, i, j in itertools.product(range(pods), range(half), range(half)):
        tree.link(f"S{pod * half + i}", f"C{i * half + j}")
    return tree


def torus(columns: int, rows: int, hosts_each: int) -> Topology:
    grid = Topology(f"{columns}x{rows} torus", hosts_each + 4)
    places = list(itertools.product(range(columns), range(rows)))
    for x, y in places:
        grid.add_hosts(f"T{x}-{y}", hosts_each)
    for x, y in places:
        grid.link(f"T{x}-{y}", f"T{(x + 1) % columns}-{y}")
        grid.link(f"T{x}-{y}", f"T{x}-{(y + 1) % rows}")
    return grid


def dragonfly(size: int, hosts_each: int) -> Topology:
    """size + 1 fully joined groups of size switches, with one cable between any two groups."""
    fly = Topology(f"dragonfly of {size + 1} groups", hosts_each + size)
    for group, switch in itertools.product(range(size + 1), range(size)):
        fly.add_hosts(f"G{group}-{switch}", hosts_each)
    for group in range(size + 1):
        for a, b in itertools.combinations(range(size), 2):
            fly.link(f"G{group}-{a}", f"G{group}-{b}")
    for a, b in itertools.combinations(range(size + 1), 2):
        fly.link(f"G{a}-{b - 1}", f"G{b}-{a}")
    return fly


def irregular(switches: int, seed: int) -> Topology:
    """A fabric that has grown: a random tree with some cross-links, and ports left unused."""
    chance = random.Random(seed)
    grown = Topology(f"irregular fabric of {switches} switches", 24)
    for switch in range(switches):
        grown.add_hosts(f"R{switch}", chance.randint(1, 8))
        for other in chance.sample(range(switch), min(switch, chance.randint(1, 2))):
            grown.link(f"R{switch}", f"R{other}")
    grown.radix = max(grown.radix, *(len(ports) for ports in grown.ports.values()))
    return grown
