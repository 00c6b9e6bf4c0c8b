# SPDX-License-Identifier: BSD-2-Clause
# One program for each peer that is installed. The benchmark names those that are not.

function(add_peer name source)
	add_executable(peer_${name} peers/${source})
	target_include_directories(peer_${name} PRIVATE peers)
	target_link_libraries(peer_${name} PRIVATE Threads::Threads ${ARGN})
	target_compile_options(peer_${name} PRIVATE -g0)
	if(MADTRACE_BENCH STREQUAL "CHECK")
		target_compile_definitions(peer_${name} PRIVATE FEW_SITES)
	endif()
endfunction()

add_peer(madtrace madtrace.c madtrace::trace)

find_path(OPENSM_INCLUDE_DIR opensm/osm_log.h PATH_SUFFIXES infiniband)
if(OPENSM_INCLUDE_DIR)
	add_peer(osm_log osm_log.c opensm osmcomp)
	target_include_directories(peer_osm_log SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
endif()

find_path(USDT_INCLUDE_DIR sys/sdt.h)
if(USDT_INCLUDE_DIR)
	add_peer(usdt usdt.c)
endif()

pkg_check_modules(LTTNG IMPORTED_TARGET lttng-ust)
if(LTTNG_FOUND)
	add_peer(lttng lttng.c PkgConfig::LTTNG)
endif()

if(MADTRACE_BENCH STREQUAL "CHECK")
	return()
endif()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

pkg_check_modules(SPDLOG IMPORTED_TARGET spdlog)
if(SPDLOG_FOUND)
	add_peer(spdlog spdlog.cpp PkgConfig::SPDLOG)
endif()

find_path(QUILL_INCLUDE_DIR quill/Backend.h HINTS ${PROJECT_SOURCE_DIR}/build-peers/include)
if(QUILL_INCLUDE_DIR)
	add_peer(quill quill.cpp)
	target_include_directories(peer_quill SYSTEM PRIVATE ${QUILL_INCLUDE_DIR})
endif()
