# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl export --format pprof, as pprof and speedscope read it.

. "$SRC/test/unit/support/views.sh"

pprof() {
	go tool pprof -sample_index=samples "$@" out.pb.gz
}

# offset_of FILE ADDRESS: both in hex
offset_of() {
	readelf -lW "$1" | awk '$1 == "LOAD" && / E /{ print $2, $3 }' | {
		read -r offset address
		printf %x $((0x$2 - address + offset))
	}
}

# The library is hot at the very offset that the program is.
record_in_two_images() {
	hot_at=$(offset_of hotline "$(addresses hotline hot 'rep stos')")
	call_at=$(offset_of hotline "$(addresses hotline main 'call.*<hot>')")
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		task 8 8 1 other /bin/other
		sample 0 9000 /lib/other.so=01|$hot_at|other|10 /lib/other.so=01|8
		task 7 7 0 hotline $PWD/hotline
		sample 0 300 $PWD/hotline|$hot_at $PWD/hotline|$call_at
		name
		flush
		task 7 7 1 hotline $PWD/hotline
		sample 0 400 $PWD/hotline|$hot_at $PWD/hotline|$call_at
		name
	EOF
	opctl export --format pprof -o out.pb.gz
}

check_pprof() {
	need go
	build_hotline "$@"
	record_in_two_images
	pprof -top >top
	assert_grep 'of 9700 total' top
	assert_grep '^File: hotline' top
	assert_grep '^ +0 .* 700 .* main$' top
	pprof -list . >list
	assert_grep "^ +700 +700 +$(line_of HOT):" list
	pprof -disasm hot >code
	assert_grep '^ +700 +700 +[0-9a-f]+: .*(STOS|stos)' code
}

test_pprof_reads_a_pie() {
	check_pprof
}

test_pprof_reads_a_program_at_a_fixed_address() {
	check_pprof -fno-PIE -no-pie
}

test_pprof_reads_programs_from_lld() {
	need ld.lld
	check_pprof -fuse-ld=lld
	check_pprof -fuse-ld=lld -fno-PIE -no-pie
}

test_inlined_functions_are_frames() {
	need go
	cat >inline.c <<-'EOF'
		volatile int sink;
		static inline __attribute__((always_inline)) void inner(void)
		{ sink = 42; }
		int main(void) { inner(); return 0; }
	EOF
	cc -O1 -g -o inline inline.c
	# shellcheck disable=SC2016 # objdump's mark of a constant
	at=$(offset_of inline "$(addresses inline main '[$]0x2a')")
	printf 'event cycles 10 0\nsample 0 5 %s\nname\n' "$PWD/inline|$at" |
		make-recording >nmiprof.pb.gz
	opctl export --format pprof -o out.pb.gz
	pprof -top -lines >top
	assert_grep '^ +5 .* inner .*/inline.c:3 \(inline\)$' top
	assert_grep '^ +0 .* 5 .* main .*/inline.c:4$' top

	opctl export -i out.pb.gz --format pprof -o again.pb.gz
	assert_eq "exported twice" "$(opctl export -i again.pb.gz -f folded)" 'main;inner 5'
}

test_export_reads_back() {
	build_hotline -fno-PIE -no-pie
	record_in_two_images
	opctl export -i out.pb.gz -f folded >out
	diff - out <<-EOF
		hotline;main;hot;wipe 700
		other;[other.so];other 9000
	EOF
	opctl report -i out.pb.gz --tsv --sort address >out
	assert_grep "^700.*0x$hot_at" out
	assert_grep "^9000.*0x$hot_at" out
}

test_servers_rules_are_kept() {
	need mock-pyroscope
	record_hostile
	opctl export --format pprof | mock-pyroscope check >out
	assert_text out outer inner
	printf 'event cache-misses:u 100 0\nsample 0 2 /a=01|8\nflush\nsample 0 3 /a=01|8\n' |
		make-recording | opctl export -i - -f pprof | mock-pyroscope check >out
	assert_eq "one record" "$(cat out)" 'cache_misses_u [a] 5'
}

# slow: it downloads speedscope
test_speedscope_reads_it_whole() {
	need node npm
	npm install --prefix . --ignore-scripts --no-audit --no-fund speedscope@1.25.0 ||
		skip "npm cannot install speedscope"
	build_hotline
	record_in_two_images
	node "$SRC/test/unit/support/speedscope.cjs" node_modules/speedscope out.pb.gz |
		sort >out
	diff - out <<-EOF
		[other.so];other 9000000000
		main;hot 700000000
	EOF
}
