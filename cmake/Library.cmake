# SPDX-License-Identifier: BSD-2-Clause
# libmadtrace, shared and static, from the objects of madtrace_runtime; and what finds it.
include(CMakePackageConfigHelpers)

set(version_script ${PROJECT_SOURCE_DIR}/cmake/libmadtrace.map)

# The library has threads of its own, so whatever holds it must never be unloaded.
add_library(madtrace_shared SHARED $<TARGET_OBJECTS:madtrace_runtime>)
target_link_libraries(madtrace_shared PRIVATE PkgConfig::ZSTD Threads::Threads)
target_link_options(madtrace_shared PRIVATE
	LINKER:--version-script=${version_script} LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(madtrace_shared PROPERTIES
	EXPORT_NAME trace VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${version_script})

# One object whose inner names are local, so that none can clash with the program's.
set(whole_object ${CMAKE_CURRENT_BINARY_DIR}/madtrace.o)
add_custom_command(OUTPUT ${whole_object}
	COMMAND ${CMAKE_LINKER} -r -o ${whole_object} $<TARGET_OBJECTS:madtrace_runtime>
	COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole_object}
	DEPENDS madtrace_runtime $<TARGET_OBJECTS:madtrace_runtime>
	COMMAND_EXPAND_LISTS VERBATIM)
add_library(madtrace_static STATIC ${whole_object})
target_link_libraries(madtrace_static INTERFACE zstd pthread)
target_link_options(madtrace_static INTERFACE LINKER:-z,nodelete)
set_target_properties(madtrace_static PROPERTIES EXPORT_NAME trace_static LINKER_LANGUAGE C)

foreach(library madtrace_shared madtrace_static)
	target_include_directories(${library} INTERFACE
		$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
		$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
	set_target_properties(${library} PROPERTIES OUTPUT_NAME madtrace
		LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
		ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
add_library(madtrace::trace ALIAS madtrace_shared)
add_library(madtrace::trace_static ALIAS madtrace_static)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/madtrace)
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
configure_file(${PROJECT_SOURCE_DIR}/cmake/madtrace.pc.in madtrace.pc @ONLY)
write_basic_package_version_file(madtraceConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS madtrace_shared madtrace_static EXPORT madtrace)
install(EXPORT madtrace NAMESPACE madtrace:: FILE madtraceTargets.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/madtraceConfig.cmake
	${CMAKE_CURRENT_BINARY_DIR}/madtraceConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/madtrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/madtrace TYPE INCLUDE)
