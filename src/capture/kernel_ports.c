// SPDX-License-Identifier: BSD-2-Clause
#include "capture/kernel_ports.h"

#include <infiniband/umad.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"
#include "mad/mad.h"

/* A LID changes when a subnet manager says so. */
constexpr int64_t REFRESH_NS = 2 * NS_PER_S;

struct known_port {
	struct table_entry entry;
	uint64_t looked_at;
	char device[sizeof(((struct kernel_event *)nullptr)->device)];
	uint64_t guid;
	uint16_t lid, sm_lid;
	bool is_ethernet;
};

static void find_name(const struct nlmsghdr *answer, char *name, size_t room)
{
	struct span attributes = span_of(NLMSG_DATA(answer), NLMSG_PAYLOAD(answer, 0));

	while (span_size(&attributes) >= NLA_HDRLEN && !attributes.overrun) {
		const struct nlattr *attribute = (const struct nlattr *)attributes.at;

		if (attribute->nla_type == RDMA_NLDEV_ATTR_DEV_NAME)
			snprintf(name, room, "%s", (const char *)(attribute + 1));
		span_take(&attributes, NLA_ALIGN(MAX(attribute->nla_len, NLA_HDRLEN)));
	}
}

/* Only RDMA netlink knows the index. */
static void ask_name(uint32_t index, char *name, size_t room)
{
	const struct {
		struct nlmsghdr header;
		struct nlattr attribute;
		uint32_t index;
	} question = {
		{ sizeof(question), RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET),
		  NLM_F_REQUEST, 0, 0 },
		{ NLA_HDRLEN + sizeof(index), RDMA_NLDEV_ATTR_DEV_INDEX },
		index,
	};
	struct nlmsghdr answer[256];
	const int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_RDMA);

	if (fd < 0)
		return;

	const ssize_t size = send(fd, &question, sizeof(question), 0) > 0 ?
				     recv(fd, answer, sizeof(answer), MSG_DONTWAIT) :
				     -1;

	if (size > 0 && NLMSG_OK(answer, (size_t)size) && answer->nlmsg_type != NLMSG_ERROR)
		find_name(answer, name, room);
	close(fd);
}

static void look_at(struct known_port *known, const struct kernel_event *event)
{
	umad_port_t port;

	known->looked_at = event->time;
	ask_name(event->dev_index, known->device, sizeof(known->device));
	if (!known->device[0] || umad_get_port(known->device, event->port, &port))
		return;
	known->guid = be64toh(port.port_guid);
	known->lid = (uint16_t)port.base_lid;
	known->sm_lid = (uint16_t)port.sm_lid;
	known->is_ethernet = !strcmp(port.link_layer, "Ethernet");
	umad_release_port(&port);
}

void kernel_ports_describe(struct table *ports, struct kernel_event *event)
{
	struct known_port *known =
		table_obtain(ports, event->dev_index, event->port, sizeof(*known));

	if (!known->looked_at ||
	    (!known->is_ethernet && event->time > known->looked_at + REFRESH_NS))
		look_at(known, event);
	memcpy(event->device, known->device, sizeof(event->device));
	event->port_guid = known->guid;
	event->port_lid = known->lid;
	if (known->is_ethernet)
		event->lid = 0;
	/* BPF cannot see where a MAD is sent, but the kernel's own queries go to the subnet
	 * manager. */
	if (event->kind == KERNEL_SEND && mad_class(event->mad) == CLASS_SA &&
	    !mad_is_response(event->mad) && mad_method(event->mad) != METHOD_REPORT && !event->lid)
		event->lid = known->sm_lid;
}
