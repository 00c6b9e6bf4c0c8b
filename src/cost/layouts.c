// SPDX-License-Identifier: BSD-2-Clause
#include "cost/layouts.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cost/image.h"
#include "cost/process.h"

enum fact {
	FOLDER,
	OUTPUT,
	COMMAND,
	IDENTITY,
	FUNCTIONS
};

enum {
	GAP_UNIT = 16,
	FIRST_GAPS = 256,
	LATER_GAPS = 4,
};

struct linking {
	const struct layouts *layouts;
	const struct workspace *workspace;
	size_t first;
	uint64_t seed;
};

static uint64_t draw(uint64_t seed, uint64_t turn)
{
	return hash_bytes((uint64_t[]){ seed, turn }, 2 * sizeof(uint64_t));
}

void shuffle(size_t *items, size_t count, uint64_t seed)
{
	for (size_t i = 0; i < count; i++) {
		const size_t other = draw(seed, i) % (i + 1);

		items[i] = items[other];
		items[other] = i;
	}
}

/* By its contents, because builds move, copy and strip what they link. */
static struct link *link_of(const struct layouts *layouts, const char *path)
{
	struct link *found = nullptr;
	struct image image;

	if (image_open(&image, path))
		return nullptr;

	const uint64_t identity = image_identity(&image);

	FOREACH_IN(link, layouts->links, layouts->count)
		if (!image.is_object &&
		    strtoull(link->facts.items[IDENTITY], nullptr, 16) == identity)
			found = found ?: link;
	image_close(&image);
	return found;
}

static void find_copies(const struct layouts *layouts, const char *folder)
{
	struct words paths = list_folder(folder);
	struct stat status;
	struct link *link;

	FOREACH_IN(path, paths.items, paths.count) {
		if (lstat(*path, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			find_copies(layouts, *path);
		else if (S_ISREG(status.st_mode) &&
			 (status.st_mode & S_IXUSR || strstr(*path, ".so")) &&
			 (link = link_of(layouts, *path)))
			words_add(&link->copies, *path);
	}
	words_free(&paths);
}

static void load_links(struct layouts *layouts, const struct workspace *workspace)
{
	char *name = text_of("links-%s", variant_names[layouts->variant]);
	char *current = text_of("%s/current", workspace->path);
	struct words records = workspace_list(workspace, name);

	FOREACH_IN(record, records.items, records.count)
		APPEND(layouts->links, layouts->count)->facts = words_load(*record);
	find_copies(layouts, current);
	FOREACH_IN(link, layouts->links, layouts->count) {
		const char *output = link->facts.items[OUTPUT];

		if (!path_within(output, current) && link_of(layouts, output))
			die("the build wrote %s, outside its copy, where each variant would replace "
			    "the last: to be timed, it must build within the project's folder",
			    output);
	}
	words_free(&records);
	free(current);
	free(name);
}

/* One event is enough of each file, so the queue does not overflow. Returns the watches. */
static int *watch_copies(const struct layouts *layouts, int watcher)
{
	int *watches = nullptr;
	size_t count = 0;

	FOREACH_IN(link, layouts->links, layouts->count)
		FOREACH_IN(path, link->copies.items, link->copies.count)
			if ((*APPEND(watches, count) =
				     inotify_add_watch(watcher, *path, IN_OPEN | IN_ONESHOT)) < 0)
				die_of("inotify");
	return watches;
}

/* A watch that has fired can no longer be removed. */
static void keep_opened(struct layouts *layouts, int watcher, const int *watches)
{
	size_t kept = 0;

	for (size_t i = 0; i < layouts->count; i++) {
		struct link *link = &layouts->links[i];
		bool is_opened = false;

		for (size_t copy = 0; watches && copy < link->copies.count; copy++)
			is_opened |= inotify_rm_watch(watcher, *watches++) != 0;
		if (is_opened) {
			layouts->links[kept++] = *link;
		} else {
			words_free(&link->facts);
			words_free(&link->copies);
		}
	}
	layouts->count = kept;
}

int64_t layouts_discover(struct layouts *layouts, const struct workspace *workspace,
			 const char *run)
{
	const int watcher = inotify_init1(IN_CLOEXEC);

	if (watcher < 0)
		die_of("inotify");
	*layouts = (struct layouts){ .variant = workspace->settings.variant };
	load_links(layouts, workspace);

	int *watches = watch_copies(layouts, watcher);
	const int64_t elapsed = workspace_run(workspace, run, false);

	keep_opened(layouts, watcher, watches);
	free(watches);
	close(watcher);
	return elapsed;
}

static bool is_plain_name(const char *name)
{
	while (isalnum((uint8_t)*name) || *name == '_' || *name == '.')
		name++;
	return !*name;
}

/* GNU ld and lld both add this to their usual rules. Cold code stays apart, where those put it. */
static void write_script(const struct link *link, uint64_t seed, const char *path)
{
	const size_t count = link->facts.count - FUNCTIONS;
	size_t *order = must_allocate(count, sizeof(*order));
	struct buffer script = {};

	shuffle(order, count, seed);
	buffer_printf(&script, "SECTIONS { .layout : { . += %u;\n",
		      (unsigned)(draw(~seed, count) % FIRST_GAPS * GAP_UNIT));
	for (size_t i = 0; i < count; i++) {
		const char *name = link->facts.items[FUNCTIONS + order[i]];

		if (is_plain_name(name))
			buffer_printf(&script,
				      "*(.text.%s .text.startup.%s .text.hot.%s) . += %u;\n", name,
				      name, name,
				      (unsigned)(draw(~seed, i) % LATER_GAPS * GAP_UNIT));
	}
	buffer_add_text(&script, "} } INSERT BEFORE .text;\n");
	write_file(path, script.data, script.size);
	buffer_free(&script);
	free(order);
}

static char *file_of(const struct link *link, size_t number, const char *suffix)
{
	return text_of("%s.%zu%s", link->facts.items[COMMAND], number, suffix);
}

static pid_t start_link(void *context, size_t index)
{
	const struct linking *linking = context;
	const struct link *link = &linking->layouts->links[index % linking->layouts->count];
	const size_t number = linking->first + index / linking->layouts->count;
	char *script = file_of(link, number, ".ld"), *log = file_of(link, number, ".log");
	char *output = file_of(link, number, "");
	struct words command = words_load(link->facts.items[COMMAND]);
	bool takes_script = true;

	write_script(link, draw(linking->seed, number), script);
	FOREACH_IN(word, command.items, command.count)
		if (starts_with(*word, "-fuse-ld="))
			takes_script = !strstr(*word, "gold") && !strstr(*word, "mold");
	if (!takes_script)
		words_add(&command, "-fuse-ld=bfd");
	WORDS_ADD(&command, "-w", "-Xlinker", "-T", "-Xlinker", script, "-o", output);

	const pid_t pid = process_start(&(struct launch){
		.argv = command.items, .folder = link->facts.items[FOLDER], .log = log });

	words_free(&command);
	free(script);
	free(output);
	free(log);
	return pid;
}

static void finish_link(void *context, size_t index, int status)
{
	const struct linking *linking = context;
	const struct link *link = &linking->layouts->links[index % linking->layouts->count];

	if (status)
		process_failed(
			file_of(link, linking->first + index / linking->layouts->count, ".log"),
			status,
			text_of("linking %s of the %s variant in another layout",
				basename(link->facts.items[OUTPUT]),
				variant_names[linking->layouts->variant]));
}

void layouts_link(const struct layouts *layouts, struct workspace *workspace, size_t first,
		  size_t count, uint64_t seed, unsigned jobs)
{
	struct linking linking = { layouts, workspace, first, draw(seed, layouts->variant) };

	workspace_use(workspace, layouts->variant);
	process_run_jobs(
		&(struct jobs){ count * layouts->count, start_link, finish_link, &linking }, jobs);
}

void layouts_install(const struct layouts *layouts, struct workspace *workspace, size_t number)
{
	workspace_use(workspace, layouts->variant);
	FOREACH_IN(each, layouts->links, layouts->count) {
		char *path = file_of(each, number, "");

		FOREACH_IN(copy, each->copies.items, each->copies.count) {
			unlink(*copy);
			if (link(path, *copy))
				die_of(*copy);
		}
		free(path);
	}
}
