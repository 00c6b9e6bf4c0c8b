/* SPDX-License-Identifier: BSD-2-Clause */
/* MADs as InfiniBand packets, in the ERF form of pcap that ibdump writes and Wireshark reads. */
#ifndef OUTPUT_PCAP_WRITER_H
#define OUTPUT_PCAP_WRITER_H

#include "input/observation.h"

struct pcap_writer {
	struct pcap *pcap;
	struct pcap_dumper *dumper;
	uint32_t sequence;
};

/* To standard output. Both end the program if it cannot be written. */
void pcap_writer_begin(struct pcap_writer *writer);
void pcap_writer_end(struct pcap_writer *writer);

/* A MAD that was sent or received. A long one is split into RMPP segments. */
void pcap_writer_add(struct pcap_writer *writer, const struct observation *seen);

#endif
