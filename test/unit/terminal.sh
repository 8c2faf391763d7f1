# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Colour, progress, help and completion, for every subcommand that has them.

. "$SRC/test/unit/support/views.sh"

# on_terminal COMMAND: what it sends to one goes to the file "out"
on_terminal() {
	need script
	TERM=xterm NO_COLOR='' SHELL=/bin/sh script -qec "$1" /dev/null </dev/null >out
}

subcommands() {
	opctl --help | sed -En 's/^  ([a-z]+)  .*/\1/p'
}

test_colour_only_on_a_terminal() {
	build_hotline -O1
	record_hotline
	for command in report 'annotate hot' 'diff nmiprof.pb.gz nmiprof.pb.gz'; do
		on_terminal "opctl $command"
		assert_grep "$ESC\[(1|31)m" out
		for plain in "NO_COLOR=1 opctl $command" "TERM=dumb opctl $command" \
			"opctl $command | cat" "opctl $command -o file; cat file"; do
			on_terminal "$plain"
			assert_grep hot out
			assert_no_grep "$ESC\[[0-9]*m" out
		done
	done
}

test_no_binary_files_on_a_terminal() {
	build_hotline -O1
	record_hotline
	for command in flame 'export -f gmon'; do
		on_terminal "! opctl $command"
		assert_grep 'to a terminal; name a file with -o' out
	done
}

test_progress_while_the_input_is_slow() {
	build_hotline -O1
	record_hotline
	mkfifo slow
	start_terminal 'opctl report -i - <slow'
	exec 3>slow
	await '^Reading the recording\.\.\. 1 s'
	cat nmiprof.pb.gz >&3
	exec 3>&-
	await 'exit status 0'
	assert_grep ' hot$' screen
	assert_no_grep 'Reading' screen

	(sleep 0.7 && cat nmiprof.pb.gz) | opctl report -i - >out 2>errors
	assert_no_grep Reading errors
}

test_each_subcommand_has_examples_and_a_page() {
	assert_between subcommands "$(subcommands | wc -l)" 6 100
	for command in $(subcommands); do
		opctl "$command" --help >help
		assert_grep '^Examples?:' help
		assert_grep "^  .*opctl $command" help
		[ -f "$SRC/Documentation/man/opctl-$command.1" ] ||
			fail "opctl $command has no man page"
	done
}

# tab TEXT EXTENDED-REGEX: types TEXT and a tab on a new command line
tab() {
	terminal send-keys C-u "$1" Tab
	await "^\\$ $2\$"
}

test_completion_in_bash() {
	need bash
	build_hotline -O1
	record_hotline
	printf 'PS1="$ "; . "%s"\n' "$SRC/tools/opctl/completion.bash" >bashrc
	start_terminal 'bash --rcfile bashrc'
	await '^\$'
	tab 'opctl ann' 'opctl annotate'
	tab 'opctl annotate --as' 'opctl annotate --assembly'
	tab 'opctl annotate ste' 'opctl annotate steady'
	tab 'opctl export --format g' 'opctl export --format gmon'
	tab 'opctl flame --comm ot' 'opctl flame --comm other'
	tab 'opctl annotate -i nm' 'opctl annotate -i nmiprof.pb.gz'
	tab 'readprof --leg' 'readprof --legacy-bins'

	make-recording >odd <<-'EOF'
		event cycles 1 0
		sample 0 1 /a=00|0|run`touch%20ran`;x
	EOF
	tab 'opctl annotate -i odd ru' 'opctl annotate -i odd run\\.touch\\ ran\\.\\;x'
	[ ! -e ran ] || fail "a name from the recording was run"
}
