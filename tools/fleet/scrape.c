// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sys/socket.h>

#include "fleet/options.h"
#include "fleet/scrape.h"
#include "lib/profile/cgroup.h"

/* A message of one byte, with room for a descriptor. */
struct reply {
	struct msghdr message;
	struct iovec vector;
	char control[CMSG_SPACE(sizeof(int))]; /* aligned by what precedes it */
	char byte;
};

const char *scrape_check(const struct scrape *scrape,
			 const struct recorder_options *sampling)
{
	if (!scrape->seconds || scrape->seconds > SCRAPE_MAX_SECONDS)
		return "seconds must be a whole number from 1 to 600";
	if (scrape->hz > FLEET_MAX_HZ)
		return "hz must be a whole number from 1 to 1000";
	if (scrape->wall > 1)
		return "wall must be 0 or 1";
	if (!*scrape->cgroup)
		return NULL;
	if (!memchr(scrape->cgroup, '\0', sizeof(scrape->cgroup)) ||
	    !is_cgroup_path(scrape->cgroup))
		return "cgroup must be a path from the root, such as /system.slice";
	if (sampling->cgroup &&
	    !cgroup_is_under(cgroup_from_root(scrape->cgroup),
			     cgroup_from_root(sampling->cgroup)))
		return "that cgroup is outside the one that this server covers";
	return NULL;
}

static void reply_init(struct reply *reply)
{
	memset(reply, 0, sizeof(*reply));
	reply->vector = (struct iovec){ &reply->byte, 1 };
	reply->message.msg_iov = &reply->vector;
	reply->message.msg_iovlen = 1;
	reply->message.msg_control = reply->control;
	reply->message.msg_controllen = sizeof(reply->control);
}

int scrape_request(int control, const struct scrape *scrape)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	struct reply reply;
	int socket = -1;

	reply_init(&reply);
	pthread_mutex_lock(&turn);
	if (send(control, scrape, sizeof(*scrape), 0) > 0 &&
	    recvmsg(control, &reply.message, MSG_CMSG_CLOEXEC) > 0 &&
	    CMSG_FIRSTHDR(&reply.message))
		memcpy(&socket, CMSG_DATA(CMSG_FIRSTHDR(&reply.message)),
		       sizeof(socket));
	pthread_mutex_unlock(&turn);
	return socket;
}

bool scrape_receive(int control, struct scrape *scrape)
{
	return recv(control, scrape, sizeof(*scrape), 0) == sizeof(*scrape);
}

void scrape_reply(int control, int socket)
{
	struct cmsghdr *rights;
	struct reply reply;

	reply_init(&reply);
	rights = (struct cmsghdr *)reply.control;
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(socket));
	memcpy(CMSG_DATA(rights), &socket, sizeof(socket));
	if (socket < 0)
		reply.message.msg_controllen = 0;
	sendmsg(control, &reply.message, MSG_DONTWAIT);
}
