# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# top, annotate, diff, flame and export on real samples.  The guest records, and
# the host reads the recordings.
# machine: kernel=6.12 pmu=intel icount=4 append=nmi_watchdog=0
# needs: tmux objdump
# files: test/unit/support/views.sh test/qemu/workloads/hotline.c
# files: /lib/terminfo /usr/lib/locale/C.utf8

. "$SRC/test/unit/support/views.sh"

FOREVER=100000000

test_record_the_workloads() {
	insmod /nmiprof.ko profile=off
	opctl record -g -e cycles,instructions -o /out/hot hotline 4000 1000
	insmod /kload.ko
	opctl record -o /out/module sh -c 'echo 300 >/sys/module/kload/parameters/shares'
	for run in first:3000 second:3000 slower:3300; do
		opctl record -F 10000 -o "/out/${run%:*}" hotline 1000 "${run#*:}"
	done
}

# The emulator has no cache or predictor, but it does count branches.
test_the_examples() {
	insmod /nmiprof.ko profile=off
	for fix in '' -fixed; do
		opctl record -o sharing$fix false_sharing$fix 1000000 >>counts
		opctl record -e cycles,branches/20000 -o branches$fix \
			mispredict$fix 10 >kept$fix
	done
	assert_grep '^counted 2000000, [48] bytes apart' counts
	assert_grep '^counted 2000000, 128 bytes apart' counts
	opctl annotate -s -i sharing count >out
	assert_grep "^ +cycles$" out
	assert_grep 'hottest line: false_sharing.c:3[23] ' out

	cmp kept kept-fixed
	opctl diff --tsv -e branches branches branches-fixed >out
	any_figures || assert_grep 'shrank.mispredict-fixed.keep_large$' out
	assert_near "change in branches" "$(awk 'NR == 1 { print 100 * $1 / $2 }' out)" -50 5
}

test_top_in_a_terminal() {
	insmod /nmiprof.ko profile=off
	hotline $FOREVER 0 &
	busy=$!
	start_terminal 'opctl top -d 0.3'
	await '% +hotline +hot$'
	assert_grep '^all CPUs: cycles from pmu' screen

	press p PAUSED
	mv screen paused
	kill $busy
	hotline 0 $FOREVER &
	sleep 1
	shows PAUSED
	diff paused screen

	press / 'hotline      ' Enter Enter 'HOT INSTRUCTIONS'
	# A sample in the prologue has no frame yet, and so no caller.
	assert_grep '(9[0-9]|100)\.[0-9]+% +hotline +main$' screen
	assert_grep "^ +[0-9]+ +(9[0-9]|100)\.[0-9]+% .* rep stos.* hotline.c:$(line_of HOT)$" screen
	press Left p '% +hotline +steady$'
	press a ADDING
	press q 'exit status 0'
	assert_eq "sampling after top" "$(cat /dev/oprofile/enable)" 0
}

test_top_piped_follows_one_process() {
	insmod /nmiprof.ko profile=off
	hotline 0 $FOREVER &
	hotline $FOREVER 0 &
	opctl top -p $! -d 0.3 -n 2 >out
	assert_eq snapshots "$(grep -c "^pid $!: cycles" out)" 2
	assert_eq "rows of the process" "$(grep -c ' hotline  *hot$' out)" 2
	assert_no_grep "steady|$ESC" out

	kill $!
	! any_figures || return 0 # It would end before top began.
	hotline 10000 0 &
	opctl top -p $! -d 1000 >out
	assert_grep ' hotline +hot$' out
}

test_top_with_whole_stacks() {
	insmod /nmiprof.ko profile=off
	hotline $FOREVER 0 &
	opctl top -g -F 100 -p $! -d 1 -n 2 --order total >out
	assert_grep ' (9[0-9]|100)\.[0-9]+% +hotline +_start$' out
}

test_top_ends_with_its_reader_or_a_signal() {
	insmod /nmiprof.ko profile=off
	hotline $FOREVER 0 &
	opctl top -d 0.1 --source timer | head -n 1 >out
	assert_grep '^all CPUs: cpu-clock from timer' out

	start_terminal 'trap : INT; opctl top -d 0.1'
	await ' hot$'
	opctl top -n 1 -d 0.3 >second
	assert_grep ' hot$' second
	press C-c 'exit status'
	assert_no_grep SAMPLES screen
	assert_eq "sampling after top" "$(cat /dev/oprofile/enable)" 0
}

# reading RECORDING SUBCOMMAND...: with the guest's programs at hand
reading() {
	recording=$1
	shift
	opctl "$@" -i "$OUT/$recording" --sysroot "$BUILD/workloads"
}

host_test_the_hot_line_and_instruction_are_marked() {
	reading hot annotate -d "$SRC/test/qemu/workloads" hot >out
	assert_grep '^ +cycles +instructions$' out
	assert_grep "^> +hotline.c:$(line_of HOT) .*wipe inlined at hotline.c:$(line_of CALL)" out
	assert_grep '^> +[0-9]+ +(9[0-9]|100)\.[0-9]+% .*:  rep stos' out
	reading hot annotate --source steady >out
	assert_grep '^> +([0-9]+ +[0-9.]+% +){2}' out
}

host_test_a_module_is_annotated() {
	[ "${kernel?}" != 6.12-debug ] || skip "its modules are built without lines"
	opctl annotate -i "$OUT/module" --sysroot "$BUILD/kernel" \
		-d "$SRC/test/qemu/modules" kload_fifty >out
	assert_grep '^kload_fifty in .*/kload.ko$' out
	assert_grep '^ +kload.c:[0-9]+  [^ ]' out
	assert_grep '^> +[0-9]+ +[0-9.]+% +[0-9a-f]+:  [a-z]' out
}

host_test_two_runs_are_noise_and_a_tenth_more_is_not() {
	! any_figures || skip "it needs the usual number of samples"
	opctl diff --tsv "$OUT/first" "$OUT/second" >same
	assert_grep 'noise.hotline.steady$' same
	assert_no_grep 'grew|shrank' same

	opctl diff --tsv "$OUT/first" "$OUT/slower" >changed
	assert_eq marked "$(grep -v noise changed | cut -f 5,7 | xargs)" 'grew steady'
	assert_near growth "$(awk 'NR == 1 { print 100 * $1 / $2 }' changed)" 10 2
}

host_test_exports_agree_with_the_report() {
	need gprof
	samples=$(reading hot report --tsv -e cycles | awk '$4 == "hot" { print $1 }')
	assert_between samples "$samples" 100 10000

	reading hot export -f folded >stacks
	assert_grep "^hotline;.*main;hot $samples$" stacks
	reading hot flame >flame.svg
	assert_grep 'class="frame kernel' flame.svg
	reading hot export -f gmon -o gmon.out
	gprof -b -p "$BUILD/workloads/hotline" gmon.out >flat
	assert_grep " $samples\.00 .* hot$" flat
}
