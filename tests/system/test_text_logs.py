# SPDX-License-Identifier: BSD-2-Clause
"""OpenSM's own logs, the diagnostic tools' errors, and the files that describe a fabric."""

import gzip
import os
import re
import shutil

import pytest

from harness import (
    DATA,
    ROOT,
    findings,
    info,
    kinds,
    madtrace,
    needs_data,
    record_command,
    report,
    show,
    suspects,
)
from sim.fabric import Fabric
from sim.topology import fat_tree

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "spaces": lambda text: text.expandtabs(),
    "upper": str.upper,
    "lower": str.lower,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "banner": lambda text: (
        "\ufeff=~=~= PuTTY log =~=~=\n[root@sm ~]# cat file\n" + text + "[root@sm ~]# "
    ),
    "indented": lambda text: re.sub("(?m)^", "    ", text),
}
LOGS = DATA / "opensm-log"
AT = "Mar 11 19:32:26 717944 [EC430700] 0x01 -> "


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    """A healthy fabric's three topologies, then a default log and a recording with S0 lossy."""
    folder = tmp_path_factory.mktemp("incident")
    with Fabric(fat_tree(16, 16)) as fabric:
        fabric.run(fabric.opensm("-o"))
        shutil.copy(fabric.dir / "opensm-subnet.lst", folder / "lst")
        (folder / "full").write_text(fabric.run(["ibnetdiscover"], host="H77").stdout)
        (folder / "ports").write_text(fabric.run(["ibnetdiscover", "-p"]).stdout)
        fabric.log.unlink()
        fabric.drop("S0", 10)
        fabric.run(record_command(folder / "mtr", fabric.opensm("-o")))
        shutil.copy(fabric.log, folder / "log")
        (folder / "tools").write_text(
            "".join(fabric.run(["ibnetdiscover"], check=False).stderr for _ in range(3))
        )
    return folder


def essence(listed):
    return sorted(
        (
            int(t["tid"], 16) & 0xFFFFFFFF,
            t["attribute"],
            t["modifier"],
            t["outcome"],
            t["peer"].get("route"),
        )
        for t in listed
    )


def test_a_default_log_has_the_recordings_time_outs(incident):
    assert (
        essence(show(incident / "log"))
        == essence(show(incident / "mtr", "--outcome", "timed_out"))
        != []
    )
    assert "no successes" in report(incident / "log")["caveats"][0]
    assert (
        report(incident / "log", incident / "mtr")["outcomes"]
        == report(incident / "mtr")["outcomes"]
    )


@pytest.mark.parametrize("form", ["full", "ports", "lst"])
def test_a_topology_locates_the_switch(incident, form):
    lossy = findings(incident / "log", "--topology", incident / form, kind="lossy_element")
    assert len(lossy) == 1 and "S0" in suspects(lossy[0]) and len(lossy[0]["suspects"]) <= 3


def test_an_unlucky_leaf_behind_the_switch_is_no_second_fault():
    """A log of the same incident, in which 23 of the 115 time-outs happened to cross L2."""
    saved = ROOT / "tests/fixtures"
    (lossy,) = findings(
        saved / "uneven-sweep.log.gz",
        "--topology",
        saved / "uneven-sweep.topology.gz",
        kind="lossy_element",
    )
    assert "S0" in suspects(lossy)


def test_without_a_topology_the_report_asks_for_one(incident):
    found = report(incident / "log")
    assert any("--topology" in caveat for caveat in found["caveats"])
    assert all("route 0,1,9," in each["summary"] for each in found["findings"])


def test_the_tools_errors(incident):
    listed = show(incident / "tools", "--topology", incident / "full", "--origin", "H0")
    assert len(listed) == (incident / "tools").read_text().count("bad status 110") > 0
    assert all(
        "S0" in [t["peer"]["name"], *(hop["name"] for hop in t["peer"]["hops"])] for t in listed
    )
    assert "start at H77" in str(
        report(incident / "tools", "--topology", incident / "full")["caveats"]
    )
    assert (
        "exactly one node"
        in madtrace("show", incident / "tools", "--origin", "H0", status=1).stderr
    )


@pytest.mark.parametrize("how", SAVED_AS)
def test_files_as_people_save_them(incident, tmp_path, how):
    for name in ("log", "tools", "full", "ports", "lst"):
        (tmp_path / name).write_text(SAVED_AS[how]((incident / name).read_text()), newline="")
    for form in ("full", "ports", "lst"):
        for name in ("log", "tools"):
            clean, saved = (
                madtrace("show", at / name, "--topology", at / form) for at in (incident, tmp_path)
            )
            assert (saved.stdout.lower(), saved.stderr) == (clean.stdout.lower(), "")


def test_files_that_are_wrong(incident, tmp_path):
    def complaint(*arguments):
        return madtrace("report", *arguments, status=1).stderr

    log, bad = incident / "log", tmp_path / "bad"
    assert "give it with --topology" in complaint(incident / "full")
    assert "not a topology" in complaint(log, "--topology", log)
    assert "not a map of node names" in complaint(log, "--node-name-map", incident / "full")
    bad.write_text(log.read_text(), encoding="utf-16")
    assert "UTF-16" in complaint(bad) and "UTF-16" in complaint(log, "--topology", bad)
    for form in ("full", "ports", "lst"):
        lines = (incident / form).read_text().splitlines()
        number = next(i for i, line in enumerate(lines) if i > 12 and "4x" in line)
        lines[number] = lines[number][:15]
        bad.write_text("\n".join(lines))
        assert f"bad: line {number + 1}: truncated" in complaint(log, "--topology", bad)


def test_a_damaged_log_is_read_on(incident, tmp_path):
    lines = (incident / "log").read_text().splitlines(keepends=True)
    lines[3:3] = [
        "Mar 11 19:32:2\n",
        AT + "log_send_error: ERR 5411: DR SMP Send completed with error (IB_\n",
    ]
    (tmp_path / "log").write_text("".join(lines))
    assert (
        "line 4: truncated or malformed, and skipped (2 in all)"
        in madtrace("show", tmp_path / "log").stderr
    )
    assert essence(show(tmp_path / "log")) == essence(show(incident / "log"))
    (tmp_path / "gz").write_bytes(gzip.compress((incident / "log").read_bytes() * 20)[:-200])
    assert "what came before that was read" in madtrace("show", tmp_path / "gz").stderr


def test_a_node_name_map(incident, tmp_path):
    (tmp_path / "map").write_text('# names\r\n\r\n0x0000000000200001\t"rack 7 spine" # S0\r\n')
    for inputs in ([incident / "mtr"], [incident / "log", "--topology", incident / "lst"]):
        assert "rack 7 spine" in suspects(findings(*inputs, "--node-name-map", tmp_path / "map")[0])


@pytest.mark.parametrize("level", ["0x07", "0x23", "0xff"])
def test_a_log_at_any_level(fabric, file, level):
    fabric.console('Error "S2" 70 22')
    options = fabric.opensm("-o", "-D", level)
    fabric.run(record_command(file, options, "--keep-text-log"))
    recorded = show(file, *["--outcome", "timed_out"] * (level == "0x07"))
    assert essence(show(fabric.log)) == essence(recorded)
    if level != "0x07":
        assert [suspects(each) for each in findings(fabric.log)] == [["S2"]]
    assert madtrace("log", fabric.log, "--keep-keys").stdout == fabric.log.read_text()
    assert (
        madtrace("log", fabric.log, "--level", "error").stdout.count("ERR 5411")
        == report(file)["lost"]
    )


def test_no_output_has_a_key_from_a_full_log(fabric):
    key = "1122334455667788"
    (fabric.dir / "conf").write_text(f"m_key 0x{key}\nsm_key 0x{key}\n")
    fabric.run(
        ["opensm", "-F", "conf", "-P", "/dev/null/none", "-f", fabric.log, "-o", "-D", "0xff"]
    )
    assert key in fabric.log.read_text() and "11 22 33 44" in fabric.log.read_text()
    for command in (["log"], ["show", "-v"], ["export", "--format", "csv", "-v", "-o", "-"]):
        assert key not in madtrace(*command, fabric.log).stdout.replace(" ", "")
    packets = madtrace("export", "--format", "pcap", "-o", "-", fabric.log).stdout
    assert len(packets) > 100_000 and "\x11\x22\x33\x44\x55\x66\x77" not in packets


def test_keys_in_a_log_are_masked(tmp_path):
    (tmp_path / "log").write_text(AT + "Reporting Security Notice, M_Key 0x1122334455667788\n")
    assert re.search("M_Key 0x(?!11223344)[0-9a-f]{16}", madtrace("log", tmp_path / "log").stdout)


def test_years_come_from_the_files_own_time(tmp_path):
    log = tmp_path / "log"
    log.write_text(
        "".join(f"{day} 000001 [1] 0x02 -> x\n" for day in ("Dec 31 23:59:59", "Jan 01 00:00:01"))
    )
    os.utime(log, (1_610_000_000, 1_610_000_000))
    summary = madtrace("info", "--json", log, env=os.environ | {"TZ": "UTC"}).stdout
    assert '"start":"2020-12-31T23:59:59' in summary and '"end":"2021-01-01T00:00:01' in summary


@needs_data
def test_the_incident_of_2021_is_no_wrong_key(tmp_path):
    master = LOGS / "upstream-master-sminfo-timeouts.log"
    standbys = sorted(LOGS.glob("*standby*"))
    (tmp_path / "east").write_text(master.read_text().replace(" 19:", " 22:"))
    assert kinds(master) == []
    for first in (master, tmp_path / "east"):
        found = findings(first, *standbys)
        assert [each["kind"] for each in found] == ["reply_not_sent"] * 2
        assert {each["suspects"][0]["guid"] for each in found} == {
            "0xe41d2d0300e0bae1",
            "0xe41d2d0300e0bae2",
        }
        for tid in ("0x11f51", "0x11f8d", "0x11f8e", "0x11f99"):
            (only,) = show(first, *standbys, "--tid", tid)
            assert only["outcome"] == "timed_out" and only["reached_peer"]


@needs_data
def test_real_logs_and_topologies():
    old = LOGS / "upstream-3.3.2-1000-nodes-excerpt.log"
    assert kinds(old) == ["join_failure"] and show(old)[-1]["peer"]["route"] == "0,1,1,22,11"
    assert kinds(LOGS / "mlnx-5.7-excerpt.log") == ["send_failure", "registration_failure"]
    assert (
        kinds(LOGS / "mlnx-5.21-startup-excerpt.log") == []
        and info(LOGS / "mlnx-5.7-excerpt.log")["malformed"] == 1
    )
    for name, switch in (("hdr-400sw-putty", "MF0;sat11-0101-0902-01ib0"), ("p-avakas", "QLogic")):
        topology = DATA / f"topology/ibnetdiscover-{name}.txt"
        first = show(LOGS / "diags-stderr-lines.txt", "--topology", topology)[0]
        assert first["peer"]["hops"][1]["name"].startswith(switch)
