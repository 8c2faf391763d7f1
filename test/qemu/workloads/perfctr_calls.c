// SPDX-License-Identifier: GPL-2.0
/* perfctr_calls CASE: checks one part of libperfctr against known counts. */
#include <errno.h>
#include <libperfctr.h>
#include <perfctr-region.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counted.h"

#define WORK (20 * MILLION)
#define USER_INSTRUCTIONS 0x4100c0
#define KERNEL_INSTRUCTIONS 0x4200c0
#define INTERRUPT 0x100000
#define PERIOD (2 * MILLION)

#define CHECK(condition) check(condition, #condition, __LINE__)
#define NEAR(got, wanted) near(got, wanted, #got, __LINE__)
#define FAILS(call, error) CHECK((call) < 0 && errno == (error))

_Static_assert(sizeof(struct perfctr_info) == 64, "as in perfctr 2.6");
_Static_assert(sizeof(struct perfctr_sum_ctrs) == 152, "as in perfctr 2.6");
_Static_assert(sizeof(struct vperfctr_control) == 348, "as in perfctr 2.6");
_Static_assert(sizeof(struct gperfctr_cpu_control) == 344, "as in perfctr 2.6");

static const struct vperfctr_control one_counter = {
	.cpu_control = { .tsc_on = 1,
			 .nractrs = 1,
			 .evntsel = { USER_INSTRUCTIONS } },
};

static void check(int holds, const char *text, int line)
{
	if (!holds)
		err(1, "line %d: not so: %s (%s)", line, text, perfctr_error());
}

static void near(double got, double wanted, const char *text, int line)
{
	if (got < wanted * 0.999 || got > wanted * 1.001)
		errx(1, "line %d: %s is %.0f, not %.0f", line, text, got,
		     wanted);
}

static void expect_success(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child && !status);
}

static void *work_and_read(void *region)
{
	execute(WORK);
	NEAR(perfctr_region_read(region, 0), 3 * WORK);
	return NULL;
}

static void regions(void)
{
	struct perfctr_region *region;
	pthread_t thread;
	pid_t child;

	CHECK(!perfctr_region_open("no-such-event") && errno == EINVAL);
	CHECK(strstr(perfctr_error(), "no-such-event") != NULL);
	CHECK(!perfctr_region_open("instructions:u stopped") &&
	      errno == EINVAL);
	region = perfctr_region_open(
		"instructions:u,branches:u context-switches");
	CHECK(region && perfctr_region_size(region) == 3);
	CHECK(!strcmp(perfctr_region_name(region, 1), "branches:u"));
	FAILS(perfctr_region_stop(region), EINVAL);
	perfctr_region_close(region);

	region = perfctr_region_open("instructions:u");
	CHECK(region != NULL);
	for (int cpu = 0; cpu < 2; cpu++) {
		CHECK(!perfctr_region_start(region));
		move_to_cpu(cpu);
		execute(WORK);
		CHECK(!perfctr_region_stop(region));
		execute(WORK / 2);
	}
	NEAR(perfctr_region_count(region, 0), 2 * WORK);
	CHECK(perfctr_region_coverage(region, 0) == 100);

	/* Others read this thread's count, not the counter under their feet. */
	CHECK(!pthread_create(&thread, NULL, work_and_read, region));
	pthread_join(thread, NULL);
	child = fork();
	if (!child)
		_exit(work_and_read(region) != NULL);
	expect_success(child);
	perfctr_region_close(region);
}

static void no_system_call(void)
{
	struct perfctr_region *region =
		perfctr_region_open("instructions:k instructions:u tsc");

	/* A tick may fall into one try, but a system call would into all. */
	CHECK(region != NULL);
	for (int try = 0; try < 10; try++) {
		move_to_cpu(try % 2);
		perfctr_region_reset(region);
		perfctr_region_start(region);
		execute(1000);
		perfctr_region_stop(region);
		CHECK(perfctr_region_count(region, 1) > 1000);
		CHECK(perfctr_region_count(region, 2) > 1000);
		if (try >= 2 && !perfctr_region_count(region, 0))
			return;
	}
	errx(1, "reading entered the kernel");
}

static void own_thread(void)
{
	struct vperfctr_control control = one_counter, back;
	struct vperfctr *self;
	struct perfctr_sum_ctrs sum;

	CHECK(!vperfctr_open_mode(0));
	self = vperfctr_open();
	CHECK(self && !vperfctr_is_running(self));
	CHECK(!vperfctr_control(self, &control) && vperfctr_is_running(self));
	execute(WORK);
	NEAR(vperfctr_read_pmc(self, 0), WORK);
	CHECK(vperfctr_read_tsc(self) >= WORK);
	FAILS(vperfctr_iresume(self), EPERM);

	/* The state belongs to the thread, not to the handle. */
	vperfctr_close(self);
	execute(WORK);
	CHECK(!vperfctr_open() && errno == EEXIST);
	self = vperfctr_open_mode(0);
	CHECK(self && !vperfctr_read_state(self, &sum, &back));
	NEAR(sum.pmc[0], 2 * WORK);
	CHECK(back.cpu_control.tsc_on && back.cpu_control.nractrs == 1);
	CHECK(back.cpu_control.evntsel[0] == USER_INSTRUCTIONS);

	CHECK(!vperfctr_stop(self) && !vperfctr_is_running(self));
	execute(WORK);
	control.preserve = 1;
	CHECK(!vperfctr_control(self, &control));
	execute(WORK);
	CHECK(!vperfctr_read_ctrs(self, &sum));
	NEAR(sum.pmc[0], 3 * WORK);

	CHECK(!vperfctr_control(self, &one_counter));
	execute(WORK);
	CHECK(!vperfctr_read_ctrs(self, &sum) && sum.tsc >= 4 * WORK);
	NEAR(sum.pmc[0], WORK);

	control.cpu_control.evntsel[0] = 0x4000c0;
	FAILS(vperfctr_control(self, &control), EINVAL);
	CHECK(!vperfctr_is_running(self));
	control.cpu_control.evntsel[0] = USER_INSTRUCTIONS | 1 << 21;
	FAILS(vperfctr_control(self, &control), EPERM);

	CHECK(!vperfctr_unlink(self) && !vperfctr_unlink(self));
	FAILS(vperfctr_control(self, &one_counter), ESRCH);
	NEAR(vperfctr_read_pmc(self, 0), WORK);
	CHECK(vperfctr_open() != NULL);
}

static struct vperfctr *interrupted;
static volatile int nr_overflows, nr_wrong;

static void on_overflow(int number, siginfo_t *info, void *context)
{
	unsigned long long before = vperfctr_read_pmc(interrupted, 0);

	(void)number;
	(void)context;
	execute(WORK / 20);
	nr_overflows++;
	if (info->si_code != SI_PMC_OVF || info->si_pmc_ovf_mask != 2 ||
	    vperfctr_read_pmc(interrupted, 0) != before ||
	    vperfctr_iresume(interrupted))
		nr_wrong++;
}

static void overflow(void)
{
	const struct sigaction action = { .sa_sigaction = on_overflow,
					  .sa_flags = SA_SIGINFO };
	struct vperfctr_control control = one_counter;

	control.si_signo = SIGIO;
	control.cpu_control.nrictrs = 1;
	control.cpu_control.pmc_map[1] = 1;
	control.cpu_control.evntsel[1] = USER_INSTRUCTIONS | INTERRUPT;
	control.cpu_control.ireset[1] = -(int)PERIOD;

	sigaction(SIGIO, &action, NULL);
	interrupted = vperfctr_open();
	CHECK(interrupted && !vperfctr_control(interrupted, &control));
	for (int i = 0; i < 15; i++) {
		move_to_cpu(i % 2);
		execute(PERIOD * 7 / 10);
	}
	CHECK(!vperfctr_stop(interrupted));
	CHECK(nr_overflows == 10 && !nr_wrong);
	NEAR(vperfctr_read_pmc(interrupted, 0), 10.5 * PERIOD);
	NEAR(vperfctr_read_pmc(interrupted, 1), 10.5 * PERIOD);
}

static void note_mask(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	nr_overflows++;
	nr_wrong += info->si_pmc_ovf_mask != 1;
}

/* Some of these periods end just as the thread gives way to the idle task. */
static void overflow_asleep(void)
{
	const struct sigaction action = { .sa_sigaction = note_mask,
					  .sa_flags = SA_SIGINFO };
	struct vperfctr_control control = {
		.si_signo = SIGIO,
		.cpu_control = { .tsc_on = 1,
				 .nrictrs = 1,
				 .evntsel = { KERNEL_INSTRUCTIONS |
					      INTERRUPT } },
	};
	struct vperfctr *self = vperfctr_open();

	sigaction(SIGIO, &action, NULL);
	for (int i = 0; i < 200; i++) {
		control.cpu_control.ireset[0] = -(50000 + 100 * i);
		CHECK(self && !vperfctr_control(self, &control));
		for (int naps = 0; nr_overflows == i; naps++) {
			CHECK(naps < 1000);
			usleep(100);
		}
	}
	CHECK(nr_overflows == 200 && !nr_wrong);
}

static void other_thread(unsigned int flags, unsigned long wanted)
{
	struct vperfctr_control control = one_counter;
	struct perfctr_sum_ctrs sum;
	struct rvperfctr *remote;
	pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		execute(5 * WORK);
		_exit(execlp("counted", "counted", "loop", "100", NULL));
	}
	waitpid(child, NULL, WUNTRACED);
	remote = rvperfctr_open(child);
	control.flags = flags;
	CHECK(remote && rvperfctr_pid(remote) == child);
	CHECK(!rvperfctr_control(remote, &control));
	kill(child, SIGCONT);
	expect_success(child);

	CHECK(!rvperfctr_read_ctrs(remote, &sum));
	NEAR(sum.pmc[0], wanted);
	FAILS(rvperfctr_control(remote, &control), ESRCH);
	rvperfctr_close(remote);
}

static void remote(void)
{
	other_thread(0, 10 * WORK);
	other_thread(VPERFCTR_CONTROL_CLOEXEC, 5 * WORK);
}

static void global(void)
{
	struct gperfctr_cpu_control control = {
		.cpu_control = one_counter.cpu_control
	};
	struct gperfctr *cpus = gperfctr_open();
	struct gperfctr_cpu_state state = {};

	CHECK(cpus && gperfctr_control(cpus, &control) == 1);
	control.cpu = 1;
	control.cpu_control.evntsel[0] = 0x4300c0;
	CHECK(gperfctr_control(cpus, &control) == 2);
	FAILS(gperfctr_start(cpus, 9999), EINVAL);
	CHECK(gperfctr_start(cpus, 0) == 2);
	FAILS(gperfctr_control(cpus, &control), EBUSY);

	move_to_cpu(0);
	execute(5 * WORK);
	move_to_cpu(1);
	execute(10 * WORK);
	CHECK(!gperfctr_read(cpus, &state) && state.sum.tsc >= 15 * WORK);
	NEAR(state.sum.pmc[0], 5 * WORK);
	CHECK(!gperfctr_stop(cpus));
	state.cpu = 1;
	CHECK(!gperfctr_read(cpus, &state) && !state.cpu_control.nractrs);
	CHECK(state.sum.pmc[0] > 10 * WORK && state.sum.pmc[0] < 12 * WORK);
	state.cpu = 2;
	FAILS(gperfctr_read(cpus, &state), EINVAL);
	gperfctr_close(cpus);
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "regions", regions },
	{ "no_system_call", no_system_call },
	{ "own_thread", own_thread },
	{ "overflow", overflow },
	{ "remote", remote },
	{ "global", global },
	{ "overflow_asleep", overflow_asleep },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases);
	     i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "usage: perfctr_calls CASE");
}
