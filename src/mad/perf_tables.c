// SPDX-License-Identifier: BSD-2-Clause
/* Performance management (IBA 16.1), with the counters of the congestion annex. */
#include "mad/layout.h"

/* clang-format off */

#define SELECTS DEC("PortSelect", 8, 8), HEX("CounterSelect", 16, 16)
#define COUNTERS(name, bits, count) LAYOUT(SELECTS, LIST(name, 32, bits, MAD_DECIMAL, count))

static const struct mad_layout header = LAYOUT(STATUS, KEY("PM_Key", 192, 64));

static const struct mt_name sample_states[] = {
	{ 0, "done" }, { 1, "about to start" }, { 2, "running" }, { 0, nullptr },
};
static const struct mad_layout samples_control = LAYOUT(
	HEX("OpCode", 0, 8), DEC("PortSelect", 8, 8), DEC("Tick", 16, 8), DEC("CounterWidth", 29, 3),
	HEX("CounterMask0", 34, 3), HEX("CounterMasks1to9", 37, 27), HEX("CounterMasks10to14", 65, 15),
	DEC("SampleMechanisms", 80, 8), ENUM("SampleStatus", 94, 2, sample_states),
	HEX("OptionMask", 96, 64), HEX("VendorMask", 160, 64), DEC("SampleStart", 224, 32),
	DEC("SampleInterval", 256, 32), HEX("Tag", 288, 16),
	LIST("CounterSelect", 304, 16, MAD_HEX, 15), HEX("SamplesOnlyOptionMask", 576, 64));
static const struct mad_layout samples_result = LAYOUT(
	HEX("Tag", 0, 16), ENUM("SampleStatus", 30, 2, sample_states),
	LIST("Counter", 32, 32, MAD_DECIMAL, 15));
static const struct mad_layout samples_result_extended = LAYOUT(
	HEX("Tag", 0, 16), ENUM("SampleStatus", 30, 2, sample_states), DEC("ExtendedWidth", 32, 2),
	LIST("Counter", 64, 64, MAD_DECIMAL, 15));

static const struct mad_layout counters = LAYOUT(
	SELECTS, DEC("SymbolErrorCounter", 32, 16), DEC("LinkErrorRecoveryCounter", 48, 8),
	DEC("LinkDownedCounter", 56, 8), DEC("PortRcvErrors", 64, 16),
	DEC("PortRcvRemotePhysicalErrors", 80, 16), DEC("PortRcvSwitchRelayErrors", 96, 16),
	DEC("PortXmitDiscards", 112, 16), DEC("PortXmitConstraintErrors", 128, 8),
	DEC("PortRcvConstraintErrors", 136, 8), HEX("CounterSelect2", 144, 8),
	DEC("LocalLinkIntegrityErrors", 152, 4), DEC("ExcessiveBufferOverrunErrors", 156, 4),
	DEC("QP1Dropped", 160, 16), DEC("VL15Dropped", 176, 16), DEC("PortXmitData", 192, 32),
	DEC("PortRcvData", 224, 32), DEC("PortXmitPkts", 256, 32), DEC("PortRcvPkts", 288, 32),
	DEC("PortXmitWait", 320, 32));

static const struct mad_layout counters_extended = LAYOUT(
	SELECTS, HEX("CounterSelect2", 32, 32), DEC("PortXmitData", 64, 64),
	DEC("PortRcvData", 128, 64), DEC("PortXmitPkts", 192, 64), DEC("PortRcvPkts", 256, 64),
	DEC("PortUnicastXmitPkts", 320, 64), DEC("PortUnicastRcvPkts", 384, 64),
	DEC("PortMulticastXmitPkts", 448, 64), DEC("PortMulticastRcvPkts", 512, 64),
	DEC("SymbolErrorCounter", 576, 64), DEC("LinkErrorRecoveryCounter", 640, 64),
	DEC("LinkDownedCounter", 704, 64), DEC("PortRcvErrors", 768, 64),
	DEC("PortRcvRemotePhysicalErrors", 832, 64), DEC("PortRcvSwitchRelayErrors", 896, 64),
	DEC("PortXmitDiscards", 960, 64), DEC("PortXmitConstraintErrors", 1024, 64),
	DEC("PortRcvConstraintErrors", 1088, 64), DEC("LocalLinkIntegrityErrors", 1152, 64),
	DEC("ExcessiveBufferOverrunErrors", 1216, 64), DEC("VL15Dropped", 1280, 64),
	DEC("PortXmitWait", 1344, 64), DEC("QP1Dropped", 1408, 64));

static const struct mad_layout receive_errors = LAYOUT(
	SELECTS, DEC("PortLocalPhysicalErrors", 32, 16), DEC("PortMalformedPacketErrors", 48, 16),
	DEC("PortBufferOverrunErrors", 64, 16), DEC("PortDLIDMappingErrors", 80, 16),
	DEC("PortVLMappingErrors", 96, 16), DEC("PortLoopingErrors", 112, 16));
static const struct mad_layout transmit_discards = LAYOUT(
	SELECTS, DEC("PortInactiveDiscards", 32, 16), DEC("PortNeighborMTUDiscards", 48, 16),
	DEC("PortSwLifetimeLimitDiscards", 64, 16), DEC("PortSwHOQLifetimeLimitDiscards", 80, 16));

/* Under Reed-Solomon FEC the lanes count symbols, and the last three fields are in use. */
static const struct mad_layout extended_speeds = LAYOUT(
	DEC("PortSelect", 8, 8), HEX("CounterSelect", 64, 64), DEC("SyncHeaderErrorCounter", 128, 16),
	DEC("UnknownBlockCounter", 144, 16), LIST("ErrorDetectionCounterLane", 160, 16, MAD_DECIMAL, 12),
	LIST("FECCorrectableCounterLane", 352, 32, MAD_DECIMAL, 12),
	LIST("FECUncorrectableCounterLane", 736, 32, MAD_DECIMAL, 12),
	DEC("PortFECCorrectableBlocks", 1120, 32), DEC("PortFECUncorrectableBlocks", 1152, 32),
	DEC("PortFECCorrectedSymbols", 1184, 32));

static const struct mad_layout
	operations = LAYOUT(SELECTS, DEC("PortOpRcvPkts", 32, 32), DEC("PortOpRcvData", 64, 32)),
	flow_control = LAYOUT(SELECTS, DEC("PortXmitFlowPkts", 32, 32), DEC("PortRcvFlowPkts", 64, 32)),
	vl_packets = COUNTERS("PortVLOpPackets", 16, 16),
	vl_data = COUNTERS("PortVLOpData", 32, 16),
	vl_update_errors = COUNTERS("PortVLXmitFlowCtlUpdateErrors", 2, 16),
	vl_waits = COUNTERS("PortVLXmitWait", 16, 16),
	vl_congestion = COUNTERS("SWPortVLCongestion", 16, 16),
	notifications = LAYOUT(SELECTS, DEC("PortPktRcvFECN", 32, 32), DEC("PortPktRcvBECN", 64, 32)),
	sl_forward = COUNTERS("PortSLRcvFECN", 32, 16),
	sl_backward = COUNTERS("PortSLRcvBECN", 32, 16),
	congested_time = LAYOUT(SELECTS, DEC("PortXmitTimeCong", 32, 32)),
	vl_congested_time = COUNTERS("PortVLXmitTimeCong", 32, 15),
	sl_transmitted = COUNTERS("PortXmitDataSL", 32, 16),
	sl_received = COUNTERS("PortRcvDataSL", 32, 16);

static const struct mad_attribute attributes[] = {
	{ 0x12, "PortCounters", &counters },
	{ 0x1d, "PortCountersExtended", &counters_extended },
	{ 0x10, "PortSamplesControl", &samples_control },
	{ 0x11, "PortSamplesResult", &samples_result },
	{ 0x15, "PortRcvErrorDetails", &receive_errors },
	{ 0x16, "PortXmitDiscardDetails", &transmit_discards },
	{ 0x17, "PortOpRcvCounters", &operations },
	{ 0x18, "PortFlowCtlCounters", &flow_control },
	{ 0x19, "PortVLOpPackets", &vl_packets },
	{ 0x1a, "PortVLOpData", &vl_data },
	{ 0x1b, "PortVLXmitFlowCtlUpdateErrors", &vl_update_errors },
	{ 0x1c, "PortVLXmitWaitCounters", &vl_waits },
	{ 0x1e, "PortSamplesResultExtended", &samples_result_extended },
	{ 0x1f, "PortExtendedSpeedsCounters", &extended_speeds },
	{ 0x30, "SwPortVLCongestion", &vl_congestion },
	{ 0x31, "PortRcvConCtrl", &notifications },
	{ 0x32, "PortSLRcvFECN", &sl_forward },
	{ 0x33, "PortSLRcvBECN", &sl_backward },
	{ 0x34, "PortXmitConCtrl", &congested_time },
	{ 0x35, "PortVLXmitTimeCong", &vl_congested_time },
	{ 0x36, "PortXmitDataSL", &sl_transmitted },
	{ 0x37, "PortRcvDataSL", &sl_received },
	{},
};

const struct mad_class_layout perf_class = { &header, 64, attributes };
