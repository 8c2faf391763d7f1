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

# recorder PID COLUMN: of that process's line in /proc/nmiprof/recorders
recorder() {
	awk -v pid="$1" -v wanted="$2" 'BEGIN {
		split("pid uid state source events taken stored lost", names)
		for (i in names)
			column[names[i]] = i
	} $1 == pid { print $column[wanted] }' /proc/nmiprof/recorders
}

# are_recording COUNT
are_recording() {
	[ "$(grep -c ' running ' /proc/nmiprof/recorders)" -eq "$1" ]
}

# has_taken PID COUNT
has_taken() {
	_taken=$(recorder "$1" taken)
	[ "${_taken:-0}" -ge "$2" ]
}

# Rates, and the deadlines for reading names, hold only where guest time goes by
# instructions.
rates_hold() {
	[ -n "${icount-}" ] && ! any_figures
}

# assert_sampled WHAT FIELD...: the rows have some such samples
assert_sampled() {
	_what=$1
	shift
	[ "$(samples "$@")" -gt 0 ] || fail "no samples of $_what: $(head rows)"
}

# seconds_since UPTIME
seconds_since() {
	calc "$(uptime_now) - $1"
}

uptime_now() {
	cut -d ' ' -f 1 /proc/uptime
}

# in_cgroup PATH COMMAND...: it replaces the shell, so give it one of its own
in_cgroup() {
	mkdir -p "/sys/fs/cgroup$1"
	echo 0 >"/sys/fs/cgroup$1/cgroup.procs"
	shift
	exec "$@"
}

assert_exits() {
	_wanted=$1
	shift
	_got=0
	"$@" || _got=$?
	assert_eq "status of $*" "$_got" "$_wanted"
}

# assert_finished [OPTION]...
assert_finished() {
	opctl report "$@" >heading 2>warnings
	assert_no_grep 'unfinished|ends at' heading
	assert_no_grep 'ends at|not finished' warnings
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

# burner_share NAME [IMAGE]: of the three in "thirds", whose start takes time too
burner_share() {
	_name=$1
	shift
	calc "100 * $(samples "$@" "$_name") / ($(samples "$@" burn_sixty) + \
		$(samples "$@" burn_thirty) + $(samples "$@" burn_ten))"
}

# assert_thirds IMAGE: the rows have the shares of the program "thirds"
assert_thirds() {
	head rows
	assert_between "$1" "$(calc "$(share "$1" burn_sixty) + $(share "$1" burn_thirty) + \
		$(share "$1" burn_ten)")" 94 100.1
	assert_near "$1 burn_sixty" "$(burner_share burn_sixty "$1")" 60 3
	assert_near "$1 burn_thirty" "$(burner_share burn_thirty "$1")" 30 3
	assert_near "$1 burn_ten" "$(burner_share burn_ten "$1")" 10 3
}
