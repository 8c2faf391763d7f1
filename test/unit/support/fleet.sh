# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2034 # the variables are for the cases
# For the tests of opctl serve and opctl push, on the host and in a guest.

# Nothing may leave loopback.
export no_proxy='*' NO_PROXY='*'

# start_mock [OPTION]...: its files are in mock/
start_mock() {
	mkdir -p mock
	rm -f mock/port
	(cd mock && exec mock-pyroscope "$@" 2>>log) &
	mock=$!
	wait_for test -s mock/port
	port=$(cat mock/port)
}

stop() {
	kill "$1"
	wait "$1"
}

# listening: sets $url from what the server wrote in serve.log
listening() {
	wait_for grep -qs listening serve.log
	url=$(sed -n 's/.*listening on //p' serve.log)
}

count_of() {
	field "$1" spool/queue/counts
}

spool_is_empty() {
	[ "$(ls spool/queue)" = counts ]
}

# sum FILE: of the numbers that end its lines
sum() {
	awk '{ sum += $NF } END { print sum + 0 }' "$1"
}

# assert_unprivileged PID
assert_unprivileged() {
	assert_no_grep '^(Uid|Gid|Groups):(.*[[:space:]])?0([[:space:]]|$)' "/proc/$1/status"
	assert_no_grep '^Cap(Inh|Prm|Eff|Amb):.*[1-9a-f]0*$' "/proc/$1/status"
	assert_eq no_new_privs "$(field NoNewPrivs: "/proc/$1/status")" 1
}

# children PID, the oldest first
children() {
	xargs <"/proc/$1/task/$1/children"
}

prepare_guest() {
	ip link set lo up
	ln -sfn "$BUILD/libexec" /usr/local/libexec
	export NMIPROF_MODULE=/nmiprof.ko
}

# in_cgroup PATH COMMAND...: in a guest, and in a subshell, which becomes the command
in_cgroup() {
	mkdir -p "/sys/fs/cgroup/$1"
	echo 0 >"/sys/fs/cgroup/$1/cgroup.procs"
	shift
	exec "$@"
}
