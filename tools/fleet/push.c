// SPDX-License-Identifier: GPL-2.0
/* opctl push: its options, and the half that records. */
#include <ctype.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fleet/commands.h"
#include "fleet/options.h"
#include "fleet/sender.h"
#include "fleet/service.h"
#include "fleet/summary.h"
#include "lib/analysis/pprof_export.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/client/module.h"

#define DEFAULT_SPOOL "/var/lib/nmiprof-push"

/* Pyroscope's defaults are 16,000 records, a burst of 2 MiB and 30 labels. */
#define RECORDS_LIMIT 16000
#define SIZE_TARGET (1 << 20)
#define MAX_LABELS 16

static const char help[] =
	"Usage: opctl push --to URL [OPTION]...\n"
	"Record without a gap, and send each service's profile to Pyroscope.\n\n"
	"      --to URL            the server, as in http://pyroscope:4040\n"
	"      --interval SECONDS  the length of a profile (15)\n"
	"      --wall              send wall time, running or waiting, not CPU time\n"
	"      --label KEY=VALUE   add a label, or replace host; may be repeated\n"
	"      --token-file FILE   send this bearer token\n"
	"      --password-file FILE  send this USER:PASSWORD\n"
	"      --tenant NAME       send this X-Scope-OrgID\n"
	"      --ca-file FILE      trust these certificates\n"
	"      --timeout SECONDS   wait so long for an answer (60)\n"
	"      --spool DIR         keep profiles here (" DEFAULT_SPOOL ")\n"
	"      --spool-size MIB    at most this much of them (64)\n"
	"      --max-age SECONDS   and for this long (3600)\n" FLEET_HELP "\n"
	"Example:\n"
	"  opctl push --to http://pyroscope:4040 --label region=north\n";

enum {
	OPTION_CA_FILE = 256,
	OPTION_INTERVAL,
	OPTION_LABEL,
	OPTION_MAX_AGE,
	OPTION_PASSWORD_FILE,
	OPTION_SPOOL,
	OPTION_SPOOL_SIZE,
	OPTION_TENANT,
	OPTION_TIMEOUT,
	OPTION_TO,
	OPTION_WALL,
};

static const struct option long_options[] = {
	FLEET_OPTIONS,
	{ "ca-file", required_argument, NULL, OPTION_CA_FILE },
	{ "interval", required_argument, NULL, OPTION_INTERVAL },
	{ "label", required_argument, NULL, OPTION_LABEL },
	{ "max-age", required_argument, NULL, OPTION_MAX_AGE },
	{ "password-file", required_argument, NULL, OPTION_PASSWORD_FILE },
	{ "spool", required_argument, NULL, OPTION_SPOOL },
	{ "spool-size", required_argument, NULL, OPTION_SPOOL_SIZE },
	{ "tenant", required_argument, NULL, OPTION_TENANT },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "to", required_argument, NULL, OPTION_TO },
	{ "wall", no_argument, NULL, OPTION_WALL },
	{},
};

struct pusher {
	struct fleet_options common;
	struct destination to;
	struct spool spool;
	const char *spool_path;
	unsigned int interval, max_age;
	struct info labels[1 + MAX_LABELS]; /* the first is the host */
	size_t nr_labels;
	int sender;
};

static bool is_label_key(const char *key)
{
	static const char *const ours[] = { "container", "state",
					    "service_name" };

	for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
		if (!strcmp(key, ours[i]))
			return false;
	for (const char *c = key; *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_')
			return false;
	return isalpha((unsigned char)*key) && strlen(key) < 100;
}

static void add_label(struct pusher *pusher, const char *text)
{
	char *value = xstrdup(text), *key = strsep(&value, "=");
	size_t at = 0;

	if (!value || !is_label_key(key))
		usage_error(
			"'%s' is not KEY=VALUE with a key of letters, digits and _, other than container, state and service_name",
			escape(text));
	if (!*value || strlen(value) > 255 || strpbrk(value, ",{}=\"") ||
	    strcmp(escape(value), value) != 0)
		usage_error(
			"the value of %s must be 1 to 255 bytes of text, with none of ,{}=\"\\",
			key);
	while (at < pusher->nr_labels &&
	       strcmp(pusher->labels[at].key, key) != 0)
		at++;
	if (at == ARRAY_SIZE(pusher->labels))
		usage_error("give at most %d labels", MAX_LABELS);
	pusher->labels[at] = (struct info){ key, value };
	pusher->nr_labels += at == pusher->nr_labels;
}

static void take_option(struct pusher *pusher, int option)
{
	struct destination *to = &pusher->to;

	switch (option) {
	case OPTION_CA_FILE:
		to->authorities = read_whole(optarg);
		break;
	case OPTION_INTERVAL:
		pusher->interval =
			parse_option_number("--interval", optarg, 1, 600);
		break;
	case OPTION_LABEL:
		add_label(pusher, optarg);
		break;
	case OPTION_MAX_AGE:
		pusher->max_age =
			parse_option_number("--max-age", optarg, 1, INT_MAX);
		break;
	case OPTION_PASSWORD_FILE:
		to->user_and_password = read_secret(optarg);
		if (!strchr(to->user_and_password, ':'))
			die("%s must hold USER:PASSWORD", escape(optarg));
		break;
	case OPTION_SPOOL:
		pusher->spool_path = optarg;
		break;
	case OPTION_SPOOL_SIZE:
		pusher->spool.limit =
			parse_option_number("--spool-size", optarg, 1, 1 << 16)
			<< 20;
		break;
	case OPTION_TENANT:
		if (!*optarg || strcmp(escape(optarg), optarg) != 0)
			usage_error("'%s' is not a tenant", escape(optarg));
		to->tenant = optarg;
		break;
	case OPTION_TIMEOUT:
		to->timeout = parse_option_number("--timeout", optarg, 1, 3600);
		break;
	case OPTION_TO:
		to->url = upload_url(optarg);
		break;
	case OPTION_WALL:
		pusher->common.sampling.wall = true;
		break;
	default:
		fleet_option(&pusher->common, option, help);
	}
}

static void parse_options(struct pusher *pusher, int argc, char **argv)
{
	char host[HOST_NAME_MAX + 1] = "";
	int c;

	gethostname(host, sizeof(host));
	pusher->labels[pusher->nr_labels++] =
		(struct info){ "host", series_word(*host ? host : "unknown") };
	while ((c = getopt_long(argc, argv, FLEET_LETTERS, long_options,
				NULL)) != -1)
		take_option(pusher, c);
	/* It is not quoted, as it may be a URL with a password. */
	if (optind < argc || !pusher->to.url)
		usage_error(
			"name the server with --to URL, and give no operand");
	pusher->to.token = pusher->common.token;
	if (pusher->to.token && pusher->to.user_and_password)
		usage_error("give --token-file or --password-file, not both");
	if (pusher->max_age < 2 * pusher->interval)
		usage_error("--max-age must be at least two intervals");
}

static char *series_name(const struct pusher *pusher,
			 const struct context *series)
{
	char *name;
	size_t size;
	FILE *out = xopen_memstream(&name, &size);

	fputs(series->cgroup, out);
	for (size_t i = 0; i < pusher->nr_labels; i++)
		fprintf(out, "%c%s=%s", i ? ',' : '{', pusher->labels[i].key,
			pusher->labels[i].value);
	if (*series->container)
		fprintf(out, ",container=%s", series->container);
	if (series->state)
		fprintf(out, ",state=%s", state_names[series->state]);
	fputc('}', out);
	xclose_memstream(out);
	return name;
}

/* Sends as many of the samples as fit in a request, and returns how many. */
static uint32_t send_piece(const struct pusher *pusher,
			   const struct profile *summary, uint32_t first,
			   uint32_t count)
{
	const struct sample *samples = &summary->samples[first];
	struct pprof_export export = {
		.profile = summary,
		.first = first,
		.count = count < RECORDS_LIMIT ? count : RECORDS_LIMIT,
		.program = PROFILE_NONE,
		.unlabelled = true,
	};
	struct pprof_bytes bytes = pprof_export(&export);
	struct parcel parcel = { .time_ns = summary->start_ns };

	while (bytes.unpacked_size > SIZE_TARGET && export.count > 1) {
		free(bytes.data);
		export.count /= 2;
		bytes = pprof_export(&export);
	}
	parcel.name = series_name(pusher, &summary->contexts[samples->context]);
	parcel.data = bytes.data;
	parcel.size = bytes.size;
	for (uint32_t i = 0; i < export.count; i++)
		parcel.samples += samples[i].count;
	parcel_write(pusher->sender, &parcel);
	parcel_free(&parcel);
	return export.count;
}

/* If the sender has gone, recorder_run() finds that out. */
static void send_stretch(const struct pusher *pusher,
			 const struct profile *profile)
{
	struct parcel lost = { .name = "", .samples = profile_lost(profile) };
	struct profile summary = {};
	uint32_t end = 0;

	summarize(&summary, profile);
	for (uint32_t first = 0; first < summary.nr_samples;) {
		while (end < summary.nr_samples &&
		       summary.samples[end].context ==
			       summary.samples[first].context)
			end++;
		/* Pyroscope keeps only one profile of a series and a time. */
		for (summary.start_ns = profile->start_ns; first < end;
		     summary.start_ns += 1000000)
			first += send_piece(pusher, &summary, first,
					    end - first);
	}
	profile_free(&summary);
	if (lost.samples)
		parcel_write(pusher->sender, &lost);
}

static void record(const struct pusher *pusher)
{
	const struct pollfd stop[] = { { stop_signals(), POLLIN, 0 },
				       { pusher->sender, POLLRDHUP, 0 } };
	int64_t interval_ms = 1000LL * pusher->interval, until;
	struct recorder recorder;

	recorder_start(&recorder, &pusher->common.sampling);
	warnx("recording, to push every %u s", pusher->interval);
	until = now_ms() + interval_ms;
	while (recorder_run(&recorder, until, stop)) {
		send_stretch(pusher, recorder_cut(&recorder));
		recorder_go_on(&recorder);
		until += interval_ms * (1 + (now_ms() - until) / interval_ms);
	}
	send_stretch(pusher, recorder_finish(&recorder));
}

int cmd_push(int argc, char **argv)
{
	static struct pusher pusher = {
		.common = FLEET_DEFAULTS,
		.to.timeout = 60,
		.spool.limit = 64 << 20,
		.spool_path = DEFAULT_SPOOL,
		.interval = 15,
		.max_age = 3600,
	};
	struct account account;
	pid_t child;

	parse_options(&pusher, argc, argv);
	account = account_find(pusher.common.user);
	module_load();
	spool_open(&pusher.spool, pusher.spool_path, &account);
	child = fork_unprivileged(&account, SOCK_STREAM, &pusher.sender);
	if (!child) {
		sender_run(pusher.sender, &pusher.spool, &pusher.to,
			   pusher.max_age);
		return EXIT_SUCCESS;
	}
	spool_leave(&pusher.spool);
	record(&pusher);
	return join_unprivileged(child, pusher.sender);
}
