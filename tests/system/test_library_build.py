# SPDX-License-Identifier: BSD-2-Clause
"""libmadtrace as a user builds against it: from an install, with each compiler, in each way."""

import ctypes
import os
import platform
import re
import shutil

import pytest

from harness import BUILD, PROGRAMS, ROOT, UMAD_USER, alone, json_lines, record, run, texts

# What these build and run is not sanitized.
pytestmark = pytest.mark.unsanitized

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-D_DEFAULT_SOURCE"]
COMPILERS = {
    "gcc": ["gcc", "-std=c11"],
    "gcc-c23": ["gcc", "-std=c23"],
    "clang": ["clang-22", "-std=c11"],
    "g++": ["g++", "-std=c++11", "-x", "c++"],
    "clang++": ["clang++-22", "-std=c++23", "-x", "c++"],
}
EVENT = "{} 18446744073709551615 0x1020304 green -9 0.50 ttt 00ab ::1 {} (null) 0102ff"
ERROR_LINE = "use_everything: <name from -> to mlx5_0/2> error 7\n"
EVALUATIONS = 5
# Debian's gcc for arm64 is too old for the library's source, though not for its headers.
CROSS_C23 = ("clang-22", "--target=aarch64-linux-gnu", "-std=gnu23")
CROSS_GCC = ("aarch64-linux-gnu-gcc",)


def expected(compiler):
    destructor = ["destructor"] * compiler.endswith("++")
    inlined = [
        "enter",
        "inline 1",
        "after the guard",
        *destructor,
        "exit",
        "enter",
        "inline 2",
        *destructor,
        "exit",
    ]
    events = [EVENT.format(-5, "five"), EVENT.format(-6, "six")]
    return [*inlined, "template 3", "template 4", *events, "  ab|Broken pipe|1|1.5", "5", "error 7"]


def pkg_config(prefix, *options):
    path = next(prefix.glob("**/pkgconfig"))
    flags = run(
        "pkg-config", *options, "madtrace", env=os.environ | {"PKG_CONFIG_PATH": str(path)}
    ).stdout.split()
    return flags + [f"-Wl,-rpath,{path.parent}"] * ("--libs" in options)


def build(prefix, output, compiler, flags, *sources, static=False):
    libraries = pkg_config(prefix, "--libs", *["--static"] * static)
    if static:
        libraries = ["-l:libmadtrace.a" if flag == "-lmadtrace" else flag for flag in libraries]
    run(
        *COMPILERS[compiler],
        *STRICT,
        *flags,
        *pkg_config(prefix, "--cflags"),
        *sources,
        "-o",
        output,
        *libraries,
    )
    return output


def portable(prefix, tmp_path, compiler, flags, **options):
    return build(
        prefix,
        tmp_path / "program",
        compiler,
        flags,
        PROGRAMS / "portable.c",
        PROGRAMS / "portable_host.c",
        **options,
    )


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-Og",
        "-O2 -no-pie -fno-pie",
        "-O3 -flto -fPIE -pie",
        "-Os -ffunction-sections -Wl,--gc-sections",
        "-O2 -DMT_FLAG_SITES",
    ],
)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_macro(prefix, tmp_path, file, compiler, flags):
    linker = ["-fuse-ld=lld"] * compiler.startswith("clang")
    program = portable(prefix, tmp_path, compiler, flags.split() + linker)
    off = run(program)
    assert (off.stdout, off.stderr) == ("0\n", f"program: {ERROR_LINE}")
    assert record(file, program).stdout == f"{EVALUATIONS}\n"
    assert texts(file) == expected(compiler)


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_library_that_is_loaded_and_unloaded(prefix, tmp_path, file, compiler, static):
    plugin = build(
        prefix,
        tmp_path / "plugin.so",
        compiler,
        ["-O2", "-shared", "-fPIC"],
        PROGRAMS / "portable.c",
        static=static,
    )
    run("gcc", "-DAS_PLUGIN", PROGRAMS / "portable_host.c", "-o", tmp_path / "host")
    first, second = alone(file, tmp_path / "host", plugin).stdout.split()
    # With the static library inside it, the plugin is never unloaded.
    assert (int(first), int(second)) == (EVALUATIONS, EVALUATIONS * (1 + static))
    assert texts(file) == expected(compiler) + [
        second if text == "5" else text for text in expected(compiler)
    ]


def test_a_fully_static_program(prefix, tmp_path, file):
    program = portable(prefix, tmp_path, "gcc", ["-O2", "-static"], static=True)
    record(file, program)
    assert texts(file) == expected("gcc")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_that_forks(prefix, tmp_path, file, sanitizer):
    flags = ["-O2", f"-fsanitize={sanitizer}", "-D_GNU_SOURCE", "-Wno-pedantic", "-Wno-shadow"]
    program = build(prefix, tmp_path / "traced", "clang", flags, PROGRAMS / "traced.c")
    assert "Sanitizer" not in record(file, program, "family", "1000").stderr
    assert len(texts(file)) == 2005


@pytest.mark.parametrize("compiler", COMPILERS)
def test_sites_compiled_out(prefix, tmp_path, file, compiler):
    program = portable(prefix, tmp_path, compiler, ["-O2", "-DMT_NO_SITES"])
    done = record(file, program)
    assert done.stdout == "0\n" and ERROR_LINE in done.stderr and texts(file) == []
    assert b"after the guard" not in program.read_bytes()


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ('void f(void) { MT_INFO("%s", 1); }', "format"),
        ("void f(const char *format) { MT_INFO(format); }", "expected"),
        ("void f(void) { MT_TRACE(undefined, 1); }", "mt_event_undefined"),
        (
            "MT_EVENT_CLASS(c, MT_PROTO(int a), MT_FIELDS(MT_INTEGER(int, a)),"
            'MT_ASSIGN(entry->a = a;), MT_PRINT("%d", typo));',
            "typo",
        ),
    ],
)
def test_mistakes_do_not_compile(prefix, code, complaint):
    command = [
        "gcc",
        "-Wall",
        "-Werror",
        "-fsyntax-only",
        *pkg_config(prefix, "--cflags"),
        "-x",
        "c",
        "-",
    ]
    assert (
        complaint in run(*command, input=f"#include <madtrace/trace.h>\n{code}\n", status=1).stderr
    )


@pytest.mark.parametrize("target", ["trace", "trace_static"])
def test_the_cmake_package(prefix, tmp_path, file, target):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(user C)\n"
        "find_package(madtrace 0.1 REQUIRED)\n"
        f"add_executable(user {ROOT}/examples/mad_events.c)\n"
        f"target_link_libraries(user madtrace::{target})\n"
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    alone(file, tmp_path / "build/user")
    events = json_lines("log", file)
    assert [event["event"] for event in events] == ["send", "resend", "resend", "error"]
    assert len(events[0]["fields"]) == 24
    wanted = {
        "tid": "0x0000001200000034",
        "method": "Get",
        "attr_id": 0x35,
        "gid": "fe80::7",
        "timeout": 0.5,
        "error": -110,
    }
    assert events[-1]["fields"].items() >= wanted.items()


def test_only_the_declared_names_are_exported_and_each_is_versioned(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/madtrace").iterdir())
    declared = set(re.findall(r"MT_PUBLIC [^;(]*?(mt_\w+)\(", headers))

    def defined(name, *options):
        lines = run(
            "nm", "--defined-only", *options, next(prefix.glob(f"**/{name}"))
        ).stdout.splitlines()
        return {
            line.split()[2] for line in lines if len(line.split()) == 3 and line.split()[1] != "A"
        }

    assert defined("libmadtrace.so", "-D") == {f"{name}@@MADTRACE_0.1" for name in declared}
    assert defined("libmadtrace.a", "-g") == declared


@pytest.mark.parametrize("header", ["trace", "reader"])
def test_the_manual_page_has_every_public_name(header):
    page = ROOT / f"man/madtrace-{header}.3"
    shown = run("man", "--warnings", "-l", page, env=os.environ | {"MANWIDTH": "200"})
    text = (ROOT / f"include/madtrace/{header}.h").read_text()
    names = re.findall(r"MT_PUBLIC [^;(]*?(mt_\w+)\(", text) + re.findall(
        r"#define (MT_\w+)\(", text
    )
    assert names and [name for name in names if name not in shown.stdout] == []
    assert not shown.stderr


def test_the_examples_of_the_manual_pages(prefix, tmp_path, file):
    def example(header):
        source = re.findall(
            r"^\.EX\n(#include.*?)^\.EE",
            (ROOT / f"man/madtrace-{header}.3").read_text(),
            flags=re.M | re.S,
        )[-1]
        (tmp_path / f"{header}.c").write_text(source.replace("\\-", "-").replace("\\e", "\\"))
        return build(prefix, tmp_path / header, "gcc", ["-O2"], tmp_path / f"{header}.c")

    alone(file, example("trace"))
    reader = example("reader")
    assert run(reader, file).stdout.splitlines() == [
        "enter",
        "volume7: connected after 3 tries",
        "lid 7 Get on mlx5_0",
        "  its lid is 7",
        "exit",
    ]
    assert "not a madtrace recording" in run(reader, reader, status=1).stderr


def hot_path(objdump, binary, function):
    """The bytes and mnemonic of each instruction up to the first return."""
    listing = run(objdump, "-d", f"--disassemble={function}", binary).stdout
    code = [
        (raw.split(), text.split()[0])
        for raw, text in re.findall(r"^ +\w+:\t([^\t]+)\t(.+)$", listing, flags=re.M)
    ]
    return code[: [mnemonic for _, mnemonic in code].index("ret") + 1]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the instructions are those of x86-64")
@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
@pytest.mark.parametrize("function", ["send_with_pointers", "send_with_entry"])
def test_a_site_that_is_off_is_one_instruction_of_five_bytes(prefix, tmp_path, compiler, function):
    def compiled(*flags):
        run(
            compiler,
            "-O2",
            "-c",
            *flags,
            *pkg_config(prefix, "--cflags"),
            ROOT / "examples/feeding.c",
            "-o",
            tmp_path / "a.o",
        )
        return hot_path("objdump", tmp_path / "a.o", function)

    without, traced = compiled("-DMT_NO_SITES"), compiled()
    ((raw, mnemonic),) = [instruction for instruction in traced if instruction not in without]
    assert len(traced) == len(without) + 1
    assert (mnemonic, len(raw), raw[0]) == ("test", 5, "a9")


def forbid_writable_code():
    ctypes.CDLL(None).prctl(65, 1, 0, 0, 0)  # PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN


@pytest.mark.skipif(
    ctypes.CDLL(None).prctl(66, 0, 0, 0, 0) < 0, reason="the kernel has no PR_SET_MDWE"
)
def test_a_system_that_forbids_patching(prefix, tmp_path, file):
    refused = record(
        file, portable(prefix, tmp_path, "gcc", ["-O2"]), preexec_fn=forbid_writable_code
    )
    assert "forbids patching" in refused.stderr and "-DMT_FLAG_SITES" in refused.stderr
    assert refused.stdout == "0\n" and texts(file) == ["error 7"]
    flagged = portable(prefix, tmp_path, "gcc", ["-O2", "-DMT_FLAG_SITES"])
    record(file, flagged, options=["-f"], preexec_fn=forbid_writable_code)
    assert texts(file) == expected("gcc")


@pytest.fixture(scope="module")
def arm64(tmp_path_factory):
    """Builds for arm64, and runs under emulation beside the native recorder.

    That recorder does the compressing, so the guest's calls of zstd are left unresolved.
    """
    if not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")):
        pytest.skip("needs gcc-aarch64-linux-gnu and qemu-user")
    base = tmp_path_factory.mktemp("arm64")
    flags = [
        "-O2",
        "-fPIC",
        "-D_GNU_SOURCE",
        '-DMADTRACE_VERSION="0"',
        "-Wall",
        "-Wextra",
        "-Werror",
    ]
    flags += [f"-I{ROOT}/include", f"-I{ROOT}/src", "-idirafter", "/usr/include"]
    sources = [
        ROOT / "src/base/buffer.c",
        ROOT / "src/base/hash.c",
        ROOT / "src/base/io.c",
        *ROOT.glob("src/store/*.c"),
        *ROOT.glob("src/trace/*.c"),
    ]
    run(*CROSS_C23, *flags, "-fvisibility=hidden", "-c", *sources, cwd=base)
    runtime = list(base.glob("*.o"))

    def make(name, *arguments, with_runtime=True, cc=CROSS_C23):
        run(
            *cc,
            *flags,
            *arguments,
            *runtime * with_runtime,
            "-o",
            base / name,
            "-Wl,--unresolved-symbols=ignore-all",
            cwd=base,
        )
        return base / name

    return make


def emulate(file, program, *arguments, preload=""):
    command = [
        "qemu-aarch64",
        "-L",
        "/usr/aarch64-linux-gnu",
        "-E",
        f"LD_PRELOAD={preload}",
        program,
        *arguments,
    ]
    return record(file, *command, env=os.environ | {"MADTRACE_CLOCK": "monotonic"})


@pytest.mark.parametrize("cc", [CROSS_GCC, CROSS_C23])
def test_arm64_sites(arm64, file, cc):
    emulate(
        file,
        arm64("portable", "-static", PROGRAMS / "portable.c", PROGRAMS / "portable_host.c", cc=cc),
    )
    assert texts(file) == expected("gcc")
    feeding = arm64("feeding.so", "-shared", ROOT / "examples/feeding.c", cc=cc)
    code = hot_path("aarch64-linux-gnu-objdump", feeding, "send_with_entry")
    assert sorted(mnemonic for _, mnemonic in code if mnemonic != "mov") == [
        "add",
        "ldr",
        "nop",
        "ret",
        "str",
    ]


def test_arm64_patching_under_a_running_thread(arm64, file):
    emulate(file, arm64("traced", "-static", PROGRAMS / "traced.c"), "toggle", "500")
    assert len(texts(file)) == 500


def test_arm64_preload_passes_unknown_arguments_on(arm64, file):
    wire = [path for path in ROOT.glob("src/mad/*.c") if path.name != "names.c"]
    preload = arm64(
        "preload.so", "-shared", "-fvisibility=hidden", *ROOT.glob("src/capture/[!k]*.[cS]"), *wire
    )
    libraries = [
        arm64(name, "-shared", PROGRAMS / source, with_runtime=False)
        for name, source in (
            ("libibumad.so.3", "kernel_like_umad.c"),
            ("libopensm.so.99", "other_opensm.c"),
        )
    ]
    user = arm64(UMAD_USER.name, PROGRAMS / "umad_user.c", *libraries, with_runtime=False)
    assert (
        emulate(file, user, "other-opensm", preload=preload).stdout
        == "1.5 first 3 4 5 6 7 8\n2.5 again 3 4 5 6 7 8\n"
    )
    assert [t["outcome"] for t in json_lines("show", file)] == ["answered"]


def test_the_storage_client_names_the_failing_path(file):
    done = record(file, BUILD / "examples/storage_client")
    path = "<volume7 ip:192.0.2.2 -> ip:192.0.2.12 mlx5_0/2>"
    assert done.stderr.count(f"write_block: {path} write of block") == 10
    assert "Connection timed out" in done.stderr and "suppressed 20 more" in done.stderr
    errors = json_lines("log", file, "--level", "error")
    assert errors[0]["context"] == {
        "name": "volume7",
        "source": "ip:192.0.2.2",
        "destination": "ip:192.0.2.12",
        "device": "mlx5_0",
        "port": 2,
    }
