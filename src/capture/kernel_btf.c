// SPDX-License-Identifier: BSD-2-Clause
/*
 * For a tp_btf section, libbpf searches all of the kernel's own types before any module's. Done for
 * each program, that is most of the time that it takes to start.
 */
#include "capture/kernel_btf.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/macros.h"
#include "capture/kernel_tap.h"

struct module_types {
	const char *name;
	struct btf *btf;
	int fd;
};

/* libbpf's handlers are global too. */
static struct module_types modules[] = { { .name = "ib_core" }, { .name = "ib_umad" } };

bool kernel_has_btf(const char *module)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/kernel/btf/%s", module);
	return !access(path, F_OK);
}

static int open_types(const char *module)
{
	for (uint32_t id = 0; !bpf_btf_get_next_id(id, &id);) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name, .name_len = sizeof(name) };
		const int fd = bpf_btf_get_fd_by_id(id);

		if (!bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){ sizeof(info) }) &&
		    info.kernel_btf && !strcmp(name, module))
			return fd;
		close(fd);
	}
	return -errno;
}

static bool is_of_umad(const struct bpf_program *program)
{
	return strstr(bpf_program__name(program), "umad");
}

static int aim(struct bpf_program *program, struct bpf_prog_load_opts *options, long)
{
	const struct module_types *module = &modules[is_of_umad(program)];
	char wanted[64];

	if (module->fd < 0)
		return module->fd;
	snprintf(wanted, sizeof(wanted), "btf_trace_%s", bpf_program__name(program));
	for (uint32_t id = btf__type_cnt(btf__base_btf(module->btf));
	     id < btf__type_cnt(module->btf); id++) {
		const struct btf_type *type = btf__type_by_id(module->btf, id);

		if (btf_is_typedef(type) &&
		    !strcmp(btf__name_by_offset(module->btf, type->name_off), wanted)) {
			options->attach_btf_obj_fd = (uint32_t)module->fd;
			options->attach_btf_id = id;
			return 0;
		}
	}
	return -ESRCH;
}

static int load(struct bpf_object *object)
{
	struct btf *kernel = btf__load_vmlinux_btf();

	if (!kernel)
		return -errno;
	for (struct module_types *module = modules; module < modules + ARRAY_SIZE(modules);
	     module++) {
		module->btf = btf__load_module_btf(module->name, kernel);
		module->fd = module->btf ? open_types(module->name) : -errno;
	}

	const int error = bpf_object__load(object);

	FOREACH(module, modules) {
		btf__free(module->btf);
		close(module->fd);
	}
	btf__free(kernel);
	return error;
}

struct bpf_object *load_on_tracepoints(const void *file, size_t size, bool with_umad)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, handler, .prog_prepare_load_fn = aim);
	struct bpf_program *program;

	libbpf_register_prog_handler("mad_tracepoint", BPF_PROG_TYPE_TRACING, BPF_TRACE_RAW_TP,
				     &handler);

	struct bpf_object *object = bpf_object__open_mem(file, size, nullptr);

	if (!object)
		return nullptr;
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, with_umad || !is_of_umad(program));

	const int error = load(object);

	if (!error)
		return object;
	bpf_object__close(object);
	errno = -error;
	return nullptr;
}
