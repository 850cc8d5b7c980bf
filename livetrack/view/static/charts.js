// One person's slow features as they scroll by, over their phases.

const SLOT_COLOURS = ["#4ee6b8", "#74c0fc", "#ffd43b", "#f783ac", "#b197fc", "#ced4da"];
const PHASE_COLOURS = { onset: "#51cf66", apex: "#ffa94d", offset: "#4dabf7" };
// The other slots are learned from the person, and go by their numbers.
const SLOT_NAMES = { mouth: ["open", "smile"], eyes: ["open"], brows: ["raise"] };
const LONGEST_JOIN = 0.5; // seconds between samples, beyond which the line breaks

class Chart {
  constructor(region, slots, isFace) {
    this.region = region;
    const figure = element("figure", $("slow"));
    const caption = element("figcaption", figure);
    element("h3", caption, region);
    this.phase = element("b", caption, "", "phase");
    this.colours = SLOT_COLOURS.slice(0, slots);
    const key = element("span", caption, "", "key");
    this.colours.forEach((colour, slot) => {
      element("span", key, (isFace && SLOT_NAMES[region]?.[slot]) || `${slot}`, "line").style.setProperty("--colour", colour);
    });
    this.canvas = element("canvas", figure);
    this.reach = 4;
  }

  draw(samples, t) {
    const phase = samples.at(-1)?.t === t ? samples.at(-1).phase[this.region] : undefined;
    write(this.phase, phase ?? "");
    this.phase.style.color = PHASE_COLOURS[phase] ?? "";
    const largest = Math.max(4, ...samples.map(({ slow }) => Math.max(...slow[this.region].map(Math.abs))));
    this.reach = Math.max(1.1 * largest, 0.95 * this.reach);

    const context = pen(this.canvas);
    const text = 0.75 * parseFloat(getComputedStyle(this.canvas).fontSize) * devicePixelRatio;
    const [left, right, bottom] = [2.4 * text, this.canvas.width, this.canvas.height - 1.3 * text];
    const x = (time) => right - ((right - left) * (t - time)) / SECONDS_SHOWN;
    const y = (value) => (bottom / 2) * (1 - value / this.reach);
    const isJoined = (index) => samples[index].t - samples[index - 1]?.t < LONGEST_JOIN;
    samples.forEach((sample, index) => {
      const colour = PHASE_COLOURS[sample.phase[this.region]];
      if (!colour || !isJoined(index)) return;
      const [from, to] = [samples[index - 1].t, sample.t].map((time) => Math.round(x(time)));
      context.fillStyle = `${colour}40`;
      context.fillRect(from, 0, to - from, bottom);
    });
    this.drawScale(context, text, left, y);
    context.lineWidth = 1.5 * devicePixelRatio;
    // The first slots matter most, so they go on top.
    for (const [slot, colour] of [...this.colours.entries()].reverse()) {
      context.beginPath();
      samples.forEach((sample, index) => context[isJoined(index) ? "lineTo" : "moveTo"](x(sample.t), y(sample.slow[this.region][slot])));
      context.strokeStyle = colour;
      context.stroke();
    }
  }

  drawScale(context, text, left, y) {
    const { width, height } = this.canvas;
    const tick = [200, 100, 50, 20, 10, 5, 3].find((size) => size < 0.8 * this.reach);
    Object.assign(context, { font: `${text}px system-ui, sans-serif`, fillStyle: "#93a1b5", textAlign: "right", textBaseline: "middle" });
    for (const value of [-tick, 0, tick]) {
      stroke(context, [[left, y(value)], [width, y(value)]], value ? "#222c3d" : "#3a4a66");
      context.fillText(value, left - 0.4 * text, y(value));
    }
    for (const [label, align, at] of [[`${SECONDS_SHOWN} s ago`, "left", left], ["now", "right", width]]) {
      context.textAlign = align;
      context.fillText(label, at, height - 0.55 * text);
    }
  }
}
