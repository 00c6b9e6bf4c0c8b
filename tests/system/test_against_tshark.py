# SPDX-License-Identifier: BSD-2-Clause
"""Our fields beside tshark's, by where they lie in the MAD. docs/decoding.md explains the rest."""

import random
import xml.etree.ElementTree as xml

import pytest

from harness import DATA, madtrace, needs_data, run, show
from packets import CM, PERF, SA, SMP, Packet, mad, write_capture

DECODED_BY_BOTH = {
    SMP: [0x11, 0x12, 0x14, 0x15, 0x19, 0x1A, 0x1B, 0x1C, 0x18, 0x20, 0x31],
    SA: [0x03, 0x11, 0x12, 0x14, 0x18, 0x20, 0x31, 0x35, 0x38, 0x39, 0x3A, 0xF3],
    PERF: [0x01, 0x12, 0x1D],
    CM: [0x10, 0x12, 0x13, 0x14, 0x15, 0x16],
}
# It reads these from the wrong bytes.
MISPLACED = {
    f"cm.req.{path}_{field}" for path in ("prim", "alt") for field in ("flowlabel", "pktrate")
}
# It splits these in another way.
SPLIT = {
    "smpdirected.smpstatus",
    "p_keytable.p_keybase",
    "cm.req.serviceid.dport",
    "cm.req.serviceid.protocol",
}


def values_in(ours):
    for value in ours.values() if isinstance(ours, dict) else ours:
        if isinstance(value, dict | list):
            yield from values_in(value)
        elif isinstance(value, int):
            yield value
        elif value.startswith("0x"):
            yield int(value, 16)


def their_numbers(packet):
    for field in packet.iterfind("proto[@name='infiniband']//field"):
        _, _, name = field.get("name").partition(".")
        layer, shown = name.partition(".")[0], field.get("show", "")
        is_skipped = layer in ("lrh", "grh", "bth", "deth", "mad", "invariant", "variant")
        is_skipped |= "reserved" in name
        if (
            not is_skipped
            and len(field) == 0
            and (shown.isdigit() and int(field.get("size")) > 1 or shown.startswith("0x"))
        ):
            yield name, int(shown, 0) if shown.startswith("0x") else int(shown)


def their_packets(file):
    return xml.fromstring(run("tshark", "-n", "-r", file, "-T", "pdml").stdout).findall("packet")


def differences(file):
    """tshark's fields whose value none of ours has. In random bytes, any misplaced one."""
    ours = {}
    for each in show("-v", "--keep-keys", file):
        for side in ("request", "reply"):
            if side in each:
                header = each[side]["header"]
                key = (int(header["TransactionID"], 16), header["Method"], header["AttributeID"])
                ours[key] = set(values_in(each[side]))
    unmatched, compared = set(), 0
    for packet in their_packets(file):
        header = [
            packet.find(f".//field[@name='infiniband.mad.{name}']")
            for name in ("transactionid", "method", "attributeid")
        ]
        key = None if None in header else tuple(int(field.get("show"), 0) for field in header)
        for name, value in their_numbers(packet) if key in ours else ():
            compared += 1
            unmatched |= set() if value in ours[key] else {name}
    return unmatched, compared


def test_generated_mads(tmp_path):
    chance = random.Random(4)
    packets = []
    for kind, attributes in DECODED_BY_BOTH.items():
        start = {SA: 56, CM: 24}.get(kind, 64)
        for attribute in attributes * 8:
            data = {start: chance.randbytes(64 if kind == SMP else 256 - start)}
            made = mad(kind, 3 if kind == CM else 0x81, attribute, len(packets), at=data)
            packets.append(Packet(len(packets), 2, 3, made))
    unmatched, compared = differences(write_capture(tmp_path / "random.pcap", packets))
    assert compared > 4000 and unmatched == MISPLACED


def test_an_exported_sweep(sweep, tmp_path):
    madtrace("export", sweep, "--format", "pcap", "-o", tmp_path / "sweep.pcap")
    unmatched, compared = differences(tmp_path / "sweep.pcap")
    assert compared > 40000 and unmatched <= MISPLACED | SPLIT
    assert not run("tshark", "-n", "-r", tmp_path / "sweep.pcap", "-Y", "_ws.malformed").stdout


@needs_data
@pytest.mark.parametrize("name", ["infiniband", "ibdump-cm-ib2", "roce2-cm-write"])
def test_real_mads(name):
    unmatched, compared = differences(DATA / f"pcap/{name}.pcap")
    assert compared > 50 and unmatched <= MISPLACED | SPLIT
