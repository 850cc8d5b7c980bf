// The connection, and the buttons.

const tiles = new Map();
let socket, chosen, run, panels;

const send = (command) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(command));

function choose(source) {
  chosen = source;
  for (const [name, tile] of tiles) tile.figure.classList.toggle("chosen", name === source);
}

async function show(data) {
  const length = new DataView(data).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  const jpeg = new Uint8Array(data, 4 + length);
  const picture = jpeg.length ? await createImageBitmap(new Blob([jpeg])) : null;
  if (!tiles.has(message.source)) tiles.set(message.source, new Tile(() => choose(message.source)));
  if (!tiles.has(chosen)) choose(message.source);
  tiles.get(message.source).show(message, picture);
  picture?.close();
  if (message.source !== chosen) return;
  if (message.run !== run) [run, panels] = [message.run, new Panels()];
  panels.show(message);
}

function connect() {
  let shown = Promise.resolve();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/frames${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    tiles.clear();
    $("tiles").replaceChildren();
  };
  // A hidden tab gets no animation frames, so it asks for nothing.
  const askForMore = () => requestAnimationFrame(() => send({ do: "next" }));
  socket.onmessage = ({ data }) => (shown = shown.then(() => show(data)).catch(console.error).then(askForMore));
  socket.onclose = () => {
    shown.then(() => {
      for (const [source, tile] of tiles) tile.show({ source, status: "the tracker has stopped" });
      $("status").textContent = $("status").className = "offline";
      $("figures").textContent = "";
    });
    setTimeout(connect, 1000);
  };
}

$("mirror").checked = localStorage.mirror === "true";
$("mirror").onchange = () => (localStorage.mirror = $("mirror").checked);
$("full").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
$("reset").onclick = () => send({ do: "reset", source: chosen });
$("teach").onclick = () => $("lesson").showModal();
$("lesson").onsubmit = ({ submitter }) => {
  if (submitter.value === "start") send({ do: "teach", source: chosen, name: $("name").value, replace: $("replace").checked });
};
connect();
