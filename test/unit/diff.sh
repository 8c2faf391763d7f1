# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl diff, on counts that are known or drawn at random.

. "$SRC/test/unit/support/views.sh"

# recording FILE 'EVENT PERIOD' FUNCTION=SAMPLES...: each a build of its own
recording() {
	file=$1 event=$2 offset=0
	shift 2
	{
		echo "event $event 0"
		for pair; do
			offset=$((offset + 100))
			echo "sample 0 ${pair#*=} /bin/$file=00|$offset|${pair%=*} /bin/$file=00|0|main"
		done
	} | make-recording >"$file"
}

# verdicts OPTION...: "function:change:verdict" for each row, on one line
verdicts() {
	opctl diff --tsv "$@" >out
	awk -F '\t' '{ printf "%s%s:%s:%s", (NR > 1 ? " " : ""), $7, $1, $5 }' out
}

test_amounts_not_shares_largest_first() {
	recording old 'cycles 1000' same=5000 faster=9000 slower=2000 gone=100 rare=3
	recording new 'cycles 1000' added=200 slower=2400 same=5010 faster=1000
	assert_eq verdicts "$(verdicts old new)" \
		'faster:-8000000:shrank slower:400000:grew added:200000:grew gone:-100000:shrank same:10000:noise rare:-3000:noise'

	opctl diff old new >out
	assert_grep '^\* +-7\.49 M +-46\.5% .* 16\.1 M +8\.61 M +\(total\)$' out
	assert_grep '^\* +\+400 k +\+20\.0% .* new +slower$' out
	assert_grep '^\* +\+200 k +new ' out
	assert_grep '^\* +-100 k +gone .* old +gone$' out
	assert_grep '^ +\+10\.0 k +\+0\.2% .* same$' out
}

test_runs_at_different_rates_compare() {
	recording old 'cpu-clock 1000000' same=4000 slower=4000 once=1
	recording new 'cpu-clock 10000' same=400000 slower=440000
	assert_eq verdicts "$(verdicts old new)" \
		'slower:400000000:grew once:-1000000:noise same:0:noise'
	opctl diff old new >out
	assert_grep '\+400 ms +\+10\.0% .* 4\.00 s +4\.40 s ' out
}

test_a_compilers_copies_count_as_their_function() {
	recording old 'cycles 1' f=1000 _Z1gv=1000
	recording new 'cycles 1' f.isra.0=900 f.cold=100 _Z1gv.constprop.3=1000
	assert_eq verdicts "$(verdicts old new)" 'f:0:noise g():0:noise'
}

test_inclusive_counts_recursion_once() {
	recording old 'cycles 1' f=1000 main=1000
	recording new 'cycles 1' f=1500 main=1100
	assert_eq verdicts "$(verdicts --inclusive old new)" \
		'main:600:grew f:500:grew'
}

# random_run FILE SEED GROWTH: Poisson counts for 1,000 functions, of which f1
# has 8,000 samples times GROWTH, and fN 8,000 / N.
random_run() {
	awk -v seed="$2" -v growth="$3" 'BEGIN {
		srand(seed)
		print "event cycles 1000 0"
		for (f = 1; f <= 1000; f++) {
			left = 8000 / f * (f == 1 ? growth : 1)
			for (count = 0; (left += log(1 - rand())) > 0; )
				count++
			if (count)
				printf "sample 0 %d /a=00|%x|f%d\n", count, f, f
		}
	}' | make-recording >"$1"
}

test_chance_is_noise_and_a_tenth_is_not() {
	marked=0 found=0
	for seed in $(seq 20); do
		random_run first "$seed" 1
		random_run second $((seed + 100)) 1
		random_run slower $((seed + 200)) 1.1
		opctl diff --tsv first second >same
		opctl diff --tsv first slower >changed
		assert_between rows "$(wc -l <same)" 990 1000
		! grep -qv noise same || marked=$((marked + 1))
		! grep -q 'grew.*f1$' changed || found=$((found + 1))
	done
	assert_between "tables of 20 with a false mark" $marked 0 3
	assert_between "tables of 20 with the true one" $found 17 20
}

test_the_event_that_both_have() {
	recording old 'branches 10' f=1000
	make-recording >new <<-EOF
		event cycles 1000 0
		event branches 10 0
		sample 0 5 /a=00|0|f
		sample 1 2000 /a=00|0|f
		tally lost_no_mm 4
	EOF
	assert_eq verdicts "$(verdicts old new 2>errors)" 'f:10000:grew'
	assert_grep 'new lost 4 samples' errors
	assert_fails "'cycles' was not recorded" opctl diff -e cycles old new
}

test_errors_name_their_cause() {
	recording time 'cpu-clock 1000' f=1
	recording cycles 'cycles 1000' f=1
	recording unknown 'cycles 0' f=1
	recording empty 'cycles 1000'
	assert_fails 'name two recordings' opctl diff time
	assert_fails 'missing' opctl diff time missing
	assert_fails 'sampled cpu-clock and the other cycles' opctl diff time cycles
	assert_fails 'only one .* what a sample stands for' opctl diff cycles unknown
	assert_fails 'neither .* has samples' opctl diff empty empty
}

test_differential_flame_graph() {
	recording old 'cycles 1' same=1000 slower=1000 gone=1000
	recording new 'cycles 1' same=1000 slower=1400 added=600
	opctl diff --flame -o diff.svg old new
	assert_grep 'frame noise".* width="33\.3.*<title>same ' diff.svg
	assert_grep 'frame grew2".*<title>slower .*\+400, beyond the noise' diff.svg
	assert_grep 'frame grew3".* width="10\.0.*<title>added ' diff.svg
	assert_grep 'frame shrank3".*<title>gone ' diff.svg
}

test_names_stay_text() {
	record_hostile
	opctl diff --inclusive nmiprof.pb.gz nmiprof.pb.gz >out
	assert_text out event inner outer
	opctl diff --tsv nmiprof.pb.gz nmiprof.pb.gz >out
	assert_text out inner
	assert_eq columns "$(awk -F '\t' '{ print NF }' out)" 7
}
