# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Functions for the cases that use /proc/nmiprof.

STATUS=/proc/nmiprof/status
TOP=/proc/nmiprof/top

control() {
	echo "$*" >/proc/nmiprof/control
}

status() {
	field "$1" $STATUS
}

# load_with PARAMETER...: with small bins, whose clearing takes no time
load_with() {
	insmod /nmiprof.ko profile=4 "$@"
	insmod /kload.ko
}

# kload LOAD MILLISECONDS [CPU]
kload() {
	taskset -c "${3:-0}" sh -c "echo $2 >/sys/module/kload/parameters/$1"
}

# profile COMMAND...: leaves the histogram stopped, holding only that
profile() {
	control reset start
	"$@"
	control stop
}

# hits EXTENDED-REGEX: the samples in the symbols that match
hits() {
	awk -v re="$1" '$3 ~ re { n += $1 } END { print n + 0 }' $TOP
}

# share SYMBOL: its percentage of the samples in kload's spinners
share() {
	calc "100 * $(hits "^$1\$") / $(hits '^kload_')"
}

assert_known_shares() {
	assert_between samples "$(hits '^kload_')" 5000 1000000
	assert_near fifty "$(share kload_fifty)" 50 3
	assert_near "thirty, interrupts off" "$(share kload_thirty_irqs_off)" 30 3
	assert_near twenty "$(share kload_twenty)" 20 3
}

# What was due, where it went, and the hot list are counted apart.
assert_all_accounted() {
	[ "$(status samples)" -gt 0 ] || fail "there is no sample to account for"
	in_kernel=$(($(status kernel) + $(status modules)))
	assert_eq samples "$(status samples)" \
		$((in_kernel + $(status user) + $(status lost)))
	assert_eq "the hot list" "$(hits .)" $in_kernel
}

# assert_refused EXTENDED-REGEX WORD...: for that reason, and nothing changes
assert_refused() {
	_reason=$1
	shift
	_before=$(cat /proc/nmiprof/control && status state && status source)
	assert_fails "write error" control "$@"
	assert_grep "^error .*$_reason" $STATUS
	assert_eq "after '$*'" \
		"$(cat /proc/nmiprof/control && status state && status source)" \
		"$_before"
}

# word N FILE
word() {
	dd if="$2" bs=4 skip="$1" count=1 2>/dev/null | od -An -tu4 | tr -d ' '
}

# The first read of /dev/urandom gathers entropy, which is another load.
await_entropy() {
	head -c 1 /dev/urandom >/dev/null
}

# Its hottest function is chacha_permute.
make_random_numbers() {
	dd if=/dev/urandom of=/dev/null bs=1M count=4 2>/dev/null
}

# hottest READPROFILE-OUTPUT
hottest() {
	sort -nr "$1" | awk '$2 != "total" { print $2; exit }'
}
