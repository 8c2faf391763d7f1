# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl report, given what people type for perf report.

V1=$SRC/test/data/recording-v1.pb.gz

# same 'PERF'S OPTIONS' 'OURS'
# shellcheck disable=SC2086 # each is several words
same() {
	opctl report -i "$V1" $1 >theirs
	opctl report -i "$V1" $2 >ours
	diff -u ours theirs || fail "'$1' is not '$2'"
}

# rows OPTION...: the table on one line
rows() {
	opctl report -i "$V1" --tsv "$@" 2>err | tr '\t\n' ' ;'
}

test_views() {
	same '--stdio --no-children -n --header -f -I' ''
	same '-n' ''
	same '-n --stdio -n2' '--limit 2'
	same --children --inclusive
	same '--children --no-children' ''
	same '--children -g none' --inclusive
	same '-g --stdio' --tree
	same '--stdio -g graph,15,caller' '--tree --percent-limit 15'
	same '-gcallee' --tree=up
	same '--call-graph=fractal,0.5,callee' --tree=up
	same '-g --no-children --sort dso,sym' --tree=up
	same '--no-children -G' --tree
	assert_fails 'export --format folded' opctl report -g folded
	assert_fails "not 'address'" opctl report -g graph,address
	assert_fails 'takes a number' opctl report -n -1
}

test_keys_and_filters() {
	same '--sort comm,dso,sym' '-s comm,symbol'
	same '-s overhead,dso' '-s image'
	same '-s addr' '-s address'
	same '-s srcline' '-s line'
	same -T '-s tid'
	same '-c worker -C 1' '--comm worker --cpu 1'
	same '--comms gzip' '--comm gzip'
	for key in parent ''; do
		assert_fails '^  symbol, image, .*, state, time, branch$' opctl report --sort "dso,$key"
	done
}

test_percent_limit() {
	assert_eq rows "$(rows --percent-limit 25)" "300 30.00 shop Cart::add(int);250 25.00 libc.so.6 memcpy;"
	assert_eq "by time" "$(rows --percent-limit 41 -s time)" "470 47.00 1.00;"
	opctl report -i "$V1" --percent-limit 25 >out
	assert_grep '^4 rows are under 25%' out
}

test_some_images_or_functions() {
	assert_eq images "$(rows -d 'libc.so.6,[kernel.kallsyms]')" \
		"250 25.00 libc.so.6 memcpy;120 12.00 [kernel] copy_page;"
	assert_eq "by task" "$(rows --dsos /lib/libc.so.6 -s comm)" "150 15.00 worker;100 10.00 shop;"
	assert_eq functions "$(rows -S 'walk,Cart::add(int)' --children)" \
		"470 47.00 shop walk;400 40.00 shop Cart::add(int);"
	assert_eq named "$(rows -U -s comm)" "470 47.00 worker;400 40.00 shop;50 5.00 gzip;"
	assert_fails "no sample has an image called 'libm'" opctl report -i "$V1" -d libm
	assert_fails 'a tree has every function' opctl report -i "$V1" -g -d shop
}

test_header_only() {
	opctl report -i "$V1" --header-only >out
	assert_grep '^Event: +cache-misses' out
	assert_no_grep SAMPLES out
}

# The options of perf 6.1.  One that is taken gets as far as the missing file.
test_every_option_works_or_says_what_to_use() {
	for option in -b -c -C -d -D -F -f -g -G -I -k -M -n -p -q -S -t -T -U -v -w -x \
		--asm-raw --branch-history --branch-stack --column-widths --demangle \
		--demangle-kernel --disable-order --disassembler-style --dump-raw-trace \
		--exclude-other --field-separator --fields --full-source-path --group \
		--group-sort-idx --hierarchy --ignore-callees --ignore-vmlinux --inline \
		--itrace --kallsyms --max-stack --mem-mode --mmaps --modules --no-demangle \
		--ns --objdump --parent --percent-type --percentage --prefix --prefix-strip \
		--pretty --quiet --raw-trace --samples --show-cpu-utilization --show-info \
		--show-on-off-events --show-ref-call-graph --show-total-period --skip-empty \
		--socket-filter --source --stats --stdio-color --stitch-lbr --switch-off \
		--switch-on --symbol-filter --symfs --tasks --total-cycles --tui --verbose; do
		assert_fails "for perf's $option: |requires an argument|cannot open missing" \
			opctl report -i missing "$option"
	done
}
