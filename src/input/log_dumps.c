// SPDX-License-Identifier: BSD-2-Clause
/* OpenSM's dumps of MADs. At the frames level it dumps all that it sends and receives. */
#include <strings.h>

#include "base/digits.h"
#include "input/log_reader.h"
#include "mad/keys.h"

/* Each is followed by dots. The rest of a header is of no use. */
static const struct label {
	const char *name;
	uint8_t offset;
	uint8_t size;
} labels[] = {
	{ "mgmt_class.", 1, 1 }, { "class_ver.", 2, 1 },
	{ "method.", 3, 1 },	 { "status.", 4, 2 },
	{ "hop_ptr.", 6, 1 },	 { "trans_id.", 8, 8 },
	{ "attr_id.", 16, 2 },	 { "attr_mod.", 20, 4 },
	{ "m_key.", 24, 8 },	 { "comp_mask.", SA_COMPONENT_MASK, 8 },
};

enum {
	/* All but the three that only one kind of dump has. */
	LABELS_NEEDED = ARRAY_SIZE(labels) - 3
};

struct dump {
	struct rebuilt rebuilt;
	size_t labels_found;
	size_t data_size;
	const char *digits[SMP_DATA_SIZE]; /* where each byte of the data stands in the text */
};

/* `start` is in lower case. */
static inline bool begins_with(const char *text, const char *start)
{
	return (*text | 0x20) == *start && !strncasecmp(text, start, strlen(start));
}

bool entry_is_a_dump(const struct log_entry *entry)
{
	return begins_with(entry->text, "smp dump:") || begins_with(entry->text, "sa mad dump:");
}

/* Sixteen bytes in hex. */
static void read_data_row(struct dump *dump, const char *at)
{
	for (; dump->data_size < SMP_DATA_SIZE && hex_value(at[0]) >= 0 && hex_value(at[1]) >= 0;) {
		dump->digits[dump->data_size] = at;
		dump->rebuilt.mad[SMP_DATA + dump->data_size++] =
			(uint8_t)(hex_value(at[0]) << 4 | hex_value(at[1]));
		for (at += 2; *at == ' ' || *at == '\t';)
			at++;
	}
}

static void read_label(struct dump *dump, const char *line)
{
	FOREACH(label, labels) {
		if (!begins_with(line, label->name))
			continue;

		const uint64_t value = htobe64(number_at(line + strlen(label->name)));

		memcpy(dump->rebuilt.mad + label->offset,
		       (const uint8_t *)(&value + 1) - label->size, label->size);
		dump->labels_found++;
		return;
	}
}

static void read_dump(struct dump *dump, const char *text)
{
	for (const char *line = text; (line = strchr(line, '\n'));) {
		while (*line == '\n' || *line == '\t' || *line == ' ')
			line++;
		if (hex_value(line[0]) >= 0 && hex_value(line[1]) >= 0 && line[2] == ' ')
			read_data_row(dump, line);
		else if (begins_with(line, "initial path"))
			rebuilt_set_route(&dump->rebuilt, line + strlen("initial path"));
		else if (begins_with(line, "return path"))
			route_at(line + strlen("return path"), dump->rebuilt.mad + SMP_RETURN_PATH);
		else
			read_label(dump, line);
	}
}

/* A dump does not say which way its MAD went. But one thread sends all SMPs, and only those. */
static bool was_sent(struct log_reader *reader, const uint8_t *mad)
{
	const bool is_request = !mad_is_response(mad);

	if (mad_class(mad) == CLASS_SA)
		return is_request == ((mad_method(mad) & ~METHOD_RESPONSE) == METHOD_REPORT);
	if (is_request && mad_attribute(mad) != SMP_SM_INFO)
		reader->sending_thread = reader->entry->thread;
	return reader->sending_thread ? reader->entry->thread == reader->sending_thread :
					is_request;
}

static void observe_frame(struct log_reader *reader, struct dump *dump)
{
	struct rebuilt *rebuilt = &dump->rebuilt;

	/* A trap's dump has no data. The message that follows it has. */
	if (mad_method(rebuilt->mad) == METHOD_TRAP ||
	    mad_method(rebuilt->mad) == METHOD_TRAP_REPRESS)
		return;
	*(mad_is_smp(rebuilt->mad) ? &reader->dumps_smps : &reader->dumps_queries) = true;
	rebuilt->seen.kind = was_sent(reader, rebuilt->mad) ? OBSERVED_SENT : OBSERVED_RECEIVED;
	rebuilt->seen.timeout_ms = -1;
	if (dump->data_size == SMP_DATA_SIZE && rebuilt->seen.size == MAD_SIZE)
		rebuilt->seen.lacks &= (uint8_t)~LACKS_DATA;
	if (mad_class(rebuilt->mad) == CLASS_SA)
		rebuilt->seen.size = SA_DATA;
	rebuilt_observe(rebuilt, reader);
}

/* At another level it illustrates an error, and may have the route that the error's entry lacks. */
static void complete_failure(struct log_reader *reader, const struct rebuilt *dumped)
{
	struct rebuilt *failure = &reader->failure;

	if (!reader->has_failure || reader->failure_thread != reader->entry->thread ||
	    (!(failure->seen.lacks & LACKS_TID) &&
	     (uint32_t)mad_tid(failure->mad) != (uint32_t)mad_tid(dumped->mad)))
		return;
	memcpy(failure->mad, dumped->mad, MAD_SIZE);
	failure->seen.size = dumped->seen.size;
	failure->seen.lacks &= (uint8_t)~LACKS_TID;
}

void mask_dump_data(const uint32_t secret[4], struct log_entry *entry)
{
	struct dump dump = { .rebuilt.mad = { MAD_BASE_VERSION_IB } };
	uint8_t *data = dump.rebuilt.mad + SMP_DATA, before[SMP_DATA_SIZE];

	read_dump(&dump, entry->text);
	memcpy(before, data, sizeof(before));
	/* Without its header there is no telling where the keys are. */
	if (dump.labels_found < LABELS_NEEDED || !mad_attribute(dump.rebuilt.mad) ||
	    !mad_is_smp(dump.rebuilt.mad))
		mask_key_bytes(secret, data, dump.data_size);
	else
		mask_mad_keys(secret, dump.rebuilt.mad, SMP_DATA + dump.data_size);
	for (size_t i = 0; i < dump.data_size; i++)
		if (data[i] != before[i])
			put_hex(entry->text + (dump.digits[i] - entry->text), data[i], 2,
				HEX_UPPER);
}

bool observe_dump(struct log_reader *reader)
{
	struct dump dump = { .labels_found = 0 };

	rebuilt_begin(&dump.rebuilt, reader, OBSERVED_SENT, 0, 0);
	read_dump(&dump, reader->entry->text);
	if (dump.labels_found < LABELS_NEEDED)
		return false;
	if (mad_is_directed(dump.rebuilt.mad) && mad_is_response(dump.rebuilt.mad))
		dump.rebuilt.mad[4] |= 0x80;
	if (reader->entry->level == MT_LEVEL_FRAMES)
		observe_frame(reader, &dump);
	else
		complete_failure(reader, &dump.rebuilt);
	return true;
}
