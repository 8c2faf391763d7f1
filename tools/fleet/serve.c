// SPDX-License-Identifier: GPL-2.0
/* opctl serve: its options, and the half that starts recorders. */
#include <netdb.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fleet/commands.h"
#include "fleet/http.h"
#include "fleet/options.h"
#include "fleet/parcel.h"
#include "fleet/privilege.h"
#include "fleet/scrape.h"
#include "fleet/summary.h"
#include "lib/analysis/pprof_export.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/client/module.h"

#define DEFAULT_ADDRESS "127.0.0.1:6161"
#define MAX_REQUESTS 8

static const char help[] =
	"Usage: opctl serve [OPTION]...\n"
	"Answer GET /debug/pprof/profile?seconds=N, for Parca, Alloy and pprof.\n"
	"A request may add cgroup=PATH, hz=N and wall=1.\n\n"
	"  -l, --listen ADDR:PORT  listen here (" DEFAULT_ADDRESS ")\n"
	"      --token-file FILE   demand this token; needed beyond loopback\n"
	"      --tls-cert FILE     speak HTTPS, with this certificate\n"
	"      --tls-key FILE      and this key\n"
	"      --max-requests N    profiles at once (4)\n" FLEET_HELP "\n"
	"Example:\n"
	"  opctl serve &\n"
	"  go tool pprof 'localhost:6161/debug/pprof/profile?seconds=10'\n";

struct server {
	struct fleet_options common;
	struct http_options http;
	unsigned int nr_recorders;
	pid_t http_pid;
	int signals;
};

static void parse_options(struct server *server, int argc, char **argv)
{
	enum {
		OPTION_MAX_REQUESTS = 256,
		OPTION_TLS_CERT,
		OPTION_TLS_KEY,
	};
	static const struct option options[] = {
		FLEET_OPTIONS,
		{ "listen", required_argument, NULL, 'l' },
		{ "max-requests", required_argument, NULL,
		  OPTION_MAX_REQUESTS },
		{ "tls-cert", required_argument, NULL, OPTION_TLS_CERT },
		{ "tls-key", required_argument, NULL, OPTION_TLS_KEY },
		{},
	};
	struct http_options *http = &server->http;
	int c;

	while ((c = getopt_long(argc, argv, FLEET_LETTERS "l:", options,
				NULL)) != -1) {
		if (c == 'l')
			http->address = optarg;
		else if (c == OPTION_MAX_REQUESTS)
			http->max_requests = parse_option_number(
				"--max-requests", optarg, 1, MAX_REQUESTS);
		else if (c == OPTION_TLS_CERT)
			http->certificate = read_whole(optarg);
		else if (c == OPTION_TLS_KEY)
			http->key = read_whole(optarg);
		else
			fleet_option(&server->common, c, help);
	}
	if (optind < argc)
		usage_error("unexpected '%s'", escape(argv[optind]));
	if (!http->certificate != !http->key)
		usage_error("give both --tls-cert and --tls-key");
	http->token = server->common.token;
	http->sampling = &server->common.sampling;
}

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
					.ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':');
	struct addrinfo *found;
	int bracket, status;
	char *host;

	if (!colon)
		usage_error("--listen takes ADDRESS:PORT, not '%s'",
			    escape(address));
	parse_option_number("the port", colon + 1, 0, UINT16_MAX);
	bracket = *address == '[' && colon[-1] == ']';
	host = xstrndup(address + bracket, colon - address - bracket - bracket);
	status = getaddrinfo(*host ? host : NULL, colon + 1, &hints, &found);
	if (status)
		die("cannot listen on %s: %s", escape(address),
		    gai_strerror(status));
	free(host);
	return found;
}

static bool is_loopback(const struct addrinfo *address)
{
	const struct sockaddr_in *v4 = (void *)address->ai_addr;
	const struct sockaddr_in6 *v6 = (void *)address->ai_addr;

	if (address->ai_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
	return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* Replaces the address by the one that was bound, whose port is not 0. */
static void open_listener(struct http_options *http)
{
	struct addrinfo *at = resolve(http->address);
	char host[NI_MAXHOST], port[NI_MAXSERV];
	int fd, on = 1;

	if (!is_loopback(at) && !http->token)
		usage_error("%s is not loopback, so give --token-file",
			    escape(http->address));
	fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
		    0);
	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, at->ai_addr, at->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, at->ai_addr, &at->ai_addrlen) ||
	    getnameinfo(at->ai_addr, at->ai_addrlen, host, sizeof(host), port,
			sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		die_errno("cannot listen on %s", escape(http->address));
	http->listener = fd;
	http->address = xasprintf(
		at->ai_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
	freeaddrinfo(at);
}

static void send_profile(int socket, const struct profile *profile)
{
	struct profile summary = {};
	struct pprof_export export = { .profile = &summary,
				       .program = PROFILE_NONE,
				       .cgroup_label = "service" };
	struct pprof_bytes bytes;

	summarize(&summary, profile);
	export.count = summary.nr_samples;
	bytes = pprof_export(&export);
	if (write(socket, "", 1) == 1)
		parcel_write(socket, &(struct parcel){ .name = "",
						       .data = bytes.data,
						       .size = bytes.size });
}

/* A helper that hangs in some process's file may hold the descriptor too. */
static void end_messages(void)
{
	fflush(stderr);
	shutdown(STDERR_FILENO, SHUT_WR);
}

static __attribute__((noreturn)) void run_recorder(const struct server *server,
						   const struct scrape *scrape,
						   int socket)
{
	const struct pollfd stop[] = { { socket, POLLRDHUP, 0 },
				       { server->signals, POLLIN, 0 } };
	struct recorder_options sampling = server->common.sampling;
	struct recorder recorder;

	close(server->http.control);
	dup2(socket, STDERR_FILENO);
	atexit(end_messages);
	sampling.hz = scrape->hz ?: sampling.hz;
	sampling.wall = scrape->wall;
	if (*scrape->cgroup)
		sampling.cgroup = scrape->cgroup;

	recorder_start(&recorder, &sampling);
	if (!recorder_run(&recorder, now_ms() + 1000LL * scrape->seconds, stop))
		exit(EXIT_FAILURE);
	send_profile(socket, recorder_finish(&recorder));
	exit(EXIT_SUCCESS);
}

/* Leaves the other half for join_unprivileged(). */
static void reap_recorders(struct server *server)
{
	siginfo_t child = {};

	while (!waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) &&
	       child.si_pid && child.si_pid != server->http_pid) {
		waitpid(child.si_pid, NULL, 0);
		/* A script that ends in exec may have left us children. */
		server->nr_recorders -= server->nr_recorders > 0;
		child.si_pid = 0;
	}
}

/*
 * The other half keeps the limit, but is not trusted to.  The margin is for
 * recorders that have answered and not yet exited.
 */
static void start_recorder(struct server *server, const struct scrape *scrape)
{
	int ends[2];
	pid_t pid;

	reap_recorders(server);
	if (server->nr_recorders >= 2 * server->http.max_requests + 1 ||
	    scrape_check(scrape, &server->common.sampling) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		scrape_reply(server->http.control, -1);
		return;
	}
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_recorder(server, scrape, ends[1]);
	}
	server->nr_recorders += pid > 0;
	scrape_reply(server->http.control, pid > 0 ? ends[0] : -1);
	close(ends[0]);
	close(ends[1]);
}

static void supervise(struct server *server)
{
	struct pollfd fds[] = { { server->http.control, POLLIN, 0 },
				{ server->signals, POLLIN, 0 } };
	struct scrape scrape;

	for (;;) {
		int ready = poll(fds, 2, server->nr_recorders ? 1000 : -1);

		if (ready <= 0)
			reap_recorders(server);
		else if (!fds[1].revents && scrape_receive(fds[0].fd, &scrape))
			start_recorder(server, &scrape);
		else
			return;
	}
}

int cmd_serve(int argc, char **argv)
{
	static struct server server = {
		.common = FLEET_DEFAULTS,
		.http = { .address = DEFAULT_ADDRESS, .max_requests = 4 },
	};
	struct http_options *http = &server.http;
	struct account account;

	parse_options(&server, argc, argv);
	account = account_find(server.common.user);
	open_listener(http);
	module_load();
	server.http_pid =
		fork_unprivileged(&account, SOCK_SEQPACKET, &http->control);
	if (!server.http_pid) {
		http_serve(http);
		/* Its threads may be at work. */
		_exit(EXIT_SUCCESS);
	}
	close(http->listener);
	server.signals = stop_signals();
	supervise(&server);
	return join_unprivileged(server.http_pid, http->control);
}
