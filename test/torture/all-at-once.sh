# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Everything at once, under the debug kernel's checks and at the stock one's
# speed.  "make torture" gives the seconds and the seed on the kernel's command
# line, from which they reach the environment.
#
# machine: kernel=6.12-debug pmu=intel smp=4 icount=1 memory=2048
# machine: kernel=6.12-debug pmu=amd-v2 smp=2 parallel memory=2048
# machine: kernel=6.12 pmu=intel,none smp=4 parallel memory=2048
# timeout: 86400
# files: test/qemu/guest/histogram.sh test/qemu/guest/torture.sh
# needs: perf

# shellcheck source=../qemu/guest/torture.sh
. "$SRC/test/qemu/guest/torture.sh"

test_everything_at_once() {
	if [ -z "${icount-}" ] && kernel_has KASAN; then
		echo "no suspend: here it stalls the kernel for minutes, with nothing sampling"
	else
		ACTORS="$ACTORS sleeper"
		WORK="$WORK suspends"
	fi
	torture "${TORTURE_SECONDS:-1800}" "${TORTURE_SEED:-1}" 40
	! kernel_has DEBUG_KMEMLEAK || assert_no_leak
}
