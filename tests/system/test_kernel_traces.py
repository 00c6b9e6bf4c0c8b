# SPDX-License-Identifier: BSD-2-Clause
"""Traces of real kernels, in each form that people have them in."""

import lzma
import os
import re
import subprocess

import pytest

from harness import MADTRACE, ROOT, findings, info, madtrace, report, show

TRACES = ROOT / "tests/fixtures/kernel"

# Attribute, outcome and retries of each transaction; then the packets that tcpdump saw.
TRUTH = {
    "cm": (
        [("REQ", "answered", 0), ("RTU", "one_way", 0), ("DREQ", "answered", 0)]
        + [("REQ", "rejected", 0)],
        7,
    ),
    "noanswer": ([("REQ", "timed_out", 15)], 16),
    "umad": (
        [
            ("PortCounters", "answered", 0),
            ("PortCounters", "answered", 2),
            ("PortCounters", "timed_out", 3),
            ("PortCounters", "error_status", 0),
            ("PortCounters", "error_status", 0),
            ("PortCounters", "timed_out", 0),
            ("PortCounters", "cancelled", 0),
            ("PortCounters", "send_failed", 0),
            ("PathRecord", "answered", 0),
            ("NodeInfo", "timed_out", 0),
        ],
        26,
    ),
    "ipv4": ([("PortCounters", "timed_out", 1)], 4),
    "burst": ([("PortCounters", "cancelled", 1)] * 140, 280),
    # tcpdump could not see the send that failed.
    "fail": ([("PortCounters", "send_failed", 1), ("PortCounters", "timed_out", 2)], 4 + 1),
}
FILES = sorted(path.name for path in TRACES.glob("*.*.*") if "pcap" not in path.name)


def text_of(name):
    return lzma.decompress((TRACES / f"{name}.txt.xz").read_bytes()).decode()


def outline(*files):
    return [(each["attribute"], each["outcome"], each["retries"]) for each in show(*files)]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "trace.txt"
        path.write_bytes(text.encode())
        return path

    return save


def without(text, *patterns):
    lines = text.splitlines(keepends=True)
    return "".join(line for line in lines if not any(re.search(p, line) for p in patterns))


def steps(transaction):
    return [step["step"] for step in transaction["life"]]


@pytest.mark.parametrize("name", FILES)
def test_each_form_gives_the_truth(name, tmp_path):
    transactions, packets = TRUTH[name.split(".")[0]]
    data = (TRACES / name).read_bytes()
    plain = tmp_path / "plain"
    plain.write_bytes(lzma.decompress(data) if name.endswith(".xz") else data)
    for file in (TRACES / name, plain):
        assert outline(file) == transactions
        assert (report(file)["mads"], report(file)["lost_records"]) == (packets, 0)


def test_every_scene_and_form_is_there():
    assert {name.split(".")[0] for name in FILES} == set(TRUTH)
    forms = {name.split(".")[1] for name in FILES}
    assert forms == {"v6", "v7", "tracefs", "report", "report-raw", "perf"}


@pytest.mark.parametrize("form", ["tracefs.txt.xz", "report.txt.xz", "v7.dat"])
def test_the_life_of_a_request(form):
    found = show(TRACES / f"umad.{form}", "-v")
    retried = found[1]
    assert (retried["program"], retried["pid"], retried["qp"]) == ("madgen", 223, 1)
    assert (retried["device"], retried["port"], retried["kernel_agent"]) == ("#0", 1, 5)
    assert (retried["written_tid"], retried["tid"]) == ("0xdeadbeef0000a002", "0x000000050000a002")
    assert retried["peer"]["gid"] == "fe80::ff:fe00:2"
    assert [s["retries_left"] for s in retried["life"] if s["step"] == "sent"] == [3, 2, 1]
    assert steps(retried)[0] == "written" and steps(retried)[-1] == "read"
    assert [each["status"] for each in found[3:5]] == [0x1C, 0x0C]
    assert found[5]["late_reply"]
    assert steps(found[6])[-1] == "unregistered"
    subjects = [step.get("of") for step in found[8]["life"]]
    assert (subjects.count("RMPP segment"), subjects.count("RMPP acknowledgement")) == (4, 2)


def test_a_queued_send_and_a_failed_one():
    queued = [
        each for each in show(TRACES / "burst.v7.dat", "-v") if "sent_from_queue" in steps(each)
    ]
    assert len(queued) == 12
    text = madtrace("show", "-v", TRACES / "fail.v7.dat").stdout
    assert "send completed in error: local QP operation error (2)" in text
    assert (
        "local QP operation" in findings(TRACES / "fail.v7.dat", kind="send_failure")[0]["summary"]
    )


@pytest.mark.parametrize("form", ["tracefs.txt.xz", "report.txt.xz", "v7.dat"])
def test_a_refusal_names_the_whole_connection(form):
    expected = {
        "source": "192.0.2.1:37649",
        "destination": "192.0.2.2:7002",
        "service_id": "0x0000000001061b5a",
        "service": "RDMA-CM TCP port 7002",
    }
    reason = "invalid service ID: nothing listens there"
    *earlier, refused = show(TRACES / f"cm.{form}")
    assert (refused["connection"], refused["error"]) == (expected, reason)
    assert {each["connection"]["destination"] for each in earlier} == {"192.0.2.2:7001"}
    (finding,) = findings(TRACES / f"cm.{form}")
    assert finding["connection"] == expected | {"device": "#0", "port": 1, "reason": reason}
    assert "from 192.0.2.1:37649 to 192.0.2.2:7002 on #0/1" in finding["summary"]


def test_the_route_is_shown_and_its_key_is_masked():
    for form in ("tracefs.txt.xz", "v7.dat"):
        assert show(TRACES / f"umad.{form}")[-1]["peer"]["route"] == "0,1"
    assert "route" not in show(TRACES / "umad.report.txt.xz")[-1]["peer"]
    for name in (name for name in FILES if name.startswith("umad")):
        assert "1122334455667788" in madtrace("show", "-v", "--keep-keys", TRACES / name).stdout
        for command in (["show", "-v"], ["show", "-v", "--json"], ["log"]):
            assert "1122334455667788" not in madtrace(*command, TRACES / name).stdout


def test_outcomes_are_inferred_from_ib_mad_alone(saved):
    bare = without(text_of("umad.tracefs"), " ib_umad_")
    # With no HZ, a late reply cannot be told from a slow one; the last request has no end.
    expected = [each for each in TRUTH["umad"][0] if each[1] != "send_failed"]
    expected[5] = ("PortCounters", "answered", 0)
    expected[-1] = ("NodeInfo", "unknown", 0)
    assert outline(saved(bare)) == expected
    assert outline(saved(without(text_of("ipv4.tracefs"), " ib_umad_")))[0][1] == "unknown"


def test_outcomes_from_ib_umad_alone(saved):
    found = show(saved(without(text_of("umad.tracefs"), " ib_mad_")))
    outcomes = [each["outcome"] for each in found if each["direction"] == "out"]
    assert outcomes[:6] == [outcome for _, outcome, _ in TRUTH["umad"][0][:6]]


def test_no_time_out_is_guessed(saved):
    lines = without(text_of("umad.tracefs"), "read_send").splitlines(keepends=True)
    assert outline(saved("".join(lines)))[2][1] == "timed_out"
    last = max(i for i, line in enumerate(lines) if "send_done_handler" in line and "a003" in line)
    assert outline(saved("".join(lines[: last + 1])))[2][1] == "unknown"
    for notice in ("CPU:0 [LOST 12 EVENTS]\n", "CPU:0 [12 EVENTS DROPPED]\n"):
        file = saved("".join([*lines[: last + 1], notice, *lines[last + 1 :]]))
        assert (outline(file)[2][1], report(file)["lost_records"]) == ("unknown", 12)


def test_a_trace_that_begins_late_counts_earlier_retries(saved):
    lines = text_of("noanswer.tracefs").splitlines(keepends=True)
    start = next(i for i, line in enumerate(lines) if " 4/15 " in line)
    assert outline(saved("".join(lines[start:])))[0][2] == 15


def test_retries_that_stop_early_were_cancelled(saved):
    text = without(text_of("noanswer.tracefs"), r" ([0-9])/15 ", "UNREACHABLE")
    heard = next(line for line in text_of("cm.tracefs").splitlines(True) if "recv_done_h" in line)
    assert outline(saved(heard + text))[-1] == ("REQ", "cancelled", 5)


def test_lids_old_fields_and_other_events(saved):
    text = text_of("umad.tracefs").replace("dlid 0x00000000", "dlid 0x05000000")
    text = text.replace(" sl 0 rpqn", " sl 0 pkey 0xffff rpqn").replace(
        "slid 0x00000000", "slid 0x00000005"
    )
    text = text.replace("lid 0x1234", "lid 0x0005")
    assert show(saved(text))[0]["peer"]["lid"] == 5
    assert outline(saved(text)) == TRUTH["umad"][0]
    flushed = re.sub(r"(.*)ib_send_mad(.*0x50000a001; 3.*\n)", r"\g<0>\1error_handler\2", text)
    first = show(saved(flushed), "-v")[0]
    assert (first["retries"], steps(first)[1:3]) == (0, ["sent", "sent_after_flush"])


@pytest.mark.parametrize("kind", ["ib", "opa"])
def test_routes_in_both_directions(saved, kind):
    lines = [
        line for line in text_of("umad.tracefs").splitlines() if "a009" in line or "smi" in line
    ]
    write, route, send = lines[:3]
    arrival = next(line for line in text_of("umad.tracefs").splitlines() if "recv_done_h" in line)
    arrival = arrival.replace("42.339125", "45.930000").replace("1:1 QP1", "0:1 QP1")
    arrival = arrival.replace("class 0x04", "class 0x81").replace("method 0x01", "method 0x81")
    arrival = arrival.replace("a001", "a009").replace("attr_id 0x0012", "attr_id 0x0011")
    back = (
        arrival.partition("ib_mad_")[0] + f"ib_mad_handle_{kind}_smi:" + route.partition("smi:")[2]
    )
    text = "\n".join([write, route.replace("_ib_smi", f"_{kind}_smi"), send, arrival, back, ""])
    if kind == "opa":
        text = re.sub(r"base_ver 0x0?1", "base_ver 0x80", text)
    (found,) = show(saved(text), "-v")
    assert steps(found) == ["written", "routed", "sent", "arrived", "routed"]
    assert (found["outcome"], "route" in found["peer"]) == ("answered", kind == "ib")


@pytest.mark.parametrize("version, label", [("0x80", "OPA"), ("0x02", "BaseVersion 2")])
def test_only_its_own_base_version_is_called_omni_path(saved, version, label):
    text = re.sub(r"base_ver 0x0?1", f"base_ver {version}", text_of("umad.tracefs"))
    shown = madtrace("show", saved(text)).stdout
    assert set(re.findall(r"(OPA|BaseVersion \d+) Perf", shown)) == {label}


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "banner": lambda text: "\ufeff$ cat trace: at 12:00\n" + text,
    "tabs": lambda text: re.sub(" +", "\t", text),
    "squeezed": lambda text: re.sub(" +", " ", text),
    "upper": str.upper,
    "lower": str.lower,
    "tgid": lambda text: text.replace(" [000]", " (    223) [000]"),
    "nanoseconds": lambda text: re.sub(r"(\.\d{6}):", r"\g<1>123:", text),
    "odd name": lambda text: text.replace("madgen", "a: [b] 1.5"),
}


@pytest.mark.parametrize("form", ["tracefs", "report", "perf"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_as_people_save_it(saved, form, way):
    file = saved(SAVED_AS[way](text_of(f"umad.{form}")))
    assert outline(file) == TRUTH["umad"][0]
    assert show(file)[0]["peer"]["gid"] == "fe80::ff:fe00:2"


def test_a_cut_line_is_reported_and_the_rest_is_read(saved):
    lines = text_of("umad.tracefs").splitlines()
    lines[16] = lines[16][:150]
    file = saved("\n".join(lines))
    assert "line 17: truncated or malformed" in madtrace("show", file).stderr
    assert outline(file)[1:] == TRUTH["umad"][0][1:]


def test_a_damaged_trace_dat(tmp_path):
    data = lzma.decompress((TRACES / "umad.v6.dat.xz").read_bytes())
    file = tmp_path / "cut.dat"
    file.write_bytes(data[:5000])
    assert "cut short or damaged" in madtrace("report", file, status=1).stderr


@pytest.mark.parametrize("name", ["umad.v7.dat", "umad.report.txt.xz"])
def test_from_a_pipe(name):
    data = (TRACES / name).read_bytes()
    done = subprocess.run([MADTRACE, "show", "-"], input=data, capture_output=True, check=True)
    assert len(done.stdout.splitlines()) == len(TRUTH["umad"][0])


def test_a_compressed_trace_dat_is_copied_to_tmpdir(tmp_path):
    file = TRACES / "umad.v6.dat.xz"
    madtrace("report", file, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert not list(tmp_path.iterdir())
    done = madtrace("report", file, env=os.environ | {"TMPDIR": f"{tmp_path}/absent"}, status=1)
    assert f"cannot copy it to {tmp_path}/absent" in done.stderr


@pytest.mark.parametrize("scene", ["cm", "umad"])
def test_a_trace_and_a_capture_are_joined(scene):
    files = (TRACES / f"{scene}.pcap", TRACES / f"{scene}.v7.dat")
    assert sorted(outline(*files)) == sorted(TRUTH[scene][0])
    first = show(*files, "-v")[0]
    assert first["life"] and first["request"]["records"]


def test_what_is_missing_is_said():
    file = TRACES / "cm.v7.dat"
    assert info(file)["kind"] == "trace"
    assert any("Payloads are missing" in caveat for caveat in report(file)["caveats"])
