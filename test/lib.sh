# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Assertions for test cases, on the host and under busybox in a guest.
#
# A case is a function named test_*.  It runs in a subshell under "set -e", in
# an empty directory of its own, and its output is shown only if it fails.

# No test may ask the servers of whoever runs it.
unset DEBUGINFOD_URLS

fail() {
	echo "$*" >&2
	exit 1
}

# skip REASON
skip() {
	echo "$*"
	exit 77
}

# assert_eq WHAT GOT WANTED
assert_eq() {
	[ "$2" = "$3" ] || fail "$1: got '$2', wanted '$3'"
}

# "make torture" sets it: a debug kernel is too slow for rates, shares and times.
any_figures() {
	[ -n "${ANY_FIGURES-}" ]
}

# assert_numbers WHAT WORD...: a command that failed leaves an empty word
assert_numbers() {
	_what=$1
	shift
	for _number; do
		case ${_number#-} in
		'' | . | *[!0-9.]*) fail "$_what: '$_number' is not a number" ;;
		esac
	done
}

# assert_between WHAT GOT LOW HIGH, bounds included
assert_between() {
	assert_numbers "$1" "$2"
	if [ -z "$3" ] || [ -z "$4" ]; then
		fail "$1: a bound is missing"
	fi
	! any_figures || return 0
	awk -v got="$2" -v low="$3" -v high="$4" 'BEGIN {
		exit !(got + 0 >= low + 0 && got + 0 <= high + 0)
	}' || fail "$1: got '$2', wanted $3 to $4"
}

# assert_near WHAT GOT WANTED TOLERANCE
assert_near() {
	[ -n "$3" ] || fail "$1: the wanted figure is missing"
	assert_between "$1" "$2" "$(calc "$3 - $4")" "$(calc "$3 + $4")"
}

# assert_grep EXTENDED-REGEX FILE
assert_grep() {
	grep -Eq -e "$1" "$2" || fail "no '$1' in $2: $(head -n 40 "$2")"
}

# assert_no_grep EXTENDED-REGEX FILE
assert_no_grep() {
	[ -e "$2" ] || fail "no file $2"
	_found=0
	grep -E -e "$1" "$2" >&2 || _found=$?
	[ "$_found" -eq 1 ] || fail "unwanted '$1' in $2"
}

# assert_fails EXTENDED-REGEX COMMAND...: it fails, and says this on stderr
assert_fails() {
	_wanted=$1
	shift
	if "$@" >.stdout 2>.stderr; then
		fail "succeeded, but should have failed: $*"
	fi
	assert_grep "$_wanted" .stderr
}

# against_target WHAT GOT MOST, or WHAT GOT least LEAST: for a benchmark.  A
# miss fails nothing; test/run ends with the list of these lines.
against_target() {
	[ $# -eq 4 ] || set -- "$1" "$2" most "$3"
	assert_numbers "$1" "$2" "$4"
	WHAT=$1 awk -v got="$2" -v bound="$3" -v target="$4" 'BEGIN {
		met = bound == "least" ? got + 0 >= target + 0 : got + 0 <= target + 0
		printf "target %-7s %s: %.4g, at %s %s\n", met ? "met:" : "missed:",
			ENVIRON["WHAT"], got, bound, target
	}'
}

# calc EXPRESSION, in floating point
calc() {
	awk "BEGIN { printf \"%.6f\", $1 }"
}

# field KEY FILE: the rest of the line that begins with the word KEY
field() {
	awk -v key="$1" '$1 == key { sub(/^[^ \t]+[ \t]*/, ""); print; exit }' "$2"
}

# put TEXT FILE: echo in a form that can be given to assert_fails
put() {
	echo "$1" >"$2"
}

# wait_for COMMAND...: polls until it succeeds, for a minute at most
wait_for() {
	_tries=600
	until "$@"; do
		_tries=$((_tries - 1))
		[ "$_tries" -gt 0 ] || fail "never came true: $*"
		sleep 0.1
	done
}
