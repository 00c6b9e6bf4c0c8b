// SPDX-License-Identifier: BSD-2-Clause
#include <quill/Backend.h>
#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/Logger.h>
#include <quill/sinks/FileSink.h>

#include "workload.h"

/* A blocking queue as large as madtrace's ring, so that nothing is lost. */
struct Options : quill::FrontendOptions {
	static constexpr quill::QueueType queue_type = quill::QueueType::BoundedBlocking;
	static constexpr uint32_t initial_queue_capacity = 1024 * 1024;
};

static quill::LoggerImpl<Options> *logger;

#define LOG_EXPANDED(...) QUILL_LOG_INFO(logger, __VA_ARGS__)
#define LOG_OFF(a, b) QUILL_LOG_DEBUG(logger, "qp {} length {}", a, b)
#define LOG_SHORT(count, size, name)                                                               \
	QUILL_LOG_INFO(logger, "request {} of {} bytes on {}", count, size, name)
#define LOG_WIDE(mad) LOG_EXPANDED(WIDE_FIELDS(AS_BRACES) WIDE_FIELDS(AS_OWN_TYPE))

static void peer_start(const char *file, bool)
{
	using Frontend = quill::FrontendImpl<Options>;
	quill::BackendOptions backend;

	backend.error_notifier = [](std::string const &) {};
	quill::Backend::start(backend);
	logger = Frontend::create_or_get_logger(
		"bench", Frontend::create_or_get_sink<quill::FileSink>(file));
}

static void peer_flush(void)
{
	logger->flush_log();
}

static void peer_stop(void)
{
	quill::Backend::stop();
}

#include "harness.h"
