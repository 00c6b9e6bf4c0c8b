# SPDX-License-Identifier: BSD-2-Clause
"""`madtrace log` against the text that OpenSM itself writes."""

import os
import re
from datetime import datetime

import pytest

from harness import (
    OPENSM_USER,
    by_thread,
    info,
    json_lines,
    log_bytes,
    madtrace,
    messages,
    record,
    record_command,
    run,
    running_sm,
    show,
)

OWN_LEVELS = 0x83


def level_of(message):
    return int(message[:4], 16)


def seconds_apart(a, b):
    first, second = (datetime.strptime(f"2028 {time}", "%Y %b %d %H:%M:%S %f") for time in (a, b))
    return abs((first - second).total_seconds())


def assert_same_log(ours, theirs):
    """Each side reads the clock for itself, so only the times may differ, and only a little."""
    ours, theirs = by_thread(ours), by_thread(theirs)
    assert ours.keys() == theirs.keys()
    gaps = []
    for thread in theirs:
        assert [message for _, message in ours[thread]] == [
            message for _, message in theirs[thread]
        ]
        gaps += [
            seconds_apart(a[0], b[0])
            for a, b in zip(ours[thread][::50], theirs[thread][::50], strict=True)
        ]
    assert sorted(gaps)[len(gaps) // 2] < 0.001


def test_a_busy_subnet_manager_at_every_level(fabric, file):
    fabric.env["TZ"] = "XYZ-5:30"
    with running_sm(
        fabric, file, "-D", "0xff", "-Q", record_options=["--keep-text-log", "--keep-keys"]
    ):
        for query in (
            ["PR", "--slid", "1", "--dlid", "5"],
            ["NR"],
            ["PIR", "5"],
            ["MCMR"],
            ["SMIR"],
            ["LR"],
            ["SWIR"],
        ):
            fabric.run(["saquery", *query], host="H5")
        fabric.drop("S3", 20)
        fabric.console('Unlink "L3"')
        fabric.run(["sh", "-c", f"until grep -q 'ERR 5411' {fabric.log}; do sleep 0.05; done"])
    text = fabric.log.read_bytes()
    for dump in (b"SMP", b"PortInfo", b"SLtoVL", b"VLArb", b"SA MAD", b"PathRecord", b"Notice"):
        assert dump + b" dump:" in text or dump + b" Dump" in text
    assert_same_log(log_bytes(file), text)


@pytest.mark.parametrize(
    "settings", [["0x7f", "0"], ["0x03", "0x28"], ["0x00", "0x0d"], ["0x7f", "0", "100%s pre"]]
)
def test_random_dumps_and_module_levels(file, tmp_path, settings):
    stock, own = tmp_path / "stock.log", tmp_path / "own.log"
    run(OPENSM_USER, stock, *settings)
    record(file, OPENSM_USER, own, *settings, options=["--keep-keys"])
    expected = messages(stock.read_bytes())
    assert len(expected) > 1000
    assert messages(log_bytes(file)) == expected
    assert messages(own.read_bytes()) == [m for m in expected if level_of(m) & OWN_LEVELS]


def test_sites_that_are_not_enabled_stay_in_the_text_log(file, tmp_path):
    stock, own = tmp_path / "stock.log", tmp_path / "own.log"
    run(OPENSM_USER, stock, "0x7f", "0")
    record(file, OPENSM_USER, own, "0x7f", "0", options=["--keep-keys", "--enable", "debug"])
    expected = messages(stock.read_bytes())
    assert messages(log_bytes(file)) == [m for m in expected if level_of(m) == 0x08]
    assert messages(own.read_bytes()) == [m for m in expected if level_of(m) != 0x08]


def test_opensms_own_log_is_that_of_the_default_level(fabric, file):
    def own_log(command):
        for cached in ("guid2lid", "opensm.log"):
            (fabric.dir / cached).unlink(missing_ok=True)
        output = fabric.run(command).stdout
        # The first line is the version, which OpenSM logs at whatever level it was given.
        return sorted(messages(fabric.log.read_bytes())[1:]), "MASTER state" in output

    own_log(fabric.opensm("-o"))
    stock = own_log(fabric.opensm("-o"))
    assert own_log(record_command(file, fabric.opensm("-o", "-D", "0xbf"))) == stock
    assert set(messages(fabric.log.read_bytes())) < set(messages(log_bytes(file)))


def test_no_key_reaches_the_recording(fabric, file):
    keys = {"m_key": "1badc0de1badc0de", "sm_key": "2badc0de2badc0de", "sa_key": "3badc0de3badc0de"}
    wrong_key = "4badc0de4badc0de"
    configuration = fabric.dir / "opensm.conf"
    configuration.write_text("".join(f"{name} 0x{key}\n" for name, key in keys.items()))
    fabric.run(fabric.opensm("-o", "-F", str(configuration)))
    fabric.log.unlink()
    options = ["-D", "0xff", "-F", str(configuration), "--smkey", f"0x{keys['sm_key']}"]
    with running_sm(
        fabric, file, *options, record_options=["--keep-text-log", "--compress", "none"]
    ):
        for query in (["PIR", "5"], ["SMIR"], ["PKTR"]):
            fabric.run(
                ["saquery", "--smkey", f"0x{keys['sa_key']}", *query], host="H5", check=False
            )
        fabric.run(
            ["saquery", "-t", "100", "--smkey", f"0x{wrong_key}", "NR"], host="H5", check=False
        )
        fabric.run(["sminfo"], host="H5", check=False)
    plain = fabric.log.read_text()
    assert all(key in plain for key in (keys["m_key"], keys["sa_key"], wrong_key))
    printed = madtrace("log", file, "--level", "0x3ff").stdout + madtrace("show", "-v", file).stdout
    for secret in ("badc0de", "dec0ad", "AD C0 DE", "DE C0 AD"):
        assert secret not in printed
        assert secret.encode() not in file.read_bytes()
    assert bytes.fromhex("adc0de") not in file.read_bytes()
    sent = {
        t["request"]["header"]["M_Key"]
        for t in show(file, "-v", "--class", "smp")
        if t["direction"] == "out"
    }
    assert len(sent) == 1 and f"MKey {sent.pop()}" in printed


def test_levels_times_and_json(sweep):
    everything = messages(log_bytes(sweep))
    assert len(everything) == info(sweep)["channels"]["opensm"]["records"]
    errors = messages(log_bytes(sweep, "--level", "error"))
    assert errors and sorted(errors) == sorted(m for m in everything if level_of(m) & 0x01)
    entries = json_lines("log", sweep)
    times = [entry["time"] for entry in entries]
    assert len(entries) == len(everything) and times == sorted(times)
    middle = times[len(times) // 2]
    assert json_lines("log", sweep, "--since", middle) == [
        e for e in entries if e["time"] >= middle
    ]
    assert json_lines("log", sweep, "--until", middle) == [
        e for e in entries if e["time"] <= middle
    ]


def test_times_are_those_of_the_recording_host(sweep):
    here, elsewhere = (
        madtrace("log", sweep, env=os.environ | {"TZ": zone}).stdout[:200]
        for zone in ("UTC", "XYZ-9")
    )
    assert here == elsewhere and re.match(r"\w{3} \d\d \d\d:\d\d:\d\d \d{6} \[", here)
