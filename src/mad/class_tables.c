// SPDX-License-Identifier: BSD-2-Clause
/* Which tables a class has, and the classes whose attributes are mostly just named. */
#include "mad/layout.h"
#include "mad/mad.h"

/* clang-format off */

#define NAMED(id, name) { id, name, nullptr }

static const struct mad_layout
	baseboard_header = LAYOUT(STATUS, KEY("B_Key", 192, 64)),
	keyed_vendor_header = LAYOUT(STATUS, KEY("VendorKey", 192, 64)),
	oui_vendor_header = LAYOUT(STATUS, NESTED(192, rmpp_header), HEX("OUI", 296, 24)),
	omni_path_smp_header = LAYOUT(STATUS, KEY("M_Key", 192, 64)),
	omni_path_directed_header = LAYOUT(
		DEC("D", 32, 1), WORDS("Status", 33, 15, MEANS_STATUS), DEC("HopPointer", 48, 8),
		DEC("HopCount", 56, 8), KEY("M_Key", 192, 64));

static const struct mad_layout b_key_info = LAYOUT(
	KEY("B_Key", 0, 64), DEC("B_KeyProtectBit", 64, 1), DEC("B_KeyLeasePeriod", 80, 16),
	DEC("B_KeyViolations", 96, 16));

static const struct mad_attribute no_attributes[] = { {} };
static const struct mad_attribute baseboard_attributes[] = {
	{ 0x10, "BKeyInfo", &b_key_info }, NAMED(0x20, "WriteVPD"), NAMED(0x21, "ReadVPD"),
	NAMED(0x22, "ResetIBML"), NAMED(0x23, "SetModulePMControl"),
	NAMED(0x24, "GetModulePMControl"), NAMED(0x25, "SetUnitPMControl"),
	NAMED(0x26, "GetUnitPMControl"), NAMED(0x27, "SetIOCPMControl"),
	NAMED(0x28, "GetIOCPMControl"), NAMED(0x29, "SetModuleState"),
	NAMED(0x2a, "SetModuleAttention"), NAMED(0x2b, "GetModuleStatus"), NAMED(0x2c, "IB2IBML"),
	NAMED(0x2d, "IB2CME"), NAMED(0x2e, "IB2MME"), NAMED(0x2f, "OEM"), {},
};
static const struct mad_attribute device_attributes[] = {
	NAMED(0x10, "IOUnitInfo"), NAMED(0x11, "IOControllerProfile"), NAMED(0x12, "ServiceEntries"),
	NAMED(0x20, "DiagnosticTimeout"), NAMED(0x21, "PrepareToTest"), NAMED(0x22, "TestDeviceOnce"),
	NAMED(0x23, "TestDeviceLoop"), NAMED(0x24, "DiagCode"), {},
};
static const struct mad_attribute mellanox_attributes[] = {
	NAMED(0x17, "GeneralInfo"), NAMED(0x50, "ConfigSpaceAccess"),
	NAMED(0x90, "CounterGroupInfo"), NAMED(0x91, "ConfigCounterGroup"), {},
};
static const struct mad_attribute ping_attributes[] = { NAMED(0x00, "Ping"), {} };
static const struct mad_attribute sysstat_attributes[] = {
	NAMED(0x10, "Ping"), NAMED(0x11, "HostInfo"), NAMED(0x12, "CPUInfo"), {},
};

static const struct mad_class_layout
	baseboard_class = { &baseboard_header, 64, baseboard_attributes },
	device_class = { &plain_header, 64, device_attributes },
	mellanox_class = { &keyed_vendor_header, 32, mellanox_attributes },
	keyed_vendor_class = { &keyed_vendor_header, 32, no_attributes },
	oui_vendor_class = { &oui_vendor_header, 40, no_attributes },
	ping_class = { &oui_vendor_header, 40, ping_attributes },
	sysstat_class = { &oui_vendor_header, 40, sysstat_attributes },
	omni_path_smp_class = { &omni_path_smp_header, 32, no_attributes },
	omni_path_directed_class = { &omni_path_directed_header, 32, no_attributes },
	other_class = { &plain_header, MAD_HEADER_SIZE, no_attributes };

/* clang-format on */

const struct mad_class_layout *mad_class_layout(uint16_t family)
{
	static const struct mad_class_layout *const layouts[FAMILY_COUNT] = {
		[CLASS_SMP_DIRECTED] = &directed_smp_class,
		[CLASS_SMP_LID] = &lid_smp_class,
		[CLASS_SA] = &sa_class,
		[CLASS_PERF] = &perf_class,
		[CLASS_BASEBOARD] = &baseboard_class,
		[CLASS_DEVICE] = &device_class,
		[CLASS_CM] = &cm_class,
		[CLASS_CONGESTION] = &congestion_class,
		/* Mellanox: vendor-specific, aggregation, node-to-node. */
		[0x0a] = &mellanox_class,
		[0x0b ... 0x0c] = &keyed_vendor_class,
		[CLASS_OUI_FIRST... CLASS_OUI_LAST] = &oui_vendor_class,
		[FAMILY_PING] = &ping_class,
		[FAMILY_SYSSTAT] = &sysstat_class,
		[FAMILY_OMNI_PATH | CLASS_SMP_LID] = &omni_path_smp_class,
		[FAMILY_OMNI_PATH | CLASS_SMP_DIRECTED] = &omni_path_directed_class,
	};

	return layouts[family] ?: &other_class;
}

static const struct mad_attribute *search(const struct mad_attribute *attributes, uint16_t id)
{
	for (; attributes->name; attributes++)
		if (attributes->id == id)
			return attributes;
	return nullptr;
}

const struct mad_attribute *mad_find_attribute(uint16_t family, uint16_t id)
{
	if (family & FAMILY_OMNI_PATH)
		return nullptr;
	return search(mad_class_layout(family)->attributes, id) ?: search(common_attributes, id);
}
