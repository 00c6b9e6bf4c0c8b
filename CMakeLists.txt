# SPDX-License-Identifier: BSD-2-Clause
cmake_minimum_required(VERSION 4.4)
project(madtrace VERSION 0.1.0 LANGUAGES C ASM
	DESCRIPTION "Recorder and diagnostician for InfiniBand management traffic")

set(least_version_GNU 16)
set(least_version_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${least_version_${CMAKE_C_COMPILER_ID}}")
	message(FATAL_ERROR "madtrace needs GCC ${least_version_GNU} or Clang ${least_version_Clang}, "
		"and ${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}. Set CC, and use a new build directory.")
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

option(MADTRACE_TOOLS "Build the tools too; the library alone needs only libzstd and xxHash" ${PROJECT_IS_TOP_LEVEL})
set(MADTRACE_BENCH OFF CACHE STRING "Build the benchmarks' peers: ON, or CHECK for those in C, cut down")
option(MADTRACE_TESTS "Build the tests and examples; needs what scripts/setup installs" OFF)
option(MADTRACE_FUZZ "Link the fuzz targets with libFuzzer; see scripts/fuzz" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
	set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE MADTRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wundef -ffunction-sections -fdata-sections
	"$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
	"-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
# A project that includes this one may have no build type, and still wants its tracing fast.
add_compile_options("$<$<STREQUAL:$<CONFIG>,>:-O2>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

# Of xxHash, only the header is used.
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
if(MADTRACE_TOOLS)
	pkg_check_modules(UMAD REQUIRED IMPORTED_TARGET libibumad)
	pkg_check_modules(PCAP REQUIRED IMPORTED_TARGET libpcap)
	pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
	pkg_check_modules(TRACING REQUIRED IMPORTED_TARGET libtracecmd libtracefs libtraceevent)
	pkg_check_modules(BPF REQUIRED IMPORTED_TARGET libbpf)
	pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
	pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.73)
endif()

add_subdirectory(src)

install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man3 FILES_MATCHING PATTERN *.3)
if(MADTRACE_TOOLS)
	install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
	install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
	install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 FILES_MATCHING PATTERN *.1)
	install(DIRECTORY packaging/systemd DESTINATION ${CMAKE_INSTALL_DATADIR}/madtrace)
	install(FILES packaging/prometheus/madtrace.rules.yml DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
	foreach(program madtrace madtrace-cost)
		install(FILES packaging/completion/madtrace RENAME ${program}
			DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
	endforeach()
endif()

if(MADTRACE_TESTS)
	enable_testing()
	add_subdirectory(examples)
	add_subdirectory(tests)
endif()
if(MADTRACE_BENCH)
	add_subdirectory(bench)
endif()
