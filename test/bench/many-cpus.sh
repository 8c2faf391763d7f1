# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The kernel memory that the module takes on a machine of 64 CPUs.
#
# machine: kernel=6.12 smp=64 memory=4096
# files: test/qemu/guest/record.sh
# timeout: 3600

# shellcheck disable=SC2119,SC2154 # optional arguments; the machine sets $smp
# shellcheck source=../qemu/guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# In KiB: what is neither free, nor on a CPU's list of free pages, nor a process's.
kernel_memory() {
	awk '/^ *count:/ { kib -= 4 * $2 } /^MemTotal:/ { kib += $2 }
		/^(MemFree|AnonPages|Cached):/ { kib -= $2 } END { print kib }' \
		/proc/zoneinfo /proc/meminfo
}

# row WHAT: the memory that has been taken since $before
row() {
	sleep 3 # The kernel sums its CPUs' counts once a second.
	kib=$(($(kernel_memory) - before))
	echo "$1: $kib KiB, or $((kib / smp)) a CPU"
}

settle() {
	sleep 10
	before=$(kernel_memory)
}

test_memory() {
	sleep 10
	settle
	load
	row 'the module, idle'

	settle
	echo start >/proc/nmiprof/control
	row 'the histogram'
	echo stop >/proc/nmiprof/control

	for option in '' -g; do
		settle
		opctl record -q -a -F 10 $option &
		wait_for are_recording 1
		row "opctl record -a $option"
		kill -INT $!
		wait $!
		opctl report --tsv --sort cpu >rows
		assert_eq "CPUs with samples" "$(wc -l <rows)" "$smp"
	done
}
