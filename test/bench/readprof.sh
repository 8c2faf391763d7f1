# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# readprof beside readprofile, timed on the host.  A guest supplies the input: a
# real kernel's kallsyms, and its profile of a mixed load.
# machine: kernel=6.12

RUNS=40

test_take_a_profile() {
	insmod /nmiprof.ko
	for _ in 1 2 3; do
		find /proc /sys -type d >/dev/null 2>&1 || true
		dd if=/dev/urandom of=/tmp/noise bs=4k count=4096 2>/dev/null
	done
	cat /proc/profile >/out/profile
	cat /proc/kallsyms >/out/map
}

# nanoseconds PROGRAM
nanoseconds() {
	start=$(date +%s%N)
	"$1" -p "$OUT/profile" -m "$OUT/map" >"$1.out"
	echo $(($(date +%s%N) - start))
}

median_ms() {
	sort -n "$1" | awk -v middle=$((RUNS / 2)) 'NR == middle { print $1 / 1e6 }'
}

host_test_readprof_beside_readprofile() {
	PATH=$PATH:/usr/sbin:/sbin
	command -v readprofile >/dev/null || skip "readprofile is not installed"
	for _ in $(seq $RUNS); do
		nanoseconds readprofile >>theirs
		nanoseconds readprof >>ours
	done
	assert_between functions "$(wc -l <readprof.out)" 50 100000

	echo "$(wc -c <"$OUT/profile") bytes of profile, $(wc -l <"$OUT/map") symbols"
	echo "median ms: readprof $(median_ms ours), readprofile $(median_ms theirs)"
	against_target "readprof's time, to readprofile's" \
		"$(calc "$(median_ms ours) / $(median_ms theirs)")" 0.50
}
