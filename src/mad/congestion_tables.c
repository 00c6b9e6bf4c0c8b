// SPDX-License-Identifier: BSD-2-Clause
/* Congestion control (IBA annex A10). */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

static const struct mad_layout header = LAYOUT(STATUS, KEY("CC_Key", 192, 64));

static const struct mad_layout info = LAYOUT(
	HEX("CongestionInfo", 0, 16), DEC("ControlTableCap", 16, 8));
static const struct mad_layout key_info = LAYOUT(
	KEY("CC_Key", 0, 64), DEC("CC_KeyProtectBit", 64, 1), DEC("CC_KeyLeasePeriod", 80, 16),
	DEC("CC_KeyViolations", 96, 16));

/* From the end of the two bytes that both kinds of log begin with. */
static const struct mad_layout switch_log = LAYOUT(
	DEC("LogEventsCounter", 0, 16), DEC("CurrentTimeStamp", 16, 32), BYTES("PortMap", 48, 32),
	COLUMN("SLID", 304, 16, MAD_DECIMAL, 15, 96), COLUMN("DLID", 320, 16, MAD_DECIMAL, 15, 96),
	COLUMN("SL", 336, 4, MAD_DECIMAL, 15, 96), COLUMN("Timestamp", 368, 32, MAD_DECIMAL, 15, 96));
static const struct mad_layout adapter_log = LAYOUT(
	DEC("ThresholdEventCounter", 0, 16), HEX("ThresholdCongestionEventMap", 16, 16),
	DEC("CurrentTimeStamp", 48, 32), COLUMN("LocalQP", 80, 24, MAD_HEX, 13, 128),
	COLUMN("SL", 104, 4, MAD_DECIMAL, 13, 128), COLUMN("ServiceType", 108, 4, MAD_DECIMAL, 13, 128),
	COLUMN("RemoteQP", 112, 24, MAD_HEX, 13, 128), COLUMN("LocalLID", 144, 16, MAD_DECIMAL, 13, 128),
	COLUMN("RemoteLID", 160, 16, MAD_DECIMAL, 13, 128),
	COLUMN("Timestamp", 176, 32, MAD_DECIMAL, 13, 128));

static const struct mad_layout *log_of_type(const uint8_t *, const uint8_t *record)
{
	return *record == 1 ? &switch_log : *record == 2 ? &adapter_log : nullptr;
}

static const struct mt_name log_types[] = { { 1, "switch" }, { 2, "channel adapter" }, { 0, nullptr } };
static const struct mad_layout congestion_log = LAYOUT(
	ENUM("LogType", 0, 8, log_types), HEX("CongestionFlags", 8, 8),
	VARIANT("LogData", 16, 218, log_of_type));

static const struct mad_layout switch_setting = LAYOUT(
	HEX("Control_Map", 0, 32), BYTES("Victim_Mask", 32, 32), BYTES("Credit_Mask", 288, 32),
	DEC("Threshold", 544, 4), DEC("Packet_Size", 552, 8), DEC("CS_Threshold", 560, 4),
	HEX("CS_ReturnDelay", 576, 16), DEC("Marking_Rate", 592, 16));
static const struct mad_layout port_setting = LAYOUT(
	COLUMN("Valid", 0, 1, MAD_DECIMAL, 32, 32), COLUMN("Control_Type", 1, 1, MAD_DECIMAL, 32, 32),
	COLUMN("Threshold", 4, 4, MAD_DECIMAL, 32, 32), COLUMN("Packet_Size", 8, 8, MAD_DECIMAL, 32, 32),
	COLUMN("Cong_Parm", 16, 16, MAD_DECIMAL, 32, 32));
static const struct mad_layout adapter_setting = LAYOUT(
	HEX("Port_Control", 0, 16), HEX("Control_Map", 16, 16),
	COLUMN("CCTI_Timer", 32, 16, MAD_DECIMAL, 16, 64),
	COLUMN("CCTI_Increase", 48, 8, MAD_DECIMAL, 16, 64),
	COLUMN("Trigger_Threshold", 56, 8, MAD_DECIMAL, 16, 64),
	COLUMN("CCTI_Min", 64, 8, MAD_DECIMAL, 16, 64));
static const struct mad_layout control_table = LAYOUT(
	DEC("CCTI_Limit", 0, 16), COLUMN("CCT_Shift", 32, 2, MAD_DECIMAL, 64, 16),
	COLUMN("CCT_Multiplier", 34, 14, MAD_DECIMAL, 64, 16));
static const struct mad_layout time_stamp = LAYOUT(DEC("TimeStamp", 0, 32));

static const struct mad_attribute attributes[] = {
	{ 0x11, "CongestionInfo", &info },
	{ 0x12, "CongestionKeyInfo", &key_info },
	{ CONGESTION_LOG, "CongestionLog", &congestion_log },
	{ 0x14, "SwitchCongestionSetting", &switch_setting },
	{ 0x15, "SwitchPortCongestionSetting", &port_setting },
	{ 0x16, "CACongestionSetting", &adapter_setting },
	{ 0x17, "CongestionControlTable", &control_table },
	{ 0x18, "TimeStamp", &time_stamp },
	{},
};

const struct mad_class_layout congestion_class = { &header, 64, attributes };
