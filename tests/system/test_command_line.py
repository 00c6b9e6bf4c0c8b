# SPDX-License-Identifier: BSD-2-Clause
"""Help, manual pages, completion, progress and closed pipes; and the library in another project."""

import os
import pty
import re
import shutil
import signal
import subprocess
import time

import pytest

from harness import BUILD, MADTRACE, ROOT, alone, madtrace, run, texts

COMMANDS = ["record", "report", "show", "log", "export", "top", "serve", "qos", "info", "ctl"]


def options_of(*command):
    lines = [line for line in madtrace(*command, "--help").stdout.splitlines() if line[:3] == "  -"]
    return set(re.findall(r"--[a-z][a-z-]*", "\n".join(lines)))


def test_every_command_is_listed():
    assert re.findall(r"^  (\w+) ", madtrace("--help").stdout, re.M) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_the_manual_has_every_option(command, prefix):
    assert f"  madtrace {command} " in madtrace(command, "--help").stdout.partition("Example")[2]
    env = os.environ | {"MANPATH": str(prefix / "share/man"), "MANWIDTH": "400", "LC_ALL": "C"}
    pages = [
        run("man", "--warnings", name, env=env) for name in (f"madtrace-{command}", "madtrace")
    ]
    assert not pages[0].stderr
    assert not {o for o in options_of(command) if o not in pages[0].stdout + pages[1].stdout}


def completions(prefix, *words):
    script = f""". {prefix}/share/bash-completion/completions/madtrace
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _madtrace; echo "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script, "bash", *words).stdout.split()


def test_completion(prefix):
    assert completions(prefix, MADTRACE, "") == COMMANDS
    assert completions(prefix, MADTRACE, "record", "--ker") == ["--kernel", "--kernel-via"]
    assert completions(prefix, MADTRACE, "show", "--outcome", "ti") == ["timed_out"]
    assert completions(prefix, MADTRACE, "qos", "explain", "--sr") == ["--src"]
    assert completions(prefix, MADTRACE, "show", "fi") == []
    assert "mktemp" in completions(prefix, MADTRACE, "record", "--", "mktem")
    assert completions(prefix, BUILD / "bin/madtrace-cost", "hi") == ["hints"]


@pytest.mark.parametrize("ignores", [False, True])
@pytest.mark.parametrize(
    "command",
    ["show", "log", "report", "info"]
    + [f"export --format {each} -o -" for each in ("pcap", "csv", "perfetto")],
)
def test_a_closed_pipe_ends_a_command_quietly(sweep, command, ignores):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [MADTRACE, *command.split(), sweep],
        stdout=writing,
        stderr=subprocess.PIPE,
        restore_signals=not ignores,
    )
    os.close(writing)
    assert (done.stderr, done.returncode) == (b"", 1 if ignores else -signal.SIGPIPE)


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(sweep, tmp_path, on_terminal):
    """A second file that is slow to come keeps the first from being read."""
    os.mkfifo(slow := tmp_path / "slow")
    ours, theirs = pty.openpty() if on_terminal else os.pipe()
    large = tmp_path / "large.log"
    large.write_text(madtrace("log", sweep).stdout)
    command = [MADTRACE, "report", large, slow]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=env):
        time.sleep(1.5)
        slow.write_bytes(sweep.read_bytes())
    os.write(theirs, b"|")
    shown = b""
    while not shown.endswith(b"|"):
        shown += os.read(ours, 65536)
    assert re.fullmatch(rb"(\r\x1b\[KReading: \d+%)+\r\x1b\[K\|" if on_terminal else rb"\|", shown)
    os.close(ours)
    os.close(theirs)


def test_fetch_content_needs_none_of_the_tools_libraries(tmp_path, file):
    upstream, project, only_zstd = (tmp_path / name for name in ("upstream", "project", "pc"))
    for name in ("cmake", "include", "man", "src"):
        shutil.copytree(ROOT / name, upstream / name)
    shutil.copy(ROOT / "CMakeLists.txt", upstream)
    commit = "git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t"
    run("sh", "-c", commit, cwd=upstream)
    project.mkdir()
    (recipe,) = re.findall(r"```cmake\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)
    start = (
        "cmake_minimum_required(VERSION 4.4)\nproject(client C)\nadd_executable(client main.c)\n"
    )
    (project / "CMakeLists.txt").write_text(start + recipe)
    source = '#include <madtrace/trace.h>\nint main(void) { MT_INFO("sum %d", 1 + 2); }\n'
    (project / "main.c").write_text(source)
    only_zstd.mkdir()
    shutil.copy(run("pkg-config", "--path", "libzstd").stdout.strip(), only_zstd)
    env = os.environ | {"PKG_CONFIG_LIBDIR": str(only_zstd)}
    run("cmake", "-B", "out", f"-DMADTRACE_URL=file://{upstream}", cwd=project, env=env)
    run("cmake", "--build", "out", "-j2", cwd=project)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (project / "out/CMakeCache.txt").read_text()
    alone(file, project / "out/client")
    assert texts(file) == ["sum 3"]
