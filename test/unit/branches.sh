# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The views of branch stacks and of precise samples, on recordings with known answers.

with_branches() {
	make-recording >nmiprof.pb.gz <<-'END'
		event cycles 1000 0
		event taken-branches 0 0
		event mispredicted-branches 0 0
		task 1 1 0 one /prog
		sample 0 500 /prog|110|main|100
		sample 1 600 /prog|120|main|100 /prog|104|main|100
		sample 1 100 /prog|130|main|100 /lib.so|200|a%1bb|200
		sample 2 6 /prog|120|main|100 /prog|104|main|100
		flush
		task 2 2 0 two /prog
		sample 0 1 /prog|110|main|100
		sample 1 200 /prog|130|main|100 /lib.so|200|a%1bb|200
		sample 1 100 /prog|130|main|100 /prog|900
		sample 2 150 /prog|130|main|100 /lib.so|200|a%1bb|200
	END
}

# rows OPTION...: on one line
rows() {
	opctl report --tsv "$@" | tr '\t\n' ' ;'
}

test_hot_and_mispredicted_branches() {
	with_branches
	opctl report --sort branch >out
	cat out
	assert_grep '^Branches: 1000 taken, 15.60% of them mispredicted$' out
	assert_grep '^ +60.00% +600 +6 +1.00%  main\+0x20 \(prog\) +main\+0x4 \(prog\)$' out
	assert_grep '^ +96.15% +300 +150 +50.00%  main\+0x30 \(prog\) +a\\x1bb\+0x0 \(lib.so\)$' out
	assert_grep ' 0x900 \(prog\)$' out
	assert_eq "rows of both tables" "$(grep -c '(prog)' out)" 5

	assert_eq hottest "$(rows -b -n 1)" '600 60.00 6 prog 0x120 main prog 0x104 main;'
	assert_eq "of one task" "$(rows -b --comm two -e mispredicted-branches)" \
		'200 100.00 150 prog 0x130 main lib.so 0x200 a\x1bb;'
	assert_eq "by perf's keys" "$(rows --sort symbol_from,symbol_to --percent-limit 50)" \
		"$(rows -b -n 1)"
}

test_merging_sums_branches() {
	with_branches
	opctl merge -o twice nmiprof.pb.gz nmiprof.pb.gz
	assert_eq hottest "$(rows -i twice -b -n 1)" '1200 60.00 12 prog 0x120 main prog 0x104 main;'
}

test_other_views_take_no_target_for_a_caller() {
	with_branches
	opctl report >out
	assert_grep '^Branches: .*--sort branch lists them' out
	assert_eq tables "$(grep -c '^Event:' out)" 1
	assert_eq "by function" "$(rows -e mispredicted-branches --inclusive)" '156 100.00 prog main;'
	assert_fails 'no call stacks' opctl report --tree
	opctl export --format folded -e taken-branches -o folded
	assert_no_grep 'main;' folded
}

test_refusals() {
	assert_fails 'no branches; record with -b' \
		opctl report -b -i "$SRC/test/data/recording-v1.pb.gz"
	with_branches
	assert_fails 'only line is a key' opctl report --sort branch,pid
	assert_fails 'no call stack' opctl report -b --tree
	assert_fails 'ranked by' opctl report -b -e cycles
}

# The interrupt came in the same function, in a callee, and after the return.
test_precise_stacks_keep_only_true_callers() {
	make-recording >nmiprof.pb.gz <<-'END'
		event cycles:pp 1000 0
		event cycles 1000 0
		info precise 1
		stack whole
		sample 0 4 /prog|210|work|200 /prog|220|work|200 /prog|110|main|100
		sample 0 2 /prog|210|work|200 /prog|300|help|300 /prog|230|work|200 /prog|110|main|100
		sample 0 1 /prog|310|help|300 /prog|120|main|100
		sample 1 8 /prog|210|work|200 /prog|220|work|200 /prog|110|main|100
	END
	opctl merge -o merged nmiprof.pb.gz
	for file in nmiprof.pb.gz merged; do
		opctl export -i $file --format folded -o folded
		assert_eq "$file" "$(sort folded | tr '\n' '|')" '[cut];help 1|main;work 6|'
	done
	assert_eq addresses "$(rows --sort address)" '6 85.71 prog 0x210 work;1 14.29 prog 0x310 help;'
	opctl report --inclusive -e cycles:pp >out
	assert_grep '^Stacks: +85.7% whole' out

	opctl export --format folded -e cycles -o folded
	assert_eq "a plain event" "$(cat folded)" 'main;work;work 8'

	opctl export --format pprof -o exported
	opctl export -i exported --format folded -o folded
	assert_grep '^main;work 6$' folded
}
