# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the cases that use oprofilefs or opctl record.

OP=/dev/oprofile
export NMIPROF_MODULE=/nmiprof.ko

# load [PARAMETER]...
load() {
	insmod /nmiprof.ko profile=off "$@"
	mount_oprofilefs
}

# status KEY
status() {
	field "$1" $OP/status
}

status_is() {
	[ "$(status "$1")" = "$2" ]
}

# has_sampled COUNT
has_sampled() {
	[ -e $OP/status ] && status_is state running &&
		[ "$(status samples)" -ge "$1" ]
}

assert_all_accounted_for() {
	assert_eq "taken" "$(status samples)" "$(($(status stored) + $(status lost)))"
	assert_eq "stored" "$(status stored)" \
		"$(($(status kernel) + $(status modules) + $(status user)))"
}

# report [OPTION]...: leaves the rows in the file "rows"
report() {
	opctl report --tsv "$@" >rows
}

# sum COLUMN [FIELD]...: that column, over the rows that have all those fields
sum() {
	_column=$1
	shift
	awk -F '\t' -v column="$_column" -v wanted="$*" '{
		missing = split(wanted, words, " ")
		for (w in words)
			for (i = 3; i <= NF; i++)
				if ($i == words[w]) {
					missing--
					break
				}
		if (!missing)
			total += $column
	} END { print total + 0 }' rows
}

# shellcheck disable=SC2120 # with no fields, all rows
samples() {
	sum 1 "$@"
}

share() {
	sum 2 "$@"
}

# assert_thirds IMAGE: the rows have the shares of the program "thirds"
assert_thirds() {
	head rows
	assert_near "$1 burn_sixty" "$(share "$1" burn_sixty)" 60 3
	assert_near "$1 burn_thirty" "$(share "$1" burn_thirty)" 30 3
	assert_near "$1 burn_ten" "$(share "$1" burn_ten)" 10 3
}
