/* SPDX-License-Identifier: BSD-2-Clause */
/* Applies a policy to the path requests in transactions, on a fabric that is still being learnt. */
#ifndef QOS_JUDGE_H
#define QOS_JUDGE_H

#include "analysis/pipeline.h"
#include "qos/answer.h"

struct judge {
	const struct policy *policy;
	const struct partitions *partitions;
	struct port_address sm;
	bool follows_sm;   /* whoever answers is taken for the SM */
	uint32_t revision; /* of the fabric, when the model was made */
	uint32_t models;   /* how many have been made */
	int64_t start;
	bool sm_has_moved;
	struct model model;
	struct matcher matcher;
};

enum exchange_kind {
	EXCHANGE_OTHER,
	EXCHANGE_JUDGED,
	EXCHANGE_MULTICAST,  /* no rule applies */
	EXCHANGE_INVALID,    /* the SA refused the request itself */
	EXCHANGE_UNSEEN,     /* the input does not have the request's fields */
	EXCHANGE_OPEN_ENDED, /* it names no source or no destination, and no record came */
	EXCHANGE_KIND_COUNT,
};

/* What the SA said of two ports, if it is not an SL. */
enum {
	SAID_NOTHING = -1,
	SAID_NO_PATH = -2,
};

/* A request and its reply. */
struct exchange {
	enum exchange_kind kind;
	struct path_request request;
	struct path_reply reply;
	bool has_reply;
	struct port_address requester;
	size_t next;
};

/* One pair of ports in an exchange. */
struct pair {
	struct port_address ends[END_COUNT];
	int8_t said;
};

/* A query, with room for the ports that the subnet lacks. */
struct placed_query {
	struct query query;
	struct port strangers[END_COUNT];
};

void exchange_read(struct exchange *exchange, const struct transaction *transaction);
/* False after the last. */
bool exchange_next(struct exchange *exchange, struct pair *pair);

/* Makes the model, or makes it anew. */
void judge_bind(struct judge *judge, const struct fabric *fabric);
/* Before each exchange: does so if the fabric or the SM has changed. */
void judge_follow(struct judge *judge, const struct placed_transaction *placed);
void judge_release(struct judge *judge);

/* `requester` may be null. */
void judge_place(const struct judge *judge, const struct pair *pair, const struct terms *terms,
		 const struct port_address *requester, struct placed_query *placed);

/* Whether the SA said something else. False if either is not known. */
bool answer_differs(const struct answer *answer, int said);

#endif
