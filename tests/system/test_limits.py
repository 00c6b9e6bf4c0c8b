# SPDX-License-Identifier: BSD-2-Clause
"""Inputs at the limits and past them, under a cap on memory and time."""

import json
import resource
import struct
import subprocess

import pytest

from harness import MADTRACE, ROOT, record_command, run, suspects
from packets import PERF, SA, SMP, Packet, be, exchange, mad, trap, write_capture

# ASan cannot start under the cap.
pytestmark = pytest.mark.unsanitized

LOG_LINE = (ROOT / "tests/fixtures/v1-opensm.log").read_bytes().splitlines(keepends=True)[0]
TRACE_LINE = b"a-1 [000] 1.000000: ib_mad_unregister_agent: 0:1 mad agent : hi_tid 0x5 class 0x4\n"


ALL_LIDS = 48 * 1024


def cap(mib=400):
    resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, mib << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def capped_report(*files):
    return json.loads(run(MADTRACE, "report", "--json", *files, preexec_fn=cap).stdout)


def for_each_lid(path, packets, lids):
    """A capture of the packets once for each LID, which takes the place of 0xbeef."""
    data = write_capture(path, packets, link="infiniband", snap=28 + 128).read_bytes()
    with path.open("wb") as file:
        file.write(data[:24])
        file.writelines(data[24:].replace(b"\xbe\xef", be(lid, 2)) for lid in lids)
    return path


def forwarding_tables(path, switches):
    """Each has a block in every 1,024 LIDs, and so takes as much memory as a whole table."""
    packets = []
    for block in range(0, ALL_LIDS // 64, 16):
        packets += exchange(0, 999, 0xBEEF, SMP, 0x19, block, 0, at={20: be(block, 4)})
    return for_each_lid(path, packets, range(1000, 1000 + switches))


def fed(script, *command):
    """madtrace, reading what a shell command writes."""
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as feeder:
        return run(MADTRACE, *command, "-", stdin=feeder.stdout, preexec_fn=cap, status=None)


@pytest.mark.parametrize("start", [b"", LOG_LINE, TRACE_LINE], ids=["nothing", "log", "trace"])
def test_an_endless_line(tmp_path, start):
    (tmp_path / "start").write_bytes(start)
    done = fed(f"cat {tmp_path}/start; tr '\\0' x </dev/zero", "report")
    assert done.returncode == 1
    assert ("longer than 64 MiB" if start else "not a kind of file") in done.stderr


def test_an_endless_topology(sweep):
    done = fed("cat /dev/zero", "report", sweep, "--topology")
    assert done.returncode == 1 and "-:" in done.stderr


@pytest.mark.parametrize(
    "start", [LOG_LINE, b"\x89MTR\r\n\x1a\n\1\0\x10\0\0\0\0\0"], ids=["log", "mtr"]
)
def test_a_decompression_bomb(tmp_path, start):
    """Frames of 16 MiB each, without end."""
    filler = b"\n" * (16 << 20)
    for name, data in (("start", start), ("more", filler)):
        (tmp_path / name).write_bytes(data)
        run("zstd", "-q", tmp_path / name)
    done = fed(f"cd {tmp_path}; cat start.zst; while cat more.zst; do :; done", "report")
    assert done.returncode == 1 and "expands more than 1,000 times" in done.stderr


def test_ten_million_unanswered_requests(tmp_path):
    requests = [Packet(0, 1, 2 + n % 48000, mad(PERF, 1, 0x12, n)) for n in range(100_000)]
    file = write_capture(tmp_path / "some.pcap", requests, link="infiniband", snap=52)
    done = fed(f"cat {file}; for _ in $(seq 99); do tail -c +25 {file}; done", "report", "--json")
    assert json.loads(done.stdout)["outcomes"]["unknown"] == 10_000_000


def test_a_huge_rmpp_length(tmp_path):
    def segment(number):
        rmpp = bytes([1, 1, 1 | 2 * (number == 1), 0]) + be(number, 4) + b"\xff" * 4
        return Packet(number * 1e-6, 1, 2, mad(SA, 0x92, 0x35, at={24: rmpp, 44: be(8, 2)}))

    file = write_capture(tmp_path / "huge.pcap", [segment(n) for n in range(1, 200_000)])
    done = run(MADTRACE, "report", "--json", file, preexec_fn=cap)
    assert "1 RMPP transfers lack segments" in done.stderr
    assert json.loads(done.stdout)["outcomes"]["unknown"] == 1


def test_more_nodes_than_any_fabric_has(tmp_path):
    file = write_capture(tmp_path / "one.pcap", [Packet(0, 1, 2, mad(PERF, 1, 0x12))], link="ipv6")
    header, packet = file.read_bytes()[:24], file.read_bytes()[24:]
    at = 16 + 14 + 36
    many = (packet[:at] + struct.pack(">I", n) + packet[at + 4 :] for n in range(400_000))
    file.write_bytes(header + b"".join(many))
    assert (
        "more than 200,000 nodes" in run(MADTRACE, "report", file, preexec_fn=cap, status=1).stderr
    )


def test_the_forwarding_tables_of_a_full_subnet_are_kept(fabric, file, tmp_path):
    """The tables that place the loss come after those of 5,000 other switches."""
    others, swept = forwarding_tables(tmp_path / "others.pcap", 5000), tmp_path / "sm.mtr"
    fabric.run(record_command(swept, fabric.opensm("-o")))
    fabric.drop("S4", 30)
    queries = "for _ in 1 2 3; do for lid in $(seq 1 48); do perfquery $lid 1; done; done"
    fabric.run(record_command(file, ["sh", "-c", queries]), check=False)
    (finding,) = capped_report(others, swept, file)["findings"]
    assert finding["kind"] == "lossy_element" and "S4" in suspects(finding)


def test_more_forwarding_tables_than_any_fabric_has(tmp_path):
    file = forwarding_tables(tmp_path / "tables.pcap", 22_000)
    done = run(MADTRACE, "report", file, preexec_fn=lambda: cap(1300), status=1)
    file.unlink()
    assert "more than 1 GiB of forwarding tables" in done.stderr


@pytest.mark.parametrize(("numbers", "left_out"), [(8, 0), (9, 9 * 48_000 - 400_000)])
def test_different_traps_from_every_node(tmp_path, numbers, left_out):
    """A storm that comes last is found, or the report says what it has left out."""
    kinds = [packet for n in range(numbers) for packet in trap(n / 1000, 0xBEEF, 300 + n)]
    storm = [packet for n in range(20) for packet in trap(1 + n, 7, 128)]
    report = capped_report(
        for_each_lid(tmp_path / "kinds.pcap", kinds, range(100, 48_100)),
        write_capture(tmp_path / "storm.pcap", storm),
    )
    caveats = [each for each in report["caveats"] if "leave out" in each]
    if left_out:
        assert f"leave out {left_out + 20} traps" in caveats[0]
    else:
        assert not caveats and [suspects(each) for each in report["findings"]] == [[7]]


def test_every_node_has_another_m_key(tmp_path):
    packets = exchange(0, 1, 0xBEEF, SMP, 0x15, 0xBEEF, None) + trap(0, 0xBEEF, 256)
    file = for_each_lid(tmp_path / "keys.pcap", packets, range(100, 48_100))
    found = capped_report(file)["findings"]
    assert [each["kind"] for each in found] == ["key_mismatch"] * 48_000
