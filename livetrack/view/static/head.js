// The 3D head, which copies a face's pose and blendshapes. tools/viewer_head makes its file.

const HEAD_SPAN = [22, 29]; // cm that must fit in the canvas
const GROUND = [0x15, 0x1b, 0x26].map((level) => level / 255); // the panel's colour
const FULL_LOOK = 0.5; // the sine of an eye's turn at an `eyeLook` of 1

// The file holds rows of three, each as its step from the one before.
function undoSteps(steps, scale = 1) {
  const values = Float32Array.from(steps);
  for (let at = 3; at < values.length; at++) values[at] += values[at - 3];
  return values.map((value) => value * scale);
}

class Head {
  constructor(gl, file) {
    this.gl = gl;
    this.rest = undoSteps(file.vertices, file.unit);
    this.triangles = Uint16Array.from(undoSteps(file.triangles));
    this.eyeIndices = 3 * file.eyeTriangles;
    this.moves = Object.entries(file.moves).map(([name, steps]) => [name, undoSteps(steps, file.unit)]);
    [this.positions, this.normals] = [this.rest.slice(), this.rest.slice()];

    this.program = gl.createProgram();
    for (const [type, text] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(this.program));
    gl.useProgram(this.program);
    gl.enable(gl.DEPTH_TEST);
    gl.clearColor(...GROUND, 1);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, this.triangles, gl.STATIC_DRAW);
    [this.buffers, this.uniforms] = [{}, {}];
    for (const name of ["position", "normal", "colour"]) {
      const place = gl.getAttribLocation(this.program, name);
      gl.bindBuffer(gl.ARRAY_BUFFER, (this.buffers[name] = gl.createBuffer()));
      gl.enableVertexAttribArray(place);
      gl.vertexAttribPointer(place, 3, gl.FLOAT, false, 0, 0);
    }
    for (const name of ["turn", "zoom", "isEye", "gaze", "ground"]) this.uniforms[name] = gl.getUniformLocation(this.program, name);
    gl.uniform3fv(this.uniforms.ground, GROUND);
    this.upload("colour", undoSteps(file.colours, 1 / 255));
  }

  upload(name, values) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffers[name]);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, values, this.gl.DYNAMIC_DRAW);
  }

  express(weights) {
    const { positions: p, normals, triangles } = this;
    p.set(this.rest);
    for (const [name, move] of this.moves) {
      const weight = weights[name];
      if (weight) for (let at = 0; at < p.length; at++) p[at] += weight * move[at];
    }
    normals.fill(0);
    for (let at = 0; at < triangles.length; at += 3) {
      const a = 3 * triangles[at], b = 3 * triangles[at + 1], c = 3 * triangles[at + 2];
      for (let axis = 0; axis < 3; axis++) {
        const u = (axis + 1) % 3, v = (axis + 2) % 3;
        const area = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
        normals[a + axis] += area;
        normals[b + axis] += area;
        normals[c + axis] += area;
      }
    }
    this.upload("position", p);
    this.upload("normal", normals);
  }

  // With no face, it rests.
  draw(face) {
    const { gl, uniforms } = this;
    const weights = face?.blendshapes ?? weightsOf(face?.signals ?? {});
    this.express(weights);
    fit(gl.canvas);
    const { width, height } = gl.canvas;
    const pixelsPerCm = Math.min(width / HEAD_SPAN[0], height / HEAD_SPAN[1]);
    const m = rotationOf(face?.pose ?? { yaw: 0, pitch: 0 });
    const [x, y] = [["Out", "In"], ["Up", "Down"]].map(([to, from]) => FULL_LOOK * ((weights[`eyeLook${to}Left`] ?? 0) - (weights[`eyeLook${from}Left`] ?? 0)));
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform2f(uniforms.zoom, (2 * pixelsPerCm) / width, (2 * pixelsPerCm) / height);
    gl.uniformMatrix3fv(uniforms.turn, false, [m.m11, m.m12, m.m13, m.m21, m.m22, m.m23, m.m31, m.m32, m.m33]);
    gl.uniform3f(uniforms.gaze, x, y, Math.sqrt(1 - x * x - y * y));
    const skinIndices = this.triangles.length - this.eyeIndices;
    for (const [isEye, first, count] of [[0, 0, skinIndices], [1, skinIndices, this.eyeIndices]]) {
      gl.uniform1i(uniforms.isEye, isEye);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_SHORT, 2 * first);
    }
  }
}

// For a face model that has signals, and no blendshapes
function weightsOf({ blink_left, blink_right, mouth_open, smile, brow_left, brow_right }) {
  const eyes = { eyeBlinkLeft: blink_left, eyeBlinkRight: blink_right, browOuterUpLeft: brow_left, browOuterUpRight: brow_right };
  return { ...eyes, jawOpen: mouth_open, mouthSmileLeft: smile, mouthSmileRight: smile };
}

// Without one, smooth edges would triple the head's cost.
function hasGpu() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const renderer = gl?.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
  return !renderer || !/SwiftShader|llvmpipe|Basic Render/.test(gl.getParameter(renderer));
}

// Null where the browser has no WebGL 2. The rest of the page does without it.
async function loadHead() {
  const file = await (await fetch(`/head${location.search}`)).json();
  meshLines = file.meshLines;
  const gl = $("head").getContext("webgl2", { alpha: false, antialias: hasGpu(), preserveDrawingBuffer: true });
  return gl && new Head(gl, file);
}
