// SPDX-License-Identifier: GPL-2.0
/* Maps the page of the calling thread's set. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libperfctr/self.h"

__thread pid_t nmiprof_thread;

static void forget_thread(void)
{
	nmiprof_thread = 0;
}

static void watch_for_fork(void)
{
	pthread_atfork(NULL, NULL, forget_thread);
}

int nmiprof_self_map(struct self *self, int fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	void *page;

	page = mmap(NULL, sizeof(*self->page), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		int error = errno;

		close(fd);
		return nmiprof_fail(error, "cannot map the counters' page: %s",
				    strerror(error));
	}

	pthread_once(&once, watch_for_fork);
	nmiprof_thread = gettid();
	*self = (struct self){ .fd = fd,
			       .owner = nmiprof_thread,
			       .page = page };
	return 0;
}

void nmiprof_self_close(struct self *self)
{
	munmap((void *)self->page, sizeof(*self->page));
	close(self->fd);
}
