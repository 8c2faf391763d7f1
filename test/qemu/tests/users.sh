# SPDX-License-Identifier: GPL-2.0
# Recording without privilege, under allow_users=1.
# machine: kernel=6.12 smp=2 icount=3
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0
# machine: kernel=6.12 smp=2 parallel slow
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=3 append=nmi_watchdog=0 slow
# files: test/qemu/guest/record.sh
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

allow() {
	insmod /nmiprof.ko profile=off allow_users=1
	chown user .
}

test_refused_unless_allowed() {
	insmod /nmiprof.ko profile=off
	chown user .
	assert_fails allow_users=1 as_user opctl record true
}

test_own_command_with_no_mount() {
	allow
	as_user opctl record -g -F 2000 sh -c 'thirds 400; comings calls 100'
	assert_no_grep oprofilefs /proc/mounts
	report --inclusive
	assert_sampled thirds thirds
	assert_no_grep '\[kernel\]' rows
	rates_hold || return 0
	report --comm thirds --focus main
	assert_near burn_sixty "$(share burn_sixty)" 60 5
}

# The stream itself, as a program of the user's own could read it.
test_nothing_of_the_kernel_or_of_others() {
	allow
	cp "$(which thirds)" secret-name
	./secret-name 100000 &
	as_user sh -c 'while :; do echo >/dev/null; done' &
	wait_for as_user readlink /proc/$!/exe
	as_user capture_stream 500 "pid=$! backtrace_depth=64" >captured
	assert_grep busybox captured
	assert_no_grep 'secret-name|^text |_syscall|filp_' captured
	od -An -v -tx8 -w8 captured | sort -u >words
	assert_no_grep '^ ffff([0-9a-e]|ffff[89a-e])' words

	# The same search finds what root gets.
	capture_stream 500 "pid=$! backtrace_depth=64" >captured
	od -An -v -tx8 -w8 captured >words
	assert_grep '^ ffff([0-9a-e]|ffff[89a-e])' words
}

test_only_what_could_be_traced() {
	allow
	thirds 100000 &
	assert_fails 'not one that you could ptrace' as_user opctl record -p $! true
	assert_fails 'not one that you could ptrace' as_user opctl record -t $! true
	for machine in -a "-u root" "-G /" "-C 0"; do
		# shellcheck disable=SC2086 # an option and its argument
		assert_fails 'without privilege' as_user opctl record $machine true
	done
	assert_fails 'only user mode' as_user opctl record -e cycles:k true

	opctl record -q -a -o /dev/null &
	wait_for are_recording 1
	assert_eq "root's recorder, to a user" "$(as_user cat /proc/nmiprof/recorders)" ""
}

test_target_is_lost_at_a_setuid_exec() {
	allow
	cp "$(which comings)" privileged
	cp "$(which comings)" unreadable
	chmod 4755 privileged
	chmod 711 unreadable
	for program in privileged unreadable; do
		as_user opctl record sh -c "thirds 100; exec ./$program burn 200"
		report --sort comm
		assert_sampled "before the exec" thirds
		assert_eq "in $program" "$(samples $program)" 0
	done
}

test_limits() {
	allow
	assert_fails 'hz must be 4000 at most' as_user opctl record -F 4001 true
	assert_fails 'cpu_buffer_size must be 262144 at most' \
		as_user opctl record --cpu-buffer-size 262145 true
	assert_fails 'buffer_size must be 524288 at most' \
		as_user opctl record --buffer-size 524289 true
	for i in 1 2 3 4; do
		as_user opctl record -q -F 10 -o $i sleep 1000 &
	done
	wait_for are_recording 4
	assert_fails 'you have too many recorders' as_user opctl record true
	opctl record true
}

test_a_short_period_is_held_to_the_rate() {
	[ "$pmu" != none ] || skip "there are no counters"
	allow
	began=$(uptime_now)
	as_user opctl record -e instructions/5000 thirds 300
	most=$(calc "4400 * $(seconds_since "$began")")
	report
	assert_between samples "$(samples)" 1 "$most"
}
