// SPDX-License-Identifier: GPL-2.0
/*
 * Code that comes and goes while it is recorded.
 *
 *	comings burn MS			nothing special
 *	comings loop TURNS		about 100 instructions a turn
 *	comings fork COUNT MS		processes, one after another
 *	comings exec COUNT COMMAND...	the same, of another program
 *	comings threads COUNT MS	threads, likewise, after SIGUSR1
 *	comings orphan MS		a process whose parent has exited
 *	comings plugins COUNT A.so B.so	the two in turn, at one address
 *	comings remap MS		while another thread maps and unmaps
 *	comings jit MS			generated code, with a perf map
 *	comings calls MS		system calls
 *	comings clock MS		calls into the vDSO
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "copied.h"

#define TURNS 20000
#define MAPPED_SIZE (64 << 10)

DEFINE_BURNER(burn_briefly);

static void burn_for(long ms)
{
	long end = cpu_ms() + ms;

	while (cpu_ms() < end)
		burn_briefly(TURNS);
}

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

static void run_processes(long count, char **argv, int exec)
{
	while (count--) {
		pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid && exec && execvp(argv[0], argv))
			err(1, "%s", argv[0]);
		if (!pid) {
			burn_for(number(argv[0]));
			_exit(0);
		}
		waitpid(pid, NULL, 0);
	}
}

static void *burn_in_thread(void *ms)
{
	burn_for(number(ms));
	return NULL;
}

static void run_threads(long count, char *ms)
{
	pthread_t thread;
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	puts("ready");
	fflush(stdout);
	sigwaitinfo(&go, NULL);
	while (count--) {
		if (pthread_create(&thread, NULL, burn_in_thread, ms))
			errx(1, "pthread_create");
		pthread_join(thread, NULL);
	}
}

/* Returns when the orphan has closed the pipe. */
static void run_orphan(long ms)
{
	int ends[2];
	char byte;

	if (pipe(ends))
		err(1, "pipe");
	if (!fork()) {
		pid_t parent = getpid();

		if (fork())
			_exit(0);
		while (getppid() == parent)
			usleep(1000);
		burn_for(ms);
		_exit(0);
	}
	close(ends[1]);
	if (read(ends[0], &byte, 1))
		err(1, "read");
}

static void run_plugins(long count, char **paths)
{
	void *first = NULL;

	for (long i = 0; i < 2 * count; i++) {
		void *plugin = dlopen(paths[i % 2], RTLD_NOW);
		void (*run)(void) = plugin ? dlsym(plugin, "plugin_run") : NULL;

		if (!run)
			errx(1, "%s", dlerror());
		first = first ?: (void *)run;
		if ((void *)run != first)
			errx(1, "the plugins are not at one address");
		run();
		dlclose(plugin);
	}
}

static void *remap_forever(void *unused)
{
	(void)unused;
	for (;;) {
		char *memory = mmap(NULL, MAPPED_SIZE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (memory == MAP_FAILED)
			err(1, "mmap");
		*memory = 1;
		munmap(memory, MAPPED_SIZE);
	}
}

static void run_remap(long ms)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, remap_forever, NULL))
		errx(1, "pthread_create");
	burn_for(ms);
}

static void run_jit(long ms)
{
	size_t size = __stop_copied - __start_copied;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "we");
	if (code == MAP_FAILED || !map)
		err(1, "%s", path);
	memcpy(code, __start_copied, size);
	__builtin___clear_cache(code, code + size);
	fprintf(map, "%lx %zx Generated::loop\n", (unsigned long)code, size);
	fclose(map);
	while (cpu_ms() < ms)
		((void (*)(unsigned long))code)(TURNS);
}

static KEEP_APART void call_the_kernel(void)
{
	char bytes[1 << 14];

	if (getrandom(bytes, sizeof(bytes), GRND_INSECURE) < 0)
		err(1, "getrandom");
}

static KEEP_APART void run_calls(long ms)
{
	while (cpu_ms() < ms)
		call_the_kernel();
}

static void run_clock(long ms)
{
	struct timespec now;

	while (cpu_ms() < ms)
		for (int i = 0; i < TURNS; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* The emulator counts these, but takes no time over them. */
static KEEP_APART void run_loop(long turns)
{
	while (turns--)
		asm volatile(".rept 98; nop; .endr");
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[1] : "";

	if (!strcmp(mode, "burn"))
		burn_for(number(argv[2]));
	else if (!strcmp(mode, "loop"))
		run_loop(number(argv[2]));
	else if (!strcmp(mode, "orphan"))
		run_orphan(number(argv[2]));
	else if (!strcmp(mode, "remap"))
		run_remap(number(argv[2]));
	else if (!strcmp(mode, "jit"))
		run_jit(number(argv[2]));
	else if (!strcmp(mode, "calls"))
		run_calls(number(argv[2]));
	else if (!strcmp(mode, "clock"))
		run_clock(number(argv[2]));
	else if (argc > 3 && (!strcmp(mode, "fork") || !strcmp(mode, "exec")))
		run_processes(number(argv[2]), &argv[3], *mode == 'e');
	else if (argc == 4 && !strcmp(mode, "threads"))
		run_threads(number(argv[2]), argv[3]);
	else if (argc == 5 && !strcmp(mode, "plugins"))
		run_plugins(number(argv[2]), &argv[3]);
	else
		errx(2, "bad usage");
	return 0;
}
