// SPDX-License-Identifier: BSD-2-Clause
#include "store/chunk_builder.h"

#include <endian.h>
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

static void report_progress(const struct chunk_builder *builder)
{
	if (builder->progress)
		builder->progress(builder->context);
}

static bool start_frame(struct chunk_builder *builder, enum compression compression, size_t size)
{
	if (!builder->zstd)
		builder->zstd = ZSTD_createCCtx();
	if (!builder->zstd)
		return false;
	ZSTD_CCtx_reset(builder->zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(builder->zstd, ZSTD_c_compressionLevel,
			       compression == COMPRESSION_BEST ? ZSTD_LEVEL_BEST : ZSTD_LEVEL_FAST);
	ZSTD_CCtx_setParameter(builder->zstd, ZSTD_c_windowLog, ZSTD_WINDOW_LOG);
	ZSTD_CCtx_setPledgedSrcSize(builder->zstd, size);
	return true;
}

/* Compresses the input up to `end`. The output has room for all of it. */
static bool compress_to(struct chunk_builder *builder, ZSTD_outBuffer *out, ZSTD_inBuffer *in,
			size_t end, ZSTD_EndDirective finish)
{
	do {
		in->size = MIN(end, in->pos + SLICE);
		if (ZSTD_isError(ZSTD_compressStream2(builder->zstd, out, in,
						      in->size == end ? finish : ZSTD_e_continue)))
			return false;
		report_progress(builder);
	} while (in->pos < end);
	return true;
}

static bool add_compressed(struct chunk_builder *builder, enum compression compression)
{
	const struct encoded_section *section = &builder->section;
	const size_t room = ZSTD_compressBound(section->bytes.size) + KIB;
	ZSTD_outBuffer out = { .dst = buffer_room(&builder->chunk, room), .size = room };
	ZSTD_inBuffer in = { .src = section->bytes.data };

	if (!out.dst || !start_frame(builder, compression, section->bytes.size))
		return false;
	for (size_t i = 0; i + 1 < MTR_STREAM_COUNT; i++) {
		const size_t end = section->stream_ends[i];

		if (end - in.pos >= OWN_BLOCK &&
		    !compress_to(builder, &out, &in, end, ZSTD_e_flush))
			return false;
	}
	if (!compress_to(builder, &out, &in, section->bytes.size, ZSTD_e_end))
		return false;
	builder->chunk.size += out.pos;
	return true;
}

/* Frames what builder->section holds. */
static void add_section(struct chunk_builder *builder, uint8_t kind, enum compression compression)
{
	const struct encoded_section *section = &builder->section;
	const size_t start = builder->chunk.size;
	struct mtr_section_header header = {
		.kind = kind,
		.codec = MTR_CODEC_ZSTD,
		.levels = htole16(section->levels),
		.records = htole32(section->records),
		.raw_size = htole32((uint32_t)section->bytes.size),
	};

	buffer_fill(&builder->chunk, 0, sizeof(header));
	if (compression == COMPRESSION_NONE || !add_compressed(builder, compression)) {
		header.codec = MTR_CODEC_NONE;
		buffer_add(&builder->chunk, section->bytes.data, section->bytes.size);
	}
	header.stored_size = htole32((uint32_t)(builder->chunk.size - start - sizeof(header)));
	if (!builder->chunk.failed)
		memcpy(builder->chunk.data + start, &header, sizeof(header));
}

static void add_bytes(struct chunk_builder *builder, uint8_t kind, const void *data, size_t size,
		      enum compression compression)
{
	builder->section = (struct encoded_section){ .bytes = builder->section.bytes };
	builder->section.bytes.size = 0;
	buffer_add(&builder->section.bytes, data, size);
	add_section(builder, kind, compression);
}

/* Returns the number of records, and widens the time range to cover them. */
static uint32_t add_records(struct chunk_builder *builder, struct chunk_contents *contents)
{
	const struct encoded_section *section = &builder->section;
	uint32_t records = 0;

	for (enum mt_channel channel = 0; channel < MT_CHANNEL_COUNT; channel++) {
		if (!(encoder_channels(contents->encoder) >> channel & 1))
			continue;
		encoder_section(contents->encoder, channel, &builder->section);
		records += section->records;
		contents->first_time = MIN(contents->first_time, section->first_time);
		contents->last_time = MAX(contents->last_time, section->last_time);
		add_section(builder, (uint8_t)channel, contents->compression);
	}
	return records;
}

struct mtr_chunk_header *chunk_build(struct chunk_builder *builder,
				     const struct chunk_contents *contents)
{
	struct chunk_contents covering = *contents;

	builder->chunk.size = 0;
	builder->chunk.failed = builder->section.bytes.failed = false;
	buffer_fill(&builder->chunk, 0, sizeof(struct mtr_chunk_header));
	if (contents->notes)
		add_bytes(builder, MTR_SECTION_NOTES, contents->notes, strlen(contents->notes),
			  COMPRESSION_NONE);
	if (contents->fabric && contents->fabric->size && contents->fabric->size <= MTR_SECTION_MAX)
		add_bytes(builder, MTR_SECTION_FABRIC, contents->fabric->data,
			  contents->fabric->size, contents->compression);

	const uint32_t records = contents->encoder ? add_records(builder, &covering) : 0;

	if (builder->chunk.failed || builder->section.bytes.failed)
		return nullptr;

	struct mtr_chunk_header *chunk = (struct mtr_chunk_header *)builder->chunk.data;
	const size_t payload_size = builder->chunk.size - sizeof(*chunk);

	*chunk = (struct mtr_chunk_header){
		.magic = MTR_CHUNK_MAGIC,
		.payload_size = htole32((uint32_t)payload_size),
		.flags = htole32(covering.flags),
		.first_time = htole64((uint64_t)covering.first_time),
		.last_time = htole64((uint64_t)covering.last_time),
		.wall_offset = htole64((uint64_t)covering.wall_offset),
		.utc_offset = htole32((uint32_t)covering.utc_offset),
		.records = htole32(records),
		.lost = htole64(covering.lost),
		.payload_checksum = htole64(hash_bytes(chunk + 1, payload_size)),
	};
	return chunk;
}

void chunk_builder_release(struct chunk_builder *builder)
{
	ZSTD_freeCCtx(builder->zstd);
	buffer_free(&builder->section.bytes);
	buffer_free(&builder->chunk);
}
