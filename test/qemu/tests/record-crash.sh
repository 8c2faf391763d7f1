# SPDX-License-Identifier: GPL-2.0
# A recording outlives its recorder, its disk space and its machine.
# machine: kernel=6.12 icount=4
# disk: 16M
# files: test/qemu/guest/record.sh
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# assert_nearly_whole TAKEN: at 1000 samples a second, two seconds may be missing
assert_nearly_whole() {
	assert_between samples "$(samples)" $(($1 - 2000)) $(($1 + 200))
	assert_near burn_sixty "$(share thirds burn_sixty)" 60 5
}

test_recorder_is_killed() {
	opctl record thirds 100000 &
	wait_for has_sampled 3500
	kill -KILL $!
	wait $! || true
	assert_eq state "$(status state)" stopped
	report
	assert_nearly_whole "$(status samples)"
	opctl report >heading
	assert_grep unfinished heading
	opctl record true
}

test_disk_fills_up() {
	mkdir small
	mount -t tmpfs -o size=64k none small
	# The last page has room for more, but not for many new processes.
	opctl record -g -o small/recording sh -c 'thirds 3000; cat /dev/zero >small/rest
		comings exec 150 thirds 1; sleep 1; touch ran-on' 2>errors && fail "no error"
	assert_grep 'cannot write small/recording.*No space' errors
	[ -e ran-on ] || fail "the command was not left to finish"
	report -i small/recording --comm thirds
	umount small
	assert_between burn_sixty "$(samples thirds burn_sixty)" 1200 3000
}

test_power_is_cut() {
	opctl record -o /disk/recording thirds 100000 &
	wait_for has_sampled 4500
	status samples >/out/taken
	power_cut
}

host_test_after_the_power_cut() {
	report -i "$DISK/recording"
	assert_nearly_whole "$(cat "$OUT/taken")"
}
