/* SPDX-License-Identifier: BSD-2-Clause */
/* Times, durations and sizes for people. */
#ifndef OUTPUT_UNITS_H
#define OUTPUT_UNITS_H

#include "base/buffer.h"

enum time_style {
	TIME_SECONDS,	   /* 2027-01-02 07:55:27 */
	TIME_MICROSECONDS, /* 2027-01-02 07:55:27.373329 */
	TIME_ISO,	   /* 2027-01-02T07:55:27.373329123 */
	TIME_OPENSM,	   /* Jan 02 07:55:27 373329 */
	TIME_STYLE_COUNT,
};

void add_time(struct buffer *out, int64_t time, int32_t utc_offset, enum time_style style);

/* Three digits and a unit, as 12.3 us; a dash if it is negative. */
void add_duration(struct buffer *out, int64_t ns);

/* As 1.10 MB. */
void add_size(struct buffer *out, uint64_t bytes);

/* Pads what the buffer holds from `start` on to `width`: at its left if the width is positive. */
void align_from(struct buffer *out, size_t start, int width);

#endif
