// SPDX-License-Identifier: BSD-2-Clause
#include "output/json.h"
#include "output/qos_view.h"

static const char *severity_name(enum severity severity)
{
	return severity <= SEVERITY_ERROR ? "error" : "warning";
}

void add_problems_text(struct buffer *out, const char *path, struct problems *problems,
		       enum severity mildest)
{
	size_t left_out = 0;

	problems_sort(problems);
	FOREACH_ENTRY(problem, problems->list) {
		const size_t start = out->size;

		if (problem->severity > mildest)
			continue;
		buffer_printf(out, "%s:%u:%u: %s: %s", path, problem->place.line,
			      problem->place.column, severity_name(problem->severity),
			      problem->message);
		end_line(out, start);
	}
	for (enum severity severity = 0; severity <= mildest; severity++)
		left_out += MAX(problems->counts[severity], PROBLEMS_MAX) - PROBLEMS_MAX;
	if (left_out) {
		add_escaped(out, path);
		buffer_printf(out, ": and %zu more\n", left_out);
	}
}

void add_problems_json(struct buffer *out, const char *path, struct problems *problems)
{
	problems_sort(problems);
	FOREACH_ENTRY(problem, problems->list) {
		json_open(out, nullptr, '{');
		json_string(out, "severity", severity_name(problem->severity));
		json_string(out, "kind", problem->kind);
		json_string(out, "file", path);
		json_unsigned(out, "line", problem->place.line);
		json_unsigned(out, "column", problem->place.column);
		json_string(out, "message", problem->message);
		json_close(out, '}');
	}
}
