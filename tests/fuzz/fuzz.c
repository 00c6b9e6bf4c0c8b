// SPDX-License-Identifier: BSD-2-Clause
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/merge.h"
#include "output/info_view.h"
#include "output/log_view.h"
#include "output/report_view.h"
#include "output/transaction_view.h"

char *file_of(const void *data, size_t size)
{
	static char path[32];
	static int fd;

	if (!fd)
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd = memfd_create("input", 0));
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

static void list_transaction(void *out, const struct placed_transaction *placed)
{
	if (placed->transaction->outcome >= OUTCOME_COUNT)
		abort();
	((struct buffer *)out)->size = 0;
	add_transaction_text(out, placed, true);
	add_transaction_json(out, placed, true);
	add_transaction_csv(out, placed, false);
}

static void list_message(void *out, const struct observation *seen)
{
	((struct buffer *)out)->size = 0;
	if (seen->kind == OBSERVED_MESSAGE && seen->record) {
		add_log_text(out, seen->record);
		add_log_json(out, seen->record);
	} else if (seen->kind == OBSERVED_MESSAGE) {
		add_entry_text(out, seen->entry);
		add_entry_json(out, seen->entry);
	}
}

static void report(struct inputs *inputs, struct fabric *fabric, struct buffer *out)
{
	static const struct filter everything = { .since = INT64_MIN, .until = INT64_MAX };
	struct diagnosis diagnosis;
	uint64_t outcomes = 0;

	diagnose(&diagnosis, inputs, fabric, &everything);
	add_report_json(out, &diagnosis, inputs);
	add_report_text(out, &diagnosis, inputs, true, false);
	add_info_text(out, inputs->files);
	FOREACH(count, diagnosis.statistics.total.outcomes)
		outcomes += *count;
	if (outcomes != diagnosis.statistics.total.transactions)
		abort();
	diagnosis_release(&diagnosis);
}

void read_in_every_way(const void *data, size_t size)
{
	char *path = file_of(data, size);
	struct fabric fabric = {};
	struct buffer out = {};
	struct inputs inputs;

	if (!inputs_open(&inputs, &path, 1))
		return;
	report(&inputs, &fabric, &out);
	inputs_close(&inputs);
	if (!inputs_open(&inputs, &path, 1))
		abort();
	pipeline_run(&(struct pipeline){ .fabric = &fabric,
					 .until = INT64_MAX,
					 .wants_messages = true,
					 .take = list_transaction,
					 .take_event = list_message,
					 .context = &out },
		     &inputs);
	inputs_close(&inputs);
	fabric_release(&fabric);
	buffer_free(&out);
}
