# SPDX-License-Identifier: BSD-2-Clause

foreach(example mad_events storage_client)
	add_executable(${example} ${example}.c)
	target_link_libraries(${example} PRIVATE madtrace::trace)
endforeach()

add_library(feeding OBJECT feeding.c)
target_link_libraries(feeding PRIVATE madtrace::trace)
