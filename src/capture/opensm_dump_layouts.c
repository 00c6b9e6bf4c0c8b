// SPDX-License-Identifier: BSD-2-Clause
#include "capture/opensm_dump_layouts.h"

/* clang-format off */

#define BITS(at, bytes, low, count) { .offset = (at), .size = (bytes), \
	.flags = MT_FIELD_BIG_ENDIAN, .shift = (low), .bits = (count) }
#define WIRE(at, bytes) BITS(at, bytes, 0, 0)
#define NAMED(at, count, list) { .offset = (at), .size = 1, .bits = (count), .names = (list) }
#define BIT_NAMES(at, bytes, list) { .offset = (at), .size = (bytes), \
	.flags = MT_FIELD_BIG_ENDIAN | MT_FIELD_BIT_NAMES, .names = (list) }
#define MEMBER(entry, name, kind, how) { .offset = offsetof(struct entry, name), \
	.size = sizeof(((struct entry *)0)->name), .type = (kind), .flags = (how) }
#define PORT(name) MEMBER(port_dump, name, MT_FIELD_UNSIGNED, 0)

#define LINE(name, format, ...) { .label = (name), .text = (format), .field = __VA_ARGS__ }
#define MORE(format, ...) { .text = (format), .field = __VA_ARGS__ }
#define TEXT(format) { .text = (format) }
#define ROW(format, times, bits, ...) \
	{ .text = (format), .field = __VA_ARGS__, .repeat = (times), .step = (bits) }
#define X(name, at, bytes) LINE(name, "0x%X\n", WIRE(at, bytes))
#define XBITS(name, at, bytes, low, count) LINE(name, "0x%X\n", BITS(at, bytes, low, count))
#define U(name, at, bytes) LINE(name, "%u\n", WIRE(at, bytes))
#define X64(name, at) LINE(name, "0x%016llx\n", WIRE(at, 8))
#define GID(name, at) LINE(name, "%s\n", \
	{ .offset = (at), .size = 16, .type = MT_FIELD_ARRAY, .flags = MT_FIELD_GID })
#define PORT_GUID X64("port_guid", offsetof(struct port_dump, port_guid))
#define LINES(...) (const struct dump_line[]){ __VA_ARGS__, {} }

#define VERSIONS_AND_METHOD(entry) \
	X("base_ver", 0, 1), X("mgmt_class", 1, 1), X("class_ver", 2, 1), \
	LINE("method", "0x%X", WIRE(3, 1)), \
	MORE(" (%s)\n", MEMBER(entry, method_name, MT_FIELD_STRING, 0))
#define TID_AND_ATTRIBUTE(entry) \
	LINE("trans_id", "0x%llx\n", WIRE(8, 8)), LINE("attr_id", "0x%X", WIRE(16, 2)), \
	MORE(" (%s)\n", MEMBER(entry, attribute_name, MT_FIELD_STRING, 0))
#define SMP_HOPS_TO_KEY \
	X("hop_ptr", 6, 1), X("hop_count", 7, 1), TID_AND_ATTRIBUTE(smp_dump), X("resv", 18, 2), \
	X("attr_mod", 20, 4), X64("m_key", 24)
#define HEX_ROW(at) \
	MORE("\n\t\t\t\t%02X", WIRE(at, 1)), ROW(" %02X", 7, 8, WIRE((at) + 1, 1)), TEXT("  "), \
	ROW(" %02X", 8, 8, WIRE((at) + 8, 1)), TEXT("\n")
#define PATH(name) MEMBER(smp_dump, name, MT_FIELD_BYTES, MT_FIELD_DECIMAL_LIST)

const struct dump_layout directed_smp_dump = { "SMP dump", 4, 24, sizeof(struct smp_dump), LINES(
	VERSIONS_AND_METHOD(smp_dump), XBITS("D bit", 4, 2, 15, 1), XBITS("status", 4, 2, 0, 15),
	SMP_HOPS_TO_KEY, U("dr_slid", 32, 2), U("dr_dlid", 34, 2),
	MORE("\n\t\t\t\tInitial path: %s", PATH(initial_path)),
	MORE("\n\t\t\t\tReturn path:  %s", PATH(return_path)), TEXT("\n\t\t\t\tReserved:     "),
	/* OpenSM does not swap these. */
	ROW("[%X]", 7, 32, { .offset = 36, .size = 4 }), TEXT("\n"),
	HEX_ROW(64), HEX_ROW(80), HEX_ROW(96), HEX_ROW(112)) };

const struct dump_layout lid_smp_dump = { "SMP dump", 4, 24, sizeof(struct smp_dump), LINES(
	VERSIONS_AND_METHOD(smp_dump), X("status", 4, 2), SMP_HOPS_TO_KEY,
	TEXT("\t\t\t\tMAD IS LID ROUTED\n")) };

static const struct mt_name port_states[] = {
	{ 0, "No State Change (NOP)" }, { 1, "DOWN" }, { 2, "INIT" }, { 3, "ARMED" },
	{ 4, "ACTIVE" }, { MT_NAME_OTHERWISE, "ACTDEFER" }, { 0, nullptr },
};

const struct dump_layout port_info_dump = { "PortInfo dump", 4, 25, sizeof(struct port_dump), LINES(
	LINE("port number", "%u\n", PORT(port)),
	X64("node_guid", offsetof(struct port_dump, node_guid)), PORT_GUID,
	X64("m_key", 0), X64("subnet_prefix", 8), U("base_lid", 16, 2),
	U("master_sm_base_lid", 18, 2), X("capability_mask", 20, 4), X("diag_code", 24, 2),
	X("m_key_lease_period", 26, 2), U("local_port_num", 28, 1), X("link_width_enabled", 29, 1),
	X("link_width_supported", 30, 1), X("link_width_active", 31, 1),
	XBITS("link_speed_supported", 32, 1, 4, 4),
	LINE("port_state", "%s\n", NAMED(32, 4, port_states)), X("state_info2", 33, 1),
	XBITS("m_key_protect_bits", 34, 1, 6, 2), XBITS("lmc", 34, 1, 0, 3), X("link_speed", 35, 1),
	X("mtu_smsl", 36, 1), X("vl_cap_init_type", 37, 1), X("vl_high_limit", 38, 1),
	X("vl_arb_high_cap", 39, 1), X("vl_arb_low_cap", 40, 1), X("init_rep_mtu_cap", 41, 1),
	X("vl_stall_life", 42, 1), X("vl_enforce", 43, 1), X("m_key_violations", 44, 2),
	X("p_key_violations", 46, 2), X("q_key_violations", 48, 2), X("guid_cap", 50, 1),
	XBITS("client_reregister", 51, 1, 7, 1), XBITS("mcast_pkey_trap_suppr", 51, 1, 5, 2),
	XBITS("subnet_timeout", 51, 1, 0, 5), XBITS("resp_time_value", 52, 1, 0, 5),
	X("error_threshold", 53, 1), X("max_credit_hint", 54, 2),
	X("link_round_trip_latency", 56, 4), X("capability_mask2", 60, 2),
	XBITS("link_speed_ext_active", 62, 1, 4, 4), XBITS("link_speed_ext_supported", 62, 1, 0, 4),
	X("link_speed_ext_enabled", 63, 1)) };

#define CAP(bit, name) { 1U << (bit), "\t\t\t\tIB_PORT_CAP_" name "\n" }
static const struct mt_name capabilities[] = {
	CAP(0, "RESV0"), CAP(1, "IS_SM"), CAP(2, "HAS_NOTICE"), CAP(3, "HAS_TRAP"),
	CAP(4, "HAS_IPD"), CAP(5, "HAS_AUTO_MIG"), CAP(6, "HAS_SL_MAP"), CAP(7, "HAS_NV_MKEY"),
	CAP(8, "HAS_NV_PKEY"), CAP(9, "HAS_LED_INFO"), CAP(10, "SM_DISAB"),
	CAP(11, "HAS_SYS_IMG_GUID"), CAP(12, "PKEY_SW_EXT_PORT_TRAP"), CAP(13, "HAS_CABLE_INFO"),
	CAP(14, "HAS_EXT_SPEEDS"), CAP(15, "HAS_CAP_MASK2"), CAP(16, "HAS_COM_MGT"),
	CAP(17, "HAS_SNMP"), CAP(18, "REINIT"), CAP(19, "HAS_DEV_MGT"), CAP(20, "HAS_VEND_CLS"),
	CAP(21, "HAS_DR_NTC"), CAP(22, "HAS_CAP_NTC"), CAP(23, "HAS_BM"),
	CAP(24, "HAS_LINK_RT_LATENCY"), CAP(25, "HAS_CLIENT_REREG"),
	CAP(26, "HAS_OTHER_LOCAL_CHANGES_NTC"), CAP(27, "HAS_LINK_SPEED_WIDTH_PAIRS_TBL"),
	CAP(28, "HAS_VEND_MADS"), CAP(29, "HAS_MCAST_PKEY_TRAP_SUPPRESS"),
	CAP(30, "HAS_MCAST_FDB_TOP"), CAP(31, "HAS_HIER_INFO"), { 0, nullptr },
};

#define CAP2(bit, name) { 1U << (bit), "\t\t\t\tIB_PORT_CAP2_IS_" name "\n" }
static const struct mt_name capabilities2[] = {
	CAP2(0, "SET_NODE_DESC_SUPPORTED"), CAP2(1, "PORT_INFO_EXT_SUPPORTED"),
	CAP2(2, "VIRT_SUPPORTED"), CAP2(3, "SWITCH_PORT_STATE_TBL_SUPP"),
	CAP2(4, "LINK_WIDTH_2X_SUPPORTED"), CAP2(5, "LINK_SPEED_HDR_SUPPORTED"), { 0, nullptr },
};

const struct dump_layout capabilities_dump = { "Capability Mask", 0, 0, 4,
	LINES(MORE("%s", BIT_NAMES(0, 4, capabilities))) };
const struct dump_layout capabilities2_dump = { "Capability Mask2", 0, 0, 2,
	LINES(MORE("%s", BIT_NAMES(0, 2, capabilities2))) };

static const struct mt_name node_types[] = {
	{ 1, "Channel Adapter" }, { 2, "Switch" }, { 3, "Router" }, { MT_NAME_OTHERWISE, "UNKNOWN" },
	{ 0, nullptr },
};

const struct dump_layout node_info_dump = { "NodeInfo dump", 4, 24, NODE_INFO_SIZE, LINES(
	X("base_version", 0, 1), X("class_version", 1, 1),
	LINE("node_type", "%s\n", NAMED(2, 8, node_types)), U("num_ports", 3, 1), X64("sys_guid", 4),
	X64("node_guid", 12), X64("port_guid", 20), X("partition_cap", 28, 2), X("device_id", 30, 2),
	X("revision", 32, 4), U("port_num", 36, 1), XBITS("vendor_id", 36, 4, 0, 24)) };

const struct dump_layout switch_info_dump = { "SwitchInfo dump", 4, 24, SWITCH_INFO_SIZE, LINES(
	X("lin_cap", 0, 2), X("rand_cap", 2, 2), X("mcast_cap", 4, 2), X("lin_top", 6, 2),
	U("def_port", 8, 1), U("def_mcast_pri_port", 9, 1), U("def_mcast_not_port", 10, 1),
	X("life_state", 11, 1), U("lids_per_port", 12, 2), X("partition_enf_cap", 14, 2),
	X("flags", 16, 1), X("mcast_top", 18, 2)) };

#define PORT_AND_BLOCK \
	PORT_GUID, LINE("block_num", "0x%X\n", PORT(block)), LINE("port_num", "%u\n", PORT(port))

const struct dump_layout pkey_dump = { "P_Key table dump", 3, 20, sizeof(struct port_dump), LINES(
	PORT_AND_BLOCK, TEXT("\tP_Key Table: "), ROW(" 0x%04x |", 32, 16, WIRE(0, 2)),
	TEXT("\n")) };

const struct dump_layout sl_to_vl_dump = { "SLtoVL dump", 3, 21, sizeof(struct port_dump), LINES(
	PORT_GUID, LINE("in_port_num", "%u\n", PORT(port)),
	LINE("out_port_num", "%u\n", PORT(out_port)),
	TEXT("\tSL: |  0  | 1  | 2  | 3  | 4  | 5  | 6  | 7  | 8  | 9  | 10 | 11 | 12 | 13 | 14 | 15 |"),
	TEXT("\n\tVL: | "), ROW("0x%X |", 16, 4, BITS(0, 1, 4, 4)), TEXT("\n")) };

const struct dump_layout vl_arbitration_dump = { "VLArb dump", 3, 20, sizeof(struct port_dump), LINES(
	PORT_AND_BLOCK, TEXT("\tVL    : | "), ROW(" 0x%X |", 32, 16, WIRE(0, 1)),
	TEXT("\n\tWEIGHT:| "), ROW(" 0x%X |", 32, 16, WIRE(1, 1)), TEXT("\n")) };

const struct dump_layout sa_mad_dump = { "SA MAD dump", 4, 24, sizeof(struct sa_dump), LINES(
	VERSIONS_AND_METHOD(sa_dump), X("status", 4, 2), X("resv", 6, 2), TID_AND_ATTRIBUTE(sa_dump),
	X("resv1", 18, 2), X("attr_mod", 20, 4), X("rmpp_version", 24, 1), X("rmpp_type", 25, 1),
	X("rmpp_flags", 26, 1), X("rmpp_status", 27, 1), X("seg_num", 28, 4),
	X("payload_len/new_win", 32, 4), X64("sm_key", 36), X("attr_offset", 44, 2),
	X("resv2", 46, 2), X64("comp_mask", 48), TEXT("\n")) };

const struct dump_layout path_record_dump = { "PathRecord dump", 4, 24, PATH_RECORD_SIZE, LINES(
	X64("service_id", 0), GID("dgid", 8), GID("sgid", 24), U("dlid", 40, 2), U("slid", 42, 2),
	X("hop_flow_raw", 44, 4), X("tclass", 48, 1), X("num_path_revers", 49, 1), X("pkey", 50, 2),
	XBITS("qos_class", 52, 2, 4, 12), XBITS("sl", 52, 2, 0, 4), X("mtu", 54, 1),
	X("rate", 55, 1), X("pkt_life", 56, 1), X("preference", 57, 1),
	LINE("resv2", "0x%012llX\n", BITS(56, 8, 0, 48))) };

const struct dump_layout member_record_dump = { "MCMember Record dump", 4, 24, MEMBER_RECORD_SIZE, LINES(
	GID("MGID", 0), GID("PortGid", 16), X("qkey", 32, 4), X("mlid", 36, 2), X("mtu", 38, 1),
	X("TClass", 39, 1), X("pkey", 40, 2), X("rate", 42, 1), X("pkt_life", 43, 1),
	X("SLFlowLabelHopLimit", 44, 4), X("ScopeState", 48, 1),
	/* A C bit-field, so the lowest bit of its byte on a little-endian host. */
	XBITS("ProxyJoin", 49, 1, 0, 1)) };
