# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A short run of "make torture", on the stock kernel and without suspend.
#
# slow: it goes on until every activity has done work, which takes minutes
# machine: kernel=6.12 pmu=intel smp=2 memory=1024 parallel
# files: test/qemu/guest/histogram.sh test/qemu/guest/torture.sh
# needs: perf

# shellcheck source=../guest/torture.sh
. "$SRC/test/qemu/guest/torture.sh"

test_everything_at_once() {
	torture 20 1 10
}
