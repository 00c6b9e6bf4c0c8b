// SPDX-License-Identifier: BSD-2-Clause
#include "qos/replay.h"

#include <errno.h>
#include <stdlib.h>

[[noreturn]] static void fail_listing(void)
{
	complain("cannot keep the list of requests in a temporary file: %s", strerror(errno));
	exit(EXIT_FAILURE);
}

static void list(struct listing *listing, uint64_t most, const struct replayed *replayed)
{
	if (listing->count++ >= most)
		return;
	listing->file = listing->file ?: tmpfile();
	if (!listing->file || fwrite_unlocked(replayed, sizeof(*replayed), 1, listing->file) != 1)
		fail_listing();
}

void listing_rewind(const struct listing *listing)
{
	if (listing->file && fseek(listing->file, 0, SEEK_SET))
		fail_listing();
}

bool listing_next(const struct listing *listing, struct replayed *replayed)
{
	if (listing->file && fread_unlocked(replayed, sizeof(*replayed), 1, listing->file) == 1)
		return true;
	if (listing->file && ferror(listing->file))
		fail_listing();
	return false;
}

void replay_start(struct replay *replay, struct judge *judges, size_t count, uint64_t listed_max)
{
	*replay =
		(struct replay){ .judges = judges, .judge_count = count, .listed_max = listed_max };
	for (size_t i = 0; i < count; i++)
		replay->hits[i] =
			must_allocate(judges[i].policy->rules.count + 1, sizeof(uint64_t));
}

void replay_release(struct replay *replay)
{
	FOREACH(hits, replay->hits)
		free(*hits);
	if (replay->differences.file)
		fclose(replay->differences.file);
	if (replay->changes.file)
		fclose(replay->changes.file);
	table_clear(&replay->shifts);
}

uint64_t replay_requests(const struct replay *replay)
{
	uint64_t count = 0;

	for (enum exchange_kind kind = EXCHANGE_JUDGED; kind < EXCHANGE_KIND_COUNT; kind++)
		count += replay->requests[kind];
	return count;
}

static int limit_of(const struct answer *answer, enum limit limit)
{
	return answer->level ? answer->level->limits[limit] : NOT_SET;
}

/* Another rule with the same effect is no change. */
static bool would_change(const struct answer *now, const struct answer *then)
{
	if (now->is_unknown || then->is_unknown)
		return false;
	if (now->refusal || then->refusal)
		return !now->refusal != !then->refusal;
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (limit_of(now, limit) != limit_of(then, limit))
			return true;
	return now->sl != then->sl || (now->pkey != NOT_SET && then->pkey != NOT_SET &&
				       (now->pkey ^ then->pkey) & PKEY_BASE);
}

static uint64_t key_of(const struct verdict *verdict)
{
	const struct place place = verdict->rule ? verdict->rule->place : (struct place){};

	return (uint64_t)place.line << 39 | (uint64_t)place.column << 14 |
	       (uint64_t)verdict->refusal << 8 | (uint8_t)verdict->sl;
}

static void count_change(struct replay *replay, const struct replayed *replayed)
{
	struct shift *shift = table_obtain(&replay->shifts, key_of(&replayed->verdicts[0]),
					   key_of(&replayed->verdicts[1]), sizeof(*shift));

	shift->count++;
	memcpy(shift->verdicts, replayed->verdicts, sizeof(shift->verdicts));
	list(&replay->changes, replay->listed_max, replayed);
}

static struct answer ask(struct replay *replay, size_t which, const struct exchange *exchange,
			 const struct pair *pair)
{
	struct judge *judge = &replay->judges[which];
	const struct policy *policy = judge->policy;
	struct placed_query placed;

	judge_place(judge, pair, &exchange->request.terms, &exchange->requester, &placed);

	struct answer answer = answer_query(&judge->matcher, &placed.query);

	/* The SA does not know the port either, and tries no rule. */
	if (pair->said == SAID_NO_PATH && judge->model.subnet.is_complete &&
	    !(placed.query.ends[0]->node && placed.query.ends[1]->node))
		answer.is_unknown = true;
	if (!answer.is_unknown && answer.level)
		replay->hits[which][answer.rule ? (size_t)(answer.rule - policy->rules.items) :
						  policy->rules.count]++;
	return answer;
}

static void take_pair(struct replay *replay, const struct transaction *transaction,
		      const struct exchange *exchange, const struct pair *pair)
{
	const struct answer now = ask(replay, 0, exchange, pair),
			    then = replay->judge_count > 1 ? ask(replay, 1, exchange, pair) : now;
	const bool differs = answer_differs(&now, pair->said);
	const bool changes = replay->judge_count > 1 && would_change(&now, &then);

	replay->paths++;
	replay->unknown += now.is_unknown || then.is_unknown;
	replay->refused += !now.is_unknown && now.refusal;
	replay->compared += !now.is_unknown && pair->said != SAID_NOTHING;
	if (!differs && !changes)
		return;

	const struct replayed replayed = {
		transaction->time,
		mad_tid(transaction->request),
		transaction->utc_offset,
		*pair,
		exchange->request.terms,
		{ { now.rule, now.level, now.pkey, now.sl, now.refusal },
		  { then.rule, then.level, then.pkey, then.sl, then.refusal } },
	};

	if (differs)
		list(&replay->differences, replay->listed_max, &replayed);
	if (changes)
		count_change(replay, &replayed);
}

void replay_take(struct replay *replay, const struct placed_transaction *placed)
{
	struct exchange exchange;

	exchange_read(&exchange, placed->transaction);
	replay->requests[exchange.kind]++;
	if (exchange.kind != EXCHANGE_JUDGED)
		return;
	for (size_t i = 0; i < replay->judge_count; i++)
		judge_follow(&replay->judges[i], placed);
	for (struct pair pair; exchange_next(&exchange, &pair);)
		take_pair(replay, placed->transaction, &exchange, &pair);
}
