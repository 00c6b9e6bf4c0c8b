# SPDX-License-Identifier: BSD-2-Clause
"""Each finding that is not about loss: where it must appear, and where it must not."""

import signal

import pytest

from harness import (
    BUILD,
    UMAD_USER,
    findings,
    kinds,
    record,
    record_command,
    report,
    running_sm,
    suspects,
)
from packets import DIRECTED, PERF, SA, SMP, be, connection, exchange, trap, write_capture
from sim.fabric import wait_until

CLIENT = BUILD / "tests/sa_client"
AT = "Mar 11 19:32:26 717944 [EC430700] 0x01 -> "


@pytest.fixture
def capture(tmp_path):
    return lambda packets: write_capture(tmp_path / "test.pcap", packets)


def bounce(fabric, link, times):
    """Takes a link down and up, and lets OpenSM sweep after each."""
    for command in ["Unlink", "ReLink"] * times:
        sweeps = fabric.log.read_text().count("SUBNET UP")
        fabric.console(f"{command} {link}")
        wait_until(lambda done=sweeps: fabric.log_has("SUBNET UP", done + 1), "a sweep")


def test_ordinary_life_has_no_findings(fabric, file):
    with running_sm(fabric, file) as sm:
        bounce(fabric, '"L3"[1]', 1)
        for sweep in range(8):
            sm.send_signal(signal.SIGHUP)
            wait_until(lambda done=sweep: fabric.log_has("SUBNET UP", done + 4), "a sweep")
        for host in range(1, 9):
            fabric.run([CLIENT, "distinct", "300"], host=f"H{host}")
            fabric.run([CLIENT, "join", "1"], host=f"H{host}")
    assert report(file)["outcomes"]["error_status"] == 0
    assert kinds(file) == kinds(fabric.log) == []


def test_sa_flood_names_the_requesters_and_the_trigger(fabric, file):
    with running_sm(fabric, file):
        bounce(fabric, '"L3"[1]', 1)
        for host, kind, count in [
            (5, "same", 3000),
            (7, "same", 2000),
            *((h, "distinct", 20) for h in (1, 2, 3)),
        ]:
            fabric.run([CLIENT, kind, str(count)], host=f"H{host}")
    (found,) = findings(file)
    assert (found["kind"], suspects(found), found["evidence"]["queries"]) == (
        "sa_flood",
        ["H5", "H7"],
        5060,
    )
    assert found["evidence"]["repeated_percent"] == pytest.approx(100 * 4998 / 5060, abs=0.01)
    assert "(link state change) from switch L3" in found["summary"]


def test_an_even_flood_blames_nobody(fabric, file):
    with running_sm(fabric, file):
        for host in range(1, 9):
            fabric.run([CLIENT, "same", "300"], host=f"H{host}")
    (found,) = findings(file)
    assert (found["kind"], found["suspects"], found["evidence"]["requesters"]) == (
        "sa_flood",
        [],
        8,
    )


def test_an_overloaded_sa_in_a_log(tmp_path):
    (tmp_path / "log").write_text(
        f"{AT}Dropping MAD since the dispatcher is already overloaded with 9 messages\n" * 7
    )
    (found,) = findings(tmp_path / "log")
    assert (found["kind"], found["evidence"], found["suspects"]) == ("sa_flood", {"dropped": 7}, [])


def test_a_flapping_link_is_a_trap_storm_and_keeps_opensm_sweeping(fabric, file):
    with running_sm(fabric, file):
        bounce(fabric, '"L3"[1]', 7)
    assert kinds(file) == kinds(fabric.log) == ["trap_storm", "sweep_loop"]
    cable = findings(file)[0]["suspects"][0]
    assert [(end["name"], end["port"]) for end in cable["ends"]] == [("L3", 1), ("H18", 1)]
    assert suspects(findings(fabric.log, "--topology", fabric.dir / "opensm-subnet.lst")[0]) == [
        "L3"
    ]


def polls(is_lost):
    """Three hours of polls of ten nodes, ten seconds apart."""
    return [
        packet
        for time in range(0, 10_800, 10)
        for lid in range(2, 12)
        for packet in exchange(
            time, 1, lid, PERF, 0x12, time << 8 | lid, None if is_lost(time, lid) else 1e-4
        )
    ]


def test_an_incident_is_weighed_without_the_calm_around_it(capture):
    """Neither a stray loss nor a dead node breaks the calm for long."""

    def is_lost(time, lid):
        in_incident = 6000 <= time < 7000 and time % 20 == 0
        return (lid == 5 and in_incident) or (lid, time) == (7, 100) or lid == 9

    (found,) = findings(capture(polls(is_lost)), kind="lossy_element")
    # Its 50 answers in the incident, and those in five minutes after each of three spells.
    assert suspects(found) == [5] and found["evidence"]["lost"] == 50
    assert 100 < found["evidence"]["sent"] < 200 and "leave out the times" in found["summary"]


def test_losses_that_come_one_by_one_are_weighed_against_every_answer(capture):
    (found,) = findings(capture(polls(lambda time, lid: lid == 5 and time % 400 == 200)))
    assert (found["evidence"]["lost"], found["evidence"]["sent"]) == (27, 1080)


def test_traps_that_are_far_apart_are_no_storm(capture):
    assert kinds(capture([p for i in range(50) for p in trap(600 * i, 9, 128)])) == []


def test_a_set_that_always_fails_makes_a_sweep_loop(fabric, file):
    fabric.console('Error "L2" 100 25')
    with fabric.start(record_command(file, fabric.opensm("-d2", "-s", "1"))) as sm:
        try:
            wait_until(lambda: fabric.log_has("Errors during", 6), "OpenSM to try again", 15)
        finally:
            sm.terminate()
    assert "sweep_loop" in kinds(file) and "sweep_loop" in kinds(fabric.log)


def test_failed_sweeps_in_a_log(tmp_path):
    failed, good = (
        f"{AT}Errors during initialization\n",
        "Mar 11 19:40:00 000000 [1] 0x02 -> SUBNET UP\n",
    )
    (tmp_path / "log").write_text(failed * 6)
    assert kinds(tmp_path / "log") == ["sweep_loop"]
    (tmp_path / "log").write_text(failed * 2 + good)
    assert kinds(tmp_path / "log") == []


def test_an_empty_partitions_conf_fails_the_joins(fabric, file):
    (fabric.dir / "empty.conf").write_text("Default=0x7fff : ALL=full;\n")
    with running_sm(fabric, file, "-P", str(fabric.dir / "empty.conf")):
        for host in ("H4", "H4", "H9"):
            fabric.run([CLIENT, "join", "1"], host=host)
    for source in (file, fabric.log):
        (found,) = findings(source)
        assert (found["kind"], suspects(found)) == ("join_failure", ["H4", "H9"])
        assert "ff12:401b:ffff::ffff:ffff: the group does not exist" in found["summary"]
        assert (
            "gives MGID, PortGID, P_Key, JoinState, but not Q_Key, TClass, SL" in found["summary"]
        )


def test_a_wrong_sm_key(fabric, file):
    with running_sm(fabric, file):
        fabric.run([CLIENT, "keyed", "3"], host="H6")
    assert kinds(file) == kinds(fabric.log) == ["key_mismatch"]
    assert suspects(findings(file)[0]) == ["H6"]


def test_time_outs_are_tied_to_the_bad_m_key_trap(capture):
    """ibsim checks no M_Key."""
    packets = [
        p
        for i in range(60)
        for p in exchange(i, 1, 2 + i % 6, SMP, 0x15, i, None if i % 6 == 3 else 1e-4)
    ]
    assert kinds(capture(packets)) == ["unreachable_node"]
    (found,) = findings(capture(packets + trap(3.1, 5, 256)))
    assert (found["kind"], suspects(found), found["evidence"]) == (
        "key_mismatch",
        [5],
        {"traps": 1, "lost": 10},
    )


def test_a_stopped_sm_is_a_slow_responder(fabric, file):
    queries = (
        f"for i in 1 2 3; do kill -STOP $0; (sleep .2; kill -CONT $0) & {CLIENT} same 1; wait; done"
    )
    with running_sm(fabric) as sm:
        fabric.run(record_command(file, ["sh", "-c", queries, str(sm.pid)]), host="H5")
    (found,) = findings(file)
    assert (found["kind"], suspects(found), found["evidence"]["slow"]) == ("slow_responder", [1], 3)


def test_slowness_that_is_not_one_nodes(capture):
    def polls(latency):
        return capture(
            [p for i in range(200) for p in exchange(i, 1, 2 + i % 10, PERF, 0x12, i, latency(i))]
        )

    assert [suspects(each) for each in findings(polls(lambda i: 0.1 if i % 10 == 4 else 1e-4))] == [
        [6]
    ]
    assert kinds(polls(lambda i: 0.9 if i == 4 else 1e-4)) == []
    assert [(each["kind"], each["suspects"]) for each in findings(polls(lambda _: 0.1))] == [
        ("slow_responder", [])
    ]


def test_failed_sends_and_registrations(file):
    record(file, UMAD_USER, "fates")
    assert sorted(kinds(file)) == ["registration_failure", "registration_failure", "send_failure"]
    record(file, UMAD_USER, "flood", "5", options=["-f"])
    assert kinds(file) == []


def test_a_reply_that_is_not_sent_is_no_failed_request(tmp_path):
    """Only a real kernel refuses a reply."""
    line = (
        AT + "osm_vendor_send: ERR 5430: Send p_madw = 0x1 of size 256, Class {:#x}, Method {:#x}, "
    )
    line += "Attr 0x20, TID 0xf0000a33d failed -5 (Invalid argument)\n"
    for kind, method, expected in [
        (DIRECTED, 0x81, "reply_not_sent"),
        (SA, 0x92, "reply_not_sent"),
        (DIRECTED, 1, "send_failure"),
    ]:
        (tmp_path / "log").write_text(line.format(kind, method))
        (found,) = findings(tmp_path / "log")
        assert found["kind"] == expected and "Invalid argument" in found["summary"]


def test_cm_failure(capture):
    request = connection(0, 2, 3, 0x10, 100, at={32: be(0x01061C06, 8)})
    assert (
        kinds(capture([request, connection(1, 3, 2, 0x13, 7, 100)]))
        == kinds(capture([request]))
        == []
    )
    (found,) = findings(capture([request, connection(1, 3, 2, 0x12, 0, 100, {34: be(28, 2)})]))
    assert (found["kind"], suspects(found)) == ("cm_failure", [3])
    assert "TCP port 7174: the application refused" in found["summary"]
