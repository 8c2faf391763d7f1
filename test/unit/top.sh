# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl top in a terminal, on recordings.  views.sh has it live, in a guest.

. "$SRC/test/unit/support/views.sh"

# The last word of each row on the screen.
rows() {
	awk '$2 ~ /%$/ { printf "%s%s", (n++ ? " " : ""), $NF }' screen
}

browse_hotline() {
	build_hotline -O1
	record_hotline
	start_terminal "$1 opctl top -i nmiprof.pb.gz"
	await 'q quit'
}

test_sorting() {
	browse_hotline ''
	assert_grep '^1000 samples .* 50 in the kernel' screen
	assert_grep '^ +0 +0\.00% +95\.00% +hotline +main$' screen
	assert_eq "by self" "$(rows)" 'hot steady clear_page main'
	press o 'o total'
	assert_eq "by total" "$(rows)" 'main hot steady clear_page'
	press o 'o name'
	assert_eq "by name" "$(rows)" 'clear_page hot main steady'
	press o s 's image'
	assert_eq "by image" "$(rows)" 'hotline [kernel]'
	press s s 's pid'
	assert_grep '^ +50 +5\.00% +8  other$' screen
	press e '^5 samples'
	assert_grep 'cache-misses' screen
	press '?' 'step into a function'
	press x q 'exit status 0'
}

test_filter() {
	browse_hotline ''
	press / STEAX BSpace 'Filter: STEA_'
	press Enter '/ STEA '
	assert_eq rows "$(rows)" steady
	assert_grep '15\.00%' screen
	press Escape '/ filter'
	assert_eq rows "$(rows)" 'hot steady clear_page main'
	press / nothing Enter Down Enter '/ nothing'
	assert_eq rows "$(rows)" ''
}

test_step_into_callers_and_instructions() {
	browse_hotline ''
	press Enter 'HOT INSTRUCTIONS'
	assert_grep '^ +800 +100\.00% +hotline +main$' screen
	assert_grep "^ +700 +87\.50% +\+0x[0-9a-f]+ +rep stos.* hotline.c:$(line_of HOT)$" screen
	press Enter '^main in '
	assert_grep '950 +100\.00% +\(no caller was recorded\)' screen
	press Left '^hot in '
	press Left Down Down Enter '^clear_page in \[kernel\]'
	assert_grep 'vmlinux' screen
	assert_grep '^ +50 +100\.00% +\+0x10$' screen
}

test_static_functions_of_one_name_stay_apart() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cycles 1 0
		sample 0 30 /a=00|14|step|10 /a=00|100|walk
		sample 0 10 /a=00|28|step|20 /a=00|200|dance
	EOF
	start_terminal 'opctl top -i nmiprof.pb.gz'
	await 'q quit'
	press Down Enter 'HOT INSTRUCTIONS'
	assert_eq rows "$(rows)" 'dance +0x8'
}

test_scrolling_and_resizing() {
	seq 100 | awk 'BEGIN { print "event cycles 1 0" }
		{ printf "sample 0 %d /a=00|%x|f%d\n", 1000 - $1, $1, $1 }' |
		make-recording >nmiprof.pb.gz
	start_terminal 'opctl top -i nmiprof.pb.gz'
	await 'q quit'
	press End ' f100$'
	assert_grep SYMBOL screen
	assert_no_grep ' f1$' screen
	press Up Enter '^f99 in /a'
	press Left Home ' f1$'

	terminal resize-window -x 10 -y 2
	await '^FINISHED *$'
	terminal send-keys NPage
	terminal resize-window -x 100 -y 60
	await ' f55$'
}

test_colour_unless_no_color() {
	browse_hotline 'NO_COLOR='
	terminal capture-pane -p -e >screen
	assert_grep "$ESC\[31m.*steady" screen
	terminal respawn-pane -k 'NO_COLOR=1 opctl top -i nmiprof.pb.gz --order name'
	await 'o name'
	terminal capture-pane -p -e >screen
	assert_no_grep "$ESC\[3[0-7]m" screen
}

test_names_stay_text() {
	record_hostile
	opctl top -i nmiprof.pb.gz >out
	assert_text out target event source inner outer
	opctl top -i nmiprof.pb.gz --sort pid >out
	assert_text out task

	start_terminal 'opctl top -i nmiprof.pb.gz'
	terminal resize-window -x 300
	await 'q quit'
	press Enter CALLERS
	assert_text screen inner outer
}

test_piped_is_plain() {
	build_hotline -O1
	record_hotline
	opctl top -i nmiprof.pb.gz -e cpu-clock --limit 2 --order total >screen
	assert_eq rows "$(rows)" 'main hot'
	assert_no_grep "$ESC" screen
	opctl top -i nmiprof.pb.gz --filter hot --sort comm >screen
	assert_eq "a row for each event" "$(rows)" 'hotline hotline'
}

test_errors_name_their_cause() {
	assert_fails "cannot sort by 'size'" opctl top --sort size
	assert_fails 'from 0.1 to 3600' opctl top -d 0
	assert_fails 'only one of -a, -p and -i' opctl top -p 1 -i file
	assert_fails 'name a process with -p' opctl top 1234
}
