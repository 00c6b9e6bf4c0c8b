// SPDX-License-Identifier: BSD-2-Clause
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "cli/qos.h"
#include "output/escape.h"
#include "output/qos_view.h"
#include "store/format.h"

/* As it is on the disk: OpenSM would not decompress it. */
static bool read_file(const char *path, struct buffer *text)
{
	const int fd =
		strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	const int error = fd < 0 ? errno : read_all(fd, text, QOS_FILE_SIZE_MAX);

	if (error)
		complain("%s: %s", path, error == EFBIG ? "larger than 16 MiB" : strerror(error));
	if (fd >= 0)
		close(fd);
	return !error;
}

bool qos_read_files(struct qos_files *files, struct judge *judge)
{
	struct buffer text = {};
	bool is_read = read_file(files->policy_path, &text);

	if (is_read)
		policy_parse(&files->policy, buffer_text(&text), text.size);
	if (!files->partitions_path)
		partitions_assume(&files->partitions);
	else if ((is_read = is_read && read_file(files->partitions_path, &text)))
		partitions_parse(&files->partitions, buffer_text(&text), text.size);
	buffer_free(&text);
	*judge = (struct judge){ &files->policy, &files->partitions, .follows_sm = !files->sm };
	return is_read;
}

static bool is_within_limits(const char *path, const struct problems *problems)
{
	FOREACH_ENTRY(problem, problems->list)
		if (problem->severity == SEVERITY_ERROR)
			complain("%s:%u:%u: %s", path, problem->place.line, problem->place.column,
				 problem->message);
	return !problems->counts[SEVERITY_ERROR];
}

bool qos_read_whole_files(struct qos_files *files, struct judge *judge)
{
	return qos_read_files(files, judge) &&
	       is_within_limits(files->policy_path, &files->policy.problems) &&
	       is_within_limits(files->partitions_path, &files->partitions.problems);
}

void qos_release(struct qos_files *files, struct judge *judge)
{
	judge_release(judge);
	policy_release(&files->policy);
	partitions_release(&files->partitions);
}

static bool has_name(const struct port *port, const char *name, size_t size)
{
	const char *names[] = { port->node->name, node_own_name(port->node) };

	FOREACH(each, names)
		/* NOLINTNEXTLINE(*ArrayBound): the first `size` characters have matched */
		if (size && !strncasecmp(*each, name, size) && !(*each)[size])
			return true;
	return false;
}

/* How well the text fits, from zero. A first word stands for "node01 HCA-1". */
static int fit_of(const struct port *port, const char *text, uint64_t guid)
{
	const char *slash = strrchr(text, '/'), *name = port->node->name;
	uint64_t number;

	if (guid && port->node->guid == guid)
		return 4;
	if (has_name(port, text, strlen(text)))
		return strcmp(name, text) ? 2 : 3;
	if (slash && tolower((unsigned char)slash[1]) == 'p' &&
	    command_number(slash + 2, &number) &&
	    (number == port->number || port->type == NODE_SWITCH) &&
	    has_name(port, text, (size_t)(slash - text)))
		return strncmp(name, text, (size_t)(slash - text)) ? 2 : 3;
	return *text && !strncasecmp(name, text, strlen(text)) && name[strlen(text)] == ' ';
}

static const struct port *find_by_name(const struct subnet *subnet, const char *option,
				       const char *text, uint64_t guid)
{
	const struct port *found = nullptr;
	struct buffer all = {};
	size_t count = 0;
	int best = 1;

	FOREACH_ENTRY(port, subnet->ports) {
		const int fit = fit_of(port, text, guid);

		if (fit > best)
			all.size = count = 0;
		if (fit < best)
			continue;
		best = fit;
		found = port;
		if (count++ < 4) {
			buffer_printf(&all, "%s0x%016" PRIx64 " is ", count > 1 ? ", " : "",
				      port->guid);
			port_add_name(&all, port);
		}
	}
	escape_from(&all, 0, ESCAPE_LINE);
	if (!count)
		complain("--%s: the topology has no port '%s'", option, text);
	else if (count > 1)
		complain("--%s: '%s' fits %zu ports: %s", option, text, count, buffer_text(&all));
	buffer_free(&all);
	return count == 1 ? found : nullptr;
}

/* A GID, or a GUID in four groups as sysfs has it. */
static bool parse_gid(const char *text, uint64_t *guid)
{
	char padded[INET6_ADDRSTRLEN];
	uint8_t gid[16];

	snprintf(padded, sizeof(padded), "::%s", text);
	if (!strchr(text, ':') ||
	    (inet_pton(AF_INET6, text, gid) != 1 && inet_pton(AF_INET6, padded, gid) != 1))
		return false;
	*guid = load_be64(gid + 8);
	return true;
}

const struct port *qos_find_port(const struct subnet *subnet, const char *option, const char *text)
{
	const struct port *port = nullptr;
	uint64_t number = 0;

	if (parse_gid(text, &number))
		port = subnet_port(subnet, number);
	else if (!command_number(text, &number))
		number = 0;
	else
		port = subnet_port(subnet, number)  ?:
			       number <= UINT16_MAX ? subnet_port_at(subnet, (uint16_t)number) :
						      nullptr;
	return port ?: find_by_name(subnet, option, text, number);
}

bool qos_place_sm(const struct qos_files *files, struct judge *judge, const struct fabric *fabric)
{
	if (!files->sm)
		return true;
	judge_bind(judge, fabric);

	const struct port *port = qos_find_port(&judge->model.subnet, "sm", files->sm);

	if (port) {
		judge->sm.guid = port->guid;
		judge_bind(judge, fabric);
	}
	return port;
}

static bool is_recording(const char *path)
{
	FILE *file = nullptr;
	struct stat state;
	char magic[MTR_MAGIC_SIZE] = "";

	/* A pipe cannot be looked into. */
	if (!stat(path, &state) && S_ISREG(state.st_mode) && (file = fopen(path, "re"))) {
		if (!fread(magic, sizeof(magic), 1, file))
			*magic = '\0';
		fclose(file);
	}
	return !memcmp(magic, MTR_FILE_MAGIC, sizeof(magic));
}

bool qos_bind_topology(struct qos_files *files, struct judge *judge, struct reading *reading)
{
	struct fabric *fabric = &reading->fabric;
	char *path = (char *)reading->topologies.values[0].text;

	reading->path_count = reading->topologies.count == 1 && is_recording(path);
	reading->topologies.count -= reading->path_count;
	reading->paths = &path;
	fabric->is_only_a_list = !reading->path_count;
	reading->keep_keys = fabric->ignores_forwarding = true;
	if (!reading_open(reading))
		return false;
	if (reading->path_count)
		reading_run(reading, (struct pipeline){});
	reading->paths = nullptr;
	if (files->sm)
		return qos_place_sm(files, judge, fabric);
	files->sm_is_assumed = !fabric->sm_port_guid && !fabric->sm_lid;
	if (files->sm_is_assumed && fabric->has_origin)
		judge->sm.guid = fabric_node_of_port(fabric, 0)->port_guid;
	judge_bind(judge, fabric);
	return true;
}

static struct place find_self(const struct policy *policy)
{
	FOREACH_ENTRY(group, policy->groups)
		FOREACH_ENTRY(member, group->members)
			if (member->kind == MEMBER_SELF)
				return member->place;
	return (struct place){};
}

static struct place find_enrolled_self(const struct partitions *partitions)
{
	FOREACH_ENTRY(partition, partitions->list)
		FOREACH_ENTRY(enrolment, partition->enrolments)
			if (enrolment->is_self && enrolment->place.line)
				return enrolment->place;
	return (struct place){};
}

static void note_self(struct problems *problems, struct place place, const struct port *sm)
{
	struct buffer name = {};

	if (sm)
		port_add_name(&name, sm);
	if (place.line)
		problem_add(problems, SEVERITY_UNSURE, place, "needs_sm",
			    "SELF is taken to be %s%s: give --sm", buffer_text(&name),
			    sm ? ", where the topology was read" : "no port");
	buffer_free(&name);
}

void qos_note_sm(struct qos_files *files, struct judge *judge)
{
	const struct subnet *subnet = &judge->model.subnet;

	if (!subnet->is_complete || (subnet->sm && !files->sm_is_assumed))
		return;
	note_self(&judge->model.problems, find_self(&files->policy), subnet->sm);
	note_self(&files->partitions.problems, find_enrolled_self(&files->partitions), subnet->sm);
}

void qos_add_consequences(struct buffer *out, const struct qos_files *files,
			  const struct judge *judge)
{
	if (files->partitions.problems.counts[SEVERITY_FATAL]) {
		add_escaped(out, files->partitions_path);
		buffer_add_text(
			out,
			": OpenSM would discard this whole file, and make every port a full member of the default partition alone\n");
	}
	if (judge->model.problems.counts[SEVERITY_FATAL]) {
		add_escaped(out, files->policy_path);
		buffer_add_text(
			out,
			": OpenSM would discard this whole policy, and answer with each partition's SL, by default SL 0\n");
	}
}

bool qos_complain(struct qos_files *files, struct judge *judge)
{
	struct buffer text = {};

	qos_note_sm(files, judge);
	add_problems_text(&text, files->partitions_path, &files->partitions.problems,
			  SEVERITY_UNSURE);
	add_problems_text(&text, files->policy_path, &judge->model.problems, SEVERITY_UNSURE);
	qos_add_consequences(&text, files, judge);
	fputs(buffer_text(&text), stderr);
	buffer_free(&text);
	return !judge->model.is_discarded && !problems_errors(&files->partitions.problems);
}
