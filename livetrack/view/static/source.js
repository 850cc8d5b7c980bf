// One source: its state, its tile, and what is remembered of its people.

const STALE_AFTER = 1500; // ms without a picture
const SECONDS_SHOWN = 10;
const EVENTS_KEPT = 200;

class Source {
  // `onChosen` is given the id of the face that was clicked, if any.
  constructor(name, onChosen) {
    this.name = name;
    this.figure = element("figure", $("tiles"));
    this.canvas = element("canvas", this.figure);
    this.veil = element("p", this.figure, "", "veil");
    this.label = element("button", this.figure, name);
    this.figure.onclick = (event) => onChosen(event.target === this.canvas ? this.faceAt(event) : undefined);
    this.boxes = new Map();
    this.pictured = performance.now();
  }

  take(message, picture) {
    if (message.run !== this.message?.run) {
      Object.assign(this, { histories: new Map(), events: [], lastEvent: 0, arrivals: [], figures: "", task: null, note: null, noteId: 0 });
    }
    this.message = message;
    this.hear(message);
    if (message.t === null) return;
    this.frame = message;
    this.pictured = performance.now();
    // A picture is missing only for the moment that a source's process takes to hear of this tab.
    this.picture?.close();
    this.picture = picture;
    this.remember(message);
    this.measure(message);
  }

  // While a source's process is busy, its parent speaks for it, and knows nothing of these.
  hear({ task, note, library }) {
    if (note && note.id !== this.noteId) {
      this.noteId = note.id;
      if (note.is_recent || this.task) this.note = note;
    }
    if (task !== undefined) this.task = task;
    this.library = library ?? this.library;
  }

  remember({ t, faces, events }) {
    for (const { id, slow, phase } of faces) this.histories.set(id, [...(this.histories.get(id) ?? []), { t, slow, phase }]);
    for (const [id, samples] of this.histories) {
      while (samples[0]?.t < t - SECONDS_SHOWN) samples.shift();
      if (!samples.length) this.histories.delete(id);
    }
    for (const region of Object.keys(faces[0]?.phase ?? {})) {
      for (const phase of ["neutral", ...Object.keys(PHASE_COLOURS)]) phaseEvents.add(`${region}_${phase}`);
    }
    for (const event of events.filter(({ id }) => id > this.lastEvent)) {
      this.lastEvent = event.id;
      if (!phaseEvents.has(event.name)) this.events = [...this.events.slice(1 - EVENTS_KEPT), event];
    }
  }

  // By frame numbers, so that the rate is the tracker's and not this tab's.
  measure({ t, frame, dropped, cost, delay }) {
    this.arrivals.push({ t, tracked: frame - dropped, cost, delay });
    const [first, last] = [this.arrivals[0], this.arrivals.at(-1)];
    if (t - first.t < 1) return;
    const mean = (key) => ((1000 * this.arrivals.reduce((sum, each) => sum + each[key], 0)) / this.arrivals.length).toFixed(1);
    const fps = ((last.tracked - first.tracked) / (t - first.t)).toFixed(0);
    this.figures = `${fps} fps · ${mean("cost")} ms a frame · ${mean("delay")} ms delay`;
    this.arrivals = [last];
  }

  // One word, and what it means
  state(isConnected) {
    const { status, cause, failure } = this.message;
    if (failure) return ["failed", `The tracker failed: ${failure}`];
    if (status === "ended") return ["ended", "The source has ended, or the tracker was stopped."];
    if (!isConnected) return ["offline", "The tracker went away without a word: it crashed, was killed, or cannot be reached. Trying again."];
    if (status === "connecting") return [status, "Waiting for the first frame."];
    if (status === "reconnecting") return [status, `No frames are coming${cause ? `: ${cause}` : ""}. Trying again.`];
    const silence = performance.now() - this.pictured;
    return silence > STALE_AFTER ? ["stale", `No frame has come for ${Math.round(silence / 1000)} s.`] : ["live", ""];
  }

  faceAt({ offsetX, offsetY }) {
    const away = ([, { x, y, size }]) => Math.hypot(offsetX * devicePixelRatio - x, offsetY * devicePixelRatio - y) / size;
    return [...this.boxes].filter((face) => away(face) < 0.9).sort((a, b) => away(a) - away(b))[0]?.[0];
  }

  draw(chosenId) {
    const context = pen(this.canvas);
    this.boxes.clear();
    if (!this.picture) return;
    const [width, height] = this.frame.size;
    const scale = Math.min(this.canvas.width / width, this.canvas.height / height);
    const flip = $("mirror").checked ? -1 : 1;
    const toCanvas = new DOMMatrix().translate(this.canvas.width / 2, this.canvas.height / 2).scale(flip * scale, scale).translate(-width / 2, -height / 2);
    context.setTransform(toCanvas);
    context.drawImage(this.picture, 0, 0, width, height);
    context.resetTransform();
    const { a, d, e, f } = toCanvas;
    const place = ([x, y]) => [a * (x + 0.5) + e, d * (y + 0.5) + f];
    for (const face of this.frame.faces) {
      this.boxes.set(face.id, drawFace(context, face, this.frame.meshes?.[face.id], place, face.id === chosenId));
    }
  }
}

// The charts show these, and they would crowd the list of events.
const phaseEvents = new Set();
