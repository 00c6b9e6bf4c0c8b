/* SPDX-License-Identifier: BSD-2-Clause */
/* The parts of a Notice (IBA 13.4.8.2, 14.2.5.1) that analysis reads. */
#ifndef MAD_NOTICE_H
#define MAD_NOTICE_H

#include "mad/mad.h"

enum {
	NOTICE_TRAP = 4,
	NOTICE_ISSUER = 6,
	NOTICE_PORT = 14, /* of traps 129 to 131 */
	NOTICE_SIZE = 64,
};

enum trap {
	TRAP_PORT_IN_SERVICE = 64,
	TRAP_PORT_OUT_OF_SERVICE = 65,
	TRAP_LINK_STATE = 128,
	TRAP_LINK_INTEGRITY = 129,
	TRAP_WATCHDOG = 131,
	TRAP_LOCAL_CHANGE = 144,
	TRAP_BAD_M_KEY = 256,
	TRAP_BAD_P_KEY = 257,
	TRAP_BAD_Q_KEY = 258,
	TRAP_BAD_SWITCH_P_KEY = 259,
	TRAP_OF_VENDOR = 0xffff,
};

static inline bool notice_is_generic(const uint8_t *notice)
{
	return notice[0] & 0x80;
}

static inline uint16_t notice_trap(const uint8_t *notice)
{
	return notice_is_generic(notice) ? load_be16(notice + NOTICE_TRAP) : TRAP_OF_VENDOR;
}

/* The Notice of an SMP trap, or of an SA report; else null. */
static inline const uint8_t *mad_notice(const uint8_t *mad, size_t size)
{
	const size_t at = mad_is_smp(mad) ? SMP_DATA : SA_DATA;

	return size >= at + NOTICE_SIZE && mad_attribute(mad) == ATTRIBUTE_NOTICE &&
			       mad_is_infiniband(mad) &&
			       (mad_is_smp(mad) ? mad_method(mad) == METHOD_TRAP :
						  mad_class(mad) == CLASS_SA &&
							  mad_method(mad) == METHOD_REPORT) ?
		       mad + at :
		       nullptr;
}

#endif
