// What is drawn over a face: its mesh, points, irises, gaze, axes and number.

const [SEEN, HIDDEN, GAZE] = ["#4ee6b8", "#ff6b6b", "#ffd43b"];
// The first point, the one after the last, and whether the outline is closed
const OUTLINES = [[0, 17], [17, 22], [22, 27], [27, 31], [31, 36], [36, 42, true], [42, 48, true], [48, 60, true], [60, 68, true]];
const IRISES = [468, 473]; // in the mesh, each followed by four points on its rim
let meshLines = []; // they come with the head

function boxOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { left, right, top, bottom, x: (left + right) / 2, y: (top + bottom) / 2, size: Math.max(right - left, bottom - top) };
}

function meshOf(base64, place) {
  const numbers = new Float32Array(bytesOf(base64).buffer);
  return Array.from({ length: numbers.length / 2 }, (_, at) => place([numbers[2 * at], numbers[2 * at + 1]]));
}

function circle(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawMesh(context, mesh, size) {
  context.beginPath();
  for (const [from, to] of meshLines) {
    context.moveTo(...mesh[from]);
    context.lineTo(...mesh[to]);
  }
  // Lines of one pixel are the quickest to draw, so a small face gets fainter ones.
  Object.assign(context, { lineWidth: 1, strokeStyle: `rgb(225 245 255 / ${Math.min(size / 480, 0.55)})` });
  context.stroke();
}

function drawPoints(context, face, points, size) {
  context.lineWidth = Math.max(size / 260, 1);
  for (const [from, to, closed] of face.pose ? OUTLINES : []) stroke(context, points.slice(from, to), `${SEEN}b0`, closed);
  points.forEach((point, index) => {
    circle(context, point, Math.max(size / 140, 1));
    context.fillStyle = face.visible[index] > 0.5 ? SEEN : HIDDEN;
    context.fill();
  });
}

function drawEyes(context, face, irises, mesh, size, toward) {
  const { m31, m32 } = rotationOf(face.gaze);
  context.lineWidth = Math.max(size / 170, 1);
  irises.forEach((centre, eye) => {
    if (face.visible[37 + 6 * eye] <= 0.5) return;
    const rim = mesh ? boxOf(mesh.slice(IRISES[eye] + 1, IRISES[eye] + 5)).size / 2 : size / 28;
    stroke(context, [centre, toward(centre, m31, m32, 0.7)], GAZE);
    circle(context, centre, rim);
    context.stroke();
  });
}

function drawAxes(context, pose, nose, size, toward) {
  const { m11, m12, m21, m22, m31, m32 } = rotationOf(pose);
  context.lineWidth = Math.max(size / 80, 2);
  for (const [x, y, colour] of [[m11, m12, "#f783ac"], [m21, m22, "#b197fc"], [m31, m32, "#4dabf7"]]) {
    stroke(context, [nose, toward(nose, x, y, 0.4)], colour);
  }
}

function drawNumber(context, id, { x, top, size }, isChosen) {
  const height = Math.max(size / 18, 13 * devicePixelRatio);
  Object.assign(context, { font: `600 ${height}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  const [width, y] = [context.measureText(`#${id}`).width + height, Math.max(top - 1.1 * height, height)];
  context.beginPath();
  context.roundRect(x - width / 2, y - 0.75 * height, width, 1.4 * height, height);
  context.fillStyle = isChosen ? SEEN : "#000b";
  context.fill();
  context.fillStyle = isChosen ? "#06231b" : "#fff";
  context.fillText(`#${id}`, x, y);
}

// `place` takes the picture's pixels to the canvas's. Returns the face's box there.
function drawFace(context, face, meshText, place, isChosen) {
  const points = face.landmarks.map(place);
  const mesh = meshText && meshOf(meshText, place);
  const box = boxOf(mesh ?? points);
  const flip = $("mirror").checked ? -1 : 1;
  const toward = ([x, y], right, up, length) => [x + length * box.size * right * flip, y - length * box.size * up];
  if (mesh && $("show-mesh").checked) drawMesh(context, mesh, box.size);
  if ($("show-points").checked) drawPoints(context, face, points, box.size);
  if (face.pose && $("show-axes").checked) drawAxes(context, face.pose, points[30], box.size, toward);
  if (face.gaze && $("show-gaze").checked) drawEyes(context, face, face.irises.map(place), mesh, box.size, toward);
  drawNumber(context, face.id, box, isChosen);
  return box;
}
