# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The unwinder, on stacks that ptrace copies from programs on this machine.

# capture [OPTION]... -- COMMAND...: leaves "COUNT END ROOT;...;LEAF" in "stacks"
capture() {
	options=
	while [ "$1" != -- ]; do
		options="$options $1"
		shift
	done
	shift
	# shellcheck disable=SC2086 # a list of options
	ptrace-capture $options capture "$@" >/dev/null
	unwind-capture capture >stacks
}

# count EXTENDED-REGEX: the samples whose end and frames match
count() {
	sed -En "s/^([0-9]+) ($1).*/\\1/p" stacks | awk '{ n += $1 } END { print n + 0 }'
}

# assert_all WHICH ARE: there are samples that match WHICH, and all match ARE
assert_all() {
	grep -E "$1" stacks >some || fail "no '$1' in: $(head stacks)"
	! grep -Ev "^[0-9]+ ($2)" some >&2 || fail "these are not '$2'"
}

assert_whole() {
	assert_between samples "$(count .)" 30 1000000
	cut=$(($(count .) - $(count whole)))
	grep -v '^[0-9]* whole' stacks | cut -c -200 | head
	# One in 100, or the two that a short run may have by chance.
	assert_between "cut stacks" "$cut" 0 "$(calc "2 + $(count .) / 100")"
}

needs() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

MAIN='whole _start;[^;]+;[^;]+;main'

test_rows_agree_with_libdw() {
	# shellcheck disable=SC2046 # a list of files
	for file in $(ldd "$(command -v opctl)" | grep -o '/[^ ]*') /lib32/libc.so.6 \
		/usr/lib/*/libcrypto.so.3 /usr/aarch64-linux-gnu/lib/libc.so.6; do
		[ ! -e "$file" ] || assert_between "$file" "$(rows-beside-libdw "$file")" 50 9999999
	done
}

# Prologues, epilogues, PLT stubs, lazy binding, the vDSO and a signal's return.
test_every_instruction() {
	for program in callers callers-static callers-debug-frame; do
		capture -s -- $program steps 1
		assert_all . "$MAIN;steps(;|$)"
		assert_all ';compare' "$MAIN;steps;through_qsort;.*qsort.*;compare(;spin)?$"
		assert_all ';handler' "$MAIN;steps;through_signal;(g?signal|raise);.*;handler(;spin)?$"
		assert_all ';recurse;spin' "$MAIN;steps;recurse;recurse;recurse;spin$"
		assert_all vdso "$MAIN;steps;clocks;_*clock_gettime;"
	done
}

test_every_instruction_of_32_bits() {
	callers-32 steps 1 2>/dev/null || [ $? -gt 128 ] || skip "32-bit programs do not run"
	capture -s -- callers-32 steps 1
	assert_whole_or_in_libc
	assert_all ';handler' "$MAIN;steps;through_signal;.*;handler"
	assert_all ';realigned' "$MAIN;steps;realigned"
	assert_all vdso "$MAIN;steps;"
}

# Some of its assembly pushes a register and does not say so.
assert_whole_or_in_libc() {
	assert_all . "$MAIN;steps(;|$)|bad-rule [^;]*$"
	assert_between "bad rules" "$(count bad-rule)" 0 30
}

test_stubs_without_rules() {
	capture -s -- env LD_BIND_NOW=1 callers-lld steps 1
	assert_grep '@plt$' stacks
	assert_all . "$MAIN;steps(;|$)"
}

test_deep_recursion_in_a_thread() {
	capture -- callers threads 300000
	assert_whole
	assert_all ';recurse;spin' 'whole [^;]+;[^;]+;in_thread;shares;through_recursion(;recurse){200};spin$'
}

# The host's noise is in the shares, so they need only show that neither is the other.
test_a_change_far_above_the_leaf_is_seen() {
	capture -- callers twins 10000000
	assert_all ';spin' "$MAIN;twins;(light|heavy)_twin;shared_outer;shared_inner;spin$"
	assert_between "percent under the light twin" \
		"$(calc "100 * $(count '.*light_twin') / $(count .)")" 5 50
}

test_cuts_have_their_cause() {
	capture -b 8192 -- callers shares 300000
	assert_all ';recurse;spin' 'too-large (recurse;){40,45}spin$'
	assert_all ';compare' "$MAIN;shares;through_qsort"

	unwind-capture -d 3 capture >stacks
	assert_all ';recurse;spin' 'too-deep recurse;recurse;spin$'

	total=$(count .)
	unwind-capture -n capture >stacks
	assert_eq "samples without tables" "$(count 'no-tables [^;]*$')" "$total"

	capture -- callers altstack 9000000
	assert_all ';handler' 'bad-rule [^;]+;[^;]+;handler(;spin)?$'
}

test_no_caller_is_guessed() {
	capture -- callers assembly 300000000
	assert_all 'bare_leaf' "$MAIN;assembly;calls_assembly;bare_leaf$"
	assert_all 'bare_pusher' 'no-rule bare_pusher$'
}

test_jit_code_by_its_frame_pointers() {
	capture -- callers jit 300000000
	assert_all 'spin' "$MAIN;jit;\\[anon\\][^;]*;\\[anon\\][^;]*;spin$"
}

test_stripped_go() {
	needs callers-go
	capture -- callers-go 500000000
	assert_all 'leaf$' 'whole runtime.goexit[.a-z0]*;runtime.main;main.main;main.middle;main.leaf$'
}

test_python() {
	needs /usr/bin/python3
	capture -- /usr/bin/python3 -c 'import json
for _ in range(600): json.loads(json.dumps({str(i): i for i in range(999)}))'
	assert_whole
}

test_sqlite() {
	needs sqlite3
	capture -- sqlite3 :memory: 'create table t as with recursive c(x) as (select 1 union all
		select x + 1 from c limit 300000) select hex(randomblob(9)) b from c; create index i on t(b)'
	assert_whole
}

test_xz_with_threads() {
	capture -- sh -c 'seq 200000 | xz -T2 --block-size=500k'
	assert_whole
}

test_compiler() {
	echo '#include <regex>' >source.cc
	capture -- g++ -O2 -c source.cc
	assert_whole
}

test_node() {
	needs node
	capture -- node -e 'const f = n => n < 2 ? n : f(n - 1) + f(n - 2);
		for (let i = 0; i < 200; i++) JSON.stringify(Array(3000).fill(f(24)).sort())'
	assert_whole
	assert_grep 'anon' stacks
}

test_import_unwinds_under_a_sysroot() {
	mkdir -p "root$PWD"
	cp "$BUILD/workloads/callers-static" program
	capture -- ./program shares 100000
	mv program "root$PWD"

	opctl import capture 2>warnings
	assert_grep 'stacks will be cut: cannot find .*/program; --sysroot' warnings
	opctl import --sysroot root capture
	opctl report --tsv --inclusive >rows
	assert_eq "samples under main" "$(awk '$NF == "main" { print $1 }' rows)" "$(count '.*;main(;|$)')"
}
