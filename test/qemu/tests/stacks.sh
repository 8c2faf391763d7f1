# SPDX-License-Identifier: GPL-2.0
# opctl record -g, on programs without frame pointers whose callers are known.
# machine: kernel=6.12 pmu=intel icount=3 append=nmi_watchdog=0
# machine: kernel=6.1 smp=2 icount=3 slow
# machine: kernel=6.12-arm64 pmu=arm icount=3 slow cases=test_shares,test_threads,test_stubs_vdso_and_kernel,test_untouched_pages,test_short_processes,test_sleepers,test_forked_child,test_stubs_under_a_handler,test_frame_pointer_of_an_outer_function
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

MAIN='^_start;[^;]+;[^;]+;main'
THREAD='^[^;]+;[^;]+'
SPIN='(^|;)spin[; ]'
# A second and a quarter of "callers shares".
TURNS=40000

# list_stacks [OPTION]...: leaves "ROOT;...;LEAF COUNT" in "stacks"
list_stacks() {
	opctl export --format folded --merge-tasks --mark-kernel "$@" >stacks
	opctl report "$@" | sed '/^$/q' | tee heading
}

# record [OPTION]... COMMAND...
record() {
	opctl record -q -g "$@"
	list_stacks
}

# capture COMMAND...: leaves the stream in "capture"
capture() {
	{
		echo 1 >$OP/enable
		cat <&3 >capture &
		"$@" 3<&-
		echo 0 >$OP/enable
		wait $!
	} 3<$OP/stream
}

# count EXTENDED-REGEX: the samples whose stack matches
count() {
	grep -E "$1" stacks | awk '{ n += $NF } END { print n + 0 }'
}

# assert_share WHICH PERCENT [OF-WHICH]
assert_share() {
	assert_near "$1" "$(calc "100 * $(count "$1") / $(count "${3:-.}")")" "$2" 3
}

# assert_all WHICH ARE: there are samples that match WHICH, and all match ARE
assert_all() {
	grep -E "$1" stacks >some || fail "no '$1' in: $(cut -c -300 stacks | head)"
	! grep -Ev "$2" some >&2 || fail "these are not '$2'"
}

# assert_known_shares CALLERS-OF-SHARES
assert_known_shares() {
	assert_share "$1;shares;through_qsort;.*;compare;spin" 40
	assert_share "$1;shares;through_signal;.*;handler;spin" 30
	assert_share "$1;shares;through_inlining;spin" 10
	assert_share "$1;shares;through_recursion(;recurse){200};spin" 20
	assert_all "$SPIN" "$1;shares;"
}

test_shares() {
	record callers shares $TURNS
	assert_known_shares "$MAIN"
	assert_grep '^Stacks: +(99|100)\.[0-9]% whole' heading
	list_stacks --inline
	assert_share "$MAIN;shares;through_inlining;inlined;spin" 10
}

test_threads() {
	record callers threads $TURNS
	assert_known_shares "$THREAD;in_thread"
}

# slow: unwind.sh checks this every day, with ptrace in place of the module
test_32_bits() {
	record callers-32 shares $TURNS
	assert_known_shares "$MAIN"
	record callers-32 threads $((TURNS / 2))
	assert_known_shares "$THREAD;in_thread"
	record -F 4000 callers-32 clocks 40000
	# Its C has frame pointers but no rules, so a prologue may be cut.
	assert_share "$MAIN;clocks;.*vdso" 100 vdso
	assert_all 'getppid_\[k\]' "$MAIN;clocks;getppid;"
}

test_stubs_vdso_and_kernel() {
	record -F 4000 callers clocks 200000
	assert_all '(getppid|clock_gettime)@plt' "$MAIN;clocks;[a-z_]+@plt"
	assert_all 'clock_gettime;(\[vdso\]|[_a-z]*clock_gettime) ' "$MAIN;clocks;_*clock_gettime;"
	assert_all 'getppid_\[k\]' "$MAIN;clocks;getppid;[^;]+_\[k\];"
	# The first and last instructions of a system call have no user registers.  On
	# x86 they are 9% of this loop, with a deviation of 0.6 from run to run.
	assert_between "under clocks" "$(calc "100 * $(count "$MAIN;clocks") / $(count .)")" 87 100
}

test_untouched_pages() {
	record callers sparse 10000000
	assert_all "$SPIN" "$MAIN;sparse;spin"
}

test_forked_child() {
	record callers forked 10000000
	assert_all "$SPIN" "$MAIN;forked;spin"
}

test_stubs_under_a_handler() {
	record -F 4000 callers handled 50000
	assert_all '@plt |\[vdso\] |clock_gettime ' "$MAIN;(handled;through_signal;|[^;]*@plt )"
}

test_frame_pointer_of_an_outer_function() {
	[ "$(uname -m)" = aarch64 ] || skip "test_code_without_rules has it for x86"
	record callers assembly 10000000
	assert_all "$SPIN" '^\[cut\];bare_caller;spin'
}

test_kernel_frames_alone_are_not_whole() {
	record -F 4000 --depth 2 comings calls 100
	assert_all 'chacha.*_\[k\]' '^\[cut\]'
	assert_grep '^Cut: .* in .kernel.: the stack has more frames' heading

	# With -a the exit goes on beside another task, and is described anew.
	comings burn 100000 &
	opctl record -q -g -a callers hoard 200
	list_stacks --comm callers
	assert_all 'exit_mmap_\[k\]' '^\[cut\]|execve'
}

# slow: an exec takes long to emulate
test_short_processes() {
	record -c 1000000 comings exec 80 callers shares 60
	# A turn is two instructions on x86, and three on arm64.
	assert_between "in spin" "$(count "$SPIN")" 110 330
	assert_all "$SPIN" "$MAIN;shares;"
	# Each child binds its symbols lazily.
	assert_all '(^|;)main[; ]' "$MAIN"
}

test_deleted_binary_in_a_container() {
	mkdir hidden
	# shellcheck disable=SC2016 # for the inner shell
	record unshare -mpf sh -c 'mount -t tmpfs none hidden
		cp "$(which callers)" hidden/program
		exec 3<hidden/program
		rm hidden/program
		/proc/self/fd/3 shares 20000'
	assert_share "$MAIN;shares;through_qsort;.*;compare;spin" 40 "$SPIN"
	assert_all "$SPIN" "$MAIN;shares;"
}

test_library_replaced_at_its_address() {
	record -F 2000 comings plugins 15 "$(which plugin-a.so)" "$(which plugin-b.so)"
	assert_all burn_in_ "$MAIN;(run_plugins;)?plugin_run;burn_in_[ab]"
	assert_share burn_in_a 75 burn_in_
}

# slow: unwind.sh checks this every day, with ptrace in place of the module
test_code_without_rules() {
	record callers jit 10000000
	assert_all "$SPIN" "$MAIN;jit;[^;]+;[^;]+;spin"
	record callers assembly 10000000
	assert_all bare_leaf "$MAIN;assembly;calls_assembly;bare_leaf"
	assert_all bare_pusher '^\[cut\];bare_pusher'
	assert_share bare_pusher 50 bare_
}

test_go() {
	command -v callers-go >/dev/null || skip "Go is not installed"
	record callers-go 10000000
	assert_all main.leaf '^runtime.goexit[.a-z0]*;runtime.main;main.main;main.middle;main.leaf'
}

# slow: it makes three captures
test_only_the_used_part_is_copied() {
	load
	echo 131072 >$OP/stack_bytes
	echo 262144 >$OP/cpu_buffer_size
	for program in 'callers secret' 'callers-32 secret' callers-go; do
		command -v "${program% *}" >/dev/null || continue
		# shellcheck disable=SC2086 # a program and its mode
		capture $program 20000000
		assert_between "$program, bytes a sample" \
			$(($(wc -c <capture) / $(status stored))) 400 4000
	done
}

# slow: unwind.sh checks this every day, with ptrace in place of the module
test_limit_on_the_copy() {
	opctl record -q --call-graph dwarf,8192 callers shares $((TURNS / 2))
	list_stacks
	assert_share "$MAIN" 80
	assert_share '^\[cut\];(recurse;){40,45}spin' 20
}

test_sleepers() {
	record --wall callers sleeps 10000
	assert_share "$THREAD;waits_for_ever;pause;" 50
	assert_share "$MAIN;sleeps;.*;compare_asleep;usleep;" 37.5
	assert_share "$MAIN;sleeps;nap;usleep;" 12.5
}

test_without_privilege() {
	insmod /nmiprof.ko profile=off allow_users=1
	chmod 777 .
	as_user opctl record -q -g callers shares $TURNS
	list_stacks
	assert_known_shares "$MAIN"

	as_user opctl record -q -g --wall callers sleeps 10000
	list_stacks
	assert_share "$THREAD;waits_for_ever;pause " 50
	assert_share "$MAIN;sleeps;nap;usleep;" 12.5
}

test_stack_bytes_only_where_asked_for() {
	load
	echo 255 >$OP/backtrace_depth
	capture callers secret 5000000
	assert_no_grep swordfish capture

	echo 65536 >$OP/stack_bytes
	echo 65536 >$OP/cpu_buffer_size
	capture callers secret 5000000
	assert_grep swordfish capture
	opctl import -o imported capture
	list_stacks -i imported
	assert_all "$SPIN" "$MAIN;secret;spin"

	record callers secret 5000000
	assert_all "$SPIN" "$MAIN;secret;spin"
	cat imported nmiprof.pb.gz | gzip -d >plain
	assert_grep secret plain
	assert_no_grep swordfish plain
}
