// SPDX-License-Identifier: GPL-2.0
// Redraws the flame graph for the stretch that is chosen in the strip.
/// <reference path="flame.js" />
/* global allFrames, byId, hooks, numberOf, search, textOf, zoom, zoomed */

const STATES = ["mixed", "running", "runnable", "blocked"];
const MAIN_STATE_PERCENT = 75;
const STRIP_HINT = "Drag to choose a stretch, and move it with the arrow keys.";

/**
 * @typedef {{first: number, end: number}} Stretch in bars; end is not in it
 * @typedef {{state: number, bar: number, count: number, own: boolean}} Cell
 * @typedef {{states: number[], all: number, own: number}} Sum
 */

const strip = byId("strip");
const nrBars = numberOf(strip, "data-bars");
const period = numberOf(strip, "data-period");
const hasStates = !strip.querySelector(".busy");

// put_counts() in strip.c has the format.
/** @param {Frame} frame @param {boolean} own @returns {Cell[]} */
function readCells(frame, own) {
	const text = frame.element.getAttribute(own ? "data-self" : "data-callees");
	let slot = -1;

	return (text ? text.split(" ") : []).map((word) => {
		const numbers = word.split(":").map(Number);

		slot = numbers.length > 1 ? numbers[0] : slot + 1;
		return {
			state: Math.floor(slot / (nrBars + 1)),
			bar: slot % (nrBars + 1),
			count: numbers[numbers.length - 1],
			own,
		};
	});
}

// What each frame has in the whole recording, and in the stretch.
const records = new Map(allFrames.map((frame) => [frame, {
	cells: readCells(frame, true).concat(readCells(frame, false)),
	left: frame.left,
	width: frame.width,
	title: textOf(frame.element, "title"),
	sum: /** @type {Sum} */ ({ states: [], all: 0, own: 0 }),
	nextLeft: 0,
}]));

/** @param {Frame} frame */
function recordOf(frame) {
	const record = records.get(frame);

	if (!record)
		throw new Error("a frame was not read");
	return record;
}

/** @param {Iterable<Frame>} frames */
function sumByBar(frames) {
	const sums = new Array(nrBars + 1).fill(0);

	for (const frame of frames) {
		for (const cell of recordOf(frame).cells)
			sums[cell.bar] += cell.count;
	}
	return sums.slice(0, nrBars);
}

const barTotals = sumByBar(allFrames);
const wholeSummary = byId("samples").textContent;
/** @type {Stretch | undefined} */
let chosen;
let anchor = -1; // the bar where a drag began

// As amount_of() in amount.c.
/** @param {number} samples */
function describeSamples(samples) {
	const units = numberOf(strip, "data-clock") ?
		[" ns", " us", " ms", " s"] : ["", " k", " M", " G", " T"];
	let value = samples * period;
	let unit = 0;

	if (!value)
		return `${samples} samples`;
	for (; unit < units.length - 1 && value >= 999.5; unit++)
		value /= 1000;

	const decimals = unit ? Number(value < 99.95) + Number(value < 9.995) : 0;

	return `${samples} samples (${value.toFixed(decimals)}${units[unit]})`;
}

/** @param {Stretch} stretch */
function describeStretch(stretch) {
	const [start, end] = [stretch.first, stretch.end].map((bar) =>
		(numberOf(strip, "data-start") + bar * numberOf(strip, "data-step")) / 1e9);

	return `${start} to ${end} s`;
}

// As put_tooltip() in svg.c.  The figures have no colon, though a name may.
/** @param {string} title @param {Sum} sum @param {number} percent */
function retitle(title, sum, percent) {
	const shares = STATES.map((name, state) => state && sum.states[state] ?
		`${(100 * sum.states[state] / sum.all).toFixed(1)}% ${name}` : "");

	return title.slice(0, title.lastIndexOf(": ") + 2) +
		`${describeSamples(sum.all)}, ${percent.toFixed(2)}%` +
		(sum.own && sum.own < sum.all ? `, ${sum.own} in itself` : "") +
		(shares.some(Boolean) ? "; " + shares.filter(Boolean).join(", ") : "");
}

/** @param {Stretch} stretch */
function sumStretch(stretch) {
	for (const record of records.values())
		record.sum = { states: STATES.map(() => 0), all: 0, own: 0 };
	for (const frame of allFrames.slice().reverse()) {
		const { cells, sum } = recordOf(frame);

		for (const cell of cells) {
			if (cell.bar < stretch.first || cell.bar >= stretch.end)
				continue;
			sum.states[cell.state] += cell.count;
			sum.own += cell.own ? cell.count : 0;
		}
		sum.all = sum.states.reduce((a, b) => a + b);
		if (frame.parent) {
			const { states } = recordOf(frame.parent).sum;

			sum.states.forEach((count, state) => (states[state] += count));
		}
	}
}

// As main_state() in svg.c.
/** @param {Element} element @param {Sum} sum */
function paintState(element, sum) {
	const state = sum.states.findIndex((count) => 100 * count >= MAIN_STATE_PERCENT * sum.all);

	element.classList.remove(...STATES);
	element.classList.add(STATES[Math.max(state, 0)]);
}

/** @param {Frame} frame @param {number} total */
function fitToStretch(frame, total) {
	const record = recordOf(frame);
	const percent = total && 100 * record.sum.all / total;

	if (frame.parent) {
		frame.left = recordOf(frame.parent).nextLeft;
		frame.width = percent;
		recordOf(frame.parent).nextLeft += percent;
	}
	record.nextLeft = frame.left;
	if (frame.width)
		frame.element.children[0].textContent = retitle(record.title, record.sum, percent);
}

/** @param {Frame} frame */
function fitToWhole(frame) {
	const { left, width, title } = recordOf(frame);

	Object.assign(frame, { left, width });
	frame.element.children[0].textContent = title;
}

/** @param {Stretch | undefined} stretch */
function mark(stretch) {
	byId("veil").setAttribute("d", stretch ?
		`M0 0H${stretch.first}V100H0zM${stretch.end} 0H${nrBars}V100H${stretch.end}z` : "");
}

/** @param {Stretch | undefined} stretch */
function choose(stretch) {
	chosen = stretch;
	mark(stretch);
	sumStretch(stretch || { first: 0, end: nrBars + 1 });

	const total = recordOf(allFrames[0]).sum.all;
	let target = zoomed;

	for (const frame of allFrames) {
		if (stretch)
			fitToStretch(frame, total);
		else
			fitToWhole(frame);
		if (hasStates && recordOf(frame).sum.all)
			paintState(frame.element, recordOf(frame).sum);
	}
	byId("samples").textContent = stretch ?
		`${describeSamples(total)} from ${describeStretch(stretch)}` : wholeSummary;
	while (target.parent && !target.width)
		target = target.parent;
	zoom(target);
	search();
}

/** @param {MouseEvent} event */
function barAt(event) {
	const box = byId("ground").getBoundingClientRect();
	const bar = Math.floor(nrBars * (event.clientX - box.left) / box.width);

	return Math.max(0, Math.min(bar, nrBars - 1));
}

/** @param {MouseEvent} event */
function draggedTo(event) {
	const bar = barAt(event);
	const from = anchor < 0 ? bar : anchor;

	return { first: Math.min(from, bar), end: Math.max(from, bar) + 1 };
}

strip.addEventListener("pointerdown", (event) => {
	if (event.button)
		return;
	anchor = barAt(event);
	strip.setPointerCapture(event.pointerId);
	mark(draggedTo(event));
});
strip.addEventListener("pointermove", (event) => {
	const stretch = draggedTo(event);
	const samples = barTotals.slice(stretch.first, stretch.end).reduce((a, b) => a + b);

	byId("details").textContent =
		`${describeStretch(stretch)}: ${describeSamples(samples)}. ${STRIP_HINT}`;
	if (anchor >= 0)
		mark(stretch);
});
// A large graph takes too long to redraw at every move.
strip.addEventListener("pointerup", (event) => {
	if (anchor >= 0)
		choose(draggedTo(event));
});
strip.addEventListener("lostpointercapture", () => {
	anchor = -1;
	mark(chosen);
});

hooks.escape = () => chosen && choose(undefined);
hooks.arrow = (by) => {
	if (chosen && chosen.first + by >= 0 && chosen.end + by <= nrBars)
		choose({ first: chosen.first + by, end: chosen.end + by });
};
hooks.found = (frames) => {
	const peak = Math.max(...barTotals);
	const steps = sumByBar(frames).map((samples) => `V${100 - 100 * samples / peak}h1`);

	byId("found").setAttribute("d", `M0 100${steps.join("")}V100z`);
};
