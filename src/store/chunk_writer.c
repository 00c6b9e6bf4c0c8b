// SPDX-License-Identifier: BSD-2-Clause
#include "store/chunk_writer.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "base/hash.h"

enum {
	ZSTD_LEVEL_FAST = 1,
	ZSTD_LEVEL_BEST = 12,
	/* Sizes the tables and the window of both levels for the recorder's memory limit. */
	ZSTD_WINDOW_LOG = 20,
	SLICE = 128 * KIB,
	/* A stream this long is worth entropy tables of its own. */
	OWN_BLOCK = 1 * KIB,
};

static void report_progress(const struct chunk_writer *writer)
{
	if (writer->progress)
		writer->progress(writer->context);
}

static bool start_frame(struct chunk_writer *writer, enum compression compression, size_t size)
{
	if (!writer->zstd)
		writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		return false;
	ZSTD_CCtx_reset(writer->zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel,
			       compression == COMPRESSION_BEST ? ZSTD_LEVEL_BEST : ZSTD_LEVEL_FAST);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_windowLog, ZSTD_WINDOW_LOG);
	ZSTD_CCtx_setPledgedSrcSize(writer->zstd, size);
	return true;
}

/* Compresses the input up to `end`. The output has room for all of it. */
static bool compress_to(struct chunk_writer *writer, ZSTD_outBuffer *out, ZSTD_inBuffer *in,
			size_t end, ZSTD_EndDirective finish)
{
	do {
		in->size = MIN(end, in->pos + SLICE);
		if (ZSTD_isError(ZSTD_compressStream2(writer->zstd, out, in,
						      in->size == end ? finish : ZSTD_e_continue)))
			return false;
		report_progress(writer);
	} while (in->pos < end);
	return true;
}

static bool add_compressed(struct chunk_writer *writer, enum compression compression)
{
	const struct encoded_section *section = &writer->section;
	const size_t room = ZSTD_compressBound(section->bytes.size) + KIB;
	ZSTD_outBuffer out = { .dst = buffer_room(&writer->chunk, room), .size = room };
	ZSTD_inBuffer in = { .src = section->bytes.data };

	if (!out.dst || !start_frame(writer, compression, section->bytes.size))
		return false;
	for (size_t i = 0; i + 1 < MTR_STREAM_COUNT; i++) {
		const size_t end = section->stream_ends[i];

		if (end - in.pos >= OWN_BLOCK && !compress_to(writer, &out, &in, end, ZSTD_e_flush))
			return false;
	}
	if (!compress_to(writer, &out, &in, section->bytes.size, ZSTD_e_end))
		return false;
	writer->chunk.size += out.pos;
	return true;
}

static void add_section(struct chunk_writer *writer, uint8_t kind, enum compression compression)
{
	const struct encoded_section *section = &writer->section;
	const size_t start = writer->chunk.size;
	struct mtr_section_header header = {
		.kind = kind,
		.codec = MTR_CODEC_ZSTD,
		.levels = htole16(section->levels),
		.records = htole32(section->records),
		.raw_size = htole32((uint32_t)section->bytes.size),
	};

	buffer_fill(&writer->chunk, 0, sizeof(header));
	if (compression == COMPRESSION_NONE || !add_compressed(writer, compression)) {
		header.codec = MTR_CODEC_NONE;
		buffer_add(&writer->chunk, section->bytes.data, section->bytes.size);
	}
	header.stored_size = htole32((uint32_t)(writer->chunk.size - start - sizeof(header)));
	if (!writer->chunk.failed)
		memcpy(writer->chunk.data + start, &header, sizeof(header));
}

static void add_notes(struct chunk_writer *writer, const char *notes)
{
	writer->section = (struct encoded_section){ .bytes = writer->section.bytes };
	writer->section.bytes.size = 0;
	buffer_add_text(&writer->section.bytes, notes);
	add_section(writer, MTR_SECTION_NOTES, COMPRESSION_NONE);
}

/* Returns the number of records, and widens the time range to cover them. */
static uint32_t add_records(struct chunk_writer *writer, struct chunk_contents *contents)
{
	const struct encoded_section *section = &writer->section;
	uint32_t records = 0;

	for (enum mt_channel channel = 0; channel < MT_CHANNEL_COUNT; channel++) {
		encoder_section(contents->encoder, channel, &writer->section);
		if (!section->records)
			continue;
		records += section->records;
		contents->first_time = MIN(contents->first_time, section->first_time);
		contents->last_time = MAX(contents->last_time, section->last_time);
		add_section(writer, (uint8_t)channel, contents->compression);
	}
	return records;
}

static void add_file_header(struct buffer *out)
{
	const struct mtr_file_header header = {
		.magic = MTR_FILE_MAGIC,
		.version = htole16(MTR_VERSION),
		.header_size = htole16(sizeof(header)),
	};

	buffer_add(out, &header, sizeof(header));
}

static void seal_chunk(struct chunk_writer *writer, size_t start,
		       const struct chunk_contents *contents, uint32_t records)
{
	const size_t payload = start + sizeof(struct mtr_chunk_header);
	const size_t payload_size = writer->chunk.size - payload;
	struct mtr_chunk_header header = {
		.magic = MTR_CHUNK_MAGIC,
		.payload_size = htole32((uint32_t)payload_size),
		.flags = htole32(contents->flags),
		.first_time = htole64((uint64_t)contents->first_time),
		.last_time = htole64((uint64_t)contents->last_time),
		.wall_offset = htole64((uint64_t)contents->wall_offset),
		.utc_offset = htole32((uint32_t)contents->utc_offset),
		.records = htole32(records),
		.records_before = htole64(writer->records),
		.lost = htole64(contents->lost),
		.payload_checksum = htole64(hash_bytes(writer->chunk.data + payload, payload_size)),
	};

	header.header_checksum =
		htole64(hash_bytes(&header, offsetof(struct mtr_chunk_header, header_checksum)));
	memcpy(writer->chunk.data + start, &header, sizeof(header));
}

static int append(struct chunk_writer *writer)
{
	for (size_t done = 0; done < writer->chunk.size;) {
		const ssize_t size = write(writer->fd, writer->chunk.data + done,
					   MIN(writer->chunk.size - done, MIB));

		if (size < 0 && errno != EINTR) {
			const int error = errno;

			/* Where this fails, as on a pipe, readers skip the torn chunk. */
			if (!ftruncate(writer->fd, (off_t)writer->size))
				lseek(writer->fd, (off_t)writer->size, SEEK_SET);
			return -error;
		}
		done += (size_t)MAX(size, 0);
		report_progress(writer);
	}
	writer->size += writer->chunk.size;
	return 0;
}

int chunk_writer_write(struct chunk_writer *writer, const struct chunk_contents *contents)
{
	struct chunk_contents covering = *contents;

	writer->chunk.size = 0;
	writer->chunk.failed = writer->section.bytes.failed = false;
	if (!writer->size)
		add_file_header(&writer->chunk);

	const size_t start = writer->chunk.size;

	buffer_fill(&writer->chunk, 0, sizeof(struct mtr_chunk_header));
	if (contents->notes)
		add_notes(writer, contents->notes);

	const uint32_t records = contents->encoder ? add_records(writer, &covering) : 0;

	if (writer->chunk.failed || writer->section.bytes.failed)
		return -ENOMEM;
	seal_chunk(writer, start, &covering, records);

	const int error = append(writer);

	if (!error)
		writer->records += records;
	return error;
}

void chunk_writer_release(struct chunk_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	buffer_free(&writer->section.bytes);
	buffer_free(&writer->chunk);
}
