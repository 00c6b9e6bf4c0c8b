// SPDX-License-Identifier: BSD-2-Clause
/* The functions of <madtrace/reader.h>. */
#include <errno.h>
#include <fcntl.h>
#include <madtrace/reader.h>
#include <stdlib.h>

#include "store/render.h"
#include "trace/salvage.h"

struct mt_reader {
	struct mt_record shown; /* first, so that a record leads to its reader */
	const struct record *record;
	struct recording *recording;
	struct buffer text;
};

static struct mt_reader *reader_of(const struct mt_record *record)
{
	return (struct mt_reader *)record;
}

struct mt_reader *mt_reader_open(const char *path, const char **problem)
{
	struct mt_reader *reader = calloc(1, sizeof(*reader));
	const int fd = reader ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	const int error = fd < 0 ? errno : EBADMSG;
	const char *what = strerror(error);

	if (fd >= 0)
		reader->recording = salvage_open(path, fd, &what);
	if (fd >= 0 && reader->recording)
		return reader;
	if (problem)
		*problem = what;
	free(reader);
	errno = error;
	return nullptr;
}

void mt_reader_close(struct mt_reader *reader)
{
	if (!reader)
		return;
	recording_close(reader->recording);
	buffer_free(&reader->text);
	free(reader);
}

const struct mt_record *mt_reader_next(struct mt_reader *reader)
{
	const struct record *record = reader->record = recording_next(reader->recording);

	if (!record)
		return nullptr;
	reader->shown = (struct mt_record){
		.time = record->time,
		.pid = record->thread->pid,
		.thread = record->thread->tid,
		.schema = record_schema(record),
		.connection = record->connection,
	};
	return &reader->shown;
}

uint64_t mt_reader_lost(const struct mt_reader *reader)
{
	return recording_lost(recording_summary(reader->recording));
}

int mt_reader_complete(const struct mt_reader *reader)
{
	return recording_is_complete(recording_summary(reader->recording));
}

const char *mt_record_text(const struct mt_record *record)
{
	struct mt_reader *reader = reader_of(record);

	reader->text.size = 0;
	reader->text.failed = false;
	render_record(reader->record, &reader->text);

	const char *text = buffer_text(&reader->text);

	return reader->text.failed ? nullptr : text;
}

const struct mt_field *mt_record_field(const struct mt_record *record, const char *name)
{
	return schema_field(record->schema, name, strlen(name));
}

uint64_t mt_record_integer(const struct mt_record *record, const struct mt_field *field)
{
	return field && field->type <= MT_FIELD_SIGNED ?
		       record_integer(reader_of(record)->record, field) :
		       0;
}

double mt_record_float(const struct mt_record *record, const struct mt_field *field)
{
	return field && field->type == MT_FIELD_FLOAT ?
		       record_float(reader_of(record)->record, field) :
		       0;
}

struct mt_bytes mt_record_bytes(const struct mt_record *record, const struct mt_field *field)
{
	return field && !field_is_number(field) ? record_bytes(reader_of(record)->record, field) :
						  (struct mt_bytes){};
}
