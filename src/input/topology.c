// SPDX-License-Identifier: BSD-2-Clause
#include "input/topology.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/fail.h"
#include "input/lines.h"
#include "input/phrase.h"
#include "mad/mad.h"

struct topology {
	struct fabric *fabric;
	struct phrase line;
	struct node *current; /* whose ports the full form is listing */
	uint64_t origin_guid;
	struct node *origin;
	size_t items;
	/*
	 * Every form lists each cable from both ends, so the near ends alone give all end ports, in
	 * a fraction of the time. If the file is whole, as many of those are near as far.
	 */
	bool takes_near_ends;
	int64_t unlisted;
	char listed_guid[16]; /* the digits of the last switch in the form of -p */
};

/* One end of a cable. What is not known is zero. */
struct end {
	uint64_t guid, port_guid, lid, lmc, port, port_count;
	uint8_t type;
	const char *name, *name_end; /* within the line */
};

static uint8_t type_of(char initial)
{
	return initial == 's' ? NODE_SWITCH : initial == 'r' ? NODE_ROUTER : NODE_ADAPTER;
}

static const char *original(const struct topology *topology, const char *at)
{
	return topology->line.original + (at - topology->line.text);
}

static struct node *obtain_node(struct topology *topology, const struct end *end,
				uint64_t port_guid)
{
	if (!topology->takes_near_ends)
		return end->guid ?
			       fabric_identify(topology->fabric, nullptr, end->guid, port_guid) :
			       fabric_node_of_port(topology->fabric, port_guid);
	/* A node's ports are listed together. */
	if (!end->guid || !topology->current || topology->current->guid != end->guid)
		topology->current = fabric_append(topology->fabric, end->guid, port_guid);
	topology->current->port_guid = topology->current->port_guid ?: port_guid;
	if (port_guid == topology->origin_guid && port_guid)
		topology->origin = topology->current;
	return topology->current;
}

static struct node *add_end(struct topology *topology, const struct end *end)
{
	const uint64_t port_guid = end->port_guid ?: end->type == NODE_SWITCH ? end->guid : 0;
	struct node *node = obtain_node(topology, end, port_guid);

	node->type = end->type;
	if (port_guid)
		fabric_set_end_port(topology->fabric, node, (uint8_t)end->port, port_guid,
				    (uint16_t)end->lid, end->lmc & 7);
	node->port_count = (uint8_t)MAX(node->port_count, MAX(end->port_count, end->port));
	if (end->name && end->name_end > end->name)
		node_describe(node, original(topology, end->name),
			      (size_t)(end->name_end - end->name));
	if (!topology->takes_near_ends)
		fabric_set_lids(topology->fabric, 0, node, (uint16_t)end->lid, end->lmc & 7);
	topology->items++;
	return node;
}

static bool is_cable_end(const struct end *end)
{
	return (end->guid || end->port_guid) && end->port && end->port <= UINT8_MAX;
}

static bool add_cable(struct topology *topology, const struct end *near, const struct end *far)
{
	if (!is_cable_end(near) || !is_cable_end(far))
		return false;
	if (topology->takes_near_ends) {
		topology->unlisted += (far->type != NODE_SWITCH) - (near->type != NODE_SWITCH);
		return add_end(topology, near);
	}

	struct node *from = add_end(topology, near), *to = add_end(topology, far);

	fabric_link(node_resolve(from), (uint8_t)near->port, to, (uint8_t)far->port);
	return true;
}

/* "S-0c42a10300a9b026", then perhaps "[1]" and "(port GUID)", then a comment with its name. */
static const char *read_named_node(const char *text, struct end *end)
{
	const char *id = text_after(text, "\""), *rest = text_after(id, "\"");
	const char *comment = text_after(rest, "#"), *port_guid = text_after(rest, "(");

	if (!rest || id[1] != '-')
		return nullptr;
	end->type = type_of(id[0]);
	end->guid = hex_at(id + 2);
	end->port = *rest == '[' ? number_at(rest + 1) : 0;
	end->port_guid = port_guid && (!comment || port_guid < comment) ? hex_at(port_guid) : 0;
	return comment ?: "";
}

/* "name" lid 6 lmc 0 */
static void read_comment(const char *comment, struct end *end)
{
	end->name = text_after(comment, "\"");
	end->name_end = end->name ? strrchr(end->name, '"') : nullptr;
	if (end->name_end && end->name_end[1]) {
		find_number(end->name_end, "lid", &end->lid);
		find_number(end->name_end, "lmc", &end->lmc);
	}
}

/* Switch 36 "S-..." # "name" enhanced port 0 lid 6 lmc 0 */
static bool read_node(struct topology *topology, const char *text)
{
	struct end end = { .port_count = number_at(text + strcspn(text, " 0123456789")) };
	const char *comment = read_named_node(text, &end);

	if (!comment || !end.guid)
		return false;
	read_comment(comment, &end);
	topology->current = add_end(topology, &end);
	return true;
}

/* [1](own port GUID) "S-..."[16] # lid 4052 lmc 0 "name" lid 3894 4xHDR */
static bool read_port(struct topology *topology, const char *text)
{
	const struct node *node = topology->current;
	const char *port_guid = text_after(text, "(");
	struct end near = { .port = number_at(text + 1) }, far = {};
	const char *comment = read_named_node(text, &far);

	if (!node || !comment)
		return false;
	if (!topology->takes_near_ends)
		read_comment(comment, &far);
	near.guid = node->guid;
	near.type = node->type;
	if (port_guid && port_guid < strchr(text, '"')) {
		near.port_guid = hex_at(port_guid);
		find_number(comment, "lid", &near.lid);
		find_number(comment, "lmc", &near.lmc);
	}
	return add_cable(topology, &near, &far);
}

/* "SW 18 36 0x00066a00ec002dd9": a type, a LID, a port and the port's GUID. */
static bool read_listed_end(const char *text, struct end *end)
{
	uint64_t *const numbers[] = { &end->lid, &end->port, &end->port_guid };

	text += strspn(text, " ");
	end->type = type_of(*text);
	FOREACH(number, numbers) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
		**number = number_at(text);
	}
	end->guid = end->type == NODE_SWITCH ? end->port_guid : 0;
	return !strncmp(text, "0x", 2) && end->port_guid;
}

/* END 4x QDR - END ( 'name' - 'name' ); or END 4x SDR 'name', for a port with no cable. */
static bool read_listed_port(struct topology *topology, const char *text)
{
	struct end near = { .name = text_after(text, "'") }, far = {};
	const char *other = text_after(text, " - ");

	if (!read_listed_end(text, &near) || !near.name)
		return false;
	if (!other || other > near.name) {
		near.name_end = strrchr(near.name, '\'');
		add_end(topology, &near);
		return true;
	}
	near.name_end = strstr(near.name, "' - '");
	far.name = text_after(near.name, "' - '");
	far.name_end = far.name ? strrchr(far.name, '\'') : nullptr;
	return far.name_end && read_listed_end(other, &far) && add_cable(topology, &near, &far);
}

/* { SW-SM Ports:24 SystemGUID:... NodeGUID:... PortGUID:... {name} LID:0002 PN:01 } */
static const char *read_braced_end(struct topology *topology, const char *text, struct end *end)
{
	const char *type = text_after(text, "{ "), *rest = text_after(type, "} lid:");

	if (!rest || !strstr(rest, "pn:"))
		return nullptr;
	*end = (struct end){
		.type = type_of(*type),
		.port_count = hex_at(text_after(type, "ports:")),
		.guid = hex_at(text_after(type, "nodeguid:")),
		.port_guid = hex_at(text_after(type, "portguid:")),
		.name = text_after(type, "{"),
		.name_end = rest - strlen("} lid:"),
		.lid = hex_at(rest),
		.port = hex_at(text_after(rest, "pn:")),
	};
	if (!strncmp(type + 2, "-sm", 3) && end->lid)
		topology->origin_guid = topology->fabric->sm_port_guid = end->port_guid;
	return rest;
}

static bool read_braced_cable(struct topology *topology, const char *text)
{
	struct end near = {}, far = {};

	return read_braced_end(topology, read_braced_end(topology, text, &near), &far) &&
	       add_cable(topology, &near, &far);
}

/* The word, and then a number. */
static bool begins_with_word(const char *text, const char *word)
{
	return !strncmp(text, word, strlen(word)) &&
	       isdigit((unsigned char)text[strlen(word) + strspn(text + strlen(word), " ")]);
}

/* Lines of no known form are banners, prompts and progress. False if one is known but broken. */
static bool read_topology_line(struct topology *topology)
{
	const char *text = topology->line.text;

	if (text[0] == '[' && isdigit((unsigned char)text[1]) &&
	    text[1 + strspn(text + 1, "0123456789")] == ']')
		return read_port(topology, text);
	if (text[0] == '{')
		return read_braced_cable(topology, text);

	const bool is_listed = begins_with_word(text, "ca") || begins_with_word(text, "sw") ||
			       begins_with_word(text, "rt");

	if (is_listed || begins_with_word(text, "switch"))
		return is_listed && strcspn(text, "'") <= strcspn(text, "\"") ?
			       read_listed_port(topology, text) :
			       read_node(topology, text);
	if (strstr(text, "initiated from node"))
		topology->origin_guid = hex_at(text_after(text, " port"));
	else if (strstr(text, "; 0 -> new"))
		topology->origin_guid = hex_at(text_after(text, "{"));
	return true;
}

static bool read_name_line(struct topology *topology)
{
	const char *text = topology->line.text, *name = text + strcspn(text, " \"");
	const uint64_t guid = number_at(text);

	if (!isdigit((unsigned char)*text))
		return true;
	name += strspn(name, " ");

	const bool quoted = *name == '"';
	size_t size = strcspn(name + quoted, quoted ? "\"" : "#");

	if (!guid || !size || (quoted && !name[1 + size]))
		return false;
	while (!quoted && name[size - 1] == ' ')
		size--;
	fabric_give_name(topology->fabric, guid, original(topology, name + quoted), size);
	topology->items++;
	return true;
}

/* "SW 18 36 0x00066a00ec002dd9 4x QDR - CA ...", after another port of the same switch. */
static bool passes_over_listed(struct topology *topology, struct line line)
{
	const char *x = memchr(line.text, 'x', line.size),
		   *name = memchr(line.text, '\'', line.size);
	const size_t digits = sizeof(topology->listed_guid);

	if (!x || !name || x < line.text + strlen("SW 1 1 0") || name < x + digits)
		return false;
	if (memcmp(topology->listed_guid, x + 1, digits) != 0 || !topology->current ||
	    topology->current->type != NODE_SWITCH) {
		memcpy(topology->listed_guid, x + 1, digits);
		return false;
	}

	const char *dash = memchr(x, '-', (size_t)(name - x)), *port = x - strlen(" 0");

	while (isdigit((unsigned char)port[-1]))
		port--;
	topology->current->port_count =
		(uint8_t)MAX(topology->current->port_count, number_at(port));
	topology->unlisted += dash && name - dash > 2 && dash[2] != 'S';
	return true;
}

/* Most lines: "vendid=0x2c9" and its kin, and a switch's ports if only near ends count. */
static bool passes_over(struct topology *topology, struct line line)
{
	if (line.size < strlen("devid=0"))
		return !line.size;
	if (!memcmp(line.text, "SW ", strlen("SW ")))
		return passes_over_listed(topology, line);
	if (*line.text != '[')
		return line.text[strlen("devid")] == '=' || line.text[strlen("vendid")] == '=' ||
		       (line.size > strlen("switchguid") && line.text[strlen("switchguid")] == '=');
	if (!topology->current || topology->current->type != NODE_SWITCH)
		return false;

	const char *quote = memchr(line.text, '"', line.size - 1);

	topology->unlisted += quote && tolower((unsigned char)quote[1]) != 's';
	return quote;
}

static bool read_lines(struct topology *topology, struct stream *stream, const char *path,
		       bool (*read_line)(struct topology *))
{
	struct buffer lower = {};
	struct lines lines;
	bool whole = true;

	lines_start(&lines, stream);
	for (struct line line; whole && lines_next(&lines, &line);) {
		if (topology->takes_near_ends && passes_over(topology, line))
			continue;

		const char *text = line_trimmed(line);

		topology->line = phrase_of(text, strlen(text), &lower);
		whole = read_line(topology);
	}
	if (!whole)
		complain("%s: line %" PRIu64 ": truncated or malformed", path, lines.number);
	lines_release(&lines);
	buffer_free(&lower);
	return whole;
}

/* A wrong map would blame the wrong node, so a damaged one is refused. */
static bool load(struct topology *topology, const char *path, bool (*read_line)(struct topology *),
		 const char *if_nothing)
{
	struct stream stream;
	const char *problem = stream_open(&stream, path);

	if (!problem)
		stream_peek(&stream, 2);
	if (!problem && looks_like_utf16(&stream.head))
		problem = UTF16_PROBLEM;

	/* A pipe could not be read again. */
	topology->takes_near_ends &= stream.is_regular;

	const bool whole = !problem && read_lines(topology, &stream, path, read_line);

	if (whole)
		problem = stream.problem ?: topology->items ? nullptr : if_nothing;
	if (problem)
		complain("%s: %s", path, problem);
	stream_close(&stream);
	return whole && !problem;
}

bool topology_load(struct fabric *fabric, const char *path, struct node **origin)
{
	static const char if_nothing[] =
		"not a topology: give the output of ibnetdiscover, with or without -p, or opensm-subnet.lst";
	struct topology topology = { .fabric = fabric, .takes_near_ends = fabric->is_only_a_list };

	if (!load(&topology, path, read_topology_line, if_nothing))
		return false;
	if (topology.unlisted) {
		topology = (struct topology){ .fabric = fabric };
		if (!load(&topology, path, read_topology_line, if_nothing))
			return false;
	}
	fabric->has_cables = true;
	*origin = topology.origin ?: fabric_find(fabric, topology.origin_guid) ?: *origin;
	return true;
}

bool node_names_load(struct fabric *fabric, const char *path)
{
	return load(
		&(struct topology){ .fabric = fabric }, path, read_name_line,
		"not a map of node names: each line must have a GUID such as 0x0002c90200001234, and a \"name\"");
}
