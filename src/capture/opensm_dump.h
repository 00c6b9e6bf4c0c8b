/* SPDX-License-Identifier: BSD-2-Clause */
/* The dumps that the preload takes, with libopensm's signatures. GUIDs are in wire order. */
#ifndef CAPTURE_OPENSM_DUMP_H
#define CAPTURE_OPENSM_DUMP_H

#include "capture/opensm.h"

void take_osm_dump_dr_smp(struct opensm_log *log, const uint8_t *smp, uint8_t level);
void take_osm_dump_dr_smp_v2(struct opensm_log *log, const uint8_t *smp, int module, uint8_t level);
void take_osm_dump_port_info_v2(struct opensm_log *log, uint64_t node_guid, uint64_t port_guid,
				uint8_t port, const uint8_t *info, int module, uint8_t level);
void take_osm_dump_node_info_v2(struct opensm_log *log, const uint8_t *info, int module,
				uint8_t level);
void take_osm_dump_switch_info_v2(struct opensm_log *log, const uint8_t *info, int module,
				  uint8_t level);
void take_osm_dump_pkey_block_v2(struct opensm_log *log, uint64_t port_guid, uint16_t block,
				 uint8_t port, const uint8_t *table, int module, uint8_t level);
void take_osm_dump_slvl_map_table_v2(struct opensm_log *log, uint64_t port_guid, uint8_t in_port,
				     uint8_t out_port, const uint8_t *table, int module,
				     uint8_t level);
void take_osm_dump_vl_arb_table_v2(struct opensm_log *log, uint64_t port_guid, uint8_t block,
				   uint8_t port, const uint8_t *table, int module, uint8_t level);
void take_osm_dump_sa_mad_v2(struct opensm_log *log, const uint8_t *mad, int module, uint8_t level);
void take_osm_dump_path_record_v2(struct opensm_log *log, const uint8_t *record, int module,
				  uint8_t level);
void take_osm_dump_mc_record_v2(struct opensm_log *log, const uint8_t *record, int module,
				uint8_t level);

#endif
