# SPDX-License-Identifier: BSD-2-Clause
"""madtrace-cost hints, on planted projects and with real compilers and build systems."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from harness import BUILD, PROGRAMS, run
from sim.fabric import wait_until

COST = BUILD / "bin/madtrace-cost"
COUNTED = "$CC -O2 -Wall -Werror -pthread counted.c other.c -o counted"
SLOWED = "$CC -O2 slowed.c -o slowed"
both_compilers = pytest.mark.parametrize("compiler", ["gcc", "clang-22"])


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder. Each audit must leave nothing in its temporary one."""
    folder = shutil.copytree(PROGRAMS / "hints", tmp_path / "project")
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("CC", "gcc")
    yield folder
    assert not list((tmp_path / "tmp").glob("madtrace-cost*"))


def hints(build, *options, **more):
    return run(COST, "hints", "--build", build, *options, **more)


def audit(build, *options, **more):
    return json.loads(hints(build, "--json", *options, **more).stdout)


def counts(build, command, *options):
    sites = audit(build, "--run", command, "--no-timing", *options)["sites"]
    return [(each["file"], each["line"], each["right"], each["wrong"]) for each in sites]


def planted(project, *names):
    return [
        (name, number, *map(int, pair.split()))
        for name in names
        for number, line in enumerate((project / name).read_text().splitlines(), 1)
        for comment in re.findall(r"counts: (.*) \*/", line)
        for pair in comment.split(",")
    ]


def snapshot(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@both_compilers
def test_counts_are_exact_and_on_the_users_lines(project, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    assert counts(COUNTED, "./counted") == planted(project, "counted.c", "hints.h")


def test_crlf_and_a_byte_order_mark_change_nothing(project):
    truth = planted(project, "counted.c", "hints.h")
    for path in project.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert counts(COUNTED, "./counted") == truth


@both_compilers
def test_no_variant_changes_what_the_program_does(project, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    build = "$CC -std=gnu11 -O1 constructs.c -o constructs"
    result = audit(build, "--run", "./constructs", "--budget", "1")
    assert result["method"]["rounds"] and len(result["sites"]) == 23


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_cxx(project, monkeypatch, compiler):
    monkeypatch.setenv("CXX", compiler)
    found = counts("$CXX -std=c++14 -O1 constructs.cpp", "./a.out", "--only", "*.cpp")
    assert found == planted(project, "constructs.cpp")


BUILD_SYSTEMS = {
    "make": (
        "make -j2",
        "./counted",
        {
            "Makefile": "CFLAGS = -O1 -MMD\nLDLIBS = -pthread\ncounted: counted.o other.o\n"
            "\ttest -f other.d && $(CC) $^ $(LDLIBS) -o $@\n"
        },
    ),
    "cmake": (
        "cmake -S . -B build -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=1 && cmake --build build",
        "build/counted",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 4.4)\nproject(p C)\n"
            "add_library(other SHARED other.c)\nadd_executable(counted counted.c)\n"
            "target_link_libraries(counted other pthread)\n"
        },
    ),
    "meson": (
        "meson setup build && ninja -C build",
        "build/counted",
        {
            "meson.build": "project('p', 'c')\n"
            "meson.get_compiler('c').has_function('__builtin_expect')\n"
            "executable('counted', 'counted.c', link_with: shared_library('other', 'other.c'),"
            " link_args: '-pthread')\n"
        },
    ),
    "autotools": (
        "./configure && make",
        "./counted",
        {
            "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
            "AC_LINK_IFELSE([AC_LANG_PROGRAM([], [return __builtin_expect(0, 0);])],,[exit 1])\n"
            "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
            "Makefile.am": "bin_PROGRAMS = counted\ncounted_SOURCES = counted.c other.c\n"
            "counted_LDFLAGS = -pthread\n",
        },
    ),
}


@pytest.mark.parametrize("system", BUILD_SYSTEMS)
def test_a_tree_that_is_already_built_is_audited_and_left_alone(project, system):
    build, command, files = BUILD_SYSTEMS[system]
    for name, text in files.items():
        (project / name).write_text(text)
    if system == "autotools":
        run("autoreconf", "-i")
    run("sh", "-c", build)
    before = snapshot(project)
    truth = planted(project, "hints.h")
    assert counts(build, command, "--only", "*.h") == truth
    assert snapshot(project) == before


def test_full_paths_and_links_lead_to_the_copy(project):
    (project / "out").mkdir()
    (project / "link").symlink_to(project / "out")
    (project.parent / "beside").write_text("")
    (project / "up").symlink_to("../beside")
    before = snapshot(project)
    build = f"cd {project} && cat up && $CC -I{project} -O2 slowed.c -o link/slowed"
    assert len(counts(build, f"{project}/out/slowed 1 0")) == 2
    assert snapshot(project) == before


def many_hints(edit=None):
    """Forty functions of six shapes, a line each. `edit` is a line and the macro to use on it."""
    shapes = [
        "int f{n}(int *p) {{ if ({h}(*p > {n})) {{ out({n}); *p = 0; }} return out(*p) + 1; }}",
        "int f{n}(int a) {{ if ({h}(a == {n})) return out(a) * 3; return out(-a) + {n}; }}",
        "int f{n}(int *p) {{ int s = {n}; while ({h}(*p)) s += out(*p++); return s; }}",
        'int f{n}(int a) {{ if ({h}(a & {n})) say("one"); else say("two"); return 1; }}',
        # Only the relocations tell its two orders apart.
        "void f{n}(int a) {{ if ({h}(a > {n})) left(); else right(); }}",
    ]
    lines = [shapes[n % 5] for n in range(38)]
    lines += [
        "long f{n}(long a) {{ return {h}(a); }}",
        "static int f{n}(int a) {{ return {h}(a); }}",
    ]
    head = "int out(int); void say(const char *), left(void), right(void);"
    return (
        "#define HINT(x) __builtin_expect(!!(x), 0)\n#define removed(x) ((long)!!(x))\n"
        f"#define swapped(x) __builtin_expect(!!(x), 1)\n{head}\n"
    ) + "".join(
        shape.format(n=n, h=edit[1] if edit and edit[0] == n else "HINT") + "\n"
        for n, shape in enumerate(lines, 5)
    )


@both_compilers
def test_batches_agree_with_editing_each_hint_by_hand(project, monkeypatch, compiler):
    def assembly(edit=None):
        text = run(compiler, "-O2", "-S", "-xc", "-", "-o", "-", input=many_hints(edit)).stdout
        return re.sub(r"\.L\w+|#.*", "", text).split()

    monkeypatch.setenv("CC", compiler)
    (project / "many.c").write_text(many_hints())
    result = audit("$CC -O2 -c many.c")
    written = assembly()
    # One of each shape, and the two with no effect.
    for site in result["sites"][-7:]:
        truth = [assembly((site["line"], how)) != written for how in ("removed", "swapped")]
        assert [site["removal_changes_code"], site["swap_changes_code"]] == truth, site
        assert site["verdict"] == ("changes_code" if any(truth) else "no_effect")
        assert site["right"] is None
    # The others are as those of their shape. clang makes the same code of the fifth either way.
    changes = [each["changes_code"] for each in result["sites"]]
    assert changes[:33] == changes[5:38] and all(changes[:4]) and not any(changes[38:])
    assert result["method"]["compiles_one_by_one"] == 81 >= 3 * result["method"]["compiles"]
    assert result["timing"] is None


def test_one_by_one_gives_the_same_answers(project):
    build = "$CC -O2 -flto -c counted.c other.c"
    batched, single = audit(build), audit(build, "--one-by-one")
    assert batched["sites"] == single["sites"]
    assert single["method"]["compiles"] == single["method"]["compiles_one_by_one"]
    assert any(each["changes_code"] for each in batched["sites"])


def test_verdicts_in_text_and_markdown(project):
    (project / "a|`b\x1b.c").write_text(
        "#include <stdio.h>\n"
        "int main(int n, char **v) {\n"
        "if (__builtin_expect(n > 1 || !v, 0)) puts(*v);\n"
        "if (__builtin_expect(n == 1, 0)) fputs(*v, stdout);\n"
        "if (n > 5 && __builtin_expect(n, 7) == 7) perror(*v);\n"
        "fflush(stdout); return __builtin_expect(0, 0); }\n"
    )
    arguments = ("$CC -O2 a*b?.c", "--run", "./a.out", "--no-timing", "--quiet")
    done = hints(*arguments)
    assert not done.stderr and "\x1b" not in done.stdout
    assert "4 hints: 1 wrong, 1 right, 1 with no effect on the code, 1 never run" in done.stdout
    rows = [re.split(r"  +", line) for line in done.stdout.splitlines()[-4:]]
    assert [row[5] for row in rows] == ["right", "wrong", "never run", "no effect on the code"]
    assert rows[2][4].endswith("(to 0)")
    table = hints(*arguments, "--markdown").stdout.splitlines()[-6:]
    assert all(len(re.findall(r"(?<!\\)\|", line)) == 8 for line in table)
    assert table[2].startswith("| `` a\\|`b\\x1b.c:3 `` | 1 | 0 |")


def test_a_planted_slowdown_is_found(project):
    result = audit(SLOWED, "--run", "./slowed 1000000 300", "--budget", "4")
    for arm in "removed", "swapped":
        timing = result["timing"][arm]
        assert timing["verdict"] == "slower"
        assert 0 < timing["low"] < timing["change_percent"] < timing["high"]
    assert result["conclusion"].startswith("The hints help")


def test_a_run_can_report_its_own_cost(project):
    command = "./slowed 1 3 | sed 's/ .*/ ns/; s/^/lz4 cost: 10/'"
    result = audit(SLOWED, "--run", command, "--budget", "1", "--reported")
    assert result["method"]["basis"] == "reported"
    changes = {arm: each["change_percent"] for arm, each in result["timing"].items()}
    assert changes == {"removed": 3, "swapped": 3, "control": 0}
    assert result["timing"]["control"]["verdict"] == "inconclusive"


@pytest.mark.parametrize("linker", ["bfd", "lld", "gold"])
def test_runs_are_pinned_interleaved_and_in_many_layouts(project, tmp_path, linker):
    """The program is a stripped copy of what was linked, and its object is gone."""
    (project / "where.c").write_text(
        "#define _GNU_SOURCE\n#include <sched.h>\n#include <stdio.h>\n"
        "extern char __executable_start;\n"
        "int main(int n, char **v) { cpu_set_t s; sched_getaffinity(0, sizeof s, &s);\n"
        'printf("%d %ld\\n", CPU_COUNT(&s), (char *)main - &__executable_start);\n'
        "return __builtin_expect(n > 1, 0); }\n"
    )
    build = f"$CC -O2 -c where.c && $CC -fuse-ld={linker} where.o && strip a.out -o where"
    log = tmp_path / "runs"
    method = audit(build + " && rm where.o", "--run", f"./where >>{log}", "--budget", "1")["method"]
    runs = [line.split() for line in log.read_text().splitlines()][4:]
    assert len(runs) == 4 * method["layouts"] * method["rounds"]
    assert {cpus for cpus, _ in runs} == {"1"}
    first_round = [address for _, address in runs[: 4 * method["layouts"]]]
    assert len(set(first_round)) > 2 * method["layouts"]


def test_counters_are_read_where_there_are_some(project):
    preload = {"LD_PRELOAD": str(BUILD / "tests/libsoftware_counters.so")}
    arguments = ("--run", "./slowed 1000000 300", "--budget", "2")
    removed = audit(SLOWED, *arguments, env=os.environ | preload)["timing"]["removed"]
    if run(BUILD / "tests/can_count", status=None).returncode:
        pytest.skip("perf events are not allowed here")
    assert removed["cycles"]["low"] > 0 and removed["branch_misses"]["low"] > 0


@pytest.mark.parametrize(
    "command, reason",
    [("./slowed 1 0; sleep 0.2", "the budget must be"), ("true", "the run loads nothing")],
)
def test_what_cannot_be_timed_is_inconclusive(project, command, reason):
    result = audit(SLOWED, "--run", command, "--budget", "1")
    nothing = {"change_percent": None, "low": None, "high": None, "verdict": "inconclusive"}
    assert result["timing"] == dict.fromkeys(["removed", "swapped", "control"], nothing)
    assert reason in result["conclusion"]


@pytest.mark.parametrize(
    "build, command, words",
    [
        ("echo 'int a = ;' >a.c; $CC -c a.c", "true", ["a.c:1:", "build of the as-written"]),
        (SLOWED, "echo said; exit 3", ["said\n", "run of the as-written", "status 3"]),
        (SLOWED, "./slowed 1 9 | grep '^0'", ["run of the counting variant"]),
        ("gcc -O2 slowed.c", "./a.out 1 0", ["compiled nothing with $CC"]),
        ("$CC -O2 slowed.c -o $TMPDIR/slowed", "$TMPDIR/slowed 1 0", ["outside its copy"]),
    ],
)
def test_failures_say_what_failed(project, build, command, words):
    done = hints(build, "--run", command, status=1)
    assert not done.stdout and all(word in done.stderr for word in words), done.stderr


def test_a_project_with_no_hints_is_told_so(project):
    (project / "plain.c").write_text("int main(void) { return 0; }\n")
    done = hints("$CC plain.c", "--run", "./a.out", "--json")
    assert json.loads(done.stdout)["sites"] == [] and "no hints" in done.stderr


def test_one_line_can_be_chosen(project):
    name, line, *_ = truth = planted(project, "counted.c")[1]
    assert counts(COUNTED, "./counted", "--only", f"{name}:{line}") == [truth]


def test_system_headers_are_left_out_unless_asked_for(project, tmp_path):
    (tmp_path / "system").mkdir()
    (project / "hints.h").rename(tmp_path / "system/hints.h")
    build = f"$CC -isystem {tmp_path}/system -O2 -c slowed.c"
    assert [each["file"] for each in audit(build)["sites"]] == ["slowed.c"]
    assert f"{tmp_path}/system/hints.h:" in hints(build, "--system-headers").stdout


def test_kept_variants_can_be_compared(project):
    done = hints(SLOWED, "--run", "./slowed 1 0", "--budget", "1", "--keep")
    kept = done.stderr.split()[-1]
    programs = [f"{kept}/{variant}/project/slowed" for variant in ("as-written", "removed")]
    assert "differ: 1 of 1" in run(COST, "diff", *programs, "mark").stdout
    shutil.rmtree(kept)


def test_an_interrupt_ends_the_build_and_cleans_up(project, tmp_path):
    mark = tmp_path / "pid"
    build = f"sleep 60 & echo $! >{mark}.new; mv {mark}.new {mark}; wait"
    with subprocess.Popen([COST, "hints", "--build", build]) as process:
        wait_until(mark.exists, "the build")
        process.terminate()
        assert process.wait(10) == 128 + signal.SIGTERM
    state = run("ps", "-o", "stat=", "-p", mark.read_text().strip(), status=None).stdout
    assert state[:1] in ("", "Z")


@pytest.mark.parametrize(
    "arguments",
    ["", "nothing", "hints", "hints --build", "hints --build make all", "diff a", "sites"]
    + [f"hints --build x {bad}" for bad in ("--budget 0", "--cpus 9999", "--format x", "-z")],
)
def test_wrong_usage(arguments):
    done = run(COST, *arguments.split(), status=2)
    assert "Usage: madtrace-cost" in done.stderr and not done.stdout


def test_the_installed_program_works_when_moved(project, prefix):
    program = prefix / "bin/madtrace-cost"
    assert "2 hints" in run(program, "hints", "--build", SLOWED).stdout
    assert not re.search("pcap|archive|umad", run("readelf", "-d", program).stdout)
    assert (prefix / "share/man/man1/madtrace-cost.1").exists()
