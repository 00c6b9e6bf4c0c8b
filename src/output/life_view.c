// SPDX-License-Identifier: BSD-2-Clause
#include "output/life_view.h"

#include "output/json.h"
#include "output/units.h"

static const struct step_words {
	const char *name;
	const char *words; /* after the subject, if they begin with a space */
} step_words[] = {
	[STEP_CALLED] = { "called", " given to umad_send()" },
	[STEP_WRITTEN] = { "written", " written to the kernel" },
	[STEP_REFUSED] = { "refused", "the kernel refused the write" },
	[STEP_ROUTED_OUT] = { "routed", " set on its directed route" },
	[STEP_ROUTED_IN] = { "routed", " checked against its directed route" },
	[STEP_SENT] = { "sent", " sent" },
	[STEP_SENT_FROM_QUEUE] = { "sent_from_queue",
				   " sent, after it was queued for want of room" },
	[STEP_SENT_AFTER_FLUSH] = { "sent_after_flush",
				    " posted again, after another send's error" },
	[STEP_COMPLETED] = { "completed", "send completed" },
	[STEP_ARRIVED] = { "arrived", " arrived" },
	[STEP_CLAIMED] = { "claimed", " taken by agent" },
	[STEP_READ] = { "read", " read by the program" },
	[STEP_RETURNED] = { "returned", " returned by umad_recv()" },
	[STEP_DELIVERED] = { "delivered", " delivered by RDMA-CM" },
	[STEP_HANDED_BACK] = { "handed_back", "time-out reported by the kernel" },
	[STEP_RETURNED_TIME_OUT] = { "returned_time_out", "time-out returned by umad_recv()" },
	[STEP_UNREGISTERED] = { "unregistered", "cancelled: its agent was unregistered" },
	[STEP_DROPPED] = { "dropped", "the kernel has not taken the reply" },
	[STEP_EXPIRED] = { "expired", "timed out, with no retry left and no reply (inferred)" },
	[STEP_ABANDONED] = { "abandoned", "cancelled: a retry was due, and none came (inferred)" },
	[STEP_WITHDRAWN] = { "withdrawn", "withdrawn with a REJ" },
	[STEP_PROLONGED] = { "prolonged", "the peer asked for more time (MRA)" },
};

static const char *const subjects[] = { "request", "reply", "late reply", "RMPP segment",
					"RMPP acknowledgement" };

static bool counts_retries(const struct life_step *step)
{
	return step->kind >= STEP_SENT && step->kind <= STEP_SENT_AFTER_FLUSH &&
	       step->subject == SUBJECT_REQUEST;
}

static const char *error_of(const struct life_step *step)
{
	if (step->kind == STEP_REFUSED)
		return strerror((int)step->number);
	return step->kind == STEP_COMPLETED && step->number ? completion_status_name(step->number) :
							      nullptr;
}

static void add_route_details(struct buffer *out, const struct transaction *transaction,
			      const struct life_step *step)
{
	buffer_printf(out, " of %u hop%s", step->number, plural(step->number));
	if (step->subject == SUBJECT_REQUEST && transaction->request_size >= SMP_DR_SLID &&
	    mad_is_infiniband(transaction->request)) {
		buffer_add_text(out, ", with M_Key ");
		buffer_add_hex(out, load_be64(transaction->request + MAD_HEADER_SIZE), 16);
	}
}

static void add_step_words(struct buffer *out, const struct transaction *transaction,
			   const struct life_step *step)
{
	const char *words = step_words[step->kind].words;

	if (*words == ' ')
		buffer_add_text(out, subjects[step->subject]);
	buffer_add_text(out, words);
	if (counts_retries(step) && transaction->outcome != OUTCOME_ONE_WAY)
		buffer_printf(out, ", %u of %u retries left", step->number,
			      transaction->retries_allowed);
	else if (step->kind == STEP_CLAIMED)
		buffer_printf(out, " %u", step->number);
	else if (step->kind == STEP_ROUTED_OUT || step->kind == STEP_ROUTED_IN)
		add_route_details(out, transaction, step);
	else if (error_of(step))
		buffer_printf(out, "%s: %s (%u)", step->kind == STEP_COMPLETED ? " in error" : "",
			      error_of(step), step->number);
}

static bool has_written_tid(const struct transaction *transaction)
{
	return transaction->life->is_from_program && !transaction->incoming &&
	       transaction->life->steps->kind <= STEP_WRITTEN;
}

void add_life_text(struct buffer *out, const struct transaction *transaction)
{
	const struct life *life = transaction->life;

	if (has_written_tid(transaction)) {
		buffer_add_text(out, "  TID ");
		buffer_add_hex(out, life->written_tid, 16);
		buffer_add_text(out, " as written");
		if (life->has_kernel_tid) {
			buffer_add_text(out, ", ");
			buffer_add_hex(out, life->kernel_tid, 16);
			buffer_add_text(out, " as the kernel rewrote it");
		}
		buffer_add_char(out, '\n');
	}
	for (size_t i = 0; i < MIN(life->step_count, LIFE_STEPS_MAX); i++) {
		if (i == LIFE_STEPS_MAX - 1 && life->step_count > LIFE_STEPS_MAX)
			buffer_printf(out, "%14s%u more steps\n", "",
				      life->step_count - LIFE_STEPS_MAX);

		const size_t start = out->size;

		add_duration(out, life->steps[i].at);
		align_from(out, start, 12);
		buffer_add_text(out, "  ");
		add_step_words(out, transaction, &life->steps[i]);
		buffer_add_char(out, '\n');
	}
}

static void add_step_json(struct buffer *out, const struct transaction *transaction,
			  const struct life_step *step)
{
	json_open(out, nullptr, '{');
	json_unsigned(out, "after_ns", (uint64_t)step->at);
	json_string(out, "step", step_words[step->kind].name);
	if (*step_words[step->kind].words == ' ')
		json_string(out, "of", subjects[step->subject]);
	if (counts_retries(step))
		json_unsigned(out, "retries_left", step->number);
	if (error_of(step))
		json_string(out, "error", error_of(step));

	const size_t start = json_begin_string(out, "text");

	add_step_words(out, transaction, step);
	json_end_string(out, start);
	json_close(out, '}');
}

void add_life_json(struct buffer *out, const struct transaction *transaction, bool verbose)
{
	const struct life *life = transaction->life;

	json_string(out, "program", life->program[0] ? life->program : nullptr);
	json_unsigned(out, "qp", life->qp);
	json_if_known(out, "kernel_agent", life->agent ? (int64_t)life->agent : -1);
	if (has_written_tid(transaction))
		json_identifier(out, "written_tid", life->written_tid);
	if (life->dropped_replies)
		json_unsigned(out, "dropped_replies", life->dropped_replies);
	if (!verbose)
		return;
	json_open(out, "life", '[');
	for (size_t i = 0; i < MIN(life->step_count, LIFE_STEPS_MAX); i++)
		add_step_json(out, transaction, &life->steps[i]);
	json_close(out, ']');
}
