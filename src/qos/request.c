// SPDX-License-Identifier: BSD-2-Clause
#include "qos/request.h"

#include "mad/mad.h"

/* Byte offsets (IBA 15.2.5.16, 15.2.5.20). The two records share a run of fields, the qualities. */
enum {
	PATH_RECORD = 0x35,
	MULTIPATH_RECORD = 0x3a,
	STATUS_NO_RECORDS = 0x0300,
	RECORD_STRIDE = 44,
	GID_SIZE = 16,
	PATH_DGID = 8,
	PATH_SGID = 24,
	PATH_DLID = 40,
	PATH_SLID = 42,
	PATH_QUALITIES = 44,
	PATH_USED = 58,
	PATH_SIZE = 64,
	QUALITY_REVERSIBLE = 5,
	QUALITY_PKEY = 6,
	QUALITY_CLASS_AND_SL = 8,
	QUALITY_LIMITS = 10,
	MULTIPATH_SERVICE_HIGH = 13,
	MULTIPATH_COUNTS = 15,
	MULTIPATH_SERVICE_LOW = 17,
	MULTIPATH_GIDS = 24,
};

/* Bits of the component mask. Those of the qualities are as in a MultiPathRecord. */
enum {
	HAS_RAW = 1 << 0,
	HAS_REVERSIBLE = 1 << 5,
	HAS_PKEY = 1 << 7,
	HAS_CLASS = 1 << 8,
	HAS_SL = 1 << 9,
	HAS_FIRST_LIMIT = 3 << 10,
	HAS_MULTIPATH_SERVICE = 1 << 16 | 1 << 21,
	HAS_PATH_SERVICE = 3,
	HAS_DGID = 1 << 2,
	HAS_SGID = 1 << 3,
	HAS_DLID = 1 << 4,
	HAS_SLID = 1 << 5,
	PATH_QUALITIES_SHIFT = 6,
};

static bool has_all(uint64_t mask, uint64_t bits)
{
	return (mask & bits) == bits;
}

bool mad_is_about_paths(const uint8_t *mad)
{
	return mad_class(mad) == CLASS_SA && mad_is_infiniband(mad) &&
	       (mad_attribute(mad) == PATH_RECORD || mad_attribute(mad) == MULTIPATH_RECORD);
}

static void set_term(struct terms *terms, enum criterion by, bool is_set, uint64_t value)
{
	terms->has[by] = is_set;
	terms->values[by] = is_set ? value : 0;
}

static void read_qualities(struct terms *terms, const uint8_t *at, uint64_t mask)
{
	const uint16_t class_and_sl = load_be16(at + QUALITY_CLASS_AND_SL);

	*terms = NO_TERMS;
	terms->is_raw = mask & HAS_RAW && at[0] >> 7;
	terms->is_reversible = mask & HAS_REVERSIBLE && at[QUALITY_REVERSIBLE] >> 7;
	set_term(terms, BY_PKEY, mask & HAS_PKEY, load_be16(at + QUALITY_PKEY));
	set_term(terms, BY_QOS_CLASS, mask & HAS_CLASS, class_and_sl >> 4);
	if (mask & HAS_SL)
		terms->sl = (int8_t)(class_and_sl & 0xf);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		if (has_all(mask >> 2 * limit, HAS_FIRST_LIMIT)) {
			terms->limits[limit].selector = at[QUALITY_LIMITS + limit] >> 6;
			terms->limits[limit].code = at[QUALITY_LIMITS + limit] & 0x3f;
		}
	}
}

static struct port_address read_end(const uint8_t *record, enum criterion end, uint64_t mask)
{
	const bool is_source = end == BY_SOURCE;
	struct port_address address = {};

	if (mask & (is_source ? HAS_SGID : HAS_DGID))
		address.guid = load_be64(record + (is_source ? PATH_SGID : PATH_DGID) + 8);
	if (mask & (is_source ? HAS_SLID : HAS_DLID))
		address.lid = load_be16(record + (is_source ? PATH_SLID : PATH_DLID));
	return address;
}

static void read_path(struct path_request *request, const uint8_t *record, uint64_t mask)
{
	read_qualities(&request->terms, record + PATH_QUALITIES, mask >> PATH_QUALITIES_SHIFT);
	set_term(&request->terms, BY_SERVICE_ID, has_all(mask, HAS_PATH_SERVICE),
		 load_be64(record));
	request->is_multicast = mask & HAS_DGID && record[PATH_DGID] == 0xff;
	request->counts[BY_SOURCE] = (mask & (HAS_SGID | HAS_SLID)) != 0;
	request->counts[BY_DESTINATION] = (mask & (HAS_DGID | HAS_DLID)) != 0;
	for (enum criterion end = 0; end < END_COUNT; end++)
		request->ends[end][0] = read_end(record, end, mask);
}

static bool read_multipath(struct path_request *request, const uint8_t *record, size_t size,
			   uint64_t mask)
{
	const uint64_t service = (uint64_t)record[MULTIPATH_SERVICE_HIGH] << 56 |
				 load_be64(record + MULTIPATH_SERVICE_LOW - 1) << 8 >> 8;
	size_t done = 0;

	read_qualities(&request->terms, record, mask);
	set_term(&request->terms, BY_SERVICE_ID, has_all(mask, HAS_MULTIPATH_SERVICE), service);
	request->is_multicast = false;
	request->terms.is_multipath = true;
	for (enum criterion end = 0; end < END_COUNT; end++) {
		request->counts[end] =
			MIN(record[MULTIPATH_COUNTS + end], MULTIPATH_GIDS_MAX - done);
		if (size < MULTIPATH_GIDS + (done + request->counts[end]) * GID_SIZE)
			return false;
		for (size_t i = 0; i < request->counts[end]; i++, done++)
			request->ends[end][i] = (struct port_address){
				.guid = load_be64(record + MULTIPATH_GIDS + done * GID_SIZE + 8)
			};
	}
	return true;
}

bool path_request_read(struct path_request *request, const uint8_t *mad, size_t size)
{
	const bool is_multipath = mad_attribute(mad) == MULTIPATH_RECORD;

	if (size < (size_t)SA_DATA + (is_multipath ? MULTIPATH_GIDS : PATH_USED))
		return false;

	const uint64_t mask = load_be64(mad + SA_COMPONENT_MASK);

	if (is_multipath)
		return read_multipath(request, mad + SA_DATA, size - SA_DATA, mask);
	read_path(request, mad + SA_DATA, mask);
	return true;
}

bool path_reply_read(struct path_reply *reply, const uint8_t *mad, size_t size)
{
	*reply = (struct path_reply){};
	if (mad_status(mad))
		return mad_status(mad) == STATUS_NO_RECORDS;
	if (size < SA_DATA) {
		reply->is_cut = true;
		return true;
	}

	const bool is_table = mad_method(mad) != METHOD_GET_RESP;
	const size_t stride = load_be16(mad + RECORD_STRIDE) * (size_t)8;

	reply->first = mad + SA_DATA;
	reply->stride = MAX(stride, PATH_SIZE);
	reply->count = MIN((size - SA_DATA) / reply->stride, is_table ? SIZE_MAX : 1);
	reply->is_cut = !reply->count && (!is_table || (stride && size > SA_DATA));
	/* A table's last packet may be padded. */
	while (reply->count &&
	       !load_be32(reply->first + (reply->count - 1) * reply->stride + PATH_DLID))
		reply->count--;
	return true;
}

struct path_record path_reply_record(const struct path_reply *reply, size_t index)
{
	const uint8_t *record = reply->first + index * reply->stride;

	return (struct path_record){
		{ read_end(record, BY_SOURCE, UINT64_MAX),
		  read_end(record, BY_DESTINATION, UINT64_MAX) },
		record[PATH_QUALITIES + QUALITY_CLASS_AND_SL + 1] & 0xf,
	};
}
