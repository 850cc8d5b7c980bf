// Reset, Teach and Calibrate: their dialogs, their prompts, and their outcomes.

const NOTE_SHOWN = 8000; // ms, and more for a long one

class Tasks {
  // `view` gives the chosen source, its state, and the chosen face if it is in view.
  constructor(view, send) {
    Object.assign(this, { view, send, running: null, noteUntil: 0 });
    $("reset").onclick = () => this.start("reset");
    $("teach").onclick = () => this.open($("lesson"));
    $("calibrate").onclick = () => this.open($("calibration"));
    $("lesson").onsubmit = (event) => this.submit(event, "teach", { name: $("name").value, replace: $("replace").checked });
    $("calibration").onsubmit = (event) => this.submit(event, "calibrate");
    for (const button of document.querySelectorAll("dialog .close")) button.onclick = () => button.closest("dialog").close();
    for (const action of ["cancel", "skip"]) $(action).onclick = () => send({ do: action, source: this.running?.name });
    $("dismiss").onclick = () => (this.noteUntil = 0);
  }

  open(dialog) {
    dialog.querySelector("form").reset();
    write(dialog.querySelector(".answer"), "");
    dialog.showModal();
  }

  // The dialog stays open until the tracker has started, or has said why not.
  submit(event, action, details) {
    event.preventDefault();
    this.start(action, details);
  }

  start(action, details = {}) {
    const { source, face } = this.view();
    if (!this.isLive()) return;
    if (!face) return this.say("Nothing was started: nobody is in view.", false);
    this.send({ do: action, source: source.name, face: face.id, seen: source.frame.captured, ...details });
  }

  isLive() {
    const { state } = this.view();
    if (state !== "live") this.say(`Nothing was done: the source was not live (${state}).`, false);
    return state === "live";
  }

  say(text, ok) {
    const inDialog = document.querySelector("dialog[open] .answer");
    const node = inDialog ?? $("note");
    node.textContent = text[0].toUpperCase() + text.slice(1);
    node.classList.toggle("bad", !ok);
    // This one names a file, which the person will want to copy.
    if (!inDialog) this.noteUntil = ok && text.includes("--profile") ? Infinity : performance.now() + NOTE_SHOWN + 30 * text.length;
  }

  show(sources, stateOf) {
    const before = this.running;
    const isGoing = (source) => source.task && !["ended", "failed", "offline"].includes(stateOf(source));
    this.running = [before, this.view().source, ...sources].find((source) => sources.includes(source) && isGoing(source));
    if (this.running && !before) {
      document.querySelector("dialog[open]")?.close();
      this.noteUntil = 0;
    }
    if (before && !this.running && !before.note) this.say(`${this.title} was cut short (${stateOf(before)}).`, false);
    for (const source of sources.filter(({ note }) => note)) {
      this.say(source.note.text, source.note.ok);
      source.note = null;
    }
    this.showTask(this.running?.task, this.running && stateOf(this.running) !== "live");
    $("outcome").hidden = performance.now() > this.noteUntil;
    if ($("lesson").open) this.showLibrary(this.view().source?.library);
  }

  showTask(task, isStalled) {
    $("task").hidden = !task;
    if (!task) return;
    write($("task-title"), (this.title = task.title));
    write($("prompt"), isStalled ? "Waiting for the tracker." : task.prompt);
    $("progress").value = task.progress;
    $("cancel").hidden = !task.can_cancel;
    $("skip").hidden = !task.can_skip;
  }

  showLibrary(library) {
    if (!library || JSON.stringify(library) === this.listed) return;
    this.listed = JSON.stringify(library);
    const { file, gestures, trouble } = library;
    const hadFocus = $("gestures").contains(document.activeElement);
    write($("library"), trouble || (gestures.length ? `In ${file}:` : `None yet. They will be kept in ${file}.`));
    $("gestures").replaceChildren();
    for (const [name, isInUse] of gestures) {
      const row = element("li", $("gestures"));
      element("span", row, name);
      if (!isInUse) element("small", row, "not in use: start with --gestures");
      const button = element("button", row, "Delete");
      button.type = "button";
      button.onblur = () => write(button, "Delete");
      button.onclick = () => {
        if (button.textContent === "Delete") write(button, "Really delete?");
        else if (this.isLive()) this.send({ do: "delete", source: this.view().source.name, name });
      };
    }
    if (hadFocus) $("name").focus();
  }
}
