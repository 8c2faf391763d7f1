/* SPDX-License-Identifier: GPL-2.0 */
/* One request at a time to Pyroscope's ingest. */
#ifndef NMIPROF_FLEET_UPLOAD_H
#define NMIPROF_FLEET_UPLOAD_H

#include <curl/curl.h>

#include "fleet/parcel.h"

#define UPLOAD_REPLY_SIZE 300

/* All but the URL may be NULL. */
struct destination {
	const char *url;
	const char *token;
	const char *user_and_password;
	const char *tenant;
	const char *authorities; /* certificates, in PEM */
	unsigned int timeout; /* in seconds */
};

/* The URL of the ingest under @given, for the caller to free.  May die. */
char *upload_url(const char *given);

enum verdict {
	VERDICT_PENDING,
	VERDICT_TAKEN,
	VERDICT_REFUSED, /* for what it is, so it would be again */
	VERDICT_LATER,
	VERDICT_UNKNOWN, /* all of it was sent, and no answer came */
};

struct upload {
	/* With a verdict other than VERDICT_TAKEN: */
	char *why; /* free of credentials, and safe to print */
	unsigned int retry_after; /* in seconds, or 0 */

	/* private: */
	const struct destination *to;
	CURLM *multi;
	CURL *easy;
	struct curl_slist *headers;
	bool busy;
	enum {
		CONTINUE_UNKNOWN,
		CONTINUE_GIVEN,
		CONTINUE_NEVER
	} go_ahead;
	uint32_t size;
	char reply[UPLOAD_REPLY_SIZE + 1];
	bool reply_cut;
};

void upload_init(struct upload *upload, const struct destination *to);

/* @parcel must last until there is a verdict. */
void upload_begin(struct upload *upload, const struct parcel *parcel);

/* Does what can be done without waiting. */
enum verdict upload_advance(struct upload *upload);

/* Gives up on a request that is under way. */
enum verdict upload_abandon(struct upload *upload);

/* Waits for the request, if any, or for @fd.  Is @fd readable? */
bool upload_wait(struct upload *upload, int fd, int timeout_ms);

#endif
