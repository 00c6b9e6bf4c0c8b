# SPDX-License-Identifier: BSD-2-Clause
"""MADs and captures, made byte by byte, for what the simulator cannot send."""

import socket
import struct
from dataclasses import dataclass, replace

SMP, SA, PERF, CM, DIRECTED = 0x01, 0x03, 0x04, 0x07, 0x81
START = 1_790_000_000


def mad(kind, method, attribute, tid=1, status=0, at=None, base=1, size=256, modifier=0):
    """`at` has further bytes, by offset."""
    data = bytearray(size)
    version = 2 if kind in (SA, CM) else 1
    struct.pack_into(
        ">4BHxxQHxxI", data, 0, base, kind, version, method, status, tid, attribute, modifier
    )
    for offset, part in (at or {}).items():
        data[offset : offset + len(part)] = part
    return bytes(data)


def be(value, size):
    return value.to_bytes(size, "big")


@dataclass
class Packet:
    time: float
    source: int
    target: int
    mad: bytes
    psn: int = 0
    qp: int | None = None
    opcode: int = 0x64

    def later(self, seconds):
        return replace(self, time=self.time + seconds)

    def transport(self):
        qp = int(self.mad[1] not in (SMP, DIRECTED)) if self.qp is None else self.qp
        qkey = 0x80010000 if qp == 1 else 0
        return (
            struct.pack(">BxHIIII", self.opcode, 0xFFFF, qp, self.psn, qkey, qp)
            + self.mad
            + bytes(4)
        )

    def ipv6(self, next_header, payload):
        ends = b"".join(b"\xfe\x80" + be(end, 14) for end in (self.source, self.target))
        return struct.pack(">IHBB", 6 << 28, len(payload), next_header, 64) + ends + payload

    def ipv4(self, options=b""):
        ends = b"".join(
            socket.inet_aton("192.0.2.0")[:3] + be(e, 1) for e in (self.source, self.target)
        )
        size = 20 + len(options)
        header = struct.pack(">BxH4xBB2x", 0x40 | size // 4, size + len(self.udp()), 64, 17)
        return header + ends + options + self.udp()

    def udp(self):
        return struct.pack(">4H", 49152, 4791, 8 + len(self.transport()), 0) + self.transport()

    def infiniband(self, grh=False):
        rest = self.ipv6(0x1B, self.transport()) if grh else self.transport()
        return (
            struct.pack(">xBHHH", 2 + grh, self.target, (8 + len(rest)) // 4, self.source)
            + rest
            + bytes(2)
        )

    def erf(self, extension=b""):
        frame = self.infiniband()
        stamp = struct.pack("<Q", (START << 32) + round(self.time * 2**32))
        kind = 21 | 0x80 * bool(extension)
        return (
            stamp
            + struct.pack(">BBHHH", kind, 4, 16 + len(extension) + len(frame), 0, len(frame))
            + extension
            + frame
        )


def ethernet(kind, payload, tags=b""):
    return bytes(12) + tags + be(kind, 2) + payload


# Each is a link type, and how a packet is framed in it.
LINKS = {
    "erf": (197, Packet.erf),
    "erf with an extension": (197, lambda p: p.erf(bytes(8))),
    "infiniband": (247, Packet.infiniband),
    "infiniband with a GRH": (247, lambda p: p.infiniband(grh=True)),
    "roce v1": (1, lambda p: ethernet(0x8915, p.ipv6(0x1B, p.transport()))),
    "ipv4": (1, lambda p: ethernet(0x0800, p.ipv4())),
    "ipv4 with options": (1, lambda p: ethernet(0x0800, p.ipv4(b"\1\1\1\0"))),
    "ipv6": (1, lambda p: ethernet(0x86DD, p.ipv6(17, p.udp()))),
    "two vlans": (1, lambda p: ethernet(0x0800, p.ipv4(), b"\x88\xa8\0\1\x81\0\0\2")),
    "cooked": (113, lambda p: bytes(14) + b"\x08\0" + p.ipv4()),
    "cooked v2": (276, lambda p: b"\x86\xdd" + bytes(18) + p.ipv6(17, p.udp())),
    "raw ip": (101, Packet.ipv4),
}


def write_capture(path, packets, link="erf", order="<", form="pcap", snap=65535):
    number, frame_of = LINKS[link]
    if form == "pcap":
        parts = [struct.pack(f"{order}IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, snap, number)]
    else:
        parts = [
            struct.pack(f"{order}3IHHqI", 0x0A0D0D0A, 28, 0x1A2B3C4D, 1, 0, -1, 28),
            struct.pack(f"{order}IIHxxII", 1, 20, number, snap, 20),
        ]
    for psn, packet in enumerate(sorted(packets, key=lambda each: each.time)):
        frame = frame_of(replace(packet, psn=packet.psn or psn))
        kept, micros = frame[:snap], START * 10**6 + round(packet.time * 1e6)
        if form == "pcap":
            parts += [
                struct.pack(f"{order}4I", *divmod(micros, 10**6), len(kept), len(frame)),
                kept,
            ]
        else:
            padded = kept + bytes(-len(kept) % 4)
            size = struct.pack(f"{order}I", 32 + len(padded))
            fields = struct.pack(f"{order}5I", 0, *divmod(micros, 2**32), len(kept), len(frame))
            parts += [struct.pack(f"{order}I", 6), size, fields, padded, size]
    path.write_bytes(b"".join(parts))
    return path


def exchange(time, asker, peer, kind, attribute, tid, latency=1e-4, status=0, method=1, at=None):
    """A request, and its reply unless `latency` is None."""
    request = Packet(time, asker, peer, mad(kind, method, attribute, tid, at=at))
    reply = mad(kind, 0x81, attribute, tid, status, at)
    return [request] if latency is None else [request, Packet(time + latency, peer, asker, reply)]


def connection(time, asker, peer, attribute, local, remote=0, at=None):
    ids = {24: be(local, 4) + be(remote, 4)}
    return Packet(time, asker, peer, mad(CM, 3, attribute, at=ids | (at or {})))


def trap(time, lid, number, details=b""):
    notice = b"\x81\0\0\2" + be(number, 2) + be(lid, 2) + bytes(2) + details
    return [
        Packet(time, lid, 1, mad(SMP, 5, 2, 0, at={64: notice})),
        Packet(time + 1e-4, 1, lid, mad(SMP, 7, 2, 0, at={64: notice})),
    ]


def table(time, asker, tid, attribute, records):
    """A GetTable to LID 1, and the segments of its reply."""
    data, stride = b"".join(records), be(len(records[0]) // 8, 2)
    pieces = [data[at : at + 200] for at in range(0, len(data), 200)]
    packets = [Packet(time, asker, 1, mad(SA, 0x12, attribute, tid))]
    for number, piece in enumerate(pieces, 1):
        last = number == len(pieces)
        length = 20 + len(piece) if last else (20 * len(pieces) + len(data)) * (number == 1)
        rmpp = bytes([1, 1, 1 | 2 * (number == 1) | 4 * last, 0]) + be(number, 4) + be(length, 4)
        segment = mad(SA, 0x92, attribute, tid, at={24: rmpp, 44: stride, 56: piece})
        packets.append(Packet(time + number * 1e-3, 1, asker, segment))
    return packets
