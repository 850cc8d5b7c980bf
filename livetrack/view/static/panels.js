// The panels, which follow the chosen person.

// A bar for each name, from 0 to 1
class Levels {
  constructor(parent) {
    this.parent = parent;
    this.rows = new Map();
    parent.replaceChildren();
  }

  show(levels = {}) {
    const names = Object.keys(levels);
    // Those with no side go last, so that Left and Right stand side by side.
    const isSided = (name) => Number(/(left|right)$/i.test(name));
    for (const name of this.rows.size ? [] : names.sort((a, b) => isSided(b) - isSided(a))) {
      const row = element("div", this.parent, "", "level");
      element("span", row, name);
      this.rows.set(name, [element("i", row), element("data", row)]);
    }
    for (const [name, [bar, figure]] of this.rows) {
      bar.style.scale = `${levels[name] ?? 0} 1`;
      write(figure, levels[name] === null ? "hidden" : (levels[name]?.toFixed(2) ?? "–"));
    }
  }
}

// Those of one run of one source
class Panels {
  constructor(source) {
    for (const id of ["slow", "events", "basis"]) $(id).replaceChildren();
    Object.assign(this, { source, run: source.message.run, charts: new Map(), lastEvent: 0 });
    [this.signals, this.blendshapes] = [new Levels($("signals")), new Levels($("blendshapes"))];
  }

  // `face` is absent while that id is out of view.
  show(id, face) {
    const { frame, histories, events } = this.source;
    if (frame?.kind) document.body.classList.toggle("object", frame.kind !== "face");
    if (face) $("blendshapes-panel").hidden = !face.blendshapes;
    for (const label of document.querySelectorAll(".who")) write(label, id ? `#${id}${face ? "" : ", out of view"}` : "nobody in view");
    $("head").classList.toggle("nobody", !face);
    this.showPose(face);
    this.signals.show(face?.signals);
    this.blendshapes.show(face?.blendshapes);
    this.showBasis(frame?.basis?.[id] ?? []);
    this.showEvents(events);
    for (const [region, slots] of Object.entries(face?.slow ?? {})) {
      if (!this.charts.has(region)) this.charts.set(region, new Chart(region, slots.length, Boolean(face.pose)));
    }
    for (const chart of this.charts.values()) chart.draw(histories.get(id) ?? [], frame.t);
  }

  showPose(face) {
    for (const figure of $("pose").querySelectorAll("b")) {
      const { of, key, unit = "°" } = figure.dataset;
      write(figure, face?.[of] ? `${Math.round(face[of][key])}${unit}` : "–");
    }
  }

  showBasis(images) {
    if (images.join() === this.basis) return;
    this.basis = images.join();
    $("basis").replaceChildren();
    images.map(bytesOf).forEach((greys, number) => {
      const side = Math.sqrt(greys.length);
      const pixels = Uint8ClampedArray.from({ length: 4 * greys.length }, (_, at) => (at % 4 === 3 ? 255 : greys[at >> 2]));
      const figure = element("figure", $("basis"));
      const canvas = Object.assign(element("canvas", figure), { width: side, height: side });
      canvas.getContext("2d").putImageData(new ImageData(pixels, side), 0, 0);
      element("figcaption", figure, number ? `${number}` : "mean");
    });
  }

  showEvents(events) {
    for (const { id, t, face, name } of events.filter((event) => event.id > this.lastEvent)) {
      this.lastEvent = id;
      const row = element("li", $("events"), name);
      row.prepend(element("span", row, `${t.toFixed(1)} s · #${face}`));
      $("events").prepend(row);
      $("events").children[EVENTS_KEPT]?.remove();
    }
  }
}

// A button for each person in view. They are kept from frame to frame, and so is the focus.
function showPeople(ids, chosenId, onChosen) {
  const buttons = new Map([...$("people").children].map((button) => [Number(button.value), button]));
  for (const [id, button] of buttons) if (!ids.includes(id)) button.remove();
  for (const id of ids) {
    const button = buttons.get(id) ?? Object.assign(element("button", $("people"), `#${id}`), { value: id, onclick: () => onChosen(id) });
    button.style.order = id;
    button.ariaPressed = id === chosenId;
  }
}
