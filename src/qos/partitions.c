// SPDX-License-Identifier: BSD-2-Clause
/*
 * OpenSM cuts each line up in place, in a buffer that it never clears, and in two cases steps past
 * the line's end into what earlier lines left there. Whether it accepts a file can hang on those
 * bytes, so this reader cuts at the same places.
 */
#include "qos/partitions.h"

#include <arpa/inet.h>
#include <byteswap.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "fabric/fabric.h"
#include "qos/policy.h"

#define BLANKS " \t\n"
#define COMPLAIN(reader, severity, at, ...)                                                        \
	problem_add(&(reader)->partitions->problems, severity, place_of(reader, at), __VA_ARGS__)

enum {
	/* The rest of a longer line counts as another line. */
	PIECE_MAX = 4094,
	ALL_TYPES = UINT8_MAX,
};

struct reader {
	struct partitions *partitions;
	struct partition *current; /* whose ports are being listed */
	bool is_full_by_default;
	size_t definitions;
	uint16_t last_generated;
	struct place start; /* of the piece */
	bool is_cut;	    /* the piece is only part of a line */
	char *at;
	size_t size;
	char piece[PIECE_MAX + 16];
};

/* "name" or "name=value", up to a comma. */
struct item {
	char *name, *value;
	bool is_last;
};

static struct place place_of(const struct reader *reader, const char *at)
{
	const size_t offset = MIN((size_t)(at - reader->piece), reader->size - 1);

	return (struct place){ reader->start.line, reader->start.column + (uint32_t)offset };
}

static const char *find_saving_fault(const char *text)
{
	for (; *text; text++)
		if (saving_fault(text))
			return saving_fault(text);
	return nullptr;
}

/* Always false. */
static bool refuse(struct reader *reader, const char *text, const char *why)
{
	const char *fault = find_saving_fault(text);

	if (text > reader->piece + reader->size)
		COMPLAIN(
			reader, SEVERITY_FATAL, text, "syntax",
			"OpenSM reads past a ';' that stands alone or follows an mgid with no flags, into what is left of an earlier line: put the ';' directly after a port");
	else if (fault)
		COMPLAIN(reader, SEVERITY_FATAL, text, "encoding", "%s", fault);
	else
		COMPLAIN(reader, SEVERITY_FATAL, text, "syntax", "'%.*s' %s%s",
			 (int)MIN(strcspn(text, "\n"), 40), text, why,
			 reader->is_cut ? "; OpenSM cuts a line after 4094 bytes" : "");
	return false;
}

static char *trimmed(char *text)
{
	text += strspn(text, BLANKS);
	for (char *end = strchr(text, '\0'); end > text && strchr(BLANKS, end[-1]);)
		*--end = '\0';
	return text;
}

static struct item next_item(struct reader *reader)
{
	char *text = reader->at, *end = strchrnul(text, ',');
	struct item item = { .is_last = !*end };

	*end = '\0';
	reader->at = end + 1;
	item.name = trimmed(strsep(&text, "="));
	item.value = text ? trimmed(text) : nullptr;
	return item;
}

/* OpenSM takes any beginning of a word for the word, even an empty one. */
static bool abbreviates(const char *text, const char *word)
{
	return !strncmp(text, word, strlen(text));
}

static struct partition *find(const struct partitions *partitions, uint16_t pkey, const char *name)
{
	struct partition *found = nullptr;

	FOREACH_ENTRY(each, partitions->list)
		if (name ? !strcmp(each->name, name) : each->pkey == pkey)
			if (!found || bswap_16(each->pkey) < bswap_16(found->pkey))
				found = each;
	return found;
}

static struct partition *add_partition(struct partitions *partitions, const char *name,
				       uint16_t pkey, struct place place)
{
	struct partition *partition =
		LIST_ADD(partitions->list, (struct partition){ .pkey = pkey, .place = place });

	if (*name)
		memcpy(partition->name, name, strnlen(name, PARTITION_NAME_MAX));
	else
		snprintf(partition->name, sizeof(partition->name), "%04x", pkey);
	return partition;
}

static bool open_partition(struct reader *reader, const char *name, uint16_t pkey,
			   struct place place)
{
	struct partitions *partitions = reader->partitions;

	reader->current = find(partitions, pkey, pkey ? nullptr : name);
	if (++reader->definitions > DEFINITIONS_MAX ||
	    (!reader->current && partitions->list.count == PARTITIONS_MAX)) {
		problem_add(&partitions->problems, SEVERITY_ERROR, place, "limit",
			    "more than %d partitions or %d definitions: madtrace reads no further",
			    PARTITIONS_MAX, DEFINITIONS_MAX);
		return false;
	}
	if (reader->current)
		return true;
	while (!pkey || find(partitions, pkey, nullptr))
		pkey = ++reader->last_generated;
	reader->current = add_partition(partitions, name ?: "", pkey, place);
	return true;
}

static bool is_other_flag(const char *name)
{
	static const char *const flags[] = { "mtu",    "rate",	    "scope", "Q_Key",
					     "TClass", "FlowLabel", "ipoib" };

	FOREACH(flag, flags)
		if (abbreviates(name, *flag))
			return true;
	return !strcmp(name, "indx0");
}

/* False if the word is none of the three. Without allow_both_pkeys, "both" is "full". */
static bool read_membership(const char *word, bool *is_full)
{
	const bool full = abbreviates(word, "full") || abbreviates(word, "both");

	if (!full && !abbreviates(word, "limited"))
		return false;
	*is_full = full;
	return true;
}

static bool read_sl(const char *text, uint8_t *sl)
{
	char *end;
	const unsigned value = (unsigned)strtoul(text, &end, 0);

	if (!*text || value >= SL_COUNT || (*end && !isspace((unsigned char)*end)))
		return false;
	*sl = (uint8_t)value;
	return true;
}

static void read_flag(struct reader *reader, struct item flag, uint8_t *sl)
{
	if (is_other_flag(flag.name) ||
	    (flag.value && !strcmp(flag.name, "sl") && read_sl(flag.value, sl)) ||
	    (flag.value && abbreviates(flag.name, "defmember") &&
	     read_membership(flag.value, &reader->is_full_by_default)))
		return;
	COMPLAIN(reader, SEVERITY_WARNING, flag.name, "ignored",
		 "OpenSM ignores '%.40s%s%.40s': it knows no such flag or value", flag.name,
		 flag.value ? "=" : "", flag.value ?: "");
}

static void set_sl(struct reader *reader, uint8_t sl, struct place place)
{
	struct partition *partition = reader->current;

	if (partition->sl && partition->sl != sl)
		problem_add(&reader->partitions->problems, SEVERITY_WARNING, place, "redefined",
			    "this definition changes the SL of partition '%s' from %u to %u",
			    partition->name, partition->sl, sl);
	partition->sl = sl;
	partition->place = place;
}

/* name=pkey, flag, flag=value: */
static bool read_header(struct reader *reader)
{
	char *colon = strchr(reader->at, ':'), *end = nullptr;
	const struct place place = place_of(reader, reader->at);
	uint8_t sl = 0;

	if (!colon)
		return refuse(reader, reader->at,
			      "is not a partition's definition, which has a ':' on its first line");
	*colon = '\0';

	struct item title = next_item(reader);

	reader->is_full_by_default = false;
	for (struct item flag = title; !flag.is_last;)
		read_flag(reader, flag = next_item(reader), &sl);
	if (!title.value && isdigit((unsigned char)*title.name))
		title = (struct item){ .value = title.name };

	const uint16_t pkey = title.value ? strtoul(title.value, &end, 0) & PKEY_BASE : 0;

	if (end && (end == title.value || *end))
		return refuse(reader, title.value, "is not a P_Key");
	if (!open_partition(reader, title.name, pkey, place))
		return false;
	set_sl(reader, sl, place);
	return true;
}

/* Multicast groups have no part in a path between two ports. */
static bool skip_multicast_group(struct reader *reader, struct item item)
{
	uint8_t gid[16];

	if (!item.value)
		return refuse(reader, item.name, "has no value, which crashes OpenSM");
	if (inet_pton(AF_INET6, item.value, gid) == 1 && gid[0] == 0xff)
		while (!next_item(reader).is_last)
			;
	else
		COMPLAIN(reader, SEVERITY_WARNING, item.value, "ignored",
			 "'%.60s' is not a multicast GID: OpenSM makes no group", item.value);
	return true;
}

static uint8_t types_called(const char *name)
{
	if (abbreviates(name, "ALL"))
		return ALL_TYPES;
	if (abbreviates(name, "ALL_CAS"))
		return 1 << NODE_ADAPTER;
	if (abbreviates(name, "ALL_SWITCHES"))
		return 1 << NODE_SWITCH;
	return abbreviates(name, "ALL_ROUTERS") ? 1 << NODE_ROUTER : 0;
}

static bool read_port(struct reader *reader, struct item item)
{
	struct enrolment enrolment = {
		.place = place_of(reader, item.name),
		.types = types_called(item.name),
		.is_self = abbreviates(item.name, "SELF"),
		.is_full = !item.value && reader->is_full_by_default,
	};
	char *end;

	if (abbreviates(item.name, "NONE"))
		return true;
	if (item.value && !read_membership(item.value, &enrolment.is_full))
		COMPLAIN(reader, SEVERITY_WARNING, item.value, "membership",
			 "'%.40s' is not full, limited or both: OpenSM makes it limited",
			 item.value);
	if (!enrolment.types && !enrolment.is_self) {
		enrolment.guid = strtoull(item.name, &end, 0);
		if (!enrolment.guid || *end)
			return refuse(
				reader, item.name,
				"is not a port's GUID, ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or SELF");
	}
	LIST_ADD(reader->current->enrolments, enrolment);
	return true;
}

/* Up to a ';' or the end of the piece. */
static bool read_clause(struct reader *reader)
{
	reader->at += !*reader->at;
	if (!reader->current && !read_header(reader))
		return false;

	for (struct item item = {}; !item.is_last;) {
		item = next_item(reader);
		if (!strcmp(item.name, "mgid"))
			return skip_multicast_group(reader, item);
		if (!read_port(reader, item))
			return false;
	}
	return true;
}

static bool read_piece(struct reader *reader)
{
	*strchrnul(reader->piece, '#') = '\0';
	for (reader->at = reader->piece; *(reader->at += strspn(reader->at, BLANKS));) {
		char *semicolon = strchr(reader->at, ';');

		if (semicolon)
			*semicolon = '\0';
		if (!read_clause(reader))
			return false;
		if (!semicolon)
			break;
		reader->current = nullptr;
	}
	return true;
}

static bool read_pieces(struct reader *reader, const char *text, const char *end)
{
	for (reader->start = (struct place){ 1, 1 }; text < end; text += reader->size) {
		const size_t room = MIN((size_t)(end - text), PIECE_MAX);
		const char *newline = memchr(text, '\n', room);
		const bool goes_on = !newline && text + room < end;

		reader->size = newline ? (size_t)(newline - text) + 1 : room;
		reader->is_cut = goes_on || reader->start.column > 1;
		*(char *)mempcpy(reader->piece, text, reader->size) = '\0';
		if (goes_on && reader->start.column == 1)
			COMPLAIN(
				reader, SEVERITY_WARNING, reader->piece + PIECE_MAX, "long_line",
				"OpenSM cuts the line here, even within a GUID, and reads the rest as another line");
		if (!read_piece(reader))
			return false;
		reader->start.line += !goes_on;
		reader->start.column = goes_on ? reader->start.column + PIECE_MAX : 1;
	}
	return true;
}

static void add_default(struct partitions *partitions, bool is_full, uint8_t sl)
{
	struct partition *partition =
		add_partition(partitions, "Default", PKEY_BASE, (struct place){});

	partition->sl = sl;
	LIST_ADD(partition->enrolments,
		 (struct enrolment){ .types = ALL_TYPES, .is_full = is_full });
	LIST_ADD(partition->enrolments, (struct enrolment){ .is_self = true, .is_full = true });
}

static void clear(struct partitions *partitions)
{
	FOREACH_ENTRY(partition, partitions->list)
		free(partition->enrolments.items);
	partitions->list.count = 0;
}

/* OpenSM's tables are sorted by the P_Key in network order, on a little-endian host. */
static int compare_partitions(const void *first, const void *second)
{
	const struct partition *a = first, *b = second;

	return COMPARE(bswap_16(a->pkey), bswap_16(b->pkey));
}

void partitions_parse(struct partitions *partitions, const char *text, size_t size)
{
	struct reader reader = { .partitions = partitions };

	*partitions = (struct partitions){};
	add_default(partitions, false, 0);

	const bool is_whole = read_pieces(&reader, text, text + size);
	/* It outlives the rest of a file that is discarded. */
	const uint8_t default_sl = partitions->list.items[0].sl;

	if (!is_whole || !reader.definitions) {
		clear(partitions);
		add_default(partitions, true, default_sl);
	}
	qsort(partitions->list.items, partitions->list.count, sizeof(struct partition),
	      compare_partitions);
}

void partitions_assume(struct partitions *partitions)
{
	*partitions = (struct partitions){ .is_assumed = true };
	add_default(partitions, true, 0);
}

void partitions_release(struct partitions *partitions)
{
	clear(partitions);
	free(partitions->list.items);
	problems_release(&partitions->problems);
}
