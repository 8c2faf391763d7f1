# SPDX-License-Identifier: GPL-2.0
# --pause-watchdog
# machine: kernel=6.12 pmu=intel icount=2
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=2 slow
# machine: kernel=6.12 icount=2 cases=test_nothing_to_pause slow
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

SYSCTL=/proc/sys/kernel/nmi_watchdog
CONTROL=/proc/nmiprof/control

watchdog_is() {
	[ "$(cat $SYSCTL)" = "$1" ]
}

# The sysctl would say 1 even if the watchdog had got no counter.
assert_restored() {
	assert_eq "the sysctl" "$(cat $SYSCTL)" 1
	assert_fails 'NMI watchdog.*--pause-watchdog' opctl record --source pmu true
}

# pause NAME: a recorder in the background, whose number is $!
pause() {
	opctl record --pause-watchdog -a -o "$1" 2>"$1.log" &
	wait_for has_taken $! 1
}

test_a_run_gets_pmu() {
	opctl record true
	opctl report >heading
	assert_grep '^Source: +perf .*--pause-watchdog' heading

	opctl record --pause-watchdog cat $SYSCTL >during 2>warnings
	assert_eq "during the run" "$(cat during)" 0
	assert_no_grep watchdog warnings
	opctl report >heading
	assert_grep '^Source: +pmu' heading
	assert_restored

	opctl count --pause-watchdog --source pmu -r 2 -e instructions true >counts 2>warnings
	assert_grep '[1-9].* instructions' counts
	assert_no_grep watchdog warnings
	assert_restored

	opctl top --pause-watchdog --source pmu -n 1 -d 0.1 >screen
	assert_restored

	assert_fails nonesuch opctl record --pause-watchdog --source nonesuch true
	assert_restored
}

# Its command lives on, and must not have inherited the pause.
test_kill_restores_it() {
	load
	opctl record --pause-watchdog sh -c 'touch started; exec sleep 1000' &
	wait_for test -e started
	assert_eq source "$(recorder $! source)" pmu
	kill -9 $!
	wait_for watchdog_is 1
	assert_restored
}

test_it_waits_for_the_last_user_of_the_counters() {
	load
	pause first
	first=$!
	pause second
	kill $first
	wait $first || :
	assert_grep 'stays paused' first.log
	put start $CONTROL
	kill $!
	wait $! || :
	assert_eq "under the histogram" "$(cat $SYSCTL)" 0
	put stop $CONTROL
	wait_for watchdog_is 1
	assert_restored
}

test_unloading_restores_it() {
	insmod /nmiprof.ko profile=off
	opctl record --pause-watchdog sh -c "echo start >$CONTROL"
	assert_eq "under the histogram" "$(cat $SYSCTL)" 0
	umount $OP
	rmmod nmiprof
	assert_restored
}

test_only_root_may() {
	insmod /nmiprof.ko profile=off allow_users=1
	chown user .
	assert_fails 'only root can pause' as_user opctl record --pause-watchdog true
	assert_fails 'Read-only file system' unshare -m sh -c \
		'mount -o bind /proc/sys /proc/sys && mount -o remount,bind,ro /proc/sys &&
		opctl record --pause-watchdog true'
	assert_restored
}

# It leaves the watchdog off, so it comes last.
test_nothing_to_pause() {
	watchdog_is 0 || put 0 $SYSCTL
	opctl record --pause-watchdog true 2>warnings
	assert_no_grep watchdog warnings
	assert_eq "the sysctl" "$(cat $SYSCTL)" 0
}
