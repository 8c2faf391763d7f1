# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Interrupts that come a hundred instructions after their event.
#
# machine: kernel=6.12 pmu=skid icount=0 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=ibs icount=0 append=nmi_watchdog=0 slow
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

# Most of this load's user-mode events interrupt the kernel; see emulator.sh.
test_user_events_show_no_kernel_address() {
	load_with hz=1000
	for source in pmu perf; do
		control source=$source event=instructions:u period=5003
		profile happenings syscalls 50000
		assert_between "$source: user samples" "$(status user)" 100 100000
		assert_eq "$source: kernel samples" "$(hits .)" 0
		assert_all_accounted

		opctl record -q -g --source $source -e instructions:u -c 5003 \
			happenings syscalls 50000
		opctl report --inclusive --sort image >images
		assert_grep happenings images
		assert_no_grep '\[kernel\]|vmlinux' images
	done
}
