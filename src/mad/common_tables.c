// SPDX-License-Identifier: BSD-2-Clause
/* The attributes that every class has (IBA 13.4.8). */
#include "mad/layout.h"
#include "mad/notice.h"

/* clang-format off */

const struct mad_layout common_header = LAYOUT(
	DEC("BaseVersion", 0, 8), HEX("MgmtClass", 8, 8), DEC("ClassVersion", 16, 8),
	HEX("Method", 24, 8), HEX("TransactionID", 64, 64), HEX("AttributeID", 128, 16),
	HEX("AttributeModifier", 160, 32));

const struct mad_layout plain_header = LAYOUT(STATUS);

static const struct mt_name rmpp_types[] = {
	{ 1, "DATA" }, { 2, "ACK" }, { 3, "STOP" }, { 4, "ABORT" }, { 0, nullptr },
};
static const struct mt_name rmpp_flags[] = { { 1, "Active" }, { 2, "First" }, { 4, "Last" }, { 0, nullptr } };

const struct mad_layout rmpp_header = LAYOUT(
	DEC("RMPPVersion", 0, 8), ENUM("RMPPType", 8, 8, rmpp_types), DEC("RRespTime", 16, 5),
	FLAGS("RMPPFlags", 21, 3, rmpp_flags), DEC("RMPPStatus", 24, 8), DEC("SegmentNumber", 32, 32),
	DEC("PayloadLength", 64, 32));

static const struct mad_layout class_port_info = LAYOUT(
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
	{ 4, "Informational" }, { 0, nullptr },
};

const struct mt_name trap_names[] = {
	{ 64, "port in service" }, { 65, "port out of service" }, { 66, "multicast group created" },
	{ 67, "multicast group deleted" }, { 68, "path removed" }, { 69, "path changed" },
	{ 128, "link state change" },
	{ 129, "link integrity threshold" }, { 130, "buffer overrun threshold" },
	{ 131, "flow control watchdog" }, { 144, "local change" },
	{ 145, "system image GUID change" }, { 256, "bad M_Key" }, { 257, "bad P_Key" },
	{ 258, "bad Q_Key" }, { 259, "bad P_Key at a switch, or bad B_Key" }, { 0, nullptr },
};

/* IBA 14.2.5.1, A10.4.3 and 16.2.3: offsets from the start of the details. */
static const struct mad_layout gid_trap = LAYOUT(GID("GIDAddr", 48));
static const struct mad_layout link_trap = LAYOUT(DEC("LIDAddr", 0, 16));
static const struct mad_layout port_trap = LAYOUT(DEC("LIDAddr", 16, 16), DEC("PortNo", 32, 8));
static const struct mad_layout local_change_trap = LAYOUT(
	DEC("LIDAddr", 16, 16), DEC("OtherLocalChanges", 47, 1),
	FLAGS("CapabilityMask", 48, 32, capability_names),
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

static const struct mad_layout switch_p_key_trap = LAYOUT(
	HEX("DataValid", 0, 16), DEC("LIDAddr1", 16, 16), DEC("LIDAddr2", 32, 16), HEX("PKey", 48, 16),
	DEC("SL", 64, 4), HEX("QP1", 72, 24), HEX("QP2", 104, 24), GID("GIDAddr1", 128),
	GID("GIDAddr2", 256), DEC("SWLIDAddr", 384, 16), DEC("PortNo", 400, 8));

static const struct mad_layout *trap_details(const uint8_t *mad, const uint8_t *record)
{
	switch (notice_trap(record)) {
	case 0:
		return mad_class(mad) == CLASS_CONGESTION ? &cc_key_trap : nullptr;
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
		return mad_class(mad) == CLASS_BASEBOARD ? &b_key_trap : &switch_p_key_trap;
	default:
		return nullptr;
	}
}

const struct mad_layout notice_layout = LAYOUT(
	DEC("IsGeneric", 0, 1), ENUM("Type", 1, 7, notice_types), DEC("ProducerType", 8, 24),
	ENUM("TrapNumber", 32, 16, trap_names), DEC("IssuerLID", 48, 16), DEC("NoticeToggle", 64, 1),
	DEC("NoticeCount", 65, 15), VARIANT("DataDetails", 80, 54, trap_details));

const struct mad_layout inform_info = LAYOUT(
	GID("GID", 0), DEC("LIDRangeBegin", 128, 16), DEC("LIDRangeEnd", 144, 16),
	DEC("IsGeneric", 176, 8), DEC("Subscribe", 184, 8), ENUM("Type", 192, 16, notice_types),
	ENUM("TrapNumber", 208, 16, trap_names), HEX("QPN", 224, 24), DEC("RespTimeValue", 251, 5),
	DEC("ProducerType", 264, 24));

const struct mad_attribute common_attributes[] = {
	{ 0x01, "ClassPortInfo", &class_port_info }, { 0x02, "Notice", &notice_layout },
	{ 0x03, "InformInfo", &inform_info }, {},
};
