// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "fleet/sender.h"
#include "lib/base/clock.h"
#include "lib/base/util.h"

#define FIRST_PAUSE_MS 500
#define LONGEST_PAUSE_MS 60000
/* How long it goes on once the recorder has stopped. */
#define FAREWELL_MS 5000

struct sender {
	struct spool *spool;
	struct upload upload;
	unsigned int max_age;

	struct parcel parcel; /* its name is NULL if none is taken */
	bool sending, doubted;
	int64_t retry_at, pause_ms;
	char *trouble; /* what was last said to be wrong */
};

static void settle(struct sender *sender, enum fate fate)
{
	spool_settle(sender->spool, fate);
	parcel_free(&sender->parcel);
	sender->doubted = false;
}

static bool is_too_old(const struct sender *sender)
{
	return sender->parcel.time_ns / 1000000000 + sender->max_age <
	       (uint64_t)time(NULL);
}

static void send_next(struct sender *sender)
{
	while (sender->parcel.name ||
	       spool_take(sender->spool, &sender->parcel)) {
		if (!is_too_old(sender)) {
			upload_begin(&sender->upload, &sender->parcel);
			sender->sending = true;
			return;
		}
		settle(sender, FATE_TOO_OLD);
	}
}

/* The same trouble is told of once. */
static void tell(struct sender *sender, const char *what)
{
	const char *why = sender->upload.why;

	if (sender->trouble && !strcmp(sender->trouble, why))
		return;
	warnx("%s: %s", what, why);
	free(sender->trouble);
	sender->trouble = xstrdup(why);
}

/* At random, so that a fleet does not come back all at once. */
static void back_off(struct sender *sender)
{
	int64_t pause = MIN(MAX(2 * sender->pause_ms, FIRST_PAUSE_MS),
			    LONGEST_PAUSE_MS);

	sender->pause_ms = pause;
	sender->retry_at = now_ms() + 1000LL * sender->upload.retry_after +
			   pause / 2 + random() % (pause / 2);
	tell(sender, "cannot push, and will try again");
}

static void act_on(struct sender *sender, enum verdict verdict)
{
	if (verdict == VERDICT_PENDING)
		return;
	sender->sending = false;
	if (verdict == VERDICT_UNKNOWN && !sender->doubted) {
		spool_count(sender->spool, FATE_IN_DOUBT,
			    sender->parcel.samples);
		sender->doubted = true;
	}
	if (verdict == VERDICT_LATER || verdict == VERDICT_UNKNOWN) {
		back_off(sender);
		return;
	}
	if (verdict == VERDICT_REFUSED) {
		tell(sender, "the server refused a profile, which is dropped");
	} else if (sender->trouble) {
		warnx("the server takes profiles again");
		free(sender->trouble);
		sender->trouble = NULL;
	}
	sender->pause_ms = 0;
	settle(sender, verdict == VERDICT_TAKEN ? FATE_SENT : FATE_REFUSED);
}

/* False at the end of the input. */
static bool receive(struct sender *sender, int input)
{
	struct parcel parcel;

	if (!parcel_read(input, &parcel))
		return false;
	if (*parcel.name)
		spool_add(sender->spool, &parcel);
	else
		spool_count(sender->spool, FATE_LOST, parcel.samples);
	parcel_free(&parcel);
	return true;
}

void sender_run(int input, struct spool *spool, const struct destination *to,
		unsigned int max_age)
{
	struct sender sender = { .spool = spool, .max_age = max_age };
	int64_t end = INT64_MAX, now;

	srandom(getpid() ^ now_ms());
	spool_load(spool);
	upload_init(&sender.upload, to);
	while ((now = now_ms()) < end) {
		int64_t wake = MIN(end, now + LONGEST_PAUSE_MS);

		if (!sender.sending && now >= sender.retry_at)
			send_next(&sender);
		if (input < 0 &&
		    (!sender.parcel.name || sender.retry_at >= end))
			break;
		if (sender.parcel.name && !sender.sending)
			wake = MIN(wake, sender.retry_at);
		if (upload_wait(&sender.upload, input, wake - now) &&
		    !receive(&sender, input)) {
			input = -1;
			end = now_ms() + FAREWELL_MS;
		}
		act_on(&sender, upload_advance(&sender.upload));
	}
	act_on(&sender, upload_abandon(&sender.upload));
	spool_report(spool);
}
