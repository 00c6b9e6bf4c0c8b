# SPDX-License-Identifier: BSD-2-Clause

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(IBMAD REQUIRED IMPORTED_TARGET libibmad)
find_path(OPENSM_INCLUDE_DIR opensm/osm_log.h PATH_SUFFIXES infiniband REQUIRED)

add_link_options(-fno-lto)

add_library(test_support STATIC unit/support.c)
target_link_libraries(test_support PUBLIC madtrace_analysis PkgConfig::CMOCKA)

foreach(name engine escape inputs keys layouts message ring selection skipping store table window)
	add_executable(test_${name} unit/test_${name}.c)
	target_link_libraries(test_${name} PRIVATE test_support)
	add_test(NAME ${name} COMMAND test_${name})
	set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
target_link_libraries(test_layouts PRIVATE PkgConfig::IBMAD)
target_compile_definitions(test_skipping PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# Programs and libraries for the system tests to record.
add_executable(opensm_user programs/opensm_user.c)
target_include_directories(opensm_user SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
target_include_directories(opensm_user PRIVATE ../src ../include)
target_link_libraries(opensm_user PRIVATE opensm osmcomp)

foreach(name mad_scenes path_client sa_client)
	add_executable(${name} programs/${name}.c)
	target_link_libraries(${name} PRIVATE PkgConfig::UMAD)
endforeach()

add_executable(traced programs/traced.c)
target_link_libraries(traced PRIVATE madtrace::trace Threads::Threads ${CMAKE_DL_LIBS})

add_library(kernel_like_umad SHARED programs/kernel_like_umad.c)
add_library(other_opensm SHARED programs/other_opensm.c)
set_target_properties(kernel_like_umad other_opensm PROPERTIES
	C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY stand-ins)
set_target_properties(kernel_like_umad PROPERTIES OUTPUT_NAME ibumad SOVERSION 3)
set_target_properties(other_opensm PROPERTIES OUTPUT_NAME opensm SOVERSION 99)

add_executable(umad_user programs/umad_user.c)
target_link_libraries(umad_user PRIVATE kernel_like_umad other_opensm Threads::Threads)

add_executable(test_interval unit/test_interval.c ../src/cost/interval.c)
target_include_directories(test_interval PRIVATE ../src)
target_link_libraries(test_interval PRIVATE PkgConfig::CMOCKA m)
add_test(NAME interval COMMAND test_interval)

add_executable(can_count programs/can_count.c)
add_library(software_counters MODULE programs/software_counters.c)
target_include_directories(software_counters PRIVATE ../src)
target_link_libraries(software_counters PRIVATE ${CMAKE_DL_LIBS})

# madtrace-cost builds these in the system tests. Here they get the static checks.
add_library(planted_hints OBJECT programs/hints/constructs.c programs/hints/counted.c
	programs/hints/other.c programs/hints/slowed.c)
target_compile_options(planted_hints PRIVATE -UNDEBUG)

# The system tests build these in many ways. Here they get the static checks.
add_library(portable OBJECT programs/portable.c programs/portable_host.c)
target_link_libraries(portable PRIVATE madtrace::trace)

add_subdirectory(fuzz)
