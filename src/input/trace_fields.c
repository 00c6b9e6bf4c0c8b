// SPDX-License-Identifier: BSD-2-Clause
#include "input/trace_fields.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/macros.h"
#include "input/phrase.h"

/* The parsers return the end of what they took, or null if it is not there. */
static inline const char *parse_number(const char *at, uint64_t *value)
{
	const bool is_negative = *at == '-';
	const char *start = at += is_negative;
	uint64_t number = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x') {
		start = at += 2;
		for (int digit; (digit = hex_value(*at)) >= 0; at++)
			number = number << 4 | (unsigned)digit;
	} else {
		for (unsigned digit; (digit = (unsigned)*at - '0') < 10; at++)
			number = number * 10 + digit;
	}
	*value = is_negative ? -number : number;
	return at > start ? at : nullptr;
}

static inline const char *skip_word(const char *at)
{
	while ((unsigned char)*at > ' ')
		at++;
	return at;
}

/* "fe, 80, 00" or "00 01 13". */
static const char *parse_bytes(const struct kernel_field *field, const char *at,
			       struct kernel_event *event)
{
	uint8_t bytes[64];
	size_t count = 0;

	for (const char *next = at; count < sizeof(bytes) && hex_value(next[0]) >= 0 &&
				    hex_value(next[1]) >= 0 && !isalnum((unsigned char)next[2]);) {
		bytes[count++] = (uint8_t)(hex_value(next[0]) << 4 | hex_value(next[1]));
		for (next = at = next + 2; *next == ',' || *next == ' ' || *next == '\t';)
			next++;
	}
	kernel_field_set_bytes(field, event, bytes, count);
	return at;
}

/* fe80::1, 192.0.2.1:7174 or [fe80::1]:7174. Anything else is an address that is not known. */
static const char *parse_address(const struct kernel_field *field, const char *at,
				 struct kernel_event *event)
{
	const char *end = skip_word(at);
	const bool is_ipv6 = field->form == FORM_GID || *at == '[';
	char text[64];
	uint8_t address[16];

	*(char *)mempcpy(text, at, MIN((size_t)(end - at), sizeof(text) - 1)) = '\0';
	if (field->form == FORM_GID) {
		if (inet_pton(AF_INET6, text, address) == 1)
			kernel_field_set_bytes(field, event, address, sizeof(address));
		return end;
	}

	const char *port = strrchr(text, ':');

	text[strcspn(text, is_ipv6 ? "]" : ":")] = '\0';
	if (port && inet_pton(is_ipv6 ? AF_INET6 : AF_INET, text + is_ipv6, address) == 1)
		kernel_field_set_address(field, event, address, is_ipv6 ? 16 : 4,
					 (uint16_t)strtoul(port + 1, nullptr, 10));
	return end;
}

static const char *parse_array(const struct pattern_part *part, const char *at,
			       struct kernel_event *event)
{
	memset((uint8_t *)event + part->field->offset, 0, part->field->size);
	if ((*at | 0x20) == 'a' && !strncasecmp(at, "ARRAY[", strlen("ARRAY["))) {
		at = parse_bytes(part->field, at + strlen("ARRAY["), event);
		return *at == ']' ? at + 1 : nullptr;
	}
	if (part->field->form != FORM_PATH)
		return parse_address(part->field, at, event);
	return part->is_raw ? skip_word(at) : parse_bytes(part->field, at, event);
}

static inline const char *parse_value(const struct pattern_part *part, const char *at,
				      struct kernel_event *event)
{
	const struct kernel_field *field = part->field;
	uint64_t value;

	if (!field || field->form == FORM_UNUSED)
		return skip_word(at);
	if (field->form >= FORM_GID)
		return parse_array(part, at, event);
	at = parse_number(at, &value);
	if (part->is_raw)
		value = kernel_field_unswap(field, value);
	else if (field->form == FORM_DLID && value > UINT16_MAX)
		value = __builtin_bswap32((uint32_t)value);
	kernel_field_set(field, event, value);
	return at;
}

/* The first offset from `from` on at which they differ, or at least `end` if there is none before.
 */
static inline size_t first_difference(const char *known, const char *text, size_t from, size_t end)
{
	for (; from < end; from += 8) {
		const uint64_t differing = load_le64(known + from) ^ load_le64(text + from);

		if (differing)
			return from + (size_t)__builtin_ctzll(differing) / 8;
	}
	return from;
}

static bool follow_pattern(const struct field_pattern *pattern, const char *text,
			   struct kernel_event *event)
{
	const struct pattern_part *part = pattern->parts, *last = part + pattern->count - 1;

	kernel_event_copy(event, &pattern->event);
	/* `text` moves as values change their lengths, so that the pattern's offsets hold for it.
	 */
	for (size_t at = 0;
	     (at = first_difference(pattern->text, text, at, last->end + 1U)) <= last->end;) {
		while (part->end < at)
			part++;

		const char *end =
			at < part->start ? nullptr : parse_value(part, text + part->start, event);

		if (!end || part == last)
			return end;
		text = end - part->end;
		at = part++->end;
	}
	return true;
}

struct learner {
	struct field_pattern *pattern;
	uint64_t missing; /* bits: of kernel_fields */
};

static const struct kernel_field *claim(struct learner *learner, const char *word, size_t size,
					bool is_assigned)
{
	for (uint64_t left = learner->missing; left; left &= left - 1) {
		const struct kernel_field *field = &kernel_fields[__builtin_ctzll(left)];
		/* RDMA-CM prints its addresses as label=value. */
		const bool by_name = is_assigned && (field->form < FORM_SOURCE || size > 3);
		const char *called = by_name ? field->name : field->label;

		if (!strncasecmp(word, called, size) && !called[size]) {
			learner->missing &= ~(left & -left);
			return field;
		}
	}
	return nullptr;
}

static const char *add_part(struct learner *learner, const struct kernel_field *field,
			    const char *value, bool is_raw)
{
	struct field_pattern *pattern = learner->pattern;
	struct pattern_part part = { field, (uint16_t)(value - pattern->text), 0, is_raw };
	const char *end = parse_value(&part, value, &pattern->event);

	if (!end || pattern->count == ARRAY_SIZE(pattern->parts))
		return nullptr;
	part.end = (uint16_t)(end - pattern->text);
	pattern->parts[pattern->count++] = part;
	return end;
}

static const char *learn_word(struct learner *learner, const char *word)
{
	const char *end = word;

	while (isalpha((unsigned char)*end) || *end == '_' || *end == '.')
		end++;

	const bool is_assigned = *end == '=';
	const char *value = is_assigned ? end + 1 : end + strspn(end, " \t");
	const struct kernel_field *field = claim(learner, word, (size_t)(end - word), is_assigned);

	return field || is_assigned || isdigit((unsigned char)*value) ?
		       add_part(learner, field, value, is_assigned) :
		       end;
}

static bool learn_pattern(struct field_pattern *pattern, enum kernel_event_kind kind,
			  const char *text)
{
	struct learner learner = { pattern, 0 };
	const char *at = strncpy(pattern->text, text, FIELDS_TEXT_MAX);

	for (const struct kernel_field *field = kernel_fields; field->name; field++)
		if (field->groups & tracepoints[kind].group)
			learner.missing |= 1ULL << (field - kernel_fields);
	kernel_event_begin(&pattern->event, kind);
	pattern->count = 0;
	while (at && *at && learner.missing) {
		if (isalpha((unsigned char)*at))
			at = learn_word(&learner, at);
		else if (isdigit((unsigned char)at[*at == '-']))
			at = add_part(&learner, claim(&learner, "", 0, false), at, false);
		else
			at++;
	}
	if (at && !learner.missing)
		return true;
	pattern->count = 0;
	return false;
}

bool parse_trace_fields(struct field_pattern *pattern, enum kernel_event_kind kind,
			const char *text, struct kernel_event *event)
{
	if (pattern->count && follow_pattern(pattern, text, event))
		return true;
	if (!learn_pattern(pattern, kind, text))
		return false;
	kernel_event_copy(event, &pattern->event);
	return true;
}
