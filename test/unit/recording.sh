# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The recording as a file: old ones, torn ones, bad ones, sums, and pprof.

V1=$SRC/test/data/recording-v1.pb.gz

# The sum of the first column of "opctl report --tsv OPTION..."
total() {
	opctl report --tsv "$@" 2>/dev/null | awk '{ sum += $1 } END { print sum + 0 }'
}

# member PRINTF-FORMAT: a gzip member of those bytes
member() {
	# shellcheck disable=SC2059 # the format is the data
	printf "$1" | gzip
}

test_format_1_still_opens() {
	make-recording <"$SRC/test/data/recording-v1.txt" >new
	for keys in symbol address,tid,cpu,comm,exe; do
		opctl report -i "$V1" --inclusive --sort $keys >wanted
		opctl report -i new --inclusive --sort $keys >got
		cmp wanted got
	done
	assert_eq samples "$(total -i "$V1")" 1000
}

test_cut_at_every_byte() {
	size=$(wc -c <"$V1")
	for length in $(seq 0 $((size - 1))); do
		status=0
		head -c "$length" "$V1" | opctl report --tsv -i - >out 2>err || status=$?
		assert_grep 'is empty|ends within its header|(after|at) byte [0-9]+' err
		echo "$status $(awk '{ sum += $1 } END { print sum + 0 }' out)"
	done >outcomes
	assert_eq "status and samples" "$(uniq outcomes | tr '\n' ,)" "1 0,0 400,0 870,"
}

test_says_where_a_torn_file_ends() {
	sed '/^flush/ { s/.*/flush\ncrash/; q; }' "$SRC/test/data/recording-v1.txt" |
		make-recording >first
	{ cat first && head -c 30 first; } >torn
	opctl report -i torn >out 2>err
	assert_grep "torn is cut short after byte $(wc -c <first); using the 1.0 s" err
	assert_grep '^Time: .*unfinished' out

	# A file system may leave zeros where the last write was to go.
	{ cat first && head -c 4096 /dev/zero; } >padded
	opctl report -i padded >out 2>err
	assert_grep "damaged after byte $(wc -c <first)" err
	assert_eq samples "$(total -i padded)" 400
}

test_damaged_member_is_not_believed() {
	cp "$V1" damaged
	printf XX | dd of=damaged bs=1 seek=$(($(wc -c <"$V1") - 40)) conv=notrunc 2>/dev/null
	assert_eq samples "$(total -i damaged)" 870
}

test_second_header_is_refused() {
	cat "$V1" "$V1" >joined
	assert_fails "second header.*opctl merge" opctl report -i joined
	zcat joined | gzip >repacked
	assert_fails "second header" opctl report -i repacked
}

test_repacked_file_reads_the_same() {
	zcat "$V1" | gzip -9 >repacked
	opctl report -i "$V1" >original
	opctl report -i repacked | cmp - original
}

test_repacked_file_keeps_its_times() {
	awk 'BEGIN {
		print "event cpu-clock 1000000 1000"
		print "task 7 7 0 prog /bin/prog"
		for (step = 0; step < 12; step++) {
			printf "time %.0f\n", step * 250000000
			print "sample 0", 10 + step * step, "/bin/prog=01|10|f"
			print "sample 0", 200 - step, "/bin/prog=01|20|g"
			if (step % 4 == 3)
				print "flush"
		}
	}' | make-recording >timed
	zcat timed >plain
	gzip -9 <plain >repacked
	opctl report --tsv --sort time,symbol -i timed >original
	for file in plain repacked; do
		opctl report --tsv --sort time,symbol -i $file | cmp - original
	done
	zcat "$V1" >plain
	opctl report --tsv --sort time -i "$V1" >original
	opctl report --tsv --sort time -i plain | cmp - original
}

test_other_files_are_refused() {
	echo hello >text
	assert_fails 'not an nmiprof recording.*opctl import' opctl report -i text
	gzip text
	assert_fails 'not an nmiprof recording' opctl report -i text.gz
	member '\062\000' >foreign
	assert_fails 'it has no sample type' opctl report -i foreign
	member '\302\076\002\010\002' >newer
	assert_fails 'is in format 2' opctl report -i newer
	assert_fails 'Is a directory' opctl report -i .
	assert_fails "no nmiprof.pb.gz here: run 'opctl record'" opctl report
}

test_bad_references_are_refused() {
	{ cat "$V1" && member '\022\007\012\001\177\022\002\001\000'; } >bad
	assert_fails 'malformed: bad location in a sample' opctl report -i bad
	{ cat "$V1" && member '\022\006\012\001\001\022\001\001'; } >bad
	assert_fails 'malformed: bad sample' opctl report -i bad
	{ cat "$V1" && member '\032\004\010\006\050\177'; } >bad
	assert_fails 'malformed: bad mapping' opctl report -i bad
}

test_member_over_the_limit_is_refused() {
	{ cat "$V1" && head -c 17M /dev/zero | gzip -1; } >bomb
	assert_fails "byte $(wc -c <"$V1") unpacks to more than the limit of 16 MiB" \
		opctl report -i bomb
}

test_full_disk_leaves_whole_members() {
	awk 'BEGIN {
		print "event cycles 1000 0"
		for (i = 1; i <= 2000; i++)
			printf "sample 0 1 /a=01|%x\n%s", i * i, i % 100 ? "" : "flush\n"
	}' >spec
	assert_fails 'cannot write: File too large' \
		sh -c 'trap "" XFSZ; ulimit -f 8; make-recording <spec >full'
	gzip -t full
	assert_between samples "$(total -i full)" 100 1900
}

# Enough new addresses for the writer to forget them twice over.
test_writer_memory_levels_off() {
	spec() {
		awk -v rounds="$1" 'BEGIN {
			print "event cycles 1000 0"
			for (i = 0; i < rounds * 50000; i++) {
				if (i % 50000 == 0)
					print "sample 0 1000 /a=01|0|steady\nflush"
				printf "sample 0 1 /a=01|%x|f%d|%x\n", i + 64, i / 64, i - i % 64 + 64
			}
		}'
	}
	spec 44 | env time -f %M -o short make-recording >/dev/null
	spec 132 | env time -f %M -o long make-recording >recording
	assert_between "peak KiB" "$(cat long)" 1 "$(calc "1.2 * $(cat short)")"
	assert_eq samples "$(total -i recording)" 6732000
	assert_eq "top row" "$(opctl report -i recording --tsv -n 1 | cut -f 1,4)" \
		"$(printf '132000\tsteady')"
}

test_merge_sums() {
	make-recording >other <<-EOF
		event branches 100 0
		event cycles 2000000 1000
		info kernel 6.1.0-other
		info source pmu
		tally lost_cpu_buffer 1
		task 300 300 0 shop /opt/shop
		sample 1 500 /opt/shop=0a0b|1110|_ZN4Cart3addEi|1100
		sample 0 60 /opt/shop=0a0b|1110
	EOF
	opctl merge -o sum "$V1" other
	assert_eq "top row" "$(opctl report -i sum --tsv -n 1)" \
		"$(printf '800\t53.33\tshop\tCart::add(int)')"
	assert_eq branches "$(total -i sum -e branches)" 60
	assert_eq cache-misses "$(total -i sum -e cache-misses)" 10
	assert_eq "under main" "$(total -i sum --focus main)" 870
	opctl report -i sum >out
	assert_grep '^Lost: +10 samples' out
	assert_grep '^Source: +pmu' out
	assert_grep '^Kernel: +\(various\)' out
}

test_merge_keeps_the_sum_of_events() {
	printf 'event cycles 1000 0\nsample 0 300 /a=01|1\n' | make-recording >a
	printf 'event cycles 5000 0\nsample 0 100 /a=01|1\n' | make-recording >b
	opctl merge a b 2>err | opctl report -i - >out
	assert_grep 'another period' err
	assert_grep '400 samples, period 2000$' out
}

test_merge_repairs_in_place() {
	head -c -5 "$V1" >torn
	cp torn before
	opctl merge -o torn torn
	cmp torn.old before
	gzip -t torn
	assert_eq samples "$(total -i torn)" 870
	assert_eq mode "$(stat -c %a torn)" 600
}

test_failed_merge_leaves_the_output_alone() {
	cp "$V1" kept
	assert_fails 'cannot open missing' opctl merge -o kept "$V1" missing
	cmp kept "$V1"
	assert_fails 'No space left' opctl merge -o /dev/full "$V1"
}

test_planted_links_are_not_followed() {
	echo precious >victim
	mkdir -m 700 own
	mkdir -m 1777 shared
	ln -s ../target own/link
	ln -s ../victim shared/link
	opctl merge -o own/link "$V1"
	assert_eq "through our own link" "$(total -i target)" 1000
	assert_fails 'directory that others can write' opctl merge -o shared/link "$V1"
	assert_eq victim "$(cat victim)" precious

	[ "$(id -u)" = 0 ] || skip "the rest needs root"
	ln -s .. shared/up
	: >shared/empty
	chown -h 12345 shared/up shared/empty
	assert_fails "another user's symbolic link" opctl merge -o shared/up/victim "$V1"
	assert_fails "another user's symbolic link" opctl count -o shared/up/victim -e tsc true
	assert_fails "another user's symbolic link" \
		readprof -p "$SRC/test/data/readprof-v1.gz" --save shared/up/victim
	assert_eq victim "$(cat victim)" precious
	opctl merge -o shared/empty "$V1"
	assert_eq owner "$(stat -c %u.%a shared/empty)" 0.600
}

test_rows_are_sorted() {
	for seed in 1 2 3; do
		sort-properties $seed || fail "with seed $seed"
	done
}

# Lengths, IDs and counts each outgrow their first bytes, and a member its pieces.
test_rows_of_every_length() {
	awk 'BEGIN {
		print "event cycles 100000 0\ntask 7 7 0 deep /bin/deep"
		for (depth = 1; depth <= 1024; depth += depth < 140 ? 1 : 17) {
			printf "sample 0 %.0f", 2 ^ (depth % 40)
			for (i = 0; i < depth; i++)
				printf " /bin/deep|%x|f%d", ++address, address
			print ""
		}
	}' >script
	awk '/^sample/ { print $3, NF - 3 }' script | sort >wanted
	make-recording <script >deep
	opctl export --format folded -i deep |
		awk '{ print $2, gsub(/;f[0-9]+/, "") }' | sort | cmp - wanted

	command -v go >/dev/null || skip "go is not installed"
	HOME=$PWD go tool pprof -raw -symbolize=none deep |
		awk '/^Locations/ { exit } $1 ~ /^[0-9]+:$/ { sub(":", ""); print $1, NF - 1 }' |
		sort | cmp - wanted
}

test_pprof_agrees() {
	command -v go >/dev/null || skip "go is not installed"
	pprof() {
		HOME=$PWD go tool pprof -top -symbolize=none "$@" |
			awk '$2 ~ /%$/ && $1 ~ /^[0-9]+$/ { print $column, $6 }' column="$column" |
			sed 's/\[gzip\]/0x4242/' | grep -v '^0 ' | sort
	}
	ours() {
		opctl report --tsv "$@" | awk '{ print $1, $4 }' | sort
	}
	opctl merge -o sum "$V1" "$V1"
	for file in "$V1" sum; do
		column=1
		assert_eq rows "$(pprof "$file" | wc -l)" 6
		assert_eq flat "$(pprof "$file")" "$(ours -i "$file")"
		assert_eq label "$(pprof -tagfocus comm=worker "$file")" \
			"$(ours -i "$file" --comm worker)"
		assert_eq "second event" "$(pprof -sample_index 1 "$file")" \
			"$(ours -i "$file" -e cache-misses)"
		column=4
		assert_eq cumulative "$(pprof "$file")" "$(ours -i "$file" --inclusive)"
	done
}

test_labels_and_times_come_back() {
	context-properties
}

test_pprof_sees_the_new_labels() {
	command -v go >/dev/null || skip "go is not installed"
	for wanted in state=blocked:2000 container=^0123456789ab:1000 cgroup=user:2001 \
		stack=no_rule:500; do
		HOME=$PWD go tool pprof -top -symbolize=none -tagfocus "${wanted%:*}" \
			"$SRC/test/data/recording-v1-timed.pb.gz" >out
		assert_grep "accounting for ${wanted#*:}," out
	done
}
