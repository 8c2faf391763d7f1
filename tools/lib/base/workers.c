// SPDX-License-Identifier: GPL-2.0
/* Queues jobs, and shares the workers out among them. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/priority.h"
#include "lib/base/util.h"
#include "lib/base/workers.h"

#define NEVER INT64_MAX
#define UNKNOWN_USER ((uid_t)-1)

/* Who can make a job slow.  It is looked up only once some job is. */
struct origin {
	bool known;
	long mount; /* for a job with no file, the negated process */
	uid_t user;
};

struct queued_job {
	TAILQ_ENTRY(queued_job) link;
	struct job job;
	struct origin origin;
	int64_t expires_ms; /* if it has not been started */
	struct worker_request request;
	char input[];
};

TAILQ_HEAD(job_queue, queued_job);

struct worker {
	pid_t pid; /* 0 if the slot is free */
	/* Keeping the read end of the requests spares us SIGPIPE. */
	int requests[2], replies;
	bool awaits_room;

	struct queued_job *job;
	/* It was killed and has not gone, so it still counts against @origin. */
	bool stuck;
	struct origin origin;
	int64_t started_ms;

	size_t sent, received;
	struct worker_reply reply;
	char *result;
};

struct workers {
	struct worker slots[WORKERS_MAX];
	struct job_queue queue;
	unsigned int nr_jobs, nr_files;
	int epoll, timer;
	int64_t timer_ms;
	/* Killed, and perhaps not yet reaped. */
	pid_t *dead;
	size_t nr_dead;
};

static void watch(struct workers *workers, int operation, int fd,
		  uint32_t events)
{
	struct epoll_event event = { .events = events, .data.fd = fd };

	if (epoll_ctl(workers->epoll, operation, fd, &event))
		die_errno("cannot poll a helper process");
}

/* Not by fstat(), which would ask the filesystem. */
static long mount_of(int fd)
{
	char *path = xasprintf("/proc/self/fdinfo/%d", fd);
	FILE *info = fopen(path, "re");
	char line[128];
	long mount = 0;

	free(path);
	if (!info)
		return 0;
	while (fgets(line, sizeof(line), info))
		if (!strncmp(line, "mnt_id:", 7))
			mount = strtol(line + 7, NULL, 10);
	fclose(info);
	return mount;
}

static const struct origin *origin_of(struct queued_job *queued)
{
	const struct job *job = &queued->job;
	struct stat status;
	char path[32];

	if (queued->origin.known)
		return &queued->origin;
	snprintf(path, sizeof(path), "/proc/%d", job->pid);
	queued->origin = (struct origin){
		.known = true,
		.mount = job->file >= 0 ? mount_of(job->file) : -job->pid,
		.user = stat(path, &status) ? UNKNOWN_USER : status.st_uid,
	};
	return &queued->origin;
}

static bool has_had_its_share(struct workers *workers, struct queued_job *job)
{
	unsigned int of_mount = 0, of_user = 0;

	for (int i = 0; i < WORKERS_MAX; i++) {
		struct worker *worker = &workers->slots[i];
		const struct origin *busy, *own;

		if (!worker->job && !worker->stuck)
			continue;
		busy = worker->job ? origin_of(worker->job) : &worker->origin;
		own = origin_of(job);
		of_mount += busy->mount == own->mount;
		of_user += busy->user == own->user && own->user &&
			   own->user != geteuid();
	}
	return of_mount >= WORKERS_PER_MOUNT || of_user >= WORKERS_PER_USER;
}

static void free_job(struct queued_job *queued)
{
	if (queued->job.file >= 0)
		close(queued->job.file);
	free(queued);
}

static void finish(struct workers *workers, struct queued_job *queued,
		   char *result, size_t size, const char *error)
{
	struct job job = queued->job;

	free_job(queued);
	workers->nr_jobs--;
	workers->nr_files -= job.file >= 0;
	job.done(result, size, error, job.arg);
}

static void fail_job(struct workers *workers, struct worker *worker,
		     const char *error)
{
	struct queued_job *job = worker->job;

	worker->job = NULL;
	if (job)
		finish(workers, job, NULL, 0, error);
}

/* The program may reap its children itself, and free the number for reuse. */
static bool is_reaped(pid_t pid)
{
	return waitpid(pid, NULL, WNOHANG);
}

static void kill_worker(const struct worker *worker)
{
	if (!is_reaped(worker->pid))
		kill(worker->pid, SIGKILL);
}

static void close_worker(struct worker *worker)
{
	kill_worker(worker);
	close(worker->requests[0]);
	close(worker->requests[1]);
	close(worker->replies);
	free(worker->result);
}

static void dismiss(struct workers *workers, struct worker *worker)
{
	/* A child that has yet to exec would keep them in the set. */
	watch(workers, EPOLL_CTL_DEL, worker->replies, 0);
	if (worker->awaits_room)
		watch(workers, EPOLL_CTL_DEL, worker->requests[1], 0);
	close_worker(worker);
	*ARRAY_APPEND(workers->dead, workers->nr_dead) = worker->pid;
	*worker = (struct worker){};
}

static void reap(struct workers *workers)
{
	for (size_t i = workers->nr_dead; i--;)
		if (is_reaped(workers->dead[i]))
			workers->dead[i] = workers->dead[--workers->nr_dead];
}

static bool hire(struct workers *workers, struct worker *worker)
{
	int requests[2], replies[2];
	pid_t pid = -1;

	if (pipe2(requests, O_CLOEXEC))
		return false;
	if (!pipe2(replies, O_CLOEXEC)) {
		pid = worker_start(requests[0], replies[1]);
		close(replies[1]);
		if (pid < 0)
			close(replies[0]);
	}
	if (pid < 0) {
		close(requests[0]);
		close(requests[1]);
		return false;
	}
	*worker = (struct worker){ .pid = pid,
				   .requests = { requests[0], requests[1] },
				   .replies = replies[0] };
	fcntl(requests[1], F_SETFL, O_NONBLOCK);
	fcntl(replies[0], F_SETFL, O_NONBLOCK);
	watch(workers, EPOLL_CTL_ADD, replies[0], EPOLLIN);
	return true;
}

static void send_request(struct workers *workers, struct worker *worker)
{
	const struct queued_job *job = worker->job;
	size_t size = job ? sizeof(job->request) + job->request.size : 0;
	ssize_t sent = 0;

	if (worker->sent < size)
		sent = write(worker->requests[1],
			     (const char *)&job->request + worker->sent,
			     size - worker->sent);
	worker->sent += MAX(sent, 0);
	if (worker->awaits_room == (worker->sent < size))
		return;
	worker->awaits_room = !worker->awaits_room;
	watch(workers, worker->awaits_room ? EPOLL_CTL_ADD : EPOLL_CTL_DEL,
	      worker->requests[1], EPOLLOUT);
}

static void deliver(struct workers *workers, struct worker *worker)
{
	struct queued_job *job = worker->job;
	char *result = worker->result;

	result[worker->reply.size] = '\0';
	worker->job = NULL;
	worker->result = NULL;
	worker->received = 0;
	if (job && !worker->reply.failed) {
		finish(workers, job, result, worker->reply.size, NULL);
		return;
	}
	if (job)
		finish(workers, job, NULL, 0, result);
	free(result);
}

/* False if the worker has gone, or talks nonsense. */
static bool take_reply(struct workers *workers, struct worker *worker)
{
	const size_t header = sizeof(worker->reply);
	ssize_t got;

	while (worker->received < header) {
		got = read(worker->replies,
			   (char *)&worker->reply + worker->received,
			   header - worker->received);
		if (got <= 0)
			return got && errno == EAGAIN;
		worker->received += got;
	}
	if (worker->reply.size > WORKER_RESULT_LIMIT)
		return false;
	if (!worker->result)
		worker->result = xmalloc(worker->reply.size + 1);
	while (worker->received < header + worker->reply.size) {
		size_t have = worker->received - header;

		got = read(worker->replies, worker->result + have,
			   worker->reply.size - have);
		if (got <= 0)
			return got && errno == EAGAIN;
		worker->received += got;
	}
	deliver(workers, worker);
	return true;
}

static int64_t deadline_of(const struct worker *worker)
{
	return worker->started_ms +
	       (worker->job->job.time_limit_ms ?: WORKER_TIME_LIMIT_MS);
}

static void attend(struct workers *workers, struct worker *worker, int64_t now)
{
	if (!take_reply(workers, worker)) {
		struct queued_job *job = worker->job;

		dismiss(workers, worker);
		if (job)
			finish(workers, job, NULL, 0,
			       "reading it crashed, or took too much memory");
		return;
	}
	if (worker->job && now >= deadline_of(worker)) {
		worker->origin = *origin_of(worker->job);
		worker->stuck = true;
		kill_worker(worker);
		fail_job(workers, worker, "reading it took too long");
	}
	send_request(workers, worker);
}

/* When those at work will all be slow; in the past if they are, or are none. */
static int64_t next_turn(const struct workers *workers)
{
	int64_t turn = 0;

	for (int i = 0; i < WORKERS_MAX; i++)
		if (workers->slots[i].job)
			turn = MAX(turn, workers->slots[i].started_ms +
						 WORKER_SLOW_MS);
	return turn;
}

/* The first that is idle, since it has the best cache; or else a free slot. */
static struct worker *find_worker(struct workers *workers)
{
	struct worker *unused = NULL;

	for (int i = 0; i < WORKERS_MAX; i++) {
		struct worker *worker = &workers->slots[i];

		if (worker->pid && !worker->job && !worker->stuck)
			return worker;
		if (!worker->pid && !unused)
			unused = worker;
	}
	return unused;
}

/* Returns a job for which no process could be had, or NULL. */
static struct queued_job *start_next(struct workers *workers, int64_t now)
{
	struct worker *worker = find_worker(workers);
	struct queued_job *job;

	if (!worker || now < next_turn(workers))
		return NULL;
	job = TAILQ_FIRST(&workers->queue);
	while (job && has_had_its_share(workers, job))
		job = TAILQ_NEXT(job, link);
	if (!job)
		return NULL;
	if (!worker->pid && !hire(workers, worker))
		return job;
	TAILQ_REMOVE(&workers->queue, job, link);
	worker->job = job;
	worker->started_ms = now;
	worker->sent = 0;
	priority_lend(worker->pid);
	send_request(workers, worker);
	return NULL;
}

/* An early alarm does no harm, so one that is set is only brought forward. */
static void wake_by(struct workers *workers, int64_t ms)
{
	const struct itimerspec when = { .it_value = { ms / 1000,
						       ms % 1000 * 1000000 } };

	if (ms >= workers->timer_ms)
		return;
	workers->timer_ms = ms;
	timerfd_settime(workers->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static void set_timer(struct workers *workers, int64_t now)
{
	const struct queued_job *oldest = TAILQ_FIRST(&workers->queue);

	if (oldest)
		wake_by(workers, oldest->expires_ms);
	if (oldest && next_turn(workers) > now)
		wake_by(workers, next_turn(workers));
	for (int i = 0; i < WORKERS_MAX; i++)
		if (workers->slots[i].job)
			wake_by(workers, deadline_of(&workers->slots[i]));
}

void workers_pump(struct workers *workers)
{
	int64_t now = now_ms();
	struct queued_job *job;
	uint64_t ticks;

	if (now >= workers->timer_ms &&
	    read(workers->timer, &ticks, sizeof(ticks)) > 0)
		workers->timer_ms = NEVER;
	for (int i = 0; i < WORKERS_MAX; i++)
		if (workers->slots[i].pid)
			attend(workers, &workers->slots[i], now);
	reap(workers);
	while ((job = TAILQ_FIRST(&workers->queue)) && now >= job->expires_ms) {
		TAILQ_REMOVE(&workers->queue, job, link);
		finish(workers, job, NULL, 0,
		       "reading other files there took too long");
	}
	job = start_next(workers, now);
	if (job) {
		TAILQ_REMOVE(&workers->queue, job, link);
		finish(workers, job, NULL, 0,
		       "no process could be started to read it");
		wake_by(workers, now);
	}
	set_timer(workers, now);
}

void workers_submit(struct workers *workers, const struct job *job)
{
	struct queued_job *queued =
		xcalloc(1, sizeof(*queued) + job->input_size);
	int64_t now = now_ms();

	queued->job = *job;
	queued->expires_ms = now + WORKER_TIME_LIMIT_MS;
	queued->request =
		(struct worker_request){ job->run, job->file, job->input_size };
	if (job->input_size)
		memcpy(queued->input, job->input, job->input_size);
	TAILQ_INSERT_TAIL(&workers->queue, queued, link);
	workers->nr_jobs++;
	workers->nr_files += job->file >= 0;
	if (start_next(workers, now))
		wake_by(workers, now);
	set_timer(workers, now);
}

bool workers_can_take_file(const struct workers *workers)
{
	return workers->nr_files < WORKERS_FILES;
}

bool workers_wait(struct workers *workers, int64_t deadline_ms)
{
	struct pollfd ready = { workers->epoll, POLLIN, 0 };
	int64_t left = deadline_ms - now_ms();

	if (!workers->nr_jobs || left <= 0)
		return false;
	poll(&ready, 1, MIN(left, WORKER_TIME_LIMIT_MS));
	workers_pump(workers);
	return true;
}

int workers_fd(const struct workers *workers)
{
	return workers->epoll;
}

struct workers *workers_new(void)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));

	TAILQ_INIT(&workers->queue);
	workers->timer_ms = NEVER;
	workers->epoll = epoll_create1(EPOLL_CLOEXEC);
	workers->timer =
		timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (workers->epoll < 0 || workers->timer < 0)
		die_errno("cannot prepare for helper processes");
	watch(workers, EPOLL_CTL_ADD, workers->timer, EPOLLIN);
	return workers;
}

void workers_free(struct workers *workers)
{
	struct queued_job *job, *next;

	if (!workers)
		return;
	for (int i = 0; i < WORKERS_MAX; i++) {
		struct worker *worker = &workers->slots[i];

		if (worker->pid)
			close_worker(worker);
		if (worker->job)
			free_job(worker->job);
	}
	for (job = TAILQ_FIRST(&workers->queue); job; job = next) {
		next = TAILQ_NEXT(job, link);
		free_job(job);
	}
	close(workers->timer);
	close(workers->epoll);
	free(workers->dead);
	free(workers);
}
