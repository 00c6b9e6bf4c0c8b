// SPDX-License-Identifier: BSD-2-Clause
/* Sends each MAD on standard input to the SA, and writes the reply. Both are 256 bytes. */
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAD_SIZE = 256,
	TIMEOUT_MS = 20000,
};

int main(void)
{
	static uint64_t umad[64];
	const int port = umad_open_port(nullptr, 0);
	const int agent =
		umad_register(port, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
	umad_port_t own;

	if (agent < 0 || umad_get_port(nullptr, 0, &own))
		return EXIT_FAILURE;
	while (fread(umad_get_mad(umad), MAD_SIZE, 1, stdin)) {
		int length = MAD_SIZE;

		umad_set_addr(umad, (int)own.sm_lid, 1, 0, UMAD_QKEY);
		if (umad_send(port, agent, umad, length, TIMEOUT_MS, 0))
			return EXIT_FAILURE;
		memset(umad_get_mad(umad), 0, MAD_SIZE);
		if (umad_recv(port, umad, &length, TIMEOUT_MS) < 0 || umad_status(umad))
			return EXIT_FAILURE;
		memset((char *)umad_get_mad(umad) + length, 0, (size_t)(MAD_SIZE - length));
		fwrite(umad_get_mad(umad), MAD_SIZE, 1, stdout);
	}
	umad_release_port(&own);
	return umad_close_port(port);
}
