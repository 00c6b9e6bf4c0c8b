// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/evidence.h"

#include "analysis/copy.h"
#include "base/hash.h"

constexpr int64_t SPELL_NS = 300 * NS_PER_S;

enum {
	LOSSES_IN_A_SPELL = 5
};

struct doubtful_loss {
	struct table_entry entry;
	struct target *target;
	uint32_t attribute;
	uint64_t lost;
};

static struct target *target_of(struct evidence *evidence, const struct destination *to,
				bool is_service)
{
	const uint64_t way = to->is_directed ? hash_bytes(to->ports, to->hop_count) :
			     to->node	     ? (to->node->index + 1ULL) << 16 :
					       to->lid;
	struct target *target = table_obtain(&evidence->targets, to->origin, way << 1 | is_service,
					     sizeof(*target) + to->hop_count);

	if (!target->destination.ports) {
		target->destination = *to;
		target->destination.ports =
			memcpy(target->ports, to->ports ?: target->ports, to->hop_count);
		target->is_service = is_service;
		target->last_answer = INT64_MIN;
	}
	return target;
}

static uint32_t attribute_key(const uint8_t *mad)
{
	return (uint32_t)(mad_is_smp(mad) ? CLASS_SMP_LID : mad_class(mad)) << 16 |
	       mad_attribute(mad);
}

static bool is_calm(const struct spells *spells, int64_t time)
{
	return !spells->losses || time >= spells->calm_from;
}

static void end_lead(struct spells *spells)
{
	spells->leads_ended += spells->is_in_lead;
	spells->is_in_lead = false;
}

/* The answers that have overtaken a loss were not in a calm after all. */
static void take_back_lead(struct evidence *evidence)
{
	TABLE_FOREACH(struct target, target, &evidence->targets)
		if (target->lead == evidence->spells.leads_ended)
			target->answered_in_calm -= target->answered_ahead;
	end_lead(&evidence->spells);
}

static void add_calm_answer(struct spells *spells, struct target *target,
			    const struct transaction *transaction)
{
	target->answered_in_calm++;
	if (!transaction->overtakes) {
		end_lead(spells);
		spells->last_calm_answer = transaction->steady;
		return;
	}
	if (target->lead != spells->leads_ended)
		target->answered_ahead = 0;
	target->lead = spells->leads_ended;
	target->answered_ahead++;
	spells->is_in_lead = true;
}

static void prolong_spell(struct evidence *evidence, int64_t time)
{
	struct spells *spells = &evidence->spells;

	if (spells->is_in_lead)
		take_back_lead(evidence);
	/* One that is known later still, as from another file, was amid answers taken as calm. */
	spells->losses_in_calm += is_calm(spells, time) || time < spells->last_calm_answer;
	spells->calm_from = MAX(spells->calm_from, time + SPELL_NS);
	spells->losses++;
}

bool evidence_has_spells(const struct evidence *evidence)
{
	const struct spells *spells = &evidence->spells;

	return spells->losses && spells->losses >= LOSSES_IN_A_SPELL * spells->losses_in_calm;
}

static void add_losses(struct evidence *evidence, struct target *target,
		       const struct transaction *transaction)
{
	const uint32_t attribute = attribute_key(transaction->request);
	const bool is_probe = attribute == (CLASS_SMP_LID << 16 | SMP_NODE_INFO);
	const bool is_supported = table_find(&evidence->attributes_answered, attribute, 0);

	/* What is dead for good would never let the fabric be calm. */
	if (is_supported && !target->is_service && !target->silent_run)
		prolong_spell(evidence, transaction->steady);
	target->lost += transaction->lost_sends;
	target->silent_run += transaction->lost_sends;
	target->last_loss = transaction->steady;
	target->was_probed |= is_probe;
	target->lost_probes += is_probe ? transaction->lost_sends : 0;
	target->lacks_successes |= transaction->lacks & LACKS_SUCCESSES;
	if (transaction->lacks & LACKS_SUCCESSES || is_supported)
		return;

	struct doubtful_loss *loss = table_obtain(&evidence->doubtful_losses, (uintptr_t)target,
						  attribute, sizeof(*loss));

	loss->target = target;
	loss->attribute = attribute;
	loss->lost += transaction->lost_sends;
}

static void add_answer(struct evidence *evidence, struct target *target,
		       const struct transaction *transaction)
{
	if (is_calm(&evidence->spells, transaction->steady))
		add_calm_answer(&evidence->spells, target, transaction);
	target->answered++;
	target->last_answer = transaction->steady;
	target->silent_run = 0;
	target->was_probed = false;
	table_obtain(&evidence->attributes_answered, attribute_key(transaction->request), 0,
		     sizeof(struct table_entry));
}

void evidence_add(struct evidence *evidence, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const bool replied = transaction_was_replied_to(transaction);

	if (transaction->incoming || !placed->peer || !transaction->request_size ||
	    (!replied && !transaction->lost_sends) || transaction->failed_at_peer ||
	    mad_class(transaction->request) == CLASS_CM)
		return;

	struct target *target = target_of(evidence, &placed->destination,
					  !mad_is_for_firmware(transaction->request));

	/* A late reply shows that the request got there and back. */
	if (transaction->lost_sends && !transaction->late_reply)
		add_losses(evidence, target, transaction);
	if (replied || transaction->late_reply)
		add_answer(evidence, target, transaction);
}

struct evidence evidence_copy(const struct evidence *from)
{
	struct evidence to = {
		.spells = from->spells,
		.attributes_answered =
			copy_table(&from->attributes_answered, sizeof(struct table_entry)),
		.doubtful_losses = copy_table(&from->doubtful_losses, sizeof(struct doubtful_loss)),
	};

	TABLE_FOREACH(const struct target, target, &from->targets) {
		struct target *copy = copy_entry(&to.targets, target,
						 sizeof(*target) + target->destination.hop_count);

		copy->destination.ports = copy->ports;
	}
	TABLE_FOREACH(struct doubtful_loss, loss, &to.doubtful_losses)
		loss->target = table_find(&to.targets, loss->target->entry.key.first,
					  loss->target->entry.key.second);
	return to;
}

/*
 * Nodes drop what they do not implement. So an attribute that no node has ever answered is no
 * loss, where the node that was asked answers other things.
 */
void evidence_finish(struct evidence *evidence, struct fabric *fabric)
{
	if (!evidence->doubtful_losses.head)
		return;

	struct table answering = {};

	TABLE_FOREACH(const struct target, target, &evidence->targets)
		if (target->answered)
			table_obtain(&answering,
				     destination_node(fabric, &target->destination)->index, 0,
				     sizeof(struct table_entry));
	TABLE_FOREACH(const struct doubtful_loss, loss, &evidence->doubtful_losses) {
		struct target *target = loss->target;

		if (table_find(&evidence->attributes_answered, loss->attribute, 0) ||
		    !table_find(&answering, destination_node(fabric, &target->destination)->index,
				0))
			continue;
		target->lost -= loss->lost;
		target->silent_run -= MIN(target->silent_run, loss->lost);
	}
	table_clear(&answering);
}

void evidence_assume(struct evidence *evidence, const struct destination *to, uint64_t answered)
{
	struct target *target = target_of(evidence, to, false);

	/* When they came is not known, so no loss is taken for a final silence. */
	target->answered += answered;
	target->last_answer = INT64_MAX;
	target->silent_run = 0;
	target->was_probed = false;
	evidence->has_assumptions = true;
}

uint64_t target_excuse(struct target *target)
{
	const uint64_t lost = target->lost;

	target->lost = target->lost_probes = target->silent_run = 0;
	return lost;
}

void evidence_release(struct evidence *evidence)
{
	table_clear(&evidence->targets);
	table_clear(&evidence->attributes_answered);
	table_clear(&evidence->doubtful_losses);
}
