/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a recording, record by record in order of time. See madtrace-reader(3). */
#ifndef MADTRACE_READER_H
#define MADTRACE_READER_H

#include <madtrace/schema.h>

struct mt_reader;

/* The connection that a message was logged against. A text that was not given is empty. */
struct mt_connection {
	const char *name;
	const char *source;
	const char *destination;
	const char *device;
	int port; /* negative if there is none */
};

/* The reader owns it, and later versions may add to its end. */
struct mt_record {
	int64_t time; /* nanoseconds since 1970 */
	uint32_t pid;
	uint32_t thread;
	const struct mt_schema *schema;
	const struct mt_connection *connection; /* or NULL */
};

/*
 * Returns NULL with errno set: EBADMSG if the file is no recording that this version can read.
 * If `problem` is not NULL, it then receives a constant text that says what is wrong.
 */
MT_PUBLIC struct mt_reader *mt_reader_open(const char *path, const char **problem);
MT_PUBLIC void mt_reader_close(struct mt_reader *reader);

/* NULL at the end. The record, and all that is got from it, is good until the next call. */
MT_PUBLIC const struct mt_record *mt_reader_next(struct mt_reader *reader);

/* The records that are missing from what has been read: dropped, or lost to damage. */
MT_PUBLIC uint64_t mt_reader_lost(const struct mt_reader *reader);

/* After the last record: 1 if the file was finished and undamaged, and otherwise 0. */
MT_PUBLIC int mt_reader_complete(const struct mt_reader *reader);

/* The message, or an event's print format filled in. NULL if memory runs out. */
MT_PUBLIC const char *mt_record_text(const struct mt_record *record);

/* NULL if the record has no such field. A message's arguments have no names: use schema->fields. */
MT_PUBLIC const struct mt_field *mt_record_field(const struct mt_record *record, const char *name);

/*
 * A field's value. Integers come in host order, signed ones extended. Text is not terminated.
 * A field that is NULL, or of another type, gives zero.
 */
MT_PUBLIC uint64_t mt_record_integer(const struct mt_record *record, const struct mt_field *field);
MT_PUBLIC double mt_record_float(const struct mt_record *record, const struct mt_field *field);
MT_PUBLIC struct mt_bytes mt_record_bytes(const struct mt_record *record,
					  const struct mt_field *field);

#endif
