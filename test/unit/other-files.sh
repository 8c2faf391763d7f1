# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Other tools' files: pprof, the text of perf script, and folded stacks.
# shellcheck disable=SC2094 # a file and a word of the same name

. "$SRC/test/unit/support/views.sh"

DATA=$SRC/test/data

folded() {
	opctl export --format folded --mark-kernel "$@"
}

# imported FILE...: as folded stacks
imported() {
	opctl import -o imported.pb.gz "$@"
	folded -i imported.pb.gz
}

# Each prints "COUNT FUNCTION" for the named functions that have samples of their own.
our_rows() {
	opctl report --tsv "$@" | awk -F '\t' '$1 && $4 !~ /^0x/ { print $1, $4 }' | sort
}

pprof_rows() {
	go tool pprof -top -nodefraction=0 -unit=B "$@" 2>/dev/null |
		awk '$2 ~ /%$/ && $1 + 0 { sub(/B$/, "", $1); print $1, $6 }' | sort
}

test_profiles_of_go_read_as_in_pprof() {
	need go
	GOCACHE=$PWD/cache go run "$SRC/test/unit/support/profiled.go"
	our_rows -i cpu.pb.gz >ours
	assert_grep ' main\.inlined$' ours
	pprof_rows -sample_index=samples cpu.pb.gz | diff - ours
	opctl report -i cpu.pb.gz >report
	assert_grep '^Event: +cpu, [0-9]+ samples, period 10000000 ns' report
	assert_no_grep '^Lost' report
	folded -i cpu.pb.gz >stacks
	assert_grep '^runtime.main;main.main;main.work;main.inlined [0-9]+$' stacks

	our_rows -i heap.pb.gz >ours
	pprof_rows heap.pb.gz | diff - ours
	pprof_rows -sample_index=alloc_objects heap.pb.gz >theirs
	our_rows -i heap.pb.gz -e alloc_objects | diff theirs -
	opctl report -i heap.pb.gz >report
	assert_grep 'inuse_space counts bytes' report
}

test_every_reader_takes_a_pprof_file() {
	cp "$DATA/pprof-go.pb.gz" go
	wanted=$(folded -i go)
	zcat go >plain
	{ head -c 100 plain | gzip && tail -c +101 plain | gzip; } >two-members
	for file in plain two-members; do
		assert_eq "$file" "$(folded -i $file)" "$wanted"
		assert_eq "$file, piped" "$(dd bs=1 status=none <$file | folded -i -)" "$wanted"
		assert_eq "$file, imported" "$(imported $file)" "$wanted"
	done
	opctl merge -o twice go plain
	assert_eq merged "$(folded -i twice)" "$(echo "$wanted" | awk '{ $2 *= 2; print }')"
	opctl flame -i go -o svg
	assert_grep main.inlined svg
	opctl diff go twice >out
}

test_recording_reads_gunzipped_or_rewritten() {
	zcat "$DATA/recording-v1.pb.gz" >plain
	assert_eq gunzipped "$(opctl report -i plain)" \
		"$(opctl report -i "$DATA/recording-v1.pb.gz")"
	need go
	go tool pprof -proto -symbolize=none -output rewritten plain
	assert_eq rewritten "$(our_rows -i rewritten --sort symbol,comm)" \
		"$(our_rows -i plain --sort symbol,comm)"
}

# shellcheck disable=SC2059 # the escapes are the point
test_bad_pprof_files_are_refused() {
	start='\062\000\062\001a\012\004\010\001\020\001'
	printf "$start"'\022\002\020\003' >stackless
	assert_eq "no stack" "$(folded -i stackless)" '[unknown] 3'
	printf "$start"'\022\004\010\007\020\003' >bad
	assert_fails 'an ID that it does not define' opctl report -i bad
	printf "$start"'\022\004\020\003\020\003' >bad
	assert_fails 'wrong number of values' opctl report -i bad
	printf "$start"'\022\013\020\377\377\377\377\377\377\377\377\377\001' >bad
	assert_fails "negative values.*opctl diff" opctl report -i bad
	printf "$start"'\032\004\010\001\050\011' >bad
	assert_fails 'a string that it does not have' opctl report -i bad
	head -c 129M /dev/zero | gzip -1 >bomb
	assert_fails 'over the limit of 128 MiB' opctl report -i bomb
}

test_perf_data_is_told_how_to_convert() {
	printf 'PERFILE2\150\0\0\0\0\0\0\0' >my.data
	advice='perf script -F \+pid -i my.data \| opctl import -$'
	assert_fails "$advice" opctl import my.data
	assert_fails "$advice" opctl report -i my.data
}

test_perf_script() {
	imported "$DATA/text-perf-script.txt" >out
	diff - out <<-'EOF'
		Web Content 2;[libxul.so];std::vector<int>::at(unsigned long) 1
		Web Content 2;[unknown] 1
		dd;[dd];read;ksys_read_[k];ext4_read_[k] 2
		dd;main;inner 1
	EOF
	opctl report -i imported.pb.gz >report
	assert_grep '^Event: +cpu-clock, 5 samples, period 250000 ns' report
	assert_grep '^Lost: +7 samples' report
	assert_eq "by pid, tid and CPU" \
		"$(folded -i imported.pb.gz --pid 20 --tid 21 --cpu 1 | wc -l)" 2
	assert_eq "another event" "$(folded -i imported.pb.gz -e sched:sched_switch)" \
		'cc1;schedule_[k] 1'
}

test_perf_script_with_other_fields() {
	for line in '  a b  7  1.5:  10 cycles:u:  4a0 f+0x1 (/a (deleted))' \
		'a b 7 [001] 1.000000001: cycles:u: 4a0 f (/a)' \
		'a b 7/8 10 cycles:u: 4a0 f' 'a b -1 [000] cycles:u: 4a0 f'; do
		echo "$line" >text
		assert_eq "$line" "$(imported text)" 'a b;f 1'
		folded -i imported.pb.gz -e cycles:u >/dev/null
	done
}

test_perf_agrees_with_its_import() {
	need perf
	perf record -q -g -e cpu-clock:u -c 1000000 hot_loop 200000000 >/dev/null ||
		skip "perf may not sample here"
	perf report --stdio -q --no-children -g none -F sample,sym |
		awk '$1 && $3 !~ /^0x/ { print $1, $3 }' | sort >theirs
	assert_grep '^[0-9]{2,} ' theirs
	for options in '' -G '--header -F +pid,+srcline --ns'; do
		# shellcheck disable=SC2086 # a list of options
		perf script --no-inline $options | opctl import -
		our_rows | diff theirs -
	done
}

test_folded_stacks() {
	imported "$DATA/text-folded.txt" >out
	diff - out <<-'EOF'
		java;Thread 1;a\x3bb 2
		java;Thread 1;run(int, long) 15
		sh;read;vfs_read_[k] 3
	EOF
	cp out first
	assert_eq "once more" "$(imported first)" "$(cat first)"
	assert_eq summed "$(imported first first | tail -n 1)" 'sh;read;vfs_read_[k] 6'

	seq 2000 | tr '\n' ';' | sed 's/$/leaf 5/' >deep
	imported deep >out
	assert_grep '^978;979;.*;leaf 5$' out
	opctl report -i imported.pb.gz >report
	assert_grep '^Stacks: +5 ' report
}

test_text_as_people_save_it() {
	for file in "$DATA"/text-*.txt; do
		wanted=$(imported "$file")
		{ printf '\357\273\277\n' && sed 's/$/ \r/' "$file"; } >windows
		expand "$file" | head -c -1 | gzip >edited
		grep --color=always -E '.$|$' "$file" | tr '\n' '\r' >coloured
		assert_eq coloured "$(imported coloured)" "$wanted"
		assert_eq windows "$(imported windows)" "$wanted"
		assert_eq edited "$(imported edited)" "$wanted"
		iconv -t UTF-16 "$file" >wide
		assert_fails 'UTF-16.*iconv' opctl import wide
	done
}

test_bad_text_is_refused() {
	echo earlier >nmiprof.pb.gz
	printf 'a;b 1\na;b\n' >bad
	assert_fails 'bad, line 2: .*must end in a space and a count' opctl import bad
	for count in 1.5 1,000 1.000 -1; do
		echo "a;b $count" >bad
		assert_fails 'line 1: .*whole number' opctl import bad
	done
	printf 'a 1 2\nb 3 4\n' >bad
	assert_fails 'two counts' opctl import bad
	echo hello >bad
	assert_fails 'neither a sample of perf script nor a folded' opctl import bad
	printf 'sh 1 1.0: cycles:\nWarning: something\n' >bad
	assert_fails 'line 2: ' opctl import bad
	head -c 5M /dev/zero | tr '\0' a >bad
	assert_fails 'over the limit of 4 MiB' opctl import bad
	seq 100000 | sed 's/$/x 1/' | gzip | head -c 100000 >bad
	assert_fails 'cut short' opctl import bad
	assert_eq "the earlier file" "$(cat nmiprof.pb.gz)" earlier
}
