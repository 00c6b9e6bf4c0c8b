// SPDX-License-Identifier: BSD-2-Clause
/* Subnet management packets (IBA 14.2). */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

static const struct mad_layout lid_header = LAYOUT(STATUS, KEY("M_Key", 192, 64));

static const struct mad_layout directed_header = LAYOUT(
	DEC("D", 32, 1), WORDS("Status", 33, 15, MEANS_STATUS), DEC("HopPointer", 48, 8),
	DEC("HopCount", 56, 8),
	KEY("M_Key", 192, 64), DEC("DrSLID", 256, 16), DEC("DrDLID", 272, 16),
	FIELD("InitialPath", SMP_INITIAL_PATH * 8, 512, .kind = MAD_PATH),
	FIELD("ReturnPath", SMP_RETURN_PATH * 8, 512, .kind = MAD_PATH));

const struct mad_layout node_description = LAYOUT(TEXT("NodeString", 0, 64));

const struct mt_name node_type_names[] = {
	{ 1, "channel adapter" }, { 2, "switch" }, { 3, "router" }, { 0, nullptr },
};

const struct mad_layout node_info = LAYOUT(
	DEC("BaseVersion", 0, 8), DEC("ClassVersion", 8, 8), ENUM("NodeType", 16, 8, node_type_names),
	DEC("NumPorts", 24, 8), GUID("SystemImageGUID", 32), GUID("NodeGUID", 96),
	GUID("PortGUID", 160), DEC("PartitionCap", 224, 16), HEX("DeviceID", 240, 16),
	HEX("Revision", 256, 32), DEC("LocalPortNum", 288, 8), HEX("VendorID", 296, 24));

const struct mad_layout switch_info = LAYOUT(
	DEC("LinearFDBCap", 0, 16), DEC("RandomFDBCap", 16, 16), DEC("MulticastFDBCap", 32, 16),
	DEC("LinearFDBTop", 48, 16), DEC("DefaultPort", 64, 8),
	DEC("DefaultMulticastPrimaryPort", 72, 8), DEC("DefaultMulticastNotPrimaryPort", 80, 8),
	DEC("LifeTimeValue", 88, 5), DEC("PortStateChange", 93, 1),
	DEC("OptimizedSLtoVLMappingProgramming", 94, 2), DEC("LIDsPerPort", 96, 16),
	DEC("PartitionEnforcementCap", 112, 16), DEC("InboundEnforcementCap", 128, 1),
	DEC("OutboundEnforcementCap", 129, 1), DEC("FilterRawInboundCap", 130, 1),
	DEC("FilterRawOutboundCap", 131, 1), DEC("EnhancedPort0", 132, 1),
	HEX("MulticastFDBTop", 144, 16));

const struct mad_layout guid_info = LAYOUT(LIST("GUID", 0, 64, MAD_HEX, 8));

static const struct mt_name port_states[] = {
	{ 0, "no change" }, { 1, "Down" }, { 2, "Initialize" }, { 3, "Armed" }, { 4, "Active" },
	{ 0, nullptr },
};
static const struct mt_name physical_states[] = {
	{ 0, "no change" }, { 1, "Sleep" }, { 2, "Polling" }, { 3, "Disabled" },
	{ 4, "PortConfigurationTraining" }, { 5, "LinkUp" }, { 6, "LinkErrorRecovery" },
	{ 7, "PhyTest" }, { 0, nullptr },
};
static const struct mt_name widths[] = {
	{ 1, "1x" }, { 2, "4x" }, { 4, "8x" }, { 8, "12x" }, { 16, "2x" }, { 0, nullptr },
};
static const struct mt_name speeds[] = { { 1, "SDR" }, { 2, "DDR" }, { 4, "QDR" }, { 0, nullptr } };
static const struct mt_name extended_speeds[] = {
	{ 1, "FDR" }, { 2, "EDR" }, { 4, "HDR" }, { 8, "NDR" }, { 0, nullptr },
};
const struct mt_name mtu_names[] = {
	{ 1, "256 bytes" }, { 2, "512 bytes" }, { 3, "1024 bytes" }, { 4, "2048 bytes" },
	{ 5, "4096 bytes" }, { 0, nullptr },
};

const struct mt_name capability_names[] = {
	{ 1U << 1, "SM" }, { 1U << 2, "Notice" }, { 1U << 3, "Trap" }, { 1U << 4, "OptionalIPD" },
	{ 1U << 5, "AutoMigration" }, { 1U << 6, "SLMapping" }, { 1U << 7, "MKeyNVRAM" },
	{ 1U << 8, "PKeyNVRAM" }, { 1U << 9, "LEDInfo" }, { 1U << 10, "SMDisabled" },
	{ 1U << 11, "SystemImageGUID" }, { 1U << 12, "PKeySwitchExternalPortTrap" },
	{ 1U << 13, "CableInfo" }, { 1U << 14, "ExtendedSpeeds" }, { 1U << 15, "CapabilityMask2" },
	{ 1U << 16, "CM" }, { 1U << 17, "SNMPTunneling" }, { 1U << 18, "Reinit" },
	{ 1U << 19, "DeviceManagement" }, { 1U << 20, "VendorClass" }, { 1U << 21, "DRNotice" },
	{ 1U << 22, "CapabilityMaskNotice" }, { 1U << 23, "BootManagement" },
	{ 1U << 24, "LinkRoundTripLatency" }, { 1U << 25, "ClientReregistration" },
	{ 1U << 26, "OtherLocalChangesNotice" }, { 1U << 27, "LinkSpeedWidthPairsTable" },
	{ 1U << 28, "VendorSpecificMadsTable" }, { 1U << 29, "McastPKeyTrapSuppression" },
	{ 1U << 30, "MulticastFDBTop" }, { 1U << 31, "HierarchyInfo" }, { 0, nullptr },
};

/* These came later, into a gap that has one bit of the component mask. */
#define LATE(name, offset, bits) FIELD(name, offset, bits, .kind = MAD_HEX, .extra_components = -1)

const struct mad_layout port_info = LAYOUT(
	KEY("M_Key", 0, 64), HEX("GIDPrefix", 64, 64), DEC("LID", 128, 16),
	DEC("MasterSMLID", 144, 16), FLAGS("CapabilityMask", 160, 32, capability_names),
	HEX("DiagCode", 192, 16),
	DEC("M_KeyLeasePeriod", 208, 16), DEC("LocalPortNum", 224, 8),
	HEX("LinkWidthEnabled", 232, 8), HEX("LinkWidthSupported", 240, 8),
	ENUM("LinkWidthActive", 248, 8, widths), HEX("LinkSpeedSupported", 256, 4),
	ENUM("PortState", 260, 4, port_states), ENUM("PortPhysicalState", 264, 4, physical_states),
	ENUM("LinkDownDefaultState", 268, 4, physical_states), DEC("M_KeyProtectBits", 272, 2),
	DEC("LMC", 277, 3), ENUM("LinkSpeedActive", 280, 4, speeds), HEX("LinkSpeedEnabled", 284, 4),
	ENUM("NeighborMTU", 288, 4, mtu_names), DEC("MasterSMSL", 292, 4), DEC("VLCap", 296, 4),
	HEX("InitType", 300, 4), DEC("VLHighLimit", 304, 8), DEC("VLArbitrationHighCap", 312, 8),
	DEC("VLArbitrationLowCap", 320, 8), HEX("InitTypeReply", 328, 4),
	ENUM("MTUCap", 332, 4, mtu_names), DEC("VLStallCount", 336, 3), DEC("HOQLife", 339, 5),
	DEC("OperationalVLs", 344, 4), DEC("PartitionEnforcementInbound", 348, 1),
	DEC("PartitionEnforcementOutbound", 349, 1), DEC("FilterRawInbound", 350, 1),
	DEC("FilterRawOutbound", 351, 1), DEC("M_KeyViolations", 352, 16),
	DEC("P_KeyViolations", 368, 16), DEC("Q_KeyViolations", 384, 16), DEC("GUIDCap", 400, 8),
	DEC("ClientReregister", 408, 1), DEC("MulticastPKeyTrapSuppressionEnabled", 409, 2),
	DEC("SubnetTimeOut", 411, 5), DEC("RespTimeValue", 419, 5), DEC("LocalPhyErrors", 424, 4),
	DEC("OverrunErrors", 428, 4), DEC("MaxCreditHint", 432, 16),
	LATE("LinkSpeedExtActive2", 449, 2), LATE("LinkSpeedExtSupported2", 451, 2),
	LATE("LinkSpeedExtEnabled2", 453, 3),
	DEC("LinkRoundTripLatency", 456, 24), HEX("CapabilityMask2", 480, 16),
	ENUM("LinkSpeedExtActive", 496, 4, extended_speeds), HEX("LinkSpeedExtSupported", 500, 4),
	HEX("LinkSpeedExtEnabled", 507, 5));

const struct mad_layout pkey_table = LAYOUT(LIST("P_Key", 0, 16, MAD_HEX, 32));
const struct mad_layout sl_to_vl = LAYOUT(LIST("VL", 0, 4, MAD_DECIMAL, 16));
const struct mad_layout vl_arbitration = LAYOUT(
	COLUMN("VL", 4, 4, MAD_DECIMAL, 32, 16), COLUMN("Weight", 8, 8, MAD_DECIMAL, 32, 16));
const struct mad_layout linear_forwarding = LAYOUT(LIST("Port", 0, 8, MAD_DECIMAL, 64));
const struct mad_layout random_forwarding = LAYOUT(
	COLUMN("EntryLID", 0, 16, MAD_DECIMAL, 16, 32), COLUMN("Valid", 16, 1, MAD_DECIMAL, 16, 32),
	COLUMN("LMC", 17, 3, MAD_DECIMAL, 16, 32), COLUMN("Port", 24, 8, MAD_DECIMAL, 16, 32));
const struct mad_layout multicast_forwarding = LAYOUT(LIST("PortMask", 0, 16, MAD_HEX, 32));

static const struct mt_name sm_states[] = {
	{ 0, "not active" }, { 1, "discovering" }, { 2, "standby" }, { 3, "master" }, { 0, nullptr },
};

const struct mad_layout sm_info = LAYOUT(
	GUID("GUID", 0), KEY("SM_Key", 64, 64), DEC("ActCount", 128, 32), DEC("Priority", 160, 4),
	ENUM("SMState", 164, 4, sm_states));

static const struct mad_layout speed_width_pairs = LAYOUT(
	DEC("NumTables", 0, 8), BYTES("PortMask", 8, 32), HEX("SpeedTwoFive", 264, 8),
	HEX("SpeedFive", 272, 8), HEX("SpeedTen", 280, 8));

/* What a level means depends on the template, which is its vendor's. */
static const struct mad_layout hierarchy_info = LAYOUT(
	GUID("TemplateGUID", 0), DEC("MaxSupportedIndex", 64, 8), DEC("MaxActiveIndex", 72, 8),
	DEC("ActiveLevels", 80, 4), LIST("Level", 96, 32, MAD_HEX, 13));

const struct mad_layout port_info_extended = LAYOUT(
	HEX("CapabilityMask", 0, 32), HEX("FECModeActive", 32, 16), HEX("FDRFECModeSupported", 48, 16),
	HEX("FDRFECModeEnabled", 64, 16), HEX("EDRFECModeSupported", 80, 16),
	HEX("EDRFECModeEnabled", 96, 16), HEX("HDRFECModeSupported", 112, 16),
	HEX("HDRFECModeEnabled", 128, 16), HEX("NDRFECModeSupported", 144, 16),
	HEX("NDRFECModeEnabled", 160, 16));

static const struct mad_layout vendor_diag = LAYOUT(
	DEC("NextIndex", 0, 16), BYTES("DiagData", 16, 62));
static const struct mad_layout led_info = LAYOUT(DEC("LedMask", 0, 1));
static const struct mad_layout mellanox_port_info = LAYOUT(
	HEX("StateChangeEnable", 24, 8), HEX("LinkSpeedSupported", 56, 8),
	HEX("LinkSpeedEnabled", 88, 8), HEX("LinkSpeedActive", 120, 8));

static const struct mad_attribute attributes[] = {
	{ SMP_PORT_INFO, "PortInfo", &port_info },
	{ 0x16, "P_KeyTable", &pkey_table },
	{ SMP_LINEAR_FORWARDING, "LinearForwardingTable", &linear_forwarding },
	{ SMP_NODE_INFO, "NodeInfo", &node_info },
	{ SMP_NODE_DESCRIPTION, "NodeDescription", &node_description },
	{ 0x12, "SwitchInfo", &switch_info },
	{ 0x14, "GUIDInfo", &guid_info },
	{ 0x17, "SLtoVLMappingTable", &sl_to_vl },
	{ 0x18, "VLArbitrationTable", &vl_arbitration },
	{ 0x1a, "RandomForwardingTable", &random_forwarding },
	{ 0x1b, "MulticastForwardingTable", &multicast_forwarding },
	{ 0x1c, "LinkSpeedWidthPairsTable", &speed_width_pairs },
	{ 0x1d, "VendorSpecificMadsTable", nullptr },
	{ 0x1e, "HierarchyInfo", &hierarchy_info },
	{ SMP_SM_INFO, "SMInfo", &sm_info },
	{ 0x30, "VendorDiag", &vendor_diag },
	{ 0x31, "LedInfo", &led_info },
	{ 0x32, "CableInfo", nullptr },
	{ 0x33, "PortInfoExtended", &port_info_extended },
	{ 0xff90, "MlnxExtendedPortInfo", &mellanox_port_info },
	{},
};

const struct mad_class_layout lid_smp_class = { &lid_header, SMP_DATA, attributes };
const struct mad_class_layout directed_smp_class = { &directed_header, SMP_DATA, attributes };
