# SPDX-License-Identifier: BSD-2-Clause
"""Selecting sites, attaching, the flight recorder, rotation and following."""

import errno
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import (
    BUILD,
    MADTRACE,
    PROGRAMS,
    TRACED,
    UMAD_USER,
    alone,
    attached,
    conversing,
    info,
    json_lines,
    madtrace,
    messages,
    record,
    record_command,
    report,
    run,
    running_sm,
    show,
    texts,
)
from sim.fabric import wait_until

DEBUG_LINE = next(
    n
    for n, line in enumerate((PROGRAMS / "traced.c").read_text().splitlines(), 1)
    if '"debug %s"' in line
)


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("level:debug", ["debug x"]),
        ("info", ["info x", "step 0"]),
        ("func:tick", ["info x", "debug x"]),
        ("file:traced.c,func:count_*", ["step 0"]),
        (f"traced.c:{DEBUG_LINE}", ["debug x"]),
        ("-tick", ["step 0"]),
        ("file:other.c", []),
    ],
)
def test_selection_by_option_and_by_environment(tmp_path, pattern, wanted):
    script = "tick x\ncount 1\n"
    record(tmp_path / "a.mtr", TRACED, "serve", options=[f"--enable={pattern}"], input=script)
    alone(tmp_path / "b.mtr", TRACED, "serve", env={"MADTRACE_ENABLE": pattern}, input=script)
    assert texts(tmp_path / "a.mtr") == texts(tmp_path / "b.mtr") == wanted


def test_selection_by_event_guards_its_preparation(file):
    example = BUILD / "examples/mad_events"
    assert record(file, example, options=["--enable", "event:resend"]).stdout == ""
    assert [entry["event"] for entry in json_lines("log", file)] == ["resend", "resend"]
    assert "preparing" in record(file, example, options=["-f", "--enable", "event:error"]).stdout


def test_selection_by_the_api(file):
    script = "disable *\ntick 1\nenable debug\ntick 2\n"
    script += "enable level:loud\ndisable debug\nenable tick\ntick 3\n"
    assert str(-errno.EINVAL) in alone(file, TRACED, "serve", input=script).stdout.split()
    assert texts(file) == ["debug 2", "info 3", "debug 3"]


def test_a_mistaken_environment_is_reported_and_loses_nothing(file):
    assert (
        "MADTRACE_ENABLE is ignored"
        in alone(file, TRACED, "counting", env={"MADTRACE_ENABLE": "lvl:x"}).stderr
    )
    assert texts(file) == ["step 0"]


def sites_on(pid):
    return {site["format"] for site in json_lines("ctl", str(pid)) if site["on"]}


def test_attach_switch_detach_and_attach_again(tmp_path):
    first, second = tmp_path / "1.mtr", tmp_path / "2.mtr"
    with conversing(TRACED, "serve") as (program, say):
        pid = say("pid")
        say("tick before")
        assert (
            f'off  debug    tests/programs/traced.c:{DEBUG_LINE}  tick  "debug %s"'
            in madtrace("ctl", pid).stdout
        )
        assert "nothing records it" in madtrace("ctl", pid, "--enable", "*", status=1).stderr
        with attached(pid, first) as recorder:
            say("tick both")
            madtrace("ctl", pid, "--disable", "*", "--enable", "func:tick,level:debug")
            assert sites_on(pid) == {"debug %s"}
            say("tick one")
            assert (
                "being recorded already"
                in madtrace("record", "-o", second, "-p", pid, status=1).stderr
            )
        assert recorder.returncode == 0 and sites_on(pid) == set()
        assert "SYSV" not in Path(f"/proc/{pid}/maps").read_text()
        say("tick between")
        with attached(pid, second, "--enable", "info") as recorder:
            say("tick again")
            program.stdin.close()
            assert recorder.wait(30) == 0
    assert texts(first) == ["info both", "debug both", "debug one"]
    assert texts(second) == ["info again"] and info(second)["complete"]


def test_a_killed_recorder_detaches(file):
    with conversing(TRACED, "serve") as (_, say):
        pid = say("pid")
        with attached(pid, file) as recorder:
            assert sites_on(pid)
            recorder.kill()
        wait_until(lambda: not sites_on(pid), "the sites to go off")
        assert say("count 1000000") == "0"


def test_attaching_again_and_again_to_a_busy_program(tmp_path):
    with subprocess.Popen([TRACED, "endless"], stdout=subprocess.DEVNULL) as program:
        try:
            wait_until(
                lambda: not madtrace("ctl", str(program.pid), status=None).returncode, "it to start"
            )
            for turn in range(10):
                with attached(program.pid, tmp_path / f"{turn}.mtr"):
                    pass
                steps = [
                    int(line.rsplit(" ", 1)[1])
                    for line in madtrace("log", tmp_path / f"{turn}.mtr").stdout.splitlines()
                ]
                assert not steps or steps == list(range(steps[0], steps[0] + len(steps)))
            assert program.poll() is None
        finally:
            program.kill()


def test_attaching_to_an_opensm_that_has_the_preload(fabric, file):
    fabric.env["LD_PRELOAD"] += f":{next(BUILD.glob('**/libmadtrace-preload.so'))}"
    with running_sm(fabric, None, "-D", "0x07") as sm:
        wait_until(lambda: fabric.log_has("0x02 -> SUBNET UP"), "the end of the first sweep")
        with attached(sm.pid, file):
            unrecorded = len(messages(fabric.log.read_bytes()))
            sm.send_signal(signal.SIGHUP)
            wait_until(lambda: fabric.log_has("0x02 -> SUBNET UP", 2), "a second sweep")
            assert len(messages(fabric.log.read_bytes())) < unrecorded + 10
        sm.send_signal(signal.SIGHUP)
        wait_until(
            lambda: len(messages(fabric.log.read_bytes())) > unrecorded + 100,
            "OpenSM's own log to resume",
        )
    assert {t["device"] for t in show(file)} == {"ibsim0"}
    assert len(texts(file, "--level", "verbose")) > 100


def test_processes_that_cannot_be_reached(file):
    assert (
        "cannot be reached"
        in madtrace("record", "-o", file, "-p", str(os.getpid()), status=1).stderr
    )
    assert "No such process" in madtrace("ctl", "2147483000", status=1).stderr
    with conversing(TRACED, "serve", env=os.environ | {"MADTRACE_CONTROL": "off"}) as (_, say):
        assert os.listdir(f"/proc/{say('pid')}/task") == [say("pid")]
    assert not file.exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_control_is_for_the_owner_and_root(prefix, file):
    with tempfile.TemporaryDirectory() as open_to_all:
        os.chmod(open_to_all, 0o755)
        copy = shutil.copytree(prefix, f"{open_to_all}/install", symlinks=True)
        program = shutil.copy(TRACED, open_to_all)
        env = os.environ | {
            "LD_LIBRARY_PATH": str(next(Path(copy).glob("**/libmadtrace.so")).parent)
        }
        with conversing(program, "serve", user=60001, group=60001, env=env) as (_, say):
            pid = say("pid")
            refused = run(f"{copy}/bin/madtrace", "ctl", pid, user=60002, group=60002, status=1)
            assert "only its owner and root" in refused.stderr and not refused.stdout
            assert "tick" in run(f"{copy}/bin/madtrace", "ctl", pid, user=60001, group=60001).stdout
            with attached(pid, file):
                say("tick root")
    assert texts(file) == ["info root", "debug root"]


def assert_newest_steps(kept, count):
    assert 100 < len(kept) < count
    assert kept == [f"step {i}" for i in range(count - len(kept), count)]


@pytest.mark.parametrize("trigger", ["ctl", "dump", "error boom"])
def test_the_flight_recorder_writes_the_newest_when_called_for(file, trigger):
    with conversing(
        *record_command(file, [TRACED, "serve"], "--ring", "32K", "--compress", "none")
    ) as (_, say):
        say("count 200000")
        assert texts(file) == []
        if trigger == "ctl":
            madtrace("ctl", say("pid"), "--dump")
        else:
            say(trigger)
        wait_until(lambda: "step 199999" in texts(file), "the dump")
        say("tick afterwards")
    kept = texts(file, "--level", "info")
    assert_newest_steps(kept, 200000)
    assert texts(file, "--level", "error") == ["boom"] * trigger.startswith("error")
    assert info(file)["overwritten"] == 200000 - len(kept) and info(file)["lost_records"] == 0
    assert file.stat().st_size < 34 * 1024


def test_the_flight_recorder_on_a_crash(file):
    record(file, TRACED, "crashing", "500000", options=["--ring", "16K"], status=-signal.SIGSEGV)
    assert texts(file)[-2:] == ["step 499999", "last words"]


def test_the_flight_recorder_on_a_time_out(file):
    assert (
        "let 11 records go"
        in record(file, UMAD_USER, "flood", "5", options=["--ring", "1M"]).stderr
    )
    assert show(file) == []
    record(file, UMAD_USER, "fates", options=["-f", "--ring", "1M"])
    assert [t["outcome"] for t in show(file)][:2] == ["answered", "timed_out"]


def test_a_dump_names_nodes_whose_discovery_was_let_go(fabric, file):
    options = ["--ring", "16K", "--compress", "none"]
    with running_sm(fabric, file, record_options=options):
        fabric.run(["saquery", "PR", "--slid", "1", "--dlid", "5"], host="H5")
        fabric.run(["saquery", "-t", "50", "--smkey", "7", "NR"], host="H5", check=False)
        wait_until(
            lambda: show(file, "--attribute", "PathRecord"), "OpenSM's error to cause a dump"
        )
    assert show(file, "--attribute", "NodeDescription") == []
    assert show(file, "--attribute", "PathRecord")[0]["peer"]["name"] == "H5"


def test_rotation_bounds_the_disk(file):
    options = ["--rotate", "64K", "--keep", "3", "--compress", "none"]
    record(file, TRACED, "counting", "200000", options=options)
    files = [file.with_suffix(".mtr.2"), file.with_suffix(".mtr.1"), file]
    assert sorted(file.parent.iterdir()) == sorted(files)
    assert all(
        each.stat().st_size <= 65536 and info(each)["complete"] and info(each)["program"]
        for each in files
    )
    assert_newest_steps([text for each in files for text in texts(each)], 200000)
    file.unlink()
    assert "test.mtr.1 exists" in record(file, "true", options=options, status=1).stderr


def test_each_rotated_file_names_the_nodes(fabric, file):
    options = ["--rotate", "32K", "--keep", "100", "--compress", "none"]
    fabric.run(record_command(file, fabric.opensm("-o"), *options))
    files = list(file.parent.iterdir())
    last = show(file)
    assert len(files) > 3 and last and show(file, "--attribute", "NodeDescription") == []
    assert all(t["peer"]["name"] and all(hop["name"] for hop in t["peer"]["hops"]) for t in last)
    assert all(report(each)["outcomes"]["unknown"] <= 10 for each in files)
    whole = report(*files)
    assert whole["transactions"] == whole["outcomes"]["answered"] > 1000


def test_log_follows_a_file_that_grows_and_rotates(file):
    options = ["--rotate", "16K", "--compress", "none"]
    with conversing(*record_command(file, [TRACED, "serve"], *options)) as (program, say):
        say("tick first")
        with subprocess.Popen(
            [MADTRACE, "log", "--follow", file], stdout=subprocess.PIPE, text=True
        ) as follower:
            try:
                assert follower.stdout.readline().endswith("info first\n")
                assert follower.stdout.readline().endswith("debug first\n")
                say("count 20000")
            finally:
                program.stdin.close()
            rest = [line.split(": ")[1].strip() for line in follower.stdout]
    assert follower.returncode == 0 and rest == [f"step {i}" for i in range(20000)]
    assert len(list(file.parent.iterdir())) > 5


def test_show_follows_a_running_subnet_manager(fabric, file):
    with running_sm(fabric, file) as sm:
        command = [MADTRACE, "show", "--follow", "--attribute", "PathRecord", file]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
            try:
                fabric.run(["saquery", "PR", "--slid", "1", "--dlid", "5"], host="H5")
                line = follower.stdout.readline()
            finally:
                sm.terminate()
    assert "answered" in line and "from H5" in line and follower.returncode == 0


@pytest.mark.parametrize(
    "options", [["--ring", "1"], ["--rotate", "5X"], ["--keep", "3"], ["-p", "1"], ["-p", "me"]]
)
def test_wrong_usage(options):
    assert "Usage: madtrace record" in madtrace("record", *options, "--", "true", status=2).stderr
