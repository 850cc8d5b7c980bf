// The panels, which follow the first face of the chosen source.

const SECONDS_SHOWN = 10;
const SLOT_COLOURS = ["#4ee6b8", "#4dabf7", "#ffd43b", "#f783ac", "#b197fc", "#ffa94d"];
const PHASE_COLOURS = { onset: "#51cf66", apex: "#ffa94d", offset: "#4dabf7" };

// One region's slow features as they scroll by, over its phases.
class Chart {
  constructor(region) {
    const figure = element("figure", $("slow"));
    const caption = element("figcaption", figure);
    element("h2", caption, `Slow features: ${region}`);
    this.phase = element("h2", caption);
    this.canvas = element("canvas", figure);
    this.samples = [];
    this.reach = 4;
  }

  add(t, values, phase) {
    this.samples = this.samples.filter((sample) => sample.t > t - SECONDS_SHOWN && sample.t < t);
    this.samples.push({ t, values: values ?? [], phase });
    this.phase.textContent = phase ?? "";
    this.phase.style.color = PHASE_COLOURS[phase] ?? "";
    const largest = Math.max(4, ...this.samples.flatMap((sample) => sample.values.map(Math.abs)));
    this.reach += 0.2 * (1.1 * largest - this.reach);

    const context = pen(this.canvas);
    const { width, height } = this.canvas;
    const x = (sample) => Math.round(width * (1 - (t - sample.t) / SECONDS_SHOWN));
    this.samples.forEach((sample, index) => {
      if (!PHASE_COLOURS[sample.phase]) return;
      context.fillStyle = `${PHASE_COLOURS[sample.phase]}38`;
      context.fillRect(x(sample), 0, x(this.samples[index + 1] ?? sample) - x(sample), height);
    });
    stroke(context, [[0, height / 2], [width, height / 2]], "#324058");
    Object.assign(context, { lineWidth: Math.max(height / 80, 1.5), lineJoin: "round" });
    SLOT_COLOURS.forEach((colour, slot) => {
      const line = new Path2D();
      let drawing = false;
      for (const sample of this.samples) {
        const known = slot < sample.values.length;
        if (known) line[drawing ? "lineTo" : "moveTo"](x(sample), (height / 2) * (1 - sample.values[slot] / this.reach));
        drawing = known;
      }
      context.strokeStyle = colour;
      context.stroke(line);
    });
  }
}

class Panels {
  constructor() {
    for (const id of ["slow", "signals", "events", "basis"]) $(id).replaceChildren();
    this.charts = new Map();
    this.signals = new Map();
    this.arrivals = [];
    this.lastEvent = 0;
  }

  show(message) {
    const face = message.faces[0];
    $("source").textContent = message.source;
    $("status").textContent = $("status").className = message.status;
    $("note").textContent = message.note ?? "";
    this.showFigures(message);
    if (face) $("pose-panel").hidden = $("signals-panel").hidden = !face.pose;
    this.showPose(face?.pose);
    this.showSignals(face?.signals ?? {});
    this.showBasis(message.basis ?? []);
    this.showEvents(message);
    if (message.t === null) return;
    for (const region of Object.keys(face?.slow ?? {})) if (!this.charts.has(region)) this.charts.set(region, new Chart(region));
    for (const [region, chart] of this.charts) chart.add(message.t, face?.slow[region], face?.phase[region]);
  }

  // By frame numbers, so that the rate is the tracker's and not this tab's.
  showFigures({ t, frame, dropped, cost, delay }) {
    if (t === null) return void ($("figures").textContent = "");
    this.arrivals.push({ t, tracked: frame - dropped, cost, delay });
    const [first, last] = [this.arrivals[0], this.arrivals.at(-1)];
    if (t - first.t < 1) return;
    const mean = (key) => ((1000 * this.arrivals.reduce((sum, each) => sum + each[key], 0)) / this.arrivals.length).toFixed(1);
    const fps = ((last.tracked - first.tracked) / (t - first.t)).toFixed(0);
    $("figures").textContent = `${fps} fps · ${mean("cost")} ms a frame · ${mean("delay")} ms delay`;
    this.arrivals = [last];
  }

  showPose(pose) {
    $("pose").replaceChildren();
    for (const [key, title, unit] of [["yaw", "yaw", "°"], ["pitch", "pitch", "°"], ["roll", "roll", "°"], ["z", "distance", " cm"]]) {
      element("b", element("div", $("pose"), title), pose ? `${Math.round(pose[key])}${unit}` : "–");
    }
  }

  showSignals(signals) {
    for (const name of Object.keys(signals).filter((name) => !this.signals.has(name))) {
      const row = element("label", $("signals"), name.replace("_", " "));
      this.signals.set(name, [Object.assign(element("div", row), { className: "bar" }), element("output", row)]);
    }
    for (const [name, [bar, figure]] of this.signals) {
      bar.style.setProperty("--value", `${100 * (signals[name] ?? 0)}%`);
      figure.textContent = signals[name] === null ? "hidden" : (signals[name]?.toFixed(2) ?? "–");
    }
  }

  showBasis(images) {
    if (images.join() === this.basis) return;
    this.basis = images.join();
    $("basis").replaceChildren();
    for (const text of images) {
      const greys = atob(text);
      const side = Math.sqrt(greys.length);
      const pixels = Uint8ClampedArray.from({ length: 4 * greys.length }, (_, at) => (at % 4 === 3 ? 255 : greys.charCodeAt(at >> 2)));
      const canvas = Object.assign(element("canvas", $("basis")), { width: side, height: side });
      canvas.getContext("2d").putImageData(new ImageData(pixels, side), 0, 0);
    }
  }

  // The charts show the phases, whose other changes would crowd the list.
  showEvents({ events, gestures = [] }) {
    for (const { id, t, face, name } of events.filter((event) => event.id > this.lastEvent)) {
      this.lastEvent = id;
      if (/_(onset|offset|neutral)$/.test(name) && !gestures.includes(name)) continue;
      const row = element("li", $("events"), name);
      row.prepend(element("span", row, `${t.toFixed(1)} s · #${face}`));
      $("events").prepend(row);
      $("events").children[30]?.remove();
    }
  }
}
