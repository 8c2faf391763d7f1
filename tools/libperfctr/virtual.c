// SPDX-License-Identifier: GPL-2.0
/* vperfctr: the counters of the calling thread. */
#include <errno.h>
#include <stdlib.h>

#include "libperfctr/self.h"
#include "libperfctr/thread.h"

/* What the last control through this handle asked for. */
struct shape {
	unsigned int nr_counters;
	bool tsc_on;
};

/* Callers hold it as const, so what changes lies behind a pointer. */
struct vperfctr {
	struct self self;
	struct shape *shape;
	struct shape storage;
};

static void note_shape(const struct vperfctr *self,
		       const struct perfctr_cpu_control *control)
{
	self->shape->nr_counters = nr_counters(control);
	self->shape->tsc_on = control->tsc_on & 1;
}

struct vperfctr *vperfctr_open_mode(unsigned int mode)
{
	struct vperfctr_control control;
	struct vperfctr *self;
	int fd;

	if (mode && mode != VPERFCTR_OPEN_CREAT_EXCL) {
		nmiprof_fail(EINVAL, "there is no mode %u", mode);
		return NULL;
	}
	self = calloc(1, sizeof(*self));
	if (!self)
		return NULL;
	self->shape = &self->storage;

	fd = _vperfctr_open(mode != 0);
	if (fd < 0 || nmiprof_self_map(&self->self, fd)) {
		free(self);
		return NULL;
	}
	if (!_vperfctr_read_control(fd, &control))
		note_shape(self, &control.cpu_control);
	return self;
}

struct vperfctr *vperfctr_open(void)
{
	return vperfctr_open_mode(VPERFCTR_OPEN_CREAT_EXCL);
}

void vperfctr_close(struct vperfctr *self)
{
	nmiprof_self_close(&self->self);
	free(self);
}

int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info)
{
	return perfctr_info(self->self.fd, info);
}

struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self)
{
	return perfctr_cpus_info(self->self.fd);
}

int vperfctr_control(const struct vperfctr *self,
		     const struct vperfctr_control *control)
{
	if (_vperfctr_control(self->self.fd, control))
		return -1;
	note_shape(self, &control->cpu_control);
	return 0;
}

static bool read_from_page(const struct vperfctr *self,
			   struct perfctr_sum_ctrs *sum)
{
	unsigned int nr = self->shape->nr_counters;
	uint64_t count;

	/* Any control was set through another handle. */
	if (!nr && !self->shape->tsc_on)
		return false;
	/* A control with no counters is a set of the one event "tsc". */
	if (!self_read_tsc(&self->self, &count) ||
	    self->self.page->nr_events != (nr ? nr : 1))
		return false;
	sum->tsc = self->shape->tsc_on ? count : 0;

	for (unsigned int i = 0; i < nr; i++) {
		if (!self_read(&self->self, i, &count))
			return false;
		sum->pmc[i] = count;
	}
	return true;
}

int vperfctr_read_ctrs(const struct vperfctr *self,
		       struct perfctr_sum_ctrs *sum)
{
	if (read_from_page(self, sum))
		return 0;
	return _vperfctr_read_sum(self->self.fd, sum);
}

/* In place of a counter's index. */
#define THE_TSC PERFCTR_MAX_COUNTERS

static __attribute__((noinline)) unsigned long long
ask_kernel(const struct vperfctr *self, unsigned int index)
{
	struct perfctr_sum_ctrs sum = {};

	_vperfctr_read_sum(self->self.fd, &sum);
	return index == THE_TSC ? sum.tsc : sum.pmc[index];
}

unsigned long long vperfctr_read_tsc(const struct vperfctr *self)
{
	uint64_t count;

	if (self->shape->tsc_on && self_read_tsc(&self->self, &count))
		return count;
	return ask_kernel(self, THE_TSC);
}

unsigned long long vperfctr_read_pmc(const struct vperfctr *self,
				     unsigned int index)
{
	uint64_t count;

	if (index >= PERFCTR_MAX_COUNTERS)
		return 0;
	if (self_read(&self->self, index, &count))
		return count;
	return ask_kernel(self, index);
}

int vperfctr_read_state(const struct vperfctr *self,
			struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control)
{
	return nmiprof_thread_read(self->self.fd, sum, control) < 0 ? -1 : 0;
}

int vperfctr_is_running(const struct vperfctr *self)
{
	return nmiprof_thread_read(self->self.fd, NULL, NULL) > 0;
}

int vperfctr_stop(const struct vperfctr *self)
{
	return nmiprof_thread_stop(self->self.fd);
}

int vperfctr_iresume(const struct vperfctr *self)
{
	return nmiprof_thread_iresume(self->self.fd);
}

int vperfctr_unlink(const struct vperfctr *self)
{
	return nmiprof_write(self->self.fd, "unlink");
}
