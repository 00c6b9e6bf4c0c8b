# SPDX-License-Identifier: BSD-2-Clause
"""`madtrace export`, and the programs that take its files."""

import csv
import json
import shutil
from collections import Counter

import pytest

from harness import TRACED, findings, madtrace, record, report, run, show, suspects
from packets import SMP, exchange, write_capture

DUCKDB = shutil.which("duckdb")


def export(tmp_path, form, *arguments):
    madtrace("export", *arguments, "--format", form, "-f", "-o", tmp_path / f"out.{form}")
    return tmp_path / f"out.{form}"


def test_a_pcap_tells_the_same_story(sweep, tmp_path):
    def story(file):
        return [
            (t["time"], t["attribute"], t["latency_ns"], t["peer"]["name"], t.get("reply"))
            for t in show("-v", "--keep-keys", file)
        ]

    pcap = export(tmp_path, "pcap", sweep)
    assert story(pcap) == story(sweep) and pcap.stat().st_mode & 0o777 == 0o600
    assert (
        len(run("tshark", "-n", "-r", pcap, "-Y", "infiniband.mad").stdout.splitlines())
        == report(sweep)["mads"]
    )
    assert len(show(export(tmp_path, "pcap", sweep, "--attribute", "NodeInfo"))) == len(
        show(sweep, "--attribute", "NodeInfo")
    )


def test_a_capture_locates_a_lossy_switch(tmp_path):
    packets = []
    for i in range(2000):
        lid = 2 + i % 10
        packets += exchange(
            i / 100, 1, lid, SMP, 0x15, i, None if lid == 7 and i % 7 == 0 else 1e-4
        )
    (found,) = findings(write_capture(tmp_path / "pcap", packets))
    assert (found["kind"], suspects(found)) == ("lossy_element", [7])


def test_perfetto_has_transactions_and_scopes(sweep, tmp_path, file):
    events = json.loads(export(tmp_path, "perfetto", sweep).read_text())["traceEvents"]
    phases = Counter(event["ph"] for event in events)
    assert phases["b"] == phases["e"] == report(sweep)["transactions"]
    assert phases["B"] == madtrace("log", sweep).stdout.count(": [\n") > 1000
    open_scopes = Counter()
    for event in events:
        open_scopes[event.get("tid")] += {"B": 1, "E": -1}.get(event["ph"], 0)
        assert open_scopes[event.get("tid")] >= 0
    assert any(event["name"] == "Subn P_KeyTable (timed_out)" for event in events)

    record(file, TRACED.parent.parent / "examples/storage_client")
    events = json.loads(export(tmp_path, "perfetto", file).read_text())["traceEvents"]
    assert [e["ph"] for e in events if e["name"] == "write_block"] == ["B", "E"] * 120


def hostile_capture(path):
    names = [b"=cmd|' /c calc'!A0", b'a,"b"\nc', b" @SUM(1)", b"-1+2", b"\xff\t"]
    packets = [
        p
        for i, name in enumerate(names)
        for p in exchange(i, 1, 2 + i, SMP, 0x10, 2**64 - 1 - i, at={64: name})
    ]
    return write_capture(path, packets)


def test_csv_is_safe_in_a_spreadsheet(tmp_path):
    with export(tmp_path, "csv", hostile_capture(tmp_path / "pcap"), "-v").open(newline="") as text:
        rows = list(csv.DictReader(text))
    assert [row["peer_name"] for row in rows] == [
        "'=cmd|' /c calc'!A0",
        'a,"b"\\x0ac',
        "' @SUM(1)",
        "'-1+2",
        "\\xff\\x09",
    ]
    assert json.loads(rows[1]["reply"])["records"] == [{"NodeString": 'a,"b"\nc'}]


@pytest.mark.skipif(not DUCKDB, reason="duckdb is not on PATH")
def test_duckdb_loads_the_csv(sweep, tmp_path):
    table = export(tmp_path, "csv", sweep, hostile_capture(tmp_path / "pcap"), "-v")
    query = f"select outcome, count(*) n, typeof(max(time)) t from '{table}' group by 1"
    rows = json.loads(run(DUCKDB, "-json", "-c", query).stdout)
    counted = report(sweep, tmp_path / "pcap")["outcomes"]
    assert {row["outcome"]: row["n"] for row in rows} == {key: n for key, n in counted.items() if n}
    assert rows[0]["t"].startswith("TIMESTAMP")


def test_nothing_is_overwritten_unasked(sweep, tmp_path):
    out = export(tmp_path, "csv", sweep)
    assert "--force" in madtrace("export", sweep, "--format", "csv", "-o", out, status=1).stderr
    assert (
        "one of the inputs"
        in madtrace("export", sweep, "--format", "csv", "-f", "-o", sweep, status=1).stderr
    )
    assert "not pcap" in madtrace("export", sweep, "--format", "xml", "-o", "-", status=2).stderr
    assert madtrace("export", sweep, "--format", "csv", "-o", "-").stdout == out.read_text()
    for form in ("pcap", "csv"):
        assert (
            "No space"
            in madtrace("export", sweep, "--format", form, "-o", "/dev/full", status=1).stderr
        )
