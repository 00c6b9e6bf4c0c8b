// SPDX-License-Identifier: BSD-2-Clause
/* Takes the structures that OpenSM would format before it logs them. */
#include "capture/opensm_dump.h"

#include "capture/next.h"
#include "capture/opensm_dump_layouts.h"
#include "capture/opensm_sites.h"
#include "capture/secret.h"
#include "mad/keys.h"
#include "trace/payload.h"

const char *ib_get_sm_method_str(uint8_t method);
const char *ib_get_sm_attr_str(__be16 attribute);
const char *ib_get_sa_method_str(uint8_t method);
const char *ib_get_sa_attr_str(__be16 attribute);

enum {
	DUMP_FIELDS_MAX = 128,
	DUMP_TAILS_MAX = 4,
};

/* An entry, and the variable fields whose lengths end it. */
struct dump {
	const struct dump_layout *layout;
	const void *data;
	size_t size;
	void (*mask)(const uint32_t secret[4], uint8_t *data, size_t size);
	struct mt_bytes tails[DUMP_TAILS_MAX];
};

static void add_line(const struct dump_layout *layout, const struct dump_line *line,
		     struct buffer *format, struct mt_field **next_field)
{
	if (line->label) {
		buffer_fill(format, '\t', layout->indent);
		buffer_add_text(format, line->label);
		buffer_fill(format, '.', layout->column - strlen(line->label));
	}
	for (unsigned i = 0; i < MAX(line->repeat, 1U); i++) {
		struct mt_field field = line->field;

		buffer_add_text(format, line->text);
		field.name = line->label;
		field.offset += i * line->step / 8;
		field.shift -= i * line->step % 8;
		if (field.size)
			*(*next_field)++ = field;
	}
}

static uint64_t bind_dump(struct opensm_site *site, const struct dump_layout *layout)
{
	struct mt_field fields[DUMP_FIELDS_MAX], *next_field = fields;
	struct buffer format = {};

	format_add_prefix(&format, site->key.prefix);
	buffer_printf(&format, "%s:\n", layout->title);
	for (const struct dump_line *line = layout->lines; line->text; line++)
		add_line(layout, line, &format, &next_field);

	const struct mt_schema schema = {
		.format = buffer_text(&format),
		.fields = fields,
		.field_count = (uint32_t)(next_field - fields),
		.entry_size = layout->entry_size,
		.level = site->key.level,
		.channel = MT_CHANNEL_OPENSM,
	};
	const uint64_t binding =
		format.failed ? SITE_OFF : site_bind_if_selected(&site->binding, &schema);

	buffer_free(&format);
	return binding;
}

static uint64_t binding_of(const struct opensm_log *log, uint8_t level,
			   const struct dump_layout *layout)
{
	const struct opensm_site_key key = { .format = layout,
					     .prefix = log->log_prefix,
					     .level = level };
	struct opensm_site *site = opensm_site_find(&key);

	if (site && binding_is_current(binding_load(&site->binding)))
		return binding_load(&site->binding);

	const int saved_errno = errno;

	site = site ?: opensm_site_add(&(struct opensm_site){ .key = key });

	const uint64_t binding = site ? bind_dump(site, layout) : SITE_OFF;

	errno = saved_errno;
	return binding;
}

static size_t fill_payload(uint8_t *payload, const struct dump *dump)
{
	size_t size = ALIGN8(dump->layout->entry_size);

	memset(mempcpy(payload, dump->data, dump->size), 0, size - dump->size);
	if (dump->mask && masking_secret())
		dump->mask(masking_secret(), payload, dump->size);
	for (size_t i = 0; i < DUMP_TAILS_MAX && dump->tails[i].data; i++)
		size = payload_add(payload, size, payload + dump->size + i * sizeof(uint32_t),
				   dump->tails[i].data, dump->tails[i].size);
	return size;
}

/* Whether libopensm must write the dump to its own log, instead or as well. */
static bool record(const struct opensm_log *log, uint8_t level, int module, const struct dump *dump)
{
	const uint8_t active = opensm_active(log, level, module);
	const uint64_t binding = active ? binding_of(log, level, dump->layout) : SITE_OFF;

	if ((uint32_t)binding == SITE_OFF)
		return active;

	uint8_t *payload = producer_reserve(binding, OPENSM_LINE_MAX);

	if (payload)
		producer_commit(fill_payload(payload, dump));
	return opensm_keeps(active);
}

#define PASS_ON(function, ...)                                                                     \
	do {                                                                                       \
		opensm_passing_on = true;                                                          \
		OPENSM_REAL(function)(__VA_ARGS__);                                                \
		opensm_passing_on = false;                                                         \
	} while (0)

static struct mt_bytes bytes_of(const char *text)
{
	return (struct mt_bytes){ text, strlen(text) };
}

static __be16 wire_attribute(const uint8_t *mad)
{
	return htobe16(mad_attribute(mad));
}

static bool record_smp(const struct opensm_log *log, const uint8_t *smp, int module, uint8_t level)
{
	if (!opensm_active(log, level, module))
		return false;

	/* With a hop count beyond the limit, OpenSM prints what lies past the MAD. We do not. */
	const size_t hops = MIN(smp_hop_count(smp), SMP_HOPS_MAX) + 1U;
	const struct dump dump = {
		.layout = mad_is_directed(smp) ? &directed_smp_dump : &lid_smp_dump,
		.data = smp,
		.size = offsetof(struct smp_dump, method_name),
		.mask = mask_mad_keys,
		.tails = { bytes_of(NEXT(ib_get_sm_method_str, OPENSM_LIBRARY)(mad_method(smp))),
			   bytes_of(NEXT(ib_get_sm_attr_str, OPENSM_LIBRARY)(wire_attribute(smp))),
			   { mad_is_directed(smp) ? smp + SMP_INITIAL_PATH : nullptr, hops },
			   { smp + SMP_RETURN_PATH, hops } },
	};

	return record(log, level, module, &dump);
}

void take_osm_dump_dr_smp(struct opensm_log *log, const uint8_t *smp, uint8_t level)
{
	if (record_smp(log, smp, OPENSM_NO_MODULE, level))
		PASS_ON(osm_dump_dr_smp, log, smp, level);
}

void take_osm_dump_dr_smp_v2(struct opensm_log *log, const uint8_t *smp, int module, uint8_t level)
{
	if (record_smp(log, smp, module, level))
		PASS_ON(osm_dump_dr_smp_v2, log, smp, module, level);
}

static bool record_plain(const struct opensm_log *log, uint8_t level, int module,
			 const struct dump_layout *layout, const void *data)
{
	return record(log, level, module,
		      &(struct dump){ .layout = layout, .data = data, .size = layout->entry_size });
}

static void mask_m_key(const uint32_t secret[4], uint8_t *port_info, size_t size)
{
	mask_key_bytes(secret, port_info, MIN(size, sizeof(uint64_t)));
}

void take_osm_dump_port_info_v2(struct opensm_log *log, uint64_t node_guid, uint64_t port_guid,
				uint8_t port, const uint8_t *info, int module, uint8_t level)
{
	if (!opensm_active(log, level, module))
		return;

	const uint32_t capabilities = load_be32(info + PORT_INFO_CAPABILITIES);
	const uint16_t more =
		capabilities & CAPABILITY_HAS_MASK2 ? load_be16(info + PORT_INFO_CAPABILITIES2) : 0;
	struct port_dump entry = { .node_guid = node_guid, .port_guid = port_guid, .port = port };

	if (more & ~CAPABILITIES2_NAMED) {
		/* This comes back to us as text. */
		OPENSM_REAL(osm_dump_port_info_v2)
		(log, node_guid, port_guid, port, info, module, level);
		return;
	}
	memcpy(entry.attribute, info, SMP_DATA_SIZE);

	const bool pass_on = record(log, level, module,
				    &(struct dump){ .layout = &port_info_dump,
						    .data = &entry,
						    .size = sizeof(entry),
						    .mask = mask_m_key });

	if (capabilities)
		record_plain(log, level, module, &capabilities_dump, info + PORT_INFO_CAPABILITIES);
	/* OpenSM logs this one without regard to the module's level. */
	if (more)
		record_plain(log, level, OPENSM_NO_MODULE, &capabilities2_dump,
			     info + PORT_INFO_CAPABILITIES2);
	if (pass_on)
		PASS_ON(osm_dump_port_info_v2, log, node_guid, port_guid, port, info, module,
			level);
}

void take_osm_dump_node_info_v2(struct opensm_log *log, const uint8_t *info, int module,
				uint8_t level)
{
	if (record_plain(log, level, module, &node_info_dump, info))
		PASS_ON(osm_dump_node_info_v2, log, info, module, level);
}

void take_osm_dump_switch_info_v2(struct opensm_log *log, const uint8_t *info, int module,
				  uint8_t level)
{
	/* OpenSM tests the level that it is given, and then logs at another. */
	if (opensm_active(log, level, module) &&
	    record_plain(log, MT_LEVEL_VERBOSE, module, &switch_info_dump, info))
		PASS_ON(osm_dump_switch_info_v2, log, info, module, level);
}

static bool record_table(const struct opensm_log *log, uint8_t level, int module,
			 const struct dump_layout *layout, struct port_dump entry,
			 const uint8_t *table)
{
	memcpy(entry.attribute, table, layout == &sl_to_vl_dump ? SL_TO_VL_SIZE : SMP_DATA_SIZE);
	return record_plain(log, level, module, layout, &entry);
}

void take_osm_dump_pkey_block_v2(struct opensm_log *log, uint64_t port_guid, uint16_t block,
				 uint8_t port, const uint8_t *table, int module, uint8_t level)
{
	const struct port_dump entry = { .port_guid = port_guid, .block = block, .port = port };

	if (record_table(log, level, module, &pkey_dump, entry, table))
		PASS_ON(osm_dump_pkey_block_v2, log, port_guid, block, port, table, module, level);
}

void take_osm_dump_slvl_map_table_v2(struct opensm_log *log, uint64_t port_guid, uint8_t in_port,
				     uint8_t out_port, const uint8_t *table, int module,
				     uint8_t level)
{
	const struct port_dump entry = { .port_guid = port_guid,
					 .port = in_port,
					 .out_port = out_port };

	if (record_table(log, level, module, &sl_to_vl_dump, entry, table))
		PASS_ON(osm_dump_slvl_map_table_v2, log, port_guid, in_port, out_port, table,
			module, level);
}

void take_osm_dump_vl_arb_table_v2(struct opensm_log *log, uint64_t port_guid, uint8_t block,
				   uint8_t port, const uint8_t *table, int module, uint8_t level)
{
	const struct port_dump entry = { .port_guid = port_guid, .block = block, .port = port };

	if (record_table(log, level, module, &vl_arbitration_dump, entry, table))
		PASS_ON(osm_dump_vl_arb_table_v2, log, port_guid, block, port, table, module,
			level);
}

void take_osm_dump_sa_mad_v2(struct opensm_log *log, const uint8_t *mad, int module, uint8_t level)
{
	if (!opensm_active(log, level, module))
		return;

	const struct dump dump = {
		.layout = &sa_mad_dump,
		.data = mad,
		.size = offsetof(struct sa_dump, method_name),
		.mask = mask_mad_keys,
		.tails = { bytes_of(NEXT(ib_get_sa_method_str, OPENSM_LIBRARY)(mad_method(mad))),
			   bytes_of(
				   NEXT(ib_get_sa_attr_str, OPENSM_LIBRARY)(wire_attribute(mad))) },
	};

	if (record(log, level, module, &dump))
		PASS_ON(osm_dump_sa_mad_v2, log, mad, module, level);
}

void take_osm_dump_path_record_v2(struct opensm_log *log, const uint8_t *record, int module,
				  uint8_t level)
{
	if (record_plain(log, level, module, &path_record_dump, record))
		PASS_ON(osm_dump_path_record_v2, log, record, module, level);
}

void take_osm_dump_mc_record_v2(struct opensm_log *log, const uint8_t *record, int module,
				uint8_t level)
{
	if (record_plain(log, level, module, &member_record_dump, record))
		PASS_ON(osm_dump_mc_record_v2, log, record, module, level);
}
