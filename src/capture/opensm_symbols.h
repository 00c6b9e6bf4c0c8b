/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The functions of libopensm that the preload takes. Each is exported as a bare jump through a
 * slot (opensm_jumps.S), so that with a libopensm of unknown interface it can pass calls on
 * without knowing their arguments. The assembler reads this list too.
 */
#ifndef CAPTURE_OPENSM_SYMBOLS_H
#define CAPTURE_OPENSM_SYMBOLS_H

/* clang-format off */
#define OPENSM_SYMBOLS(X) \
	X(osm_log) \
	X(osm_log_v2) \
	X(osm_dump_dr_smp_v2) \
	X(osm_dump_port_info_v2) \
	X(osm_dump_node_info_v2) \
	X(osm_dump_switch_info_v2) \
	X(osm_dump_pkey_block_v2) \
	X(osm_dump_slvl_map_table_v2) \
	X(osm_dump_vl_arb_table_v2) \
	X(osm_dump_sa_mad_v2) \
	X(osm_dump_path_record_v2) \
	X(osm_dump_mc_record_v2) \
	X(osm_dump_dr_smp)
/* clang-format on */

#endif
