// SPDX-License-Identifier: BSD-2-Clause
#include "qos/judge.h"

enum {
	/* And then one a second, so that a sweep amid requests does not take quadratic time. */
	MODELS_AT_ONCE = 16
};

static struct port_address local_address(const struct transaction *transaction)
{
	return (struct port_address){ transaction->local.port_guid, transaction->local.lid };
}

static struct port_address peer_address(const struct transaction *transaction)
{
	return (struct port_address){ transaction->peer.guid, transaction->peer.lid };
}

static enum exchange_kind classify(struct exchange *exchange, const struct transaction *transaction)
{
	const struct path_request *request = &exchange->request;

	if (!mad_is_about_paths(transaction_mad(transaction)))
		return EXCHANGE_OTHER;
	if (!transaction->request_size || transaction->lacks & LACKS_DATA ||
	    !path_request_read(&exchange->request, transaction->request, transaction->request_size))
		return EXCHANGE_UNSEEN;
	if (request->is_multicast)
		return EXCHANGE_MULTICAST;
	exchange->reply = (struct path_reply){};
	if (transaction->reply_size &&
	    !path_reply_read(&exchange->reply, transaction->reply, transaction->reply_size))
		return EXCHANGE_INVALID;
	exchange->has_reply = transaction->reply_size && !exchange->reply.is_cut;
	return exchange->reply.count ||
			       (request->counts[BY_SOURCE] && request->counts[BY_DESTINATION]) ?
		       EXCHANGE_JUDGED :
		       EXCHANGE_OPEN_ENDED;
}

void exchange_read(struct exchange *exchange, const struct transaction *transaction)
{
	exchange->kind = classify(exchange, transaction);
	exchange->requester =
		transaction->incoming ? peer_address(transaction) : local_address(transaction);
	exchange->next = 0;
}

static struct pair pair_of_record(const struct path_reply *reply, size_t index)
{
	const struct path_record record = path_reply_record(reply, index);

	return (struct pair){ { record.ends[0], record.ends[1] }, (int8_t)record.sl };
}

static bool have_same_ends(const struct pair *a, const struct pair *b)
{
	return a->ends[0].guid == b->ends[0].guid && a->ends[1].guid == b->ends[1].guid;
}

/* With an LMC, two ports have several records in a row. */
static bool next_record(struct exchange *exchange, struct pair *pair)
{
	if (exchange->next == exchange->reply.count)
		return false;
	*pair = pair_of_record(&exchange->reply, exchange->next);
	while (++exchange->next < exchange->reply.count) {
		const struct pair next = pair_of_record(&exchange->reply, exchange->next);

		if (!have_same_ends(pair, &next) || next.said != pair->said)
			break;
	}
	return true;
}

/* A record has both a GID and a LID for each end, so it is the better guide where there is one. */
bool exchange_next(struct exchange *exchange, struct pair *pair)
{
	const struct path_request *request = &exchange->request;
	const size_t destinations = request->counts[BY_DESTINATION];

	if (exchange->reply.count && !request->terms.is_multipath)
		return next_record(exchange, pair);
	if (exchange->next >= request->counts[BY_SOURCE] * destinations)
		return false;
	*pair = (struct pair){
		{ request->ends[BY_SOURCE][exchange->next / destinations],
		  request->ends[BY_DESTINATION][exchange->next % destinations] },
		/* A MultiPathRecord may ask for fewer paths than it has pairs. */
		exchange->has_reply && !exchange->reply.count ? SAID_NO_PATH : SAID_NOTHING,
	};
	exchange->next++;
	for (size_t i = 0; i < exchange->reply.count && pair->said < 0; i++) {
		const struct pair recorded = pair_of_record(&exchange->reply, i);

		if (have_same_ends(pair, &recorded))
			*pair = recorded;
	}
	return true;
}

void judge_release(struct judge *judge)
{
	matcher_release(&judge->matcher);
	model_release(&judge->model);
}

void judge_bind(struct judge *judge, const struct fabric *fabric)
{
	judge_release(judge);
	if (!judge->sm.guid && !judge->sm.lid)
		judge->sm = (struct port_address){ fabric->sm_port_guid, fabric->sm_lid };
	model_start(&judge->model, judge->policy, fabric, judge->partitions, judge->sm.guid,
		    judge->sm.lid);
	matcher_start(&judge->matcher, &judge->model);
	judge->revision = fabric->revision;
	judge->sm_has_moved = false;
	judge->models++;
}

/* A GUID that no port has may be an alias, or lie behind a router: then the LID tells. */
static const struct port *find_port(const struct subnet *subnet, struct port_address address)
{
	const struct port *at_lid = subnet_port_at(subnet, address.lid);

	if (!address.guid || (at_lid && at_lid->guid == address.guid))
		return at_lid;
	return subnet_port(subnet, address.guid) ?: at_lid;
}

static void follow_sm(struct judge *judge, const struct transaction *transaction)
{
	const struct port_address responder =
		transaction->incoming ? local_address(transaction) : peer_address(transaction);

	if (!transaction->reply_size ||
	    (responder.guid == judge->sm.guid && responder.lid == judge->sm.lid))
		return;
	judge->sm = responder;
	judge->sm_has_moved |= !judge->models ||
			       find_port(&judge->model.subnet, responder) != judge->model.subnet.sm;
}

void judge_follow(struct judge *judge, const struct placed_transaction *placed)
{
	const int64_t now = placed->transaction->steady;

	if (judge->follows_sm)
		follow_sm(judge, placed->transaction);
	if (!judge->models)
		judge->start = now;
	if (!judge->models ||
	    ((judge->sm_has_moved || judge->revision != placed->fabric->revision) &&
	     judge->models < MODELS_AT_ONCE + now / NS_PER_S - judge->start / NS_PER_S))
		judge_bind(judge, placed->fabric);
}

void judge_place(const struct judge *judge, const struct pair *pair, const struct terms *terms,
		 const struct port_address *requester, struct placed_query *placed)
{
	const struct subnet *subnet = &judge->model.subnet;

	placed->query.terms = terms;
	placed->query.requester = requester ? find_port(subnet, *requester) : nullptr;
	for (enum criterion end = 0; end < END_COUNT; end++) {
		placed->strangers[end] =
			(struct port){ .guid = pair->ends[end].guid, .lid = pair->ends[end].lid };
		placed->query.ends[end] =
			find_port(subnet, pair->ends[end]) ?: &placed->strangers[end];
	}
}

bool answer_differs(const struct answer *answer, int said)
{
	if (said == SAID_NOTHING || answer->is_unknown)
		return false;
	if (said == SAID_NO_PATH)
		return !answer->refusal && answer->is_checked;
	return answer->refusal || (answer->sl != NOT_SET && answer->sl != said);
}
