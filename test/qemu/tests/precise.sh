# SPDX-License-Identifier: GPL-2.0
# Precise samples, branch stacks and a constrained event, on the emulator's
# harsher kinds.  In each of them an interrupt is 100 instructions late.
# machine: kernel=6.12 pmu=lbr icount=0 append=nmi_watchdog=0 cases=test_branches,test_a_users_branches,test_no_pebs,host_test_annotate
# machine: kernel=6.1 pmu=ibs icount=0 append=nmi_watchdog=0 cases=test_precise_addresses,test_precise_modes,test_no_branches
# machine: kernel=6.12 pmu=haswell icount=0 append=nmi_watchdog=0 cases=test_constrained_event slow
# machine: pmu=lbr smp=2 icount=0 append=nmi_watchdog=0 cases=test_branches,test_kernel_branches,test_a_users_branches slow
# machine: pmu=ibs smp=2 icount=0 append=nmi_watchdog=0 cases=test_precise_addresses,test_precise_stacks,test_precise_modes slow
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# It comes with the first sample, and a short capture may have none.
capture_a_vdso() {
	as_user capture_stream 5 "pid=$1 stack_bytes=256 source=timer" >plain
	grep -q __vdso_ plain
}

# stream_of_a_user SETTINGS: of a process that is always making system calls
stream_of_a_user() {
	as_user happenings syscalls 1000000000 &
	wait_for grep -q happenings /proc/$!/comm
	wait_for capture_a_vdso $!
	as_user capture_stream 60 "pid=$! $1" >captured
	kill $!
	assert_between bytes "$(wc -c <captured)" $(($(wc -c <plain) + 1000)) 10000000
}

# Any stream has the vDSO's instructions, and small negative numbers.
assert_no_kernel_address() {
	od -An -v -tx8 -w8 plain >harmless
	od -An -v -tx8 -w8 captured |
		awk 'FILENAME == "harmless" { seen[$0]; next } !($0 in seen)' harmless - >words
	grep -v '^ ffffffffffff' words >large || :
	assert_no_grep '^ ffff' large
}

# The emulator counts it only on counter 1, and cycles would have counter 0.
test_constrained_event() {
	insmod /nmiprof.ko profile=off
	opctl record -e r1c0:u/100000 hot_loop 10000000
	opctl report >heading
	assert_grep "^Source: +perf .*only the kernel's driver" heading
	report
	opctl count --tsv -o counts -e instructions:u,r1c0:u hot_loop 10000000
	instructions=$(awk 'NR == 1 { print $1 }' counts)
	assert_between instructions "$instructions" 20000000 40000000
	assert_near counted "$(awk 'NR == 2 { print $1 }' counts)" "$instructions" 1000
	assert_near samples "$(samples hot_loop)" $((instructions / 100000)) 30

	assert_fails 'no free counter for r1c0:k' opctl record -e r1c0:u,r1c0:k true
}

# Plain samples land only where a block of instructions begins.
test_precise_addresses() {
	opctl record -e cycles,cycles:p -c 40000 happenings blocks 400000
	report -e cycles:p
	# The rest is the loop around them, and the interrupts.
	blocks=$(calc "$(share long_block) + $(share short_block)")
	assert_between "in the blocks" "$blocks" 85 100
	assert_near long_block "$(calc "100 * $(share long_block) / $blocks")" 75 5
	report -e cycles:p --sort address
	assert_between "precise addresses" "$(grep -c long_block rows)" 250 304
	report -e cycles --sort address
	assert_between "plain addresses" "$(grep -c long_block rows)" 0 2
}

# Each caller is the true one, or the stack says that it is cut.
test_precise_stacks() {
	for stacks in dwarf fp; do
		opctl record --call-graph $stacks -e cycles:p/40000 \
			sh -c 'happenings blocks 100000; thirds 30; happenings syscalls 30000'
		opctl export --format folded -o folded
		assert_no_grep '_block;(long|short|run)_block|burn_[a-z]*;burn' folded
		# Frame pointers miss the caller of a function that has no frame.
		[ $stacks = fp ] || assert_no_grep 'main;(long|short)_block' folded
		assert_no_grep 'do_syscall_64;do_syscall_64' folded
		assert_grep 'main;from_left;burn_sixty ' folded
		assert_grep ';entry_SYSCALL_64[a-z_A-Z]*(_\[k\])?;do_syscall_64' folded
		report --callers burn_sixty
		assert_near "$stacks: from_left" "$(share from_left)" 67 14
	done
	opctl record -g -e cycles:p/40000 happenings blocks 100000
	opctl report --inclusive >heading
	assert_grep '^Cut: .* in happenings: .*had returned' heading
}

# IBS samples both modes whatever it is asked.
test_precise_modes() {
	insmod /nmiprof.ko profile=off allow_users=1
	chown user .
	opctl record -e cycles:kp/20000 happenings syscalls 50000
	report --sort image
	assert_between "kernel samples" "$(samples '[kernel]')" 100 100000
	assert_eq "user samples" "$(samples happenings)" 0

	as_user opctl record -g -e cycles:p/400000 sh -c 'happenings syscalls 100000; thirds 30'
	report --inclusive -e cycles:up
	assert_sampled burn_sixty burn_sixty
	assert_no_grep '\[kernel\]' rows

	# Most of these interrupts come in the kernel, and find its registers.
	stream_of_a_user 'stack_bytes=256 events=cycles:p/20000'
	assert_no_kernel_address

	assert_fails 'no free counter for cycles:pp' opctl record -e cycles:p,cycles:pp true
	assert_fails 'ask for cycles:p' opctl record -e ibs_op/cnt_ctl=0/ true
}

# PEBS is not emulated.  What is tested is that nothing imprecise stands in.
test_no_pebs() {
	assert_fails 'cannot sample cycles:pp: .*PEBS' opctl record -e cycles:pp true
	assert_fails "needs the kernel's driver" opctl record --source pmu -e cycles:p true
	assert_fails 'not for cycles:p' opctl record --source timer -e cycles:p true
	assert_fails 'exact without :p' opctl record -e page-faults:p true
}

test_no_branches() {
	assert_fails 'no branch stacks: .*records its last branches' opctl record -b true
	assert_fails 'need source=perf' opctl record -b --source timer true
	assert_fails 'need a hardware event' opctl record -b -e page-faults true
}

# branch COLUMN FROM TO: that column of the rows, summed for those two functions
branch() {
	awk -F '\t' -v column="$1" -v from="$2" -v to="$3" \
		'$6 == from && $9 == to { sum += $column } END { print sum + 0 }' rows
}

# A round of choose() takes at most 16 branches, so each stack has whole rounds.
assert_branches_of_choose() {
	report --sort branch "$@"
	head rows
	seldom=$(branch 1 choose seldom)
	assert_between "calls of seldom()" "$seldom" 50 100000
	assert_near "calls of often() for each" "$(calc "$(branch 1 choose often) / $seldom")" 4 0.4
	assert_near "returns for each" "$(calc "$(branch 1 seldom choose) / $seldom")" 1 0.1
	assert_near "mispredicted for each" "$(calc "$(branch 3 choose choose) / $seldom")" 1 0.1
	assert_eq "mispredicted calls" "$(branch 3 choose often)" 0
}

test_branches() {
	load
	opctl record -b -g -e cycles:u/100000 -o /out/recording happenings branches 300000
	assert_all_accounted_for
	assert_branches_of_choose -i /out/recording
	assert_no_grep '\[kernel\]' rows

	# The branches are no samples, and their targets no callers.
	report -i /out/recording
	assert_eq samples "$(samples)" "$(status stored)"
	report -i /out/recording --callers often
	assert_eq "callers of often()" "$(cut -f 4 rows)" choose
}

host_test_annotate() {
	mkdir -p root/usr/local/bin
	cp "$BUILD/workloads/happenings" root/usr/local/bin
	opctl annotate -i "$OUT/recording" --sysroot root -a choose >listing
	cat listing
	grep -e '<- taken' listing >marked
	assert_no_grep ': +[^ jc]|: +cmp' marked
	assert_grep 'call .*often.* 0\.0% mispredicted' marked
	assert_eq "always mispredicted" "$(grep -Ec ' j.* (99\..|100\.0)% mispredicted' marked)" 1
}

test_kernel_branches() {
	opctl record -a -b -e cycles/50000 happenings syscalls 30000
	report --sort branch --comm happenings
	assert_between "into do_syscall_64()" "$(grep -c 'entry_SYSCALL.*do_syscall_64$' rows)" 1 1
	assert_between "into the C library" "$(branch 1 syscall enter_kernel)" 10 100000
	awk -F '\t' '($4 == "[kernel]") != ($7 == "[kernel]") && $4 $7 !~ /nmiprof/' rows >crossing
	assert_no_grep . crossing
}

# The emulator's filter lets the addresses of a system call through.
test_a_users_branches() {
	insmod /nmiprof.ko profile=off allow_users=1
	chown user .
	as_user opctl record -b -c 400000 happenings branches 1000000
	assert_branches_of_choose

	stream_of_a_user 'branches=1 stack_bytes=256 events=instructions/20000'
	assert_grep taken-branches captured
	assert_no_kernel_address
}
