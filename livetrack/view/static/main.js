// The connection, the choice of a person, and the keys.

const WAIT_FOR_CHOSEN = 3000; // ms for which someone who was picked by hand may be out of view

const sources = new Map();
const choice = { source: null, id: null, byHand: false, seen: 0 };
let socket, panels, head, isHeadAskedFor, lastLook;
let isConnected = false;

const send = (command) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(command));
const stateOf = (source) => source?.state(isConnected) ?? [isConnected ? "connecting" : "offline", ""];
const facesOf = (source) => source?.frame?.faces ?? [];

function view() {
  const { source, id } = choice;
  return { source, state: stateOf(source)[0], face: facesOf(source).find((face) => face.id === id) };
}

function choose(source, id) {
  if (source === choice.source && id === undefined) return;
  Object.assign(choice, { source, id, byHand: id !== undefined, seen: performance.now() });
  draw();
}

function keepChoice() {
  if (view().face) choice.seen = performance.now();
  else if (!choice.byHand || performance.now() - choice.seen > WAIT_FOR_CHOSEN) {
    Object.assign(choice, { id: facesOf(choice.source)[0]?.id, byHand: false });
  }
  const look = document.hidden ? { do: "hide" } : { do: "look", source: choice.source?.name, face: choice.id };
  if (JSON.stringify(look) !== lastLook) send(look);
  lastLook = JSON.stringify(look);
}

// What can change while no frames come
function showStates() {
  keepChoice();
  const { source, state } = view();
  write($("status"), (document.body.dataset.state = state));
  write($("source"), source?.name ?? "");
  write($("figures"), state === "live" ? source.figures : "");
  for (const each of sources.values()) {
    const [word, meaning] = stateOf(each);
    each.figure.dataset.state = word;
    each.label.ariaPressed = each === source;
    write(each.veil, meaning);
  }
  tasks.show([...sources.values()], (each) => stateOf(each)[0]);
}

function draw(changed = sources.values()) {
  showStates();
  const { source, face } = view();
  const tiles = [...changed];
  for (const each of tiles) each.draw(each === source ? choice.id : null);
  if (!tiles.includes(source)) return;
  if (panels?.source !== source || panels.run !== source.message.run) panels = new Panels(source);
  panels.show(choice.id, face);
  showPeople(facesOf(source).map(({ id }) => id), choice.id, (id) => choose(choice.source, id));
  head?.draw(face);
}

async function take(data) {
  const length = new DataView(data).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  const jpeg = new Uint8Array(data, 4 + length);
  const picture = jpeg.length ? await createImageBitmap(new Blob([jpeg])) : null;
  if (!isConnected) {
    [isConnected, choice.source] = [true, null];
    sources.clear();
    $("tiles").replaceChildren();
  }
  const isNew = !sources.has(message.source);
  const source = sources.get(message.source) ?? new Source(message.source, (id) => choose(source, id));
  sources.set(message.source, source);
  $("tiles").style.setProperty("--across", Math.ceil(Math.sqrt(sources.size)));
  source.take(message, picture);
  choice.source ??= source;
  if (message.kind === "face" && !isHeadAskedFor) askForHead();
  draw(isNew ? sources.values() : [source]);
}

async function askForHead() {
  isHeadAskedFor = true;
  head = await loadHead().catch(() => void (isHeadAskedFor = isConnected));
  $("no-head").hidden = Boolean(head);
  draw();
}

function connect() {
  let taken = Promise.resolve();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/frames${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => (lastLook = null);
  // A hidden tab gets no animation frames, so it asks for nothing.
  const askForMore = () => requestAnimationFrame(() => send({ do: "next" }));
  socket.onmessage = ({ data }) => (taken = taken.then(() => take(data)).catch(console.error).then(askForMore));
  socket.onclose = async () => {
    await taken;
    isConnected = false;
    showStates();
    setTimeout(connect, 1000);
  };
}

// Everyone in view, source by source. A source with nobody is a stop too.
function step(by) {
  const stops = [...sources.values()].flatMap((source) => (facesOf(source).length ? facesOf(source).map(({ id }) => [source, id]) : [[source]]));
  const at = stops.findIndex(([source, id]) => source === choice.source && id === choice.id);
  if (stops.length) choose(...stops.at((at + by) % stops.length));
}

document.onkeydown = ({ key, ctrlKey, altKey, metaKey, repeat }) => {
  if (ctrlKey || altKey || metaKey || repeat || document.querySelector("dialog[open]")) return;
  if (key === "ArrowLeft" || key === "ArrowRight") return step(key === "ArrowLeft" ? -1 : 1);
  if (facesOf(choice.source).some(({ id }) => `${id}` === key)) return choose(choice.source, Number(key));
  const controls = [...document.querySelectorAll("[aria-keyshortcuts]")];
  controls.find((each) => each.ariaKeyShortcuts.toLowerCase() === key.toLowerCase() && each.checkVisibility())?.click();
  return !document.querySelector("dialog[open]"); // or the key would be typed into it
};

const tasks = new Tasks(view, send);
for (const box of $("layers").querySelectorAll("input")) {
  box.checked = (localStorage[box.id] ?? `${box.checked}`) === "true";
  box.onchange = () => {
    localStorage[box.id] = box.checked;
    draw();
  };
}
$("full").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
$("head").addEventListener("webglcontextlost", (event) => event.preventDefault()); // which lets it be restored
$("head").addEventListener("webglcontextrestored", askForHead);
document.onvisibilitychange = showStates;
window.onresize = () => draw();
setInterval(showStates, 200);
connect();
