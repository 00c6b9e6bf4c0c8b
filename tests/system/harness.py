# SPDX-License-Identifier: BSD-2-Clause
"""Running madtrace as a user does."""

import contextlib
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from sim.fabric import wait_until

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MADTRACE_BUILD", ROOT / "build")).resolve()
MADTRACE = BUILD / "bin/madtrace"
UMAD_USER = BUILD / "tests/umad_user"
OPENSM_USER = BUILD / "tests/opensm_user"
TRACED = BUILD / "tests/traced"
PROGRAMS = ROOT / "tests/programs"
DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public sample files are absent")


def run(*command, status=0, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, errors="surrogateescape", timeout=60, **options
    )
    assert status is None or done.returncode == status, done.stderr
    return done


def madtrace(*arguments, **options):
    return run(MADTRACE, *arguments, **options)


def record_command(file, command, *options):
    return [MADTRACE, "record", "-o", file, *options, "--", *command]


def record(file, *command, options=(), **more):
    return run(*record_command(file, command, *options), **more)


def json_lines(*arguments):
    return [json.loads(line) for line in madtrace(*arguments, "--json").stdout.splitlines()]


def show(*arguments):
    return json_lines("show", *arguments)


def report(*arguments):
    return json_lines("report", *arguments)[0]


def findings(*arguments, kind=None):
    return [each for each in report(*arguments)["findings"] if kind in (None, each["kind"])]


def kinds(*arguments):
    return [each["kind"] for each in findings(*arguments)]


def suspects(finding):
    """Each node's name, or else its LID."""
    return [each["name"] or each["lid"] for each in finding["suspects"] if each["type"] == "node"]


def info(file):
    return json_lines("info", file)[0]


def texts(*arguments):
    return [entry["message"] for entry in json_lines("log", *arguments)]


def alone(file, *command, env=None, **options):
    """Records with no other process."""
    return run(*command, env=os.environ | {"MADTRACE_OUTPUT": str(file)} | (env or {}), **options)


@contextlib.contextmanager
def conversing(*command, **options):
    """A program that answers each line with one. Yields it, and a function to say a line."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, **options) as program:

        def say(line):
            program.stdin.write(f"{line}\n")
            program.stdin.flush()
            return program.stdout.readline().strip()

        try:
            yield program, say
        finally:
            program.stdin.close()


@contextlib.contextmanager
def attached(pid, file, *options):
    command = [MADTRACE, "record", "-o", file, *options, "-p", str(pid)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as recorder:
        try:
            assert "recording process" in recorder.stderr.readline()
            yield recorder
        finally:
            recorder.terminate()
            recorder.wait()


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@contextlib.contextmanager
def running_sm(fabric, file=None, *options, record_options=()):
    """An OpenSM that has brought the subnet up, recorded if a file is named."""
    command = fabric.opensm("-d2", *options)
    with fabric.start(record_command(file, command, *record_options) if file else command) as sm:
        try:
            wait_until(lambda: fabric.log_has("SUBNET UP"), "the first sweep")
            yield sm
        finally:
            sm.terminate()


STAMP = re.compile(rb"([A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d \d{6}) \[([0-9A-F]{4,8})\] (?=0x\w\w -> )")


def by_thread(log):
    """An OpenSM log as each thread's (time, message), in order."""
    before, *parts = STAMP.split(log)
    assert not before
    threads = defaultdict(list)
    for time, thread, message in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        threads[thread].append((time.decode(), message))
    return threads


def messages(log):
    return [message for thread in by_thread(log).values() for _, message in thread]


def log_bytes(*arguments):
    return subprocess.run([MADTRACE, "log", *arguments], stdout=subprocess.PIPE, check=True).stdout
