# SPDX-License-Identifier: BSD-2-Clause
"""`madtrace record`, and what it must not do to the command."""

import os
import resource
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import (
    BUILD,
    MADTRACE,
    UMAD_USER,
    children_of,
    info,
    madtrace,
    record,
    record_command,
    report,
    run,
    show,
)
from sim.fabric import wait_until

PLANTED_KEY = bytes.fromhex("5ec2e75ec2e7aa")


def test_results_and_errno_are_unchanged(file):
    assert record(file, UMAD_USER, "fates").stdout == run(UMAD_USER, "fates").stdout


def test_every_fate_on_a_kernel_like_device(file):
    record(file, UMAD_USER, "fates")
    answered, timed_out, refused, table, silent = show(file, "-v")
    assert [t["outcome"] for t in (answered, table, silent)] == [
        "answered",
        "answered",
        "cancelled",
    ]
    assert (timed_out["outcome"], timed_out["retries"]) == ("timed_out", 5)
    assert timed_out["request"]["length"] == 256
    assert (refused["outcome"], refused["error"]) == ("send_failed", "Invalid argument")
    where = {"device": "mlx5_0", "port": 1, "agent": 2, "timeout_ms": 1000, "retries_allowed": 5}
    assert answered.items() >= where.items()
    assert answered["peer"].items() >= {"lid": 7, "qp": 1, "sl": 3}.items()
    assert [r["EndportLID"] for r in table["reply"]["records"]] == list(range(1, 3001))


def test_failed_opens_and_registrations(file):
    record(file, UMAD_USER, "fates")
    opening, registering = report(file)["setup_failures"]
    assert (opening["device"], opening["error"]) == ("absent", "No such device")
    assert (registering["class"], registering["error"]) == ("Perf", "Protocol not supported")
    assert "could not register for class Perf (0x04) on mlx5_0" in madtrace("report", file).stdout


def test_keys_in_a_long_table_are_masked_unless_kept(file):
    def keys(*options):
        record(file, UMAD_USER, "fates", options=["-f", *options])
        return Counter(r["M_Key"] for r in show(file, "-v")[3]["reply"]["records"])

    assert keys("--keep-keys") == {"0x5ec2e75ec2e7aa00": 1500, "0x5ec2e75ec2e7aa01": 1500}
    masked = keys("--compress", "none")
    assert list(masked.values()) == [1500, 1500]
    assert not any("5ec2e7" in key for key in masked)
    assert PLANTED_KEY not in file.read_bytes()


def test_follows_threads_forks_and_ports(file):
    record(file, UMAD_USER, "crowd", "5000")
    listed = show(file)
    assert {t["outcome"] for t in listed} == {"answered"}
    assert sorted(Counter((t["pid"], t["port"]) for t in listed).values()) == [5000] * 3 + [5001]


def test_follows_exec(file):
    record(file, "sh", "-c", f"{UMAD_USER} flood 3; exec {UMAD_USER} flood 4")
    assert report(file)["outcomes"]["answered"] == 7


def test_a_library_that_is_loaded_privately(file):
    script = (
        "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).mad_rpc_open_port(b'none', 1, 0, 0))"
    )
    command = ["/usr/bin/python3", "-c", script, "libibmad.so.5"]
    plain = run(*command)
    assert record(file, *command).stdout == plain.stdout
    assert [failure["device"] for failure in report(file)["setup_failures"]] == ["none"]


def test_what_precedes_a_kill_is_recorded(file):
    record(file, UMAD_USER, "killed", "1000", status=-signal.SIGKILL)
    assert report(file)["outcomes"]["answered"] == 1000
    assert info(file)["complete"]


def test_status_streams_and_environment_pass_through(file):
    script = "cat; echo $LD_PRELOAD; ls /proc/$$/fd; echo err >&2; exit 42"
    done = record(
        file,
        "sh",
        "-c",
        script,
        status=42,
        input="in\n",
        env=os.environ | {"LD_PRELOAD": "libm.so.6"},
    )
    echoed, preload, *descriptors = done.stdout.split()
    assert echoed == "in" and "libm.so.6" in preload.split(":") and "madtrace-preload" in preload
    assert descriptors == ["0", "1", "2"]
    assert done.stderr.startswith("err\n")


def test_signal_state_is_inherited(file):
    def unusual():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert (
        record(file, *command, preexec_fn=unusual).stdout
        == run(*command, preexec_fn=unusual).stdout
    )


@pytest.mark.parametrize("name", ["HUP", "INT", "TERM", "USR1"])
def test_forwards_signals(file, name):
    script = f"trap 'exit 7' {name}; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen(
        record_command(file, ["sh", "-c", script]),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as front:
        front.stdout.readline()
        front.send_signal(signal.Signals[f"SIG{name}"])
        assert front.wait(30) == 7


def on_cue(file, count, **options):
    pipe = subprocess.PIPE
    front = subprocess.Popen(
        record_command(file, [UMAD_USER, "on-cue", str(count)]),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        text=True,
        **options,
    )
    assert front.stdout.readline() == "ready\n"
    return front, children_of(front.pid)[0]


def test_the_command_outlives_a_killed_recorder(file):
    front, recorder = on_cue(file, 100000)
    os.kill(recorder, signal.SIGKILL)
    out, err = front.communicate("\n", timeout=60)
    assert (front.returncode, out) == (0, "done\n")
    assert "the recorder died" in err
    assert "has no end" in madtrace("report", file).stderr


def test_a_stopped_recorder_costs_counted_records(file):
    front, recorder = on_cue(file, 100000)
    os.kill(recorder, signal.SIGSTOP)
    try:
        front.stdin.write("\n")
        front.stdin.flush()
        assert front.stdout.readline() == "done\n"
    finally:
        os.kill(recorder, signal.SIGCONT)
    assert "records were lost" in front.communicate(timeout=60)[1]
    described = info(file)
    assert described["lost_records"] > 0
    assert described["records"] + described["lost_records"] == 200001
    assert report(file)["lost_records"] == described["lost_records"]
    assert report(file)["outcomes"]["timed_out"] == 0
    assert "records were lost" in madtrace("report", file).stdout


def test_a_full_disk_costs_counted_records(file):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = record(file, UMAD_USER, "flood", "300000", preexec_fn=small_disk)
    assert "cannot write the recording: File too large" in done.stderr
    described = info(file)
    assert described["lost_records"] > 0
    assert described["records"] + described["lost_records"] == 600001


def test_killing_the_process_group_spares_the_recording(file):
    script = f"{UMAD_USER} flood 50; kill -KILL 0"
    record(file, "sh", "-c", script, status=-signal.SIGKILL, start_new_session=True)
    assert report(file)["outcomes"]["answered"] == 50


def test_says_when_the_preload_did_not_take(file, tmp_path):
    run(
        "gcc",
        "-static",
        "-x",
        "c",
        "-o",
        tmp_path / "static",
        "-",
        input="int main(void) { return 3; }",
    )
    assert "the preload did not take" in record(file, tmp_path / "static", status=3).stderr


def test_says_when_nothing_was_recorded(file):
    assert "nothing was recorded: the command used neither" in record(file, "true").stderr


def test_an_unverified_libopensm_is_left_alone(file):
    done = record(file, UMAD_USER, "other-opensm")
    assert done.stdout == "1.5 first 3 4 5 6 7 8\n2.5 again 3 4 5 6 7 8\n"
    assert "libopensm.so.99 has not been verified" in done.stderr
    assert "has not been verified" in info(file)["notice"]
    assert report(file)["outcomes"]["answered"] == 1


def test_files_are_private_and_never_overwritten_unasked(file, tmp_path):
    file.write_text("precious")
    refused = record(file, "echo", "ran", status=1)
    assert "--force" in refused.stderr and not refused.stdout and file.read_text() == "precious"
    record(file, "true", options=["--force"])
    assert file.stat().st_mode & 0o777 == 0o600
    for _ in range(2):
        madtrace("record", "--", "true", cwd=tmp_path)
    assert {path.name for path in tmp_path.glob("madtrace*")} == {"madtrace.mtr", "madtrace-2.mtr"}


def test_a_command_that_cannot_run(file):
    assert "no-such-program: No such file" in record(file, "no-such-program", status=127).stderr
    record(file, "/etc/passwd", status=126)
    assert not file.exists()


def test_enable_selects_sites(file):
    record(file, UMAD_USER, "flood", "5", options=["--enable", "umad_send"])
    assert info(file)["records"] == 5


@pytest.mark.parametrize(
    "arguments",
    [[], ["--compress", "zip", "true"], ["--enable", "level:loud", "true"], ["-x"], ["-o"]],
)
def test_wrong_usage(arguments):
    assert "Usage: madtrace record" in madtrace("record", *arguments, status=2).stderr


def test_runs_from_an_install_that_has_been_moved(file, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    moved = Path(shutil.move(tmp_path / "first", tmp_path / "with space"))
    run(moved / "bin/madtrace", "record", "-o", file, "--", UMAD_USER, "flood", "2")
    assert report(file)["outcomes"]["answered"] == 2


def test_the_preload_links_only_libc_and_the_compressor():
    preload = next(BUILD.glob("**/libmadtrace-preload.so"))
    needed = [
        line.split("[")[1]
        for line in run("readelf", "-d", preload).stdout.splitlines()
        if "NEEDED" in line
    ]
    assert needed and all(name.startswith(("libc.", "libzstd.", "ld-linux")) for name in needed)


def test_follows_a_daemon_and_returns_as_it_does(fabric, file):
    pid_file = fabric.dir / "pid"
    done = fabric.run(
        [
            MADTRACE,
            "record",
            "-o",
            file,
            "--",
            *fabric.opensm("-B", "-d2", "--pidfile", str(pid_file)),
        ]
    )
    try:
        assert "goes on in the background" in done.stderr
        wait_until(lambda: fabric.log_has("SUBNET UP"), "the first sweep")
        fabric.run(["saquery", "--slid", "1", "--dlid", "5", "PR"], host="H5")
    finally:
        os.kill(int(pid_file.read_text()), signal.SIGTERM)
    wait_until(lambda: info(file)["complete"], "the recording to end")
    assert report(file)["outcomes"]["answered"] > 1000
    assert [t["peer"]["name"] for t in show(file, "--attribute", "PathRecord")] == ["H5"]
