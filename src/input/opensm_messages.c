// SPDX-License-Identifier: BSD-2-Clause
/* What OpenSM's messages tell. They are known by their words: ERR numbers differ between builds. */
#include <errno.h>
#include <stdlib.h>

#include "input/log_reader.h"
#include "mad/names.h"
#include "mad/notice.h"

static bool set_tid(struct rebuilt *rebuilt, const char *text)
{
	uint64_t tid = 0;
	const bool found = find_number(text, "tid", &tid) || find_number(text, "trans_id", &tid);

	store_be64(rebuilt->mad + 8, tid);
	rebuilt->seen.lacks |= found ? 0 : LACKS_TID;
	return found;
}

/* "Class 0x81, Method 0x1, Attr 0x20, TID 0x11f51, LID 7", or some of it. */
static bool set_header(struct rebuilt *rebuilt, const char *text)
{
	uint64_t class = rebuilt->mad[1], method = METHOD_GET, attribute = 0, lid = 0;

	if (class != CLASS_SMP_DIRECTED) {
		find_number(text, "class", &class);
		find_number(text, " lid", &lid);
	}
	find_number(text, "method", &method);
	find_number(text, "attr", &attribute);
	rebuilt->mad[1] = (uint8_t)class;
	rebuilt->mad[3] = (uint8_t)method;
	store_be16(rebuilt->mad + 16, (uint16_t)attribute);
	rebuilt->seen.peer.lid = (uint16_t)lid;
	return set_tid(rebuilt, text);
}

/* "SubnGet(NodeInfo), attr_mod 0x0, TID 0x124e", or "SubnAdm..." with a LID. */
static bool set_named_header(struct rebuilt *rebuilt, const char *text)
{
	static const struct mt_name methods[] = {
		{ METHOD_GET, "get(" },		 { METHOD_SET, "set(" },
		{ METHOD_GET_RESP, "getresp(" }, { METHOD_GET_TABLE_RESP, "gettableresp(" },
		{ METHOD_REPORT, "report(" },	 { METHOD_TRAP_REPRESS, "traprepress(" },
	};
	const char *method = text_after(text, "subn"), *name = text_after(method, "(");
	uint64_t lid = rebuilt->seen.peer.lid;

	if (!name)
		return false;
	if (!strncmp(method, "adm", 3)) {
		rebuilt->mad[1] = CLASS_SA;
		method += 3;
		find_number(name, " lid", &lid);
	}
	FOREACH(known, methods)
		if (!strncmp(method, known->name, (size_t)(name - method)))
			rebuilt->mad[3] = (uint8_t)known->value;
	if (!mad_attribute(rebuilt->mad))
		store_be16(rebuilt->mad + 16,
			   mad_attribute_called(rebuilt->mad[1], name, strcspn(name, ")")));
	store_be32(rebuilt->mad + 20, (uint32_t)number_at(text_after(name, "attr_mod")));
	rebuilt->seen.peer.lid = (uint16_t)lid;
	find_number(name, "dest_guid", &rebuilt->seen.peer.guid);
	return set_tid(rebuilt, name);
}

/* "(IB_TIMEOUT)". Where none is given, old versions mean a time-out. */
static void set_outcome(struct rebuilt *failure, const char *text)
{
	const char *status = text_after(text, "(ib_");
	const bool timed_out = !status || !strncmp(status, "timeout", strlen("timeout"));

	failure->seen.kind = timed_out ? OBSERVED_TIMED_OUT : OBSERVED_SEND_FAILED;
	failure->seen.error = timed_out ? ETIMEDOUT : EIO;
}

static struct rebuilt *open_failure(struct log_reader *reader)
{
	return reader->has_failure && reader->failure_thread == reader->entry->thread ?
		       &reader->failure :
		       nullptr;
}

static bool send_completed(struct log_reader *reader, struct phrase message, const char *rest)
{
	const bool is_directed = rest - message.text > 32 && !memcmp(rest - 32, "dr smp", 6);
	struct rebuilt *failure = log_begin_failure(
		reader, OBSERVED_TIMED_OUT, is_directed ? CLASS_SMP_DIRECTED : CLASS_SMP_LID, 0);

	set_outcome(failure, rest);
	return reader->has_failure = set_header(failure, rest);
}

static bool route_of_failure(struct log_reader *reader, struct phrase, const char *rest)
{
	if (open_failure(reader)) {
		reader->failure.mad[1] = CLASS_SMP_DIRECTED;
		rebuilt_set_route(&reader->failure, text_after(rest, "initial path"));
	}
	return true;
}

/* It follows the lower layer's entry for the same MAD, where that layer has made one. */
static bool mad_completed(struct log_reader *reader, struct phrase, const char *rest)
{
	struct rebuilt *failure = open_failure(reader);
	uint64_t tid;
	const bool has_tid = find_number(rest, "tid", &tid);

	if (!failure || (has_tid && (uint32_t)tid != (uint32_t)mad_tid(failure->mad))) {
		failure = log_begin_failure(reader, OBSERVED_TIMED_OUT, CLASS_SMP_DIRECTED,
					    METHOD_GET);
		failure->seen.lacks |= has_tid ? 0 : LACKS_TID;
	}
	if (failure->seen.kind == OBSERVED_TIMED_OUT)
		set_outcome(failure, rest);
	return !has_tid || set_named_header(failure, rest);
}

static bool send_failed(struct log_reader *reader, struct phrase, const char *rest)
{
	const char *result = text_after(rest, "failed");

	if (!result)
		return false;

	struct rebuilt *failure = log_begin_failure(reader, OBSERVED_SEND_FAILED, CLASS_SMP_LID, 0);

	failure->seen.error = error_at(text_after(result, "("));
	/* Old versions name the MAD only in the entry that follows, if it was a request. */
	if (!set_header(failure, rest))
		reader->has_failure = false;
	return true;
}

static bool error_status(struct log_reader *reader, struct phrase, const char *rest)
{
	struct rebuilt reply;

	if (reader->dumps_smps)
		return true;
	rebuilt_begin(&reply, reader, OBSERVED_RECEIVED, CLASS_SMP_LID, METHOD_GET_RESP);
	store_be16(reply.mad + 4, (uint16_t)number_at(rest));
	if (!set_named_header(&reply, rest))
		reply.seen.lacks |= LACKS_TID;
	rebuilt_set_route(&reply, text_after(rest, "initial path"));
	reply.seen.lacks |= LACKS_CONTEXT | LACKS_SUCCESSES;
	rebuilt_observe(&reply, reader);
	return true;
}

static bool trap(struct log_reader *reader, struct phrase, const char *rest)
{
	uint64_t type = 0, number = 0, lid, port = 0;
	const bool is_generic = find_number(rest, "num", &number);
	struct rebuilt rebuilt;
	uint8_t *notice = rebuilt.mad + SMP_DATA;

	if (!find_number(rest, "from lid", &lid))
		return false;
	find_number(rest, "type", &type);
	find_number(text_after(rest, "from lid"), "port", &port);
	rebuilt_begin(&rebuilt, reader, OBSERVED_RECEIVED, CLASS_SMP_LID, METHOD_TRAP);
	set_tid(&rebuilt, rest);
	store_be16(rebuilt.mad + 16, ATTRIBUTE_NOTICE);
	notice[0] = (uint8_t)(is_generic << 7 | (type & 0x7f));
	store_be16(notice + NOTICE_TRAP, (uint16_t)number);
	store_be16(notice + NOTICE_ISSUER, (uint16_t)lid);
	notice[NOTICE_PORT] = (uint8_t)port;
	rebuilt.seen.peer.lid = (uint16_t)lid;
	rebuilt.seen.size = MAD_SIZE;
	rebuilt.seen.lacks |= LACKS_CONTEXT;
	rebuilt_observe(&rebuilt, reader);
	return true;
}

/* "... from switch LID 7, GUID 0x..." */
static bool notice_reported(struct log_reader *reader, struct phrase, const char *rest)
{
	struct observation seen = log_observation(reader, OBSERVED_PORT);
	uint64_t lid;

	if (find_number(rest, "lid", &lid) && find_number(rest, ", guid", &seen.peer.guid)) {
		seen.peer.lid = (uint16_t)lid;
		seen.name = nullptr;
		log_observe(reader, &seen);
	}
	return true;
}

/* "port 0x0008f100010b02bf (its description)". Returns the GUID, or zero. */
static uint64_t observe_port(struct log_reader *reader, struct phrase message)
{
	char name[65];
	struct observation seen = log_observation(reader, OBSERVED_PORT);
	const char *guid = text_after(message.text, "port 0x");
	const char *start = guid ? guid + strspn(guid, "0123456789abcdef") : "";
	const char *end = strstr(start, ") failed to")	      ?:
				  strstr(start, ") for mgid") ?:
								strrchr(start, ')');

	seen.peer.guid = hex_at(guid);
	if (seen.peer.guid && end && !strncmp(start, " (", 2)) {
		snprintf(name, sizeof(name), "%.*s", (int)(end - start - 2),
			 message.original + (start + 2 - message.text));
		seen.name = name;
		seen.size = strlen(name) + 1;
		log_observe(reader, &seen);
	}
	return seen.peer.guid;
}

static bool refused_join(struct log_reader *reader, struct phrase message, const char *)
{
	const uint64_t guid = observe_port(reader, message);
	uint64_t components = 0;
	struct rebuilt reply;

	/* The other entries of a refusal, such as the reason for it, name no port. */
	if (!guid)
		return true;
	rebuilt_begin(&reply, reader, OBSERVED_SENT, CLASS_SA, METHOD_GET_RESP);
	if (!find_number(message.text, "(comp_mask", &components))
		find_number(message.text, "component mask", &components);
	store_be16(reply.mad + 4,
		   components ? SA_STATUS_TOO_FEW_COMPONENTS : SA_STATUS_REQUEST_INVALID);
	store_be16(reply.mad + 16, SA_MEMBER_RECORD);
	store_be64(reply.mad + SA_COMPONENT_MASK, components);
	gid_at(text_after(message.text, "mgid"), reply.mad + SA_DATA);
	reply.seen.peer.guid = guid;
	reply.seen.size = MAD_SIZE;
	reply.seen.is_echo = reader->dumps_queries;
	reply.seen.lacks |= LACKS_TID | LACKS_CONTEXT | LACKS_SUCCESSES;
	rebuilt_observe(&reply, reader);
	return true;
}

static bool bound(struct log_reader *reader, struct phrase, const char *rest)
{
	const uint64_t guid = number_at(text_after(rest, "guid") ?: rest);

	reader->port_guid = guid ?: reader->port_guid;
	return guid;
}

static bool started(struct log_reader *reader, struct phrase, const char *)
{
	log_end_failure(reader);
	reader->run++;
	reader->sending_thread = 0;
	return true;
}

/* Each layer above the one that failed reports it again. */
static bool setup_failed(struct log_reader *reader, struct phrase message, const char *rest)
{
	const bool opening = strstr(message.text, "unable to open");
	struct observation seen = log_observation(reader, opening ? OBSERVED_OPEN_FAILED :
								    OBSERVED_REGISTRATION_FAILED);
	uint64_t class = CLASS_SMP_DIRECTED;

	find_number(message.text, "register class", &class);
	find_number(rest, "guid", &seen.local.port_guid);
	seen.local.port_guid = opening ? hex_at(rest) : seen.local.port_guid;
	seen.mgmt_class = (uint8_t)class;
	if (llabs(seen.time - reader->last_setup_failure) > NS_PER_S)
		log_observe(reader, &seen);
	reader->last_setup_failure = reader->entry->time;
	return true;
}

/* In order of how common they are. One with no handler is simply observed as its `kind`. */
static const struct rule {
	const char *words;
	bool (*handle)(struct log_reader *reader, struct phrase message, const char *rest);
	enum observation_kind kind;
} rules[] = {
	{ .words = "send completed with error", .handle = send_completed },
	{ .words = "received smp on a", .handle = route_of_failure },
	{ .words = "mad completed in error", .handle = mad_completed },
	{ .words = "mis-set mkey", .kind = OBSERVED_MESSAGE },
	{ .words = "method failed for", .kind = OBSERVED_MESSAGE },
	{ .words = "received generic notice", .handle = trap },
	{ .words = "notice \"", .handle = notice_reported },
	{ .words = "join_mgrp: err", .handle = refused_join },
	{ .words = "received mad with error status", .handle = error_status },
	{ .words = "send p_madw", .handle = send_failed },
	{ .words = "subnet up", .kind = OBSERVED_SWEEP_ENDED },
	{ .words = "errors during initialization", .kind = OBSERVED_SWEEP_FAILED },
	{ .words = "dispatcher is already overloaded", .kind = OBSERVED_SA_OVERLOADED },
	{ .words = "received vendor notice", .handle = trap },
	{ .words = "that doesn't match our", .kind = OBSERVED_WRONG_SM_KEY },
	{ .words = "non-zero mad sm_key", .kind = OBSERVED_WRONG_SM_KEY },
	{ .words = "binding to port", .handle = bound },
	{ .words = "entering discovering state", .handle = started },
	{ .words = "unable to register class", .handle = setup_failed },
	{ .words = "unable to open port", .handle = setup_failed },
	{ .words = "controller bind failed", .handle = setup_failed },
};

static void observe_event(struct log_reader *reader, enum observation_kind kind)
{
	struct observation seen = log_observation(reader, kind);

	log_end_failure(reader);
	log_observe(reader, &seen);
}

bool observe_opensm_message(struct log_reader *reader, struct phrase message)
{
	FOREACH(rule, rules) {
		const char *rest = text_after(message.text, rule->words);

		if (!rest)
			continue;
		if (rule->handle)
			return rule->handle(reader, message, rest);
		/* The same words also stand in a box of stars, which would count them twice. */
		if (rule->kind != OBSERVED_MESSAGE && !strstr(message.text, "**"))
			observe_event(reader, rule->kind);
		break;
	}
	return true;
}
