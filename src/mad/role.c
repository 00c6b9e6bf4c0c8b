// SPDX-License-Identifier: BSD-2-Clause
#include "mad/role.h"

/* All of a connection's messages may share a TID, so they are tied by the asker's ID. */
static struct mad_part connection_part(const uint8_t *mad)
{
	const uint32_t local_id = load_be32(mad + MAD_HEADER_SIZE);
	const uint32_t remote_id = load_be32(mad + MAD_HEADER_SIZE + 4);

	switch (mad_attribute(mad)) {
	case CM_REQ:
	case CM_DREQ:
	case CM_SIDR_REQ:
	case CM_LAP:
	case CM_SAP:
		return (struct mad_part){ ROLE_REQUEST, local_id };
	case CM_REP:
	case CM_DREP:
	case CM_REJ:
	case CM_APR:
	case CM_SPR:
		return (struct mad_part){ ROLE_REPLY, remote_id };
	case CM_SIDR_REP:
		return (struct mad_part){ ROLE_REPLY, local_id };
	default:
		return (struct mad_part){ ROLE_ONE_WAY, local_id };
	}
}

struct mad_part mad_part_of(const uint8_t *mad, size_t size)
{
	struct mad_part part = { ROLE_REQUEST, mad_tid(mad) };

	if (mad_class(mad) == CLASS_CM && mad_method(mad) == METHOD_SEND &&
	    size >= MAD_HEADER_SIZE + 8)
		return connection_part(mad);
	if (mad_is_rmpp(mad, size) && (!rmpp_is_data(mad) || rmpp_segment(mad) > 1))
		part.role = ROLE_TRANSPORT;
	else if (mad_is_response(mad))
		part.role = ROLE_REPLY;
	else if (mad_method(mad) == METHOD_SEND && mad_class(mad) != CLASS_BASEBOARD &&
		 mad_class(mad) != CLASS_CM)
		part.role = ROLE_ONE_WAY;
	return part;
}

bool mad_goes_to_asker(const uint8_t *mad, size_t size)
{
	if (mad_class(mad) == CLASS_CM)
		return mad_part_of(mad, size).role == ROLE_REPLY;
	return mad_is_response(mad);
}
