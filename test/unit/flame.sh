# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl flame: the file, and then the page in a browser.

. "$SRC/test/unit/support/views.sh"

record_stacks() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		info target ./shop
		task 1 1 0 shop /shop
		sample 0 300 /shop=01|20|parse /shop=01|10|main
		sample 0 100 /shop=01|20 /shop=01|20 /shop=01|10
		sample 0 200 /shop=01|30|_Z4sendi /shop=01|10
		sample 0 399 [kernel]|10|tcp_sendmsg /shop=01|30 /shop=01|10
		task 2 2 0 cron /cron
		sample 0 1 /cron=02|10|rare
	EOF
}

# quarters FIRST LAST 'COUNT FRAME...': that sample in each of these
quarters() {
	seq -f 'time %.0f' $(($1 * 250000000)) 250000000 $(($2 * 250000000)) |
		sed "a sample 0 $3"
}

# Twelve seconds of steady(), with spike() from 5 to 5.5 s.
record_spike() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		info target ./shop
		task 1 1 0 shop /shop
		$(quarters 0 47 '50 /shop=01|20|steady /shop=01|10|main')
		$(quarters 20 21 '100 /shop=01|30|spike /shop=01|10')
		$(quarters 20 21 '50 /shop=01|40|copy /shop=01|30 /shop=01|10')
		tally duration_ns 12000000000
	EOF
}

# A thread runs for a second, is runnable for one, and is blocked for two.
record_states() {
	make-recording >nmiprof.pb.gz <<-EOF
		event wall-clock 1000000 1000
		task 1 1 0 shop /shop
		state running
		$(quarters 0 3 '250 /shop=01|20|work /shop=01|10|main')
		state runnable
		time 1000000000 1000000000
		sample 0 1000 /shop=01|20 /shop=01|10
		state blocked
		time 2000000000 2000000000
		sample 0 2000 [kernel]|10|schedule /shop=01|30|lock /shop=01|10
		tally duration_ns 4000000000
	EOF
}

# boxes FILE: "name class x width y" for each
boxes() {
	sed -En 's/^<svg class="frame ([a-z]+)[^"]*" x="([0-9.]+)%" width="([0-9.]+)%" y="([0-9]+)".*>([^<]*)<\/text>.*/\5 \1 \2 \3 \4/p' "$1" |
		awk '{ print $1, $2, $3 + 0, $4 + 0, $5 }'
}

test_boxes_stand_on_their_callers() {
	record_stacks
	opctl flame >flame.svg
	boxes flame.svg >got
	diff - got <<-EOF
		all group 0 100 156
		cron group 0 0.1 138
		rare user 0 0.1 120
		shop group 0.1 99.9 138
		main user 0.1 99.9 120
		parse user 0.1 40 102
		parse user 0.1 10 84
		send(int) user 40.1 59.9 102
		tcp_sendmsg kernel 40.1 39.9 84
	EOF
	assert_grep '<title>send\(int\) in shop: 599 samples \(599 ms\), 59\.90%, 200 in itself<' flame.svg
	assert_no_grep 'href|src=|url\(|@import|id="strip"' flame.svg
}

# strip_of FILE: "start step bars"
strip_of() {
	sed -En 's/^<svg id="strip".* data-start="([0-9]+)" data-step="([0-9]+)" data-bars="([0-9]+)".*/\1 \2 \3/p' "$1"
}

# heights CLASS FILE: "bars percent" for each level stretch of that area's top
heights() {
	sed -n "s/^<path class=\"$1\" d=\"M0 100V\(.*\)h1V100z.*/\1/p" "$2" |
		sed 's/h1V/\n/g' | uniq -c | awk '{ print $1, 100 - $2 }' | xargs
}

test_the_strip_places_a_spike() {
	record_spike
	opctl flame >flame.svg
	assert_no_grep 'href|src=|url\(|@import' flame.svg
	assert_eq strip "$(strip_of flame.svg)" '0 250000000 48'
	assert_eq heights "$(heights busy flame.svg)" '20 25 2 100 26 25'
	assert_grep 'data-self="20:100 100"><title>spike ' flame.svg

	opctl flame --time 4,6 >flame.svg
	assert_eq strip "$(strip_of flame.svg)" '4000000000 250000000 8'
	assert_eq heights "$(heights busy flame.svg)" '4 25 2 100 2 25'
}

test_bars_are_as_fine_as_the_times() {
	{
		echo event cycles 1 0
		seq -f 'time %.0f 0' 0 1000000 999000000 | sed 'a sample 0 1 /a=00|1|f'
	} | make-recording | opctl flame -i - >flame.svg
	assert_eq "exact times" "$(strip_of flame.svg)" '0 10000000 100'

	make-recording <<-EOF | opctl flame -i - >flame.svg
		event cycles 1 0
		sample 0 100 /a=00|1|f
		tally duration_ns 1002000000
		flush
		sample 0 100 /a=00|1|f
		tally duration_ns 2900000000
	EOF
	assert_eq "the first release's" "$(strip_of flame.svg)" '0 2000000000 2'
}

test_states_colour_the_boxes_and_the_strip() {
	record_states
	opctl flame >flame.svg
	assert_grep '^<svg class="frame mixed".*<title>main in shop: 4000 samples \(4\.00 s\), 100\.00%; 25\.0% running, 25\.0% runnable, 50\.0% blocked<' flame.svg
	assert_grep '^<svg class="frame blocked kernel".*50\.00%; 100\.0% blocked<' flame.svg
	assert_eq running "$(heights running flame.svg)" '4 100 12 0'
	assert_eq runnable "$(heights runnable flame.svg)" '8 100 8 0'
	assert_eq blocked "$(heights blocked flame.svg)" '16 100'
}

# record_long SECONDS: 2,000 stacks that wait all the time
record_long() {
	awk -v seconds="$1" 'BEGIN {
		print "event wall-clock 1000000 1000\nstate blocked"
		printf "time 0 %d000000000\n", seconds
		for (i = 0; i < 2000; i++)
			printf "sample 0 %d /a=00|%x|f%d /a=00|0|main\n", seconds / 10, i + 16, i
	}' | make-recording >nmiprof.pb.gz
}

test_a_long_recording_makes_a_small_file() {
	for seconds in 3600 360000; do
		record_long $seconds
		opctl flame >flame.svg
		assert_between "bytes for $seconds s" "$(wc -c <flame.svg)" 0 1500000
		assert_between bars "$(strip_of flame.svg | cut -d ' ' -f 3)" 25 240
	done
}

# An hour with a busy start and end, and burst() in the middle.
record_burst() {
	make-recording >nmiprof.pb.gz <<-EOF
		event cpu-clock 1000000 1000
		$(quarters 0 0 '400000 /a=00|20|steady /a=00|10|main')
		$(quarters 14399 14399 '400000 /a=00|20 /a=00|10')
		time 1800000000000
		sample 0 40 /a=00|20 /a=00|10
		sample 0 59 /a=00|30|burst /a=00|10
		sample 0 1 /a=00|40|tiny /a=00|30 /a=00|10
	EOF
}

test_a_box_that_is_wide_in_one_bar_is_kept() {
	record_burst
	opctl flame >flame.svg
	assert_grep ' outside".* data-self="90:59" data-callees="90:1"><title>burst ' flame.svg
	assert_no_grep tiny flame.svg
	opctl flame --min-percent 0.2 >flame.svg
	assert_no_grep '>burst' flame.svg
}

# colours PNG LEFT TOP WIDTH HEIGHT: those of that part, the commonest first
colours() {
	pngtopnm "$1" | pnmcut "$2" "$3" "$4" "$5" | ppmhist -noheader |
		awk '{ printf "%02x%02x%02x\n", $1, $2, $3 }'
}

test_librsvg_draws_it() {
	need rsvg-convert pngtopnm
	record_states
	opctl flame --title IIIIIIII >flame.svg
	rsvg-convert -o flame.png flame.svg
	assert_eq paper "$(colours flame.png 0 0 1200 80 | head -n 1)" ffffff
	colours flame.png 0 0 200 30 >heading
	assert_grep 1c1c1c heading
	assert_eq strip "$(for x in 100 400 900; do
		colours flame.png $x 90 50 10
	done | xargs)" 'f7ab66 9bd88f a9c4ee'
	assert_eq "lock()" "$(colours flame.png 100 174 50 10)" a9c4ee
	assert_between "shades in the root's name" \
		"$(colours flame.png 2 227 30 12 | wc -l)" 10 360
}

test_options_choose_the_boxes() {
	record_stacks
	opctl flame --merge-tasks --min-percent 1 --title Shop -o flame.svg
	assert_eq boxes "$(boxes flame.svg | cut -d ' ' -f 1 | xargs)" \
		'all main parse parse send(int) tcp_sendmsg'
	assert_grep '>Shop</text>' flame.svg
	assert_grep 'under 1% are left out: 1' flame.svg

	opctl flame --focus send >flame.svg
	assert_eq boxes "$(boxes flame.svg | cut -d ' ' -f 1 | xargs)" \
		'all shop main send(int) tcp_sendmsg'
}

test_errors_name_their_cause() {
	echo event cycles 1 0 | make-recording >empty
	assert_fails 'no samples to draw' opctl flame -i empty
	assert_fails 'from 0 to 100' opctl flame --min-percent nan
	assert_fails 'name the recording with -i' opctl flame empty
	record_stacks
	opctl flame --comm cron >flame.svg 2>errors
	assert_grep 'record with -g' errors
}

test_names_stay_text_in_the_xml() {
	need xmllint
	record_hostile
	opctl flame >flame.svg
	opctl diff --flame nmiprof.pb.gz nmiprof.pb.gz >diff.svg
	for file in diff.svg flame.svg; do
		assert_eq scripts "$(xmllint --xpath 'count(//*[local-name()="script"])' $file)" 1
		xmllint --xpath 'string(/)' $file >text
		assert_text text event inner outer
	done
	assert_text text target task
}

# open_page FILE: Chromium takes DevTools commands on a pipe, and has no network.
open_page() {
	need chromium
	mkfifo commands answers
	chromium --headless --no-sandbox --disable-gpu --window-size=1000,600 \
		--user-data-dir="$PWD/chromium" --disable-background-networking \
		--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
		--remote-debugging-pipe 3<commands 4>answers >chromium.log 2>&1 &
	stdbuf -o0 tr '\0' '\n' <answers >answers.log &
	exec 3>commands
	trap 'exec 3>&-; wait' EXIT

	id=0 session=''
	devtools Target.createTarget "{\"url\":\"file://$PWD/$1\"}"
	devtools Target.attachToTarget \
		"{\"targetId\":\"$(answer targetId)\",\"flatten\":true}"
	session="\"sessionId\":\"$(answer sessionId)\","
	wait_for page_is true "!!document.querySelector('.live')"
}

# devtools METHOD PARAMETERS
devtools() {
	id=$((id + 1))
	printf '{"id":%d,%s"method":"%s","params":%s}\0' $id "$session" "$1" "$2" >&3
	wait_for grep -q "^{\"id\":$id,.*}$" answers.log
}

# answer KEY: a string in the last answer
answer() {
	sed -En "s/^\{\"id\":$id,.*\"$1\":\"(([^\"\\\\]|\\\\.)*)\".*/\1/p" answers.log
}

# evaluate JAVASCRIPT, in which box(NAME) is that function's first box
evaluate() {
	box="name => [...document.querySelectorAll('.frame')].find(f => f.lastChild.textContent.startsWith(name))"
	devtools Runtime.evaluate "{\"expression\":\"(box => String($1))($box)\"}"
}

# page_is WANTED JAVASCRIPT
page_is() {
	evaluate "$2"
	[ "$(answer value)" = "$1" ]
}

# assert_page WANTED JAVASCRIPT
assert_page() {
	page_is "$@" || fail "$2: got $(grep "^{\"id\":$id," answers.log), wanted '$1'"
}

# assert_width NAME PERCENT: of the window, as it is drawn
assert_width() {
	assert_page "$2" "Math.round(100 * box('$1').children[1].getBoundingClientRect().width / document.documentElement.clientWidth)"
}

# mouse NAME EVENT...
mouse() {
	evaluate "(r => [r.x + r.width / 2, r.y + r.height / 2])(box('$1').children[1].getBoundingClientRect())"
	at=$(answer value)
	shift
	for event; do
		devtools Input.dispatchMouseEvent "{\"type\":\"$event\",\"x\":${at%,*},\"y\":${at#*,},\"button\":\"left\",\"clickCount\":1}"
	done
}

key() {
	devtools Input.dispatchKeyEvent "{\"type\":\"keyDown\",\"key\":\"$1\"}"
}

# search_for TEXT
search_for() {
	key /
	devtools Input.insertText "{\"text\":\"$1\"}"
}

# slow: Chromium is a large download
test_zoom_search_and_tooltips_in_chromium() {
	record_stacks
	opctl flame >flame.svg
	open_page flame.svg
	assert_width send 60

	mouse tcp_sendmsg mouseMoved
	assert_page 'tcp_sendmsg in [kernel]: 399 samples (399 ms), 39.90%' "byId('details').textContent"

	mouse send mousePressed mouseReleased
	assert_width send 100
	assert_width tcp_sendmsg 67
	assert_width parse 0
	key Escape
	assert_width parse 40

	# parse calls itself, and those samples must count once.
	search_for PARSE
	assert_page 'Matched: 40.00%,2' "[byId('matched').textContent, document.querySelectorAll('.match').length]"
	key Escape
	search_for 'send(int'
	assert_page 'Matched: 59.90%' "byId('matched').textContent"
	key Escape
	search_for '^(tcp|rare)'
	assert_page 'Matched: 40.00%' "byId('matched').textContent"

	assert_page 'rgb(255, 255, 255)' "getComputedStyle(byId('paper')).fill"
	devtools Emulation.setEmulatedMedia '{"features":[{"name":"prefers-color-scheme","value":"dark"}]}'
	assert_page 'rgb(23, 24, 27),rgb(244, 244, 244)' \
		"['paper', 'heading'].map(id => getComputedStyle(byId(id)).fill)"
}

# drag FROM TO: over the strip, in percent of its width
drag() {
	for step in "mousePressed $1" "mouseMoved $2" "mouseReleased $2"; do
		evaluate "(r => [r.x + r.width * ${step#* } / 100, r.y + 9])(byId('ground').getBoundingClientRect())"
		at=$(answer value)
		devtools Input.dispatchMouseEvent "{\"type\":\"${step% *}\",\"x\":${at%,*},\"y\":${at#*,},\"button\":\"left\",\"clickCount\":1}"
	done
}

TITLES="[...document.querySelectorAll('.frame:not(.outside) title')].map(t => t.textContent).join('|')"

# titles_of OPTION...: of the graph that opctl draws with these, as $TITLES
titles_of() {
	opctl flame "$@" | sed -n 's/^<svg class="frame.*<title>\(.*\)<\/title>.*/\1/p' |
		paste -sd '|'
}

# slow: Chromium is a large download
test_choosing_a_stretch_in_chromium() {
	record_spike
	opctl flame >flame.svg
	open_page flame.svg
	assert_width spike 11

	drag 45 42
	assert_page '400 samples (400 ms) from 5 to 5.5 s' "byId('samples').textContent"
	assert_page "$(titles_of --time 5,5.5)" "$TITLES"
	assert_width spike 75
	assert_width steady 25
	search_for copy
	assert_page 'Matched: 25.00%,20,2' "[byId('matched').textContent, byId('found').getAttribute('d').split('V75')[0].split('h1').length - 1, byId('found').getAttribute('d').split('V75').length - 1]"
	key Escape

	# The zoom is kept for as long as its frame has samples.
	mouse spike mousePressed mouseReleased
	key ArrowRight
	assert_page '250 samples (250 ms) from 5.25 to 5.75 s' "byId('samples').textContent"
	assert_width spike 100
	key ArrowRight
	assert_width spike 0
	assert_width steady 100

	key Escape
	key Escape
	assert_page "$(titles_of)" "$TITLES"
	assert_width spike 11
	drag 90 120
	assert_page '250 samples (250 ms) from 10.75 to 12 s' "byId('samples').textContent"
}

# slow: Chromium is a large download
test_a_stretch_has_its_own_states_in_chromium() {
	record_states
	opctl flame >flame.svg
	open_page flame.svg
	paint="['main', 'work'].map(name => getComputedStyle(box(name)).fill)"
	drag 39 99
	assert_page "$(titles_of --time 1.5,4)" "$TITLES"
	assert_page 'rgb(169, 196, 238),rgb(155, 216, 143)' "$paint"
	key Escape
	assert_page 'rgb(217, 217, 217),rgb(217, 217, 217)' "$paint"
}

# slow: Chromium is a large download
test_a_stretch_shows_what_the_whole_leaves_out_in_chromium() {
	record_burst
	opctl flame >flame.svg
	open_page flame.svg
	assert_width burst 0
	drag 50.2 50.2
	assert_width burst 60
	assert_page 'burst in a: 60 samples (60.0 ms), 60.00%, 59 in itself' "box('burst').firstChild.textContent"
	key Escape
	assert_page true "box('burst').classList.contains('outside')"
}

# slow: Chromium is a large download
test_a_tall_graph_shows_its_root_and_controls_in_chromium() {
	{
		echo event cycles 1 0
		echo "sample 0 1 $(seq -f '/a=00|%g|f' 100 | xargs)"
	} | make-recording >nmiprof.pb.gz
	opctl flame >flame.svg
	open_page flame.svg
	wait_for page_is true,true,true "[box('all').children[1], byId('search')].map(e => e.getBoundingClientRect()).map(r => r.top >= 0 && r.bottom <= innerHeight).concat(scrollY > 1000)"
}

# slow: Chromium is a large download
test_names_stay_text_in_chromium() {
	record_hostile
	opctl flame >flame.svg
	open_page flame.svg
	mouse inner mouseMoved mousePressed mouseReleased
	search_for '<script>'
	assert_page 'true,0,1,3' "[byId('details').textContent.startsWith('inner<script>alert'), byId('details').children.length, document.querySelectorAll('script').length, document.querySelectorAll('.match').length]"
}
