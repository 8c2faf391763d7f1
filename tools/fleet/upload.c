// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <poll.h>

#include "fleet/upload.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "uapi/version.h"

#define RETRY_AFTER_LIMIT 300
#define FIRST_CONTINUE_WAIT_MS 1000L

static bool has_part(CURLU *url, CURLUPart part)
{
	char *text = NULL;

	curl_url_get(url, part, &text, 0);
	curl_free(text);
	return text;
}

/* No message quotes it, as it may hold a password. */
char *upload_url(const char *given)
{
	size_t length = strlen(given);
	CURLU *url = curl_url();

	if ((strncasecmp(given, "http://", strlen("http://")) != 0 &&
	     strncasecmp(given, "https://", strlen("https://")) != 0) ||
	    curl_url_set(url, CURLUPART_URL, given, 0))
		die("--to takes a URL such as http://pyroscope:4040");
	if (has_part(url, CURLUPART_USER) || has_part(url, CURLUPART_PASSWORD))
		die("every user can see a password in the URL; use --password-file");
	if (strpbrk(given, "?#"))
		die("the URL must have no query; add labels with --label");
	curl_url_cleanup(url);

	while (given[length - 1] == '/')
		length--;
	if (length > strlen("https://ingest") &&
	    !strncmp(given + length - strlen("/ingest"), "/ingest",
		     strlen("/ingest")))
		length -= strlen("/ingest");
	return xasprintf("%.*s/ingest", (int)length, given);
}

static size_t keep_reply(char *bytes, size_t one, size_t size, void *arg)
{
	struct upload *upload = arg;
	size_t room = UPLOAD_REPLY_SIZE - strlen(upload->reply);

	upload->reply_cut |= size > room;
	strncat(upload->reply, bytes, size < room ? size : room);
	return one * size;
}

static size_t see_header(char *line, size_t one, size_t size, void *arg)
{
	static const char go_ahead[] = "HTTP/1.1 100";
	struct upload *upload = arg;

	if (size >= strlen(go_ahead) &&
	    !memcmp(line, go_ahead, strlen(go_ahead)))
		upload->go_ahead = CONTINUE_GIVEN;
	return one * size;
}

void upload_init(struct upload *upload, const struct destination *to)
{
	CURL *easy = curl_easy_init();

	*upload = (struct upload){ .to = to,
				   .multi = curl_multi_init(),
				   .easy = easy };
	if (!easy || !upload->multi)
		die("cannot start libcurl");
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "nmiprof/" NMIPROF_VERSION);
	curl_easy_setopt(easy, CURLOPT_HTTP_VERSION,
			 (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)to->timeout);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_reply);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, upload);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, see_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, upload);
	curl_easy_setopt(easy, CURLOPT_USERPWD, to->user_and_password);
	if (to->authorities) {
		struct curl_blob pem = { (void *)to->authorities,
					 strlen(to->authorities),
					 CURL_BLOB_NOCOPY };

		if (curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &pem))
			die("this libcurl cannot take --ca-file");
	}
}

static void add_header(struct upload *upload, const char *start,
		       const char *rest)
{
	char *line = xasprintf("%s%s", start, rest);

	upload->headers = curl_slist_append(upload->headers, line);
	if (!upload->headers)
		die("out of memory");
	free(line);
}

/*
 * A server that has stalled would, on waking, find and store a copy from every
 * attempt.  So one that is known to say "100 Continue" gets no body until it has.
 */
static void set_headers(struct upload *upload)
{
	const struct destination *to = upload->to;

	curl_slist_free_all(upload->headers);
	upload->headers = NULL;
	add_header(upload, "Content-Type: ", "application/octet-stream");
	add_header(upload, "Expect:",
		   upload->go_ahead == CONTINUE_NEVER ? "" : " 100-continue");
	if (to->token)
		add_header(upload, "Authorization: Bearer ", to->token);
	if (to->tenant)
		add_header(upload, "X-Scope-OrgID: ", to->tenant);
	curl_easy_setopt(upload->easy, CURLOPT_HTTPHEADER, upload->headers);
	curl_easy_setopt(upload->easy, CURLOPT_EXPECT_100_TIMEOUT_MS,
			 upload->go_ahead == CONTINUE_GIVEN ?
				 2000L * to->timeout :
				 FIRST_CONTINUE_WAIT_MS);
}

void upload_begin(struct upload *upload, const struct parcel *parcel)
{
	char *name = curl_easy_escape(upload->easy, parcel->name, 0), *url;

	if (!name)
		die("out of memory");
	url = xasprintf("%s?format=pprof&spyName=nmiprof&from=%" PRIu64
			"&name=%s",
			upload->to->url, parcel->time_ns / 1000000000, name);
	curl_easy_setopt(upload->easy, CURLOPT_URL, url);
	curl_easy_setopt(upload->easy, CURLOPT_POSTFIELDSIZE,
			 (long)parcel->size);
	curl_easy_setopt(upload->easy, CURLOPT_POSTFIELDS, parcel->data);
	set_headers(upload);
	curl_free(name);
	free(url);

	upload->size = parcel->size;
	upload->reply[0] = '\0';
	upload->reply_cut = false;
	upload->busy = true;
	if (curl_multi_add_handle(upload->multi, upload->easy))
		die("cannot start a request");
}

/* These speak of the profile.  Others, such as 401, may pass or be mended. */
static bool is_final(long status)
{
	return status == 400 || status == 413 || status == 415 || status == 422;
}

/* Only Pyroscope's own words are shown: a proxy's may quote the request. */
static char *describe(struct upload *upload, long status)
{
	const struct destination *to = upload->to;
	const char *secret = to->token ?: to->user_and_password;
	char *reply = upload->reply;

	if (to->user_and_password)
		secret = strchr(secret, ':') + 1;
	reply[strcspn(reply, "\r\n")] = '\0';
	if ((!is_final(status) && status != 429) || *reply != '{' ||
	    (secret && (upload->reply_cut || strstr(reply, secret) ||
			strstr(reply, "Basic ") || strstr(reply, "Bearer "))))
		return xasprintf("status %ld", status);
	return xasprintf("status %ld: %s", status, escape(reply));
}

static enum verdict judge(struct upload *upload, CURLcode result)
{
	curl_off_t sent = 0, retry_after = 0;
	long status = 0;

	curl_easy_getinfo(upload->easy, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(upload->easy, CURLINFO_SIZE_UPLOAD_T, &sent);
	curl_easy_getinfo(upload->easy, CURLINFO_RETRY_AFTER, &retry_after);
	curl_multi_remove_handle(upload->multi, upload->easy);
	upload->busy = false;
	upload->retry_after = retry_after < 0 ? 0 :
			      retry_after < RETRY_AFTER_LIMIT ?
						retry_after :
						RETRY_AFTER_LIMIT;
	free(upload->why);
	if (status < 200) {
		upload->why = xstrdup(curl_easy_strerror(result));
		return sent >= upload->size ? VERDICT_UNKNOWN : VERDICT_LATER;
	}
	upload->why = describe(upload, status);
	if (status >= 300)
		return is_final(status) ? VERDICT_REFUSED : VERDICT_LATER;
	if (upload->go_ahead == CONTINUE_UNKNOWN)
		upload->go_ahead = CONTINUE_NEVER;
	return VERDICT_TAKEN;
}

enum verdict upload_advance(struct upload *upload)
{
	const CURLMsg *message;
	int count;

	if (curl_multi_perform(upload->multi, &count))
		die("libcurl has failed");
	message = curl_multi_info_read(upload->multi, &count);
	return message ? judge(upload, message->data.result) : VERDICT_PENDING;
}

enum verdict upload_abandon(struct upload *upload)
{
	return upload->busy ? judge(upload, CURLE_OPERATION_TIMEDOUT) :
			      VERDICT_PENDING;
}

bool upload_wait(struct upload *upload, int fd, int timeout_ms)
{
	struct curl_waitfd extra = { fd, CURL_WAIT_POLLIN, 0 };
	struct pollfd check = { fd, POLLIN, 0 };

	if (curl_multi_poll(upload->multi, &extra, fd >= 0, timeout_ms, NULL))
		die("libcurl has failed");
	/* libcurl does not pass a hang-up on. */
	return poll(&check, 1, 0) > 0;
}
