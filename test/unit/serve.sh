# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl serve, over known samples.
# timeout: 300

. "$SRC/test/unit/support/views.sh"
. "$SRC/test/unit/support/fleet.sh"

start() {
	need fake-fleet mock-pyroscope curl
	TAKEN=$PWD/taken fake-fleet serve --listen 127.0.0.1:0 "$@" 2>serve.log &
	server=$!
	listening
}

# expect STATUS CURL-ARGUMENT...
expect() {
	wanted=$1
	shift
	assert_eq "$*" "$(curl -s -D headers -o body -w '%{http_code}' "$@")" "$wanted"
}

has_children() {
	[ "$(children "$server" | wc -w)" = "$1" ]
}

test_profile_is_what_scrapers_expect() {
	SHAPE=hostile start
	expect 200 "$url?seconds=1"
	assert_grep '^Content-Type: application/octet-stream' headers
	mock-pyroscope check <body | cut -d ' ' -f 2- | sort >got
	cut -d ' ' -f 2- taken | sort | cmp - got

	PPROF_TMPDIR=$PWD go tool pprof -tags -seconds 1 "$url" >tags
	assert_grep 'service: Total' tags
	assert_grep ': 0123456789ab$' tags
	http=$(children "$server")
	assert_unprivileged "${http%% *}"
	stop "$server"
}

test_bad_requests_are_refused() {
	start -G /system.slice
	for query in seconds=0 seconds=601 seconds=x seconds=4294967297 hz=0 hz=1001 wall=2 \
		cgroup=/user.slice cgroup=/system.slice/../user.slice \
		cgroup=/system.slice/a%20pid=1 "cgroup=/system.slice/$(printf %02000d 0)"; do
		expect 400 "$url?$query"
	done
	assert_grep '^X-Go-Pprof: 1' headers
	expect 405 -d x "$url"
	expect 404 "${url%/*}/goroutine"
	expect 403 -H 'Host: rebound.example' "$url"
	[ ! -e taken ] || fail "a recorder was started"
}

test_error_of_a_recorder_reaches_pprof() {
	start --source absent
	assert_fails '500 .*no such source' go tool pprof -top -seconds 1 "$url"
	assert_grep 'no such source' serve.log
}

test_requests_at_once_are_limited() {
	start --max-requests 2
	curl -s "$url?seconds=600" &
	first=$!
	curl -s "$url?seconds=600" &
	wait_for has_children 3
	expect 503 "$url?seconds=1"
	expect 404 "${url%/*}/allocs"

	# A client that leaves takes its recorder with it.
	kill "$first"
	wait_for has_children 2
	expect 200 "$url?seconds=1"
	wait_for has_children 2
	others=$(children "$server")
	stop "$server"
	for pid in $others; do
		wait_for sh -c "! grep -qs '^State:.[^Z]' /proc/$pid/status"
	done
}

test_token_and_tls() {
	need openssl
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem
	echo s3cret >token
	start --token-file token --tls-cert cert.pem --tls-key key.pem
	set -- --cacert cert.pem "$url?seconds=1"
	expect 401 "$@"
	for wrong in s3cre s3crets3cret ''; do
		expect 401 -H "Authorization: Bearer $wrong" "$@"
		expect 401 -u "me:$wrong" "$@"
	done
	expect 200 -H 'Authorization: Bearer s3cret' "$@"
	expect 200 -u me:s3cret "$@"
	assert_no_grep s3cret serve.log
}

test_bad_addresses_are_refused() {
	start
	address=${url#http://}
	assert_fails 'Address already in use' fake-fleet serve -l "${address%%/*}"
	assert_fails 'takes ADDRESS:PORT' fake-fleet serve -l 80
}
