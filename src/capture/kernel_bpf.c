// SPDX-License-Identifier: BSD-2-Clause
/* Loads the BPF program, and reads its ring. All of it goes when the process does. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>

#include "base/fail.h"
#include "capture/kernel_btf.h"
#include "capture/kernel_tap.h"

alignas(8) static const uint8_t program_object[] = {
#embed "kernel.bpf.o"
};

struct bpf_tap {
	struct kernel_tap tap;
	struct bpf_object *object;
	struct ring_buffer *ring;
	struct bpf_link *links[KERNEL_EVENT_COUNT];
	size_t link_count;
	struct kernel_event event;
};

static int take_event(void *context, void *data, size_t size)
{
	struct bpf_tap *bpf = context;

	memcpy(&bpf->event, data, MIN(size, sizeof(bpf->event)));
	bpf->tap.sink(bpf->tap.context, &bpf->event);
	return 0;
}

static uint64_t drain(struct kernel_tap *tap, bool is_last)
{
	struct bpf_tap *bpf = (struct bpf_tap *)tap;
	uint64_t dropped = 0;

	while (is_last && bpf->link_count)
		bpf_link__destroy(bpf->links[--bpf->link_count]);
	ring_buffer__consume(bpf->ring);
	bpf_map__lookup_elem(bpf_object__find_map_by_name(bpf->object, ".bss"), &(uint32_t){ 0 },
			     sizeof(uint32_t), &dropped, sizeof(dropped), 0);
	return dropped;
}

static void close_tap(struct kernel_tap *tap)
{
	struct bpf_tap *bpf = (struct bpf_tap *)tap;

	while (bpf->link_count)
		bpf_link__destroy(bpf->links[--bpf->link_count]);
	ring_buffer__free(bpf->ring);
	bpf_object__close(bpf->object);
	free(bpf);
}

static bool attach(struct bpf_tap *bpf)
{
	struct bpf_program *program;

	bpf->ring = ring_buffer__new(bpf_object__find_map_fd_by_name(bpf->object, "events"),
				     take_event, bpf, nullptr);
	bpf_object__for_each_program(program, bpf->object) {
		if (bpf->ring && bpf_program__autoload(program) &&
		    !(bpf->links[bpf->link_count++] = bpf_program__attach_trace(program)))
			return false;
	}
	return bpf->ring;
}

struct kernel_tap *bpf_tap_open(bool with_umad)
{
	struct bpf_tap *bpf = must_allocate(1, sizeof(*bpf));

	if (!getenv("MADTRACE_DEBUG_BPF"))
		libbpf_set_print(nullptr);
	bpf->tap = (struct kernel_tap){ .name = "bpf", .drain = drain, .close = close_tap };
	bpf->object = load_on_tracepoints(program_object, sizeof(program_object), with_umad);
	if (bpf->object && attach(bpf)) {
		bpf->tap.fd = ring_buffer__epoll_fd(bpf->ring);
		return &bpf->tap;
	}

	const int error = errno;

	close_tap(&bpf->tap);
	errno = error;
	return nullptr;
}
