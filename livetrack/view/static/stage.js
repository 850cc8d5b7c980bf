// The pictures, with their landmarks, ids and pose axes.

const $ = (id) => document.getElementById(id);

function element(tag, parent, text = "") {
  const made = parent.appendChild(document.createElement(tag));
  made.textContent = text;
  return made;
}

// A cleared 2D context with one pixel for each of the screen's.
function pen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  return context;
}

function stroke(context, points, colour, closed = false) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  if (closed) context.closePath();
  context.strokeStyle = colour;
  context.stroke();
}

// The first point, the one after the last, and whether the outline is closed
const OUTLINES = [[0, 17], [17, 22], [22, 27], [27, 31], [31, 36], [36, 42, true], [42, 48, true], [48, 60, true], [60, 68, true]];

// Where the head's left, up and forward point in the picture
function axes({ yaw, pitch, roll }) {
  const [a, b, c] = [yaw, pitch, roll].map((degrees) => (-degrees * Math.PI) / 180);
  const { sin, cos } = Math;
  return [
    [cos(a) * cos(c) + sin(a) * sin(b) * sin(c), cos(b) * sin(c), "#ff6b6b"],
    [cos(a) * sin(c) - sin(a) * sin(b) * cos(c), -cos(b) * cos(c), "#ffd43b"],
    [-sin(a) * cos(b), sin(b), "#4dabf7"],
  ];
}

function drawFace(context, face, place, flip) {
  const points = face.landmarks.map(place);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const size = Math.max(...ys) - Math.min(...ys);
  Object.assign(context, { lineWidth: Math.max(size / 220, 1), lineJoin: "round", lineCap: "round" });
  for (const [from, to, closed] of face.pose ? OUTLINES : []) stroke(context, points.slice(from, to), "#ffffff90", closed);
  points.forEach(([x, y], index) => {
    context.beginPath();
    context.arc(x, y, Math.max(size / 110, 1.5), 0, 2 * Math.PI);
    context.fillStyle = face.visible[index] > 0.5 ? "#4ee6b8" : "#ff6b6b";
    context.fill();
  });
  if (face.pose) {
    const [x, y] = points[30];
    context.lineWidth *= 3;
    for (const [dx, dy, colour] of axes(face.pose)) stroke(context, [[x, y], [x + 0.4 * size * dx * flip, y + 0.4 * size * dy]], colour);
  }
  const height = Math.max(size / 11, 14);
  Object.assign(context, { font: `600 ${height}px system-ui, sans-serif`, textAlign: "center", lineWidth: height / 5, strokeStyle: "#000a", fillStyle: "#fff" });
  const at = [(Math.min(...xs) + Math.max(...xs)) / 2, Math.max(Math.min(...ys) - height, height)];
  context.strokeText(`#${face.id}`, ...at);
  context.fillText(`#${face.id}`, ...at);
}

// One source's picture.
class Tile {
  constructor(onChosen) {
    this.figure = element("figure", $("tiles"));
    this.canvas = element("canvas", this.figure);
    this.caption = element("figcaption", this.figure);
    this.figure.onclick = onChosen;
    const across = Math.ceil(Math.sqrt($("tiles").children.length));
    $("tiles").style.gridTemplateColumns = `repeat(${across}, 1fr)`;
  }

  show(message, picture) {
    const name = $("tiles").children.length > 1 && message.source;
    const trouble = message.status !== "live" && (message.cause ?? message.status);
    this.caption.textContent = [name, trouble].filter(Boolean).join(": ");
    if (!picture && !trouble) return;
    const context = pen(this.canvas);
    if (!picture) return;
    const [width, height] = message.size;
    const scale = Math.min(this.canvas.width / width, this.canvas.height / height);
    const flip = $("mirror").checked ? -1 : 1;
    const toCanvas = new DOMMatrix().translate(this.canvas.width / 2, this.canvas.height / 2).scale(flip * scale, scale).translate(-width / 2, -height / 2);
    context.setTransform(toCanvas);
    context.drawImage(picture, 0, 0, width, height);
    context.resetTransform();
    const place = ([x, y]) => [toCanvas.a * (x + 0.5) + toCanvas.e, toCanvas.d * (y + 0.5) + toCanvas.f];
    for (const face of message.faces) drawFace(context, face, place, flip);
  }
}
