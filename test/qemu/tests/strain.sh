# SPDX-License-Identifier: GPL-2.0
# The recorder keeps its promises when it is crowded, stalled or stopped.
# machine: kernel=6.12 icount=3
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0
# machine: kernel=6.12 smp=2 parallel slow
# disk: 16M
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

test_a_thousand_busy_threads() {
	taskset -p 1 $$
	opctl record -a -o /disk/crowded &
	wait_for has_sampled 1
	hostile crowd 1000 9 $!
	wait $! || true
	opctl report -i /disk/crowded >heading
	head heading
	assert_grep hostile heading
	rates_hold || return 0
	assert_between seconds "$(awk '$1 == "Time:" { print $2 }' heading)" 7 12
}

# assert_ends_on SIGNAL STATUS: the last job does, and soon
assert_ends_on() {
	began=$(uptime_now)
	kill "-$1" $!
	assert_exits "$2" wait $!
	! rates_hold || assert_between seconds "$(seconds_since "$began")" 0 4
}

test_stalled_pipe() {
	load
	mkfifo pipe
	for signal in TERM:143 HUP:129; do
		exec 3<>pipe
		opctl record -o - sleep 1000 >pipe 2>errors 3>&- &
		wait_for pidof sleep
		timeout 1 cat /dev/zero >pipe || true
		sleep 1.2
		assert_ends_on "${signal%:*}" "${signal#*:}"
		assert_grep 'cannot write the recording' errors
		exec 3>&-
	done
}

test_fifo_with_no_reader() {
	load
	mkfifo pipe
	for signal in TERM:143 HUP:129; do
		opctl record -a -o pipe 2>errors &
		wait_for are_recording 1
		assert_ends_on "${signal%:*}" "${signal#*:}"
		assert_grep 'no reader' errors
	done
}

test_stopped_recorder_lets_a_filesystem_go() {
	load
	mkdir disk
	mount -t tmpfs none disk
	cp "$(which thirds)" disk
	opctl record -a -F 200 &
	wait_for are_recording 1
	kill -STOP $!
	disk/thirds 200
	wait_for umount disk
	kill -CONT $!
	kill -TERM $!
	wait $!
	assert_finished
	assert_grep thirds heading
}

test_oprofilefs_is_unmounted_under_it() {
	opctl record sh -c "thirds 100; umount -l $OP; thirds 100"
	assert_finished
	assert_grep ' thirds  ' heading
}
