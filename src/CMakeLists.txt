# SPDX-License-Identifier: BSD-2-Clause

# What a traced process may load: it links only libc and the compressor.
add_library(madtrace_runtime OBJECT
	base/buffer.c base/hash.c base/io.c
	store/chunk_builder.c store/chunk_file.c store/chunk_reader.c store/connection.c
	store/conversion.c store/definition.c store/delta.c store/encoder.c store/encoder_section.c store/level.c store/record.c
	store/recording.c store/render.c store/section.c
	trace/checkpoint.c trace/context.c trace/control.c trace/dictionary.c trace/drain.c
	trace/errors.c trace/event.c trace/log.c trace/message.c trace/pace.c trace/patch.c
	trace/process.c trace/producer.c trace/reader.c trace/salvage.c trace/selection.c
	trace/service.c trace/session.c trace/session_file.c trace/sites.c trace/slice.c trace/standalone.c
	trace/startup.c trace/ticks.c trace/writer.c)
target_include_directories(madtrace_runtime PUBLIC . ../include PRIVATE ${XXHASH_INCLUDE_DIR})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
	target_sources(madtrace_runtime PRIVATE base/hash_avx2.c)
	set_source_files_properties(base/hash_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
# The static library is made by the plain linker.
target_compile_options(madtrace_runtime PRIVATE -fno-lto)
target_link_libraries(madtrace_runtime PUBLIC PkgConfig::ZSTD Threads::Threads)

include(${PROJECT_SOURCE_DIR}/cmake/Library.cmake)

if(NOT MADTRACE_TOOLS)
	return()
endif()

add_library(madtrace_wire STATIC $<TARGET_OBJECTS:madtrace_runtime>
	mad/class_tables.c mad/cm_tables.c mad/common_tables.c mad/congestion_tables.c mad/keys.c
	mad/perf_tables.c mad/role.c mad/sa_tables.c mad/smp_tables.c mad/text_keys.c mad/walk.c)
target_link_libraries(madtrace_wire PUBLIC madtrace_runtime)

# It exports the library's functions too, so that a program that has both has one runtime.
add_library(madtrace_preload MODULE capture/next.c capture/preload.c capture/umad.c capture/umad_ports.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
	target_sources(madtrace_preload PRIVATE
		capture/constant_text.c capture/opensm_dump.c capture/opensm_dump_layouts.c
		capture/opensm_jumps.S capture/opensm_log.c capture/opensm_resolve.c
		capture/opensm_sites.c)
endif()
target_include_directories(madtrace_preload PRIVATE ${UMAD_INCLUDE_DIRS})
target_link_libraries(madtrace_preload PRIVATE madtrace_runtime madtrace_wire ${CMAKE_DL_LIBS})
target_link_options(madtrace_preload PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-Bsymbolic)

# What madtrace-cost shares with madtrace.
add_library(madtrace_helpers STATIC
	base/command.c base/fail.c base/table.c output/escape.c output/json.c output/sink.c output/units.c)
target_link_libraries(madtrace_helpers PUBLIC madtrace_wire)

add_library(madtrace_analysis STATIC
	base/progress.c mad/names.c mad/words.c
	kernel/binary.c kernel/fields.c
	fabric/fabric.c fabric/forwarding.c fabric/learn.c fabric/route.c fabric/snapshot.c
	input/capture.c input/following.c input/input.c input/inputs.c input/kernel_connections.c
	input/kernel_observer.c input/lines.c input/log_dumps.c input/log_entries.c input/merge.c
	input/opensm_messages.c input/packet.c input/phrase.c input/read_ahead.c input/recorded.c
	input/recorded_kernel.c input/rmpp.c input/stream.c input/text_log.c input/tool_messages.c
	input/topology.c input/trace_dat.c input/trace_fields.c input/trace_line.c input/trace_text.c
	analysis/activity.c analysis/assumed_traffic.c analysis/clocks.c analysis/cm_failure.c
	analysis/connection.c analysis/copy.c analysis/counters.c analysis/crossings.c
	analysis/diagnosis.c analysis/engine.c analysis/evidence.c analysis/filter.c analysis/finding.c
	analysis/join_failure.c analysis/joiner.c analysis/kernel_arrivals.c analysis/kernel_match.c
	analysis/kernel_rules.c analysis/kernel_sends.c analysis/key_mismatch.c analysis/ledger.c
	analysis/life.c analysis/life_keeping.c analysis/loss_graph.c analysis/loss_model.c
	analysis/loss_rates.c analysis/loss_search.c
	analysis/lossy_element.c analysis/next_step.c analysis/pairing.c analysis/pending.c
	analysis/pipeline.c analysis/recent.c analysis/registration_failure.c analysis/sa_flood.c
	analysis/send_failure.c analysis/shared_route.c analysis/sighting.c analysis/skipping.c
	analysis/slow_responder.c analysis/statistics.c analysis/sweep_loop.c analysis/tally.c
	analysis/transaction.c analysis/trap_storm.c analysis/unreachable_node.c analysis/window.c
	analysis/wire.c
	qos/answer.c qos/check.c qos/judge.c qos/lexer.c qos/matcher.c qos/model.c qos/parse_policy.c
	qos/parse_setup.c qos/parse_ulps.c qos/parser.c qos/partitions.c qos/policy.c qos/problems.c
	qos/ranges.c qos/reach.c qos/reasons.c qos/replay.c qos/request.c qos/subnet.c
	output/caveats.c output/connection_view.c output/foreign_view.c output/html.c
	output/html_data.c output/info_view.c output/life_view.c
	output/log_view.c output/mad_fields.c output/nodes.c output/pcap_writer.c output/prometheus.c
	output/qos_explanation.c output/qos_parts.c output/qos_problems.c output/qos_replay.c
	output/report_json.c output/report_text.c output/timeline.c output/top_table.c
	output/transaction_csv.c output/transaction_json.c output/transaction_text.c)
target_link_libraries(madtrace_analysis PUBLIC madtrace_helpers PkgConfig::UMAD PkgConfig::PCAP
	PkgConfig::ARCHIVE PkgConfig::TRACING m)

# The BPF program is built ahead, and embedded.
find_program(BPF_COMPILER NAMES clang-22 clang REQUIRED)
set(bpf_object ${CMAKE_CURRENT_BINARY_DIR}/kernel.bpf.o)
list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE bpf_includes)
add_custom_command(OUTPUT ${bpf_object}
	COMMAND ${BPF_COMPILER} -target bpf -std=gnu23 -O2 -g -Wall -Wextra
		"$<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>"
		-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/= -fdebug-compilation-dir=.
		-I${CMAKE_CURRENT_SOURCE_DIR} ${BPF_CFLAGS} ${bpf_includes}
		-c ${CMAKE_CURRENT_SOURCE_DIR}/capture/kernel.bpf.c -o ${bpf_object}
	DEPENDS capture/kernel.bpf.c capture/kernel_structs.h kernel/event.h
	COMMAND_EXPAND_LISTS VERBATIM)
set_source_files_properties(capture/kernel_bpf.c PROPERTIES
	OBJECT_DEPENDS ${bpf_object}
	COMPILE_OPTIONS --embed-dir=${CMAKE_CURRENT_BINARY_DIR})

add_library(madtrace_commands STATIC
	cli/command.c cli/moment.c cli/reading.c cli/reading_names.c cli/reading_options.c
	cli/watch_commands.c)
target_link_libraries(madtrace_commands PUBLIC madtrace_analysis)

add_executable(madtrace
	capture/kernel_bpf.c capture/kernel_btf.c capture/kernel_ports.c capture/kernel_source.c
	capture/kernel_tracefs.c
	cli/archive.c cli/ctl.c cli/export.c cli/flight.c cli/info.c cli/log.c cli/main.c cli/qos.c
	cli/qos_check.c cli/qos_explain.c cli/qos_files.c cli/qos_replay.c cli/record.c
	cli/record_attach.c cli/record_front.c cli/record_job.c cli/record_preload.c
	cli/record_service.c cli/recorder.c cli/remote.c cli/report.c cli/show.c cli/watch_exec.c)
target_link_libraries(madtrace PRIVATE madtrace_commands PkgConfig::BPF)

# top and serve are a program of their own, so that no other command loads their libraries.
add_executable(madtrace_watch
	cli/serve.c cli/top.c cli/top_keys.c cli/top_screen.c cli/watch.c cli/watch_main.c
	cli/watch_recorder.c)
target_link_libraries(madtrace_watch PRIVATE madtrace_commands PkgConfig::NCURSES PkgConfig::MICROHTTPD)

include(${PROJECT_SOURCE_DIR}/cmake/Cost.cmake)

# Each MAD passes through many small functions in many files.
include(CheckIPOSupported)
check_ipo_supported(RESULT has_lto LANGUAGES C)
if(has_lto AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
	set_target_properties(madtrace madtrace_watch madtrace_commands madtrace_analysis madtrace_helpers
		PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
	# So that each of the tests need not compile these again as it is linked.
	if(MADTRACE_TESTS)
		target_compile_options(madtrace_analysis PRIVATE -ffat-lto-objects)
		target_compile_options(madtrace_helpers PRIVATE -ffat-lto-objects)
	endif()
endif()

# The program finds its other parts by a relative path, which is the same in the build tree.
file(RELATIVE_PATH bin_to_parts ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/madtrace)
target_compile_definitions(madtrace PRIVATE
	MADTRACE_PRELOAD="${bin_to_parts}/libmadtrace-preload.so"
	MADTRACE_WATCH="${bin_to_parts}/madtrace-watch")
set_target_properties(madtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_target_properties(madtrace_preload PROPERTIES
	OUTPUT_NAME madtrace-preload
	LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${bin_to_parts})
set_target_properties(madtrace_watch PROPERTIES
	OUTPUT_NAME madtrace-watch
	RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${bin_to_parts})
add_dependencies(madtrace madtrace_preload madtrace_watch)

install(TARGETS madtrace RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(TARGETS madtrace_preload madtrace_watch DESTINATION ${CMAKE_INSTALL_LIBDIR}/madtrace)
