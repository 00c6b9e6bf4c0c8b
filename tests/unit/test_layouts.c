// SPDX-License-Identifier: BSD-2-Clause
/* Our tables against libibmad's, and against themselves. */
#include <infiniband/mad.h>
#include <stdlib.h>

#include "mad/keys.h"
#include "mad/walk.h"
#include "mad/words.h"
#include "output/mad_fields.h"
#include "support.h"

enum {
	SAMPLES = 64
};

static uint8_t samples[SAMPLES][MAD_SIZE];

static uint64_t their_value(uint8_t *sample, enum MAD_FIELDS field, unsigned bits)
{
	return bits > 32 ? mad_get_field64(sample, 0, field) : mad_get_field(sample, 0, field);
}

static bool reads_alike(size_t offset, unsigned bits, enum MAD_FIELDS theirs)
{
	for (size_t i = 0; i < SAMPLES; i++)
		if (mad_bits(samples[i], offset, bits) != their_value(samples[i], theirs, bits))
			return false;
	return true;
}

static bool has_field(const struct mad_layout *layout, size_t base, enum MAD_FIELDS theirs)
{
	for (const struct mad_field *ours = layout->fields; ours < layout->fields + layout->count;
	     ours++) {
		if (ours->layout && has_field(ours->layout, base + ours->offset, theirs))
			return true;
		for (size_t i = 0; ours->bits && ours->bits <= 64 && i < MAX(ours->count, 1U); i++)
			if (reads_alike(base + ours->offset + i * ours->stride, ours->bits, theirs))
				return true;
	}
	return false;
}

/* Each of libibmad's fields is one of ours, bit for bit. */
static void expect_fields(const struct mad_layout *layout, enum MAD_FIELDS first,
			  enum MAD_FIELDS end)
{
	for (enum MAD_FIELDS theirs = first; theirs < end; theirs++)
		if (!has_field(layout, 0, theirs))
			fail_msg("no field reads like libibmad's %s", mad_field_name(theirs));
}

static const struct {
	uint8_t class;
	uint16_t attribute;
	enum MAD_FIELDS first, end;
} shared_with_libibmad[] = {
	{ CLASS_SMP_LID, 0x33, IB_PORT_EXT_FIRST_F, IB_PORT_EXT_LAST_F },
	{ CLASS_SMP_LID, 0xff90, IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F, IB_MLNX_EXT_PORT_LAST_F },
	{ CLASS_SA, 0x11, IB_SA_NR_FIRST_F, IB_SA_NR_NODEDESC_F },
	{ CLASS_SA, 0x35, IB_SA_PR_DLID_F, IB_SA_PR_SL_F + 1 },
	{ CLASS_SA, 0x38, IB_SA_MCM_QKEY_F, IB_SA_MCM_PROXY_JOIN_F + 1 },
	{ CLASS_PERF, 0x10, IB_PSC_OPCODE_F, IB_PSC_LAST_F },
	{ CLASS_PERF, 0x11, IB_PSR_TAG_F, IB_PSR_LAST_F },
	{ CLASS_PERF, 0x12, IB_PC_FIRST_F, IB_PC_LAST_F },
	{ CLASS_PERF, 0x15, IB_PC_RCV_LOCAL_PHY_ERR_F, IB_PC_RCV_ERR_LAST_F },
	{ CLASS_PERF, 0x16, IB_PC_XMT_INACT_DISC_F, IB_PC_XMT_DISC_LAST_F },
	{ CLASS_PERF, 0x17, IB_PC_PORT_OP_RCV_COUNTERS_FIRST_F, IB_PC_PORT_OP_RCV_COUNTERS_LAST_F },
	{ CLASS_PERF, 0x18, IB_PC_PORT_FLOW_CTL_COUNTERS_FIRST_F,
	  IB_PC_PORT_FLOW_CTL_COUNTERS_LAST_F },
	{ CLASS_PERF, 0x19, IB_PC_PORT_VL_OP_PACKETS_FIRST_F, IB_PC_PORT_VL_OP_PACKETS_LAST_F },
	{ CLASS_PERF, 0x1a, IB_PC_PORT_VL_OP_DATA_FIRST_F, IB_PC_PORT_VL_OP_DATA_LAST_F },
	{ CLASS_PERF, 0x1b, IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIRST_F,
	  IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_LAST_F },
	{ CLASS_PERF, 0x1c, IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_FIRST_F,
	  IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_LAST_F },
	{ CLASS_PERF, 0x1d, IB_PC_EXT_FIRST_F, IB_PC_EXT_LAST_F },
	{ CLASS_PERF, 0x1d, IB_PC_EXT_COUNTER_SELECT2_F, IB_PC_EXT_ERR_LAST_F },
	{ CLASS_PERF, 0x1f, IB_PESC_PORT_SELECT_F, IB_PESC_LAST_F },
	{ CLASS_PERF, 0x1f, IB_PESC_RSFEC_FIRST_F, IB_PESC_RSFEC_LAST_F },
	{ CLASS_PERF, 0x30, IB_PC_SW_PORT_VL_CONGESTION_FIRST_F,
	  IB_PC_SW_PORT_VL_CONGESTION_LAST_F },
	{ CLASS_PERF, 0x31, IB_PC_RCV_CON_CTRL_FIRST_F, IB_PC_RCV_CON_CTRL_LAST_F },
	{ CLASS_PERF, 0x32, IB_PC_SL_RCV_FECN_FIRST_F, IB_PC_SL_RCV_FECN_LAST_F },
	{ CLASS_PERF, 0x33, IB_PC_SL_RCV_BECN_FIRST_F, IB_PC_SL_RCV_BECN_LAST_F },
	{ CLASS_PERF, 0x34, IB_PC_XMIT_CON_CTRL_FIRST_F, IB_PC_XMIT_CON_CTRL_LAST_F },
	{ CLASS_PERF, 0x35, IB_PC_VL_XMIT_TIME_CONG_FIRST_F, IB_PC_VL_XMIT_TIME_CONG_LAST_F },
	{ CLASS_PERF, 0x36, IB_PC_XMT_DATA_SL_FIRST_F, IB_PC_XMT_DATA_SL_LAST_F },
	{ CLASS_PERF, 0x37, IB_PC_RCV_DATA_SL_FIRST_F, IB_PC_RCV_DATA_SL_LAST_F },
	{ CLASS_CONGESTION, 0x11, IB_CC_CONGESTION_INFO_FIRST_F, IB_CC_CONGESTION_INFO_LAST_F },
	{ CLASS_CONGESTION, 0x12, IB_CC_CONGESTION_KEY_INFO_FIRST_F,
	  IB_CC_CONGESTION_KEY_INFO_LAST_F },
	{ CLASS_CONGESTION, 0x13, IB_CC_CONGESTION_LOG_FIRST_F, IB_CC_CONGESTION_LOG_LAST_F },
	{ CLASS_CONGESTION, 0x14, IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F,
	  IB_CC_SWITCH_CONGESTION_SETTING_LAST_F },
	{ CLASS_CONGESTION, 0x15, IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_FIRST_F,
	  IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_LAST_F },
	{ CLASS_CONGESTION, 0x16, IB_CC_CA_CONGESTION_SETTING_FIRST_F,
	  IB_CC_CA_CONGESTION_SETTING_LAST_F },
	{ CLASS_CONGESTION, 0x17, IB_CC_CONGESTION_CONTROL_TABLE_FIRST_F,
	  IB_CC_CONGESTION_CONTROL_TABLE_LAST_F },
	{ CLASS_CONGESTION, 0x18, IB_CC_TIMESTAMP_FIRST_F, IB_CC_TIMESTAMP_LAST_F },
};

static void agrees_with_libibmad(void **)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples) * MAD_SIZE; i++)
		samples[i / MAD_SIZE][i % MAD_SIZE] = (uint8_t)chance();
	expect_fields(&port_info, IB_PORT_FIRST_F, IB_PORT_LAST_F);
	expect_fields(&port_info, IB_PORT_CAPMASK2_F, IB_PORT_LINK_SPEED_EXT_LAST_F);
	expect_fields(&node_info, IB_NODE_FIRST_F, IB_NODE_LAST_F);
	expect_fields(&switch_info, IB_SW_FIRST_F, IB_SW_LAST_F);
	expect_fields(&sm_info, IB_SMINFO_GUID_F, IB_SMINFO_STATE_F + 1);
	FOREACH(each, shared_with_libibmad)
		expect_fields(mad_find_attribute(each->class, each->attribute)->layout, each->first,
			      each->end);
}

static void expect_components(uint16_t attribute, uint64_t mask, const char *words)
{
	struct buffer out = {};

	mad_add_components(&out, attribute, mask);
	assert_string_equal(buffer_text(&out), words);
	buffer_free(&out);
}

/* The bits are those of OpenSM's headers: for each record, one after its last reserved gap. */
static void component_masks_read_as_words(void **)
{
	expect_components(0x35, 3 | 1 << 4 | 1 << 13 | 1 << 22,
			  "ServiceID, DLID, P_Key, Preference");
	expect_components(0x38, 0x10083, "MGID, PortGID, P_Key, JoinState");
	expect_components(0x11, 1 << 7 | 1 << 14, "NodeGUID, NodeString");
	expect_components(0x12, 1 << 20 | 1ULL << 52 | 1ULL << 57,
			  "LMC, LinkRoundTripLatency, LinkSpeedExtEnabled");
	expect_components(0x31, 1 << 6 | 1ULL << 35, "ServiceName, ServiceData64");
	expect_components(0x30, 1 << 4, "GUID");
	expect_components(0x17, 1 << 3, "BlockNum");
	expect_components(0x3a, 1 << 16 | 1 << 19, "ServiceID8MSB, SGIDCount");
	expect_components(0xf3, 1 << 3 | 1 << 15, "GID, ProducerType");
}

static bool is_taken[MAD_SIZE * 8];

static void check_placement(const struct mad_walk *walk, const struct mad_field *field,
			    ptrdiff_t bit)
{
	if (!mad_walk_holds(walk, field, bit))
		fail_msg("%s overhangs the MAD's end", field->name);
	for (size_t i = 0; i < MAX(field->count, 1U); i++, bit += field->stride) {
		if (memchr(is_taken + bit, true, field->bits))
			fail_msg("%s overlaps another field", field->name);
		if (field->kind <= MAD_HEX ? bit % 8 + field->bits > 64 :
					     bit % 8 || field->bits % 8)
			fail_msg("%s cannot be read in one piece", field->name);
		memset(is_taken + bit, true, field->bits);
	}
}

static void fields_neither_overlap_nor_overhang(void **)
{
	/* With a switch's congestion log, and the IP service. */
	uint8_t mad[MAD_SIZE] = { 1, [36] = 1 };
	struct mad_walk walk = { .mad = mad, .size = MAD_SIZE, .visit = check_placement };

	for (unsigned class = 0; class < 256; class++) {
		for (uint16_t attribute = 0; attribute < 256; attribute++) {
			mad[1] = (uint8_t)class;
			mad[32] = class != CLASS_CM;
			store_be16(mad + 16, attribute);

			const struct mad_records records = mad_find_records(mad, MAD_SIZE);

			memset(is_taken, false, sizeof(is_taken));
			/* ClassPortInfo would not fit an SMP, and none has it. */
			if (!mad_is_smp(mad) || attribute != 1)
				mad_walk_header(&walk);
			if (records.layout)
				mad_walk_record(&walk, &records, 0);
		}
	}
}

/* Each MAD has an allocation of its own, so that the address sanitizer sees any stray read. */
static void any_bytes_of_any_size_decode(void **)
{
	static const uint8_t classes[] = { 0x01, 0x81, 0x03, 0x03, 0x03, 0x04,
					   0x05, 0x07, 0x21, 0x0a, 0x32 };
	static const uint32_t secret[4] = { 1, 2, 3, 4 };
	struct buffer out = {};

	for (int round = 0; round < 30000; round++) {
		const size_t size = MAD_HEADER_SIZE + chance() % 400;
		uint8_t *mad = malloc(size);

		for (size_t i = 0; i < size; i++)
			mad[i] = chance() % 2 ? (uint8_t)chance() : chance() % 3;
		mad[0] = chance() % 8 ? 1 : 0x80;
		mad[1] = classes[chance() % sizeof(classes)];
		mad[3] = chance() % 2 ? 0x92 : 0x01;
		store_be16(mad + 16, chance() % 0x3c);
		mask_mad_keys(secret, mad, size);
		out.size = 0;
		add_mad_text(&out, mad, size, 0);
		add_mad_json(&out, nullptr, mad, size);
		assert_null(memchr(out.data, '\033', out.size));
		assert_non_null(strstr(buffer_text(&out), "TransactionID"));
		free(mad);
	}
	buffer_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_libibmad),
		cmocka_unit_test(component_masks_read_as_words),
		cmocka_unit_test(fields_neither_overlap_nor_overhang),
		cmocka_unit_test(any_bytes_of_any_size_decode),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
