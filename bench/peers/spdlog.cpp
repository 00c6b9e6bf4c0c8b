// SPDX-License-Identifier: BSD-2-Clause
#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include "workload.h"

static std::shared_ptr<spdlog::logger> logger;

#define LOG_OFF(a, b) SPDLOG_LOGGER_INFO(logger, "qp {} length {}", a, b)
#define LOG_SHORT(count, size, name)                                                               \
	SPDLOG_LOGGER_INFO(logger, "request {} of {} bytes on {}", count, size, name)
#define LOG_WIDE(mad) SPDLOG_LOGGER_INFO(logger, WIDE_FIELDS(AS_BRACES) WIDE_FIELDS(AS_OWN_TYPE))

/* Asynchronous and blocking, so that nothing is lost. */
static void peer_start(const char *file, bool on)
{
	logger = spdlog::basic_logger_mt<spdlog::async_factory>("bench", file, true);
	logger->set_level(on ? spdlog::level::info : spdlog::level::err);
}

static void peer_flush(void)
{
	while (spdlog::thread_pool()->queue_size())
		std::this_thread::yield();
}

static void peer_stop(void)
{
	spdlog::shutdown();
}

#include "harness.h"
