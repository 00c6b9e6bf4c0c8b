// SPDX-License-Identifier: BSD-2-Clause
/* What is written is read back; a cut or damaged file gives up every whole chunk. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/chunk_file.h"
#include "support.h"

enum {
	SITES = 6,
	THREADS = 3,
	CHUNKS = 5,
	PER_CHUNK = 400,
	RECORDS = CHUNKS * PER_CHUNK,
	PAYLOAD_MAX = 128,
};

static const uint8_t contexts[][6] = { "", "a", "b" };
static struct definition *definitions[SITES];
static struct written {
	uint32_t site, thread, size, context;
	int64_t time;
	uint8_t payload[PAYLOAD_MAX];
} written[RECORDS];

struct file {
	struct buffer bytes;
	size_t chunk_ends[CHUNKS];
};

static void append_piece(void *context, const void *piece, size_t size)
{
	buffer_add(context, piece, size);
}

static const struct definition *look_up(void *, uint32_t site)
{
	return site < SITES ? definitions[site] : nullptr;
}

/* Site n has n words. Odd ones have a tail. */
static void define_sites(void)
{
	const struct mt_field field = { .name = "text", .size = 8, .type = MT_FIELD_STRING };

	for (uint32_t site = 0; site < SITES; site++) {
		const struct mt_schema schema = { .format = "%s %d %*.*f",
						  .fields = &field,
						  .field_count = site % 2,
						  .entry_size = site * 8,
						  .line = site,
						  .level = MT_LEVEL_INFO,
						  .channel = site % MT_CHANNEL_COUNT };
		struct buffer bytes = {};

		definition_encode(&schema, append_piece, &bytes);
		definitions[site] = definition_decode(bytes.data, bytes.size);
		buffer_free(&bytes);
	}
}

static int make_records(void **)
{
	int64_t time = 1000000;

	define_sites();
	for (struct written *record = written; record < written + RECORDS; record++) {
		record->site = chance() % SITES;
		record->thread = chance() % THREADS;
		record->context = chance() % ARRAY_SIZE(contexts);
		record->size = record->site * 8 + (record->site % 2 ? chance() % 60 : 0);
		record->time = time += 1000 * (int64_t)(1 + chance() % (1U << chance() % 20));
		for (size_t i = 0; i < record->size; i++)
			record->payload[i] = chance() % 4 ? 0 : (uint8_t)chance();
	}
	return 0;
}

static struct file write_file(enum compression compression)
{
	struct chunk_file output = { .fd = memfd_create("test", 0) };
	struct chunk_builder builder = {};
	struct encoder *encoder = encoder_create(look_up, nullptr);
	struct file file = {};

	for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
		struct encoder_thread *threads[THREADS];

		for (uint32_t i = 0; i < THREADS; i++)
			threads[i] = encoder_begin_thread(
				encoder, &(struct mtr_thread){ .pid = 7, .tid = i });
		for (const struct written *r = written + chunk * PER_CHUNK;
		     r < written + (chunk + 1) * PER_CHUNK; r++)
			assert_true(
				encoder_add(encoder, threads[r->thread],
					    &(struct encoder_record){ r->site,
								      r->size,
								      r->time,
								      r->payload,
								      r->context,
								      { contexts[r->context],
									sizeof(contexts[0]) } }));

		const struct chunk_contents contents = { .encoder = encoder,
							 .first_time = INT64_MAX,
							 .wall_offset = 5,
							 .compression = compression,
							 .flags = chunk + 1 == CHUNKS ?
									  MTR_CHUNK_LAST :
									  0 };

		assert_int_equal(chunk_file_append(&output, chunk_build(&builder, &contents)), 0);
		encoder_reset(encoder);
		file.chunk_ends[chunk] = output.size;
	}
	file.bytes.size =
		(size_t)pread(output.fd, buffer_room(&file.bytes, output.size), output.size, 0);
	close(output.fd);
	chunk_builder_release(&builder);
	encoder_destroy(encoder);
	return file;
}

static struct recording *open_bytes(const void *bytes, size_t size)
{
	const int fd = memfd_create("test", 0);
	const char *problem = nullptr;

	assert_int_equal(pwrite(fd, bytes, size, 0), size);

	struct recording *recording = recording_open(chunk_source_of(fd), &problem);

	assert_true(recording || problem);
	return recording;
}

static void expect_chunk(struct recording *recording, size_t chunk)
{
	for (const struct written *r = written + chunk * PER_CHUNK;
	     r < written + (chunk + 1) * PER_CHUNK; r++) {
		const struct record *record = recording_next(recording);
		const size_t entry_size = r->site * (size_t)8;

		assert_non_null(record);
		assert_int_equal(record_schema(record)->line, r->site);
		assert_int_equal(record->thread->tid, r->thread);
		assert_int_equal(record->time, r->time + 5);
		assert_string_equal(record->connection ? record->connection->name : "",
				    (const char *)contexts[r->context]);
		assert_int_equal(entry_size + record->tail_size, r->size);
		assert_memory_equal(record->entry, r->payload, entry_size);
		assert_memory_equal(record->tail, r->payload + entry_size, record->tail_size);
	}
}

static void reads_back_in_order_of_time(void **)
{
	for (enum compression compression = 0; compression <= COMPRESSION_BEST; compression++) {
		struct file file = write_file(compression);
		struct recording *recording = open_bytes(file.bytes.data, file.bytes.size);

		for (size_t chunk = 0; chunk < CHUNKS; chunk++)
			expect_chunk(recording, chunk);
		assert_null(recording_next(recording));
		assert_true(recording_summary(recording)->finished);
		assert_int_equal(recording_summary(recording)->damaged_bytes, 0);
		recording_close(recording);
		buffer_free(&file.bytes);
	}
}

static void a_cut_file_gives_its_whole_chunks(void **)
{
	struct file file = write_file(COMPRESSION_FAST);

	for (size_t size = 0; size < file.bytes.size; size += 1 + chance() % 40) {
		struct recording *recording = open_bytes(file.bytes.data, size);

		assert_int_equal(recording != nullptr, size >= file.chunk_ends[0]);
		if (!recording)
			continue;
		for (size_t chunk = 0; file.chunk_ends[chunk] <= size; chunk++)
			expect_chunk(recording, chunk);
		assert_null(recording_next(recording));
		assert_false(recording_summary(recording)->finished);
		recording_close(recording);
	}
	buffer_free(&file.bytes);
}

static void damage_costs_one_chunk_and_is_counted(void **)
{
	struct file file = write_file(COMPRESSION_FAST);

	for (size_t at = sizeof(struct mtr_file_header); at < file.chunk_ends[CHUNKS - 2];
	     at += 1 + chance() % 40) {
		file.bytes.data[at] ^= 0x10;

		struct recording *recording = open_bytes(file.bytes.data, file.bytes.size);

		for (size_t chunk = 0; chunk < CHUNKS; chunk++)
			if (at >= file.chunk_ends[chunk] ||
			    (chunk && at < file.chunk_ends[chunk - 1]))
				expect_chunk(recording, chunk);
		assert_null(recording_next(recording));
		assert_int_equal(recording_summary(recording)->destroyed, PER_CHUNK);
		recording_close(recording);
		file.bytes.data[at] ^= 0x10;
	}
	buffer_free(&file.bytes);
}

static void a_time_filter_skips_chunks(void **)
{
	struct file file = write_file(COMPRESSION_FAST);
	struct recording *recording = open_bytes(file.bytes.data, file.bytes.size);
	struct recording_query query = RECORDING_EVERYTHING;

	query.since = query.until = written[2 * PER_CHUNK + 9].time;
	recording_select(recording, &query);
	expect_chunk(recording, 2);
	assert_null(recording_next(recording));
	recording_close(recording);
	buffer_free(&file.bytes);
}

/* Damage behind valid checksums: whatever is read or not, the counts stay within the header's. */
static void a_forged_chunk_is_harmless(void **)
{
	struct file file = write_file(COMPRESSION_NONE);
	const size_t start = sizeof(struct mtr_file_header),
		     payload = start + sizeof(struct mtr_chunk_header), size = file.chunk_ends[0];
	char *forged = malloc(size);
	size_t spoilt = 0;

	for (int round = 0; round < 5000; round++) {
		struct mtr_chunk_header header;
		size_t count = 0;

		memcpy(forged, file.bytes.data, size);
		for (int change = 0; change < 3; change++)
			forged[payload + chance() % (change ? size - payload : 300)] =
				(char)chance();
		memcpy(&header, forged + start, sizeof(header));
		header.payload_checksum = htole64(hash_bytes(forged + payload, size - payload));
		header.header_checksum = htole64(
			hash_bytes(&header, offsetof(struct mtr_chunk_header, header_checksum)));
		memcpy(forged + start, &header, sizeof(header));

		struct recording *recording = open_bytes(forged, size);

		for (const struct record *record; (record = recording_next(recording)); count++)
			text_of(record);
		assert_in_range(count, 0, size);
		spoilt += recording_summary(recording)->destroyed > 0;
		recording_close(recording);
	}
	assert_in_range(spoilt, 1000, 5000);
	free(forged);
	buffer_free(&file.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_back_in_order_of_time),
		cmocka_unit_test(a_cut_file_gives_its_whole_chunks),
		cmocka_unit_test(damage_costs_one_chunk_and_is_counted),
		cmocka_unit_test(a_time_filter_skips_chunks),
		cmocka_unit_test(a_forged_chunk_is_harmless),
	};

	return cmocka_run_group_tests(tests, make_records, nullptr);
}
