# SPDX-License-Identifier: BSD-2-Clause
"""madtrace-cost diff and sites, against what the compilers and binutils say."""

import json
import platform
import random
import shutil

import pytest

from harness import BUILD, ROOT, run

COST = BUILD / "bin/madtrace-cost"
CROSS = "aarch64-linux-gnu-gcc"
needs_cross = pytest.mark.skipif(not shutil.which(CROSS), reason="no arm64 compiler")
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it counts x86-64 bytes")
COMPILERS = ["gcc", "clang-22", pytest.param(CROSS, marks=needs_cross)]

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
#ifdef SHIFT
int earlier[999] = { 1 };
int shift(int a) { return printf("moves all the rest %d", earlier[a]) + getchar(); }
#endif
static volatile int counter;
__attribute__((noinline)) static int helper(int a) { return a + counter++; }
double scale(double a) { return a * FACTOR; }
int greet(int a) { return CALL(TEXT) + helper(a); }
int choose(int a) {
    switch (a) { case 0: return getchar(); case 1: return rand(); case 2: counter = 4; break;
                 case 3: return helper(7); case 4: counter--; break; case 5: abort(); }
    return 0;
}
int hinted(int *p) {
    if (__builtin_expect(*p > 3, EXPECT)) { printf("%d %d", p[1], p[2]); *p = rand(); }
    return helper(*p) + 1;
}
int main(int n, char **v) { return greet(n) + !v; }
"""


def build(folder, name, compiler, *flags, **changes):
    macros = {"FACTOR": 1.1, "CALL": "puts", "TEXT": '"one"', "EXPECT": 0} | changes
    defines = [f"-D{key}={value}" for key, value in macros.items()]
    run(compiler, "-O2", "-w", *flags, *defines, "-xc", "-", "-o", folder / name, input=SOURCE)
    return folder / name


def functions(*arguments):
    listed = json.loads(run(COST, "diff", "--json", *arguments).stdout)["functions"]
    return {each["name"]: each for each in listed}


def unlike(*arguments):
    ours = ("shift", "helper", "scale", "greet", "choose", "hinted")
    found = functions(*arguments)
    return {name for name in ours if name in found and found[name]["status"] != "same"}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("kind", ["-c", "-pie -fPIE", "-no-pie -fno-PIE", "-shared -fPIC"])
def test_moved_code_is_the_same_and_other_targets_are_not(tmp_path, compiler, kind):
    flags = [*kind.split(), "-fno-section-anchors"] if compiler == CROSS else kind.split()
    plain = build(tmp_path, "plain", compiler, *flags)
    assert unlike(plain, build(tmp_path, "moved", compiler, *flags, SHIFT=1)) == {"shift"}
    other = build(tmp_path, "other", compiler, *flags, CALL="remove", FACTOR=1.3)
    assert unlike(plain, other) == {"greet", "scale"}
    assert unlike(plain, build(tmp_path, "text", compiler, *flags, TEXT='"two"')) == {"greet"}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_hint_moves_bytes_from_hot_to_cold(tmp_path, compiler):
    rare, usual = (build(tmp_path, f"{n}.o", compiler, "-c", EXPECT=n) for n in (0, 1))
    found = functions(rare, usual)
    assert found["hinted"]["a"]["cold_bytes"] > 20 and found["hinted"]["a"]["cold_instructions"] > 4
    assert found["hinted"]["b"]["hot_bytes"] > found["hinted"]["a"]["hot_bytes"] + 15
    sizes = dict.fromkeys(found, 0)
    for line in run("nm", "-S", "--defined-only", rare).stdout.splitlines():
        if len(parts := line.split()) == 4 and parts[2] in "tT":
            sizes[parts[3].removesuffix(".cold")] += int(parts[1], 16)
    assert {n: f["a"]["hot_bytes"] + f["a"]["cold_bytes"] for n, f in found.items()} == sizes
    text = run(COST, "diff", rare, usual, "hinted").stdout
    assert "printf" in text and ".L1:" in text and "\nc " in text and "greet" not in text
    assert run(COST, "diff", rare, usual, "--markdown").stdout.count("```") == 2
    assert "printf" not in run(COST, "diff", rare, usual, "--summary").stdout


def test_files_that_cannot_be_compared(tmp_path):
    good = build(tmp_path, "good", "gcc")
    run("strip", good, "-o", tmp_path / "stripped")
    (tmp_path / "text").write_text("hello\n")
    for name, words in [("stripped", "stripped"), ("text", "not an ELF"), ("none", "No such")]:
        assert words in run(COST, "diff", good, tmp_path / name, status=1).stderr
    assert "no function" not in run(COST, "diff", good, good, "greet").stderr
    assert "called absent" in run(COST, "diff", good, good, "absent", status=1).stderr


TRACED = """#include <madtrace/trace.h>
static inline __attribute__((always_inline)) void twice(int a) { MT_INFO("twice %d", a); }
__attribute__((noinline)) int small(int a) { MT_DEBUG("small"); return a + 1; }
__attribute__((noinline)) int large(int *p) { MT_DEBUG("%d %d", p[0] * 3, p[1] / 7); return *p; }
int main(int n, char **v) { twice(n); if (!v) MT_ERROR("failed"); twice(small(n));
    return large(&n); }
"""


def traced(folder, name, compiler, *flags):
    (folder / "traced.c").write_text(TRACED)
    link = ["-Wl,--unresolved-symbols=ignore-all", "-shared", "-fPIC", "-o", name]
    run(compiler, "-O2", *flags, "-I", ROOT / "include", "traced.c", *link, cwd=folder)
    return folder / name


def sites(program):
    return json.loads(run(COST, "sites", "--json", program).stdout)["sites"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_sites(tmp_path, compiler):
    program = traced(tmp_path, "on", compiler)
    twice, small, large, error = sites(program)
    size = 5 if compiler != CROSS and platform.machine() == "x86_64" else 4
    assert (twice["copies"], twice["hot_bytes"], twice["hot_instructions"]) == (2, 2 * size, 2)
    assert (small["file"], small["line"], small["function"]) == ("traced.c", 3, "small")
    assert (small["format"], small["switch"], small["hot_bytes"]) == ("small", "patched", size)
    assert (error["switch"], error["hot_bytes"]) == ("always_on", None)
    assert large["cold_bytes"] > small["cold_bytes"] > 10
    # All that `large` has out of line is its site, and perhaps some padding.
    whole = functions(program, program, "large")["large"]["a"]
    assert 0 <= whole["cold_bytes"] - large["cold_bytes"] < 16
    assert "4 sites" in run(COST, "sites", program).stdout


@needs_x86
@pytest.mark.parametrize("flag", ["-O0", "-DMT_FLAG_SITES"])
def test_sites_that_test_a_flag(tmp_path, flag):
    small = sites(traced(tmp_path, "flag", "gcc", flag))[1]
    assert small["switch"] == "flag" and 5 < small["hot_bytes"] < 25 and small["cold_bytes"] > 10


def test_programs_with_less_to_tell(tmp_path):
    program = traced(tmp_path, "stripped", "gcc", "-s", "-fvisibility=hidden")
    done = run(COST, "sites", "--json", program)
    small = json.loads(done.stdout)["sites"][1]
    assert small["hot_bytes"] and small["cold_bytes"] is None and "stripped" in done.stderr
    assert "no madtrace sites" in run(COST, "sites", build(tmp_path, "plain", "gcc")).stderr
    assert "link it" in run(COST, "sites", build(tmp_path, "o", "gcc", "-c"), status=1).stderr


def test_damaged_files_do_not_crash_it(tmp_path):
    generator = random.Random(1)
    bad = tmp_path / "bad"
    for good in build(tmp_path, "object", "gcc", "-c"), traced(tmp_path, "library", "gcc"):
        for _ in range(60):
            data = bytearray(good.read_bytes())
            for _ in range(40):
                data[generator.randrange(len(data))] = generator.choice([0, 1, 0x7F, 0xFF])
            bad.write_bytes(data)
            for arguments in ("diff", good, bad), ("sites", bad):
                done = run(COST, *arguments, status=None)
                assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr
                assert "runtime error" not in done.stderr
