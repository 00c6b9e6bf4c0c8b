// SPDX-License-Identifier: BSD-2-Clause
/* Subnet administration (IBA 15.2). */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

static const struct mad_layout header = LAYOUT(
	STATUS, NESTED(192, rmpp_header), KEY("SM_Key", 288, 64), DEC("AttributeOffset", 352, 16),
	WORDS("ComponentMask", 384, 64, MEANS_COMPONENTS));

static const struct mad_layout node_record = LAYOUT(
	DEC("LID", 0, 16), NESTED(32, node_info), NESTED(352, node_description));
static const struct mad_layout port_info_record = LAYOUT(
	DEC("EndportLID", 0, 16), DEC("PortNum", 16, 8), HEX("Options", 24, 8),
	NESTED(32, port_info));
static const struct mad_layout sl_to_vl_record = LAYOUT(
	DEC("LID", 0, 16), DEC("InputPortNum", 16, 8), DEC("OutputPortNum", 24, 8),
	NESTED(64, sl_to_vl));
static const struct mad_layout switch_info_record = LAYOUT(
	DEC("LID", 0, 16), NESTED(32, switch_info));
static const struct mad_layout linear_forwarding_record = LAYOUT(
	DEC("LID", 0, 16), DEC("BlockNum", 16, 16), NESTED(64, linear_forwarding));
static const struct mad_layout multicast_forwarding_record = LAYOUT(
	DEC("LID", 0, 16), DEC("Position", 16, 4), DEC("BlockNum", 23, 9),
	NESTED(64, multicast_forwarding));
static const struct mad_layout sm_info_record = LAYOUT(DEC("LID", 0, 16), NESTED(32, sm_info));
static const struct mad_layout link_record = LAYOUT(
	DEC("FromLID", 0, 16), DEC("FromPort", 16, 8), DEC("ToPort", 24, 8), DEC("ToLID", 32, 16));
static const struct mad_layout guid_info_record = LAYOUT(
	DEC("LID", 0, 16), FIELD("BlockNum", 16, 8, .kind = MAD_DECIMAL, .extra_components = 1),
	NESTED(64, guid_info));
static const struct mad_layout service_record = LAYOUT(
	HEX("ServiceID", 0, 64), GID("ServiceGID", 64), HEX("ServiceP_Key", 192, 16),
	DEC("ServiceLease", 224, 32), KEY("ServiceKey", 256, 128), TEXT("ServiceName", 384, 64),
	LIST("ServiceData8", 896, 8, MAD_HEX, 16), LIST("ServiceData16", 1024, 16, MAD_HEX, 8),
	LIST("ServiceData32", 1152, 32, MAD_HEX, 4), LIST("ServiceData64", 1280, 64, MAD_HEX, 2));
static const struct mad_layout pkey_record = LAYOUT(
	DEC("LID", 0, 16), DEC("BlockNum", 16, 16), DEC("PortNum", 32, 8), NESTED(64, pkey_table));

static const struct mt_name selectors[] = {
	{ 0, "greater than" }, { 1, "less than" }, { 2, "exactly" }, { 3, "best available" },
	{ 0, nullptr },
};
const struct mt_name rate_names[] = {
	{ 2, "2.5 Gb/s" }, { 3, "10 Gb/s" }, { 4, "30 Gb/s" }, { 5, "5 Gb/s" }, { 6, "20 Gb/s" },
	{ 7, "40 Gb/s" }, { 8, "60 Gb/s" }, { 9, "80 Gb/s" }, { 10, "120 Gb/s" }, { 11, "14 Gb/s" },
	{ 12, "56 Gb/s" }, { 13, "112 Gb/s" }, { 14, "168 Gb/s" }, { 15, "25 Gb/s" },
	{ 16, "100 Gb/s" }, { 17, "200 Gb/s" }, { 18, "300 Gb/s" }, { 19, "28 Gb/s" },
	{ 20, "50 Gb/s" }, { 21, "400 Gb/s" }, { 22, "600 Gb/s" }, { 23, "800 Gb/s" },
	{ 24, "1200 Gb/s" }, { 0, nullptr },
};
static const struct mad_layout mtu = LAYOUT(
	ENUM("MTUSelector", 0, 2, selectors), ENUM("MTU", 2, 6, mtu_names));
static const struct mad_layout rate_and_lifetime = LAYOUT(
	ENUM("RateSelector", 0, 2, selectors), ENUM("Rate", 2, 6, rate_names),
	ENUM("PacketLifeTimeSelector", 8, 2, selectors), DEC("PacketLifeTime", 10, 6));
static const struct mad_layout path_qualities = LAYOUT(
	DEC("RawTraffic", 0, 1), HEX("FlowLabel", 4, 20), DEC("HopLimit", 24, 8),
	DEC("TClass", 32, 8), DEC("Reversible", 40, 1), DEC("NumbPath", 41, 7), HEX("P_Key", 48, 16),
	DEC("QoSClass", 64, 12), DEC("SL", 76, 4), NESTED(80, mtu), NESTED(88, rate_and_lifetime));

static const struct mad_layout path_record = LAYOUT(
	FIELD("ServiceID", 0, 64, .kind = MAD_HEX, .meaning = MEANS_SERVICE, .extra_components = 1),
	GID("DGID", 64), GID("SGID", 192), DEC("DLID", 320, 16),
	DEC("SLID", 336, 16), NESTED(352, path_qualities), DEC("Preference", 456, 8));
static const struct mad_layout vl_arbitration_record = LAYOUT(
	DEC("LID", 0, 16), DEC("OutputPortNum", 16, 8), DEC("BlockNum", 24, 8),
	NESTED(64, vl_arbitration));
static const struct mt_name join_states[] = {
	{ 1, "FullMember" }, { 2, "NonMember" }, { 4, "SendOnlyNonMember" },
	{ 8, "SendOnlyFullMember" }, { 0, nullptr },
};
static const struct mad_layout member_record = LAYOUT(
	GID("MGID", 0), GID("PortGID", 128), HEX("Q_Key", 256, 32), HEX("MLID", 288, 16),
	NESTED(304, mtu), DEC("TClass", 312, 8), HEX("P_Key", 320, 16),
	NESTED(336, rate_and_lifetime), DEC("SL", 352, 4), HEX("FlowLabel", 356, 20),
	DEC("HopLimit", 376, 8), DEC("Scope", 384, 4), FLAGS("JoinState", 388, 4, join_states),
	DEC("ProxyJoin", 392, 1));
static const struct mad_layout multipath_record = LAYOUT(
	NESTED(0, path_qualities), HEX("ServiceID8MSB", 104, 8), DEC("IndependenceSelector", 112, 2),
	DEC("GIDScope", 114, 6), DEC("SGIDCount", 120, 8), DEC("DGIDCount", 128, 8), HEX("ServiceID56LSB", 136, 56),
	GID("GID1", 192), GID("GID2", 320), GID("GID3", 448), GID("GID4", 576), GID("GID5", 704),
	GID("GID6", 832), GID("GID7", 960), GID("GID8", 1088), GID("GID9", 1216), GID("GID10", 1344),
	GID("GID11", 1472));
static const struct mad_layout association_record = LAYOUT(
	KEY("ServiceKey", 0, 128), TEXT("ServiceName", 128, 64));
static const struct mad_layout inform_info_record = LAYOUT(
	GID("SubscriberGID", 0), DEC("Enum", 128, 16), NESTED(192, inform_info));
static const struct mad_layout random_forwarding_record = LAYOUT(
	DEC("LID", 0, 16), DEC("BlockNum", 16, 16), NESTED(64, random_forwarding));
static const struct mad_layout trace_record = LAYOUT(
	HEX("GIDPrefix", 0, 64), DEC("IDGeneration", 64, 16), ENUM("NodeType", 88, 8, node_type_names),
	GUID("NodeID", 96), GUID("ChassisID", 160), GUID("EntryPortID", 224), GUID("ExitPortID", 288),
	DEC("EntryPort", 352, 8), DEC("ExitPort", 360, 8));
static const struct mad_layout extended_port_record = LAYOUT(
	DEC("EndportLID", 0, 16), DEC("PortNum", 16, 8), HEX("Options", 24, 8),
	NESTED(32, port_info_extended));
static const struct mad_layout forwarded_notice = LAYOUT(NESTED(0, notice_layout), GID("IssuerGID", 512));

static const struct mad_attribute attributes[] = {
	{ 0x35, "PathRecord", &path_record },
	{ SA_MEMBER_RECORD, "MCMemberRecord", &member_record },
	{ 0x02, "Notice", &forwarded_notice },
	{ SA_NODE_RECORD, "NodeRecord", &node_record },
	{ 0x12, "PortInfoRecord", &port_info_record },
	{ 0x13, "SLtoVLMappingTableRecord", &sl_to_vl_record },
	{ 0x14, "SwitchInfoRecord", &switch_info_record },
	{ 0x15, "LinearForwardingTableRecord", &linear_forwarding_record },
	{ 0x16, "RandomForwardingTableRecord", &random_forwarding_record },
	{ 0x17, "MulticastForwardingTableRecord", &multicast_forwarding_record },
	{ 0x18, "SMInfoRecord", &sm_info_record },
	{ 0x19, "LinkSpeedWidthPairsTableRecord", nullptr },
	{ 0x20, "LinkRecord", &link_record },
	{ 0x30, "GUIDInfoRecord", &guid_info_record },
	{ 0x31, "ServiceRecord", &service_record },
	{ 0x33, "P_KeyTableRecord", &pkey_record },
	{ 0x36, "VLArbitrationTableRecord", &vl_arbitration_record },
	{ 0x39, "TraceRecord", &trace_record },
	{ 0x3a, "MultiPathRecord", &multipath_record },
	{ 0x3b, "ServiceAssociationRecord", &association_record },
	{ 0x3c, "HierarchyInfoRecord", nullptr },
	{ 0x3d, "CableInfoRecord", nullptr },
	{ 0x3e, "PortInfoExtendedRecord", &extended_port_record },
	{ 0xf3, "InformInfoRecord", &inform_info_record },
	{},
};

const struct mad_class_layout sa_class = { &header, SA_DATA, attributes };
