# SPDX-License-Identifier: BSD-2-Clause
"""Faults injected into ibsim, and what the report makes of them."""

import random
import re
import shlex

import pytest

from harness import MADTRACE, ROOT, kinds, madtrace, record_command, report, running_sm
from sim import topology as shapes
from sim.pcap import HEADER_SIZE, packets_of
from sim.trials import random_topology, random_trial, run_trial


def suspects(finding):
    def name(suspect):
        if suspect["type"] == "node":
            return suspect["name"]
        return "-".join(sorted(f"{end['name']}:{end['port']}" for end in suspect["ends"]))

    return {name(suspect) for suspect in finding["suspects"]}


def recorded(fabric, file, script, **options):
    fabric.run(record_command(file, ["sh", "-c", script]), check=False, **options)
    return report(file)["findings"]


def sweeps(fabric, count):
    return ";".join([shlex.join(fabric.opensm("-o"))] * count)


@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_fabric_has_no_findings(seed):
    assert run_trial(MADTRACE, random_topology(random.Random(seed)), {}, 2).report["findings"] == []


def test_healthy_diagnostics_have_no_findings(fabric, file):
    with running_sm(fabric):
        script = "ibnetdiscover; ibqueryerrors; iblinkinfo; saquery NR 3;"
        # ibsim drops these, as a node does with a class that it lacks.
        script += "vendstat -N 2; ibccquery CI 3; ibccquery CI 2; ibping -c 2 3"
        assert recorded(fabric, file, script, host="H5") == []
    assert report(file)["transactions"] > 500


@pytest.mark.unsanitized  # long, and the tests below run the same code
def test_random_faults_are_named():
    """Chance decides which packets are lost, so one miss is allowed; scripts/bench has the rate."""
    trials = [random_trial(MADTRACE, seed) for seed in range(1000, 1020)]
    assert sum(trial.is_solved() for trial in trials) >= len(trials) - 1


@pytest.mark.parametrize("switch", ["S0", "S7", "L0", "L20"])
@pytest.mark.unsanitized  # long
def test_a_switch_among_648_hosts(switch):
    """S0 carries most of the subnet manager's routes: the failed ones end at healthy leaves."""
    assert run_trial(MADTRACE, shapes.fat_tree(36, 36), {switch: 10}, 2).is_solved()


@pytest.mark.parametrize(
    ("topology", "faults"),
    [
        (shapes.fat_tree(16, 8), {"S3": 20, "S5": 20}),
        (shapes.fat_tree(16, 8), {"L3": 10, "L6": 15}),
        (shapes.fat_tree(16, 8), {"S0": 5, "L6": 20}),
        (shapes.three_level_tree(8, 4), {"L9": 15, "H20": 30}),
        (shapes.torus(5, 5, 3), {"T2-2": 20, (("H4", 1), ("T0-1", 2)): 25}),
    ],
)
def test_two_faults_at_once(topology, faults):
    trial = run_trial(MADTRACE, topology, faults, 16)
    assert trial.is_solved()
    assert [finding["kind"] for finding in trial.report["findings"]] == ["lossy_element"] * 2


def blamed_hosts(tree, hosts):
    """The nodes that are called lossy, by GUID since a name may be lost; and the caveats."""
    found = run_trial(MADTRACE, tree, dict.fromkeys(hosts, 30), 16).report
    names = {f"{guid:#018x}": name for name, guid in tree.guids().items()}
    lossy = [each for each in found["findings"] if each["kind"] == "lossy_element"]
    nodes = [one for each in lossy for one in each["suspects"] if one["type"] == "node"]
    return {names[node["guid"]] for node in nodes}, found["caveats"]


def test_many_lossy_hosts_are_each_named_and_their_common_route_is_not():
    tree = shapes.fat_tree(16, 16)
    assert blamed_hosts(tree, tree.hosts[1::4]) == (set(tree.hosts[1::4]), [])


def test_more_faults_than_are_named():
    tree = shapes.fat_tree(36, 36)
    blamed, (caveat,) = blamed_hosts(tree, tree.hosts[1:540:2])
    assert len(blamed) > 250 and blamed <= set(tree.hosts[1:540:2])
    assert re.match(r"The findings name the 256 surest of 2[67]\d ", caveat)


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.unsanitized  # long
def test_a_hundred_dead_hosts_and_a_lossy_one_make_no_common_fault(count):
    tree = shapes.fat_tree(36, 36)
    faults = dict.fromkeys(tree.hosts[3::6], 100) | {"H8": 30}
    trial = run_trial(MADTRACE, tree, faults, count)
    dead, *others = trial.report["findings"]
    assert dead["kind"] == "unreachable_node" and len(dead["suspects"]) >= 108
    assert all(any(trial.names(one, "H8") for one in each["suspects"]) for each in others)


def test_a_small_loss_at_every_host_blames_no_switch():
    tree = shapes.fat_tree(16, 16)
    (finding,) = run_trial(MADTRACE, tree, dict.fromkeys(tree.hosts[1:], 3), 4).report["findings"]
    assert finding["summary"].startswith("Hosts throughout") and not finding["suspects"]


@pytest.mark.unsanitized  # long
def test_a_small_loss_on_every_cable_blames_none():
    tree = shapes.fat_tree(12, 12)
    findings = run_trial(MADTRACE, tree, dict.fromkeys(tree.cables, 1), 16).report["findings"]
    assert findings[0]["summary"].startswith("Cables or switches throughout")
    assert 1 < findings[0]["evidence"]["loss_percent"] < 4  # there and back
    assert not any(each["suspects"] for each in findings)


def test_many_slightly_lossy_leaves_blame_nothing_before_them():
    leaves = {f"L{number}" for number in range(1, 16)}
    trial = run_trial(MADTRACE, shapes.fat_tree(16, 16), dict.fromkeys(leaves, 2), 24)
    # By chance, a leaf's cable may be named in its place.
    named = (re.findall(r"L\d+", " ".join(suspects(each))) for each in trial.report["findings"])
    blamed = [leaves.intersection(names) for names in named]
    assert all(blamed) and set().union(*blamed) == leaves


def test_a_small_loss_in_every_switch_s_processor_blames_no_cable(file, tmp_path):
    """ibsim cannot drop just what is addressed to a switch, so replies are taken out after."""
    run_trial(MADTRACE, shapes.fat_tree(12, 12), {}, 4, keep=file)
    madtrace("export", file, "--format", "pcap", "-o", capture := tmp_path / "sweeps.pcap")
    data, chance = capture.read_bytes(), random.Random(1)

    def is_lost(packet):
        mad = packet[16 + 16 + 28 :]
        is_port_info_reply = mad[3] == 0x81 and mad[16:18] == b"\0\x15"
        return is_port_info_reply and mad[23] > 1 and chance.random() < 0.1

    kept = [packet for packet in packets_of(data) if not is_lost(packet)]
    capture.write_bytes(data[:HEADER_SIZE] + b"".join(kept))
    (finding,) = report(capture)["findings"]
    assert finding["summary"].startswith("Switches throughout") and not finding["suspects"]


def test_a_host_and_its_only_cable_are_both_named(fabric, file):
    fabric.drop("H14", 25)
    (finding,) = recorded(fabric, file, sweeps(fabric, 16))
    assert (finding["kind"], suspects(finding)) == ("lossy_element", {"H14", "H14:1-L2:3"})
    assert finding["evidence"]["lost"] == report(file)["outcomes"]["timed_out"]


def test_the_next_step_runs(fabric, file):
    fabric.run(fabric.opensm("-o"))
    fabric.drop("S2", 20)
    (finding,) = recorded(fabric, file, sweeps(fabric, 6))
    fabric.drop("S2", 0)
    fabric.run(fabric.opensm("-o"))
    assert re.search(
        r"PortRcvErrors:\.+[1-9]", fabric.run(shlex.split(finding["next_step"])).stdout
    )


def test_lid_routed_losses_follow_the_forwarding_tables(fabric, file):
    queries = "for lid in $(seq 1 48); do perfquery $lid 1; done"
    fabric.run(record_command(file.with_name("sm.mtr"), fabric.opensm("-o")))
    fabric.drop("S4", 30)
    (blind,) = recorded(fabric, file, f"{queries}; {queries}; {queries}")[:1]
    (informed,) = report(file.with_name("sm.mtr"), file)["findings"]
    assert "S4" in suspects(informed) and informed["kind"] == "lossy_element"
    assert "not show" in blind["summary"] or "on the way" in blind["summary"]


def test_a_host_that_never_answers(fabric, file):
    fabric.drop("H14", 100)
    (finding,) = recorded(fabric, file, sweeps(fabric, 1))
    assert (finding["kind"], suspects(finding)) == ("unreachable_node", {"L2:3-None:None"})
    assert "LinkUp" in fabric.run(shlex.split(finding["next_step"])).stdout


def test_a_switch_that_never_answers_is_one_finding(fabric, file):
    fabric.drop("S3", 100)
    (finding,) = recorded(fabric, file, sweeps(fabric, 4))
    assert finding["kind"] == "unreachable_node"
    assert suspects(finding) == {f"L{leaf}:10-None:None" for leaf in range(6)}


def test_many_dead_hosts_do_not_make_their_switch_lossy(fabric, file):
    for host in range(12, 17):
        fabric.drop(f"H{host}", 100)
    assert [finding["kind"] for finding in recorded(fabric, file, sweeps(fabric, 3))] == [
        "unreachable_node"
    ]


@pytest.mark.parametrize("node", ["H14", "L3", "S0"])
def test_a_node_that_stops_answering(fabric, file, node):
    before = file.with_name("before.mtr")
    fabric.run(record_command(before, fabric.opensm("-o")))
    fabric.drop(node, 100)
    recorded(fabric, file, sweeps(fabric, 2))
    (finding,) = report(before, file)["findings"]
    assert finding["kind"] == "unreachable_node" and "stopped answering" in finding["summary"]
    assert node in suspects(finding) and len(suspects(finding)) <= 2


def test_a_dead_host_beside_a_lossy_switch(fabric, file):
    fabric.drop("S2", 20)
    fabric.drop("H14", 100)
    lossy, dead = recorded(fabric, file, sweeps(fabric, 8))
    assert "S2" in suspects(lossy) and lossy["kind"] == "lossy_element"
    assert (dead["kind"], suspects(dead)) == ("unreachable_node", {"L2:3-None:None"})


def test_a_query_to_a_missing_lid(fabric, file):
    fabric.run(fabric.opensm("-o"))
    (finding,) = recorded(fabric, file, "smpquery nodeinfo 2; smpquery nodeinfo 999")
    assert (finding["kind"], finding["suspects"][0]["lid"]) == ("unreachable_node", 999)
    assert report(file)["retries"] == 2


def test_healthy_sweeps_before_a_fault_do_not_thin_it_out():
    trial = run_trial(MADTRACE, shapes.dragonfly(4, 3), {"G3-1": 20}, 6, healthy_sweeps=40)
    (finding,) = trial.report["findings"]
    assert trial.is_solved() and 10 < finding["evidence"]["loss_percent"] < 60


@pytest.mark.unsanitized  # long
def test_answers_that_overtake_losses_are_no_calm():
    """A time-out waits a second for a resend, and 16,384 later requests do not wait for it."""
    tree = shapes.fat_tree(72, 72)
    findings = run_trial(MADTRACE, tree, dict.fromkeys(tree.cables, 1), 1).report["findings"]
    assert findings[0]["summary"].startswith("Cables or switches throughout")
    assert findings[0]["evidence"]["loss_percent"] < 3


def test_a_fault_that_begins_late_makes_no_host_behind_it_look_dead():
    """Ten sweeps of a torus, one of whose cables turns lossy. H15 loses three requests in a row."""
    assert kinds(ROOT / "tests/fixtures/late-fault.mtr") == ["lossy_element", "sweep_loop"]
