# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A guest has what Documentation/testing.rst promises to a test.
#
# machine: kernel=6.12 smp=2
# needs: gzip
# modules: msr
# files: test/packages
# disk: 16M

test_real_programs_win_over_applets() {
	taskset 1 gzip --version >version
	assert_grep 'Free Software Foundation' version
}

test_files_and_modules_are_there() {
	assert_grep '^\[build\]' "$SRC/test/packages"
	[ -c /dev/cpu/1/msr ] || fail "the msr module is not loaded"
	assert_eq machine "${kernel%-debug} $pmu" "$(uname -r | cut -d . -f 1,2) none"
}

test_file_systems_are_mounted() {
	assert_grep '/sys/fs/cgroup cgroup2' /proc/mounts
	assert_grep '/dev/pts devpts' /proc/mounts
	assert_eq /dev/stdin "$(echo through | cat /dev/stdin)" through
}

test_user_has_no_privilege() {
	assert_eq uid "$(as_user id -u)" 1000
	assert_fails 'not permitted' as_user insmod /misbehave.ko
}

test_leave_a_mess() {
	insmod /misbehave.ko
	setsid sleep 1000 &
	echo 0 >/sys/devices/system/cpu/cpu1/online
	assert_eq CPUs "$(nproc)" 1
}

test_the_mess_is_cleared() {
	assert_no_grep misbehave /proc/modules
	assert_eq sleepers "$(pidof sleep)" ''
	assert_eq CPUs "$(cat /sys/devices/system/cpu/online)" 0-1
}

test_suspend() {
	! kernel_has KASAN || skip "without ACPI, the disk loses its interrupt in sleep"
	suspend_to_ram
	dmesg >log
	assert_grep 'Waking up from system sleep state S3' log
}

test_power_cut() {
	head -c 65536 /bin/busybox >/out/busybox
	sha256sum </out/busybox >/out/sum
	# On a busy host the cut can come later than the flusher or a commit would.
	mount -o remount,commit=600 /disk
	echo 0 >/proc/sys/vm/dirty_writeback_centisecs
	echo kept >/disk/synced
	sync
	echo lost >/disk/unsynced
	power_cut
}

host_test_files_come_out_whole() {
	sha256sum <"$OUT/busybox" | cmp - "$OUT/sum"
}

host_test_disk_has_only_what_was_synced() {
	assert_eq synced "$(cat "$DISK/synced")" kept
	[ ! -s "$DISK/unsynced" ] || fail "the guest was shut down cleanly"
}
