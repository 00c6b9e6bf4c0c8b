# Defines madtrace::trace, and madtrace::trace_static.
include("${CMAKE_CURRENT_LIST_DIR}/madtraceTargets.cmake")
