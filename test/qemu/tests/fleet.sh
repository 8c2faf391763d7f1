# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2119,SC2154 # the helpers set variables, to numbers
# opctl serve and opctl push with the module, over the guest's own loopback.
#
# machine: kernel=6.12 icount=4
# machine: kernel=6.1 icount=4 slow
# needs: go-pprof mock-pyroscope
# files: build/libexec test/unit/support/fleet.sh

# shellcheck source=../../unit/support/fleet.sh
. "$SRC/test/unit/support/fleet.sh"

ID=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

start_server() {
	prepare_guest
	opctl serve "$@" 2>serve.log &
	server=$!
	listening
}

# scrape NAME QUERY: leaves pprof's table in the file NAME, and the profile in NAME.pb.gz
scrape() {
	go-pprof -proto -output "$1.pb.gz" "$url?$2"
	go-pprof -top -sample_index=samples -nodefraction=0 "$1.pb.gz" >"$1"
}

# cumulative FUNCTION FILE: its percentage
cumulative() {
	awk -v name="$1" '$6 == name { print $5 + 0 }' "$2"
}

test_pprof_scrapes_the_machine_a_cgroup_and_waits() {
	start_server
	assert_eq address "$url" http://127.0.0.1:6161/debug/pprof/profile
	http=$(children $server)
	assert_unprivileged "${http%% *}"

	in_cgroup system.slice/web.service thirds 1000000 &
	in_cgroup "docker/$ID" comings burn 1000000 &
	in_cgroup system.slice/queue.service sleep 1000 &
	scrape web 'seconds=10&hz=200&cgroup=/system.slice/web.service' &
	first=$!
	scrape wall 'seconds=10&wall=1&cgroup=/system.slice/queue.service' &
	second=$!
	scrape machine seconds=10
	wait $first
	wait $second
	stop $server
	cat serve.log

	head -n 20 web
	assert_grep '^Type: samples' web
	assert_near sixty "$(cumulative burn_sixty web)" 60 10
	assert_near thirty "$(cumulative burn_thirty web)" 30 10
	assert_between "whole stacks" "$(cumulative _start web)" 85 100
	assert_no_grep burn_briefly web

	assert_between "at 19 Hz" "$(sed -n 's/.* of \([0-9]*\) total/\1/p' machine)" 175 205
	assert_grep burn_briefly machine
	go-pprof -tags machine.pb.gz >tags
	assert_grep ': web$' tags
	assert_grep ': 0123456789ab$' tags

	go-pprof -top -unit=s wall.pb.gz >table
	cat table
	assert_near "seconds asleep" "$(sed -n 's/.* of \([0-9.]*\)s total/\1/p' table)" 10 1
	assert_grep '^Type: wall' table
	assert_grep 'nanosleep' table
}

test_only_loopback_goes_without_a_token() {
	prepare_guest
	ip address add 192.0.2.1/32 dev lo
	assert_fails 'not loopback, so give --token-file' opctl serve -l 192.0.2.1:80
	echo s3cret >token
	start_server -l 192.0.2.1:80 --token-file token
	assert_fails 401 go-pprof -top "$url?seconds=1"
	url=http://me:s3cret@${url#http://}
	assert_fails '500 .*cgroup' go-pprof -top "$url?seconds=1&cgroup=/absent"
	scrape machine seconds=1
}

test_server_with_a_child_from_before_its_exec() {
	prepare_guest
	sh -c 'true & exec opctl serve' 2>serve.log &
	listening
	scrape machine seconds=1
}

test_push_has_all_the_time_that_was_spent() {
	prepare_guest
	start_mock
	opctl push --to "http://127.0.0.1:$port" --spool spool --interval 2 -F 200 2>log &
	push=$!
	wait_for grep -q recording log
	sender=$(children $push)
	assert_unprivileged "${sender%% *}"
	in_cgroup system.slice/web.service comings burn 5000 &
	load=$!
	wait_for test -s mock/stacks
	wait_for spool_is_empty
	stop "$mock" || :
	(in_cgroup "docker/$ID" comings fork 100 20)
	wait $load
	start_mock -port "$port"
	wait_for grep -q 'takes profiles again' log
	wait_for spool_is_empty
	stop $push
	cat log spool/queue/counts

	[ ! -e mock/refusals ] || fail "refused: $(cat mock/refusals)"
	assert_eq sent "$(count_of sent)" "$(sum mock/stacks)"
	grep '^web ' mock/stacks >web
	grep '^container,container=0123456789ab ' mock/stacks >container
	grep ' comings;_start;.*;main;.*burn_briefly' web >whole
	assert_near "5 s at 200 Hz" "$(sum web)" 1000 100
	assert_between "the container's 2 s and more" "$(sum container)" 360 1000
	assert_between "whole stacks" "$(sum whole)" 850 1100
}
