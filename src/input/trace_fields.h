/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The fields of an event as text: as the kernel prints them, or as name=value. They are found by
 * name in one line. Of later lines, only the values that differ from that line's are parsed.
 */
#ifndef INPUT_TRACE_FIELDS_H
#define INPUT_TRACE_FIELDS_H

#include "kernel/fields.h"

enum {
	FIELDS_TEXT_MAX = 1024
};

struct field_pattern {
	size_t count;
	struct pattern_part {
		const struct kernel_field *field; /* null for a value that is skipped */
		uint16_t start, end;		  /* of its value in `text` */
		bool is_raw;			  /* its byte order has not been undone */
	} parts[KERNEL_FIELDS_MAX];
	char text[FIELDS_TEXT_MAX + 8];
	struct kernel_event event;
};

/* The text ends with a null byte, and 8 more can be read. False if a field is missing. */
bool parse_trace_fields(struct field_pattern *pattern, enum kernel_event_kind kind,
			const char *text, struct kernel_event *event);

#endif
