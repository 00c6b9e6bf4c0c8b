/* SPDX-License-Identifier: BSD-2-Clause */
/* Where each BPF program's tracepoint is, among the types of its module. */
#ifndef CAPTURE_KERNEL_BTF_H
#define CAPTURE_KERNEL_BTF_H

#include <bpf/libbpf.h>

/* Each program is named after its tracepoint. null, with errno set, if they cannot be loaded. */
struct bpf_object *load_on_tracepoints(const void *file, size_t size, bool with_umad);

#endif
