// SPDX-License-Identifier: BSD-2-Clause
/* What the error lines of libibmad and libibnetdisc tell. */
#include <errno.h>

#include "input/log_reader.h"

/* "Lid 5", or "DR path slid 0; dlid 0; 0,1,10". They do not say what class a LID was asked in. */
static bool set_destination(struct rebuilt *rebuilt, const char *text)
{
	if (!strncmp(text, "lid", 3))
		rebuilt->seen.peer.lid = (uint16_t)number_at(text + 3);
	else
		rebuilt_set_route(rebuilt, text_after(text_after(text, "dlid"), ";"));
	return rebuilt->seen.peer.lid || mad_is_directed(rebuilt->mad);
}

static struct rebuilt *begin_error(struct log_reader *reader, int error)
{
	struct rebuilt *failure = log_begin_failure(
		reader, error == ETIMEDOUT ? OBSERVED_TIMED_OUT : OBSERVED_SEND_FAILED, 0,
		METHOD_GET);

	failure->seen.error = error;
	return failure;
}

static struct rebuilt *begin_bad_status(struct log_reader *reader, uint64_t status)
{
	struct rebuilt *reply = log_begin_failure(reader, OBSERVED_RECEIVED, 0, METHOD_GET_RESP);

	store_be16(reply->mad + 4, (uint16_t)status);
	return reply;
}

/* "umad (DR path ... Attr 0x11:0) bad status 110", or "mad (...) bad status 0x1c". */
static bool discovery_failed(struct log_reader *reader, const char *text)
{
	const char *attribute = text_after(text, "attr");
	uint64_t status;

	if (!find_number(attribute, "bad status", &status))
		return false;

	struct rebuilt *failure = strstr(text, "; umad (") ? begin_error(reader, (int)status) :
							     begin_bad_status(reader, status);

	failure->mad[1] = CLASS_SMP_LID;
	store_be16(failure->mad + 16, (uint16_t)number_at(attribute));
	store_be32(failure->mad + 20, (uint32_t)number_at(text_after(attribute, ":")));
	return reader->has_failure = set_destination(failure, text_after(text, "mad ("));
}

/* The line with the destination follows the one with the cause. */
static bool call_failed(struct log_reader *reader, const char *text, const char *destination)
{
	struct rebuilt *failure = &reader->failure;
	uint64_t status;

	if (find_number(text, "error status", &status))
		begin_bad_status(reader, status);
	else if (!reader->has_failure || reader->failure_thread != reader->entry->thread ||
		 mad_class(failure->mad))
		begin_error(reader, ETIMEDOUT);

	const bool is_whole = set_destination(failure, destination);

	log_end_failure(reader);
	return is_whole;
}

static void setup_failed(struct log_reader *reader, enum observation_kind kind, uint64_t class)
{
	struct observation seen = log_observation(reader, kind);

	seen.mgmt_class = (uint8_t)class;
	log_observe(reader, &seen);
}

bool observe_tool_message(struct log_reader *reader, struct phrase message)
{
	const char *text = message.text, *rest;
	uint64_t class;

	if (strstr(text, "mad ("))
		return discovery_failed(reader, text);
	if ((rest = text_after(text, "dport (")))
		return call_failed(reader, text, rest);
	if ((rest = text_after(text, "recv failed: ") ?: text_after(text, "send failed; ")))
		begin_error(reader, error_at(rest));
	else if (find_number(text, "client_register for mgmt", &class))
		setup_failed(reader, OBSERVED_REGISTRATION_FAILED, class);
	else if (strstr(text, "can't open") && strstr(text, "umad port"))
		setup_failed(reader, OBSERVED_OPEN_FAILED, 0);
	return true;
}
