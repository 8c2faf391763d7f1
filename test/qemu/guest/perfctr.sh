# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of counting.

M=1000000

# start_counted [as_user] ARGUMENT...: starts "counted", held until go, and sets
# $pid, and $dir to its perfctr directory
start_counted() {
	rm -f ready fifo
	mkfifo -m 666 fifo
	chmod 777 .
	if [ "$1" = as_user ]; then
		shift
		as_user counted -w fifo "$@" &
	else
		counted -w fifo "$@" &
	fi
	pid=$!
	dir=/proc/$pid/perfctr
	wait_for test -e ready
}

# Sets $me to the pid of the case's subshell, which $$ is not.
find_me() {
	# shellcheck disable=SC2034 # for the cases
	read -r me _ </proc/self/stat
}

go() {
	echo >fifo
}

# Runs it to its end, and leaves its final counts in the file "state".
finish_counted() {
	exec 7<"$dir/state"
	go
	wait "$pid"
	cat <&7 >state
	exec 7<&-
}

# count EVENT FILE and coverage EVENT FILE, of a state
count() {
	awk -v event="$1" '$1 == event { print $2; exit }' "$2"
}

coverage() {
	awk -v event="$1" '$1 == event { print $3; exit }' "$2"
}

# tsv_count EVENT FILE, of opctl count --tsv
tsv_count() {
	awk -F '\t' -v event="$1" '$2 == event { print $1; exit }' "$2"
}

# assert_count WHAT GOT WANTED: to within 0.1%
assert_count() {
	assert_near "$1" "$2" "$3" "$(calc "$3 / 1000")"
}

# assert_millions N FILE: so many user-mode instructions, with full coverage
assert_millions() {
	assert_count instructions "$(count instructions:u "$2")" $(($1 * M))
	assert_eq coverage "$(coverage instructions:u "$2")" 100.00
}

# refuses ERRNO-TEXT SENTENCE WORDS DIRECTORY [FILE]
refuses() {
	assert_fails "$1" put "$3" "$4/${5:-control}"
	assert_grep "^error .*$2" "$4/info"
}

watchdog_is_on() {
	[ "$(cat /proc/sys/kernel/nmi_watchdog)" = 1 ]
}

# The table of counted tasks exists exactly while the hooks are in place.
scheduler_is_unhooked() {
	! grep -Eq 'np_tracked_alloc|__vmalloc_array' /proc/vmallocinfo
}
