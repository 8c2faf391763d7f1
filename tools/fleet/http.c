// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <limits.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <unistd.h>

#include "fleet/http.h"
#include "fleet/parcel.h"
#include "fleet/scrape.h"
#include "lib/base/clock.h"
#include "lib/base/util.h"

#define PROFILE_PATH "/debug/pprof/profile"
#define WALL_PATH "/debug/pprof/wall"
#define DEFAULT_SECONDS 30
/* For a recorder to start and to name what it took. */
#define GRACE_SECONDS 60
#define MAX_CONNECTIONS 64U
#define IDLE_SECONDS 20U
#define MESSAGES_SIZE 2048

static atomic_uint nr_requests;

/* Takes @response over. */
static enum MHD_Result respond(struct MHD_Connection *connection,
			       unsigned int status, const char *type,
			       struct MHD_Response *response)
{
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, "Content-Type", type);
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	/* Only with this does "go tool pprof" show the text of an error. */
	MHD_add_response_header(response, "X-Go-Pprof", "1");
	if (status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, "WWW-Authenticate",
					"Basic realm=\"nmiprof\"");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", "GET");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection,
			      unsigned int status, const char *why)
{
	char *line = xasprintf("%s\n", why);

	return respond(connection, status, "text/plain; charset=utf-8",
		       MHD_create_response_from_buffer(strlen(line), line,
						       MHD_RESPMEM_MUST_FREE));
}

/* Takes as long whichever byte differs. */
static bool is_token(const char *given, const char *token)
{
	size_t length = strlen(token), differs = strlen(given) ^ length;

	for (size_t i = 0; given[i]; i++)
		differs |= (unsigned char)(given[i] ^ token[i % length]);
	return !differs;
}

/* "go tool pprof" can send no bearer token, but it can send a password. */
static bool has_token(struct MHD_Connection *connection, const char *token)
{
	const char *header = MHD_lookup_connection_value(
		connection, MHD_HEADER_KIND, "Authorization");
	char *password = NULL;
	bool right;

	if (header && !strncasecmp(header, "Bearer ", strlen("Bearer ")))
		return is_token(header + strlen("Bearer "), token);
	MHD_free(MHD_basic_auth_get_username_password(connection, &password));
	right = password && is_token(password, token);
	MHD_free(password);
	return right;
}

/* A web page could point a name of its own at loopback, and read the answer. */
static bool names_this_host(struct MHD_Connection *connection)
{
	const char *header = MHD_lookup_connection_value(
		connection, MHD_HEADER_KIND, "Host");
	char ours[HOST_NAME_MAX + 1] = "", *host;
	struct in_addr address;
	bool right;

	if (!header || *header == '[')
		return true;
	host = xstrndup(header, strcspn(header, ":"));
	gethostname(ours, sizeof(ours));
	right = !strcasecmp(host, "localhost") || !strcasecmp(host, ours) ||
		inet_pton(AF_INET, host, &address) == 1;
	free(host);
	return right;
}

static const char *argument(struct MHD_Connection *connection, const char *key)
{
	return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND,
					   key);
}

/* What is no number from @least on becomes one too large for scrape_check(). */
static uint32_t number_argument(struct MHD_Connection *connection,
				const char *key, uint32_t least,
				uint32_t absent)
{
	const char *text = argument(connection, key);
	uint64_t number;

	if (!text)
		return absent;
	if (!parse_u64(text, 10, &number) || number < least ||
	    number > UINT32_MAX)
		return UINT32_MAX;
	return number;
}

/* Waits for the recorder.  Returns false and its @messages if it gave nothing. */
static bool await(int recorder, int client, uint32_t seconds,
		  struct parcel *parcel, char messages[MESSAGES_SIZE])
{
	int64_t deadline = now_ms() + 1000LL * (seconds + GRACE_SECONDS);
	struct pollfd fds[] = { { recorder, POLLIN, 0 },
				{ client, POLLRDHUP, 0 } };
	size_t length = 0;
	int64_t left;
	char byte;

	while ((left = deadline - now_ms()) > 0 && poll(fds, 2, left) > 0 &&
	       !fds[1].revents && read(recorder, &byte, 1) == 1) {
		if (!byte)
			return parcel_read(recorder, parcel);
		if (length < MESSAGES_SIZE - 1)
			messages[length++] = byte;
	}
	return false;
}

static enum MHD_Result record(struct MHD_Connection *connection, int control,
			      const struct scrape *scrape)
{
	int client = MHD_get_connection_info(connection,
					     MHD_CONNECTION_INFO_CONNECTION_FD)
			     ->connect_fd;
	int recorder = scrape_request(control, scrape);
	char messages[MESSAGES_SIZE] = "", *end;
	struct parcel parcel;
	bool done;

	if (recorder < 0)
		return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "cannot start another recorder now");
	done = await(recorder, client, scrape->seconds, &parcel, messages);
	close(recorder);
	fputs(messages, stderr);
	/* Recording was not idleness: this starts the connection's clock anew. */
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  0U);
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  IDLE_SECONDS);
	if (!done) {
		end = strrchr(messages, '\n');
		if (end)
			*end = '\0';
		return refuse(connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
			      *messages ? messages :
					  "the recorder ended with no profile");
	}
	free(parcel.name);
	return respond(connection, MHD_HTTP_OK, "application/octet-stream",
		       MHD_create_response_from_buffer(parcel.size, parcel.data,
						       MHD_RESPMEM_MUST_FREE));
}

static enum MHD_Result answer_profile(const struct http_options *options,
				      struct MHD_Connection *connection,
				      bool wall)
{
	const char *cgroup = argument(connection, "cgroup") ?: "", *problem;
	struct scrape scrape = {
		.seconds = number_argument(connection, "seconds", 1,
					   DEFAULT_SECONDS),
		.hz = number_argument(connection, "hz", 1, 0),
		.wall = number_argument(connection, "wall", 0, wall),
	};
	enum MHD_Result result;

	/* One that is too long loses its NUL, and is refused for that. */
	memcpy(scrape.cgroup, cgroup, strnlen(cgroup, sizeof(scrape.cgroup)));
	problem = scrape_check(&scrape, options->sampling);
	if (problem)
		return refuse(connection, MHD_HTTP_BAD_REQUEST, problem);

	if (atomic_fetch_add(&nr_requests, 1) < options->max_requests)
		result = record(connection, options->control, &scrape);
	else
		result = refuse(
			connection, MHD_HTTP_SERVICE_UNAVAILABLE,
			"as many profiles are being taken as --max-requests allows");
	atomic_fetch_sub(&nr_requests, 1);
	return result;
}

static enum MHD_Result answer(void *arg, struct MHD_Connection *connection,
			      const char *path, const char *method,
			      const char *version __maybe_unused,
			      const char *body __maybe_unused,
			      size_t *body_size __maybe_unused,
			      void **state __maybe_unused)
{
	const struct http_options *options = arg;
	bool wall = !strcmp(path, WALL_PATH);

	if (options->token && !has_token(connection, options->token))
		return refuse(
			connection, MHD_HTTP_UNAUTHORIZED,
			"give the token, as a bearer token or as a password");
	if (!options->token && !names_this_host(connection))
		return refuse(
			connection, MHD_HTTP_FORBIDDEN,
			"with no token set, ask for localhost or an address");
	if (!wall && strcmp(path, PROFILE_PATH) != 0)
		return refuse(connection, MHD_HTTP_NOT_FOUND,
			      "the profiles are " PROFILE_PATH
			      " and " WALL_PATH);
	if (strcmp(method, "GET") != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
			      "use GET");
	return answer_profile(options, connection, wall);
}

void http_serve(const struct http_options *options)
{
	struct MHD_OptionItem settings[] = {
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->certificate },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key },
		{ MHD_OPTION_LISTEN_SOCKET, options->listener, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL },
		/* So that one stranger cannot take them all. */
		{ MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS / 2,
		  NULL },
		{ MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL },
		{ MHD_OPTION_END, 0, NULL },
	};
	unsigned int flags = MHD_USE_THREAD_PER_CONNECTION |
			     MHD_USE_POLL_INTERNAL_THREAD |
			     (options->key ? MHD_USE_TLS : 0);
	struct pollfd other_half = { options->control, POLLRDHUP, 0 };

	if (!MHD_start_daemon(flags, 0, NULL, NULL, answer, (void *)options,
			      MHD_OPTION_ARRAY,
			      settings + (options->key ? 0 : 2),
			      MHD_OPTION_END))
		die("cannot start the server%s",
		    options->key ?
			    "; are the certificate and its key a pair, in PEM?" :
			    "");
	warnx("listening on %s://%s" PROFILE_PATH,
	      options->key ? "https" : "http", options->address);
	while (poll(&other_half, 1, -1) < 0)
		;
}
