// SPDX-License-Identifier: BSD-2-Clause
#include "input/rmpp.h"

#include "base/buffer.h"
#include "base/fail.h"
#include "mad/layout.h"
#include "mad/mad.h"

struct transfer {
	struct table_entry entry;
	struct observation seen; /* of the latest segment */
	struct buffer bytes;
	uint32_t segments;
	bool is_cut; /* a segment was not captured whole, so nothing can follow it */
};

bool is_rmpp_segment(const uint8_t *mad, size_t size)
{
	return mad_is_rmpp(mad, size) && mad[RMPP_TYPE] == RMPP_DATA && rmpp_segment(mad);
}

static void deliver(struct reassembly *reassembly, struct transfer *transfer, bool is_whole)
{
	if (transfer->bytes.failed)
		fail_out_of_memory();
	reassembly->unfinished += !is_whole;
	transfer->seen.lacks |= is_whole ? 0 : LACKS_SEGMENTS;
	transfer->seen.size = transfer->bytes.size;
	reassembly->deliver(reassembly->context, &transfer->seen, (uint8_t *)transfer->bytes.data);
	reassembly->bytes -= sizeof(*transfer) + transfer->bytes.size;
	buffer_free(&transfer->bytes);
	table_remove(&reassembly->transfers, transfer);
}

static void extend(struct reassembly *reassembly, struct transfer *transfer,
		   const struct observation *seen, size_t length)
{
	const uint8_t *mad = seen->mad;
	/* Each segment repeats the class's header. An Omni-Path class has it in the same place. */
	const size_t start =
		transfer->segments++ ? mad_class_layout(mad_class(mad))->data_offset : 0;
	const size_t payload = load_be32(mad + RMPP_LENGTH);
	const size_t end = mad[RMPP_FLAGS] & RMPP_LAST && payload ?
				   MIN(RMPP_HEADER_END + payload, length) :
				   length;
	const size_t size = MAX(MIN(end, seen->size), start) - start;

	transfer->seen = *seen;
	if (transfer->is_cut)
		return;
	buffer_add(&transfer->bytes, mad + start, size);
	reassembly->bytes += size;
	transfer->is_cut = end > seen->size || reassembly->bytes > REASSEMBLY_MAX;
}

bool reassembly_add(struct reassembly *reassembly, const struct observation *seen, size_t length)
{
	const uint64_t id = mad_tid(seen->mad) ^ (uint64_t)mad_class(seen->mad) << 48 ^
			    (uint64_t)mad_method(seen->mad) << 56;
	struct transfer *transfer = table_find(&reassembly->transfers, seen->local.handle, id);
	const bool begins = !transfer && rmpp_segment(seen->mad) == 1;

	while (begins && reassembly->bytes > REASSEMBLY_MAX)
		deliver(reassembly, (struct transfer *)reassembly->transfers.head, false);
	if (begins) {
		transfer = table_obtain(&reassembly->transfers, seen->local.handle, id,
					sizeof(*transfer));
		reassembly->bytes += sizeof(*transfer);
	}
	/* A sender goes back to the first segment that was not acknowledged. */
	if (!transfer || rmpp_segment(seen->mad) != transfer->segments + 1)
		return false;
	extend(reassembly, transfer, seen, length);
	if (seen->mad[RMPP_FLAGS] & RMPP_LAST)
		deliver(reassembly, transfer, true);
	return begins;
}

void reassembly_expire(struct reassembly *reassembly, int64_t before)
{
	for (struct transfer *oldest; (oldest = (struct transfer *)reassembly->transfers.head) &&
				      oldest->seen.steady < before;)
		deliver(reassembly, oldest, false);
}
