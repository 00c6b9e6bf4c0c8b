// SPDX-License-Identifier: BSD-2-Clause
/* The attributes that every class has (IBA 13.4.8), and the classes that are only named here. */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

const struct mad_layout common_header = LAYOUT(
	DEC("BaseVersion", 0, 8), HEX("MgmtClass", 8, 8), DEC("ClassVersion", 16, 8),
	HEX("Method", 24, 8), HEX("TransactionID", 64, 64), HEX("AttributeID", 128, 16),
	HEX("AttributeModifier", 160, 32));

const struct mad_layout class_port_info = LAYOUT(
	DEC("BaseVersion", 0, 8), DEC("ClassVersion", 8, 8), HEX("CapabilityMask", 16, 16),
	HEX("CapabilityMask2", 32, 27), DEC("RespTimeValue", 59, 5), GID("RedirectGID", 64),
	DEC("RedirectTC", 192, 8), DEC("RedirectSL", 200, 4), HEX("RedirectFL", 204, 20),
	DEC("RedirectLID", 224, 16), HEX("RedirectP_Key", 240, 16), HEX("RedirectQP", 264, 24),
	HEX("RedirectQ_Key", 288, 32), GID("TrapGID", 320), DEC("TrapTC", 448, 8),
	DEC("TrapSL", 456, 4), HEX("TrapFL", 460, 20), DEC("TrapLID", 480, 16),
	HEX("TrapP_Key", 496, 16), DEC("TrapHL", 512, 8), HEX("TrapQP", 520, 24),
	HEX("TrapQ_Key", 544, 32));

static const struct mt_name notice_types[] = {
	{ 0, "Fatal" }, { 1, "Urgent" }, { 2, "Security" }, { 3, "SubnetManagement" },
	{ 4, "Informational" }, { 0, NULL },
};

static const struct mt_name traps[] = {
	{ 64, "port in service" }, { 65, "port out of service" }, { 66, "multicast group created" },
	{ 67, "multicast group deleted" }, { 128, "link state change" },
	{ 129, "link integrity threshold" }, { 130, "buffer overrun threshold" },
	{ 131, "flow control watchdog" }, { 144, "local change" },
	{ 145, "system image GUID change" }, { 256, "bad M_Key" }, { 257, "bad P_Key" },
	{ 258, "bad Q_Key" }, { 259, "bad P_Key at a switch, or bad B_Key" }, { 0, NULL },
};

const struct mad_layout notice = LAYOUT(
	DEC("IsGeneric", 0, 1), ENUM("Type", 1, 7, notice_types), DEC("ProducerType", 8, 24),
	ENUM("TrapNumber", 32, 16, traps), DEC("IssuerLID", 48, 16), DEC("NoticeToggle", 64, 1),
	DEC("NoticeCount", 65, 15), { "DataDetails", 80, 432, MAD_DETAILS, 0, NULL, NULL });

/* IBA 14.2.5.1, A10.4.3 and 16.2.3: offsets from the start of the details. */
static const struct mad_layout gid_trap = LAYOUT(GID("GIDAddr", 48));
static const struct mad_layout link_trap = LAYOUT(DEC("LIDAddr", 0, 16));
static const struct mad_layout port_trap = LAYOUT(DEC("LIDAddr", 16, 16), DEC("PortNo", 32, 8));
static const struct mad_layout local_change_trap = LAYOUT(
	DEC("LIDAddr", 16, 16), DEC("OtherLocalChanges", 47, 1), HEX("CapabilityMask", 48, 32),
	HEX("ChangeFlags", 80, 16), HEX("CapabilityMask2", 96, 16));
static const struct mad_layout image_trap = LAYOUT(
	DEC("LIDAddr", 16, 16), GUID("SystemImageGUID", 48));
static const struct mad_layout m_key_trap = LAYOUT(
	DEC("LIDAddr", 16, 16), DEC("DrSLID", 32, 16), HEX("Method", 48, 8),
	HEX("AttributeID", 64, 16), HEX("AttributeModifier", 80, 32), KEY("MKey", 112, 64),
	DEC("DrNotice", 184, 1), DEC("DrPathTruncated", 185, 1), DEC("DrHopCount", 186, 6),
	LIST("DrNoticeReturnPath", 192, 8, MAD_DECIMAL, 30));
static const struct mad_layout p_key_trap = LAYOUT(
	DEC("LIDAddr1", 16, 16), DEC("LIDAddr2", 32, 16), HEX("Key", 48, 32), DEC("SL", 80, 4),
	HEX("QP1", 88, 24), HEX("QP2", 120, 24), GID("GIDAddr1", 144), GID("GIDAddr2", 272));
static const struct mad_layout b_key_trap = LAYOUT(
	DEC("LIDAddr", 0, 16), HEX("Method", 16, 8), HEX("AttributeID", 32, 16),
	HEX("AttributeModifier", 48, 32), HEX("QP", 88, 24), KEY("BKey", 112, 64),
	GID("GIDAddr", 176));
static const struct mad_layout cc_key_trap = LAYOUT(
	DEC("SourceLID", 0, 16), HEX("Method", 16, 8), HEX("AttributeID", 32, 16),
	HEX("AttributeModifier", 64, 32), HEX("QP", 104, 24), KEY("CC_Key", 128, 64),
	GID("SourceGID", 192));

const struct mad_layout inform_info = LAYOUT(
	GID("GID", 0), DEC("LIDRangeBegin", 128, 16), DEC("LIDRangeEnd", 144, 16),
	DEC("IsGeneric", 176, 8), DEC("Subscribe", 184, 8), ENUM("Type", 192, 16, notice_types),
	ENUM("TrapNumber", 208, 16, traps), HEX("QPN", 224, 24), DEC("RespTimeValue", 251, 5),
	DEC("ProducerType", 264, 24));

const struct mad_attribute common_attributes[] = {
	{ 0x01, "ClassPortInfo", &class_port_info }, { 0x02, "Notice", &notice },
	{ 0x03, "InformInfo", &inform_info }, { 0 },
};

static const struct mad_layout plain_header = LAYOUT(HEX("Status", 32, 16));
static const struct mad_layout perf_header = LAYOUT(HEX("Status", 32, 16), KEY("PM_Key", 192, 64));
static const struct mad_layout baseboard_header = LAYOUT(
	HEX("Status", 32, 16), KEY("B_Key", 192, 64));
static const struct mad_layout congestion_header = LAYOUT(
	HEX("Status", 32, 16), KEY("CC_Key", 192, 64));
static const struct mad_layout vendor_header = LAYOUT(
	HEX("Status", 32, 16), KEY("VendorKey", 192, 64));

static const struct mad_layout b_key_info = LAYOUT(
	KEY("B_Key", 0, 64), DEC("B_KeyProtectBit", 64, 1), DEC("B_KeyLeasePeriod", 80, 16),
	DEC("B_KeyViolations", 96, 16));
static const struct mad_layout congestion_key_info = LAYOUT(
	KEY("CC_Key", 0, 64), DEC("CC_KeyProtectBit", 64, 1), DEC("CC_KeyLeasePeriod", 80, 16),
	DEC("CC_KeyViolations", 96, 16));

static const struct mad_attribute no_attributes[] = { { 0 } };
static const struct mad_attribute baseboard_attributes[] = {
	{ 0x10, "BKeyInfo", &b_key_info }, { 0 },
};
static const struct mad_attribute congestion_attributes[] = {
	{ 0x12, "CongestionKeyInfo", &congestion_key_info }, { 0 },
};
static const struct mad_attribute perf_attributes[] = {
	{ 0x10, "PortSamplesControl", NULL }, { 0x11, "PortSamplesResult", NULL },
	{ 0x12, "PortCounters", NULL }, { 0x15, "PortRcvErrorDetails", NULL },
	{ 0x16, "PortXmitDiscardDetails", NULL }, { 0x1d, "PortCountersExtended", NULL }, { 0 },
};
static const struct mad_attribute cm_attributes[] = {
	{ CM_REQ, "REQ", NULL }, { 0x11, "MRA", NULL }, { CM_REJ, "REJ", NULL },
	{ CM_REP, "REP", NULL }, { 0x14, "RTU", NULL }, { CM_DREQ, "DREQ", NULL },
	{ CM_DREP, "DREP", NULL }, { CM_SIDR_REQ, "SIDR_REQ", NULL },
	{ CM_SIDR_REP, "SIDR_REP", NULL }, { CM_LAP, "LAP", NULL }, { CM_APR, "APR", NULL }, { 0 },
};

static const struct mad_class_layout
	perf_class = { &perf_header, 64, perf_attributes },
	baseboard_class = { &baseboard_header, 64, baseboard_attributes },
	device_class = { &plain_header, 64, no_attributes },
	cm_class = { &plain_header, MAD_HEADER_SIZE, cm_attributes },
	congestion_class = { &congestion_header, 64, congestion_attributes },
	keyed_vendor_class = { &vendor_header, 32, no_attributes },
	oui_vendor_class = { &plain_header, 40, no_attributes },
	other_class = { &plain_header, MAD_HEADER_SIZE, no_attributes };

/* clang-format on */

const struct mad_class_layout *mad_class_layout(uint8_t class)
{
	switch (class) {
	case CLASS_SMP_DIRECTED:
		return &directed_smp_class;
	case CLASS_SMP_LID:
		return &lid_smp_class;
	case CLASS_SA:
		return &sa_class;
	case CLASS_PERF:
		return &perf_class;
	case CLASS_BASEBOARD:
		return &baseboard_class;
	case CLASS_DEVICE:
		return &device_class;
	case CLASS_CM:
		return &cm_class;
	case CLASS_CONGESTION:
		return &congestion_class;
	case 0x0a ... 0x0c: /* Mellanox: vendor-specific, aggregation, node-to-node */
		return &keyed_vendor_class;
	case 0x30 ... 0x4f:
		return &oui_vendor_class;
	default:
		return &other_class;
	}
}

static const struct mad_attribute *search(const struct mad_attribute *attributes, uint16_t id)
{
	for (; attributes->name; attributes++)
		if (attributes->id == id)
			return attributes;
	return NULL;
}

const struct mad_attribute *mad_find_attribute(uint8_t class, uint16_t id)
{
	return search(mad_class_layout(class)->attributes, id) ?: search(common_attributes, id);
}

const struct mad_layout *notice_details(uint8_t class, const uint8_t *attribute)
{
	if (!(attribute[0] & 0x80))
		return NULL;
	switch (load_be16(attribute + 4)) {
	case 0:
		return class == CLASS_CONGESTION ? &cc_key_trap : NULL;
	case 64 ... 67:
		return &gid_trap;
	case 128:
		return &link_trap;
	case 129 ... 131:
		return &port_trap;
	case 144:
		return &local_change_trap;
	case 145:
		return &image_trap;
	case 256:
		return &m_key_trap;
	case 257 ... 258:
		return &p_key_trap;
	case 259:
		return class == CLASS_BASEBOARD ? &b_key_trap : NULL;
	default:
		return NULL;
	}
}
