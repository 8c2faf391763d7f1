/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of "opctl serve" say to each other. */
#ifndef NMIPROF_FLEET_SCRAPE_H
#define NMIPROF_FLEET_SCRAPE_H

#include "fleet/recorder.h"

#define SCRAPE_MAX_SECONDS 600

/*
 * A request for a profile.  The reply is a socket, on which its recorder writes
 * messages; and then, if all went well, a NUL and a parcel.  Closing the socket
 * ends the recorder.
 */
struct scrape {
	uint32_t seconds;
	uint32_t hz; /* 0 for the server's */
	uint32_t wall;
	char cgroup[CGROUP_PATH_SIZE]; /* "" for all that the server covers */
};

/* Why it is not allowed, or NULL.  Both halves ask. */
const char *scrape_check(const struct scrape *scrape,
			 const struct recorder_options *sampling);

/* Returns the socket, or -1 if no recorder could be had.  Any thread may. */
int scrape_request(int control, const struct scrape *scrape);

/* False once the other half has gone.  Each is followed by one reply. */
bool scrape_receive(int control, struct scrape *scrape);
void scrape_reply(int control, int socket);

#endif
