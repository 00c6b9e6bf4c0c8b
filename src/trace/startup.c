// SPDX-License-Identifier: BSD-2-Clause
#include "trace/startup.h"

#include <errno.h>
#include <stdlib.h>

#include "trace/api.h"
#include "trace/control.h"
#include "trace/log.h"
#include "trace/producer.h"
#include "trace/service.h"
#include "trace/sites.h"
#include "trace/standalone.h"

static bool has_services;

static void after_fork_in_child(void)
{
	const int saved_errno = errno;

	producer_forget_rings();
	sites_visit(log_forget_suppressed, nullptr);
	process_unlock();
	service_forget();
	if (has_services) {
		standalone_after_fork();
		control_start();
	}
	errno = saved_errno;
}

static void use_session(struct session *session)
{
	process_lock();
	process_set_session(session);
	process_unlock();
}

static void join(void)
{
	const char *name = secure_getenv(SESSION_VARIABLE);

	pthread_atfork(process_lock, process_unlock, after_fork_in_child);
	use_session(name ? session_join(name) : nullptr);
}

void startup_join(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const int saved_errno = errno;

	pthread_once(&once, join);
	errno = saved_errno;
}

static void start_services(void)
{
	const char *output = secure_getenv("MADTRACE_OUTPUT");

	startup_join();
	if (!process_session() && output && *output)
		use_session(standalone_start(output));
	control_start();
	has_services = true;
}

static void warn_if_refused(int error)
{
	static bool warned;
	char text[256];

	if (!error || warned)
		return;
	warned = true;
	sites_explain(error, text, sizeof(text));
	process_warn(text);
}

void mt_module_add(struct mt_module *module, const struct mt_site_entry *start,
		   const struct mt_site_entry *stop)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const int saved_errno = errno;

	/* A module with no sites only includes the header, and should cost nothing. */
	if (start == stop)
		return;
	pthread_once(&once, start_services);
	process_lock();
	if (!module->users++) {
		module->start = start;
		module->stop = stop;
		warn_if_refused(sites_add(module));
	}
	process_unlock();
	errno = saved_errno;
}

void mt_module_remove(struct mt_module *module)
{
	process_lock();
	if (module->users && !--module->users) {
		sites_visit_module(module, log_suppressed, nullptr);
		sites_remove(module);
	}
	process_unlock();
}

[[gnu::destructor(101)]] static void stop(void)
{
	if (!has_services)
		return;
	process_lock();
	sites_visit(log_suppressed, nullptr);
	process_unlock();
	standalone_stop();
}

static int select_sites(const char *patterns, bool on)
{
	process_lock();

	const int error = process_select(patterns, on) ?: sites_update();

	process_unlock();
	return error;
}

int mt_enable(const char *patterns)
{
	return select_sites(patterns, true);
}

int mt_disable(const char *patterns)
{
	return select_sites(patterns, false);
}
