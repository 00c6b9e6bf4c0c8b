// SPDX-License-Identifier: BSD-2-Clause
/* MADs and RMPP. The input is MADs, each after two bytes that give its size. */
#include <stdlib.h>

#include "base/fail.h"
#include "fabric/learn.h"
#include "fuzz.h"
#include "input/rmpp.h"
#include "mad/keys.h"
#include "mad/role.h"
#include "mad/words.h"
#include "output/mad_fields.h"

static void decode(void *fabric, struct observation *seen, uint8_t *mad)
{
	const struct destination from = destination_of_request(1, 1, 2, mad, seen->size);
	struct buffer out = {};

	mask_mad_keys((const uint32_t[4]){ 1, 2, 3, 4 }, mad, seen->size);
	add_mad_text(&out, mad, seen->size, 0);
	add_mad_json(&out, nullptr, mad, seen->size);
	mad_part_of(mad, seen->size);
	mad_refusal(mad, seen->size);
	fabric_learn(fabric, &from, mad, seen->size);
	buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fabric fabric = {};
	struct reassembly reassembly = { .deliver = decode, .context = &fabric };

	for (struct span input = span_of(data, size); span_size(&input) >= 2 + MAD_HEADER_SIZE;) {
		const size_t wanted = load_be16(span_take(&input, 2).at);
		const size_t length = MIN(MAX(wanted, MAD_HEADER_SIZE), span_size(&input));
		uint8_t *mad =
			memcpy(must_allocate(length, 1), span_take(&input, length).at, length);
		struct observation seen = { .mad = mad, .size = length };

		if (is_rmpp_segment(mad, length))
			reassembly_add(&reassembly, &seen, MAX(length, MAD_SIZE));
		decode(&fabric, &seen, mad);
		free(mad);
	}
	reassembly_expire(&reassembly, INT64_MAX);
	fabric_release(&fabric);
	return 0;
}
