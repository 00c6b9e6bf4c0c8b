// SPDX-License-Identifier: BSD-2-Clause
/*
 * opensm_user LOG LEVEL MODULE_LEVEL [PREFIX]: has the real libopensm log every kind of dump that
 * the preload takes, filled with random bytes.
 */
#include <errno.h>
#include <opensm/osm_helper.h>
#include <opensm/osm_log.h>
#include <stdlib.h>

#include "capture/opensm_interface.h"

#define SAME_PLACE(ours, theirs)                                                                   \
	static_assert(offsetof(struct opensm_log, ours) == offsetof(osm_log_t, theirs), #theirs)
SAME_PLACE(level, level);
SAME_PLACE(log_prefix, log_prefix);
SAME_PLACE(per_module, per_mod_log_tbl);

enum {
	MODULE = 7
};

static void dump_attributes(osm_log_t *log, void *bytes, int module, osm_log_level_t level)
{
	const uint64_t guid = (uint64_t)random() << 32 | (uint64_t)random();
	const uint8_t port = (uint8_t)random();

	osm_dump_port_info_v2(log, guid, ~guid, port, bytes, module, level);
	osm_dump_node_info_v2(log, bytes, module, level);
	osm_dump_switch_info_v2(log, bytes, module, level);
	osm_dump_pkey_block_v2(log, guid, (uint16_t)random(), port, bytes, module, level);
	osm_dump_slvl_map_table_v2(log, guid, port, port / 2, bytes, module, level);
	osm_dump_vl_arb_table_v2(log, guid, port / 3, port, bytes, module, level);
	osm_dump_sa_mad_v2(log, bytes, module, level);
	osm_dump_path_record_v2(log, bytes, module, level);
	osm_dump_mc_record_v2(log, bytes, module, level);
	osm_dump_sm_info_v2(log, bytes, module, level);
}

static void log_messages(osm_log_t *log, int module, osm_log_level_t level)
{
	char changing[32];

	snprintf(changing, sizeof(changing), "%%s: round %ld, %%d\n", random() % 100);
	osm_log_v2(log, level, module, changing, "function", 5);
	osm_log_v2(log, level, module, "%s: %s\n", changing, "a name on the stack");
	errno = ENOENT;
	osm_log_v2(log, level, module, "%s: %-8s|%3u|%f|%c|%p|%m|100%%\n", "a%d", changing, 7U,
		   0.25, 'c', NULL);
	osm_log(log, level, "no newline, and no function");
	osm_log_msg_box_v2(log, level, module, __func__, "BOX");
}

static void log_round(osm_log_t *log, int module, osm_log_level_t level)
{
	union {
		ib_smp_t smp;
		ib_port_info_t port;
		uint8_t bytes[256];
	} data;

	for (size_t i = 0; i < sizeof(data.bytes); i++)
		data.bytes[i] = (uint8_t)(random() % 3 ? random() : random() % 4);
	if (random() % 4)
		data.port.capability_mask2 &= htobe16(0x3f);
	dump_attributes(log, &data, module, level);
	data.smp.hop_count %= 64;
	data.smp.mgmt_class = random() % 4 ? IB_MCLASS_SUBN_DIR : IB_MCLASS_SUBN_LID;
	osm_dump_dr_smp_v2(log, &data.smp, module, level);
	osm_dump_dr_smp(log, &data.smp, level);
	log_messages(log, module, level);
}

int main(int argc, char **argv)
{
	static osm_log_t log;

	if (argc < 4 ||
	    osm_log_init_v2(&log, FALSE, (uint8_t)strtol(argv[2], nullptr, 0), argv[1], 0, FALSE))
		return EXIT_FAILURE;
	osm_set_log_per_module(&log, MODULE, (uint8_t)strtol(argv[3], nullptr, 0));
	log.log_prefix = argv[4];
	for (int round = 0; round < 600; round++)
		log_round(&log, MODULE + round % 2, (osm_log_level_t)(1 << random() % 7));
	osm_log_destroy(&log);
	return EXIT_SUCCESS;
}
