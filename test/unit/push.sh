# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl push, from known samples to a mock that keeps Pyroscope's rules.
# timeout: 300

. "$SRC/test/unit/support/views.sh"
. "$SRC/test/unit/support/fleet.sh"

start() {
	need fake-fleet mock-pyroscope
	start_mock "$@"
}

# has_lines COUNT REGEX FILE: at least so many
has_lines() {
	[ -e "$3" ] && [ "$(grep -c "$2" "$3")" -ge "$1" ]
}

start_push() {
	nr_pushes=$((${nr_pushes:-0} + 1)) push_options=$*
	TAKEN=$PWD/taken fake-fleet push --to "${scheme:-http}://127.0.0.1:$port" \
		--spool spool --interval 1 "$@" 2>>log &
	push=$!
	wait_for has_lines $nr_pushes 'recording, to push' log
	wait_for test -s taken
}

# fault NAME [COUNT]: lasts until so many requests have met it
fault() {
	echo "$1" >mock/fault
	wait_for has_lines "${2:-1}" "^$1" mock/requests
}

# Stops it once it has caught up.  On a slow host, the last profiles need a next run.
finish() {
	: >mock/fault
	touch mock/profiles
	wait_for has_lines $(($(wc -l <mock/profiles) + 1)) . mock/profiles
	wait_for spool_is_empty
	stop "$push"
	! spool_is_empty || return 0
	# shellcheck disable=SC2086 # a list of options
	SHAPE=none start_push $push_options
	wait_for spool_is_empty
	stop "$push"
}

assert_each_sample_stored_once() {
	[ ! -e mock/refusals ] || fail "refused: $(cat mock/refusals)"
	sort taken >wanted
	sort mock/stacks | cmp - wanted
	assert_eq sent "$(count_of sent)" "$(sum taken)"
	assert_eq "profiles of one series and time" \
		"$(cut -d ' ' -f 1-3 mock/profiles | sort | uniq -d)" ''
}

test_profiles_are_labelled_and_follow_without_a_gap() {
	start
	start_push --tenant team --label host=web-1
	wait_for grep -qs round3 mock/stacks
	sender=$(children "$push")
	assert_unprivileged "${sender%% *}"
	finish
	assert_each_sample_stored_once
	assert_no_grep idle mock/stacks
	assert_grep '^container\{host=web-1,container=0123456789ab\} cpu:nanoseconds ' \
		mock/profiles
	assert_grep ' 200 team$' mock/requests
	awk '/^nginx/ { if (end && ($3 - end) ^ 2 > 9) print; end = $3 + $4 }' \
		mock/profiles >gaps
	assert_no_grep . gaps
}

test_large_and_hostile_profiles_keep_within_the_limits() {
	start
	for SHAPE in wide long hostile; do
		export SHAPE
		rm -rf taken spool mock/stacks mock/profiles
		start_push
		finish
		assert_each_sample_stored_once
	done
	assert_eq lost "$(count_of lost_in_recording)" 3
}

test_a_session_that_has_met_many_images_is_replaced() {
	start
	SHAPE=churn start_push
	wait_for has_lines 3 'a session is open' log
	finish
	assert_each_sample_stored_once
}

test_nothing_is_lost_or_doubled_through_faults() {
	start
	start_push --timeout 3
	fault 429
	fault 503
	fault slow
	fault crash-before
	fault '' 12
	fault stall 2
	fault '' 20
	wait_for spool_is_empty
	finish
	assert_each_sample_stored_once
	assert_grep 'will try again: status 429' log
	assert_grep 'takes profiles again' log
}

test_spool_outlasts_restarts_of_both_sides() {
	start
	stop "$mock" || :
	start_push
	wait_for grep -q round2 taken
	stop "$push"
	assert_grep "0 sent, 0 lost or dropped, $(sum taken) waiting" log
	start_push
	wait_for grep -q 'will try again' log
	assert_fails 'another .* is using the spool' \
		fake-fleet push --to "http://127.0.0.1:$port" --spool spool
	start_mock -port "$port"
	wait_for spool_is_empty
	finish
	assert_each_sample_stored_once
}

# No client can know.  Pyroscope keeps one profile of a series and a time.
test_unanswered_profile_is_sent_again_unchanged() {
	start
	echo crash-after >mock/fault
	start_push
	fault crash-after
	finish
	assert_eq "in doubt" "$(count_of sent_in_doubt)" 2
	assert_eq "the same again" "$(sort mock/profiles | uniq -d | wc -l)" 1
	sort taken >wanted
	sort -u mock/stacks | cmp - wanted
}

test_what_is_dropped_is_counted() {
	start
	echo 422 >mock/fault
	start_push --max-age 2
	fault 422 3
	fault 503
	wait_for grep -q max-age log
	finish
	assert_grep 'refused a profile.*status 422: .*told to fail' log
	assert_between refused "$(count_of dropped_refused)" 6 10000
	assert_eq sent "$(count_of sent)" "$(sum mock/stacks)"
	assert_eq "all fates" "$(sum spool/queue/counts)" "$(sum taken)"
}

test_spool_is_bounded_and_survives_a_torn_file() {
	start
	echo 503 >mock/fault
	start_push
	stop "$push"
	file=$(find spool/queue -name '*-*' | sort | head -n 1)
	for serial in $(seq 100 499); do
		cp "$file" "spool/queue/000000000$serial-1"
	done
	truncate -s 50 spool/queue/000000000499-1
	start_push --spool-size 1
	wait_for grep -q 'spool is full' log
	wait_for grep -q round3 taken
	assert_between files "$(find spool/queue -name '*-*' | wc -l)" 250 256
	finish
	assert_eq torn "$(count_of dropped_disk_error)" 1
	assert_eq "all fates" "$(sum spool/queue/counts)" $(($(sum taken) + 400))
}

test_credentials_are_sent_and_never_printed() {
	need openssl
	mkdir mock
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock \
		-addext subjectAltName=IP:127.0.0.1 -keyout mock/key.pem -out mock/cert.pem
	start -tls
	scheme=https
	printf '\357\273\277me:s3cret\r\n' >password
	echo s3cret >token
	chmod 600 password token

	start_push --token-file token
	wait_for grep -q 'will try again: .*certificate' log
	stop "$push"
	echo 'Bearer other' >mock/auth
	start_push --token-file token --ca-file mock/cert.pem
	wait_for grep -q 'status 401' log
	echo 'Bearer s3cret' >mock/auth
	fault 429
	stop "$push"
	echo "Basic $(printf me:s3cret | base64)" >mock/auth
	start_push --password-file password --ca-file mock/cert.pem
	fault 429 $(($(grep -c ^429 mock/requests) + 1))
	wait_for sh -c ': >mock/fault; grep -q "profiles again" log'
	finish
	assert_each_sample_stored_once
	assert_fails 'use --password-file' fake-fleet push --to "http://me:s3cret@127.0.0.1:$port"
	cat .stderr log spool/queue/* >printed
	assert_no_grep "s3cret|$(printf me:s3cret | base64)" printed
}

test_bad_options_are_refused() {
	start
	set -- fake-fleet push --spool spool --to "http://127.0.0.1:$port"
	assert_fails 'name the server' fake-fleet push
	assert_fails 'takes a URL' "$@" --to file:///absent
	assert_fails 'none of' "$@" --label a=b,c
	assert_fails 'KEY=VALUE' "$@" --label container=a
	assert_fails 'not the path of a cgroup' "$@" -G /a/../b
	assert_fails 'no such source' "$@" --source absent
	printf 'a\nb\n' >two
	assert_fails 'must hold one line' "$@" --token-file two
	chmod 777 spool
	assert_fails 'other users can write it' "$@"
}

test_opctl_says_what_to_install() {
	mkdir bin
	cp "$BUILD/bin/opctl" bin
	assert_fails 'install the package nmiprof-fleet' bin/opctl push --help
	ldd bin/opctl >libraries
	assert_no_grep 'curl|microhttpd' libraries
}
