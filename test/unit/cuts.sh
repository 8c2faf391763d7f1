# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Call trees, and what the views make of stacks that are cut.

V1=$SRC/test/data/recording-v1.pb.gz
MAIN='/shop=01|10|main' SERVE='/shop=01|20|serve' PARSE='/shop=01|30|parse'
MEMCPY='/libc.so.6=02|10|memcpy' CRUNCH='/libold.so=03|10|crunch'

record_shop() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		task 7 7 0 shop /shop
		stack whole
		sample 0 396 $PARSE $SERVE $MAIN
		sample 0 100 $MEMCPY $PARSE $SERVE $MAIN
		sample 0 4 [kernel]|10|page_fault $PARSE $SERVE $MAIN
		task 7 8 0 helper /shop
		sample 0 300 $MEMCPY $SERVE $MAIN
		stack no_rule
		sample 0 150 $CRUNCH
		sample 0 40 $MEMCPY $CRUNCH
		stack too_large
		sample 0 10 $PARSE $PARSE
	EOF
}

# rows OPTION...: the table on one line
rows() {
	opctl report --tsv "$@" 2>err | tr '\t\n' ' ;'
}

# branches OPTION...: SAMPLES DEPTH SYMBOL; for each node
branches() {
	opctl report --tsv "$@" 2>err | cut -f 1,3,5 | tr '\t\n' ' ;'
}

test_heading_says_where_stacks_end() {
	record_shop
	for view in --no-children --inclusive; do
		opctl report $view | grep -E '^(Stacks|Cut):' >out
		assert_eq lines "$(wc -l <out)" 3
		assert_grep '^Stacks: +80.0% whole$' out
		assert_grep '^Cut: +190 \(19.0%\) in libold.so: .* -fasynchronous-unwind-tables$' out
		assert_grep '^Cut: +10 \(1.0%\) in shop: .* dwarf,BYTES$' out
	done
	opctl report --comm shop >out
	assert_grep '^Stacks: +100.0% whole$' out
	assert_no_grep '^Cut:' out
}

test_heading_sums_jits_and_lists_four() {
	{
		echo "event cycles 1 0"
		printf 'stack whole\nsample 0 999999 %s\nstack no_rule\n' "$MAIN"
		for i in 1 2 3 4 5; do
			echo "task $i $i 0 java /java"
			echo "sample 0 10 [anon]|10"
			echo "sample 0 $i /lib$i%1b=0$i|10"
		done
	} | make-recording >nmiprof.pb.gz
	opctl report >out
	assert_grep '^Stacks: +99.9% whole$' out
	assert_grep '^Cut: +50 .* in \[anon\]: .*PreserveFramePointer' out
	assert_grep '^Cut: +3 .* in lib3\\x1b: ' out
	assert_grep '^Cut: +3 .* elsewhere$' out
}

test_inclusive_shares_are_lower_bounds() {
	record_shop
	opctl report --inclusive >out
	assert_grep '^ +800 >=80.00% +\+20.00 +0.00%  shop +main$' out
	# Ten of the cut stacks show it already.
	assert_grep '^ +510 >=51.00% +\+19.00 .* parse$' out
	assert_grep '^ +200 +20.00% +2.48 +0.00%  - +\[cut\]$' out
	assert_grep '^ +4 +0.40% +0.48 .* page_fault$' out
	assert_grep '^>= marks a lower bound' out
	assert_eq script "$(rows --inclusive -s image)" \
		"810 81.00 shop;440 44.00 libc.so.6;200 20.00 [cut];190 19.00 libold.so;4 0.40 [kernel];"
	assert_grep '20.0% of the stacks end early' err
	assert_eq "by task" "$(rows --inclusive -s comm)" "500 50.00 helper;500 50.00 shop;"

	opctl report --inclusive -s comm,symbol >out
	assert_grep '^ +500 +50.00% +3.09 .* shop +shop +main$' out
	assert_grep '^ +300 >=30.00% +\+20.00 .* helper +shop +main$' out
	opctl report --focus serve >out
	assert_grep '^Showing: .* 80.00% of all at least; cut stacks may hide 20.00% more$' out
	opctl report --callers page_fault >out
	assert_grep '^Showing: .* 0.40% of all$' out
	opctl report >out
	assert_no_grep '>=|\[cut\]' out
}

test_walks_of_frame_pointers() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		sample 0 37 $PARSE $MAIN
		sample 0 63 [kernel]|10|worker_thread [kernel]|20|kthread
		sample 0 9000 $CRUNCH
		sample 0 900 [kernel]|30|page_fault $CRUNCH
	EOF
	opctl report --inclusive >out
	assert_grep '^Stacks: +1.0% are not marked whole but reach main' out
	assert_grep '^Cut: +9900 \(99.0%\) in libold.so: .* record with -g' out
	assert_grep '^ +37 +>=0.37% +\+99.00 .* parse$' out
	assert_grep '^ +9900 +99.00% .* \[cut\]$' out
	opctl report >out
	assert_grep '^Stacks: +not marked' out
	opctl diff --inclusive nmiprof.pb.gz nmiprof.pb.gz >out 2>err
	assert_grep '99.0% of the stacks of nmiprof.pb.gz end early' err
}

test_a_released_recording_keeps_its_rows_for_scripts() {
	rows -i "$V1" --inclusive >out
	assert_grep '13.0% of the stacks end early' err
	opctl export -f folded -i "$V1" >>out
	opctl diff --tsv --inclusive "$V1" "$V1" >>out
	assert_no_grep 'cut' out
	opctl report -i "$V1" --inclusive >out
	assert_grep '^ +870 >=87.00% +\+13.00 .* main$' out
}

test_other_views_put_cut_stacks_apart() {
	record_shop
	opctl export -f folded >out
	assert_grep '^helper;\[cut\];crunch;memcpy 40$' out
	assert_grep '^helper;main;serve;memcpy 300$' out
	opctl flame >out
	assert_grep '\[cut\]' out
	opctl diff --tsv --inclusive nmiprof.pb.gz nmiprof.pb.gz | tr '\t' ' ' >out
	assert_grep '^0 200000000 200000000 .* \[cut\]$' out
}

test_tree_from_the_top() {
	record_shop
	opctl report --tree | sed '1,/^$/d' >out
	cat >wanted <<-'EOF'
		  SAMPLES  PERCENT     SELF  IMAGE      SYMBOL, above its callees
		     1000  100.00%    0.00%             all
		      800 >=80.00%    0.00%  shop       |- main
		      800 >=80.00%    0.00%  shop       |  serve
		      500 >=50.00%   39.60%  shop       |  |- parse
		      100 >=10.00%   10.00%  libc.so.6  |  |  memcpy
		      300 >=30.00%   30.00%  libc.so.6  |  `- memcpy
		      200   20.00%    0.00%             `- [cut]
		      190   19.00%   15.00%  libold.so     |- crunch
		       40    4.00%    4.00%  libc.so.6     |  memcpy
		       10    1.00%    0.00%  shop          `- parse
		       10    1.00%    1.00%  shop             parse

		1 branch is under 0.5%; --percent-limit 0 shows all.

		The stacks under [cut] lack their outer frames, and may belong under any other branch.
	EOF
	diff -u wanted out
	assert_eq threshold "$(branches --tree --percent-limit 30)" \
		"800 1 main;800 2 serve;500 3 parse;300 3 memcpy;"
	assert_eq limit "$(branches --tree -n 2)" "800 1 main;800 2 serve;"
}

test_tree_from_a_function() {
	record_shop
	assert_eq up "$(branches --tree --callers memcpy)" \
		"440 1 memcpy;300 2 serve;300 3 main;100 2 parse;100 3 serve;100 4 main;40 2 crunch;40 3 [cut];"
	assert_eq down "$(branches --tree --callees parse)" \
		"510 1 parse;100 2 memcpy;10 2 parse;4 2 page_fault;"
	assert_eq "every leaf" "$(branches --tree=up --percent-limit 40)" "440 1 memcpy;406 1 parse;"
	assert_eq focus "$(branches --tree --focus crunch)" "190 1 [cut];190 2 crunch;40 3 memcpy;"
}

test_tree_by_task_and_state() {
	record_shop
	assert_eq comm "$(branches --tree -s comm --percent-limit 50)" \
		"500 1 helper;500 1 shop;500 2 main;500 3 serve;500 4 parse;"
	assert_eq pid "$(branches --tree -s pid -n 2)" "1000 1 7;800 2 main;"
	opctl report -i "$SRC/test/data/recording-v1-timed.pb.gz" --tree -s state >out
	assert_grep '^ +2000 +66.64% +0.00% +2.00 s +\|- blocked$' out
	assert_fails 'cannot be sorted by' opctl report --tree -s line
	assert_fails "up or down, not 'left'" opctl report --tree=left
	printf 'event e 1 0\nsample 0 5 %s\n' "$MAIN" | make-recording >flat
	assert_fails 'no call stacks' opctl report --tree -i flat
}

test_deepest_tree_and_hostile_names() {
	awk 'BEGIN {
		print "event e 1 0\ntask 1 1 0 c%1b /p\nstack too_deep"
		for (i = 1; i <= 1024; i++) {
			stack = sprintf(" /p=01|%x|f%d%%1b", i, i) stack
			print "sample 0 1 /p=01|ffff|leaf" substr(stack, index(substr(stack, 2), " ") + 1)
		}
		print "sample 0 1" stack
	}' | sed 's|leaf /p=01.1.f1%1b$|leaf|' | make-recording >nmiprof.pb.gz
	opctl report --tree -s comm --percent-limit 0 >out
	assert_grep 'f1024\\x1b$' out
	assert_no_grep "$(printf '\033')" out
	opctl export -f folded >out
	assert_grep ';\[cut\];f1\\x1b;.*;f1024\\x1b 1$' out
}
