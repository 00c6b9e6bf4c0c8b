// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/io.h"
#include "cli/reading.h"
#include "output/colour.h"
#include "output/report_view.h"

static bool write_page(int fd, const char *path, const struct diagnosis *diagnosis,
		       const struct inputs *inputs)
{
	struct buffer page = {};
	add_report_html(&page, diagnosis, inputs);
	if (page.failed)
		fail_out_of_memory();

	const int error = write_all(fd, page.data, page.size) ?: close(fd) ? errno : 0;

	if (error)
		complain("%s: %s", path, strerror(error));
	buffer_free(&page);
	return !error;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;
	struct diagnosis diagnosis;
	const char *page = nullptr;

	reading_parse(&reading, command,
		      TAKES_JSON | TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_FABRIC | TAKES_ALL |
			      TAKES_FORCE,
		      (struct own_option[]){ { .name = "html", .value = &page }, {} }, argc, argv);

	const bool prints_page = page && !strcmp(page, "-"), saves_page = page && !prints_page;

	if (prints_page && reading.json)
		command_misused(command, "--html - and --json cannot share the standard output");
	/* A report shows no key, and masking takes time. */
	reading.keep_keys = true;
	if (!reading_open(&reading))
		return EXIT_FAILURE;
	/* A page draws the whole fabric. */
	if (!page)
		reading_skip_early_chunks(&reading);
	if (reading.filter.nodes.count && !reading_learn_fabric(&reading))
		return EXIT_FAILURE;

	const int fd = saves_page ? reading_create(&reading, page) : -1;

	if (saves_page && fd < 0)
		return EXIT_FAILURE;
	diagnose(&diagnosis, &reading.inputs, &reading.fabric, &reading.filter);

	const bool has_failed = saves_page && !write_page(fd, page, &diagnosis, &reading.inputs);

	if (prints_page)
		add_report_html(&reading.out, &diagnosis, &reading.inputs);
	else if (reading.json)
		add_report_json(&reading.out, &diagnosis, &reading.inputs);
	else
		add_report_text(&reading.out, &diagnosis, &reading.inputs, reading.all,
				colour_is_wanted(STDOUT_FILENO));
	diagnosis_release(&diagnosis);
	return reading_finish(&reading) ?: has_failed;
}

const struct command report_command = {
	.name = "report",
	.summary = "Name what is at fault, then count requests, losses and latencies",
	.usage = "[OPTION]... FILE...",
	/* clang-format off */
	.help = "  --json             one JSON object, with every row\n"
		"  --html PAGE        also write a page with pictures, which needs no other file;\n"
		"                     - prints the page instead of the text\n"
		"  -f, --force        replace PAGE if it exists\n"
		"  --all              every finding and row, not just a screenful\n"
		FABRIC_HELP TIME_HELP MAD_FILTER_HELP
		"\nA FILE is a recording, a packet capture or an OpenSM log, compressed or not.\n"
		"The times narrow the whole report. The other filters narrow only its counts.\n"
		"\nExamples:\n  madtrace report sweep.mtr --since 07:55\n"
		"  madtrace report sweep.mtr --html incident.html\n",
	/* clang-format on */
	.run = run,
};
