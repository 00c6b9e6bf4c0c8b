// SPDX-License-Identifier: BSD-2-Clause
/* Packet captures, through libpcap. */
#include <inttypes.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "base/fail.h"
#include "base/hash.h"
#include "input/input.h"
#include "input/packet.h"
#include "input/rmpp.h"
#include "mad/keys.h"
#include "mad/role.h"

struct capture {
	pcap_t *pcap;
	int link_type;
	struct pcap_pkthdr *header; /* of a packet that has been read but not observed; or null */
	const uint8_t *frame;
	const struct observer *observer;
	struct reassembly reassembly;
	struct observation seen; /* reused: most of it is the same for every packet */
	uint8_t masked[2048];
	char stdio_buffer[64 * KIB];
};

static bool read_packet(struct input *input)
{
	struct capture *capture = input->reader;
	struct input_summary *summary = &input->summary;
	const int result = pcap_next_ex(capture->pcap, &capture->header, &capture->frame);

	if (result == 1)
		return true;
	capture->header = nullptr;
	if (result == PCAP_ERROR) {
		flaws_add(&summary->malformed, summary->units + 1);
		snprintf(summary->problem, sizeof(summary->problem), "packet %" PRIu64 ": %s",
			 summary->units + 1, pcap_geterr(capture->pcap));
	}
	return false;
}

static int64_t time_of(const struct pcap_pkthdr *header)
{
	return (uint32_t)header->ts.tv_sec * NS_PER_S + (uint32_t)header->ts.tv_usec;
}

static void deliver(void *context, struct observation *seen, uint8_t *mad)
{
	const struct observer *observer = ((struct capture *)context)->observer;

	if (observer->secret)
		mask_mad_keys(observer->secret, mad, seen->size);
	seen->mad = mad;
	observer_take(observer, seen);
}

static const char *open_capture(struct input *input)
{
	struct capture *capture = input->reader = must_allocate(1, sizeof(*capture));
	FILE *file = stream_as_file(input->stream);
	struct input_summary *summary = &input->summary;

	setvbuf(file, capture->stdio_buffer, _IOFBF, sizeof(capture->stdio_buffer));
	capture->reassembly = (struct reassembly){ .deliver = deliver, .context = capture };
	capture->pcap = pcap_fopen_offline_with_tstamp_precision(file, PCAP_TSTAMP_PRECISION_NANO,
								 summary->problem);
	if (!capture->pcap) {
		fclose(file);
		return summary->problem;
	}
	capture->link_type = pcap_datalink(capture->pcap);
	if (!link_type_is_known(capture->link_type)) {
		snprintf(
			summary->problem, sizeof(summary->problem),
			"a capture of link type %s holds no MADs: capture on the RDMA device, or on Ethernet",
			pcap_datalink_val_to_description_or_dlt(capture->link_type));
		return summary->problem;
	}
	summary->has_successes = true;
	summary->first_time = summary->last_time =
		read_packet(input) ? time_of(capture->header) : input->stream->modified * NS_PER_S;
	summary->utc_offset = local_utc_offset(summary->first_time);
	return nullptr;
}

/* A LID says who it is, if there is one: a GRH may be there in only one direction. */
static uint64_t handle_of(const struct packet_end *end)
{
	return end->lid || !end->has_gid ? end->lid :
					   hash_pair(load_be64(end->gid + 8), load_be64(end->gid));
}

static void address(struct observation *seen, const struct packet *packet, bool is_reply)
{
	const struct packet_end *asker = is_reply ? &packet->to : &packet->from;
	const struct packet_end *other = is_reply ? &packet->from : &packet->to;
	const bool is_directed = mad_is_directed(packet->mad);

	seen->kind = is_reply ? OBSERVED_RECEIVED : OBSERVED_SENT;
	/* The LIDs of a directed route change on its way. */
	seen->local.handle = (is_directed ? LID_PERMISSIVE : handle_of(asker)) ^ 1ULL << 63;
	seen->local.lid = asker->lid;
	seen->local.agent =
		(uint8_t)(mad_class(packet->mad) == CLASS_CM ? 0 : mad_tid(packet->mad) >> 32);
	seen->local.vantage = VANTAGE_WIRE;
	seen->local.has_gid = asker->has_gid;
	memcpy(seen->local.gid, asker->gid, sizeof(asker->gid));
	seen->peer.qpn = other->qpn;
	seen->peer.qkey = packet->qkey;
	seen->peer.lid = other->lid;
	seen->peer.pkey_index = packet->pkey;
	seen->peer.sl = packet->sl;
	seen->peer.has_gid = other->has_gid;
	memcpy(seen->peer.gid, other->gid, sizeof(other->gid));
}

static void observe_mad(struct input *input, const struct packet *packet)
{
	struct capture *capture = input->reader;
	struct observation *seen = &capture->seen;

	address(seen, packet, mad_goes_to_asker(packet->mad, packet->size));
	seen->time = seen->steady = input->summary.last_time;
	seen->utc_offset = input->summary.utc_offset;
	seen->sequence = packet->sequence;
	seen->mad = packet->mad;
	seen->size = packet->size;
	seen->is_echo = false;
	if (is_rmpp_segment(packet->mad, packet->size)) {
		if (reassembly_add(&capture->reassembly, seen, packet->length))
			return;
		/* It is counted. Its data is in the whole, where its keys can be found. */
		seen->is_echo = true;
		seen->size = RMPP_HEADER_END;
	}
	if (capture->observer->secret)
		deliver(capture, seen, memcpy(capture->masked, packet->mad, seen->size));
	else
		observer_take(capture->observer, seen);
}

static bool step(struct input *input, const struct observer *observer)
{
	struct capture *capture = input->reader;
	struct input_summary *summary = &input->summary;
	struct packet packet;

	if (!capture->header || (summary->units && !read_packet(input)))
		return false;

	const enum packet_kind kind = packet_parse(
		capture->link_type, span_of(capture->frame, capture->header->caplen), &packet);

	capture->observer = observer;
	summary->units++;
	summary->last_time = packet.time ?: time_of(capture->header);
	summary->first_time = MIN(summary->first_time, summary->last_time);
	if (capture->reassembly.bytes)
		reassembly_expire(&capture->reassembly, summary->last_time - TRANSFER_PATIENCE_NS);
	if (kind == PACKET_MALFORMED)
		flaws_add(&summary->malformed, summary->units);
	if (kind != PACKET_MAD)
		return true;
	summary->mads++;
	if (packet.size < packet.length)
		flaws_add(&summary->cut, summary->units);
	observe_mad(input, &packet);
	return true;
}

static void finish(struct input *input, const struct observer *observer)
{
	struct capture *capture = input->reader;

	reassembly_expire(&capture->reassembly, INT64_MAX);
	input->summary.unfinished_transfers = capture->reassembly.unfinished;
	observer_take(observer, &(struct observation){ .kind = OBSERVED_CAPTURE_ENDED,
						       .steady = input->summary.last_time });
}

static void close_capture(struct input *input)
{
	struct capture *capture = input->reader;

	if (capture->pcap)
		pcap_close(capture->pcap);
	free(capture);
}

const struct input_kind capture_kind = { "capture", "packet", open_capture,
					 step,	    finish,   close_capture };
