// SPDX-License-Identifier: BSD-2-Clause
#include "trace/log.h"

#include "trace/errors.h"
#include "trace/site_state.h"

/* The kernel's own defaults. */
enum {
	LIMIT_BURST = 10
};
constexpr int64_t LIMIT_WINDOW_NS = 5 * NS_PER_S;

[[gnu::noinline]] static uint64_t bind_message(struct mt_site *site)
{
	struct site_state *state = state_of(site);
	struct mt_schema schema = site_schema(site);
	struct mt_field fields[MESSAGE_ARGUMENTS_MAX];
	const struct message_plan plan = message_plan(site->format);

	/* Threads that race here store the same values. */
	message_plan_store(&state->plan, plan);
	message_describe(plan, &schema, fields);
	return site_bind(&state->binding, &schema);
}

static void record_message(struct mt_site *site, const struct mt_context *context,
			   va_list arguments)
{
	struct site_state *state = state_of(site);
	uint64_t binding = binding_load(&state->binding);

	if (!binding_is_current(binding))
		binding = bind_message(site);

	const struct message_plan plan = message_plan_load(&state->plan);
	uint8_t *payload = context ? context_reserve(context, binding, plan.room) :
				     producer_reserve(binding, plan.room);

	if (payload)
		producer_commit(plan.shape == MESSAGE_AS_TEXT ?
					message_format(payload, site->format, arguments) :
					message_take(plan, payload, arguments));
}

static void record_and_print(struct mt_site *site, const struct mt_context *context,
			     va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	if (site_is_on(site))
		record_message(site, context, arguments);
	if (site->kind & MT_SITE_ERROR) {
		mt_dump();
		error_print(site, context, site->format, again);
	}
	va_end(again);
}

static void log_as(struct mt_site *site, ...)
{
	va_list arguments;

	va_start(arguments);
	record_and_print(site, nullptr, arguments);
	va_end(arguments);
}

void log_suppressed(void *, struct mt_site *site)
{
	const uint32_t count =
		site->kind & MT_SITE_LIMITED ? atomic_exchange(&state_of(site)->suppressed, 0) : 0;
	struct mt_site twin = {
		.name = site->name,
		.file = site->file,
		.function = site->function,
		.format = "suppressed %u more from line %u",
		.line = site->line,
		.level = site->level,
		.kind = site->kind,
		.on = site_is_on(site),
	};

	if (count)
		log_as(&twin, count, site->line);
}

void log_forget_suppressed(void *, struct mt_site *site)
{
	if (site->kind & MT_SITE_LIMITED)
		state_of(site)->suppressed = 0;
}

static bool admit(struct mt_site *site)
{
	struct site_state *state = state_of(site);
	const int64_t now = clock_ns(CLOCK_MONOTONIC_COARSE);
	int64_t start = state->window_start;

	if ((!start || now - start >= LIMIT_WINDOW_NS) &&
	    atomic_compare_exchange_strong(&state->window_start, &start, now)) {
		if (start)
			state->admitted = 0;
		log_suppressed(nullptr, site);
	}
	if (state->admitted < LIMIT_BURST && atomic_fetch_add(&state->admitted, 1) < LIMIT_BURST)
		return true;
	atomic_fetch_add(&state->suppressed, 1);
	return false;
}

[[gnu::noinline]] static void log_slowly(struct mt_site *site, const struct mt_context *context,
					 va_list arguments)
{
	if (!(site->kind & MT_SITE_LIMITED) || admit(site))
		record_and_print(site, context, arguments);
}

void mt_log(struct mt_site *site, const struct mt_context *context, const char *, ...)
{
	const uint64_t binding = binding_load(&state_of(site)->binding);
	/* Two lists, so that the first stays in registers. */
	va_list quick, arguments;

	va_start(quick);

	const bool done =
		!context && !site->kind &&
		message_record_quickly(binding, message_plan_load(&state_of(site)->plan), &quick);

	va_end(quick);
	if (done)
		return;
	va_start(arguments);
	log_slowly(site, context, arguments);
	va_end(arguments);
}

void mt_dump(void)
{
	const int saved_errno = errno;
	struct session *session = process_session();

	if (session)
		session_request_dump(session);
	errno = saved_errno;
}
