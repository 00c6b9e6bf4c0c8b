// SPDX-License-Identifier: BSD-2-Clause
/* Takes the messages of osm_log() and osm_log_v2(), with their formatting deferred. */
#include "capture/constant_text.h"
#include "capture/opensm.h"
#include "capture/opensm_sites.h"
#include "capture/secret.h"
#include "mad/keys.h"
#include "mad/text_keys.h"
#include "store/conversion.h"
#include "trace/api.h"

thread_local bool opensm_passing_on;

void format_add_literal(struct buffer *format, const char *text)
{
	for (; *text; text++)
		buffer_fill(format, *text, *text == '%' ? 2 : 1);
}

void format_add_prefix(struct buffer *format, const char *prefix)
{
	if (prefix) {
		format_add_literal(format, prefix);
		buffer_add_text(format, ": ");
	}
}

/* As OSM_LOG, OSM_LOG_ENTER and OSM_LOG_EXIT begin their formats. */
static inline bool begins_with_function(const char *format)
{
	return format[0] == '%' && format[1] == 's' && format[2] == ':';
}

/* The format without the conversion of an argument that has become part of the site. */
static const char *remaining_format(const struct opensm_site_key *key)
{
	return (const char *)key->format + (key->function ? strlen("%s") : 0);
}

/* False if a key is printed in a form that masking its argument would not reach. */
static bool find_secret_slots(const char *format, struct opensm_site *site)
{
	struct conversion conversion;
	unsigned slot = 0;

	for (const char *at = format; conversion_find(at, &conversion); at = conversion.end) {
		if (conversion.kind == CONVERSION_PERCENT)
			continue;
		slot += (conversion.width == CONVERSION_STAR) +
			(conversion.precision == CONVERSION_STAR);
		if (text_ends_with_key_label(format, (size_t)(conversion.start - format))) {
			if (message_argument(site->plan, slot) != ARGUMENT_LONG)
				return false;
			site->secret_slots |= 1U << slot;
		}
		slot++;
	}
	return true;
}

static struct opensm_site *add_site(const struct opensm_site_key *key)
{
	const char *format = remaining_format(key);
	struct opensm_site site = { .key = *key, .plan = message_plan(format) };
	/* A bare string is a dump that OpenSM has formatted, and may hold anything. */
	const bool is_bare = !strcmp(key->format, "%s") || !strcmp(key->format, "%s\n");

	site.is_deferred = !is_bare && !format_hides_keys_in_strings(format) &&
			   site.plan.shape != MESSAGE_AS_TEXT && find_secret_slots(format, &site);
	return opensm_site_add(&site);
}

/* Text that can change cannot be part of a key: the message is then recorded as text. */
static struct opensm_site *find_site(struct opensm_site_key key)
{
	const int saved_errno = errno;

	if (!text_is_constant(key.format) || (key.function && !text_is_constant(key.function)))
		key = (struct opensm_site_key){ .format = "%s",
						.prefix = key.prefix,
						.level = key.level };

	struct opensm_site *site = opensm_site_find(&key) ?: add_site(&key);

	errno = saved_errno;
	return site;
}

static uint64_t bind_site(struct opensm_site *site)
{
	const int saved_errno = errno;
	const struct opensm_site_key *key = &site->key;
	struct buffer format = {};

	format_add_prefix(&format, key->prefix);
	if (site->is_deferred)
		format_add_literal(&format, key->function ?: "");
	buffer_add_text(&format, site->is_deferred ? remaining_format(key) : "%s");

	struct mt_schema schema = {
		.function = key->function,
		.format = buffer_text(&format),
		.level = key->level,
		.channel = MT_CHANNEL_OPENSM,
	};
	struct mt_field fields[MESSAGE_ARGUMENTS_MAX];

	message_describe(site->is_deferred ? site->plan : message_plan("%s"), &schema, fields);

	const uint64_t binding =
		format.failed ? SITE_OFF : site_bind_if_selected(&site->binding, &schema);

	buffer_free(&format);
	errno = saved_errno;
	return binding;
}

static void mask_slots(uint64_t *slots, uint32_t which)
{
	const uint32_t *secret = masking_secret();

	for (; secret && which; which &= which - 1)
		slots[__builtin_ctz(which)] = mask_key(secret, slots[__builtin_ctz(which)]);
}

static size_t take_deferred(const struct opensm_site *site, uint8_t *payload, va_list arguments)
{
	if (site->key.function)
		(void)va_arg(arguments, const char *);

	const size_t size = message_take(site->plan, payload, arguments);

	mask_slots((uint64_t *)payload, site->secret_slots);
	return size;
}

static size_t take_text(uint8_t *payload, const char *format, va_list arguments)
{
	const size_t size = message_format(payload, format, arguments);

	if (masking_secret())
		mask_text_keys(masking_secret(), (char *)payload + MESSAGE_SLOT,
			       size - MESSAGE_SLOT);
	return size;
}

[[gnu::always_inline]] static inline struct opensm_site_key
key_of(const struct opensm_log *log, uint8_t level, const char *format, va_list *arguments)
{
	return (struct opensm_site_key){
		.format = format,
		.function = begins_with_function(format) ?
				    va_arg(*arguments, const char *) ?: "(null)" :
				    nullptr,
		.prefix = log->log_prefix,
		.level = level,
	};
}

/* Whether the recording has taken the message, if only to count it as lost. */
static bool record(const struct opensm_log *log, uint8_t level, const char *format,
		   va_list arguments)
{
	va_list first;

	va_copy(first, arguments);

	struct opensm_site *site = find_site(key_of(log, level, format, &first));

	va_end(first);
	if (!site)
		return false;

	const uint64_t binding = binding_is_current(binding_load(&site->binding)) ?
					 binding_load(&site->binding) :
					 bind_site(site);
	uint8_t *payload =
		producer_reserve(binding, site->is_deferred ? site->plan.room : MTR_RECORD_MAX);

	if (payload)
		producer_commit(site->is_deferred ? take_deferred(site, payload, arguments) :
						    take_text(payload, format, arguments));
	return (uint32_t)binding != SITE_OFF;
}

/* Nearly all messages: of an extra level, at a known site, with no key among their arguments. */
[[gnu::always_inline]] static inline bool
record_quickly(const struct opensm_log *log, uint8_t level, const char *format, va_list *arguments)
{
	const struct opensm_site_key key = key_of(log, level, format, arguments);
	const struct opensm_site *site = opensm_site_find(&key);

	return site && site->is_deferred && !site->secret_slots &&
	       message_record_quickly(binding_load(&site->binding), site->plan, arguments);
}

/* C cannot pass a variable number of arguments on, so OpenSM gets the finished text. */
static void pass_on(struct opensm_log *log, uint8_t level, int module, const char *format,
		    va_list arguments)
{
	char text[OPENSM_LINE_MAX];

	vsnprintf(text,
		  sizeof(text) - (log->log_prefix ?
					  MIN(strlen(log->log_prefix) + 2, sizeof(text) - 1) :
					  0),
		  format, arguments);
	if (level & MT_LEVEL_ERROR)
		mt_dump();
	if (module == OPENSM_NO_MODULE)
		OPENSM_REAL(osm_log)(log, level, "%s", text);
	else
		OPENSM_REAL(osm_log_v2)(log, level, module, "%s", text);
}

[[gnu::noinline]] static void take_slowly(struct opensm_log *log, uint8_t level, int module,
					  const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	if (opensm_passing_on || !record(log, level, format, arguments) ||
	    opensm_keeps(opensm_active(log, level, module)))
		pass_on(log, level, module, format, again);
	va_end(again);
}

/* A macro, because only the variadic function itself can start its arguments again. */
#define TAKE_MESSAGE(log, level, module, format)                                                   \
	do {                                                                                       \
		const uint8_t active = opensm_active(log, level, module);                          \
		va_list quick, arguments;                                                          \
		if (!active)                                                                       \
			return;                                                                    \
		va_start(quick);                                                                   \
		const bool done = !opensm_keeps(active) && !opensm_passing_on &&                   \
				  record_quickly(log, level, format, &quick);                      \
		va_end(quick);                                                                     \
		if (done)                                                                          \
			return;                                                                    \
		va_start(arguments);                                                               \
		take_slowly(log, level, module, format, arguments);                                \
		va_end(arguments);                                                                 \
	} while (0)

void take_osm_log(struct opensm_log *log, uint8_t level, const char *format, ...)
{
	TAKE_MESSAGE(log, level, OPENSM_NO_MODULE, format);
}

void take_osm_log_v2(struct opensm_log *log, uint8_t level, int module, const char *format, ...)
{
	TAKE_MESSAGE(log, level, module, format);
}
