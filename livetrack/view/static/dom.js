// Small helpers for the page. Text always goes in as text, never as markup.

const $ = (id) => document.getElementById(id);

function element(tag, parent, text = "", className = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text, className });
}

// Writing the same text again would cost a layout, and a screen reader would repeat it.
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Gives a canvas one pixel for each of the screen's.
function fit(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

// A cleared 2D context
function pen(canvas) {
  fit(canvas);
  const context = canvas.getContext("2d");
  context.reset();
  return Object.assign(context, { lineJoin: "round", lineCap: "round" });
}

function stroke(context, points, colour, closed = false) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  if (closed) context.closePath();
  context.strokeStyle = colour;
  context.stroke();
}

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

// A head's or a gaze's turn, with x to the person's left, y up and z towards the camera
const rotationOf = ({ yaw, pitch, roll = 0 }) => new DOMMatrix().rotate(0, yaw, 0).rotate(-pitch, 0, 0).rotate(0, 0, roll);
