# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl import, the stream's encoder and decoder, and the ring behind them.

# Saved with cat in a guest, whose status then gave 110 samples, 19 in a module.
CAPTURE=$SRC/test/data/stream-v1.gz

total() {
	opctl report --tsv "$@" | awk '{ sum += $1 } END { print sum + 0 }'
}

# poke OFFSET BYTES FILE, with the bytes as printf takes them
poke() {
	# shellcheck disable=SC2059
	printf "$2" | dd of="$3" bs=1 seek="$1" conv=notrunc 2>/dev/null
}

test_ring_properties() {
	for seed in $(seq 10); do
		ring-properties "$seed" || fail "with seed $seed"
	done
}

test_encode_then_decode() {
	for seed in $(seq 40); do
		stream-properties "$seed" || fail "with seed $seed"
	done
}

test_times_waits_and_cgroups() {
	stream-contexts
}

test_version_1_still_opens() {
	opctl import "$CAPTURE"
	assert_eq samples $(($(total -e cycles) + $(total -e instructions:u))) 110
	opctl report --tsv >rows
	assert_grep '^19	.*	\[twin_a\]	twin_a_spin$' rows
	opctl report --tsv --sort comm --focus do_syscall_64 >rows
	assert_grep '	sh$' rows
	opctl report >heading
	assert_grep '^Kernel: +6\.12\.122' heading
	assert_grep '^Source: +pmu' heading
}

test_captures_are_summed() {
	gzip -dc "$CAPTURE" | opctl import -o one -
	opctl import -o two "$CAPTURE" "$CAPTURE"
	assert_eq samples "$(total -i two)" $((2 * $(total -i one)))
}

test_cut_capture_says_where_it_ends() {
	gzip -dc "$CAPTURE" >whole
	last=0
	for size in 5000 10001 20002 $(($(wc -c <whole) - 1)); do
		head -c "$size" whole >capture
		opctl import capture 2>warnings
		at=$(sed -n 's/.*capture ends at byte \([0-9]*\),.*/\1/p' warnings)
		assert_between "the end" "$at" $((size - 400)) "$size"
		assert_between samples "$(total)" $((last + 1)) 101
		last=$(total)
	done
	assert_eq "all but the last record" "$last" 101

	head -c 2000 "$CAPTURE" >cut.gz
	opctl import cut.gz 2>warnings
	assert_grep 'cut.gz ends at byte' warnings
}

test_damage_keeps_what_came_before() {
	gzip -dc "$CAPTURE" | head -c 20000 >capture
	yes | head -c 9000 | tr 'y\n' '\377\001' >>capture
	opctl import capture 2>warnings
	assert_grep 'damaged at byte 2[0-4][0-9]{3} ' warnings
	assert_between samples "$(total)" 30 100
}

test_refusals_keep_the_earlier_recording() {
	echo earlier >nmiprof.pb.gz
	gzip -dc "$CAPTURE" >whole
	: >empty
	assert_fails 'empty is empty' opctl import empty
	assert_fails 'cannot read missing' opctl import missing
	assert_fails 'cannot read \.: Is a directory' opctl import .
	head -c 16 whole >header
	assert_fails 'before sampling began' opctl import header
	cp whole later
	poke 8 '\002' later
	assert_fails 'version 2' opctl import later
	echo 'some text, and no profile' >text
	assert_fails 'neither a sample of perf script nor a folded' opctl import text
	assert_eq "the output" "$(cat nmiprof.pb.gz)" earlier
}

test_saved_proc_profile() {
	cat >map <<-EOF
		ffffffff81000000 T _stext
		ffffffff81000010 T a
		ffffffff81000020 t b
		ffffffff81000040 T _etext
	EOF
	printf '%s\n' '4 1' '7 2' '8 4' '14 8' '15 16' >hits
	for order in '' -s; do
		mkbins $order 4 16 <hits >profile
		opctl import -m map profile
		assert_eq rows "$(opctl report --tsv | cut -f 1,3,4 | tr '\t\n' ' ;')" \
			'16 [outside the text] 0x0;12 [kernel] b;3 [kernel] a;'
	done
	assert_fails 'name its kernel with -m' opctl import profile
	mkbins 4 99 <hits >other
	assert_fails 'another kernel' opctl import -m map other
}
